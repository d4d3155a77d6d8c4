package investigate

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// row is a pattern with what the analysis found out about it.
type row struct {
	*logs.Pattern
	total       logs.Periods
	first, last time.Time
	// signal is nil for a pattern too rare to test.
	signal *signal
	rise   shift
	// rose is set when rise passed the test.
	rose bool
	// episode is a rise that was over before the onset, and so lies in the baseline.
	episode       shift
	trend         Trend
	factor        float64
	baselineCount int64
	order         int
}

// analysis compares the periods of one census.
type analysis struct {
	census *logs.Census
	// frame is nil when no event has a time.
	*frame
	comparison
	// rows holds the patterns of both periods.
	rows              []*row
	regular, ordinary load
	// loads holds the ordinary load of each set of services.
	loads map[string]curve
	// harmless counts all events but problems and start-up chatter.
	harmless curve
	burst    float64
	chosen   *Baseline
	quiet    []*lull
	onset    time.Time
	// opener has the event at the onset; it is nil when a lull or many patterns set it.
	opener *row
}

// analyse finds what changed. Its only look beyond the census is through locate.
func analyse(ctx context.Context, census *logs.Census, window logs.Range, baseline *Baseline, withQuiet bool, locate locator) *analysis {
	a := &analysis{census: census, loads: map[string]curve{}}
	for _, p := range census.Patterns {
		r := &row{Pattern: p, total: p.Total(), trend: Unknown}
		r.first, r.last = spanOf(p)
		a.rows = append(a.rows, r)
	}
	if !window.Bounded() {
		return a
	}
	a.lay(window, baseline)
	if a.traffic.all.sum(a.window.span) == 0 {
		return a
	}
	a.findRises()
	a.onsetOfRises(ctx, locate)
	if a.onset.IsZero() && withQuiet {
		a.findLulls()
		a.onsetOfLulls(ctx, locate)
	} else if withQuiet && a.chosen != nil {
		a.findLulls()
	}
	if a.chosen == nil && a.splitAtOnset() {
		a.findRises()
		if withQuiet {
			a.findLulls()
		}
	}
	a.findRisesAtOnset()
	a.settleTrends()
	return a
}

// spanOf gives the times of a pattern's first and last event in the window, also
// where a zoom has emptied their series.
func spanOf(p *logs.Pattern) (first, last time.Time) {
	for i := range p.Services {
		if t := &p.Services[i].Window; len(t.Series.Counts) > 0 || t.Last != 0 {
			if at := time.Unix(0, t.First).UTC(); first.IsZero() || at.Before(first) {
				first = at
			}
			last = later(last, time.Unix(0, t.Last).UTC())
		}
	}
	return first, last
}

// lay sets up the frame, with the baseline if it holds any event.
func (a *analysis) lay(window logs.Range, baseline *Baseline) {
	var r *logs.Range
	if baseline != nil && slices.ContainsFunc(a.census.Traffic, func(t logs.ServiceTally) bool { return t.Baseline.Count > 0 }) {
		a.chosen, r = baseline, &baseline.Range
	}
	a.frame = newFrame(a.census, window, r)
	a.comparison = comparison{ref: a.baseline.span, test: a.window.span}
	if r != nil {
		a.adjacent = r.To.Equal(window.From) && a.baseline.step <= 5*a.window.step
		a.shortest = a.baseline.step.Seconds()
	}
	a.measureLoad()
}

// splitAtOnset makes the whole cells before the onset the baseline, if they hold any event.
func (a *analysis) splitAtOnset() bool {
	if a.onset.IsZero() {
		return false
	}
	ref := span{a.window.from, a.cellAt(a.onset)}
	if a.traffic.all.sum(ref) == 0 {
		return false
	}
	a.comparison = comparison{ref: ref, test: span{ref.to, a.window.to}}
	a.chosen = &Baseline{Range: a.rangeOf(ref), Origin: BeforeOnset}
	return true
}

func (a *analysis) findRises() {
	var tested []*row
	for _, r := range a.rows {
		if r.total.Window.Count+r.total.Baseline.Count >= fewestToRise {
			if r.signal == nil {
				r.signal = &signal{counts: a.curveOf(r.Services), clock: a.clock}
			}
			r.signal.load = a.loadOf(r)
			tested = append(tested, r)
		}
	}
	a.burst = a.burstSize(tested)
	threshold := thresholdFor(len(tested))
	for _, r := range tested {
		if r.total.Window.Count >= fewestToRise {
			r.signal.burst = a.burst
			// A rise that was found without a baseline stands, unless it lies in the one chosen since.
			if r.rose && r.rise.to <= a.test.from {
				r.episode, r.rose = r.rise, false
			}
			if rise := a.find(r.signal, up, threshold); rise.surprise >= threshold || !r.rose {
				r.rise, r.rose = rise, rise.surprise >= threshold
			}
		}
	}
}

// findRisesAtOnset looks again at the other patterns once the incident is known.
// Its time is then given, not searched for, and a mistake raises no new alarm.
func (a *analysis) findRisesAtOnset() {
	if a.opener == nil || a.chosen == nil || a.onset.Before(a.window.From) {
		return
	}
	during := span{a.cellAt(a.onset), 0}
	for _, r := range a.incident() {
		during.to = max(during.to, r.rise.to)
	}
	threshold := math.Log(float64(len(a.rows)) / falseAlarmsInIncident)
	for _, r := range a.rows {
		if r.signal != nil && !r.rose && during.len() > 0 {
			if rise := r.signal.judge(up, span{a.ref.from, during.from}, during, during); rise.surprise >= threshold {
				r.rise, r.rose = rise, true
			}
		}
	}
}

// burstSize is how many lines a one-off mishap logs here. Where the baseline
// has several patterns that came in one burst, another such is nothing new.
func (a *analysis) burstSize(rows []*row) float64 {
	var sizes []float64
	for _, r := range rows {
		if cells := r.signal.counts.occupied(a.ref); cells > 0 && cells <= 2 {
			sizes = append(sizes, r.signal.counts.sum(a.ref))
		}
	}
	if len(sizes) < 2 {
		return usualBurst
	}
	slices.Sort(sizes)
	return max(usualBurst, sizes[len(sizes)-2])
}

// services lists the services with events in the window, the busiest first.
func (r *row) services() []string {
	tallies := slices.Clone(r.Services)
	slices.SortFunc(tallies, func(x, y logs.ServiceTally) int {
		return cmp.Or(cmp.Compare(y.Window.Count, x.Window.Count), cmp.Compare(x.Service, y.Service))
	})
	names := []string{}
	for _, tally := range tallies {
		if tally.Service != "" && tally.Window.Count > 0 {
			names = append(names, tally.Service)
		}
	}
	return names
}

func isProblem(level logs.Level) bool { return level.Rank() >= logs.Warn.Rank() }
