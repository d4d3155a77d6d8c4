package investigate

import (
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// findRises looks for problems that are new or rose, and for surges of other lines.
func (a *analysis) findRises() {
	arrivals := a.newArrivals()
	parts := slices.DeleteFunc(slices.Clone(a.parts), func(p *part) bool {
		return p.counts[a.window.from:].extent().len() == 0 || p.level.Rank() < a.mildest.Rank()
	})
	rises := make([]*change, len(parts))
	tasks.Each(parts, func(i int, p *part) { rises[i] = a.riseOf(p, arrivals) })
	risen, rest := map[*logs.Pattern]bool{}, map[string]curve{}
	for i, p := range parts {
		c := rises[i]
		if c != nil {
			a.keep(c)
		}
		switch {
		case c != nil && (!c.minor || !c.weak):
			risen[p.pattern] = true
		case isError(p.level):
			if rest[p.service] == nil {
				rest[p.service] = a.newCurve()
			}
			rest[p.service].add(p.counts)
		}
	}
	a.findSpreadRises(risen)
	a.findMixedErrors(rest)
	if !isProblem(a.mildest) {
		a.findServiceSurges()
	}
}

func (a *analysis) isProblem(p *part) bool { return isProblem(p.level) || a.levelless && !p.ordinary }

func (a *analysis) riseOf(p *part, arrivals *arrivals) *change {
	series := a.seriesOf(p)
	if !a.isProblem(p) {
		return a.surge(p.selection, series)
	}
	series.Clump = arrivals.clumpOf(p)
	c := a.scan(KindError, p.selection, series)
	if c != nil && a.mayBeAJob(c) {
		return nil
	}
	if c != nil && !lasts(c.Change) && (!c.isNew() || !isError(p.level)) {
		// The sizes of bursts have a long tail, so one needs twice the evidence of a change that lasts.
		c.minor = c.Surprise < detect.Factor*a.threshold
	}
	if first := p.counts.extent().from; first >= a.earliest && (c == nil || c.isNew()) {
		novel := a.novel(p, series, arrivals)
		if c == nil {
			novel.weak, novel.chronic = true, arrivals.isChronic(p)
			novel.minor = novel.minor || novel.chronic
			return novel
		}
		c.arrivalRate, c.ownArrivalRate = novel.arrivalRate, novel.ownArrivalRate
	}
	return c
}

// mayBeAJob reports whether a rise comes in bursts so far apart that the time before it could
// not have shown one. Errors must do so thrice, as an outage may well come back once.
func (a *analysis) mayBeAJob(c *change) bool {
	bursts := detect.Bursts(c.series, c.Change)
	return bursts > 2 || bursts == 2 && !isError(c.level)
}

// surge finds a lasting rise of events that are no problem. It is minor unless they
// outnumber all that their service usually logs.
func (a *analysis) surge(of selection, series detect.Series) *change {
	c := a.scan(KindSurge, of, series)
	if c == nil || !lasts(c.Change) || a.mayBeAJob(c) || a.baseline.len() == 0 && c.From <= c.series.Earliest {
		return nil
	}
	share := 1.0
	if len(of.conditions()) > 0 { // only the sample tells these apart
		share = a.sample.Share(c.service)
	}
	if a.load[c.service] != nil {
		usual := detect.Judge(a.seriesAmong(a.load[c.service], a.systemLoad), detect.Up, c.From, c.To)
		c.minor = (c.Count-c.Expected)/share < usual.Expected
	}
	// A service that has only just been started is no surge.
	c.minor = c.minor || !slices.ContainsFunc(a.parts, func(p *part) bool { return p.service == c.service && p.counts.extent().from < c.From-1 })
	return c
}

// findSpreadRises looks at each problem as a whole, as it may rise a little in many services.
func (a *analysis) findSpreadRises(risen map[*logs.Pattern]bool) {
	for _, p := range a.census.Patterns {
		if risen[p] || len(p.Services) < 2 || !isProblem(p.Level) {
			continue
		}
		busiest := slices.MaxFunc(p.Services, func(x, y logs.ServiceTally) int { return int(x.Window.Count - y.Window.Count) })
		c := a.scan(KindError, selection{service: busiest.Service, pattern: p, level: busiest.Level}, a.series(a.curveOf(p.Services...), a.systemLoad))
		if c != nil && isProblem(busiest.Level) && lasts(c.Change) && !a.mayBeAJob(c) {
			a.keep(c)
		}
	}
}

// findMixedErrors looks at the errors of a service together, as they may be too varied for any one to rise.
func (a *analysis) findMixedErrors(byService map[string]curve) {
	for _, service := range slices.Sorted(maps.Keys(byService)) {
		c := a.scan(KindError, selection{service: service, level: logs.Error}, a.series(byService[service], a.load[service], a.systemLoad))
		if c != nil && lasts(c.Change) && !a.mayBeAJob(c) {
			a.keep(c)
		}
	}
}

// findServiceSurges looks for a service that got busier than the others, as under retries.
func (a *analysis) findServiceSurges() {
	for _, service := range a.services() {
		if series := a.seriesAmong(a.load[service], a.systemLoad); len(series.Loads) > 0 {
			if c := a.surge(selection{service: service}, series); c != nil {
				// One service's users may well double while the others' do not.
				c.minor = c.minor || c.Count < detect.Factor*detect.Factor*c.Expected
				a.keep(c)
			}
		}
	}
}

// findRecoveries looks for problems that the baseline has and the end of the window has not.
func (a *analysis) findRecoveries() {
	for _, p := range a.parts {
		if !isProblem(p.level) || a.baseline.len() == 0 || p.tally.Baseline.Count < fewestAsLoad || p.level.Rank() < a.mildest.Rank() {
			continue
		}
		series := a.seriesOf(p)
		series.Reach, series.Earliest = 0, a.cellAfter(leadIn*a.clock.sum(a.baseline.cells))
		if c := a.scan(KindError, p.selection, series); c != nil && c.Over && c.To <= a.window.from && c.Active*detect.Factor >= c.cells().len() && lasts(c.Change) {
			a.place(c, a.linesOf(&c.selection), a.sample.Share(c.service))
			c.since, c.observed = c.until, c.Count
			a.ended = append(a.ended, c)
		} else if c := a.scan(KindQuiet, p.selection, a.seriesOf(p)); c != nil && !c.Over {
			a.place(c, a.linesOf(&c.selection), a.sample.Share(c.service))
			c.kind, c.observed = KindError, c.Before
			a.ended = append(a.ended, c)
		}
	}
}
