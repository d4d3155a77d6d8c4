package scoping

import (
	"path"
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

// PickIndex offers the source's indices.
func PickIndex(ui *screen.Context) {
	var all []logs.Index
	use := func(name string) { OfferSpans(ui, all, name, nil, func(name string) { UseIndex(ui, name) }) }
	p := PickAmong(ui, nil, use)
	screen.Run(ui, &p.Request, core.Indices, core.IndicesInput{Source: ui.Owner().Scope.Source, Limit: screen.MaxIndices}, func(result *core.IndicesResult) {
		all = result.Indices
		if p.SetChoices(indexChoices(all, use)); result.Truncated {
			p.NoteCut(result.Returned)
		}
	})
}

// OfferSpans asks whether to read the cluster's spans along with an index that has none
// of them, and hands on the index as it then stands. If there are none, it does not ask.
func OfferSpans(ui *screen.Context, all []logs.Index, index string, cancelled func(), use func(index string)) {
	wildcards := unreadSpans(all, index)
	if len(wildcards) == 0 {
		use(index)
		return
	}
	var choices []widget.Choice
	for _, spans := range wildcards {
		choices = append(choices, widget.Choice{Label: "Read " + doc.OneLine(spans) + " too", Note: "waterfalls and own times", Pick: func() { use(index + "," + spans) }})
	}
	choices = append(choices, widget.Choice{Label: "Only the logs", Pick: func() { use(index) }})
	dialog.Pick(ui, "This cluster has spans", choices).Cancelled = cancelled
}

// unreadSpans gives a wildcard for each family of span indices, and none if index names one already.
func unreadSpans(all []logs.Index, index string) (wildcards []string) {
	for _, listed := range all {
		if listed.Spans == "" {
			continue
		}
		for part := range strings.SplitSeq(index, ",") {
			if named, _ := path.Match(strings.TrimSpace(part), listed.Name); named {
				return nil
			}
		}
		name := listed.Name
		if stem := stemOf(name); stem != "" {
			name = stem + "*"
		}
		if !slices.Contains(wildcards, name) {
			wildcards = append(wildcards, name)
		}
	}
	return wildcards
}

// stemOf is an index's name without the date or number that ends it, or "" if none does.
func stemOf(name string) string {
	stem := strings.TrimRight(name, "0123456789.-_")
	if at := strings.IndexAny(name[len(stem):], "-_"); at >= 0 && len(stem)+at+1 < len(name) {
		return name[:len(stem)+at+1]
	}
	return ""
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
		if index.Spans != "" {
			note = "spans, " + note
		}
		choices = append(choices, dialog.Named(index.Name, note, picked))
	}
	return choices
}

// families gives a wildcard for each run of indices that differ only in a date or a number.
func families(all []logs.Index) []string {
	var wildcards []string
	for i := 1; i < len(all); i++ {
		if s := stemOf(all[i].Name); s != "" && s == stemOf(all[i-1].Name) {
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
