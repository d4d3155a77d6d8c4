package core

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// Aggregate counts events.
var Aggregate = op.New(op.About{
	Path: "aggregate", Tool: "searchops_aggregate", ReadsLogs: true, Timeout: callTimeout,
	Summary: "Count events, or take a percentile or other metric, by field and over time",
	Details: "With both groupBy and interval, each group has its own series.",
	Examples: []string{
		"searchops aggregate --level error --group-by service --interval 5m",
		"searchops aggregate app.log --group-by service --group-by status",
		"searchops aggregate --group-by route --metric p95 --sort metric --from 15m --baseline previous",
		"searchops aggregate --group-by url.path --metric avg --metric-field event.duration",
	},
}, aggregate)

// AutoInterval asks for an interval that suits the window.
const AutoInterval = "auto"

// SortByMetric is the value of AggregateInput.Sort that puts the largest metric first.
const SortByMetric = "metric"

// AggregateInput asks for counts.
type AggregateInput struct {
	query.Scope
	GroupBy     string `json:"groupBy,omitempty" names:"true" max:"520" help:"Field to count by; a,b splits each group again"`
	Interval    string `json:"interval,omitempty" max:"32" help:"Bucket width: 30s, 5m, 1d or auto"`
	Metric      string `json:"metric,omitempty" enum:"p50,p90,p95,p99,avg,min,max,sum,value_count,cardinality" help:"Statistic of metricField"`
	MetricField string `json:"metricField,omitempty" max:"256" help:"Field of the metric; durationMs for percentiles"`
	Sort        string `json:"sort,omitempty" enum:"count,metric" help:"Order of the groups"`
	query.BaselineChoice
	Filter json.RawMessage `json:"filter,omitempty" max:"32768" help:"Query DSL clause; clusters only"`
	Limit  int             `json:"limit,omitempty" default:"20" min:"1" max:"200" shrink:"true" help:"Groups to list"`
}

// AggregateResult holds counts.
type AggregateResult struct {
	Total       int64  `json:"total"`
	Metric      string `json:"metric,omitempty"`
	MetricField string `json:"metricField,omitempty"`
	// Value is the metric over all matches.
	Value   *float64 `json:"value,omitempty"`
	GroupBy string   `json:"groupBy,omitempty"`
	// ThenBy is the field by which each group is split.
	ThenBy string       `json:"thenBy,omitempty"`
	Groups []logs.Group `json:"groups"`
	// Truncated is set when there are more groups, which hold OtherEvents.
	Truncated   bool  `json:"truncated"`
	OtherEvents int64 `json:"otherEvents"`
	// Missing counts the events without the field.
	Missing  int64  `json:"missing"`
	Interval string `json:"interval,omitempty"`
	// Histogram has every bucket of the window, the empty ones too, and so has that of a group.
	Histogram []logs.Bucket      `json:"histogram"`
	Baseline  *AggregateBaseline `json:"baseline,omitempty"`
	Reading
}

func aggregate(ctx context.Context, s *session.Session, in AggregateInput) (*AggregateResult, error) {
	request, err := in.aggregation()
	if err != nil {
		return nil, err
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	for _, field := range []*string{&request.GroupBy, &request.ThenBy, &request.MetricField} {
		*field = t.withoutTwin(ctx, *field)
	}
	if len(in.Filter) > 0 {
		if _, err := t.raw("filter"); err != nil {
			return nil, err
		}
	}
	baseline, err := t.baseline(ctx, in.BaselineChoice)
	if err != nil {
		return nil, err
	}
	if request.Query = t.query(); in.Interval != "" {
		if request.Range, request.Interval, err = planHistogram(ctx, t, strings.TrimSpace(in.Interval)); err != nil {
			return nil, err
		}
	}
	crossed := request.GroupBy != "" && request.Interval > 0
	request.PerGroup = crossed && int64(request.Limit)*bucketsIn(request.Range, request.Interval) <= maxSeriesBuckets
	counts, err := t.Aggregate(ctx, request)
	if err != nil {
		return nil, err
	}
	result := newAggregateResult(request, counts, t.reading(ctx, counts.Coverage, counts.Total))
	if crossed && !request.PerGroup {
		result.Warn(fault.Warn("series_left_out", "The groups have no series of their own, as limit times the number of buckets is over %s. Lower limit or widen interval.", doc.Count(maxSeriesBuckets)))
	}
	if request.Metric != "" && counts.Total > 0 && counts.Value == nil {
		result.Warn(fault.Warn("no_metric_values", "None of these events has a number in %q. The mapping command lists the fields.", request.MetricField))
	}
	if baseline != nil {
		err = result.addBaseline(ctx, t, request, *baseline)
	}
	redactKeys(result.Groups, request.GroupBy, request.ThenBy)
	return result, err
}

// aggregation checks what is asked for, and leaves the query and the interval to be filled in.
func (in *AggregateInput) aggregation() (logs.Aggregation, error) {
	request := logs.Aggregation{
		Clause: in.Filter, Limit: in.Limit, Metric: logs.Metric(in.Metric), MetricField: in.MetricField, ByMetric: in.Sort == SortByMetric,
	}
	if slices.Contains([]logs.Metric{logs.P50, logs.P90, logs.P95, logs.P99}, request.Metric) {
		request.MetricField = cmp.Or(request.MetricField, string(logs.RoleDuration))
	}
	fields := query.SplitNames(in.GroupBy)
	switch {
	case len(fields) > 2:
		return request, fault.Invalid("groupBy (--group-by) takes one or two fields, not %d", len(fields)).WithHint("Narrow the scope with --where in place of a third.")
	case len(fields) == 2 && in.Limit > maxCrossedGroups:
		return request, fault.Invalid("with two fields to group by, limit is at most %d", maxCrossedGroups).WithHint("It holds for each of the two.")
	case (request.Metric == "") != (request.MetricField == ""):
		return request, fault.Invalid("metric and metricField (--metric-field) go together").WithHint("Give both, as in --metric avg --metric-field durationMs.")
	case request.ByMetric && request.Metric == "":
		return request, fault.Invalid("sorting by the metric needs a metric").WithHint("Add one, such as --metric p95.")
	}
	fields = append(fields, "", "")
	request.GroupBy, request.ThenBy = fields[0], fields[1]
	return request, query.RefuseSecret("aggregated", request.GroupBy, request.ThenBy, request.MetricField)
}

func newAggregateResult(request logs.Aggregation, counts *logs.Aggregated, reading Reading) *AggregateResult {
	result := &AggregateResult{
		Total: counts.Total, Metric: string(request.Metric), MetricField: request.MetricField, Value: counts.Value,
		GroupBy: request.GroupBy, ThenBy: request.ThenBy, Groups: append([]logs.Group{}, counts.Groups...),
		Truncated: counts.Other > 0, OtherEvents: counts.Other, Missing: counts.Missing,
		Histogram: padHistogram(counts.Histogram, request.Range, request.Interval), Reading: reading,
	}
	if request.Interval > 0 {
		result.Interval = query.FormatDuration(request.Interval)
	}
	for i, group := range result.Groups {
		if request.PerGroup {
			result.Groups[i].Histogram = padHistogram(group.Histogram, request.Range, request.Interval)
		}
	}
	return result
}

// redactKeys hides and cuts the keys of groups. A key stands apart from its field's name, which may be what tells that it is a secret.
func redactKeys(groups []logs.Group, field, thenBy string) {
	for i := range groups {
		groups[i].Key = shorten(redact.Field(field, groups[i].Key), maxValueChars)
		redactKeys(groups[i].Groups, thenBy, "")
	}
}

// Fit drops the series of the last groups, which costs less than dropping the groups.
func (r *AggregateResult) Fit(limit int) {
	for i := len(r.Groups) - 1; i >= 0 && r.Groups[i].Histogram != nil && !op.Fits(r, limit); i-- {
		r.Groups[i].Histogram = nil
		r.Warn(fault.Warn(op.ResultCut, "The last groups have no series, so that the result fits a model's context; widen interval to get them."))
	}
}
