package opensearch

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/guard"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Aggregate counts events by a field and over time.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	if request.Interval > 0 && !request.Range.Bounded() {
		return nil, unbounded("a histogram")
	}
	if request.Interval > 0 && (request.Interval < time.Millisecond || request.Range.Length()/request.Interval > maxHistogram) {
		return nil, fault.New(fault.InvalidParameter, "an interval of %s makes more than %d buckets", request.Interval, maxHistogram).WithHint("Widen the interval.")
	}
	checked, err := guard.Check(guard.Request{Clause: request.Clause})
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc([]string{request.GroupBy, request.MetricField}, func(name string) bool { return name == "" })
	return run(ctx, p, ask{Query: request.Query, fields: named, raw: checked.Fields}, func(op *operation) (*logs.Aggregated, error) {
		// The server's sketches of distinct values cannot be merged here, so over
		// several layouts the values themselves are asked for, as long as they are few.
		for listing := request.Metric == logs.Cardinality && len(op.scopes) > 1; ; listing = false {
			a := &aggregation{Aggregation: request, op: op, checked: checked, listing: listing, groups: map[string]*measure{}, times: map[int64]*measure{}}
			err := op.each(ctx, a.add)
			if listing && (a.all.Unlisted > 0 || rest.Refused(err, rest.TooManyBuckets)) {
				continue
			} else if err != nil {
				return nil, err
			}
			return a.result(), nil
		}
	})
}

// aggregation adds up the answers of the layouts.
type aggregation struct {
	logs.Aggregation
	op      *operation
	checked *guard.Checked
	listing bool

	mu             sync.Mutex
	all            measure
	groups         map[string]*measure
	times          map[int64]*measure
	other, missing int64
}

type bucket struct {
	Key    layout.Key `json:"key"`
	Label  string     `json:"key_as_string"`
	Count  int64      `json:"doc_count"`
	Metric statistics `json:"metric"`
}

type aggregateReply struct {
	Metric statistics `json:"metric"`
	Groups struct {
		Error   int64    `json:"doc_count_error_upper_bound"`
		Other   int64    `json:"sum_other_doc_count"`
		Buckets []bucket `json:"buckets"`
	} `json:"groups"`
	// Grouped counts the events in any group, and Ungrouped those with a value that the server cannot group by.
	Grouped   bucket `json:"grouped"`
	Ungrouped bucket `json:"ungrouped"`
	Times     struct {
		Buckets []struct {
			Key    float64    `json:"key"`
			Count  int64      `json:"doc_count"`
			Metric statistics `json:"metric"`
		} `json:"buckets"`
	} `json:"times"`
}

func (a *aggregation) add(ctx context.Context, _ int, scope *compile.Scope) error {
	l := scope.Layout
	query := dsl.All(scope.Query(), a.checked.Clause(l.Role(logs.RoleMessage).Path))
	metric, err := a.metric(ctx, l, query)
	if err != nil {
		return err
	}
	aggs, err := a.grouping(ctx, scope)
	if err != nil {
		return err
	}
	if a.Interval > 0 {
		aggs["times"] = l.Clock.Histogram(a.Interval)
	}
	if metric != nil {
		for _, name := range []string{"groups", "times"} {
			if agg, ok := aggs[name].(dsl.Object); ok {
				agg["aggs"] = dsl.Object{"metric": metric}
			}
		}
		aggs["metric"] = metric
	}
	var reply aggregateReply
	total, err := l.Aggregate(ctx, a.op.call, query, aggs, &reply)
	if err != nil {
		return err
	}
	grouped := reply.Grouped.Count
	if reply.Ungrouped.Count > 0 {
		here, err := a.groupHere(ctx, l, dsl.All(query, ungrouped(l.Field(a.GroupBy))), reply.Ungrouped.Count)
		if grouped += here; err != nil {
			return err
		}
	}
	a.merge(l, &reply, total, grouped)
	return nil
}

func (a *aggregation) grouping(ctx context.Context, scope *compile.Scope) (dsl.Object, error) {
	field, aggs := scope.Layout.Field(a.GroupBy), dsl.Object{}
	switch {
	case a.GroupBy == string(logs.RoleLevel):
		clauses, err := scope.ByLevel(ctx)
		if err != nil {
			return nil, err
		}
		aggs["groups"], aggs["grouped"] = dsl.Object{"filters": dsl.Object{"filters": clauses}}, dsl.Object{"filter": dsl.Any(clauses...)}
		return aggs, nil
	case a.GroupBy == "" || field.Kind == layout.Absent && !field.Carried:
		return aggs, nil
	case field.Group != "":
		// Other layouts may rank the values differently, so each hands in more than the limit.
		size := max(a.Limit, 1)
		if len(a.op.scopes) > 1 {
			size = max(size, shardGroups)
		}
		aggs["groups"] = dsl.Object{"terms": dsl.Object{"field": field.Group, "size": size, "shard_size": max(size, shardGroups)}}
		aggs["grouped"] = dsl.Object{"filter": dsl.Exists(field.Group)}
	}
	if clause := ungrouped(field); !dsl.IsNothing(clause) {
		aggs["ungrouped"] = dsl.Object{"filter": clause}
	}
	return aggs, nil
}

// ungrouped matches the events whose value may be missing from the doc values:
// one past ignore_above, or any in a field that has none.
func ungrouped(field layout.Field) dsl.Object {
	switch {
	case field.Group == "" && field.Searchable():
		return field.Exists()
	case field.Group == "":
		return dsl.Everything()
	case field.Words != "":
		return dsl.Without(dsl.Exists(field.Words), dsl.Exists(field.Group))
	}
	return dsl.Nothing()
}

// groupHere groups by reading, and gives the number of events that have a value.
func (a *aggregation) groupHere(ctx context.Context, l *layout.Layout, query dsl.Object, count int64) (grouped int64, err error) {
	field := l.Field(a.GroupBy)
	if count > maxGroupedHere || a.Metric != "" {
		if field.Group != "" {
			a.op.call.LeftOut(fault.Warn("values_too_long", "%d events have a %s too long for its keyword, and count as missing it.", count, field.Path))
			return 0, nil
		}
		return 0, fault.New(fault.InvalidParameter, "in %s the field %q (%s) cannot be aggregated, and reading it serves only for counts of up to %d events", l.Name(), field.Path, cmp.Or(field.Type, "unmapped"), maxGroupedHere).
			WithHint("Narrow the time range, or group by a field that `searchops mapping` shows as groupable.")
	}
	err = l.Walk(ctx, a.op.call, layout.Read{Query: query, Size: groupingPage, Extra: field}, func(docs []layout.Doc) {
		a.mu.Lock()
		defer a.mu.Unlock()
		for _, doc := range docs {
			for _, value := range slices.Compact(slices.Sorted(slices.Values(doc.Values))) {
				measureOf(a.groups, value).events++
			}
			grouped += int64(min(len(doc.Values), 1))
		}
	})
	return grouped, err
}

func measureOf[K comparable](measures map[K]*measure, key K) *measure {
	if measures[key] == nil {
		measures[key] = new(measure)
	}
	return measures[key]
}

func (a *aggregation) merge(l *layout.Layout, reply *aggregateReply, total, grouped int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.all.add(total, reply.Metric)
	a.other += reply.Groups.Other
	if a.GroupBy != "" {
		a.missing += total - grouped
	}
	for at, group := range reply.Groups.Buckets {
		key := cmp.Or(group.Label, string(group.Key))
		if a.GroupBy == string(logs.RoleLevel) && at < len(logs.Levels) {
			key = string(logs.Levels[at])
		} else if l.Field(a.GroupBy).Kind == layout.Float {
			key = plainFloat(key, l.Field(a.GroupBy).Type)
		}
		if group.Count > 0 {
			measureOf(a.groups, key).add(group.Count, group.Metric)
		}
	}
	if reply.Groups.Error != 0 || reply.Groups.Other > 0 && len(a.op.scopes) > 1 {
		a.op.call.Warn(fault.Warn("approximate_counts", "The field %s has so many values that a group's count may be short by up to %d for each set of indices, and the order may be off.",
			a.GroupBy, max(reply.Groups.Error, reply.Groups.Buckets[len(reply.Groups.Buckets)-1].Count)))
	}
	for _, counted := range reply.Times.Buckets {
		// A document with several times also has buckets outside the range.
		if at := l.Clock.Bucket(counted.Key, a.Interval); at+int64(a.Interval) > a.Range.From.UnixNano() && at < a.Range.To.UnixNano() {
			measureOf(a.times, at).add(counted.Count, counted.Metric)
		}
	}
}

func (a *aggregation) result() *logs.Aggregated {
	result := &logs.Aggregated{Total: a.all.events, Value: a.all.value(a.Metric), Other: a.other, Missing: a.missing}
	counted := a.other + a.missing
	for key, m := range a.groups {
		result.Groups = append(result.Groups, logs.Group{Key: key, Count: m.events, Value: m.value(a.Metric)})
		counted += m.events
	}
	slices.SortFunc(result.Groups, func(x, y logs.Group) int { return cmp.Or(cmp.Compare(y.Count, x.Count), strings.Compare(x.Key, y.Key)) })
	for len(result.Groups) > max(a.Limit, 0) {
		last := len(result.Groups) - 1
		result.Groups, result.Other = result.Groups[:last], result.Other+result.Groups[last].Count
	}
	for _, at := range slices.Sorted(maps.Keys(a.times)) {
		result.Histogram = append(result.Histogram, logs.Bucket{Time: time.Unix(0, at).UTC(), Count: a.times[at].events, Value: a.times[at].value(a.Metric)})
	}
	if counted > result.Total {
		a.op.call.Warn(fault.Warn("multi_valued", "Some events have several values of %s and count in several groups.", a.GroupBy))
	}
	if a.Metric == logs.Cardinality && (a.all.sources > 1 || a.all.distinct > exactCardinality) {
		a.op.call.Warn(fault.Warn("approximate_counts", "The number of distinct values is an estimate; over indices that are mapped differently it is a lower bound."))
	}
	result.Coverage = a.op.coverage()
	return result
}
