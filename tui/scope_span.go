package tui

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (a *app) lacksTimeline() string {
	return cmp.Or(a.lacksSource(), unless(a.page().scoped && !a.page().timeline.Area().Empty(), "This screen shows no timeline."))
}

// spanPicker picks columns of the timeline, by keys or by dragging.
type spanPicker struct {
	app      *app
	timeline *widget.Timeline
	// anchored is set once the span's first end is fixed.
	anchored bool
}

// pickSpan starts at a column that was clicked, or with -1 at the timeline's mark.
func (a *app) pickSpan(column int) {
	t := &a.page().timeline
	a.overlay = &spanPicker{app: a, timeline: t, anchored: column >= 0}
	switch {
	case column >= 0:
	case t.Mark.IsZero():
		column = t.Area().W / 2
	default:
		column = t.Column(t.Mark)
	}
	t.Picking, t.Anchor, t.Cursor = true, column, column
}

func (s *spanPicker) bindings() []binding {
	move := func(by int) func() { return func() { s.moveTo(s.timeline.Cursor + by) } }
	next := "set the start"
	if s.anchored {
		next = "zoom"
	}
	return []binding{
		{keys: "enter v space", help: "Set the start; then zoom to the span", label: next, run: s.next},
		{keys: "left h", help: "Earlier", label: "earlier", run: move(-1)},
		{keys: "right l", help: "Later", label: "later", run: move(1)},
		{keys: "H shift+left", help: "Much earlier", run: move(-10)},
		{keys: "L shift+right", help: "Much later", label: "far", run: move(10)},
		{keys: "esc q", help: "Cancel", label: "cancel", run: s.close},
	}
}

func (s *spanPicker) moveTo(column int) {
	s.timeline.Cursor = column
	if !s.anchored {
		s.timeline.Anchor = column
	}
}

func (s *spanPicker) next() {
	if !s.anchored {
		s.anchored = true
		return
	}
	s.close()
	from, to := s.timeline.Picked()
	s.app.setRange(logs.Range{From: from, To: to})
}

func (s *spanPicker) close() { s.timeline.Picking, s.app.overlay = false, nil }

func (s *spanPicker) typed(tea.KeyMsg) {}

func (s *spanPicker) mouse(msg tea.MouseMsg) {
	area := s.timeline.Area()
	s.moveTo(widget.Clamp(msg.X-area.X, 0, area.W-1))
	switch {
	case clicked(msg) && !area.Contains(msg.X, msg.Y):
		s.close()
	case msg.Action == tea.MouseActionRelease && (!s.anchored || s.timeline.Cursor != s.timeline.Anchor):
		s.next()
	}
}

func (s *spanPicker) place(widget.Rect) {
	if s.timeline.Area().Empty() {
		s.close()
	}
}

func (s *spanPicker) draw(c *widget.Canvas) {
	from, to := s.timeline.Picked()
	c.PrintRight(s.app.chrome.footer, line{(widget.Accent | widget.Badge).Of(" " + rangeText(logs.Range{From: from, To: to}) + " ")})
}
