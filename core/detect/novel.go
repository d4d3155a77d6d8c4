package detect

import "math"

// unlikely is the number of chance arrivals below which one arrival is news. It is far
// laxer than the odds of a scan: an error never seen before is worth a look on less evidence.
const unlikely = 0.2

// Missed estimates how many kinds of event a period missed that another as long would show,
// from the number of cells in which each kind that it did show occurs. A kind seen once
// stands for one that was missed (Good and Turing); frequent kinds stand for very little.
// Even a period with no rare kind may have missed one.
func Missed(occupied []int) float64 {
	missed := unlikely / Factor / Factor
	for _, cells := range occupied {
		missed += 1 / float64(cells*cells)
	}
	return missed
}

// Novel judges a kind of event that had never occurred before a stretch, where so many new
// kinds were to be expected by chance. It gives how far the evidence lies above what makes
// news, and so is negative for a chance arrival. Events after the first add to the evidence.
func Novel(change Change, expected float64) float64 {
	repeats := change.Surprise * (change.Count - 1) / change.Count
	return math.Log(unlikely/expected) + max(0, repeats-Sure/Factor)
}
