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
