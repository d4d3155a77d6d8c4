// Package dialog holds what lies over a screen to ask for input: a list, a text bar and a form.
package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Picker is a list to choose from, which may still be loading.
type Picker struct {
	*widget.Picker
	ui      *screen.Context
	Request screen.Request
	// cut says so when the source has more than is listed.
	cut line
	// Preview, if set, is told of the selected label; cancelled then undoes it.
	Preview   func(label string)
	Cancelled func()
}

// Pick opens a list to choose from.
func Pick(ui *screen.Context, title string, choices []widget.Choice) *Picker {
	p := &Picker{Picker: widget.NewPicker(title, choices), ui: ui}
	ui.Overlay = p
	return p
}

// Bindings implements screen.Overlay.
func (p *Picker) Bindings() []screen.Binding {
	return []screen.Binding{
		{Keys: "enter", Help: "Choose", Label: "choose", Run: p.choose},
		{Keys: "down ctrl+n tab", Help: "Next", Label: "next", Run: func() { p.Pane().Move(1) }},
		{Keys: "up ctrl+p shift+tab", Help: "Previous", Run: func() { p.Pane().Move(-1) }},
		{Keys: "esc", Help: "Cancel", Label: "cancel", Run: p.cancel},
	}
}

// NoteCut says in the frame that the source has more choices than are listed.
func (p *Picker) NoteCut(listed int) {
	p.cut = line{widget.Warning.Of("only " + doc.Count(int64(listed)) + "; type any other in full")}
}

func (p *Picker) choose() {
	if choice, ok := p.Selected(); ok {
		p.close()
		choice.Pick()
	}
}

func (p *Picker) cancel() {
	p.close()
	if p.Cancelled != nil {
		p.Cancelled()
	}
}

func (p *Picker) close() {
	p.Request.Stop()
	p.ui.Overlay = nil
}

// Typed implements screen.Overlay.
func (p *Picker) Typed(key tea.KeyMsg) { p.Key(key) }

// Mouse implements screen.Overlay.
func (p *Picker) Mouse(msg tea.MouseMsg) {
	switch {
	case Clicked(msg) && !p.Pane().Area().Contains(msg.X, msg.Y):
		p.cancel()
	case Point(p.Pane(), msg):
		p.choose()
	}
}

// Place implements screen.Overlay.
func (p *Picker) Place(body widget.Rect) {
	switch {
	case p.Request.Running():
		p.Status = p.ui.Activity(&p.Request)
	case p.Request.Failure != nil:
		p.Status = line{widget.Error.Of("✗ no list")} // the banner says why
	default:
		p.Status = p.cut
	}
	p.Picker.Place(body)
	if choice, ok := p.Selected(); ok && p.Preview != nil {
		p.Preview(choice.Label)
	}
}

// Draw implements screen.Overlay.
func (p *Picker) Draw(c *widget.Canvas) {
	if p.Preview == nil {
		c.Dim(p.ui.Body)
	}
	p.Picker.Draw(c)
}

// Confirm runs an action that cannot be undone, once the user has chosen it over "No".
func Confirm(ui *screen.Context, question, yes string, run func()) {
	Pick(ui, question, []widget.Choice{{Label: "No", Pick: func() {}}, {Label: "Yes, " + yes, Pick: run}})
}

// drawBox draws an overlay's frame, and its lines inside.
func drawBox(c *widget.Canvas, area widget.Rect, title string, lines []line) {
	c.Clear(area)
	widget.Frame{Title: line{show.Styled(widget.Accent|widget.Bold, title)}, Ink: widget.Accent}.Draw(c, area)
	for i, text := range lines {
		c.Print(area.Inset(widget.Padding/2, 1).Row(i), text)
	}
}

// Named is the choice of a name that may come from a log.
func Named(name, note string, picked func(name string)) widget.Choice {
	return widget.Choice{Label: doc.OneLine(name), Note: note, Pick: func() { picked(name) }}
}
