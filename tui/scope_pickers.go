package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (a *app) pickService() {
	in := a.owner().scope
	use := func(service string) { a.changeScope(func(s *core.Scope) { s.Service = service }) }
	choices := []widget.Choice{{Label: "All services", Pick: func() { use("") }}}
	p := a.pick("Service", choices)
	p.Other = func(typed string) widget.Choice { return named(typed, "as typed", use) }
	// Every level is counted, so that a service with no errors is offered too.
	input := core.AggregateInput{Scope: in.pinned(), GroupBy: string(logs.RoleService), Limit: maxGroups}
	input.Service, input.Level, input.Pattern = "", "", ""
	run(a, &p.request, core.Aggregate, input, func(result *core.AggregateResult) {
		for _, g := range result.Groups {
			choices = append(choices, named(g.Key, doc.Counted(g.Count, "line"), use))
		}
		p.SetChoices(choices)
		if p.Select(in.Service); result.OtherEvents > 0 {
			p.noteCut(len(result.Groups))
		}
	})
}

func (a *app) pickLevel() {
	var choices []widget.Choice
	add := func(level, note string) {
		choices = append(choices, widget.Choice{Label: level, Note: note, Pick: func() { a.changeScope(func(s *core.Scope) { s.Level = level }) }})
	}
	for _, level := range slices.Backward(logs.Levels[1:]) {
		add(string(level), "and worse")
	}
	add(core.AllLevels, "also lines that state none")
	a.pick("Level", choices).Select(cmp.Or(a.owner().scope.pinned().Level, core.AllLevels))
}

func (a *app) pickIndex() {
	p := a.pickAmong(nil, a.useIndex)
	run(a, &p.request, core.Indices, core.IndicesInput{Source: a.owner().scope.Source, Limit: maxIndices}, func(result *core.IndicesResult) {
		if p.SetChoices(indexChoices(result.Indices, a.useIndex)); result.Truncated {
			p.noteCut(result.Returned)
		}
	})
}

// pickAmong offers indices, and takes any name or wildcard that is typed.
func (a *app) pickAmong(all []logs.Index, picked func(name string)) *picker {
	p := a.pick("Index", indexChoices(all, picked))
	p.Other = func(typed string) widget.Choice { return named(typed, "as typed; * is a wildcard", picked) }
	return p
}

func indexChoices(all []logs.Index, picked func(name string)) []widget.Choice {
	var choices []widget.Choice
	for _, family := range families(all) {
		choices = append(choices, named(family, "all of them", picked))
	}
	for _, index := range all {
		note := index.Kind
		if index.Documents != nil {
			note = doc.Counted(*index.Documents, "document")
		}
		choices = append(choices, named(index.Name, note, picked))
	}
	return choices
}

// named is the choice of a name that may come from a log.
func named(name, note string, picked func(name string)) widget.Choice {
	return widget.Choice{Label: doc.OneLine(name), Note: note, Pick: func() { picked(name) }}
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

// useIndex leads back to the first screen, as a pattern of one index means nothing in another.
func (a *app) useIndex(name string) {
	a.popTo(1)
	a.changeScope(func(s *core.Scope) { s.Index = name })
}

// pickField offers the fields that fit, and takes any name that is typed.
func (a *app) pickField(title string, fits func(logs.FieldType) bool, picked func(field string)) {
	p := a.pick(title, nil)
	p.Other = func(typed string) widget.Choice { return named(typed, "as typed", picked) }
	a.withFields(func() {
		var choices []widget.Choice
		for _, f := range a.schema.fields {
			if fits(f) {
				choices = append(choices, named(f.Path, f.Type, picked))
			}
		}
		p.SetChoices(choices)
	})
}
