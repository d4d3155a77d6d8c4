package handover

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

func togglePin(ui *screen.Context, s screen.Subject) {
	if at := ui.Pins.Find(s); at >= 0 {
		ui.Pins.All = slices.Delete(ui.Pins.All, at, at+1)
		ui.Tell("Unpinned.")
		return
	}
	if s.Scope == nil {
		s.Scope = ui.Page().Scope
	}
	s.Scope = s.Scope.Copy()
	ui.Pins.All, ui.Pins.Exported = append(ui.Pins.All, screen.Pin{Subject: s}), false
	ui.Confirm("Pinned. P lists the " + doc.Counted(int64(len(ui.Pins.All)), "pin") + " and adds notes; e exports them.")
}

// QuitSafely asks first if pins would be lost.
func QuitSafely(ui *screen.Context) {
	if len(ui.Pins.All) == 0 || ui.Pins.Exported {
		ui.Quit()
		return
	}
	dialog.Confirm(ui, "Quit, and lose "+doc.Counted(int64(len(ui.Pins.All)), "pin")+"? e exports them", "quit", ui.Quit)
}

// pinboard lists the pins.
type pinboard struct {
	screen.Page
	list widget.Pane
}

func newPinboard(ui *screen.Context) *pinboard {
	b := &pinboard{}
	b.list.Title = "Pinned findings"
	b.list.Blank = []line{{show.Strong("∅ Nothing is pinned")}, nil, {show.Muted("Press p on a lead, a pattern, a line, a trace or a value, or a for a note.")}}
	b.Page = ui.NewPage("Pins", ui.Page().Scope.Place(), &b.list)
	return b
}

func (b *pinboard) Load() {}

func (b *pinboard) Layout(body widget.Rect) {
	pins := b.UI.Pins.All
	columns := widget.Columns{{Width: widget.Widest(pins, 12, func(p screen.Pin) string { return p.Kind })}, {Width: widget.Rest}}
	b.list.Count = len(pins)
	b.list.Rows = func(i int) []line {
		row := append(line{show.PinMark()}, columns.Row(line{show.Muted(pins[i].Kind)}, show.Dotted(pins[i].Line(), line{show.Muted(pins[i].Note)}))...)
		return row.WrapTo(body.W-widget.Padding, 2+columns.Fixed(), 4)
	}
	b.list.Place(body)
	// The actions on a selection work in the source that the pin is from.
	if p, ok := widget.Chosen(&b.list, pins); ok {
		b.Scope = p.Scope.Place()
	}
}

func (b *pinboard) Selected() screen.Subject {
	p, _ := widget.Chosen(&b.list, b.UI.Pins.All)
	return p.Subject
}

func (b *pinboard) Bindings() []screen.Binding {
	ui, s := b.UI, b.Selected()
	return []screen.Binding{
		{Keys: "enter", Help: "Open the finding", Label: "open", Run: b.open,
			Lacks: func() string {
				return screen.Unless(s.Pattern != "" || s.Event != nil || s.Trace.ID != "", "This pin is only text.")
			}},
		{Keys: "n", Help: "Add a note for the report", Label: "note", Run: func() {
			p := &ui.Pins.All[b.list.Cursor]
			dialog.NewPrompt(ui, "Note", p.Remark, func(text string) { p.Remark, ui.Pins.Exported = redact.Text(strings.TrimSpace(text)), false })
		}, Lacks: func() string { return screen.Unless(s.Text != "", "Nothing is selected.") }},
		{Keys: "a", Help: "Add a note of its own", Label: "new note", Run: func() {
			dialog.NewPrompt(ui, "Note", "", func(text string) {
				if note := (screen.Subject{Kind: "note", Text: redact.Text(strings.TrimSpace(text))}); note.Text != "" && !ui.Pins.Has(note) {
					togglePin(ui, note)
				}
			})
		}},
	}
}

func (b *pinboard) open() {
	switch ui, s := b.UI, b.Selected(); {
	case s.Kind != "line" && s.Pattern != "" && !s.Scope.Saved:
		s.Scope = s.Scope.Copy()
		events.OpenLines(ui, s)
	case s.Event != nil:
		ui.Push(events.NewEvent(ui, b.Scope, *s.Event))
	default:
		requests.OpenTrace(ui, s)
	}
}
