package tui

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core"
)

// owner is the nearest screen that follows a scope. Changes go to its scope, and
// lead back to it.
func (a *app) owner() *page { return a.stack[a.ownerDepth()-1].base() }

func (a *app) ownerDepth() int {
	depth := len(a.stack)
	for depth > 1 && !a.stack[depth-1].base().scoped {
		depth--
	}
	return depth
}

func (a *app) changeScope(edit func(*core.Scope)) {
	a.popTo(a.ownerDepth())
	p := a.page()
	p.scope.change(edit)
	p.live = p.live && p.scope.To == ""
}

func (a *app) lacksSource() string {
	switch p := a.owner(); {
	case p.scope.saved:
		return "This needs the package's source, which cannot be reached from here."
	case !p.scoped:
		return "Open a source first."
	}
	return ""
}

func (a *app) lacksCluster() string {
	return cmp.Or(a.lacksSource(), unless(a.owner().scope.cluster, "This needs a cluster, and the source is files."))
}

func (a *app) scopeBindings() []binding {
	return []binding{
		{keys: "/", help: "Filter by words and fields", label: labelIf(a.page().scoped, "filter"), leads: true, run: a.promptFilter, lacks: a.lacksSource},
		{keys: "T", help: "Time: presets, or a range of your own", label: labelIf(a.page().scoped, "time"), run: a.pickTime, lacks: a.lacksSource},
		{keys: "x", help: "Clear the filters", run: a.clearFilters,
			lacks: func() string {
				return cmp.Or(a.lacksSource(), unless(len(a.owner().scope.filters()) > 0, "No filter is set."))
			}},
		{keys: "u", help: "Undo the last change of scope", run: func() { a.popTo(a.ownerDepth()); a.page().scope.undo() },
			lacks: func() string { return unless(len(a.owner().scope.earlier) > 0, "The scope was not changed.") }},
		{keys: "s", help: "Pick the service", run: a.pickService, lacks: a.lacksSource},
		{keys: "L", help: "Pick the level", run: a.pickLevel, lacks: a.lacksSource},
		{keys: "I", help: "Pick the index", run: a.pickIndex, lacks: a.lacksCluster},
		{keys: "S", help: "Pick the source, or add one", run: a.pickSource},
	}
}

func (a *app) clearFilters() {
	a.changeScope(func(s *core.Scope) { s.Service, s.Query, s.Where, s.Pattern = "", "", nil, "" })
}

// narrow adds a condition to the scope, in place of its opposite.
func (a *app) narrow(field, op, value string) {
	condition := core.Condition{Field: field, Op: op, Value: value}
	a.changeScope(func(s *core.Scope) {
		s.Where = append(slices.DeleteFunc(s.Where, func(where string) bool {
			old, err := core.ParseCondition(where)
			return err == nil && old.Field == field && old.Value == value
		}), condition.String())
	})
}
