package tui

import (
	"math"
	"slices"
	"strconv"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/habits"
	"github.com/searchops-dev/searchops/tui/screen/handover"
	"github.com/searchops-dev/searchops/tui/screen/report"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
	"github.com/searchops-dev/searchops/tui/screen/sources"
	"github.com/searchops-dev/searchops/tui/screen/statusapi"
	"github.com/searchops-dev/searchops/tui/screen/web"
)

// groups lists the bindings of the top screen in the order in which they get a
// key. The last group holds the footer's right end.
func (a *app) groups() []screen.Group {
	return append([]screen.Group{{Name: a.Page().Kind, Bindings: a.Top().Bindings()}}, a.sharedGroups()...)
}

func (a *app) sharedGroups() []screen.Group {
	return []screen.Group{
		{Name: "Selection", Bindings: a.selectionBindings()},
		{Name: "Scope", Bindings: slices.Concat(scoping.Bindings(a.Context), sources.Bindings(a.Context), scoping.TimeBindings(a.Context))},
		{Name: "Habits", Bindings: habits.Bindings(a.Context)},
		{Name: "Hand over", Bindings: handover.Bindings(a.Context)},
		{Name: "Tools", Bindings: append(a.toolBindings(), web.Bindings(a.Context)...)},
		{Name: "Moving", Bindings: a.movingBindings()},
		{Name: "General", Bindings: a.generalBindings()},
	}
}

func (a *app) movingBindings() []screen.Binding {
	p := a.Page()
	hasPanes := func() string { return screen.Unless(len(p.Panes) > 0, "There is nothing to move through.") }
	several := func() string { return screen.Unless(len(p.Panes) > 1, "This screen has one pane.") }
	move := func(rows int) func() { return func() { p.Focused().Move(rows) } }
	turn := func(pages int) func() { return func() { p.Focused().Move(pages * p.Focused().Page()) } }
	pan := func(cells int) func() { return func() { p.Focused().Pan(cells) } }
	cycle := func(by int) func() { return func() { p.Focus = (p.Focus + by + len(p.Panes)) % len(p.Panes) } }
	bindings := []screen.Binding{
		{Keys: "down j", Help: "Down", Run: move(1), Lacks: hasPanes},
		{Keys: "up k", Help: "Up", Run: move(-1), Lacks: hasPanes},
		{Keys: "pgdown ctrl+d ctrl+f", Help: "Page down", Run: turn(1), Lacks: hasPanes},
		{Keys: "pgup ctrl+u ctrl+b", Help: "Page up", Run: turn(-1), Lacks: hasPanes},
		{Keys: "home g", Help: "First row", Run: move(math.MinInt32), Lacks: hasPanes},
		{Keys: "end G", Help: "Last row", Run: move(math.MaxInt32 / 2), Lacks: hasPanes},
		{Keys: "right l", Help: "Scroll right", Run: pan(20), Lacks: hasPanes},
		{Keys: "left h", Help: "Scroll left", Run: pan(-20), Lacks: hasPanes},
		{Keys: "tab", Help: "Next pane", Label: "pane", Run: cycle(1), Lacks: several},
		{Keys: "shift+tab", Help: "Previous pane", Run: cycle(-1), Lacks: several},
		{Keys: "m", Help: "Maximize the pane, or restore it", Run: func() { p.Maximized = !p.Maximized }, Lacks: hasPanes},
	}
	for i, pane := range p.Panes {
		if pane.Key != "" {
			bindings = append(bindings, screen.Binding{Keys: strconv.Itoa(i + 1), Help: "Go to " + pane.Title, Run: func() { p.Focus = i }})
		}
	}
	return bindings
}

func (a *app) toolBindings() []screen.Binding {
	visit := func(open func(*screen.Context) screen.Screen) func() { return func() { a.Visit(open(a.Context)) } }
	return []screen.Binding{
		{Keys: "a", Help: "Lines: every line in the scope", Run: func() { a.Push(events.NewLines(a.Context, a.Owner().Scope, "")) }, Lacks: a.LacksSource},
		{Keys: "A", Help: "Patterns of every level", Run: func() {
			a.Visit(counts.NewPatterns(a.Context, a.Owner().Scope.Branch(func(s *query.Scope) { s.Level = "" })))
		}, Lacks: a.LacksSource},
		{Keys: "B", Help: "Aggregate: break down by any field", Run: func() { counts.PickBreakdown(a.Context, a.Owner().Scope, "") }, Lacks: a.LacksSource},
		{Keys: "%", Help: "Percentiles: chart durations by any field", Run: func() { counts.PickDurations(a.Context, a.Owner().Scope.AnyLevel()) }, Lacks: a.LacksSource},
		{Keys: "O", Help: "Slowest events of the scope", Run: func() { a.Push(events.NewSlowest(a.Context, a.Owner().Scope.AnyLevel())) }, Lacks: a.LacksSource},
		{Keys: "R", Help: "Services: who calls whom, beside the baseline", Label: screen.LabelIf(len(a.Stack) == 1, "services"), Run: visit(requests.NewServices), Lacks: a.LacksSource},
		{Keys: "i", Help: "Look up a trace by its id", Run: func() { requests.PromptTrace(a.Context) }, Lacks: a.LacksSource},
		{Keys: "Q", Help: "Raw query in the cluster's own language", Run: func() { sources.PromptQuery(a.Context) }, Lacks: a.LacksCluster},
		{Keys: "M", Help: "Mapping: fields and their roles", Run: visit(sources.NewMapping), Lacks: a.LacksSource},
		{Keys: "D", Help: "Indices or files of the source", Run: visit(sources.NewIndices), Lacks: a.LacksSource},
		{Keys: "H", Help: "Status and health of the source", Run: visit(report.NewStatus), Lacks: a.LacksSource},
		{Help: "Doctor: check the configuration, the login and the fields", Run: visit(report.NewDoctor)},
		{Keys: "W", Help: "World state: status APIs, their history and diffs", Run: visit(statusapi.NewEndpoints)},
	}
}

func (a *app) generalBindings() []screen.Binding {
	p := a.Page()
	nested := len(a.Stack) > 1 || p.Maximized
	return append(a.tour.bindings(a), []screen.Binding{
		{Keys: "esc backspace", Help: "Cancel, or go back one step", Label: screen.LabelIf(nested, "back"), Run: a.Back},
		{Keys: "r ctrl+r", Help: "Refresh, or try again", Run: func() { p.Reload(a.Top()) }},
		{Keys: "!", Help: "Read the warnings", Label: screen.LabelIf(!p.Answer.Partial && !on[*report.Screen](a.Context), "warnings"), Run: func() { a.Visit(report.NewWarnings(a.Context)) },
			Lacks: func() string { return screen.Unless(len(p.Answer.Warnings) > 0, "This answer has no warnings.") }},
		{Keys: "ctrl+t", Help: "Switch the theme", Run: a.pickTheme},
		{Keys: "ctrl+z", Help: "Suspend to the shell", Run: func() { a.Queue(tea.Suspend) }},
		{Keys: ":", Help: "Command palette", Label: "commands", Run: a.openPalette},
		{Keys: "?", Help: "Help", Label: "help", Run: a.openHelp},
		{Keys: "q ctrl+c", Help: "Quit", Label: screen.LabelIf(!nested, "quit"), Run: func() { handover.QuitSafely(a.Context) }},
	}...)
}
