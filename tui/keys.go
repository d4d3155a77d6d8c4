package tui

import (
	"math"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
)

// groups lists the bindings of the top screen in the order in which they get a
// key. The last group holds the footer's right end.
func (a *app) groups() []group {
	return append([]group{{a.page().kind, a.top().bindings()}}, a.sharedGroups()...)
}

func (a *app) sharedGroups() []group {
	return []group{
		{"Selection", a.selectionBindings()},
		{"Scope", append(a.scopeBindings(), a.timeBindings()...)},
		{"Hand over", a.handOverBindings()},
		{"Tools", append(a.toolBindings(), a.webBindings()...)},
		{"Moving", a.movingBindings()},
		{"General", a.generalBindings()},
	}
}

func (a *app) movingBindings() []binding {
	p := a.page()
	hasPanes := func() string { return unless(len(p.panes) > 0, "There is nothing to move through.") }
	several := func() string { return unless(len(p.panes) > 1, "This screen has one pane.") }
	move := func(rows int) func() { return func() { p.focused().Move(rows) } }
	turn := func(pages int) func() { return func() { p.focused().Move(pages * p.focused().Page()) } }
	pan := func(cells int) func() { return func() { p.focused().Pan(cells) } }
	cycle := func(by int) func() { return func() { p.focus = (p.focus + by + len(p.panes)) % len(p.panes) } }
	bindings := []binding{
		{keys: "down j", help: "Down", run: move(1), lacks: hasPanes},
		{keys: "up k", help: "Up", run: move(-1), lacks: hasPanes},
		{keys: "pgdown ctrl+d ctrl+f", help: "Page down", run: turn(1), lacks: hasPanes},
		{keys: "pgup ctrl+u ctrl+b", help: "Page up", run: turn(-1), lacks: hasPanes},
		{keys: "home g", help: "First row", run: move(math.MinInt32), lacks: hasPanes},
		{keys: "end G", help: "Last row", run: move(math.MaxInt32 / 2), lacks: hasPanes},
		{keys: "right l", help: "Scroll right", run: pan(20), lacks: hasPanes},
		{keys: "left h", help: "Scroll left", run: pan(-20), lacks: hasPanes},
		{keys: "tab", help: "Next pane", label: "pane", run: cycle(1), lacks: several},
		{keys: "shift+tab", help: "Previous pane", run: cycle(-1), lacks: several},
		{keys: "m", help: "Maximize the pane, or restore it", run: func() { p.maximized = !p.maximized }, lacks: hasPanes},
	}
	for i, pane := range p.panes {
		if pane.Key != "" {
			bindings = append(bindings, binding{keys: strconv.Itoa(i + 1), help: "Go to " + pane.Title, run: func() { p.focus = i }})
		}
	}
	return bindings
}

func (a *app) toolBindings() []binding {
	visit := func(open func() screen) func() { return func() { a.visit(open()) } }
	return []binding{
		{keys: "a", help: "Lines: every line in the scope", run: func() { a.push(a.newLines(a.owner().scope, "")) }, lacks: a.lacksSource},
		{keys: "A", help: "Patterns of every level", run: func() { a.visit(a.newCensus(a.owner().scope.branch(func(s *core.Scope) { s.Level = "" }))) }, lacks: a.lacksSource},
		{keys: "B", help: "Aggregate: break down by any field", run: func() { a.pickBreakdown(a.owner().scope, "") }, lacks: a.lacksSource},
		{keys: "i", help: "Look up a trace by its id", run: a.promptTrace, lacks: a.lacksSource},
		{keys: "Q", help: "Raw query in the cluster's own language", run: a.promptQuery, lacks: a.lacksCluster},
		{keys: "M", help: "Mapping: fields and their roles", run: visit(a.newMapping), lacks: a.lacksSource},
		{keys: "D", help: "Indices or files of the source", run: visit(a.newIndices), lacks: a.lacksSource},
		{keys: "H", help: "Status and health of the source", run: visit(a.newStatus), lacks: a.lacksSource},
		{help: "Doctor: check the configuration, the login and the fields", run: visit(a.newDoctor)},
		{keys: "W", help: "World state: status APIs, their history and diffs", run: visit(a.newEndpoints)},
	}
}

func (a *app) generalBindings() []binding {
	p := a.page()
	nested := len(a.stack) > 1 || p.maximized
	return append(a.tour.bindings(a), []binding{
		{keys: "esc backspace", help: "Cancel, or go back one step", label: labelIf(nested, "back"), run: a.back},
		{keys: "r ctrl+r", help: "Refresh, or try again", run: func() { p.reload(a.top()) }},
		{keys: "!", help: "Read the warnings", label: labelIf(!p.answer.partial && !on[*report](a), "warnings"), run: func() { a.visit(a.newWarnings()) },
			lacks: func() string { return unless(len(p.answer.warnings) > 0, "This answer has no warnings.") }},
		{keys: "ctrl+t", help: "Switch the theme", run: a.pickTheme},
		{keys: "ctrl+z", help: "Suspend to the shell", run: func() { a.queue(tea.Suspend) }},
		{keys: ":", help: "Command palette", label: "commands", run: a.openPalette},
		{keys: "?", help: "Help", label: "help", run: a.openHelp},
		{keys: "q ctrl+c", help: "Quit", label: labelIf(!nested, "quit"), run: a.quitSafely},
	}...)
}
