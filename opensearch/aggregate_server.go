package opensearch

import (
	"cmp"
	"context"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

var percents = map[logs.Metric]float64{logs.P50: 50, logs.P90: 90, logs.P95: 95, logs.P99: 99}

// groupable reports whether the field's doc values are the keys that a file would give.
func groupable(field mapping.Field) bool { return field.Group != "" && field.Unit == 0 }

func measurable(field mapping.Field, metric logs.Metric) bool {
	return field.Group != "" && (metric == logs.ValueCount || metric == logs.Cardinality || field.Kind.Numeric() || field.Kind == mapping.Date)
}

// serverAggregation is the request for one layout, and the reading of its reply.
type serverAggregation struct {
	logs.Aggregation
	*census.Selection
	// merged is set when the answer will be added to others, and so needs its parts and more groups than the limit.
	merged bool
}

// bucket is the reply at any depth.
type bucket struct {
	Key    mapping.Key `json:"key"`
	Label  string      `json:"key_as_string"`
	Count  int64       `json:"doc_count"`
	Groups buckets     `json:"groups"`
	Times  buckets     `json:"times"`
	// Grouped counts the events in any group.
	Grouped struct {
		Count int64 `json:"doc_count"`
	} `json:"grouped"`
	// Metric answers stats, value_count or cardinality.
	Metric struct {
		Count, Min, Max, Sum, Value float64
	} `json:"metric"`
	Percentiles struct {
		Values []struct{ Value float64 } `json:"values"`
	} `json:"percentiles"`
	Distinct *buckets `json:"distinct"`
}

type buckets struct {
	Error   int64    `json:"doc_count_error_upper_bound"`
	Other   int64    `json:"sum_other_doc_count"`
	Buckets []bucket `json:"buckets"`
}

func (a *serverAggregation) ask(ctx context.Context, query dsl.Object) (*logs.Aggregated, error) {
	var reply bucket
	total, err := a.Aggregate(ctx, query, a.aggs(), &reply)
	if a.merged && rest.Refused(err, rest.TooManyBuckets) {
		a.merged = false
		return a.ask(ctx, query)
	} else if err != nil {
		return nil, err
	}
	answer := &logs.Aggregated{Total: total, Other: reply.Groups.Other, Groups: a.groups(&reply, a.GroupBy, a.ThenBy), Histogram: a.histogram(&reply)}
	answer.Value, answer.Parts = a.figure(&reply)
	if a.GroupBy != "" {
		answer.Missing = total - reply.Grouped.Count
	}
	counted := reply.Groups.Other
	for _, group := range answer.Groups {
		counted += group.Count
	}
	if counted > reply.Grouped.Count {
		a.Call.Warn(fault.Warn("multi_valued", "Some events have several values of %s and count in several groups.", a.GroupBy))
	}
	if a.Metric == logs.Cardinality && reply.Metric.Value > exactCardinality {
		a.Call.Warn(fault.Warn("approximate_counts", "The number of distinct values is an estimate."))
	}
	return answer, a.warnOfFractions(ctx, query)
}

func (a *serverAggregation) aggs() dsl.Object {
	aggs, inGroup, perGroup := a.metric(), a.metric(), 1
	if a.Interval > 0 {
		aggs["times"] = dsl.With(a.Layout.Clock.Histogram(a.Interval), a.metric())
		if a.PerGroup {
			inGroup["times"], perGroup = aggs["times"], perGroup+int(a.Range.Length()/a.Interval)+1
		}
	}
	if inner, size, _ := a.grouping(a.ThenBy, shardGroups/20); inner != nil {
		inGroup["groups"], perGroup = dsl.With(inner, a.metric()), perGroup+size
	}
	if outer, _, grouped := a.grouping(a.GroupBy, min(shardGroups, maxBuckets/perGroup)); outer != nil {
		aggs["groups"], aggs["grouped"] = dsl.With(outer, inGroup), dsl.Object{"filter": grouped}
	}
	return aggs
}

// grouping gives the aggregation for a field, its most buckets, and the clause for the
// events in any of them. Where answers are merged, it asks for up to generous groups.
func (a *serverAggregation) grouping(name string, generous int) (aggregation dsl.Object, size int, grouped dsl.Object) {
	field := a.Layout.Field(name)
	if name == string(logs.RoleLevel) {
		known, _ := a.LevelClauses()
		return dsl.Filters(known), len(known), dsl.Any(known...)
	}
	if name == "" || !groupable(field) {
		return nil, 0, nil
	}
	if size = max(a.Limit, 1); a.merged || a.ByMetric {
		size = max(size, generous)
	}
	terms := dsl.Object{"field": field.Group, "size": size, "shard_size": max(size, generous)}
	if path := a.metricPath(); a.ByMetric && path != "" {
		terms["order"] = dsl.Object{path: "desc"}
	}
	if name == "_index" {
		return dsl.Object{"terms": terms}, size, dsl.Everything()
	}
	return dsl.Object{"terms": terms}, size, dsl.Exists(field.Group)
}

// metric gives the aggregations that each bucket needs for the metric.
func (a *serverAggregation) metric() dsl.Object {
	field := a.Layout.Field(a.MetricField)
	of := dsl.Object{"field": field.Group}
	percent, isPercentile := percents[a.Metric]
	switch {
	case a.Metric == "" || !measurable(field, a.Metric):
		return dsl.Object{}
	case a.Metric == logs.Cardinality && a.merged:
		return dsl.Object{"metric": dsl.Object{"cardinality": of}, "distinct": dsl.Values(field.Group, exactCardinality)}
	case a.Metric == logs.Cardinality, a.Metric == logs.ValueCount:
		return dsl.Object{"metric": dsl.Object{string(a.Metric): of}}
	case !isPercentile:
		return dsl.Object{"metric": dsl.Object{"stats": of}}
	}
	return dsl.Object{"metric": dsl.Object{"stats": of}, "percentiles": dsl.Object{"percentiles": dsl.Object{
		"field": field.Group, "percents": a.percents(percent), "keyed": false, "hdr": dsl.Object{"number_of_significant_value_digits": 2},
	}}}
}

// percents lists the wanted one, and for a merge every whole percent too, and every tenth near the wanted one.
func (a *serverAggregation) percents(wanted float64) (list []float64) {
	const near = 2
	for tenths := 1; tenths < 1000; tenths++ {
		if percent := float64(tenths) / 10; percent == wanted || a.merged && (tenths%10 == 0 || math.Abs(percent-wanted) < near) {
			list = append(list, percent)
		}
	}
	return list
}

func (a *serverAggregation) metricPath() string {
	percent, isPercentile := percents[a.Metric]
	switch {
	case len(a.metric()) == 0:
		return ""
	case isPercentile:
		return "percentiles." + strconv.Itoa(int(percent))
	case a.Metric == logs.Cardinality, a.Metric == logs.ValueCount:
		return "metric"
	}
	return "metric." + string(a.Metric)
}

// figure gives a bucket's metric, which is nil when no event has a value.
func (a *serverAggregation) figure(b *bucket) (*float64, *logs.Parts) {
	field, m := a.Layout.Field(a.MetricField), b.Metric
	unit := float64(cmp.Or(field.Unit, time.Millisecond)) / float64(time.Millisecond)
	percent, isPercentile := percents[a.Metric]
	switch {
	case m.Count == 0 && m.Value == 0:
		return nil, nil
	case a.Metric == logs.Cardinality && b.Distinct != nil && b.Distinct.Other == 0:
		parts := new(logs.Parts)
		for _, value := range b.Distinct.Buckets {
			parts.Distinct = append(parts.Distinct, keyOf(&value, field))
		}
		return new(float64(len(parts.Distinct))), parts
	case a.Metric == logs.Cardinality, a.Metric == logs.ValueCount:
		return &m.Value, nil
	case !isPercentile:
		value := map[logs.Metric]float64{logs.Avg: m.Sum / m.Count, logs.Min: m.Min, logs.Max: m.Max, logs.Sum: m.Sum}[a.Metric] * unit
		return &value, &logs.Parts{Numbers: []logs.Weighted{{Value: value, Count: m.Count}}}
	}
	asked, value, parts := a.percents(percent), new(float64), new(logs.Parts)
	// Each percentile stands for the numbers up to halfway to the next.
	for i, below := 0, 0.0; i < min(len(asked), len(b.Percentiles.Values)); i++ {
		upTo, number := 100.0, min(b.Percentiles.Values[i].Value, m.Max)*unit // the server rounds up, even past the largest
		if i+1 < len(asked) {
			upTo = (asked[i] + asked[i+1]) / 2
		}
		if asked[i] == percent {
			*value = number
		}
		parts.Numbers, below = append(parts.Numbers, logs.Weighted{Value: number, Count: m.Count * (upTo - below) / 100}), upTo
	}
	if !a.merged {
		return value, nil
	}
	return value, parts
}

func (a *serverAggregation) groups(parent *bucket, name, thenBy string) (groups []logs.Group) {
	for at := range parent.Groups.Buckets {
		b := &parent.Groups.Buckets[at]
		group := logs.Group{Key: keyOf(b, a.Layout.Field(name)), Count: b.Count, Groups: a.groups(b, thenBy, ""), Other: b.Groups.Other, Histogram: a.histogram(b)}
		if name == string(logs.RoleLevel) && at < len(logs.Levels) {
			group.Key = string(logs.Levels[at])
		}
		if group.Value, group.Parts = a.figure(b); b.Count > 0 {
			groups = append(groups, group)
		}
	}
	if cut := parent.Groups; cut.Error > 0 || cut.Other > 0 && (a.merged || a.ByMetric) {
		a.Call.Warn(fault.Warn("approximate_counts", "The field %s has so many values that a group's count may be short, and the order may be off.", name))
	}
	return groups
}

func (a *serverAggregation) histogram(parent *bucket) (histogram []logs.Bucket) {
	for i := range parent.Times.Buckets {
		b := &parent.Times.Buckets[i]
		key, _ := strconv.ParseFloat(string(b.Key), 64)
		// A document with several times also has buckets outside the range.
		if at := a.Layout.Clock.Bucket(key, a.Interval); at+int64(a.Interval) > a.Range.From.UnixNano() && at < a.Range.To.UnixNano() {
			counted := logs.Bucket{Time: time.Unix(0, at).UTC(), Count: b.Count}
			counted.Value, counted.Parts = a.figure(b)
			histogram = append(histogram, counted)
		}
	}
	return histogram
}

// keyOf undoes the digits that a narrow float gains as a bucket's key: 0.1, not 0.10000000149.
func keyOf(b *bucket, field mapping.Field) string {
	key := cmp.Or(b.Label, string(b.Key))
	value, err := strconv.ParseFloat(key, 64)
	switch {
	case err != nil || field.Kind != mapping.Float:
		return key
	case field.Type == "float" || field.Type == "half_float":
		return strconv.FormatFloat(value, 'f', -1, 32)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

// warnOfFractions notices a field that a first whole number got mapped as an integer.
func (a *serverAggregation) warnOfFractions(ctx context.Context, query dsl.Object) error {
	field := a.Layout.Field(a.MetricField)
	if a.Metric == "" || a.Metric == logs.ValueCount || field.Kind != mapping.Integer {
		return nil
	}
	batch, err := a.Some(ctx, read.Request{Query: dsl.All(query, field.Exists()), Size: fractionSample})
	if err != nil {
		return err
	}
	for _, event := range read.Events(batch.Docs, true) {
		if _, fraction, _ := strings.Cut(event.Fields[field.Path].Text, "."); strings.Trim(fraction, "0") != "" {
			a.Call.Warn(fault.Warn("fractions_dropped", "The field %s holds fractions but is mapped as %s, so the cluster computes with their whole parts.", field.Path, field.Type))
		}
	}
	return nil
}
