package investigate

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// plannedBaseline is the given baseline or the period before the window; nil
// for a window without a start.
func (r *run) plannedBaseline(ctx context.Context) (*Baseline, error) {
	if r.Baseline != nil {
		return &Baseline{Range: *r.Baseline, Origin: Given}, nil
	}
	window := r.Range
	if !window.From.IsZero() && window.To.IsZero() {
		last, err := oneEvent(ctx, r.provider, r.Query, newest)
		if err != nil || last == nil {
			return nil, err
		}
		if window.To = justAfter(last.Time); r.Live {
			window = window.InStrides()
		}
	}
	if !window.Bounded() {
		return nil, nil
	}
	return previous(window.From, window.Length()), nil
}

// previous is the period of some length that ends at a time; nil if there is none.
func previous(end time.Time, length time.Duration) *Baseline {
	// Times before 1678 have no Unix nanoseconds, and no log is that old.
	from := later(end.Add(-length), time.Date(1700, time.January, 1, 0, 0, 0, 0, time.UTC))
	if !from.Before(end) {
		return nil
	}
	return &Baseline{Range: logs.Range{From: from, To: end}, Origin: Previous}
}

// widened gives a longer baseline in place of a thin one, if there are older events to fill it.
// A baseline is thin when it has few events, or far fewer than the window.
func (r *run) widened(ctx context.Context, baseline *Baseline, census *logs.Census) *Baseline {
	if baseline == nil || baseline.Origin != Previous || baseline.Length() > math.MaxInt64/widening {
		return nil
	}
	traffic := totalTraffic(census)
	if traffic.Window.Count == 0 || !isThin(traffic) {
		return nil
	}
	wider := previous(baseline.To, widening*baseline.Length())
	older, err := oneEvent(ctx, r.provider, r.During(logs.Range{From: wider.From, To: baseline.From}), newest)
	if err != nil || older == nil {
		return nil
	}
	return wider
}

func isThin(traffic *logs.Periods) bool {
	return traffic.Baseline.Count < fewestAsBaseline || traffic.Baseline.Count*widening < traffic.Window.Count
}

// usable gives nil for a baseline that holds nothing. One that was not asked for must
// also hold more than the few events that precede a busy window by a moment.
func usable(baseline *Baseline, census *logs.Census) *Baseline {
	if baseline == nil {
		return nil
	}
	traffic := totalTraffic(census)
	if events := traffic.Baseline.Count; events > 0 && (baseline.Origin == Given || events >= fewestAsLoad || events*widening >= traffic.Window.Count) {
		return baseline
	}
	if census.Sample != nil && slices.ContainsFunc(census.Sample.Requests, func(request logs.Request) bool {
		return len(request.Spans) > 0 && baseline.Contains(instant(request.Spans[0].Start))
	}) {
		return baseline
	}
	return nil
}

// runsOnIntoBaseline reports whether an error begins in the window and goes on into a baseline
// that follows it. Such a baseline holds the incident, and says nothing of what is usual.
func (a *analysis) runsOnIntoBaseline() bool {
	return a.grid != nil && a.baseline.len() > 0 && a.baseline.From.Sub(a.window.To).Abs() <= longestMoment && slices.ContainsFunc(a.parts, func(p *part) bool {
		inWindow, inBaseline := p.counts[a.window.from:].extent(), p.counts[:a.window.from].extent()
		active := p.counts.occupied(a.window.cells)
		if !isError(p.level) || active < fewestCells || inBaseline.len() == 0 {
			return false
		}
		// It was absent at first for far longer than it usually pauses, and has no such pause at the end.
		long := fewestCells * time.Duration(inWindow.len()/active) * a.window.step
		pause := a.ranges[inBaseline.from].From.Sub(a.ranges[a.window.from+inWindow.to-1].To)
		return pause <= long && time.Duration(inWindow.from)*a.window.step > long
	})
}

// beforeOnset makes the whole cells before the onset the baseline, if they hold any event.
func (a *analysis) beforeOnset(onset time.Time) *Baseline {
	before := cells{a.window.from, a.cellAt(onset)}
	if a.traffic.sum(before) == 0 {
		return nil
	}
	return &Baseline{Range: a.rangeOf(before), Origin: BeforeOnset}
}

// warnOfBaseline says where the baseline is not the one asked for, or is too thin to trust.
func (r *run) warnOfBaseline(planned *Baseline) {
	switch traffic := totalTraffic(r.analysis.census); {
	case planned != nil && planned.Origin == Given && r.baseline != planned && traffic.Baseline.Count > 0:
		r.warn(fault.Warn("change_in_baseline", "Errors that began in this window go on into the given baseline, %s, so it was not used.", between(planned.Range)))
	case planned != nil && planned.Origin == Given && r.baseline != planned:
		r.warn(fault.Warn("empty_baseline", "The given baseline, %s, holds no events and was not used.", between(planned.Range)))
	case r.baseline != nil && r.baseline.Origin != BeforeOnset && traffic.Baseline.Count*widening < traffic.Window.Count:
		r.warn(fault.Warn("thin_baseline", "The baseline has only %s beside the window's %s, so it may lack much that is usual.",
			doc.Counted(traffic.Baseline.Count, "event"), doc.Count(traffic.Window.Count)))
	}
}

func totalTraffic(census *logs.Census) *logs.Periods {
	var all logs.Periods
	for i := range census.Traffic {
		all.Merge(&census.Traffic[i].Periods)
	}
	return &all
}
