package investigate

import (
	"cmp"
	"math"
	"slices"
)

// pairing finds lines that fell behind a companion: a line that they kept step
// with, as "payment captured" does with "payment requested".
// Such a pair varies far less than independent lines would, so a loss shows
// that the service's whole traffic would hide.
type pairing struct {
	ref, test span
	// blocks cuts ref into parts long enough that a request rarely straddles two.
	blocks []span
	// clock holds the seconds of each block.
	clock curve
}

// partner is a suspect's counts as a pairing sees them.
type partner struct {
	*lull
	inBlocks      curve
	inRef, inTest float64
}

// newPairing learns from the baseline or, without one, from the start of the window.
func (a *analysis) newPairing() *pairing {
	p := &pairing{ref: a.ref, test: a.test}
	if p.ref.len() == 0 {
		split := a.test.from + int(leadInToFall*float64(a.test.len()))
		p.ref, p.test = span{a.test.from, split}, span{split, a.test.to}
	}
	size := max(1, a.clock.occupied(p.ref)/pairBlocks)
	for from, cells, i := p.ref.from, 0, p.ref.from; i < p.ref.to; i++ {
		if a.clock[i] > 0 {
			cells++
		}
		if cells == size || i+1 == p.ref.to {
			p.blocks = append(p.blocks, span{from, i + 1})
			p.clock = append(p.clock, a.clock.sum(span{from, i + 1}))
			from, cells = i+1, 0
		}
	}
	return p
}

// compare tests patterns against each other, and keeps what it finds
// where that is stronger than a pattern's own fall.
func (p *pairing) compare(patterns []*lull) {
	partners := p.partners(patterns)
	byService := map[string][]*partner{}
	for _, x := range partners {
		byService[x.tally.Service] = append(byService[x.tally.Service], x)
	}
	for _, own := range byService {
		for _, x := range own {
			// Two lines that each tick like a clock keep step without belonging together,
			// so it is not enough that the other one ticks faster.
			if p.swing(x) < leastSwing && !p.slowed(x) {
				continue
			}
			p.tryCompanions(x, own, 1)
			// A caller's line can show that a fall against the service's own traffic
			// is more than a change in the mix of requests. It counts for less, as
			// it also falls behind when the caller is at fault.
			if x.companion == nil && x.signal.measure(down, p.ref, p.test).likelihood > 0 {
				p.tryCompanions(x, first(partners, 2*maxPartners), otherServiceWeight)
			}
		}
	}
}

// partners lists the patterns with enough events, the busiest first.
func (p *pairing) partners(patterns []*lull) (partners []*partner) {
	for _, l := range patterns {
		counts := l.signal.counts
		if x := (&partner{lull: l, inRef: counts.sum(p.ref), inTest: counts.sum(p.test)}); x.inRef >= fewestToFall {
			for _, block := range p.blocks {
				x.inBlocks = append(x.inBlocks, counts.sum(block))
			}
			partners = append(partners, x)
		}
	}
	slices.SortStableFunc(partners, func(x, y *partner) int { return cmp.Compare(y.inRef, x.inRef) })
	return partners
}

func (p *pairing) tryCompanions(x *partner, candidates []*partner, weight float64) {
	threshold := pairSurprise + 2*math.Log(float64(len(candidates)))
	for _, y := range candidates {
		if x.inRef*y.inTest/y.inRef-x.inTest < fewestMissing {
			continue
		}
		if slack, surprise := slackBetween(x, y); surprise >= threshold {
			fall := p.lag(x, y, max(slack, tightestPair))
			if fall.surprise *= weight; fall.surprise > x.fall.surprise {
				x.fall, x.companion = fall, y.lull
			}
		}
	}
}

// slowed reports whether a pattern's rate fell, whatever the other lines did.
func (p *pairing) slowed(x *partner) bool {
	clock := x.signal.clock
	return exceeds(down, x.inTest, x.inRef*clock.sum(p.test)/clock.sum(p.ref), pairFactor)
}

// swing is the variance of a pattern over time: 1 for random events, 0 for a heartbeat.
func (p *pairing) swing(x *partner) float64 {
	var squares float64
	for i, n := range x.inBlocks {
		excess := n - x.inRef*p.clock[i]/p.clock.total()
		squares += excess * excess
	}
	return squares / x.inRef
}

// slackBetween is how much two patterns' ratio varies from block to block, 1 for
// independent lines and 0 for inseparable ones, and the surprise at so little.
func slackBetween(x, y *partner) (slack, surprise float64) {
	share := x.inRef / (x.inRef + y.inRef)
	var squares, variance, blocks float64
	for i, n := range x.inBlocks {
		if both := n + y.inBlocks[i]; both > 0 {
			squares += (n - both*share) * (n - both*share)
			variance += both * share * (1 - share)
			blocks++
		}
	}
	// Whole numbers can agree exactly by chance, as a chi-squared variable never would.
	slack = (squares + 1.0/12) / variance
	if slack >= 1 {
		return slack, 0
	}
	return slack, (blocks - 1) / 2 * (slack - 1 - math.Log(slack))
}

// lag finds the stretch in which x fell furthest behind y.
func (p *pairing) lag(x, y *partner, slack float64) (best shift) {
	counts, companion := x.signal.counts, y.signal.counts
	stretches := []span{p.test}
	for _, factor := range []float64{0.5, 0.02} {
		if run := likeliestRun(counts, companion, p.test, x.inRef/y.inRef, factor); run.len() > 0 {
			stretches = append(stretches, run, span{run.from, p.test.to})
		}
	}
	for _, stretch := range stretches {
		ratio := companion.sum(stretch) / y.inRef
		found := shift{span: stretch, ref: p.ref, count: counts.sum(stretch), expected: x.inRef * ratio, usual: x.inRef, dispersion: slack}
		// Work that is merely late catches up by the end of the window.
		missing := x.inRef*y.inTest/y.inRef - x.inTest
		if found.count*pairFactor <= found.expected && missing >= (found.expected-found.count)/2 {
			found.likelihood = rateSurprise(found.count, x.inRef, ratio)
			found.surprise = (found.likelihood - x.signal.triesFor(down, p.test, stretch)/2) / slack
			best = stronger(best, found)
		}
	}
	return best
}
