package scoping

import (
	"cmp"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/widget"
)

// LacksTimeline says why no stretch of time can be picked, and gives "" when one can.
func LacksTimeline(ui *screen.Context) string {
	return cmp.Or(ui.LacksSource(), screen.Unless(ui.Page().Scoped && !ui.Page().Timeline.Area().Empty(), "This screen shows no timeline."))
}

// stretchPicker picks columns of the timeline, by keys or by dragging.
type stretchPicker struct {
	ui       *screen.Context
	timeline *widget.Timeline
	// anchored is set once the stretch's first end is fixed.
	anchored bool
}

// PickStretch starts at a column that was clicked, or with -1 at the timeline's mark.
func PickStretch(ui *screen.Context, column int) {
	t := &ui.Page().Timeline
	ui.Overlay = &stretchPicker{ui: ui, timeline: t, anchored: column >= 0}
	switch {
	case column >= 0:
	case t.Mark.IsZero():
		column = t.Area().W / 2
	default:
		column = t.Column(t.Mark)
	}
	t.Picking, t.Anchor, t.Cursor = true, column, column
}

func (s *stretchPicker) Bindings() []screen.Binding {
	move := func(by int) func() { return func() { s.moveTo(s.timeline.Cursor + by) } }
	next := "set the start"
	if s.anchored {
		next = "zoom"
	}
	return []screen.Binding{
		{Keys: "enter v space", Help: "Set the start; then zoom to the stretch", Label: next, Run: s.next},
		{Keys: "d", Help: "Compare the stretch with the rest of the window", Label: "compare", Run: s.compare},
		{Keys: "left h", Help: "Earlier", Label: "earlier", Run: move(-1)},
		{Keys: "right l", Help: "Later", Label: "later", Run: move(1)},
		{Keys: "H shift+left", Help: "Much earlier", Run: move(-10)},
		{Keys: "L shift+right", Help: "Much later", Label: "far", Run: move(10)},
		{Keys: "esc q", Help: "Cancel", Label: "cancel", Run: s.close},
	}
}

func (s *stretchPicker) moveTo(column int) {
	s.timeline.Cursor = column
	if !s.anchored {
		s.timeline.Anchor = column
	}
}

func (s *stretchPicker) next() {
	if !s.anchored {
		s.anchored = true
		return
	}
	s.close()
	from, to := s.timeline.Picked()
	setRange(s.ui, logs.Range{From: from, To: to})
}

// compare takes the stretch from the cursor to the end while no start is set, as
// that is the usual question: what is different since then?
func (s *stretchPicker) compare() {
	s.close()
	input := core.CompareInput{Scope: s.ui.Page().Scope.AnyLevel().Pinned()}
	input.Pattern = s.ui.Page().Events().Pattern
	from, to := s.timeline.Picked()
	if input.SelectFrom = query.FormatTime(from); s.anchored {
		input.SelectTo = query.FormatTime(to)
	}
	s.ui.Push(counts.NewComparison(s.ui, input))
}

func (s *stretchPicker) close() { s.timeline.Picking, s.ui.Overlay = false, nil }

func (s *stretchPicker) Typed(tea.KeyMsg) {}

func (s *stretchPicker) Mouse(msg tea.MouseMsg) {
	area := s.timeline.Area()
	s.moveTo(widget.Clamp(msg.X-area.X, 0, area.W-1))
	switch {
	case dialog.Clicked(msg) && !area.Contains(msg.X, msg.Y):
		s.close()
	case msg.Action == tea.MouseActionRelease && (!s.anchored || s.timeline.Cursor != s.timeline.Anchor):
		s.next()
	}
}

func (s *stretchPicker) Place(widget.Rect) {
	if s.timeline.Area().Empty() {
		s.close()
	}
}

func (s *stretchPicker) Draw(c *widget.Canvas) {
	from, to := s.timeline.Picked()
	c.PrintRight(s.ui.Footer, line{(widget.Accent | widget.Badge).Of(" " + s.ui.Clock.Range(logs.Range{From: from, To: to}) + " ")})
}
