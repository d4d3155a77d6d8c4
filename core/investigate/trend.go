package investigate

import (
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// settleTrends labels every pattern, and numbers the new ones as they appeared.
func (a *analysis) settleTrends() {
	if a.chosen == nil {
		return
	}
	for _, r := range a.rows {
		r.baselineCount = r.total.Baseline.Count
		if a.chosen.Origin == BeforeOnset {
			r.baselineCount = int64(a.curveOf(r.Services).sum(a.ref))
		}
	}
	missesSome, threshold := a.baselineMissesRarePatterns() || a.hasShortBaseline(), thresholdFor(len(a.rows))
	var fresh []*row
	for _, r := range a.rows {
		switch {
		case r.total.Window.Count == 0:
		case r.last.Before(a.window.From) && !r.last.IsZero():
			r.trend = Steady // older than the busy part of the window
		case r.baselineCount == 0 && (!missesSome || a.standsOut(r)):
			r.trend = New
			fresh = append(fresh, r)
		case r.rose || r == a.opener:
			r.trend, r.factor = Rising, a.risingFactor(r)
		default:
			r.trend = Steady
			if r.signal == nil {
				break
			}
			if fall := r.signal.judge(down, a.ref, a.test, a.test); fall.surprise >= threshold || r.episode.len() > 0 && fall.likelihood > 0 {
				r.trend, r.factor = Falling, roundTo(fall.factor(), 2)
			}
		}
	}
	slices.SortStableFunc(fresh, func(x, y *row) int { return x.first.Compare(y.first) })
	for i, r := range fresh {
		r.order = i + 1
	}
}

// baselineMissesRarePatterns reports whether this log has patterns so rare that
// one is likely to be absent from the baseline by chance. A pattern seen n
// times is absent from another such period with a chance of 2^-n.
func (a *analysis) baselineMissesRarePatterns() bool {
	var missed float64
	for _, r := range a.rows {
		if r.baselineCount > 0 {
			missed += math.Exp2(-float64(r.baselineCount))
		}
	}
	return missed >= 0.02
}

// standsOut reports whether a pattern that the baseline lacks is more than a
// rare one that it happened to miss.
func (a *analysis) standsOut(r *row) bool {
	if r.rose || r == a.opener || r.Level == logs.Fatal || r.rise.surprise >= thresholdFor(1) {
		return true
	}
	// A short baseline lacks most chronic patterns too, and they all first appear after the onset.
	return !a.onset.IsZero() && !r.first.Before(a.onset) && !a.hasShortBaseline()
}

func (a *analysis) hasShortBaseline() bool {
	return a.clock.sum(a.ref) < shortBaseline*a.clock.sum(a.test)
}

func (a *analysis) risingFactor(r *row) float64 {
	if r.signal == nil {
		return 0
	}
	rise := r.rise
	if rise.expected == 0 {
		rise = r.signal.judge(up, a.ref, a.test, a.test)
	}
	if rise.expected == 0 {
		return 0
	}
	return roundTo(rise.factor(), 1)
}
