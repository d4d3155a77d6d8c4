package widget

import (
	"slices"
	"strings"
	"unicode"

	tea "github.com/charmbracelet/bubbletea"
)

// Choice is one row of a Picker.
type Choice struct {
	Label string
	// Note is set against the right edge.
	Note string
	Pick func()
}

// Picker is a list that narrows as one types.
type Picker struct {
	Title string
	// Status stands in the frame while the list is loading or could not be had.
	Status Line
	// Other, if set, turns the typed text into one more choice.
	Other func(typed string) Choice

	input      *Input
	all, shown []Choice
	pane       Pane
}

// NewPicker returns a picker with its first choice selected.
func NewPicker(title string, choices []Choice) *Picker {
	p := &Picker{Title: title, input: NewInput("")}
	p.input.Placeholder = "type to narrow"
	p.SetChoices(choices)
	return p
}

// SetChoices replaces the list and keeps what was typed.
func (p *Picker) SetChoices(choices []Choice) {
	p.all = choices
	p.narrow()
}

// Select moves to the choice with this label, if there is one.
func (p *Picker) Select(label string) {
	p.pane.Cursor = max(0, slices.IndexFunc(p.shown, func(c Choice) bool { return c.Label == label }))
}

// Selected is the choice under the cursor.
func (p *Picker) Selected() (choice Choice, ok bool) {
	if len(p.shown) == 0 {
		return Choice{}, false
	}
	return p.shown[p.pane.Cursor], true
}

// Pane is the list, for the mouse.
func (p *Picker) Pane() *Pane { return &p.pane }

// Key turns the page or edits the typed text.
func (p *Picker) Key(key tea.KeyMsg) {
	switch key.Type {
	case tea.KeyPgUp:
		p.pane.Move(-p.pane.Page())
	case tea.KeyPgDown:
		p.pane.Move(p.pane.Page())
	default:
		p.input.Key(key)
		p.narrow()
	}
}

func (p *Picker) narrow() {
	typed := strings.TrimSpace(p.input.Value())
	p.shown = Matching(p.all, typed, func(c Choice) string { return c.Label })
	if p.Other != nil && typed != "" && !slices.ContainsFunc(p.shown, func(c Choice) bool { return c.Label == typed }) {
		// A number is meant as typed: 2h is no search for 12h.
		named := func(c Choice) bool { return slices.Contains(strings.Fields(c.Label), typed) }
		at := len(p.shown)
		if unicode.IsDigit(rune(typed[0])) && !slices.ContainsFunc(p.shown, named) {
			at = 0
		}
		p.shown = slices.Insert(p.shown, at, p.Other(typed))
	}
	p.pane.Count = len(p.shown)
	p.pane.Rewind()
}

// Matching keeps the items whose text holds every typed word in any letter
// case. Those that equal the typed text come first, then those that begin with it.
func Matching[T any](items []T, typed string, text func(T) string) []T {
	typed = strings.ToLower(typed)
	words := strings.Fields(typed)
	var equal, beginning, others []T
	for _, item := range items {
		switch lower := strings.ToLower(text(item)); {
		case lower == typed:
			equal = append(equal, item)
		case strings.HasPrefix(lower, typed):
			beginning = append(beginning, item)
		case !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(lower, word) }):
			others = append(others, item)
		}
	}
	return slices.Concat(equal, beginning, others)
}

// Place puts the picker over a screen. Its top stays put while the list narrows.
func (p *Picker) Place(screen Rect) {
	const chrome = 3
	width := 8 + Widest(p.all, screen.W, func(c Choice) string { return c.Label + c.Note })
	tallest := Clamp(len(p.all)+1, 3, max(screen.H*2/3, 12)) + chrome
	box := screen.Center(Clamp(width, 52, min(screen.W-4, 110)), tallest)
	box.H = min(box.H, max(len(p.shown), 2)+chrome)
	cells := box.W - Padding
	p.pane.Title = p.Title
	p.pane.Header = append(Line{(Accent | Bold).Of("› ")}, p.input.Line(cells-2, true)...)
	p.pane.Note = p.Status.Truncate(cells - Width(p.Title) - Padding - 1)
	p.pane.Row = func(i int) Line {
		note := Line{Muted.Of(p.shown[i].Note)}.Truncate(max(cells/2, cells-Width(p.shown[i].Label)-gutter))
		label := Line{Text.Of(p.shown[i].Label)}.Truncate(cells - note.Width() - 1)
		return append(append(label, Gap(cells-label.Width()-note.Width())), note...)
	}
	p.pane.Place(box)
}

// Draw draws the picker where it was placed.
func (p *Picker) Draw(c *Canvas) {
	c.Clear(p.pane.area)
	p.pane.Draw(c, true)
	if inside := p.pane.area.Inset(Padding/2, 1); p.pane.Count == 0 {
		c.Print(inside.CutTop(1), p.pane.Header)
		if p.Status == nil {
			c.Print(inside, Line{Muted.Of("Nothing matches")})
		}
	}
}
