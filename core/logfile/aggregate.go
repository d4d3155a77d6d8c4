package logfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Aggregate counts exactly. An event with several values of a field is in the group of each.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	varied := request.GroupBy
	if request.Metric == logs.Cardinality {
		varied = strings.TrimPrefix(varied+" with "+request.MetricField, " with ")
	}
	all := newSharedTable(p.budget.valueBytes, func() { stop(tooManyValues(varied)) }, (*statistic).merge)
	aggregators, err := scan(ctx, s, false, func() *aggregator {
		return &aggregator{selection: p.selectionOf(request.Query), request: request, keys: valuesOf(request.GroupBy), measures: valuesOf(request.MetricField), cells: all.local()}
	})
	for _, a := range aggregators {
		a.cells.flush()
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	result := aggregated(all.values, request)
	result.Coverage = s.coverage(request.Query, request.GroupBy, request.MetricField)
	return result, nil
}

// The first byte of a key says what its cell counts.
const (
	totalCell   = 't'
	missingCell = 'm'
	groupCell   = 'g' // followed by the value
	bucketCell  = 'b' // followed by the start
)

type aggregator struct {
	selection
	request        logs.Aggregation
	keys, measures func(*parse.Record) [][]byte
	cells          *table[statistic]
	key            []byte
}

func (a *aggregator) add(r *parse.Record, _ int32) {
	if !a.takes(r) {
		return
	}
	var measures [][]byte
	if a.request.Metric != "" {
		measures = a.measures(r)
	}
	a.count(totalCell, nil, measures)
	if interval := int64(a.request.Interval); interval > 0 && r.Time != logs.NoTime {
		a.count(bucketCell, binary.BigEndian.AppendUint64(make([]byte, 0, 8), uint64(r.Time-r.Time%interval)), measures)
	}
	if a.request.GroupBy == "" {
		return
	}
	keys := a.keys(r)
	if len(keys) == 0 {
		a.count(missingCell, nil, nil)
	}
	for i, key := range keys {
		if !utf8.Valid(key) {
			keys[i] = []byte(text(key))
		}
	}
	if len(keys) > 1 {
		slices.SortFunc(keys, bytes.Compare)
		keys = slices.CompactFunc(keys, bytes.Equal)
	}
	for _, key := range keys {
		a.count(groupCell, key, measures)
	}
}

func (a *aggregator) count(cell byte, name []byte, measures [][]byte) {
	a.key = append(append(a.key[:0], cell), name...)
	grown := a.cells.at(a.key).add(a.request.Metric, measures)
	a.cells.weight += grown
}

func aggregated(cells map[string]statistic, request logs.Aggregation) *logs.Aggregated {
	largestFirst := func(x, y logs.Group) int {
		if x.Count != y.Count {
			return cmp.Compare(y.Count, x.Count)
		}
		return strings.Compare(x.Key, y.Key)
	}
	result := &logs.Aggregated{}
	var groups least[logs.Group]
	for key, s := range cells {
		switch key[0] {
		case totalCell:
			result.Total, result.Value = s.events, s.value(request.Metric)
		case missingCell:
			result.Missing = s.events
		case groupCell:
			groups.offer(logs.Group{Key: key[1:], Count: s.events}, request.Limit, largestFirst)
			result.Other += s.events
		case bucketCell:
			start := time.Unix(0, int64(binary.BigEndian.Uint64([]byte(key[1:])))).UTC()
			result.Histogram = append(result.Histogram, logs.Bucket{Time: start, Count: s.events, Value: s.value(request.Metric)})
		}
	}
	slices.SortFunc(groups, largestFirst)
	for _, group := range groups {
		group.Value = cells[string(groupCell)+group.Key].value(request.Metric)
		result.Groups, result.Other = append(result.Groups, group), result.Other-group.Count
	}
	slices.SortFunc(result.Histogram, func(a, b logs.Bucket) int { return a.Time.Compare(b.Time) })
	return result
}
