package core

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// Aggregate counts events.
var Aggregate = op.New(op.About{
	Path: "aggregate", Tool: "searchops_aggregate", ReadsLogs: true, Timeout: callTimeout,
	Summary: "Count events by a field and over time, without reading them",
	Details: "Give groupBy, interval or both, and optionally a metric of a numeric field. The names service, level and traceId stand for the fields that play those roles. A cluster defaults to the last hour.",
	Examples: []string{
		"searchops aggregate --level error --group-by service",
		"searchops aggregate app.log --level warn --interval 5m",
		"searchops aggregate --group-by url.path --metric avg --metric-field event.duration",
	},
}, aggregate)

// AutoInterval asks for an interval that suits the window.
const AutoInterval = "auto"

// AggregateInput asks for counts.
type AggregateInput struct {
	query.Scope
	GroupBy     string          `json:"groupBy,omitempty" max:"256" help:"Field whose values to count"`
	Interval    string          `json:"interval,omitempty" max:"32" help:"Width of a histogram bucket, such as 30s, 5m or 1d, or auto; at most 500 buckets"`
	Metric      string          `json:"metric,omitempty" enum:"avg,min,max,sum,value_count,cardinality" help:"Statistic of metricField for the total, each group and each bucket"`
	MetricField string          `json:"metricField,omitempty" max:"256" help:"Field of the metric"`
	Filter      json.RawMessage `json:"filter,omitempty" max:"32768" help:"A query DSL clause that narrows the scope; clusters only"`
	Limit       int             `json:"limit,omitempty" default:"20" min:"1" max:"200" shrink:"true" help:"Groups to list"`
}

// AggregateResult holds counts.
type AggregateResult struct {
	Total       int64  `json:"total"`
	Metric      string `json:"metric,omitempty"`
	MetricField string `json:"metricField,omitempty"`
	// Value is the metric over all matches.
	Value   *float64     `json:"value,omitempty"`
	GroupBy string       `json:"groupBy,omitempty"`
	Groups  []logs.Group `json:"groups"`
	// Truncated is set when there are more groups, which hold OtherEvents.
	Truncated   bool  `json:"truncated"`
	OtherEvents int64 `json:"otherEvents"`
	// Missing counts the events without the field.
	Missing  int64  `json:"missing"`
	Interval string `json:"interval,omitempty"`
	// Histogram has every bucket of the window, the empty ones too.
	Histogram []logs.Bucket `json:"histogram"`
	Reading
}

func aggregate(ctx context.Context, s *session.Session, in AggregateInput) (*AggregateResult, error) {
	if err := query.RefuseSecret("aggregated", in.GroupBy, in.MetricField); err != nil {
		return nil, err
	}
	if (in.Metric == "") != (in.MetricField == "") {
		return nil, fault.Invalid("metric and metricField (--metric-field) go together").WithHint("Give both, as in --metric avg --metric-field event.duration.")
	}
	t, err := resolve(s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	if len(in.Filter) > 0 {
		if _, err := t.raw("filter"); err != nil {
			return nil, err
		}
	}
	request := logs.Aggregation{
		Query: t.query(), Clause: in.Filter, GroupBy: in.GroupBy, Limit: in.Limit, Metric: logs.Metric(in.Metric), MetricField: in.MetricField,
	}
	if in.Interval != "" {
		if request.Range, request.Interval, err = planHistogram(ctx, t, strings.TrimSpace(in.Interval)); err != nil {
			return nil, err
		}
	}
	counts, err := t.Aggregate(ctx, request)
	if err != nil {
		return nil, err
	}
	result := &AggregateResult{
		Total: counts.Total, Metric: in.Metric, MetricField: in.MetricField, Value: counts.Value,
		GroupBy: in.GroupBy, Groups: append([]logs.Group{}, counts.Groups...), Truncated: counts.Other > 0, OtherEvents: counts.Other, Missing: counts.Missing,
		Histogram: padHistogram(counts.Histogram, request.Range, request.Interval), Reading: t.reading(ctx, counts.Coverage, counts.Total),
	}
	if request.Interval > 0 {
		result.Interval = query.FormatDuration(request.Interval)
	}
	for i := range result.Groups {
		result.Groups[i].Key = shorten(result.Groups[i].Key, maxValueChars)
	}
	return result, nil
}

// Document draws the groups and the histogram as bar charts.
func (r *AggregateResult) Document() *doc.Doc {
	metric := strings.TrimSpace(r.Metric + " " + r.MetricField)
	note := func(value *float64) string {
		if value == nil {
			return ""
		}
		return doc.Number(*value)
	}
	return r.document(doc.Counted(r.Total, "event"), func(d *doc.Doc) {
		d.Facts([2]string{metric, note(r.Value)})
		var groups, buckets []doc.Bar
		for _, group := range r.Groups {
			groups = append(groups, doc.Bar{Label: group.Key, Count: group.Count, Note: note(group.Value)})
		}
		for _, rest := range []doc.Bar{{Label: "(other values)", Count: r.OtherEvents}, {Label: "(no value)", Count: r.Missing}} {
			if rest.Count > 0 {
				groups = append(groups, rest)
			}
		}
		for _, bucket := range r.Histogram {
			buckets = append(buckets, doc.Bar{Label: bucket.Time.Format(time.RFC3339Nano), Count: bucket.Count, Note: note(bucket.Value)})
		}
		d.Bars(r.GroupBy, metric, groups)
		d.Bars("Every "+r.Interval, metric, buckets)
	})
}
