package investigate

import (
	"math"
	"slices"
)

// direction is the way in which a rate is suspected to have moved.
type direction float64

const (
	up   direction = 1
	down direction = -1
)

// signal is the counts of something beside what could explain them.
type signal struct {
	counts curve
	clock  curve
	// load is the traffic that the counts may follow; nil if there is too little.
	load curve
	// burst is the number of lines that one mishap may log, for a pattern too
	// rare in the baseline to tell.
	burst float64
	// tracked remembers the last answer of tracksLoad.
	tracked struct {
		ref     span
		closely bool
	}
}

// shift is a stretch in which a signal left the rate that it had during ref.
type shift struct {
	span
	ref span
	// count and expected are the events in the stretch.
	count, expected float64
	// usual counts the events during ref.
	usual float64
	// busier is how many times the load of ref the stretch had, if that works against the shift; else 1.
	busier float64
	// likelihood is the surprise if events were independent; 0 unless the effect is large.
	likelihood float64
	dispersion float64
	// surprise is what remains of it after every safeguard.
	surprise float64
}

func (s shift) factor() float64 { return s.count / s.expected }

// strength ranks shifts. Unlike surprise, it keeps growing with a burst's size.
func (s shift) strength() float64 {
	if s.surprise == 0 {
		return 0
	}
	return s.likelihood / s.dispersion
}

func stronger(a, b shift) shift {
	if b.surprise > a.surprise {
		return b
	}
	return a
}

func (s *signal) exposures() []curve {
	if s.load == nil {
		return []curve{s.clock}
	}
	return []curve{s.clock, s.load}
}

// against finds the stretch of test that differs most from ref. A stretch lasts
// at least shortest seconds.
func (s *signal) against(dir direction, ref, test span, shortest float64) shift {
	best := s.judge(dir, ref, test, test)
	judged := []shift{best}
	for _, stretch := range s.candidates(dir, ref, test) {
		if s.clock.sum(stretch) >= shortest {
			judged = append(judged, s.judge(dir, ref, test, stretch))
			best = stronger(best, judged[len(judged)-1])
		}
	}
	if best.surprise == 0 {
		return best
	}
	// The safeguards decide whether there is a shift; where it lies is a matter of likelihood alone.
	fit := func(found shift) float64 { return found.likelihood/best.dispersion - s.triesFor(dir, test, found.span) }
	placed := best
	for _, found := range judged {
		if found.from < best.to && best.from < found.to && fit(found) > fit(placed) {
			placed = found
		}
	}
	placed.surprise, placed.dispersion = best.surprise, best.dispersion
	return placed
}

// withRunUp extends a shift over the milder change that leads straight into it.
func (s *signal) withRunUp(dir direction, found shift, earliest int) shift {
	for {
		from, most := found.from, float64(sureSurprise)
		for i := found.from - 1; i >= earliest; i-- {
			runUp := s.measure(dir, found.ref, span{i, found.from})
			if runUp.likelihood > most {
				if surprise := runUp.likelihood / s.orBurst(dir, runUp, s.dispersion(runUp, []span{found.ref})); surprise > most {
					from, most = i, surprise
				}
			}
		}
		if from == found.from {
			return found
		}
		longer := s.measure(dir, found.ref, span{from, found.to})
		found.span, found.count, found.expected = longer.span, longer.count, longer.expected
	}
}

// candidates lists the stretches that best fit a small, a large and a huge change.
func (s *signal) candidates(dir direction, ref, test span) (stretches []span) {
	for _, exposure := range s.exposures() {
		usual := max(s.counts.sum(ref), 0.5) / exposure.sum(ref)
		for _, factor := range []float64{3, 20, 1000} {
			run := likeliestRun(s.counts, exposure, test, usual, math.Pow(factor, float64(dir)))
			if run.len() == 0 {
				continue
			}
			for _, stretch := range []span{run, {run.from, test.to}} {
				if stretch != test && !slices.Contains(stretches, stretch) {
					stretches = append(stretches, stretch)
				}
			}
		}
	}
	return stretches
}

// unprompted finds a shift without a baseline: whatever precedes it serves as one.
func (s *signal) unprompted(dir direction, all span) (best shift) {
	leadIn := min(leadInToRise*s.clock.sum(all), ampleLeadIn.Seconds())
	if dir == down {
		leadIn = leadInToFall * s.clock.sum(all)
	}
	for _, split := range s.splits(dir, all) {
		ref, test := span{all.from, split}, span{split, all.to}
		if s.clock.sum(ref) >= leadIn && ref.len() > 0 && test.len() > 0 {
			best = stronger(best, s.against(dir, ref, test, 0))
		}
	}
	if best.span == (span{best.ref.to, all.to}) {
		best.surprise = max(0, best.surprise-s.triesFor(dir, all, best.span))
	}
	return best
}

// splits lists the cells at which a shift may begin: where the counts leave
// their mean, where they leave the rate before that, and at their first event.
func (s *signal) splits(dir direction, all span) []int {
	mean := s.counts.sum(all) / s.clock.sum(all)
	run := bestRun(all, func(i int) float64 { return float64(dir) * (s.counts[i] - mean*s.clock[i]) })
	splits := []int{run.from}
	if ref := (span{all.from, run.from}); run.len() > 0 && s.clock.sum(ref) > 0 {
		for _, stretch := range s.candidates(dir, ref, all) {
			splits = append(splits, stretch.from)
		}
	}
	if at := slices.IndexFunc(s.counts[all.from:all.to], func(n float64) bool { return n > 0 }); dir == up && at >= 0 {
		splits = append(splits, all.from+at)
	}
	slices.Sort(splits)
	return slices.Compact(splits)
}

// sureBy is the end of the cell by which the shift was beyond doubt.
func (s *signal) sureBy(found shift) int {
	rate := max(found.expected, 0.5*s.clock.sum(found.span)/s.clock.sum(found.ref)) / s.clock.sum(found.span)
	var count, due float64
	for i := found.from; i < found.to; i++ {
		count, due = count+s.counts[i], due+rate*s.clock[i]
		if due > 0 && deviance(count, due)/found.dispersion >= sureSurprise {
			return i + 1
		}
	}
	return found.to
}

// comparison says which cells are tested against which.
type comparison struct {
	// ref is empty when a shift has to be found without a baseline.
	ref, test span
	// adjacent is set when test directly follows ref in time.
	adjacent bool
	// shortest is the length of ref's cells in seconds; ref says nothing about
	// how the counts vary within one.
	shortest float64
}

// find gives a signal's most surprising shift. One that is under way all
// through the window may have begun in an adjacent baseline, and spoilt it.
func (c comparison) find(s *signal, dir direction, threshold float64) shift {
	var found shift
	if c.ref.len() == 0 {
		found = s.unprompted(dir, c.test)
	} else {
		found = s.against(dir, c.ref, c.test, c.shortest)
	}
	if found.surprise >= threshold {
		found = s.withRunUp(dir, found, found.ref.to)
	}
	if c.adjacent && (found.surprise < threshold || found.from == c.test.from) {
		early := s.unprompted(dir, span{c.ref.from, c.test.to})
		if early.surprise >= threshold && early.to > c.test.from+c.test.len()/2 && s.sureBy(early) <= c.test.from {
			return early
		}
	}
	return found
}

// thresholdFor is the surprise that one of so many tests must reach.
func thresholdFor(tests int) float64 { return math.Log(float64(max(tests, 1)) / falseAlarms) }
