package tui

import (
	"github.com/searchops-dev/searchops/tui/widget"
)

// cached keeps what was worked out for a key, so that a layout need not repeat it.
type cached[K comparable, V any] struct {
	key   K
	value V
	set   bool
}

func (c *cached[K, V]) get(key K, compute func() V) V {
	if !c.set || c.key != key {
		c.key, c.value, c.set = key, compute(), true
	}
	return c.value
}

// chosen is the item under a pane's cursor.
func chosen[T any](pane *widget.Pane, items []T) (item T, ok bool) {
	if pane.Cursor < 0 || pane.Cursor >= len(items) {
		return item, false
	}
	return items[pane.Cursor], true
}

// when gives a width, or none.
func when(holds bool, width int) int {
	if holds {
		return width
	}
	return 0
}
