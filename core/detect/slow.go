package detect

import (
	"math"
	"slices"
)

// nearlyAll is the factor within which two counts are taken for the same.
const nearlyAll = 1.1

// Timing is one duration, in any unit, and the cell in which it was measured.
type Timing struct {
	Cell     int
	Duration float64
}

// Slowdown is a rise in the share of durations beyond a limit.
type Slowdown struct {
	// Change counts the slow ones, and Total all durations in its stretch.
	Change
	Total float64
	// Limit is the duration beyond which one counts as slow.
	Limit float64
	// Observed is the median of the slow ones. Usual is the duration that had the same rank
	// before the stretch: the median if all are slow, the 97.5th percentile if one in twenty is.
	Observed, Usual float64
	// Median is that of all durations before the stretch.
	Median float64
}

// Slow finds the stretch in which most surprisingly many durations are long, however small
// a share of all they are. Shape gives the number of cells, as that of its Exposure, and where a
// change may lie. Each power of two is tried as the limit, so no baseline is needed to set it.
func Slow(timings []Timing, shape Series, threshold float64) (best Slowdown, found bool) {
	cells := len(shape.Exposure)
	series := Series{Counts: make([]float64, cells), Exposure: make([]float64, cells), Earliest: shape.Earliest, Reach: shape.Reach, Clump: shape.Clump, Share: shape.Share}
	byPower := map[int][]int{}
	lowest, highest := math.MaxInt, math.MinInt
	for _, t := range timings {
		series.Exposure[t.Cell]++
		if t.Duration > 0 {
			_, power := math.Frexp(t.Duration)
			byPower[power] = append(byPower[power], t.Cell)
			lowest, highest = min(lowest, power), max(highest, power)
		}
	}
	var slowdowns []Slowdown
	for power := highest; power >= lowest; power-- {
		if len(byPower[power]) == 0 {
			continue
		}
		for _, cell := range byPower[power] {
			series.Counts[cell]++
		}
		if change, rose := Scan(series, Up, threshold); rose {
			if slowdown := measure(timings, change, math.Ldexp(0.5, power)); slowdown.Observed >= Factor*slowdown.Usual {
				slowdowns, best.Surprise = append(slowdowns, slowdown), max(best.Surprise, change.Surprise)
			}
		}
	}
	// Of the limits that catch about as many, the highest takes in the fewest ordinary requests.
	for _, slowdown := range slowdowns {
		if slowdown.Surprise == best.Surprise {
			best = slowdown
		}
	}
	for _, slowdown := range slowdowns {
		if (slowdown.Count-slowdown.Expected)*nearlyAll >= best.Count-best.Expected {
			slowdown.Surprise = best.Surprise
			return slowdown, true
		}
	}
	return best, false
}

func measure(timings []Timing, change Change, limit float64) Slowdown {
	slowdown := Slowdown{Change: change, Limit: limit}
	var before, slow []float64
	for _, t := range timings {
		switch {
		case t.Cell < change.From:
			before = append(before, t.Duration)
		case t.Cell < change.To:
			slowdown.Total++
			if t.Duration >= limit {
				slow = append(slow, t.Duration)
			}
		}
	}
	slices.Sort(before)
	slices.Sort(slow)
	slowdown.Observed, slowdown.Median = Quantile(slow, 0.5), Quantile(before, 0.5)
	slowdown.Usual = Quantile(before, 1-float64(len(slow))/slowdown.Total/2)
	return slowdown
}

// Quantile gives the value that a share of some sorted values lies at or below; 0 for none.
func Quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return 0
	}
	return sorted[max(0, int(math.Ceil(share*float64(len(sorted))))-1)]
}
