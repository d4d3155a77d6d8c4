package detect

import "math"

// Turn finds the event with which a higher rate begins, among some times in order that
// hold every event up to end. The rates are per unit of those times, and the usual one may be 0.
func Turn(times []float64, end, usual, raised float64) int {
	usual = max(usual, raised/1e6)
	at, best := 0, math.Inf(-1)
	for i, t := range times {
		gain := float64(len(times)-i)*math.Log(raised/usual) - (raised-usual)*(end-t)
		if gain > best {
			at, best = i, gain
		}
	}
	return at
}
