package investigate

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// ranked lists the patterns of the window: new and rising ones by surprise and
// severity, then a few that the baseline lacks, then the others by count. The
// opener comes first, or second if another far outweighs it.
func (a *analysis) ranked() []*row {
	rows := slices.DeleteFunc(slices.Clone(a.rows), func(r *row) bool { return r.total.Window.Count == 0 })
	slices.SortStableFunc(rows, func(x, y *row) int {
		return cmp.Or(cmp.Compare(y.alarm(), x.alarm()), cmp.Compare(y.total.Window.Count, x.total.Window.Count), y.Level.Rank()-x.Level.Rank())
	})
	calm := slices.IndexFunc(rows, func(r *row) bool { return !r.changed() })
	for at, moved := calm, 0; at >= 0 && at < len(rows) && moved < maxUnseen; at++ {
		if r := rows[at]; r.trend == Steady && r.baselineCount == 0 && r.total.Window.Count >= fewestToRise {
			moveUp(rows, at, calm+moved)
			moved++
		}
	}
	switch at := slices.Index(rows, a.opener); {
	case at <= 0:
	case rows[0].alarm() > minFactor*a.opener.alarm():
		moveUp(rows, at, 1)
	default:
		moveUp(rows, at, 0)
	}
	return rows
}

func moveUp(rows []*row, from, to int) {
	r := rows[from]
	copy(rows[to+1:from+1], rows[to:from])
	rows[to] = r
}

func (r *row) changed() bool { return r.trend == New || r.trend == Rising }

// alarm is 0 for a pattern that is neither new nor rising.
func (r *row) alarm() float64 {
	if !r.changed() {
		return 0
	}
	return r.weigh(1 + r.rise.strength())
}

// weigh doubles a surprise for each level above warn, and halves it below.
func (r *row) weigh(surprise float64) float64 {
	switch r.Level {
	case logs.Fatal:
		return 4 * surprise
	case logs.Error:
		return 2 * surprise
	case logs.Warn, "":
		return surprise
	}
	return surprise / 2
}
