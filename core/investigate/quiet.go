package investigate

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// findQuiet looks for services, and for lines that are no problem, that stopped or fell sharply.
func (a *analysis) findQuiet() {
	silent, fell := map[string]bool{}, map[string]bool{}
	for _, traffic := range a.census.Traffic {
		counts := a.curveOf(traffic)
		if traffic.Service != "" && a.traffic.exceeds(counts, fewestAsLoad) {
			c := a.scan(KindQuiet, selection{service: traffic.Service}, a.series(counts, a.systemLoad.minus(a.load[traffic.Service])))
			fell[traffic.Service] = c != nil && a.keepQuiet(c)
			silent[traffic.Service] = fell[traffic.Service] && c.stopped()
		}
	}
	quiet := map[selection]*change{}
	for _, p := range a.parts {
		if !isProblem(p.level) && !silent[p.service] && p.total >= a.threshold {
			c := a.scan(KindQuiet, p.selection, a.seriesOf(p))
			if c == nil && fell[p.service] {
				// Lines that stop together are most of their service's load, and hide each other.
				if c = a.scan(KindQuiet, p.selection, a.series(p.counts, a.systemLoad.minus(a.load[p.service]))); c != nil && !c.stopped() {
					continue
				}
			}
			if c != nil && a.keepQuiet(c) {
				quiet[p.selection] = c
			}
		}
	}
	a.findFallenBehind(quiet, silent)
}

// endsWithProblem reports whether something went quiet just as a problem ended, as the lines of its retries do.
func (a *analysis) endsWithProblem(c *change) bool {
	return slices.ContainsFunc(a.ended, func(problem *change) bool {
		return problem.since.Sub(a.ranges[c.From].From).Abs() <= a.moment(problem)+a.window.step+a.baseline.step
	})
}

func (a *analysis) keepQuiet(c *change) (kept bool) {
	if kept = lasts(c.Change) && !a.endsWithProblem(c); kept {
		// Traffic ebbs for many reasons, so only what all but stops is a lead by itself.
		c.minor = c.pattern == nil && c.Count*detect.Factor*detect.Factor > c.Expected || c.Over && c.level != "" && c.level.Rank() < logs.Info.Rank()
		a.keep(c)
	}
	return kept
}

// stopped reports whether a quiet change left next to nothing.
func (c *change) stopped() bool { return c.Count*silentFactor <= c.Expected }

// quietRows lists the lines and whole services that went quiet: those of the
// leading service first, then what still lasts, then by their evidence.
func (a *analysis) quietRows(leading string) (rows []*change) {
	for _, c := range a.changes {
		if c.kind == KindQuiet && c.instance == "" && (c.pattern != nil || c.stopped()) {
			rows = append(rows, c)
		}
	}
	slices.SortStableFunc(rows, func(x, y *change) int {
		return cmp.Or(trueFirst(x.service == leading, y.service == leading), trueFirst(!x.lostElsewhere(), !y.lostElsewhere()), trueFirst(!x.Over, !y.Over), cmp.Compare(y.Surprise, x.Surprise))
	})
	return rows
}

// lostElsewhere reports whether a line only fell behind one of another service, which may have lost it.
func (c *change) lostElsewhere() bool {
	return c.minor && c.companion != nil && c.companion.service != c.service
}

func trueFirst(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return -1
	}
	return 1
}

// varied picks the quiet rows to show, in their order. A request that ends early loses
// many lines of one service, and those should not crowd out another service's.
func varied(rows []*change, limit int) []*change {
	seen, place := map[string]int{}, map[*change]int{}
	for _, c := range rows {
		place[c] = seen[c.service] / quietPerService
		seen[c.service]++
	}
	picked := first(slices.SortedStableFunc(slices.Values(rows), func(x, y *change) int { return place[x] - place[y] }), limit)
	return slices.DeleteFunc(slices.Clone(rows), func(c *change) bool { return !slices.Contains(picked, c) })
}
