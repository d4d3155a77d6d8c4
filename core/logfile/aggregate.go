package logfile

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/record"
	"github.com/searchops-dev/searchops/core/logs"
)

// Aggregate counts exactly. An event with several values of a field is in the group of each.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	aggregators, err := scan(ctx, s, false, func() *aggregator {
		return &aggregator{
			selection: p.selectionOf(request.Query), request: request, keys: valuesOf(request.GroupBy), measures: valuesOf(request.MetricField),
			groups: map[string]*statistic{}, buckets: map[int64]*statistic{},
		}
	})
	if err != nil {
		return nil, err
	}
	all := aggregators[0]
	for _, a := range aggregators[1:] {
		all.merge(a)
	}
	if all.overflows() {
		field := request.GroupBy
		if len(all.groups) <= maxDistinct {
			field = request.MetricField
		}
		return nil, fault.New(fault.InvalidParameter, "%s has more than %d different values", field, maxDistinct).
			WithHint("Narrow the time range or add a filter.")
	}
	result := all.result()
	result.Coverage = s.coverage(request.Query, request.GroupBy, request.MetricField)
	return result, nil
}

type aggregator struct {
	selection
	request        logs.Aggregation
	keys, measures func(*record.Record) [][]byte

	total   statistic
	missing int64
	groups  map[string]*statistic
	buckets map[int64]*statistic
}

func (a *aggregator) overflows() bool { return max(len(a.groups), len(a.total.distinct)) > maxDistinct }

func (a *aggregator) add(r *record.Record, _ int32) {
	if !a.takes(r) || a.overflows() {
		return
	}
	var measures [][]byte
	if a.request.Metric != "" {
		measures = a.measures(r)
	}
	a.total.add(a.request.Metric, measures)
	if interval := int64(a.request.Interval); interval > 0 && r.Time != logs.NoTime {
		entry(a.buckets, r.Time-r.Time%interval).add(a.request.Metric, measures)
	}
	if a.request.GroupBy == "" {
		return
	}
	keys := a.keys(r)
	if len(keys) == 0 {
		a.missing++
	} else if len(keys) > 1 {
		slices.SortFunc(keys, bytes.Compare)
		keys = slices.CompactFunc(keys, bytes.Equal)
	}
	for _, key := range keys {
		group := a.groups[string(key)]
		if group == nil {
			group = entry(a.groups, text(key))
		}
		group.add(a.request.Metric, measures)
	}
}

func entry[K comparable](statistics map[K]*statistic, key K) *statistic {
	s := statistics[key]
	if s == nil {
		s = &statistic{}
		statistics[key] = s
	}
	return s
}

func (a *aggregator) merge(other *aggregator) {
	a.total.merge(&other.total)
	a.missing += other.missing
	for key, s := range other.groups {
		entry(a.groups, key).merge(s)
	}
	for start, s := range other.buckets {
		entry(a.buckets, start).merge(s)
	}
}

func (a *aggregator) result() *logs.Aggregated {
	metric := a.request.Metric
	result := &logs.Aggregated{Total: a.total.events, Value: a.total.value(metric), Missing: a.missing}
	groups := make([]logs.Group, 0, len(a.groups))
	for key, s := range a.groups {
		groups = append(groups, logs.Group{Key: key, Count: s.events})
	}
	slices.SortFunc(groups, func(x, y logs.Group) int {
		if x.Count != y.Count {
			return cmp.Compare(y.Count, x.Count)
		}
		return strings.Compare(x.Key, y.Key)
	})
	for i, group := range groups {
		if i < a.request.Limit {
			group.Value = a.groups[group.Key].value(metric)
			result.Groups = append(result.Groups, group)
		} else {
			result.Other += group.Count
		}
	}
	for _, start := range slices.Sorted(maps.Keys(a.buckets)) {
		s := a.buckets[start]
		result.Histogram = append(result.Histogram, logs.Bucket{Time: time.Unix(0, start).UTC(), Count: s.events, Value: s.value(metric)})
	}
	return result
}
