package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/widget"
)

// picker is a list to choose from, which may still be loading.
type picker struct {
	*widget.Picker
	app     *app
	request request
	// cut says so when the source has more than is listed.
	cut line
	// preview, if set, is told of the selected label; cancelled then undoes it.
	preview   func(label string)
	cancelled func()
}

func (a *app) pick(title string, choices []widget.Choice) *picker {
	p := &picker{Picker: widget.NewPicker(title, choices), app: a}
	a.overlay = p
	return p
}

func (p *picker) bindings() []binding {
	return []binding{
		{keys: "enter", help: "Choose", label: "choose", run: p.choose},
		{keys: "down ctrl+n tab", help: "Next", label: "next", run: func() { p.Pane().Move(1) }},
		{keys: "up ctrl+p shift+tab", help: "Previous", run: func() { p.Pane().Move(-1) }},
		{keys: "esc", help: "Cancel", label: "cancel", run: p.cancel},
	}
}

func (p *picker) noteCut(listed int) {
	p.cut = line{widget.Warning.Of("only " + doc.Count(int64(listed)) + "; type any other in full")}
}

func (p *picker) choose() {
	if choice, ok := p.Selected(); ok {
		p.close()
		choice.Pick()
	}
}

func (p *picker) cancel() {
	p.close()
	if p.cancelled != nil {
		p.cancelled()
	}
}

func (p *picker) close() {
	p.request.stop()
	p.app.overlay = nil
}

func (p *picker) typed(key tea.KeyMsg) { p.Key(key) }

func (p *picker) mouse(msg tea.MouseMsg) {
	switch {
	case clicked(msg) && !p.Pane().Area().Contains(msg.X, msg.Y):
		p.cancel()
	case point(p.Pane(), msg):
		p.choose()
	}
}

func (p *picker) place(body widget.Rect) {
	switch {
	case p.request.running():
		p.Status = p.app.activity(&p.request)
	case p.request.failure != nil:
		p.Status = line{widget.Error.Of("✗ no list")} // the banner says why
	default:
		p.Status = p.cut
	}
	p.Place(body)
	if choice, ok := p.Selected(); ok && p.preview != nil {
		p.preview(choice.Label)
	}
}

func (p *picker) draw(c *widget.Canvas) {
	if p.preview == nil {
		c.Dim(p.app.chrome.body)
	}
	p.Draw(c)
}

// askFirst runs an action that cannot be undone, once the user has chosen it over "No".
func (a *app) askFirst(question, yes string, run func()) {
	a.pick(question, []widget.Choice{{Label: "No", Pick: func() {}}, {Label: "Yes, " + yes, Pick: run}})
}
