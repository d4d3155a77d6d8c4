package investigate

import "math"

// measure compares a stretch with ref, without any safeguard but the size of the effect.
func (s *signal) measure(dir direction, ref, stretch span) shift {
	found := shift{span: stretch, ref: ref, count: s.counts.sum(stretch), usual: s.counts.sum(ref), dispersion: 1}
	byClock := s.clock.sum(stretch) / s.clock.sum(ref)
	found.busier = s.loadFactor(dir, ref, stretch, byClock)
	if ratio := byClock * found.busier; ratio > 0 && !math.IsInf(ratio, 0) {
		found.expected = found.usual * ratio
		if exceeds(dir, found.count, found.expected, s.leastFactor(dir, ref)) {
			found.likelihood = rateSurprise(found.count, found.usual, ratio)
		}
	}
	return found
}

// judge tests one stretch of test against ref.
func (s *signal) judge(dir direction, ref, test, stretch span) shift {
	found, tries := s.measure(dir, ref, stretch), s.triesFor(dir, test, stretch)
	if found.likelihood <= tries {
		return found
	}
	// The load is itself a mix of lines that follow traffic and lines that do not.
	allowed := math.Pow(found.busier, loadSlack)
	ratio := s.clock.sum(stretch) / s.clock.sum(ref) * allowed
	others := []span{ref, {test.from, stretch.from}, {stretch.to, test.to}}
	if dir == up || !s.tracksLoad(ref) {
		if !exceeds(dir, found.count, found.usual*ratio, minFactor) || !s.outdoes(dir, found, others, allowed) || dir == up && s.pausesAsLong(found) {
			return found
		}
	}
	measured := s.dispersion(found, others)
	found.dispersion = s.orBurst(dir, found, measured)
	surprise := rateSurprise(found.count, found.usual, ratio) / found.dispersion
	if measured > burstyDispersion && dir == up {
		// The few cells of a short stretch could be one outsized burst, so it gets the tails of Student's t.
		freedom := float64(fewestBursts + s.counts.occupied(stretch))
		surprise = freedom * math.Log1p(surprise/freedom)
	}
	found.surprise = max(0, surprise-tries)
	return found
}

// tracksLoad reports whether the counts followed the ups and downs of the load
// more closely than independent events could. Such a line needs no safeguard against bursts.
func (s *signal) tracksLoad(ref span) bool {
	if s.tracked.ref != ref {
		whole := float64(ref.len())
		s.tracked.ref = ref
		s.tracked.closely = s.load != nil && s.load.sum(ref) > 0 &&
			dispersion(s.counts, s.load, ref, whole) < 1 && dispersion(s.counts, s.clock, ref, whole) >= 1
	}
	return s.tracked.closely
}

func (s *signal) leastFactor(dir direction, ref span) float64 {
	if dir == down && s.tracksLoad(ref) {
		return trackedFactor
	}
	return minFactor
}

// loadFactor is how the load changed, if it changed in the direction tested.
// A shift must be explained neither by the time that passed nor by the load.
func (s *signal) loadFactor(dir direction, ref, stretch span, byClock float64) float64 {
	if s.load == nil {
		return 1
	}
	factor := s.load.sum(stretch) / s.load.sum(ref) / byClock
	if dir == up && factor > 1 || dir == down && factor < 1 {
		return factor
	}
	return 1
}

// exceeds reports whether count lies beyond usual by a factor.
func exceeds(dir direction, count, usual, factor float64) bool {
	if dir == up {
		return count > 0 && count >= usual*factor
	}
	return usual > 0 && count*factor <= usual
}

// triesFor is the surprise that searching for the stretch's start, and end, finds by chance.
func (s *signal) triesFor(dir direction, test, stretch span) float64 {
	places := float64(test.len())
	switch {
	case stretch == test:
		return 0
	case stretch.to < test.to:
		return 1.5 * math.Log(places)
	case dir == up:
		// A rise can only begin where there is an event.
		return math.Log(min(places, 2*s.counts.sum(test)+1))
	}
	return math.Log(places)
}

// outdoes reports whether the stretch is clearly more extreme than every other
// of its length. Bursts have heavy tails that no variance captures, so the
// margin is widest for a short stretch.
func (s *signal) outdoes(dir direction, found shift, others []span, allowed float64) bool {
	length := s.clock.sum(found.span)
	margin := beyondExtreme + beyondBlip/math.Sqrt(float64(s.clock.occupied(found.span)))
	for _, other := range others {
		var seconds, events float64
		from := other.from
		for to := other.from; to < other.to; to++ {
			seconds, events = seconds+s.clock[to], events+s.counts[to]
			for from < to && seconds-s.clock[from] >= length {
				seconds, events = seconds-s.clock[from], events-s.counts[from]
				from++
			}
			if seconds < length {
				continue
			}
			seen := events * length / seconds
			if other == found.ref {
				seen *= allowed
			}
			if !exceeds(dir, found.count, seen, margin) {
				return false
			}
		}
	}
	return true
}

// pausesAsLong reports whether the stretch has pauses so long that ref could be one more.
func (s *signal) pausesAsLong(found shift) bool {
	var pause, longest, before float64
	idle := found.count / s.clock.sum(found.span) / 4
	for i := found.from; i < found.to; i++ {
		if s.counts[i] <= idle*s.clock[i] {
			pause += s.clock[i]
			continue
		}
		// A stray event does not make a pause of the time between it and a flood.
		if min(before, found.count-before) >= found.count/10 {
			longest = max(longest, pause)
		}
		pause, before = 0, before+s.counts[i]
	}
	return s.clock.sum(found.ref) < beyondPause*longest
}

// dispersion is the worst seen outside the stretch, around whichever exposure explains the counts better.
func (s *signal) dispersion(found shift, others []span) float64 {
	worst := steadiestDispersion
	for _, other := range others {
		cells := float64(s.clock.occupied(other))
		if other != found.ref && cells < fewestBlocks {
			continue
		}
		longest, least := s.clock.sum(found.span)/s.clock.sum(other)*cells, math.Inf(1)
		for _, exposure := range s.exposures() {
			if exposure.sum(other) > 0 {
				least = min(least, dispersion(s.counts, exposure, other, longest))
			}
		}
		if other == found.ref {
			// A rate that drifts by a percentage varies more as the load grows.
			least += max(0, least-1) * max(0, found.busier-1)
		}
		worst = max(worst, least)
	}
	return worst
}

// orBurst raises a dispersion that rests on too few bursts to that of a usual one.
func (s *signal) orBurst(dir direction, found shift, measured float64) float64 {
	if dir == down {
		return measured
	}
	if measured = max(measured, 1); found.usual/measured >= fewestBursts {
		return measured
	}
	return max(measured, min(s.burst, found.count/float64(s.counts.occupied(found.span))))
}
