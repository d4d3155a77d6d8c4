package count

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Aggregate counts exactly. An event with several values of a field is in the group of each.
func (e Engine) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	result, err := e.aggregate(ctx, request, nil)
	if errors.Is(err, errTooVaried) && (request.ThenBy != "" || request.PerGroup) {
		// There is no room to split every group, so find the ones that are wanted first.
		flat, wanted := request, map[string]bool{}
		flat.ThenBy, flat.PerGroup = "", false
		if result, err = e.aggregate(ctx, flat, nil); err == nil {
			for _, group := range result.Groups {
				wanted[group.Key] = true
			}
			result, err = e.aggregate(ctx, request, wanted)
		}
	}
	if errors.Is(err, errTooVaried) {
		fields := []string{request.GroupBy, request.ThenBy}
		if request.Metric == logs.Cardinality {
			fields = append(fields, request.MetricField)
		}
		return nil, tooManyValues(strings.Join(slices.DeleteFunc(fields, func(field string) bool { return field == "" }), " with "))
	}
	return result, err
}

// aggregate splits only the groups in split, or all if that is nil.
func (e Engine) aggregate(ctx context.Context, request logs.Aggregation, split map[string]bool) (*logs.Aggregated, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	all := newSharedTable(e.Budget.ValueBytes, func() { stop(errTooVaried) }, (*statistic).merge)
	aggregators, err := scan(ctx, e.Stream, false, func() *aggregator {
		return &aggregator{
			Selection: Select(request.Query, e.Zone), request: request, split: split, cells: all.local(),
			keys: valuesOf(request.GroupBy), subkeys: valuesOf(request.ThenBy), measures: valuesOf(request.MetricField),
		}
	})
	for _, a := range aggregators {
		a.cells.flush()
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	return cells(all.values).aggregated(&request), nil
}

// cells holds a statistic for each figure of an answer. A cell's key is a kind, the
// length and name of the group that it lies within, if any, and its own name.
type cells map[string]statistic

// The kinds of cell.
const (
	totalCell       = 't'
	missingCell     = 'm'
	groupCell       = 'g'
	bucketCell      = 'b' // named by its start
	subgroupCell    = 'G'
	groupBucketCell = 'B'
)

func appendCell[S string | []byte](key []byte, kind byte, within, name S) []byte {
	return append(append(binary.AppendUvarint(append(key, kind), uint64(len(within))), within...), name...)
}

func cellKey(kind byte, within, name string) string {
	return string(appendCell(nil, kind, within, name))
}

func splitCell(key string) (kind byte, within, name string) {
	length, size := binary.Uvarint([]byte(key[1:min(len(key), 1+binary.MaxVarintLen32)]))
	return key[0], key[1+size:][:length], key[1+size:][length:]
}

func appendBucketName(name []byte, start int64) []byte {
	return binary.BigEndian.AppendUint64(name, uint64(start))
}

type aggregator struct {
	Selection
	request                 logs.Aggregation
	split                   map[string]bool
	keys, subkeys, measures func(*parse.Record) [][]byte
	cells                   *table[statistic]
	key, bucket             []byte
}

func (a *aggregator) Add(r *parse.Record, _ int32) {
	if !a.Takes(r) {
		return
	}
	var measures, subkeys [][]byte
	if a.request.Metric != "" {
		measures = a.measures(r)
	}
	a.count(totalCell, nil, nil, measures)
	timed := a.request.Interval > 0 && r.Time != logs.NoTime
	if timed {
		a.bucket = appendBucketName(a.bucket[:0], logs.BucketOf(r.Time, a.request.Interval)*int64(a.request.Interval))
		a.count(bucketCell, nil, a.bucket, measures)
	}
	if a.request.GroupBy == "" {
		return
	}
	keys := distinct(a.keys(r))
	if len(keys) == 0 {
		a.count(missingCell, nil, nil, nil)
	} else if a.request.ThenBy != "" {
		subkeys = distinct(a.subkeys(r))
	}
	for _, key := range keys {
		if a.count(groupCell, nil, key, measures); a.split != nil && !a.split[string(key)] {
			continue
		}
		for _, subkey := range subkeys {
			a.count(subgroupCell, key, subkey, measures)
		}
		if timed && a.request.PerGroup {
			a.count(groupBucketCell, key, a.bucket, measures)
		}
	}
}

// distinct makes the values of a field valid text, each once.
func distinct(values [][]byte) [][]byte {
	for i, value := range values {
		if !utf8.Valid(value) {
			values[i] = []byte(text(value))
		}
	}
	if len(values) > 1 {
		slices.SortFunc(values, bytes.Compare)
		values = slices.CompactFunc(values, bytes.Equal)
	}
	return values
}

func (a *aggregator) count(kind byte, within, name []byte, measures [][]byte) {
	a.key = appendCell(a.key[:0], kind, within, name)
	grown := a.cells.at(a.key).add(a.request.Metric, measures)
	a.cells.weight += grown
}

func (c cells) aggregated(request *logs.Aggregation) *logs.Aggregated {
	total := c[cellKey(totalCell, "", "")]
	result := &logs.Aggregated{Total: total.events, Missing: c[cellKey(missingCell, "", "")].events}
	result.Value, result.Parts = total.result(request)
	var all logs.Group
	c.fill(map[string]*logs.Group{"": &all}, groupCell, bucketCell, request)
	result.Groups, result.Other, result.Histogram = all.Groups, all.Other, all.Histogram
	if request.ThenBy == "" && !request.PerGroup {
		return result
	}
	kept := map[string]*logs.Group{}
	for i := range result.Groups {
		kept[result.Groups[i].Key] = &result.Groups[i]
	}
	c.fill(kept, subgroupCell, groupBucketCell, request)
	return result
}

// fill gives each parent its Groups, Other and Histogram, from the cells of two kinds that lie within it.
func (c cells) fill(parents map[string]*logs.Group, groups, buckets byte, request *logs.Aggregation) {
	order := groupOrder(request.ByMetric)
	for key, s := range c {
		kind, within, name := splitCell(key)
		switch parent := parents[within]; {
		case parent == nil:
		case kind == groups:
			group := logs.Group{Key: name, Count: s.events}
			if request.ByMetric {
				group.Value = s.value(request.Metric)
			}
			(*least[logs.Group])(&parent.Groups).offer(group, request.Limit, order)
			parent.Other += s.events
		case kind == buckets:
			bucket := logs.Bucket{Time: time.Unix(0, int64(binary.BigEndian.Uint64([]byte(name)))).UTC(), Count: s.events}
			bucket.Value, bucket.Parts = s.result(request)
			parent.Histogram = append(parent.Histogram, bucket)
		}
	}
	for within, parent := range parents {
		slices.SortFunc(parent.Histogram, func(a, b logs.Bucket) int { return a.Time.Compare(b.Time) })
		slices.SortFunc(parent.Groups, order)
		for i := range parent.Groups {
			group := &parent.Groups[i]
			group.Value, group.Parts = c[cellKey(groups, within, group.Key)].result(request)
			parent.Other -= group.Count
		}
	}
}

// groupOrder puts the largest first, and those without a value last.
func groupOrder(byMetric bool) func(a, b logs.Group) int {
	value := func(g logs.Group) float64 {
		if !byMetric || g.Value == nil {
			return math.Inf(-1)
		}
		return *g.Value
	}
	return func(a, b logs.Group) int {
		if order := cmp.Or(cmp.Compare(value(b), value(a)), cmp.Compare(b.Count, a.Count)); order != 0 {
			return order
		}
		return strings.Compare(a.Key, b.Key)
	}
}

func text(raw []byte) string { return strings.ToValidUTF8(string(raw), "\uFFFD") }
