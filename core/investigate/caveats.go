package investigate

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
)

// explain warns of whatever would make the package easy to misread.
func (r *run) explain(ctx context.Context, planned *Baseline) {
	a, summary := r.analysis, &r.pkg.Summary
	if summary.TotalMatches == 0 {
		r.warn(ExplainEmpty(ctx, r.provider, r.Query, r.Level, a.census.Coverage)...)
	}
	switch {
	case windowTraffic(a.census).Count == 0:
		return
	case a.frame == nil:
		r.warn(unlessKnown(a.census.Coverage, fault.Warn("no_time", "No event has a time, so there is no onset, baseline or trend."))...)
		return
	case planned != nil && planned.Origin == Given && a.chosen != planned:
		r.warn(fault.Warn("empty_baseline", "The given baseline, %s, holds no events and was not used.", between(planned.Range)))
	}
	if !a.onset.IsZero() && a.onset.Before(summary.From) {
		r.warn(fault.Warn("onset_before_window", "The change began at %s, before this window, so the baseline holds part of it.", doc.Time(a.onset)))
	}
	if !a.onset.IsZero() && !a.adjacent && a.clock.sum(span{a.window.from, a.cellAt(a.onset)}) <= leadInToRise*a.clock.sum(a.window.span) {
		r.warn(fault.Warn("onset_at_start", "The change shows from the start of this window, so it may have begun earlier."))
	}
	if gaps := a.gaps(a.window.span); len(gaps) > 0 {
		longest := slices.MaxFunc(gaps, func(x, y span) int { return x.len() - y.len() })
		if longest.len()*10 >= a.window.len() {
			r.warn(fault.Warn("data_gap", "Nothing was logged at any level %s; comparisons leave that time out.", between(a.rangeOf(longest))))
		}
	}
}
