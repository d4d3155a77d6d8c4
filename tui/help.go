package tui

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/habits"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// help lists the keys of the screen from which it was opened.
type help struct {
	screen.Page
	groups []screen.Group
	text   widget.Pane
}

func (a *app) openHelp() {
	h := &help{groups: a.groups()}
	// What can run is a fact about that screen, so it is settled before this one covers it.
	for _, g := range h.groups {
		for i, b := range g.Bindings {
			reason := b.Reason()
			g.Bindings[i].Lacks = func() string { return reason }
		}
	}
	h.text.Title, h.text.Prose, h.text.Note = "Keys", true, line{show.Muted("faint: not possible on that screen now")}
	h.Page = a.NewPage("Help", a.Page().Scope, &h.text)
	a.Visit(h)
}

func (h *help) Load() {}

func (h *help) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "q ?", Help: "Close the help", Run: h.UI.Back}}
}

// signs explains the marks on screen, in the shape of keys that do nothing.
func signs() screen.Group {
	return screen.Group{Name: "Signs", Bindings: []screen.Binding{
		{Keys: "NEW #2", Help: "Not in the baseline; the second to appear"},
		{Keys: "↑ ×8", Help: "Eight times its usual rate"},
		{Keys: "QUIET 0/63", Help: "Stopped or fell: events seen, and expected"},
		{Keys: "▲", Help: "The onset; beside a line, a warning"},
		{Keys: "▼", Help: "When the lead was over"},
		{Keys: "↻ Δ", Help: "A restart; a release or a state change"},
		{Keys: "↳", Help: "A change that is part of the lead above"},
		{Keys: "◆ ◇", Help: "A trace with its lines; one not read yet"},
		{Keys: "▇▇ ──", Help: "A span on the critical path; one off it"},
		{Keys: "⇢ ?", Help: "Not waited for, or inferred; parent missing"},
		{Keys: "api+", Help: "Other services log this pattern too"},
		{Keys: "~", Help: "An estimate"},
		{Keys: "!2 PARTIAL", Help: "Two warnings; something was left out"},
	}}
}

// Layout deals the groups into as many columns as fit, each to the shortest.
func (h *help) Layout(body widget.Rect) {
	const columnWidth, keysWidth = 62, 16
	cells := body.W - widget.Padding
	columns := make([][]line, max(cells/columnWidth, 1))
	width := cells/len(columns) - widget.When(len(columns) > 1, 2)
	for _, g := range slices.Insert(slices.Clone(h.groups), 1, signs()) {
		if len(g.Bindings) == 0 {
			continue
		}
		lengths := make([]int, len(columns))
		for i := range columns {
			lengths[i] = len(columns[i])
		}
		column := &columns[slices.Index(lengths, slices.Min(lengths))]
		*column = append(*column, line{(widget.Warning | widget.Bold).Of(g.Name)})
		for _, b := range g.Bindings {
			keys, words := widget.Accent|widget.Bold, widget.Text
			if b.Reason() != "" {
				keys, words = widget.Muted, widget.Muted
			}
			spelt := b.Spelt()
			if len(spelt) == 0 {
				spelt = []string{":"}
			}
			row := widget.Columns{{Width: keysWidth - 2}, {Width: widget.Rest}}.Row(line{keys.Of(strings.Join(spelt[:min(len(spelt), 2)], " "))}, line{show.Styled(words, b.Help)})
			*column = append(*column, row.Wrap(width, keysWidth)...)
		}
		*column = append(*column, nil)
	}
	h.text.SetLines(sideBySide(columns, width))
	h.text.Place(body)
}

func sideBySide(columns [][]line, width int) []line {
	var rows []line
	for c, column := range columns {
		for r, text := range column {
			if r == len(rows) {
				rows = append(rows, nil)
			}
			rows[r] = append(append(rows[r], widget.Gap(c*(width+2)-rows[r].Width())), text...)
		}
	}
	return rows
}

// openPalette offers every action that can run on this screen, and the saved views.
func (a *app) openPalette() {
	var choices []widget.Choice
	for _, b := range screen.Flatten(a.groups()) {
		if b.Reason() == "" && !b.Takes(":") {
			choices = append(choices, widget.Choice{Label: b.Help, Note: strings.Join(b.Spelt()[:min(len(b.Spelt()), 1)], ""), Pick: b.Run})
		}
	}
	p := dialog.Pick(a.Context, "Commands", choices)
	habits.Views(a.Context, &p.Request, func(_ []prefs.View, views []widget.Choice) {
		if len(views) > 0 {
			p.SetChoices(append(views, choices...))
		}
	})
}
