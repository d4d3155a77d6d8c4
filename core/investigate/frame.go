package investigate

import (
	"slices"
	"sort"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// span is a run of cells that includes from and excludes to.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

// curve holds one amount for each cell of a frame.
type curve []float64

func (c curve) sum(s span) (total float64) {
	for _, n := range c[s.from:s.to] {
		total += n
	}
	return total
}

func (c curve) total() float64 { return c.sum(span{0, len(c)}) }

// occupied counts the cells that hold anything.
func (c curve) occupied(s span) (cells int) {
	for _, n := range c[s.from:s.to] {
		if n > 0 {
			cells++
		}
	}
	return cells
}

func (c curve) add(other curve) {
	for i, n := range other {
		c[i] += n
	}
}

// minus never goes below zero, which estimated counts could.
func (c curve) minus(other curve) curve {
	rest := make(curve, len(c))
	for i := range c {
		rest[i] = max(0, c[i]-other[i])
	}
	return rest
}

// period is a range cut into cells at multiples of step.
type period struct {
	logs.Range
	step time.Duration
	span
}

// frame lays the cells of the baseline, if any, and of the window end to end,
// so that every count becomes one curve.
type frame struct {
	baseline, window period
	cells            []logs.Range
	// clock holds the seconds of each cell, and 0 within a gap in the data.
	clock curve
	// traffic counts the events at every level.
	traffic load
}

func newFrame(census *logs.Census, window logs.Range, baseline *logs.Range) *frame {
	f := &frame{traffic: load{byService: map[string]curve{}}}
	windowStep, baselineStep := widestSteps(census)
	if baseline != nil {
		f.baseline = f.cut(*baseline, baselineStep)
	}
	f.window = f.cut(window, windowStep)
	f.traffic.all = f.newCurve()
	for i := range census.Traffic {
		counts := f.curveOf(census.Traffic[i : i+1])
		f.traffic.byService[census.Traffic[i].Service] = counts
		f.traffic.all.add(counts)
	}
	f.clock = f.newCurve()
	for i, cell := range f.cells {
		f.clock[i] = cell.Length().Seconds()
	}
	f.stopClockInGaps(f.baseline.span)
	f.stopClockInGaps(f.window.span)
	return f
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

func (f *frame) cut(r logs.Range, step time.Duration) period {
	p := period{Range: r, step: max(step, logs.StepFor(r)), span: span{from: len(f.cells)}}
	for at := r.From; at.Before(r.To); {
		end := earlier(floor(at, p.step).Add(p.step), r.To)
		f.cells = append(f.cells, logs.Range{From: at, To: end})
		at = end
	}
	p.to = len(f.cells)
	return p
}

func (f *frame) newCurve() curve { return make(curve, len(f.cells)) }

func (f *frame) curveOf(tallies []logs.ServiceTally) curve {
	counts := f.newCurve()
	for i := range tallies {
		f.baseline.spread(counts, &tallies[i].Baseline.Series)
		f.window.spread(counts, &tallies[i].Window.Series)
	}
	return counts
}

func (p *period) spread(counts curve, series *logs.Series) {
	if p.len() == 0 {
		return
	}
	start := floor(p.From, p.step).UnixNano()
	for i, n := range series.Counts {
		if n > 0 {
			cell := int((series.At(i) - start) / int64(p.step))
			counts[p.from+min(max(cell, 0), p.len()-1)] += float64(n)
		}
	}
}

// stopClockInGaps also shortens the cells next to a gap, which are partly in it,
// by as much as they hold less than the cells beyond them.
func (f *frame) stopClockInGaps(within span) {
	for _, gap := range f.gaps(within) {
		clear(f.clock[gap.from:gap.to])
		for _, cells := range [][2]int{{gap.from - 1, gap.from - 2}, {gap.to, gap.to + 1}} {
			edge, beyond := cells[0], cells[1]
			if beyond >= within.from && beyond < within.to && f.traffic.all[beyond] > f.traffic.all[edge] {
				f.clock[edge] *= f.traffic.all[edge] / f.traffic.all[beyond]
			}
		}
	}
}

// gaps finds the runs of cells in which nothing was logged although the cells
// on both sides are steadily busy. Silence between bursts is no gap, nor is one
// too short to show in the cells of the baseline.
func (f *frame) gaps(within span) (gaps []span) {
	const side = 3
	for from := within.from; from < within.to; from++ {
		to := from
		for to < within.to && f.traffic.all[to] == 0 {
			to++
		}
		var usual []float64
		for _, beside := range []span{{max(within.from, from-side), from}, {to, min(within.to, to+side)}} {
			if to > from && beside.len() > 0 {
				usual = append(usual, median(f.traffic.all[beside.from:beside.to]))
			}
		}
		if len(usual) > 0 && slices.Min(usual)*float64(to-from) >= gapEvents && f.rangeOf(span{from, to}).Length() >= f.baseline.step {
			gaps = append(gaps, span{from, to})
		}
		from = to
	}
	return gaps
}

// rangeOf is the time that a run of cells covers.
func (f *frame) rangeOf(s span) logs.Range {
	return logs.Range{From: f.cells[s.from].From, To: f.cells[s.to-1].To}
}

// cellAt is the window's cell that holds t, or the nearest one.
func (f *frame) cellAt(t time.Time) int {
	return f.window.from + sort.Search(f.window.len()-1, func(i int) bool { return t.Before(f.cells[f.window.from+i].To) })
}

// floor rounds down to a multiple of step since the Unix epoch.
func floor(t time.Time, step time.Duration) time.Time {
	at, width := t.UnixNano(), int64(step)
	return time.Unix(0, at-(at%width+width)%width).UTC()
}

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
