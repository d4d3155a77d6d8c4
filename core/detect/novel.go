package detect

import "math"

// unlikely is the number of chance arrivals below which one arrival is news. It is far
// laxer than the odds of a scan: an error never seen before is worth a look on less evidence.
const unlikely = 0.2

// Missed estimates how many kinds of event a period missed that another as long would show,
// from the number of cells in which each kind that it did show occurs. A kind seen once stands
// for one that was missed (Good and Turing). A frequent kind stands for a part of one, as a
// system that has frequent problems has rarer ones too. Even a period with none may have missed one.
func Missed(occupied []int) float64 {
	missed := unlikely / UsualClump
	for _, cells := range occupied {
		missed += 1 / float64(min(cells, UsualClump))
	}
	return missed
}

// Novel judges a kind of event that had never occurred before a stretch, where so many new
// kinds were to be expected by chance. It gives how far the evidence lies above what makes
// news, and so is negative for a chance arrival. Recurring in other cells adds to the evidence.
func Novel(series Series, from, to int, expected float64) (change Change, margin float64) {
	series.Clump = 1
	change = Judge(series, Up, from, to)
	repeats := change.Surprise * float64(change.Active-1) / change.Count
	return change, math.Log(unlikely/expected) + max(0, repeats-(chance+Sure)/2.0)
}
