package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/widget"
)

// form asks for several values at once. It stays open while its request runs,
// and shows the failure.
type form struct {
	app    *app
	title  string
	fields []*field
	// action names what Enter does.
	action  string
	submit  func()
	request request

	focus int
	area  widget.Rect
	lines []line
}

type field struct {
	label, help string
	// A field has either an input or options, of which option is the chosen one.
	input   *widget.Input
	options []string
	option  int
	// hidden, if set, leaves the field out while it holds.
	hidden func() bool
}

func textField(label, placeholder, help string) *field {
	f := &field{label: label, help: help, input: widget.NewInput("")}
	f.input.Placeholder = placeholder
	return f
}

func secretField(label, help string) *field {
	f := textField(label, "", help)
	f.input.Secret = true
	return f
}

func (f *field) value() string {
	switch {
	case f.hidden != nil && f.hidden():
		return ""
	case f.input == nil:
		return f.options[f.option]
	case f.input.Secret:
		return f.input.Value()
	}
	return strings.TrimSpace(f.input.Value())
}

func (a *app) fill(title, action string, fields ...*field) *form {
	f := &form{app: a, title: title, action: action, fields: fields}
	a.overlay = f
	return f
}

func (f *form) shown() []*field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(one *field) bool { return one.hidden != nil && one.hidden() })
}

func (f *form) bindings() []binding {
	step := func(by int) func() { return func() { f.focus = (f.focus + by + len(f.shown())) % len(f.shown()) } }
	return []binding{
		{keys: "enter", help: "Submit", label: f.action, run: func() { f.submit() }},
		{keys: "tab down", help: "Next field", label: "next field", run: step(1)},
		{keys: "shift+tab up", help: "Previous field", run: step(-1)},
		{keys: "esc", help: "Cancel", label: "cancel", run: f.close},
	}
}

func (f *form) close() {
	f.request.stop()
	f.app.overlay = nil
}

func (f *form) typed(key tea.KeyMsg) {
	switch one := f.shown()[f.focus]; {
	case one.input != nil:
		one.input.Key(key)
	case key.Type == tea.KeyLeft, key.String() == "h":
		one.option = (one.option + len(one.options) - 1) % len(one.options)
	case key.Type == tea.KeyRight, key.Type == tea.KeySpace, key.String() == "l":
		one.option = (one.option + 1) % len(one.options)
	}
}

func (f *form) mouse(msg tea.MouseMsg) {
	if row := msg.Y - f.area.Y - 1; clicked(msg) && f.area.Contains(msg.X, msg.Y) && row >= 0 && row < len(f.shown()) {
		f.focus = row
	}
}

func (f *form) place(body widget.Rect) {
	fields := f.shown()
	cells := min(body.W, 78) - widget.Padding
	columns := widget.Columns{{Width: 2 + widget.Widest(f.fields, cells/3, func(one *field) string { return one.label })}, {Width: widget.Rest}}
	f.lines = nil
	for i, one := range fields {
		label := line{muted("  " + one.label)}
		if i == f.focus {
			label = line{styled(widget.Accent|widget.Bold, "▸ "+one.label)}
		}
		f.lines = append(f.lines, columns.Row(label, one.line(cells-columns.Fixed(), i == f.focus)))
	}
	notes := []line{nil, {muted(fields[f.focus].help)}}
	switch {
	case f.request.running():
		notes = append(notes, f.app.activity(&f.request))
	case f.request.failure != nil:
		notes = append(notes, failureLines(f.request.failure)...)
	}
	f.lines = append(f.lines, wrapped(notes, cells, 0)...)
	// The top stays put as fields and notes come and go.
	f.area = body.Center(cells+widget.Padding, max(len(f.fields)+8, len(f.lines)+2))
	f.area.H = min(f.area.H, len(f.lines)+2)
}

func (f *field) line(cells int, focused bool) line {
	if f.input != nil {
		return f.input.Line(cells, focused)
	}
	var options []line
	for i, option := range f.options {
		if i == f.option {
			options = append(options, line{widget.Accent.Of("◉ "), strong(option)})
		} else {
			options = append(options, line{muted("○ " + option)})
		}
	}
	if all := widget.Join(widget.Gap(2), options...); all.Width() <= cells {
		return all
	}
	return line{muted("‹ "), strong(f.options[f.option]), muted(" ›")}
}

func (f *form) draw(c *widget.Canvas) {
	c.Dim(f.app.chrome.body)
	drawBox(c, f.area, f.title, f.lines)
}
