package tui

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/widget"
)

// prompt is a bar for one line of text, with completion and history.
type prompt struct {
	app   *app
	title string
	input *widget.Input
	// explain says, under the text, how it will be read.
	explain func(text string) line
	// complete offers replacements for the text before the cursor.
	complete func(before string) []completion
	submit   func(text string)
	// history names the list that the arrow keys recall from; empty for none.
	history string

	offers []completion
	// offer is the completion that Tab put in, or -1 while the user types.
	offer int
	// recalled counts the steps back into history, and draft is the text before the first.
	recalled int
	draft    string
	area     widget.Rect
	lines    []line
}

type completion struct{ label, note, replacement string }

func (a *app) prompt(title, text string, submit func(string)) *prompt {
	p := &prompt{app: a, title: title, input: widget.NewInput(text), submit: submit, offer: -1}
	a.overlay = p
	return p
}

func (p *prompt) bindings() []binding {
	offered := func() string { return unless(len(p.offers) > 0, "There is nothing to complete.") }
	remembers := func() string { return unless(len(p.app.history.of(p.history)) > 0, "Nothing was entered before.") }
	return []binding{
		{keys: "enter", help: "Apply", label: "apply", run: p.apply},
		{keys: "tab ctrl+n", help: "Complete, or take the next completion", label: "complete", run: func() { p.cycle(1) }, lacks: offered},
		{keys: "shift+tab ctrl+p", help: "Take the previous completion", run: func() { p.cycle(-1) }, lacks: offered},
		{keys: "up", help: "Earlier entry", label: "history", run: func() { p.recall(1) }, lacks: remembers},
		{keys: "down", help: "Later entry", run: func() { p.recall(-1) }, lacks: remembers},
		{keys: "ctrl+u", help: "Clear the text", label: "clear", run: func() { p.set("") }},
		{keys: "esc", help: "Cancel", label: "cancel", run: func() { p.app.overlay = nil }},
	}
}

func (p *prompt) apply() {
	p.app.overlay = nil
	p.app.remember(p.history, p.input.Value())
	p.submit(p.input.Value())
}

func (p *prompt) set(text string) {
	p.input.Set(text)
	p.offer = -1
}

func (p *prompt) cycle(by int) {
	p.offer = (max(p.offer, min(-by, 0)) + by + len(p.offers)) % len(p.offers)
	p.input.ReplaceBefore(p.offers[p.offer].replacement)
	if len(p.offers) == 1 {
		// With nothing to cycle through, what follows can be completed at once.
		p.offer = -1
	}
}

func (p *prompt) recall(by int) {
	entries := p.app.history.of(p.history)
	if p.recalled == 0 {
		p.draft = p.input.Value()
	}
	p.recalled = widget.Clamp(p.recalled+by, 0, len(entries))
	if p.recalled == 0 {
		p.set(p.draft)
	} else {
		p.set(entries[len(entries)-p.recalled])
	}
}

func (p *prompt) typed(key tea.KeyMsg) {
	p.input.Key(key)
	p.offer = -1
}

func (p *prompt) mouse(msg tea.MouseMsg) {
	if clicked(msg) && !p.area.Contains(msg.X, msg.Y) {
		p.app.overlay = nil
	}
}

func (p *prompt) place(body widget.Rect) {
	if before, _ := p.input.Around(); p.offer < 0 && p.complete != nil {
		p.offers = p.complete(before)
	}
	cells := body.W - widget.Padding
	// Long text takes several rows, as it is to be read before it is sent.
	room, rows := max(cells-2, 2), max(body.H/3, 1)
	p.lines = nil
	lead, rest := (widget.Accent | widget.Bold).Of("› "), p.input.Line(room*rows, true)
	for ; rest != nil && len(p.lines) < rows; lead = widget.Gap(2) {
		var row line
		row, rest = rest.Split(room)
		p.lines = append(p.lines, append(line{lead}, row...))
	}
	if p.explain != nil {
		p.lines = append(p.lines, append(line{widget.Gap(2)}, p.explain(p.input.Value())...).Wrap(cells, 2)...)
	}
	first := max(0, p.offer-maxCompletions+1)
	shown := p.offers[first:min(len(p.offers), first+maxCompletions)]
	columns := widget.Columns{{Width: widget.Widest(shown, cells*2/3, func(c completion) string { return c.label })}, {Width: widget.Rest}}
	for i, offer := range shown {
		mark, ink := widget.Gap(2), widget.Slot
		if first+i == p.offer {
			mark, ink = widget.Accent.Of("▸ "), widget.Accent|widget.Bold
		}
		p.lines = append(p.lines, append(line{mark}, columns.Row(line{styled(ink, offer.label)}, line{muted(offer.note)})...))
	}
	p.area = body.CutTop(len(p.lines) + 2)
}

func (p *prompt) draw(c *widget.Canvas) {
	c.Dim(p.app.chrome.body)
	drawBox(c, p.area, p.title, p.lines)
}
