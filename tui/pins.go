package tui

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/widget"
)

func pinMark() widget.Span { return (widget.Warning | widget.Bold).Of("★ ") }

// pin is a finding that the user set aside, with the scope in which it was found.
type pin struct {
	subject
	remark string
}

type pins struct {
	all []pin
	// exported is set while the last report holds every pin.
	exported bool
}

func (ps *pins) find(s subject) int {
	return slices.IndexFunc(ps.all, func(p pin) bool { return p.kind == s.kind && p.text == s.text })
}

func (ps *pins) has(s subject) bool { return ps.find(s) >= 0 }

func (a *app) togglePin(s subject) {
	if at := a.pins.find(s); at >= 0 {
		a.pins.all = slices.Delete(a.pins.all, at, at+1)
		a.tell("Unpinned.")
		return
	}
	if s.scope == nil {
		s.scope = a.page().scope
	}
	s.scope = s.scope.copy()
	a.pins.all, a.pins.exported = append(a.pins.all, pin{subject: s}), false
	a.confirm("Pinned. P lists the " + doc.Counted(int64(len(a.pins.all)), "pin") + ", and the Markdown report begins with them.")
}

// quitSafely asks first if pins would be lost.
func (a *app) quitSafely() {
	if len(a.pins.all) == 0 || a.pins.exported {
		a.quit()
		return
	}
	a.askFirst("Quit, and lose "+doc.Counted(int64(len(a.pins.all)), "pin")+"? e exports them", "quit", a.quit)
}

func (ps *pins) markdown() string {
	if len(ps.all) == 0 {
		return ""
	}
	var d doc.Doc
	d.Heading("Pinned findings")
	for _, p := range ps.all {
		d.Facts([2]string{sentence(p.kind), strings.TrimSpace(p.note)}, [2]string{"Note", p.remark})
		d.Code(p.text)
	}
	return d.Markdown()
}

// pinboard lists the pins.
type pinboard struct {
	page
	list widget.Pane
}

func (a *app) newPinboard() *pinboard {
	b := &pinboard{}
	b.list.Title = "Pinned findings"
	b.list.Blank = []line{{strong("∅ Nothing is pinned")}, nil, {muted("Press p on a pattern, a line, a trace or a value.")}}
	b.page = a.newPage("Pins", a.page().scope.place(), &b.list)
	return b
}

func (b *pinboard) load() {}

func (b *pinboard) layout(body widget.Rect) {
	pins := b.app.pins.all
	columns := widget.Columns{{Width: widget.Widest(pins, 12, func(p pin) string { return p.kind })}, {Width: widget.Rest}}
	b.list.Count = len(pins)
	b.list.Row = func(i int) line {
		p := pins[i]
		return append(line{pinMark()}, columns.Row(line{muted(p.kind)}, dotted(line{styled(widget.Warning, p.remark)}, line{plain(rowText(p.text))}, line{muted(p.note)}))...)
	}
	b.list.Place(body)
	// The actions on a selection work in the source that the pin is from.
	if p, ok := chosen(&b.list, pins); ok {
		b.scope = p.scope.place()
	}
}

func (b *pinboard) selected() subject {
	p, _ := chosen(&b.list, b.app.pins.all)
	return p.subject
}

func (b *pinboard) bindings() []binding {
	a, s := b.app, b.selected()
	return []binding{
		{keys: "enter", help: "Open the finding", label: "open", run: b.open,
			lacks: func() string {
				return unless(s.pattern != "" || s.event != nil || s.trace.id != "", "This pin is only text.")
			}},
		{keys: "n", help: "Add a note for the report", label: "note", run: func() {
			p := &a.pins.all[b.list.Cursor]
			a.prompt("Note", p.remark, func(text string) { p.remark, a.pins.exported = redact.Text(strings.TrimSpace(text)), false })
		}, lacks: func() string { return unless(s.text != "", "Nothing is selected.") }},
	}
}

func (b *pinboard) open() {
	switch a, s := b.app, b.selected(); {
	case s.kind != "line" && s.pattern != "" && !s.scope.saved:
		s.scope = s.scope.copy()
		a.openLines(s)
	case s.event != nil:
		a.push(a.newEvent(b.scope, *s.event))
	default:
		a.openTrace(s)
	}
}
