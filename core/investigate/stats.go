package investigate

import (
	"math"
	"slices"
)

// deviance is the surprise at n events where expected were due.
func deviance(n, expected float64) float64 {
	if n == 0 {
		return expected
	}
	return n*math.Log(n/expected) - n + expected
}

// rateSurprise is half the G statistic for two counts having one rate, when the
// first had ratio times the exposure of the second.
func rateSurprise(n, before, ratio float64) float64 {
	due := (n + before) / (1 + ratio)
	return deviance(n, due*ratio) + deviance(before, due)
}

// shareSurprise is half the G statistic for a of n and b of m being one share.
func shareSurprise(a, n, b, m float64) float64 {
	return rateSurprise(a, b, n/m) + rateSurprise(n-a, m-b, n/m)
}

// dispersion is how many times more the counts vary around their share of the
// exposure than independent events would. It takes the worst of several block
// sizes up to longest, because bursts show in short blocks and drift in long ones.
// A result below 1 is an upper bound, since a low variance is easily luck.
func dispersion(counts, exposure curve, ref span, longest float64) float64 {
	events, exposed := counts.sum(ref), exposure.sum(ref)
	if events == 0 {
		return 1
	}
	worst, cells := steadiestDispersion, exposure.occupied(ref)
	for size := 1; size == 1 || cells/size >= fewestBlocks && float64(size) <= 2*longest; size *= 2 {
		var squares, variance float64
		for from := ref.from; from < ref.to; from += size {
			block := span{from, min(from+size, ref.to)}
			share := exposure.sum(block) / exposed
			excess := counts.sum(block) - events*share
			squares += excess * excess
			variance += events * share * (1 - share)
		}
		estimate, luck := 1.0, 1.0
		if freedom := float64(cells/size - 1); variance > 0 && freedom > 0 {
			// The lowest twentieth of a chi-squared variable, by Wilson and Hilferty.
			estimate, luck = squares/variance, math.Pow(max(0.1, 1-2/(9*freedom)-1.645*math.Sqrt(2/(9*freedom))), 3)
		}
		// The worst of several estimates is high by chance, which a sparse pattern cannot afford.
		if events < sparseEvents && estimate > 1 && estimate < 1+2.5*math.Sqrt(2/float64(cells/size-1)) {
			estimate = 1 + (estimate-1)/3
		}
		worst = max(worst, estimate, min(1, estimate/luck))
	}
	return worst
}

// bestRun finds the run of cells whose scores have the largest positive sum.
func bestRun(within span, score func(cell int) float64) (best span) {
	var sum, most float64
	from := within.from
	for i := within.from; i < within.to; i++ {
		if sum <= 0 {
			sum, from = 0, i
		}
		if sum += score(i); sum > most {
			most, best = sum, span{from, i + 1}
		}
	}
	return best
}

// likeliestRun finds the run that is likeliest to have factor times the usual
// rate, which is per unit of exposure. This is the CUSUM statistic.
func likeliestRun(counts, exposure curve, within span, usual, factor float64) span {
	gain := math.Log(factor)
	return bestRun(within, func(i int) float64 { return counts[i]*gain - (factor-1)*usual*exposure[i] })
}

// median takes the lower of two middle values.
func median(values []float64) float64 {
	return slices.Sorted(slices.Values(values))[(len(values)-1)/2]
}

func roundTo(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
