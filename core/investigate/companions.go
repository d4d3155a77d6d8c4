package investigate

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/detect"
)

// findFallenBehind looks for lines that no longer keep step with another. Two lines of one
// code path, such as "payment requested" and "payment captured", are far more alike than two
// rates ever are, so the loss of a few stands out: the missing ones are a count that rises.
func (a *analysis) findFallenBehind(quiet map[selection]*change, silent map[string]bool) {
	known := a.baseline.cells
	if known.len() == 0 {
		known = cells{0, a.cellAfter(detect.Factor * leadIn * a.clock.total())}
	}
	type line struct {
		*part
		before, after float64
	}
	var lines []line
	for _, p := range a.parts {
		if before := p.counts.sum(known); before >= fewestAsLoad/2 && !silent[p.service] && p.level.Rank() >= a.mildest.Rank() {
			lines = append(lines, line{p, before, p.total - before})
		}
	}
	slices.SortStableFunc(lines, func(x, y line) int { return cmp.Compare(y.before, x.before) })
	lines = first(lines, maxCompanions)
	for _, own := range lines {
		var companion *part
		least := inStep
		for _, other := range lines {
			ratio := own.before / other.before
			if isProblem(own.level) || other.part == own.part || own.after > (1-inStep/2)*ratio*other.after {
				continue
			}
			// A companion in the same service shows that the line was lost there, and not before.
			lost := lostShare(own.counts[:known.to], other.counts[:known.to], ratio)
			if other.service != own.service {
				lost = (lost + inStep) / 2
			}
			if lost < least {
				companion, least = other.part, lost
			}
		}
		if companion != nil {
			a.compareWithCompanion(own.part, companion, known, quiet[own.selection])
		}
	}
}

// lostShare is the share of a line's events that are missing beside another's, or 1 if the two
// agree little better than they do when one is moved in time, as any two frequent lines would.
func lostShare(own, other curve, ratio float64) float64 {
	lost := missing(own, other, ratio).total() / own.total()
	if lost <= inStep/silentFactor || len(own) <= fewestCells || lost > inStep {
		return lost
	}
	if moved := missing(own[fewestCells:], other[:len(other)-fewestCells], ratio).total() / own.total(); lost*detect.Factor > moved {
		return 1
	}
	return lost
}

// missing gives, for each cell, how many events a line lacks beside its companion's
// times a ratio. What turns up a cell earlier or later is not missing.
func missing(own, companion curve, ratio float64) curve {
	lost := make(curve, len(own))
	for i := range lost {
		lost[i] = ratio*companion[i] - own[i]
		if i > 0 && lost[i]*lost[i-1] < 0 {
			settled := min(max(lost[i], -lost[i]), max(lost[i-1], -lost[i-1]))
			if lost[i] < 0 {
				settled = -settled
			}
			lost[i], lost[i-1] = lost[i]-settled, lost[i-1]+settled
		}
	}
	for i := range lost {
		lost[i] = max(0, lost[i])
	}
	return lost
}

// compareWithCompanion adds a change if a line fell behind, or names the companion in the change that it already has.
func (a *analysis) compareWithCompanion(p, companion *part, known cells, quiet *change) {
	ratio := p.counts.sum(known) / companion.counts.sum(known)
	chances := a.newCurve()
	for i, n := range companion.counts {
		chances[i] = ratio * n
	}
	series := detect.Series{Counts: missing(p.counts, companion.counts, ratio), Exposure: chances, Earliest: known.to, Reach: a.window.from, Clump: 1}
	found, fell := detect.Scan(series, detect.Up, detect.Threshold(1))
	if !fell {
		return
	}
	stretch := cells{found.From, found.To}
	if !found.Over {
		stretch.to = len(chances)
	}
	count, expected := p.counts.sum(stretch), chances.sum(stretch)
	// A timer does not fall behind another that speeds up.
	steady := func(exposure curve) bool {
		return count > (1-inStep)*p.counts.sum(known)/exposure.sum(known)*exposure.sum(stretch)
	}
	// Lines of two services may keep step only because the same users cause both.
	if count > (1-inStep)*expected || companion.service != p.service && count*detect.Factor > expected || steady(a.clock) && steady(a.systemLoad) {
		return
	}
	if quiet != nil {
		quiet.companion, quiet.Surprise = companion, max(quiet.Surprise, found.Surprise)
		return
	}
	c := &change{kind: KindQuiet, selection: p.selection, series: a.series(p.counts), Change: found, companion: companion, margin: found.Surprise - a.threshold}
	c.To, c.Count, c.Expected, c.Before = stretch.to, count, expected, p.counts.sum(cells{0, stretch.from})
	if c.minor = c.margin < 0 || companion.service != p.service; lasts(c.Change) && !a.endsWithProblem(c) {
		a.keep(c)
	}
}
