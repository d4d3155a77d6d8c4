package scoping

import (
	"cmp"
	"slices"
	"strings"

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

// PickIndex offers the source's indices.
func PickIndex(ui *screen.Context) {
	p := PickAmong(ui, nil, func(name string) { UseIndex(ui, name) })
	screen.Run(ui, &p.Request, core.Indices, core.IndicesInput{Source: ui.Owner().Scope.Source, Limit: screen.MaxIndices}, func(result *core.IndicesResult) {
		if p.SetChoices(indexChoices(result.Indices, func(name string) { UseIndex(ui, name) })); result.Truncated {
			p.NoteCut(result.Returned)
		}
	})
}

// PickAmong offers indices, and takes any name or wildcard that is typed.
func PickAmong(ui *screen.Context, all []logs.Index, picked func(name string)) *dialog.Picker {
	p := dialog.Pick(ui, "Index", indexChoices(all, picked))
	p.Other = func(typed string) widget.Choice { return dialog.Named(typed, "as typed; * is a wildcard", picked) }
	return p
}

func indexChoices(all []logs.Index, picked func(name string)) []widget.Choice {
	var choices []widget.Choice
	for _, family := range families(all) {
		choices = append(choices, dialog.Named(family, "all of them", picked))
	}
	for _, index := range all {
		note := index.Kind
		if index.Documents != nil {
			note = doc.Counted(*index.Documents, "document")
		}
		choices = append(choices, dialog.Named(index.Name, note, picked))
	}
	return choices
}

// families gives a wildcard for each run of indices that differ only in a date or a number.
func families(all []logs.Index) []string {
	var wildcards []string
	stem := func(name string) string {
		cut := strings.LastIndexAny(strings.TrimRight(name, "0123456789."), "-_")
		if cut < 0 || strings.Trim(name[cut+1:], "0123456789.") != "" {
			return ""
		}
		return name[:cut+1]
	}
	for i := 1; i < len(all); i++ {
		if s := stem(all[i].Name); s != "" && s == stem(all[i-1].Name) {
			wildcards = append(wildcards, s+"*")
		}
	}
	return slices.Compact(wildcards)
}

// UseIndex leads back to the first screen, as a pattern of one index means nothing in another.
func UseIndex(ui *screen.Context, name string) {
	ui.PopTo(1)
	ui.ChangeScope(func(s *query.Scope) { s.Index = name })
}
