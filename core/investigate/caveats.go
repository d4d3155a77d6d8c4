package investigate

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// explain warns of whatever would make the package easy to misread.
func (r *run) explain(ctx context.Context, planned *Baseline) {
	a, summary := r.analysis, &r.pkg.Summary
	summary.Examined = r.examined()
	if summary.TotalMatches == 0 && summary.Examined.Spans == 0 {
		r.warn(ExplainEmpty(ctx, r.provider, r.Query, r.Level, a.census.Coverage)...)
	}
	if a.grid == nil && totalTraffic(a.census).Window.Count > 0 {
		r.warn(unlessKnown(a.census.Coverage, fault.Warn("no_time", "No event has a time, so there is no onset, baseline or trend."))...)
	}
	r.warn(WarnOfCut(a.sample)...)
	if !a.comparable() {
		return
	}
	r.warnOfBaseline(planned)
	switch onset := summary.Onset; {
	case onset == nil:
		r.warnOfSteadyTrouble()
	case onset.Before(summary.From):
		r.warn(fault.Warn("onset_before_window", "The change began at %s, before this window, so the baseline holds part of it.", doc.Time(*onset)))
	case !a.joined && a.cellAt(*onset) <= a.earliest:
		r.warn(fault.Warn("onset_at_start", "The change shows from the start of this window, so it may have begun earlier."))
	}
	if gaps := a.gaps(a.window.cells); len(gaps) > 0 {
		longest := slices.MaxFunc(gaps, func(x, y cells) int { return x.len() - y.len() })
		if longest.len()*10 >= a.window.len() {
			r.warn(fault.Warn("data_gap", "Nothing was logged at any level %s; comparisons leave that time out.", between(a.rangeOf(longest))))
		}
	}
}

// WarnOfCut names the first request of which a sample holds only the start, if there is one.
func WarnOfCut(sample *logs.Sample) []fault.Warning {
	at := slices.IndexFunc(sample.Requests, func(request logs.Request) bool { return request.Cut })
	if at < 0 {
		return nil
	}
	cut := &sample.Requests[at]
	return []fault.Warning{fault.Warn("request_cut", "Only the first %s spans and lines of a request are followed, so the later calls of trace %s are missing.",
		doc.Count(int64(max(len(cut.Spans), len(cut.Lines)))), shorten(cut.TraceID, maxValueChars))}
}

// examined says which signals the data allowed.
func (r *run) examined() Examined {
	a := r.analysis
	e := Examined{Counts: a.comparable(), Durations: append([]string{}, a.examined...), Requests: len(a.sample.Requests), Missing: []string{}}
	for i := range a.sample.Requests {
		e.Spans += len(a.sample.Requests[i].Spans)
	}
	miss := func(missing bool, sentence string) {
		if missing {
			e.Missing = append(e.Missing, sentence)
		}
	}
	if !e.Counts {
		matched := totalTraffic(a.census).Window.Count > 0
		miss(matched, "No event in the window has a time, so nothing could be compared.")
		miss(!matched, "No event matched, so nothing could be compared.")
		return e
	}
	miss(a.baseline.len() == 0, "There is no earlier period, so a problem that was there from the start does not show.")
	miss(a.mildest != "", "Events below "+string(a.mildest)+" were left out, as asked.")
	miss(len(e.Durations) == 0, "No event states a duration, so slowness does not show.")
	miss(e.Requests == 0, "No event names its request, so changes could not be followed across services.")
	miss(e.Requests > 0 && e.Spans == 0, "There are no spans, so a service's own time cannot be told from that of its calls.")
	return e
}

// warnOfSteadyTrouble is for a window that may lie, with its baseline, inside an outage.
func (r *run) warnOfSteadyTrouble() {
	var problems int64
	for _, p := range r.analysis.parts {
		if p.level.Rank() >= logs.Warn.Rank() {
			problems += p.tally.Window.Count
		}
	}
	all := totalTraffic(r.analysis.census).Window.Count
	if share := float64(problems) / float64(all); r.baseline != nil && share >= troubledShare && problems >= fewestAsLoad && problems < all {
		r.warn(fault.Warn("steady_problems", "Nothing changed, but %s of all events are problems. An outage that began before the baseline shows as steady.", doc.Percent(share)))
	}
}
