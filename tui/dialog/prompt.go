package dialog

import (
	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const maxCompletions = 8

// Prompt is a bar for one line of text, with completion and history.
type Prompt struct {
	ui    *screen.Context
	title string
	Input *widget.Input
	// Explain says, under the text, how it will be read.
	Explain func(text string) line
	// Complete offers replacements for the text before the cursor.
	Complete func(before string) []Completion
	Submit   func(text string)
	// More holds keys of this prompt alone.
	More []screen.Binding
	// History names the list that the arrow keys recall from; empty for none.
	History string

	offers []Completion
	// offer is the completion that Tab put in, or -1 while the user types.
	offer int
	// recalled counts the steps back into history, and draft is the text before the first.
	recalled int
	draft    string
	area     widget.Rect
	lines    []line
}

// Completion is one offer. Replacement takes the place of the text before the cursor.
type Completion struct{ Label, Note, Replacement string }

// NewPrompt opens a text bar, and hands submit the text on Enter.
func NewPrompt(ui *screen.Context, title, text string, submit func(string)) *Prompt {
	p := &Prompt{ui: ui, title: title, Input: widget.NewInput(text), Submit: submit, offer: -1}
	ui.Overlay = p
	return p
}

// Bindings implements screen.Overlay.
func (p *Prompt) Bindings() []screen.Binding {
	offered := func() string { return screen.Unless(len(p.offers) > 0, "There is nothing to complete.") }
	remembers := func() string {
		return screen.Unless(len(p.ui.History.Of(p.History)) > 0, "Nothing was entered before.")
	}
	return append([]screen.Binding{
		{Keys: "enter", Help: "Apply", Label: "apply", Run: p.apply},
		{Keys: "tab ctrl+n", Help: "Complete, or take the next completion", Label: "complete", Run: func() { p.cycle(1) }, Lacks: offered},
		{Keys: "shift+tab ctrl+p", Help: "Take the previous completion", Run: func() { p.cycle(-1) }, Lacks: offered},
		{Keys: "up", Help: "Earlier entry", Label: "history", Run: func() { p.recall(1) }, Lacks: remembers},
		{Keys: "down", Help: "Later entry", Run: func() { p.recall(-1) }, Lacks: remembers},
		{Keys: "ctrl+u", Help: "Clear the text", Label: "clear", Run: func() { p.set("") }},
		{Keys: "esc", Help: "Cancel", Label: "cancel", Run: func() { p.ui.Overlay = nil }},
	}, p.More...)
}

func (p *Prompt) apply() {
	p.ui.Overlay = nil
	p.ui.Remember(p.History, p.Input.Value())
	p.Submit(p.Input.Value())
}

func (p *Prompt) set(text string) {
	p.Input.Set(text)
	p.offer = -1
}

func (p *Prompt) cycle(by int) {
	p.offer = (max(p.offer, min(-by, 0)) + by + len(p.offers)) % len(p.offers)
	p.Input.ReplaceBefore(p.offers[p.offer].Replacement)
	if len(p.offers) == 1 {
		// With nothing to cycle through, what follows can be completed at once.
		p.offer = -1
	}
}

func (p *Prompt) recall(by int) {
	entries := p.ui.History.Of(p.History)
	if p.recalled == 0 {
		p.draft = p.Input.Value()
	}
	p.recalled = widget.Clamp(p.recalled+by, 0, len(entries))
	if p.recalled == 0 {
		p.set(p.draft)
	} else {
		p.set(entries[len(entries)-p.recalled])
	}
}

// Typed implements screen.Overlay.
func (p *Prompt) Typed(key tea.KeyMsg) {
	p.Input.Key(key)
	p.offer = -1
}

// Mouse implements screen.Overlay.
func (p *Prompt) Mouse(msg tea.MouseMsg) {
	if Clicked(msg) && !p.area.Contains(msg.X, msg.Y) {
		p.ui.Overlay = nil
	}
}

// Place implements screen.Overlay.
func (p *Prompt) Place(body widget.Rect) {
	if before, _ := p.Input.Around(); p.offer < 0 && p.Complete != nil {
		p.offers = p.Complete(before)
	}
	cells := body.W - widget.Padding
	// Long text takes several rows, as it is to be read before it is sent.
	room, rows := max(cells-2, 2), max(body.H/3, 1)
	p.lines = nil
	lead, rest := (widget.Accent | widget.Bold).Of("› "), p.Input.Line(room*rows, true)
	for ; rest != nil && len(p.lines) < rows; lead = widget.Gap(2) {
		var row line
		row, rest = rest.Split(room)
		p.lines = append(p.lines, append(line{lead}, row...))
	}
	if p.Explain != nil {
		p.lines = append(p.lines, append(line{widget.Gap(2)}, p.Explain(p.Input.Value())...).Wrap(cells, 2)...)
	}
	first := max(0, p.offer-maxCompletions+1)
	shown := p.offers[first:min(len(p.offers), first+maxCompletions)]
	columns := widget.Columns{{Width: widget.Widest(shown, cells*2/3, func(c Completion) string { return c.Label })}, {Width: widget.Rest}}
	for i, offer := range shown {
		mark, ink := widget.Gap(2), widget.Slot
		if first+i == p.offer {
			mark, ink = widget.Accent.Of("▸ "), widget.Accent|widget.Bold
		}
		p.lines = append(p.lines, append(line{mark}, columns.Row(line{show.Styled(ink, offer.Label)}, line{show.Muted(offer.Note)})...))
	}
	p.area = body.CutTop(len(p.lines) + 2)
}

// Draw implements screen.Overlay.
func (p *Prompt) Draw(c *widget.Canvas) {
	c.Dim(p.ui.Body)
	drawBox(c, p.area, p.title, p.lines)
}
