package widget

import (
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	"github.com/charmbracelet/bubbles/textinput"
	tea "github.com/charmbracelet/bubbletea"
)

// Input is one line of text being edited, with the keys of readline.
type Input struct {
	Placeholder string
	// Secret shows a dot for each character.
	Secret bool

	editor textinput.Model
}

// NewInput returns an input with the cursor after its text.
func NewInput(text string) *Input {
	in := &Input{editor: textinput.New()}
	in.editor.Cursor.SetMode(cursor.CursorStatic)
	in.editor.Focus()
	in.Set(text)
	return in
}

// Value is the text.
func (in *Input) Value() string { return in.editor.Value() }

// Set replaces the text and puts the cursor after it.
func (in *Input) Set(text string) {
	in.editor.SetValue(text)
	in.editor.CursorEnd()
}

// Key edits the text.
func (in *Input) Key(key tea.KeyMsg) {
	if key.Type == tea.KeyRunes && !key.Alt {
		// The editor would take the typed word "up" or "home" for the key of that name.
		key.Paste = true
	}
	in.editor, _ = in.editor.Update(key)
}

// Around gives the text before and after the cursor.
func (in *Input) Around() (before, after string) {
	runes, at := []rune(in.Value()), in.editor.Position()
	return string(runes[:at]), string(runes[at:])
}

// ReplaceBefore replaces the text before the cursor.
func (in *Input) ReplaceBefore(text string) {
	_, after := in.Around()
	in.editor.SetValue(text + after)
	in.editor.SetCursor(len([]rune(text)))
}

// Line draws the text in a width, scrolled so that the cursor shows.
func (in *Input) Line(cells int, focused bool) Line {
	before, after := in.Around()
	ink := Text
	switch {
	case before == "" && after == "":
		after, ink = in.Placeholder, Muted
	case in.Secret:
		before, after = strings.Repeat("•", len([]rune(before))), strings.Repeat("•", len([]rune(after)))
	}
	if !focused {
		return Line{ink.Of(before + after)}
	}
	under, width, rest := next(after + " ")
	head := Line{Text.Of(before)}
	if over := head.Width() + width + 2 - cells; over > 0 {
		_, head = head.Split(over + 2)
		head = append(Line{Muted.Of(ellipsis)}, head...)
	}
	return append(head, (Accent | Badge).Of(under), ink.Of(strings.TrimSuffix(rest, " ")))
}
