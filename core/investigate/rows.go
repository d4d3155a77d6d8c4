package investigate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// row is a pattern of the window, with how it compares with the baseline.
type row struct {
	*logs.Pattern
	total       logs.Periods
	first, last time.Time
	// rise is the weightiest change in which the pattern rose; nil for none.
	rise *change
	// lead is the rank of the lead that the pattern is part of, or 0.
	lead          int
	opens         bool
	trend         Trend
	factor        float64
	baselineCount int64
	order         int
}

// rank gives every pattern of the window its trend, and orders them.
func (r *run) rank() (rows []*row) {
	a := r.analysis
	byPattern := map[*logs.Pattern]*row{}
	for _, p := range a.census.Patterns {
		if w := (&row{Pattern: p, total: p.Total(), trend: Unknown}); w.total.Window.Count > 0 {
			w.first, w.last = extentOf(p)
			rows, byPattern[p] = append(rows, w), w
		}
	}
	for _, c := range a.changes {
		if w := byPattern[c.pattern]; w != nil && w.rise == nil && c.isCountRise() && !c.minor {
			w.rise = c
		}
	}
	for i, in := range r.incidents {
		for _, c := range in.members {
			if w := byPattern[c.pattern]; w != nil && c.isCountRise() {
				w.rise, w.lead = cmp.Or(w.rise, c), cmp.Or(w.lead, i+1)
				w.opens = w.opens || i == 0 && c.since.Equal(in.since) && !slices.ContainsFunc(rows, func(other *row) bool { return other.opens })
			}
		}
	}
	if r.baseline != nil && a.grid != nil {
		r.settleTrends(rows)
	}
	return ordered(rows, r.incidents)
}

func (c *change) isCountRise() bool { return c.kind == KindError || c.kind == KindSurge }

// extentOf gives the times of a pattern's first and last event in the window, also
// where a zoom has emptied their series.
func extentOf(p *logs.Pattern) (first, last time.Time) {
	for i := range p.Services {
		if t := &p.Services[i].Window; len(t.Series.Counts) > 0 || t.Last != 0 {
			if at := instant(t.First); first.IsZero() || at.Before(first) {
				first = at
			}
			last = later(last, instant(t.Last))
		}
	}
	return first, last
}

// settleTrends labels every pattern, and numbers the new ones as they appeared.
func (r *run) settleTrends(rows []*row) {
	a, split := r.analysis, r.split()
	tasks.Each(rows, func(_ int, w *row) {
		counts := a.curveOf(w.Services...)
		w.trend, w.baselineCount = Steady, w.total.Baseline.Count
		if r.baseline.Origin == BeforeOnset {
			w.baselineCount = int64(counts.sum(cells{0, split}))
		}
		switch series := a.series(counts, a.systemLoad); {
		case w.last.Before(a.window.From) && !w.last.IsZero(): // older than the busy part of the window
		case w.baselineCount == 0:
			w.trend = New
		case w.rise != nil && w.rise.To > split:
			w.trend, w.factor = Rising, factorOf(detect.Judge(series, detect.Up, w.rise.From, w.rise.To))
		case w.rise != nil || slices.ContainsFunc(a.ended, func(c *change) bool { return c.pattern == w.Pattern }):
			w.trend = Falling
		case counts.total() >= detect.Sure:
			r.judgeAtOnset(w, series, len(rows))
		}
	})
	fresh := slices.DeleteFunc(slices.Clone(rows), func(w *row) bool { return w.trend != New })
	slices.SortStableFunc(fresh, func(x, y *row) int { return x.first.Compare(y.first) })
	for i, w := range fresh {
		w.order = i + 1
	}
}

// judgeAtOnset looks at a pattern again once the time of the incident is known. That
// takes less evidence than a search over all times, and a mistake raises no alarm.
func (r *run) judgeAtOnset(w *row, series detect.Series, rows int) {
	if fall := detect.Judge(series, detect.Down, r.split(), len(series.Counts)); fall.Surprise >= r.analysis.threshold {
		w.trend, w.factor = Falling, roundTo(fall.Count/fall.Expected, 2)
	}
	if len(r.incidents) == 0 {
		return
	}
	loudest := r.incidents[0].members[0]
	if rise := detect.Judge(series, detect.Up, loudest.From, loudest.To); rise.Surprise >= detect.Sure+math.Log(float64(rows)) {
		w.trend, w.factor = Rising, factorOf(rise)
	}
}

// split is the first cell that is not part of the baseline.
func (r *run) split() int {
	if r.baseline.Origin == BeforeOnset {
		return r.analysis.cellAt(r.baseline.To)
	}
	return r.analysis.window.from
}

// factorOf is 0 where the pattern as a whole did not double, as when it rose only in one service.
func factorOf(rise detect.Change) float64 {
	if rise.Expected == 0 || rise.Count < detect.Factor*rise.Expected {
		return 0
	}
	return roundTo(rise.Count/rise.Expected, 1)
}

// ordered puts the patterns of the leads first, each lead's head before the rest. Then come the
// others that rose, a few that may be new by chance, and all the rest by count.
func ordered(rows []*row, incidents []*incident) []*row {
	isHead := func(w *row) bool { return w.lead > 0 && incidents[w.lead-1].head.pattern == w.Pattern }
	standing := func(w *row) int {
		switch {
		case w.lead > 0:
			return w.lead
		case w.trend == Rising, w.rise != nil && w.trend == New:
			return maxLeads + 1
		}
		return maxLeads + 2
	}
	weight := func(w *row) float64 {
		if w.rise == nil || standing(w) > maxLeads+1 {
			return 0
		}
		return w.rise.weight()
	}
	slices.SortStableFunc(rows, func(x, y *row) int {
		return cmp.Or(standing(x)-standing(y), trueFirst(isHead(x), isHead(y)), trueFirst(x.opens, y.opens), cmp.Compare(weight(y), weight(x)),
			cmp.Compare(y.total.Window.Count, x.total.Window.Count), y.Level.Rank()-x.Level.Rank())
	})
	rest := slices.IndexFunc(rows, func(w *row) bool { return standing(w) > maxLeads+1 })
	if rest < 0 {
		return rows
	}
	arrivals := slices.DeleteFunc(slices.Clone(rows[rest:]), func(w *row) bool { return w.trend != New })
	slices.SortStableFunc(arrivals, func(x, y *row) int { return y.Level.Rank() - x.Level.Rank() })
	arrivals = first(arrivals, maxArrivals)
	return slices.Concat(rows[:rest], arrivals, slices.DeleteFunc(slices.Clone(rows[rest:]), func(w *row) bool { return slices.Contains(arrivals, w) }))
}

// services lists the services with events in the window, the busiest first.
func (w *row) services() []string {
	counts := map[string]int64{}
	names := []string{}
	for _, tally := range w.Services {
		if tally.Service != "" && tally.Window.Count > 0 {
			if counts[tally.Service] == 0 {
				names = append(names, tally.Service)
			}
			counts[tally.Service] += tally.Window.Count
		}
	}
	slices.SortFunc(names, func(x, y string) int { return cmp.Or(cmp.Compare(counts[y], counts[x]), cmp.Compare(x, y)) })
	return names
}
