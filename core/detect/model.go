// Package detect finds changes in series. It knows nothing of logs and does no I/O.
//
// One model serves counts, shares and durations: events arrive at some rate per
// unit of exposure, and a change is a stretch of cells in which that rate differs
// from the rate in all the cells before it. The exposure is what gives an event
// its chance to happen: seconds, a service's traffic, or the requests that could
// have been slow. Real events come in clumps, so the evidence is divided by the
// size of the clumps that the earlier cells show.
//
// Evidence is called surprise and measured in nats: a surprise of s is about as
// likely by chance as exp(-s).
package detect

import "math"

const (
	// Factor is the least change worth telling: twice the usual rate or duration, or half the rate.
	Factor = 2.0
	// drift is how far a rate may wander with nothing wrong. Only what lies beyond it is evidence.
	drift = 1.4
	// chance is the surprise that the most unusual of a calm series' stretches stays under
	// 99 times in 100: ln 100 for those odds, and ln 200 for the places where one can begin.
	chance = 10
	// UsualClump is the number of lines that one mishap is assumed to log, until a series shows its own.
	UsualClump = 4
	// fewestBlocks is the number of parts of a reference that can tell how much it varies.
	fewestBlocks = 4
	// Sure is the surprise that settles a question asked once, at a known place: about 1 in 150.
	Sure = 5
	// beyondPause is how many times longer than the pauses within a change a pause must be to end it.
	beyondPause = 3
)

// Threshold is the surprise that a change needs when so many series are scanned,
// so that the chance of any false alarm stays that of one series.
func Threshold(series int) float64 { return chance + math.Log(float64(max(1, series))) }

// Direction is the way that a rate moves.
type Direction bool

// The directions.
const (
	Up   Direction = true
	Down Direction = false
)

// scale gives what a rate becomes when it moves this way by a factor.
func (d Direction) scale(factor float64) float64 {
	if d == Up {
		return factor
	}
	return 1 / factor
}

// beyond reports whether a count lies past a limit, this way.
func (d Direction) beyond(count, limit float64) bool {
	if d == Up {
		return count > limit
	}
	return count < limit
}

// Surprise is the evidence that two counts, each out of its exposure, come from
// different rates: the log-likelihood ratio of a G-test, in either direction.
func Surprise(count, exposure, otherCount, otherExposure float64) float64 {
	rate := (count + otherCount) / (exposure + otherExposure)
	return max(0, misfit(count, rate*exposure)+misfit(otherCount, rate*otherExposure))
}

// misfit is one term of a log-likelihood ratio.
func misfit(count, expected float64) float64 {
	if count <= 0 {
		return 0
	}
	return count * math.Log(count/expected)
}
