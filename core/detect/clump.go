package detect

import (
	"cmp"
	"math"
)

// clump is how many events move as one, which is what the evidence for a stretch is divided by.
// It is the variance over the mean in the cells before the stretch, at the worst time scale up
// to the stretch's own. A job that logs 100 lines now and then has clumps of 100, and one more
// run of it is one piece of evidence. The cells from end on are not looked at.
func (s *scanner) clump(from, to, end int) float64 {
	assumed := cmp.Or(s.Clump, UsualClump)
	var seen float64
	for scale := 1; scale == 1 || scale <= 2*(to-from) && scale*fewestBlocks <= from; scale *= 2 {
		seen = max(seen, s.dispersion(0, from, scale).upper())
	}
	// The reference may have missed bursts that the cells after the stretch show to be usual. If it
	// is short, it may also have missed those that the stretch itself is made of.
	exposure := s.exposures[0]
	unseen := 1 - exposure[from]/exposure.in(from, end)
	seen = max(seen, s.dispersion(to, end, 1).ratio/Factor, unseen*s.dispersion(from, to, 1).ratio)
	return max(1+(assumed-1)*assumed/(assumed+s.counts[from]), s.uneven(from, to, seen))
}

// uneven allows for clumps that differ in size. Were they all alike, a burst of ten times the usual size would
// be ten that came at the same moment, which is very unlikely; in truth it is one large one. It gives how many times
// less surprising a rise is for a negative binomial count of some dispersion than for a Poisson count.
// That is the dispersion itself for a mild rise, and grows as the rise gets steeper.
func (s *scanner) uneven(from, to int, dispersion float64) float64 {
	exposure := s.exposures[0]
	count, expected := s.counts.in(from, to), s.counts[to]/exposure[to]*exposure.in(from, to)
	if dispersion <= 1 || count <= expected {
		return dispersion
	}
	shape := expected / (dispersion - 1)
	growth := (count + shape) / (expected + shape)
	clumped := misfit(count, expected*growth) + misfit(shape, shape*growth)
	return max(dispersion, (misfit(count, expected)-count+expected)/clumped)
}

// spread is the variance of some blocks of cells around their rate, as a ratio to what chance gives.
type spread struct {
	ratio float64
	// blocks is how many of them carry that variance: all where it is noise, and one where it is one burst.
	blocks float64
}

// upper allows for the few bursts that were seen having been small ones.
func (s spread) upper() float64 {
	if s.ratio <= 1 {
		return 1
	}
	return 1 + (s.ratio-1)*(1+Factor/s.blocks)
}

// dispersion measures a run of cells in blocks of some length, against the exposure that explains them best.
func (s *scanner) dispersion(from, to, scale int) (least spread) {
	events := s.counts.in(from, to)
	if events == 0 {
		return least
	}
	least.ratio = math.Inf(1)
	for _, exposure := range s.allExposures() {
		var squares, fourths, weight float64
		for end := to; end > from; end -= scale {
			start := max(from, end-scale)
			share := exposure.in(start, end) / exposure.in(from, to)
			excess := s.counts.in(start, end) - share*events
			squares, fourths, weight = squares+excess*excess, fourths+excess*excess*excess*excess, weight+share*events*(1-share)
		}
		if weight > 0 && squares/weight < least.ratio {
			least = spread{squares / weight, squares * squares / fourths}
		}
	}
	if math.IsInf(least.ratio, 1) {
		return spread{}
	}
	return least
}
