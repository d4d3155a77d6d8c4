package widget

// Cached keeps what was worked out for a key, so that a layout need not repeat it.
type Cached[K comparable, V any] struct {
	key   K
	value V
	set   bool
}

// Get calls compute only if the key is not that of the last call.
func (c *Cached[K, V]) Get(key K, compute func() V) V {
	if !c.set || c.key != key {
		c.key, c.value, c.set = key, compute(), true
	}
	return c.value
}

// Chosen is the item under a pane's cursor.
func Chosen[T any](pane *Pane, items []T) (item T, ok bool) {
	if pane.Cursor < 0 || pane.Cursor >= len(items) {
		return item, false
	}
	return items[pane.Cursor], true
}

// When gives a width, or none.
func When(holds bool, width int) int {
	if holds {
		return width
	}
	return 0
}

// Demand is the height that a row of panes can do with, and the height that shows all it has.
type Demand struct{ Least, Most int }

// Divide shares a height among rows of panes. Each gets one row for its title. Then
// each gets its least if that fits, first before the others. Then first grows up to
// its most, then the others by turns. What is still left goes to last, or to first if last has only its title.
func Divide(height int, demands []Demand, first, last int) []int {
	heights := make([]int, len(demands))
	grow := func(i, to int) {
		more := Clamp(to-heights[i], 0, height)
		heights[i], height = heights[i]+more, height-more
	}
	for i := range demands {
		grow(i, 1)
	}
	grow(first, demands[first].Least)
	for i, demand := range demands {
		if demand.Least-heights[i] <= height {
			grow(i, demand.Least)
		}
	}
	grow(first, demands[first].Most)
	for before := 0; before != height; {
		before = height
		for i, demand := range demands {
			// A frame takes two rows, so a pane of one grows to three or not at all.
			if next := max(heights[i]+1, 3); next <= demand.Most && next-heights[i] <= height {
				grow(i, next)
			}
		}
	}
	if heights[last] <= 1 {
		last = first
	}
	heights[last] += height
	return heights
}
