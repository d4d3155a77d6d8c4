package core

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// AggregateBaseline is the same aggregation over another period.
type AggregateBaseline struct {
	logs.Range
	Total int64    `json:"total"`
	Value *float64 `json:"value,omitempty"`
	// Groups has the keys of the window's groups in their order, at both depths, and no series.
	Groups []logs.Group `json:"groups"`
	// Histogram has the window's interval. It is empty for a baseline that would have too many buckets.
	Histogram []logs.Bucket `json:"histogram"`
}

// addBaseline repeats the window's request over a period, for the groups that the window has.
func (r *AggregateResult) addBaseline(ctx context.Context, t *target, request logs.Aggregation, period logs.Range) error {
	request.Range, request.PerGroup, request.ByMetric = period, false, false
	if request.Interval > 0 && bucketsIn(period, request.Interval) > maxHistogramBuckets+1 {
		request.Interval = 0
	}
	counts, err := t.Aggregate(ctx, request)
	if err != nil {
		return err
	}
	r.cover(counts.Coverage)
	r.Baseline = &AggregateBaseline{Range: period, Total: counts.Total, Value: counts.Value, Histogram: padHistogram(counts.Histogram, period, request.Interval)}
	if counts.Total == 0 {
		r.Warn(fault.Warn("baseline_empty", "No event of the baseline is in this scope."))
	}
	request.Interval = 0
	r.Baseline.Groups, err = r.sameGroups(ctx, t, request, r.Groups, counts.Groups, counts.Other)
	redactKeys(r.Baseline.Groups, request.GroupBy, request.ThenBy)
	return err
}

// sameGroups picks from the groups that a request found those with the wanted
// keys. A key that may be among the other events, past the limit, is asked for by name.
func (r *AggregateResult) sameGroups(ctx context.Context, t *target, request logs.Aggregation, wanted, found []logs.Group, other int64) ([]logs.Group, error) {
	var unseen logs.Any
	for _, group := range wanted {
		if other > 0 && !slices.ContainsFunc(found, func(g logs.Group) bool { return g.Key == group.Key }) {
			unseen = append(unseen, logs.Equals{Field: request.GroupBy, Value: group.Key})
		}
	}
	if len(unseen) > 0 {
		named := request
		named.Query = request.With(unseen)
		more, err := t.Aggregate(ctx, named)
		if err != nil {
			return nil, err
		}
		r.cover(more.Coverage)
		found = slices.Concat(found, more.Groups)
	}
	same := make([]logs.Group, len(wanted))
	for i, group := range wanted {
		match := logs.Group{Key: group.Key}
		if at := slices.IndexFunc(found, func(g logs.Group) bool { return g.Key == group.Key }); at >= 0 {
			match = found[at]
		}
		same[i] = logs.Group{Key: match.Key, Count: match.Count, Value: match.Value}
		if len(group.Groups) == 0 {
			continue
		}
		within := request
		within.Query, within.GroupBy, within.ThenBy = request.With(logs.Equals{Field: request.GroupBy, Value: group.Key}), request.ThenBy, ""
		var err error
		if same[i].Groups, err = r.sameGroups(ctx, t, within, group.Groups, match.Groups, match.Other); err != nil {
			return nil, err
		}
	}
	return same, nil
}
