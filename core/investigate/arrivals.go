package investigate

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// arrivals tells how often problems that were never seen before turn up by chance. Where a
// log has a long tail of rare ones, one more is no news. In a quiet log, it is the incident.
type arrivals struct {
	*analysis
	problems []problem
	// mu guards missed, which holds what perSecond has worked out.
	mu     sync.Mutex
	missed map[arrivalKind]float64
	// clump is how many lines a one-off mishap logs here.
	clump float64
	// errorsEarly is set when the log has errors from early on. If not, none of them is chronic.
	errorsEarly bool
}

// problem is a part that is one, with the running count of the cells that it occupies.
type problem struct {
	service  string
	rank     int
	occupied []uint16
	// chronic is set, where there is no baseline, for one that recurs too evenly to have begun where it first shows.
	chronic bool
}

// arrivalKind is the problems at least as grave as one, in one service or in any, before a cell.
type arrivalKind struct {
	level      logs.Level
	service    string
	anyService bool
	cell       int
}

// graveness is a part's level. A warning with a stack trace is an exception, and counts as an error.
func (p *part) graveness() logs.Level {
	if p.level == logs.Warn && hasStack(p.pattern) {
		return logs.Error
	}
	return p.level
}

func (a *analysis) newArrivals() *arrivals {
	r := &arrivals{analysis: a, missed: map[arrivalKind]float64{}}
	early := cells{0, a.cellAfter(detect.Factor * leadIn * a.clock.total())}
	r.errorsEarly = slices.ContainsFunc(a.parts, func(p *part) bool { return isError(p.level) && p.counts.sum(early) > 0 })
	var oneOffs []float64
	for _, p := range a.parts {
		if !a.isProblem(p) {
			continue
		}
		occupied := make([]uint16, len(p.counts)+1)
		for i, n := range p.counts {
			occupied[i+1] = occupied[i] + uint16(min(n, 1))
		}
		r.problems = append(r.problems, problem{p.service, p.graveness().Rank(), occupied, r.isChronic(p)})
		if seen := occupied[a.window.from]; seen > 0 && seen <= 2 {
			oneOffs = append(oneOffs, p.counts.sum(a.baseline.cells))
		}
	}
	// The largest may have been an incident itself.
	if slices.Sort(oneOffs); len(oneOffs) > 1 {
		r.clump = max(detect.UsualClump, oneOffs[len(oneOffs)-2])
	}
	return r
}

// isChronic reports whether, in a log without a baseline, a problem's events are spread so
// widely that the time before the first could well have lacked them by chance.
func (r *arrivals) isChronic(p *part) bool {
	a, extent := r.analysis, p.counts.extent()
	if a.baseline.len() > 0 || isError(p.level) && !r.errorsEarly || extent.len() == 0 || a.clock.sum(extent) < leadIn*a.clock.total() {
		return false
	}
	series := a.series(p.counts)
	series.Clump = p.total / float64(p.counts.occupied(extent))
	return detect.Judge(series, detect.Up, max(1, extent.from), len(p.counts)).Surprise < detect.Sure
}

// clumpOf is how many of a problem's lines count as one piece of evidence, until its past tells.
// Each request that failed is one, where the lines name their requests.
func (r *arrivals) clumpOf(p *part) float64 {
	if lines := p.lines; isError(p.level) && len(lines) > 0 && lines[0].TraceID != "" {
		return float64(len(lines)) / float64(len(requestsOf(lines)))
	}
	return r.clump
}

// perSecond is the rate at which unseen problems of a kind arrive, judging by the cells before it.
func (r *arrivals) perSecond(kind arrivalKind) float64 {
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, known := r.missed[kind]; !known {
		// What first came a moment ago may be part of the same incident.
		recently := kind.cell
		if kind.cell >= r.window.from {
			recently = r.cellAt(r.ranges[kind.cell].From.Add(-longestMoment))
		}
		var seen []int
		for _, p := range r.problems {
			switch {
			case p.rank < kind.level.Rank() || !kind.anyService && p.service != kind.service:
			case p.occupied[recently] > 0:
				seen = append(seen, int(p.occupied[kind.cell]))
			case p.chronic:
				seen = append(seen, 1) // it is just such an arrival
			}
		}
		r.missed[kind] = detect.Missed(seen)
	}
	return r.missed[kind] / r.clock.sum(cells{0, kind.cell})
}

// novel judges a problem that had never occurred before. A chance arrival is a minor
// change, and so is a warning: programs warn of new things all the time.
func (a *analysis) novel(p *part, series detect.Series, arrivals *arrivals) *change {
	extent := p.counts.extent()
	c := &change{kind: KindError, selection: p.selection, series: series}
	// It could have arrived at any time after the baseline, and the more so the busier that time was.
	before, since, least := cells{0, extent.from}, cells{extent.from, len(a.clock)}, 1.0
	if a.baseline.len() > 0 && extent.from >= a.window.from {
		before, since, least = a.baseline.cells, a.window.cells, 1.0/widening
	}
	periods := max(least, a.clock.sum(since)/a.clock.sum(before))
	if a.systemLoad.total() >= fewestAsLoad {
		periods = max(periods, a.systemLoad.sum(since)/a.systemLoad.sum(before))
	}
	seconds := periods * a.clock.sum(cells{0, extent.from})
	c.arrivalRate = arrivals.perSecond(arrivalKind{level: p.graveness(), anyService: true, cell: extent.from})
	c.ownArrivalRate = arrivals.perSecond(arrivalKind{level: p.graveness(), service: p.service, cell: extent.from})
	c.Change, c.margin = detect.Novel(series, extent.from, extent.to, seconds*c.arrivalRate)
	if math.IsNaN(c.margin) || !isError(p.graveness()) || a.traffic.sum(before) < fewestAsLoad {
		c.margin = math.Inf(-1)
	}
	c.minor = c.margin < 0
	return c
}

// hasStack reports whether a pattern's events have a stack trace.
func hasStack(p *logs.Pattern) bool {
	return p != nil && strings.Contains(p.Template.String(), " ⏎ in ")
}
