package investigate

import (
	"cmp"
	"context"
	"maps"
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
	r.warnOfEpisode()
	if a.onset.IsZero() {
		r.warnOfSteadyTrouble()
		r.warnOfSurge()
	}
	if gaps := a.gaps(a.window.span); len(gaps) > 0 {
		longest := slices.MaxFunc(gaps, func(x, y span) int { return x.len() - y.len() })
		if longest.len()*10 >= a.window.len() {
			r.warn(fault.Warn("data_gap", "Nothing was logged at any level %s; comparisons leave that time out.", between(a.rangeOf(longest))))
		}
	}
}

// warnOfEpisode names the strongest rise that was over before the onset.
func (r *run) warnOfEpisode() {
	a := r.analysis
	if len(a.rows) == 0 {
		return
	}
	top := slices.MaxFunc(a.rows, func(x, y *row) int { return cmp.Compare(x.weigh(x.episode.strength()), y.weigh(y.episode.strength())) })
	if top.episode.len() > 0 {
		r.warn(fault.Warn("earlier_change", "%s rose %s, with %s, and subsided before the onset.",
			quoted(top.Template.String()), between(a.rangeOf(top.episode.span)), doc.Counted(int64(top.episode.count), "event")))
	}
}

// warnOfSteadyTrouble is for a window that may lie, with its baseline, inside an outage.
func (r *run) warnOfSteadyTrouble() {
	a := r.analysis
	var problems int64
	for _, row := range a.rows {
		if isProblem(row.Level) {
			problems += row.total.Window.Count
		}
	}
	all := windowTraffic(a.census).Count
	if share := float64(problems) / float64(all); a.chosen != nil && share >= troubledShare && problems >= fewestAsTraffic && problems < all {
		r.warn(fault.Warn("steady_problems", "Nothing changed, but %s of all events are problems. An outage that began before the baseline shows as steady.", doc.Percent(share)))
	}
}

// warnOfSurge names the service whose traffic grew most, as it does under
// retries. Trends allow for traffic, so nothing else would show it.
func (r *run) warnOfSurge() {
	a := r.analysis
	var name string
	var top shift
	threshold := thresholdFor(len(a.traffic.byService))
	for _, service := range slices.Sorted(maps.Keys(a.traffic.byService)) {
		counts := a.traffic.byService[service]
		s := &signal{counts: counts, clock: a.clock, load: a.firstUsable(a.traffic.all.minus(counts)), burst: a.burst}
		rise := a.find(s, up, threshold)
		if rise.surprise >= max(threshold, top.surprise) && rise.usual >= fewestAsTraffic && rise.factor() >= surgeFactor && rise.to == a.window.to {
			name, top = service, rise
		}
	}
	if top.len() > 0 {
		r.warn(fault.Warn("traffic_rose", "Since %s, what %s at all levels is %s times the usual. Patterns that grew no faster count as steady.",
			doc.Time(a.cells[top.from].From), logged(name), doc.Number(roundTo(top.factor(), 1))))
	}
}
