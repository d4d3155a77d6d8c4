package tui

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/tui/widget"
)

// help lists the keys of the screen from which it was opened.
type help struct {
	page
	groups []group
	text   widget.Pane
}

func (a *app) openHelp() {
	h := &help{groups: a.groups()}
	// What can run is a fact about that screen, so it is settled before this one covers it.
	for _, g := range h.groups {
		for i, b := range g.bindings {
			reason := b.reason()
			g.bindings[i].lacks = func() string { return reason }
		}
	}
	h.text.Title, h.text.Prose, h.text.Note = "Keys", true, line{muted("faint: not possible on that screen now")}
	h.page = a.newPage("Help", a.page().scope, &h.text)
	a.visit(h)
}

func (h *help) load() {}

func (h *help) bindings() []binding {
	return []binding{{keys: "q ?", help: "Close the help", run: h.app.back}}
}

// signs explains the marks on screen, in the shape of keys that do nothing.
func signs() group {
	return group{"Signs", []binding{
		{keys: "NEW #2", help: "Not in the baseline; the second to appear"},
		{keys: "↑ ×8", help: "Eight times its usual rate"},
		{keys: "QUIET 0/63", help: "Stopped or fell: events seen, and expected"},
		{keys: "▲", help: "The onset; beside a line, a warning"},
		{keys: "◆ ◇", help: "A trace with its lines; one not read yet"},
		{keys: "api+", help: "Other services log this pattern too"},
		{keys: "~", help: "An estimate"},
		{keys: "!2 PARTIAL", help: "Two warnings; something was left out"},
	}}
}

// layout deals the groups into as many columns as fit, each to the shortest.
func (h *help) layout(body widget.Rect) {
	const columnWidth, keysWidth = 62, 16
	cells := body.W - widget.Padding
	columns := make([][]line, max(cells/columnWidth, 1))
	width := cells/len(columns) - when(len(columns) > 1, 2)
	for _, g := range slices.Insert(slices.Clone(h.groups), 1, signs()) {
		if len(g.bindings) == 0 {
			continue
		}
		lengths := make([]int, len(columns))
		for i := range columns {
			lengths[i] = len(columns[i])
		}
		column := &columns[slices.Index(lengths, slices.Min(lengths))]
		*column = append(*column, line{(widget.Warning | widget.Bold).Of(g.name)})
		for _, b := range g.bindings {
			keys, words := widget.Accent|widget.Bold, widget.Text
			if b.reason() != "" {
				keys, words = widget.Muted, widget.Muted
			}
			spelt := b.spelt()
			if len(spelt) == 0 {
				spelt = []string{":"}
			}
			row := widget.Columns{{Width: keysWidth - 2}, {Width: widget.Rest}}.Row(line{keys.Of(strings.Join(spelt[:min(len(spelt), 2)], " "))}, line{styled(words, b.help)})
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

// openPalette offers every action that can run on this screen.
func (a *app) openPalette() {
	var choices []widget.Choice
	for _, b := range flatten(a.groups()) {
		if b.reason() == "" && !b.takes(":") {
			choices = append(choices, widget.Choice{Label: b.help, Note: strings.Join(b.spelt()[:min(len(b.spelt()), 1)], ""), Pick: b.run})
		}
	}
	a.pick("Commands", choices)
}
