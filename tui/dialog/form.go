package dialog

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Form asks for several values at once. It stays open while its request runs,
// and shows the failure.
type Form struct {
	ui     *screen.Context
	Title  string
	fields []*Field
	// action names what Enter does.
	action  string
	Submit  func()
	Request screen.Request

	focus int
	area  widget.Rect
	lines []line
}

// Field is one row of a form.
type Field struct {
	Label, Help string
	// A field has either an input or options, of which option is the chosen one.
	Input   *widget.Input
	Options []string
	option  int
	// Hidden, if set, leaves the field out while it holds.
	Hidden func() bool
}

// TextField returns a field for free text.
func TextField(label, placeholder, help string) *Field {
	f := &Field{Label: label, Help: help, Input: widget.NewInput("")}
	f.Input.Placeholder = placeholder
	return f
}

// SecretField returns a field that shows dots in place of its text.
func SecretField(label, help string) *Field {
	f := TextField(label, "", help)
	f.Input.Secret = true
	return f
}

// Value is what was typed or chosen, and "" while the field is hidden.
func (f *Field) Value() string {
	switch {
	case f.Hidden != nil && f.Hidden():
		return ""
	case f.Input == nil:
		return f.Options[f.option]
	case f.Input.Secret:
		return f.Input.Value()
	}
	return strings.TrimSpace(f.Input.Value())
}

// NewForm opens a form. The caller sets Submit.
func NewForm(ui *screen.Context, title, action string, fields ...*Field) *Form {
	f := &Form{ui: ui, Title: title, action: action, fields: fields}
	ui.Overlay = f
	return f
}

func (f *Form) shown() []*Field {
	return slices.DeleteFunc(slices.Clone(f.fields), func(one *Field) bool { return one.Hidden != nil && one.Hidden() })
}

// Bindings implements screen.Overlay.
func (f *Form) Bindings() []screen.Binding {
	step := func(by int) func() { return func() { f.focus = (f.focus + by + len(f.shown())) % len(f.shown()) } }
	return []screen.Binding{
		{Keys: "enter", Help: "Submit", Label: f.action, Run: func() { f.Submit() }},
		{Keys: "tab down", Help: "Next field", Label: "next field", Run: step(1)},
		{Keys: "shift+tab up", Help: "Previous field", Run: step(-1)},
		{Keys: "esc", Help: "Cancel", Label: "cancel", Run: f.Close},
	}
}

// Close takes the form away and cancels its request.
func (f *Form) Close() {
	f.Request.Stop()
	f.ui.Overlay = nil
}

// Typed implements screen.Overlay.
func (f *Form) Typed(key tea.KeyMsg) {
	switch one := f.shown()[f.focus]; {
	case one.Input != nil:
		one.Input.Key(key)
	case key.Type == tea.KeyLeft, key.String() == "h":
		one.option = (one.option + len(one.Options) - 1) % len(one.Options)
	case key.Type == tea.KeyRight, key.Type == tea.KeySpace, key.String() == "l":
		one.option = (one.option + 1) % len(one.Options)
	}
}

// Mouse implements screen.Overlay.
func (f *Form) Mouse(msg tea.MouseMsg) {
	if row := msg.Y - f.area.Y - 1; Clicked(msg) && f.area.Contains(msg.X, msg.Y) && row >= 0 && row < len(f.shown()) {
		f.focus = row
	}
}

// Place implements screen.Overlay.
func (f *Form) Place(body widget.Rect) {
	fields := f.shown()
	cells := min(body.W, 78) - widget.Padding
	columns := widget.Columns{{Width: 2 + widget.Widest(f.fields, cells/3, func(one *Field) string { return one.Label })}, {Width: widget.Rest}}
	f.lines = nil
	for i, one := range fields {
		label := line{show.Muted("  " + one.Label)}
		if i == f.focus {
			label = line{show.Styled(widget.Accent|widget.Bold, "▸ "+one.Label)}
		}
		f.lines = append(f.lines, columns.Row(label, one.line(cells-columns.Fixed(), i == f.focus)))
	}
	notes := []line{nil, {show.Muted(fields[f.focus].Help)}}
	switch {
	case f.Request.Running():
		notes = append(notes, f.ui.Activity(&f.Request))
	case f.Request.Failure != nil:
		notes = append(notes, show.Failure(f.Request.Failure)...)
	}
	f.lines = append(f.lines, show.Wrapped(notes, cells, 0)...)
	// The top stays put as fields and notes come and go.
	f.area = body.Center(cells+widget.Padding, max(len(f.fields)+8, len(f.lines)+2))
	f.area.H = min(f.area.H, len(f.lines)+2)
}

func (f *Field) line(cells int, focused bool) line {
	if f.Input != nil {
		return f.Input.Line(cells, focused)
	}
	var options []line
	for i, option := range f.Options {
		if i == f.option {
			options = append(options, line{widget.Accent.Of("◉ "), show.Strong(option)})
		} else {
			options = append(options, line{show.Muted("○ " + option)})
		}
	}
	if all := widget.Join(widget.Gap(2), options...); all.Width() <= cells {
		return all
	}
	return line{show.Muted("‹ "), show.Strong(f.Options[f.option]), show.Muted(" ›")}
}

// Draw implements screen.Overlay.
func (f *Form) Draw(c *widget.Canvas) {
	c.Dim(f.ui.Body)
	drawBox(c, f.area, f.Title, f.lines)
}
