// Package scoping holds the keys and dialogs that change the scope.
package scoping

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Bindings filter the scope, and pick its service, level and index.
func Bindings(ui *screen.Context) []screen.Binding {
	return []screen.Binding{
		{Keys: "/", Help: "Filter by words, fields or DQL", Label: screen.LabelIf(ui.Page().Scoped, "filter"), Essential: true, Run: func() { PromptFilter(ui) }, Lacks: ui.LacksSource},
		{Keys: "T", Help: "Time: presets, or a range of your own", Label: screen.LabelIf(ui.Page().Scoped, "time"), Run: func() { pickTime(ui) }, Lacks: ui.LacksSource},
		{Keys: "x", Help: "Clear the filters", Run: func() { clearFilters(ui) },
			Lacks: func() string {
				return cmp.Or(ui.LacksSource(), screen.Unless(len(ui.Owner().Scope.Filters()) > 0, "No filter is set."))
			}},
		{Keys: "u", Help: "Undo the last change of scope", Run: func() { ui.PopTo(ui.OwnerDepth()); ui.Page().Scope.Undo() },
			Lacks: func() string { return screen.Unless(len(ui.Owner().Scope.Earlier) > 0, "The scope was not changed.") }},
		{Keys: "s", Help: "Pick the service", Run: func() { pickService(ui) }, Lacks: ui.LacksSource},
		{Keys: "L", Help: "Pick the level", Run: func() { pickLevel(ui) }, Lacks: ui.LacksSource},
		{Keys: "I", Help: "Pick the index", Run: func() { PickIndex(ui) }, Lacks: ui.LacksCluster},
	}
}

func clearFilters(ui *screen.Context) {
	ui.ChangeScope(func(s *query.Scope) { s.Service, s.Query, s.DQL, s.Where, s.Pattern = "", "", "", nil, "" })
}

// Narrow adds a condition to the scope, in place of its opposite.
func Narrow(ui *screen.Context, field, op, value string) {
	condition := query.Condition{Field: field, Op: op, Value: value}
	ui.ChangeScope(func(s *query.Scope) {
		s.Where = append(slices.DeleteFunc(s.Where, func(where string) bool {
			old, err := query.ParseCondition(where)
			return err == nil && old.Field == field && old.Value == value
		}), condition.String())
	})
}

type line = widget.Line
