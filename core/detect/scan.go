package detect

import (
	"cmp"
	"math"
	"slices"
	"sync"
)

// Series counts events in cells. A baseline is its first cells, wherever in time it lies.
type Series struct {
	Counts []float64
	// Exposure is the chance that each cell gave an event. A cell with none is a gap in the data.
	Exposure []float64
	// Loads are further exposures. A change must show against each, so that neither
	// errors that follow the traffic nor a timer that ignores it look like one.
	Loads [][]float64
	// InLoads is set when the loads include the counts. The rest of each is then the exposure.
	InLoads bool
	// A change begins at cell Earliest or later, and ends after cell Reach.
	Earliest, Reach int
	// Clump, if set, replaces UsualClump as the size of the clumps to assume until the series shows its own.
	Clump float64
	// Share is set when the counts are some of the exposure, as the requests that failed are of
	// all. That the others are missing is then evidence too, and matters most when nearly all fail.
	Share bool
}

// Change is a stretch of cells, From to just before To, compared with all the cells before it.
type Change struct {
	From, To int
	// Count is the events in the stretch, and Expected what the usual rate would have given.
	Count, Expected float64
	// Before is the events in the cells before the stretch.
	Before   float64
	Surprise float64
	// Active is the number of cells that carry the change: all where it is even, and 1 where nearly all of it is one burst.
	Active int
	// Over is set when the cells after the stretch show that it has ended.
	Over bool
}

// Scan finds the most surprising stretch in which the rate moved one way, if its
// surprise reaches the threshold. More events in a rise never lower its surprise.
func Scan(series Series, way Direction, threshold float64) (Change, bool) {
	if way == Up && !series.mayRise(threshold) {
		return Change{}, false
	}
	s := newScanner(series, way)
	defer scanners.Put(s)
	found, surprise := s.scan(max(1, series.Earliest), series.Reach, len(series.Counts), threshold)
	if surprise < threshold {
		return Change{}, false
	}
	change := s.describe(s.widen(found))
	change.Surprise = surprise
	return change, true
}

// Judge tests one given stretch. Its surprise is 0 unless the rate moved that way by Factor.
func Judge(series Series, way Direction, from, to int) Change {
	s := newScanner(series, way)
	defer scanners.Put(s)
	change := s.describe(stretch{from: from, to: to})
	if evidence := s.evidence(from, to); evidence > 0 {
		change.Surprise = evidence / s.clump(from, to, len(s.Counts))
	}
	return change
}

// mayRise spares the scan of a series too small to be surprising, as most of a long tail is.
func (s *Series) mayRise(threshold float64) bool {
	var events, exposure float64
	least := math.Inf(1)
	for i, count := range s.Counts {
		exposure += s.Exposure[i]
		if count > 0 && i >= s.Earliest {
			events, least = events+count, min(least, s.Exposure[i])
		}
	}
	most := events * math.Log1p(exposure/least)
	if s.Share {
		most += events
	}
	return events > 0 && most >= threshold
}

// totals holds the running sums of some cells.
type totals []float64

func (t totals) in(from, to int) float64 { return t[to] - t[from] }

type stretch struct {
	from, to int
	// evidence is the surprise before clumps are allowed for.
	evidence float64
}

type scanner struct {
	Series
	way       Direction
	counts    totals
	exposures []totals
	// room backs all the totals.
	room []float64
}

// scanners spares a long tail of patterns some kilobytes of garbage for each look at each.
var scanners = sync.Pool{New: func() any { return new(scanner) }}

// newScanner gives a scanner that is put back into scanners after use.
func newScanner(series Series, way Direction) *scanner {
	s, _ := scanners.Get().(*scanner)
	s.Series, s.way, s.room = series, way, s.room[:0]
	s.counts, s.exposures = s.runningTotals(series.Counts), append(s.exposures[:0], s.runningTotals(series.Exposure))
	return s
}

func (s *scanner) runningTotals(cells []float64) totals {
	start := len(s.room)
	s.room = slices.Grow(s.room, len(cells)+1)[:start+len(cells)+1]
	sums, sum := s.room[start:], 0.0
	sums[0] = 0
	for i, value := range cells {
		sum += value
		sums[i+1] = sum
	}
	return sums
}

// allExposures adds up the loads when they are first needed, which for most series is never.
func (s *scanner) allExposures() []totals {
	for _, load := range s.Loads[len(s.exposures)-1:] {
		sums := s.runningTotals(load)
		for i := 0; s.InLoads && i < len(load); i++ {
			sums[i+1] = sums[i] + max(0, load[i]-s.Counts[i])
		}
		s.exposures = append(s.exposures, sums)
	}
	return s.exposures
}

// scan tries every stretch that begins at earliest or later and ends after reach, up to end.
// It gives the greatest surprise and, of the stretches there, the one that fits the counts best.
func (s *scanner) scan(earliest, reach, end int, threshold float64) (found stretch, surprise float64) {
	var candidates []stretch
	for from := earliest; from < end; from++ {
		best, longest := s.bestFrom(from, reach, end, threshold)
		if best.evidence >= threshold {
			candidates = append(candidates, best)
		}
		// A second burst makes the first look usual, unless the two are taken together.
		if longest.evidence >= threshold && longest != best {
			candidates = append(candidates, longest)
		}
	}
	slices.SortStableFunc(candidates, func(a, b stretch) int { return cmp.Compare(b.evidence, a.evidence) })
	for _, c := range candidates {
		if c.evidence <= surprise {
			break
		}
		if own := c.evidence / s.clump(c.from, c.to, end); own > surprise {
			found, surprise = c, own
		}
	}
	for _, c := range candidates {
		if c.from < found.to && found.from < c.to {
			return c, surprise
		}
	}
	return found, surprise
}

// bestFrom gives the stretch with most evidence among those that begin at a cell, and the longest with any. Such a
// stretch begins and ends with a cell that is itself beyond the usual rate.
func (s *scanner) bestFrom(from, reach, end int, threshold float64) (best, longest stretch) {
	exposure := s.exposures[0]
	if exposure[from] == 0 {
		return best, longest
	}
	limit := s.counts[from] / exposure[from] * s.way.scale(drift)
	if !s.way.beyond(s.Counts[from], limit*s.Exposure[from]) {
		return best, longest
	}
	for to := max(from, reach) + 1; to <= end; to++ {
		count, allowed := s.counts.in(from, to), limit*exposure.in(from, to)
		if !s.way.beyond(count, allowed) {
			break // a stretch that begins later does better
		}
		if to < end && s.goesOn(to, limit, count/exposure.in(from, to)) {
			continue
		}
		// The evidence is never more than this square, which costs no logarithm.
		if excess := count - allowed; excess*excess < threshold*allowed || !s.way.beyond(s.Counts[to-1], limit*s.Exposure[to-1]) {
			continue
		}
		if evidence := s.evidence(from, to); evidence >= threshold && s.reaches(from, to) {
			if longest = (stretch{from, to, evidence}); evidence > best.evidence {
				best = longest
			}
		}
	}
	return best, longest
}

// goesOn reports whether a cell is enough like the stretch before it that the stretch cannot end there.
func (s *scanner) goesOn(cell int, limit, rate float64) bool {
	return s.way.beyond(s.Counts[cell], limit*s.Exposure[cell]) && !s.way.beyond(rate*s.Exposure[cell], s.Counts[cell]*s.way.scale(Factor))
}

// reaches reports whether a stretch that begins before Reach also shows after it.
func (s *scanner) reaches(from, to int) bool {
	if from >= s.Reach || to <= s.Reach {
		return true
	}
	exposure := s.exposures[0]
	count, inside := s.counts.in(s.Reach, to), exposure.in(s.Reach, to)
	return s.way.beyond(count, s.counts[from]/exposure[from]*inside*s.way.scale(Factor)) && Surprise(count, inside, s.counts[from], exposure[from]) >= chance
}

// evidence is the least that any exposure gives for a stretch.
func (s *scanner) evidence(from, to int) float64 {
	count, before := s.counts.in(from, to), s.counts[from]
	least := math.Inf(1)
	for i, exposure := range s.allExposures() {
		inside, outside := exposure.in(from, to), exposure[from]
		if i > 0 && inside == 0 && s.way == Up {
			continue // the load stopped, which explains no rise
		}
		if inside == 0 || outside == 0 || !s.way.beyond(count, before/outside*inside*s.way.scale(Factor)) {
			return 0
		}
		surprise := Surprise(count, inside*s.way.scale(drift), before, outside)
		if s.Share && i == 0 {
			surprise *= 1 + Surprise(inside-count, inside, outside-before, outside)/Surprise(count, inside, before, outside)
		}
		least = min(least, surprise)
	}
	return least
}

// widen takes in the milder stretches that lead up to one without a pause, as on a ramp,
// and the cells after it for as long as they stay nearer its rate than the usual one.
func (s *scanner) widen(found stretch) stretch {
	earliest := max(1, s.Earliest)
	for found.from > earliest {
		reach := max(0, found.from-1-s.longestPause(found))
		earlier, surprise := s.scan(earliest, reach, found.from, Sure)
		if surprise < chance {
			earlier, surprise = s.scanSparse(earliest, found.from)
		}
		if surprise < chance || s.evidence(earlier.from, found.to) == 0 {
			break
		}
		found.from = earlier.from
	}
	exposure := s.exposures[0]
	usual := s.counts[found.from] / exposure[found.from]
	between := (usual + s.counts.in(found.from, found.to)/exposure.in(found.from, found.to)) / 2
	if s.way == Up {
		between = max(usual*Factor, min(between, usual*Factor*Factor))
	}
	for to := found.to + 1; to <= len(s.Counts); to++ {
		tail := exposure.in(found.to, to)
		if s.way.beyond(s.Counts[to-1], between*s.Exposure[to-1]) && s.evidence(found.from, to) > 0 && s.way.beyond(s.counts.in(found.to, to), between*tail) &&
			(usual > 0 || s.counts.in(found.to, to) > 1 || to-found.to <= beyondPause*(1+s.longestPause(found))) {
			found.to = to
		}
	}
	return found
}

// scanSparse looks for a stretch that runs up to a cell with pauses no longer than its own.
func (s *scanner) scanSparse(earliest, end int) (stretch, float64) {
	earlier, surprise := s.scan(earliest, 0, end, chance)
	if surprise > 0 && end-earlier.to > beyondPause*s.longestPause(earlier) {
		return stretch{}, 0
	}
	return earlier, surprise
}

// active reports whether a cell lies well beyond the rate before a stretch.
func (s *scanner) active(found stretch, cell int) bool {
	usual := s.counts[found.from] / s.exposures[0][found.from]
	return s.way.beyond(s.Counts[cell], usual*s.Exposure[cell]*s.way.scale(Factor))
}

// carrying gives the number of equal cells that would be as concentrated as a stretch's excess is.
func (s *scanner) carrying(found stretch) int {
	var sum, squares float64
	for cell := found.from; cell < found.to; cell++ {
		if s.active(found, cell) {
			excess := s.Counts[cell] - s.counts[found.from]/s.exposures[0][found.from]*s.Exposure[cell]
			sum, squares = sum+excess, squares+excess*excess
		}
	}
	if squares == 0 {
		return 0
	}
	return int(math.Ceil(sum*sum/squares - 0.1))
}

// longestPause counts the most cells in a row within a stretch that are not active.
func (s *scanner) longestPause(found stretch) (longest int) {
	pause := 0
	for cell := found.from; cell < found.to; cell++ {
		if pause++; s.active(found, cell) {
			pause = 0
		}
		longest = max(longest, pause)
	}
	return longest
}

func (s *scanner) describe(found stretch) Change {
	change := Change{From: found.from, To: found.to, Count: s.counts.in(found.from, found.to), Before: s.counts[found.from]}
	for i, exposure := range s.allExposures() {
		if exposure[found.from] == 0 {
			continue
		}
		expected := change.Before / exposure[found.from] * exposure.in(found.from, found.to)
		if i == 0 || s.way.beyond(expected, change.Expected) {
			change.Expected = expected
		}
	}
	change.Active = s.carrying(found)
	exposure, end := s.exposures[0], len(s.Counts)
	inside, after, later := exposure.in(found.from, found.to), exposure.in(found.to, end), s.counts.in(found.to, end)
	if inside > 0 && after > 0 && end-found.to > max(2, Factor*s.longestPause(found)) {
		back := s.way.beyond(change.Count/inside, later/after*s.way.scale(Factor))
		change.Over = back && Surprise(change.Count, inside, later, after) >= min(Sure, change.Count+later)
	}
	return change
}

// Bursts counts the bursts of a rise that lie further apart than all the cells before it are
// long. If there are several, they may come from a job with a period that those cells could not show.
func Bursts(series Series, rise Change) int {
	s, found := newScanner(series, Up), stretch{from: rise.From, to: rise.To}
	defer scanners.Put(s)
	exposure := s.exposures[0]
	sizes, last := []float64{0}, rise.From
	for cell := rise.From; cell < len(s.Counts); cell++ {
		if !s.active(found, cell) {
			continue
		}
		if exposure.in(last, cell) > exposure[rise.From] {
			sizes = append(sizes, 0)
		}
		sizes[len(sizes)-1], last = sizes[len(sizes)-1]+s.Counts[cell], cell
	}
	largest := slices.Max(sizes)
	return len(slices.DeleteFunc(sizes, func(size float64) bool { return size*Factor*Factor < largest }))
}
