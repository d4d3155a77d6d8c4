package investigate

import (
	"slices"
	"sort"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// cells is a run of a grid's cells that includes from and excludes to.
type cells struct{ from, to int }

func (c cells) len() int { return c.to - c.from }

// curve holds one amount for each cell of a grid.
type curve []float64

func (c curve) sum(in cells) (total float64) {
	for _, n := range c[in.from:in.to] {
		total += n
	}
	return total
}

func (c curve) total() float64 { return c.sum(cells{0, len(c)}) }

// reaches reports whether the total is at least so much.
func (c curve) reaches(least float64) bool {
	for i := 0; i < len(c) && least > 0; i++ {
		least -= c[i]
	}
	return least <= 0
}

// occupied counts the cells that hold anything.
func (c curve) occupied(in cells) (count int) {
	for _, n := range c[in.from:in.to] {
		if n > 0 {
			count++
		}
	}
	return count
}

// extent runs from the first cell that holds anything to the last.
func (c curve) extent() cells {
	all := cells{0, len(c)}
	for all.len() > 0 && c[all.from] == 0 {
		all.from++
	}
	for all.len() > 0 && c[all.to-1] == 0 {
		all.to--
	}
	return all
}

func (c curve) add(other curve) {
	for i, n := range other {
		c[i] += n
	}
}

// minus never goes below zero, which estimated counts could.
func (c curve) minus(other curve) curve {
	rest := slices.Clone(c)
	for i, n := range other {
		rest[i] = max(0, c[i]-n)
	}
	return rest
}

// exceeds reports whether what minus would leave amounts to at least so much.
func (c curve) exceeds(other curve, least float64) bool {
	for i := 0; i < len(c) && least > 0; i++ {
		least -= max(0, c[i]-other[i])
	}
	return least <= 0
}

// period is a range cut into cells at multiples of step.
type period struct {
	logs.Range
	step time.Duration
	cells
	// origin is the multiple of step, in Unix nanoseconds, from which the cells are numbered.
	origin int64
}

// cellOf is the period's cell that holds a time in Unix nanoseconds, or the nearest one.
func (p *period) cellOf(at int64) int {
	return p.from + int(min(max((at-p.origin)/int64(p.step), 0), int64(p.len()-1)))
}

func (p *period) holds(at int64) bool {
	return p.len() > 0 && at >= p.From.UnixNano() && at < p.To.UnixNano()
}

// grid lays the cells of the baseline, if any, and of the window end to end,
// so that whatever is counted becomes one curve.
type grid struct {
	baseline, window period
	ranges           []logs.Range
	// clock holds the seconds of each cell, and 0 within a gap in the data.
	clock curve
	// traffic counts the events at every level, and spans where there are no events.
	traffic curve
	// joined is set when the window begins where the baseline ends.
	joined bool
	// earliest is the first cell that has enough before it to be compared with.
	earliest int
	// settled is the first cell past the lead-in of all the data.
	settled int
}

func newGrid(census *logs.Census, window logs.Range, baseline *logs.Range) *grid {
	g := &grid{}
	windowStep, baselineStep := widestSteps(census)
	if baseline != nil {
		g.baseline, g.joined = g.cut(*baseline, baselineStep), baseline.To.Equal(window.From)
	}
	g.window = g.cut(window, windowStep)
	g.traffic = g.curveOf(census.Traffic...)
	if g.traffic.total() == 0 && census.Sample != nil {
		for _, request := range census.Sample.Requests {
			for i := range request.Spans {
				g.count(g.traffic, request.Spans[i].Start)
			}
		}
	}
	g.clock = g.newCurve()
	for i, cell := range g.ranges {
		g.clock[i] = cell.Length().Seconds()
	}
	if g.joined {
		g.stopClockInGaps(cells{0, len(g.ranges)})
	} else {
		g.stopClockInGaps(g.baseline.cells)
		g.stopClockInGaps(g.window.cells)
	}
	g.earliest = g.cellAfter(min(leadIn*g.clock.total(), max(g.clock.sum(g.baseline.cells), ampleLeadIn.Seconds())))
	g.settled = g.cellAfter(leadIn * g.clock.total())
	if baseline != nil && !g.joined {
		g.earliest = g.window.from
	}
	return g
}

// cellAfter is the first cell that has so many seconds of data before it.
func (g *grid) cellAfter(seconds float64) (cell int) {
	for passed := 0.0; cell < len(g.clock) && passed < seconds; cell++ {
		passed += g.clock[cell]
	}
	return max(1, cell)
}

func widestSteps(census *logs.Census) (window, baseline time.Duration) {
	widen := func(tallies []logs.ServiceTally) {
		for i := range tallies {
			window = max(window, tallies[i].Window.Series.Step)
			baseline = max(baseline, tallies[i].Baseline.Series.Step)
		}
	}
	widen(census.Traffic)
	for _, p := range slices.Concat(census.Patterns, census.Background) {
		widen(p.Services)
	}
	return window, baseline
}

// cut adds a period's cells. A sliver at either end joins its neighbour, as one event in it
// would look like a flood. Cells last a second where they can, since many logs tell no finer time.
func (g *grid) cut(r logs.Range, step time.Duration) period {
	step = max(step, logs.StepFor(r))
	if r.Length() >= time.Minute/2 {
		step = max(step, time.Second)
	}
	origin := floor(r.From.Add(step/2), step)
	p := period{Range: r, step: step, cells: cells{from: len(g.ranges)}, origin: origin.UnixNano()}
	for at, end := r.From, origin.Add(step); at.Before(r.To); at, end = end, end.Add(step) {
		if r.To.Sub(end) < step/2 {
			end = r.To
		}
		g.ranges = append(g.ranges, logs.Range{From: at, To: end})
	}
	p.to = len(g.ranges)
	return p
}

func (g *grid) newCurve() curve {
	counts := make(curve, len(g.ranges))
	clear(counts) // adding reads first, and new memory that is read before it is written costs the system twice
	return counts
}

func (g *grid) curveOf(tallies ...logs.ServiceTally) curve {
	counts := g.newCurve()
	for i := range tallies {
		g.baseline.spread(counts, &tallies[i].Baseline.Series)
		g.window.spread(counts, &tallies[i].Window.Series)
	}
	return counts
}

func (p *period) spread(counts curve, series *logs.Series) {
	if p.len() == 0 {
		return
	}
	for i, n := range series.Counts {
		if n > 0 {
			counts[p.cellOf(series.At(i))] += float64(n)
		}
	}
}

// cellOf is the cell that holds a time in Unix nanoseconds: the window's, if both periods do.
func (g *grid) cellOf(at int64) (cell int, held bool) {
	switch {
	case g.window.holds(at):
		return g.window.cellOf(at), true
	case g.baseline.holds(at):
		return g.baseline.cellOf(at), true
	}
	return 0, false
}

// count adds one event at a time in Unix nanoseconds to a curve.
func (g *grid) count(counts curve, at int64) {
	if cell, held := g.cellOf(at); held {
		counts[cell]++
	}
}

// series puts counts up for a scan against time and some loads, for a change that reaches into the window.
func (g *grid) series(counts curve, loads ...curve) detect.Series {
	series := detect.Series{Counts: counts, Exposure: g.clock, Earliest: g.earliest, Reach: g.window.from}
	for _, load := range loads {
		if load.reaches(fewestAsLoad) {
			series.Loads = append(series.Loads, load)
		}
	}
	return series
}

// seriesAmong is series for counts that are a part of each load, and so are put up against its rest.
func (g *grid) seriesAmong(counts curve, loads ...curve) detect.Series {
	series := g.series(counts)
	series.InLoads = true
	for _, load := range loads {
		if load.exceeds(counts, fewestAsLoad) {
			series.Loads = append(series.Loads, load)
		}
	}
	return series
}

// stopClockInGaps also shortens the cells next to a gap, which are partly in it,
// by as much as they hold less than the cells beyond them.
func (g *grid) stopClockInGaps(within cells) {
	for _, gap := range g.gaps(within) {
		clear(g.clock[gap.from:gap.to])
		for _, pair := range [][2]int{{gap.from - 1, gap.from - 2}, {gap.to, gap.to + 1}} {
			edge, beyond := pair[0], pair[1]
			if beyond >= within.from && beyond < within.to && g.traffic[beyond] > g.traffic[edge] {
				g.clock[edge] *= g.traffic[edge] / g.traffic[beyond]
			}
		}
	}
}

// gaps finds the runs of cells in which nothing was logged although the cells
// on both sides are steadily busy. Silence between bursts is no gap, nor is one
// too short to show in the cells of the baseline.
func (g *grid) gaps(within cells) (gaps []cells) {
	const side = 3
	for from := within.from; from < within.to; from++ {
		to := from
		for to < within.to && g.traffic[to] == 0 {
			to++
		}
		var usual []float64
		for _, beside := range []cells{{max(within.from, from-side), from}, {to, min(within.to, to+side)}} {
			if to > from && beside.len() > 0 {
				usual = append(usual, detect.Quantile(slices.Sorted(slices.Values(g.traffic[beside.from:beside.to])), 0.5))
			}
		}
		if len(usual) > 0 && slices.Min(usual)*float64(to-from) >= fewestAsLoad && g.rangeOf(cells{from, to}).Length() >= g.baseline.step {
			gaps = append(gaps, cells{from, to})
		}
		from = to
	}
	return gaps
}

// rangeOf is the time that a run of cells covers.
func (g *grid) rangeOf(run cells) logs.Range {
	return logs.Range{From: g.ranges[run.from].From, To: g.ranges[run.to-1].To}
}

// cellAt is the window's cell that holds t, or the nearest one.
func (g *grid) cellAt(t time.Time) int {
	return g.window.from + sort.Search(g.window.len()-1, func(i int) bool { return t.Before(g.ranges[g.window.from+i].To) })
}

// floor rounds down to a multiple of step since the Unix epoch.
func floor(t time.Time, step time.Duration) time.Time {
	return instant(logs.BucketOf(t.UnixNano(), step) * int64(step))
}

// instant is a time given in Unix nanoseconds.
func instant(at int64) time.Time { return time.Unix(0, at).UTC() }

func earlier(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
