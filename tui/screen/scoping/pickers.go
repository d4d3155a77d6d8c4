package scoping

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

func pickService(ui *screen.Context) {
	in := ui.Owner().Scope
	use := func(service string) { ui.ChangeScope(func(s *query.Scope) { s.Service = query.JoinNames(service) }) }
	choices := []widget.Choice{{Label: "All services", Pick: func() { use("") }}}
	p := dialog.Pick(ui, "Service", choices)
	p.Other = func(typed string) widget.Choice { return dialog.Named(typed, "as typed", use) }
	// Every level is counted, so that a service with no errors is offered too.
	input := core.AggregateInput{Scope: in.Pinned(), GroupBy: string(logs.RoleService), Limit: screen.MaxGroups}
	input.Service, input.Level, input.Pattern = "", "", ""
	screen.Run(ui, &p.Request, core.Aggregate, input, func(result *core.AggregateResult) {
		for _, g := range result.Groups {
			choices = append(choices, dialog.Named(g.Key, doc.Counted(g.Count, "line"), use))
		}
		p.SetChoices(choices)
		if p.Select(in.Service); result.OtherEvents > 0 {
			p.NoteCut(len(result.Groups))
		}
	})
}

func pickLevel(ui *screen.Context) {
	var choices []widget.Choice
	add := func(level, note string) {
		choices = append(choices, widget.Choice{Label: level, Note: note, Pick: func() { ui.ChangeScope(func(s *query.Scope) { s.Level = level }) }})
	}
	for _, level := range slices.Backward(logs.Levels[1:]) {
		add(string(level), "and worse")
	}
	add(query.AllLevels, "also lines that state none")
	dialog.Pick(ui, "Level", choices).Select(cmp.Or(ui.Owner().Scope.Pinned().Level, query.AllLevels))
}
