package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/widget"
)

// overlay lies over the screen and takes every key: first by its bindings, then as typing.
type overlay interface {
	bindings() []binding
	typed(tea.KeyMsg)
	mouse(tea.MouseMsg)
	place(body widget.Rect)
	draw(*widget.Canvas)
}

// drawBox draws an overlay's frame, and its lines inside.
func drawBox(c *widget.Canvas, area widget.Rect, title string, lines []line) {
	c.Clear(area)
	widget.Frame{Title: line{styled(widget.Accent|widget.Bold, title)}, Ink: widget.Accent}.Draw(c, area)
	for i, text := range lines {
		c.Print(area.Inset(widget.Padding/2, 1).Row(i), text)
	}
}
