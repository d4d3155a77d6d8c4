package tui

import (
	"cmp"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/habits"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
)

func (a *app) selectionBindings() []screen.Binding {
	s := a.Top().Selected()
	needs := func(holds bool, reason string) func() string {
		return func() string { return cmp.Or(a.LacksSource(), screen.Unless(holds, reason)) }
	}
	traced := func() string {
		return screen.Unless(s.Trace.ID != "", "The selection has no trace id; i looks one up.")
	}
	valued := needs(s.Valued, "Select a field's value first.")
	return []screen.Binding{
		{Keys: "t", Help: "Trace: the request as a waterfall", Label: screen.LabelIf(!on[*requests.Trace](a.Context) && s.Kind != "trace", "trace"), Essential: true, Run: func() { requests.OpenTrace(a.Context, s) }, Lacks: traced},
		{Keys: "c", Help: "Context: the lines around the event", Label: screen.LabelIf(s.Kind != "pattern", "context"), Run: func() { a.Push(events.NewAround(a.Context, *s.Event)) },
			Lacks: needs(s.Event != nil && !s.Event.Time.IsZero(), "Select an event that has a time.")},
		{Keys: "+ =", Help: "Filter in: keep the events with this value", Label: "filter in", Essential: true, Run: func() { scoping.Narrow(a.Context, s.Field, "=", s.Value) }, Lacks: valued},
		{Keys: "-", Help: "Filter out: drop the events with this value", Label: "out", Essential: true, Run: func() { scoping.Narrow(a.Context, s.Field, "!=", s.Value) }, Lacks: valued},
		{Keys: "b", Help: "Break down by this field, or the pattern by a field", Label: screen.LabelIf(s.Field != "", "break down"), Run: func() { counts.BreakDown(a.Context, s) }, Lacks: a.LacksSource},
		{Keys: "d", Help: "Differences: what sets the selected events apart from the others", Label: screen.LabelIf(s.Comparison != nil, "compare"), Essential: true,
			Run: func() { counts.Compare(a.Context, s) }, Lacks: a.LacksSource},
		{Keys: "N", Help: "Noise: mute the pattern on this source for good", Label: screen.LabelIf(s.Kind == "pattern", "mute"), Run: func() { habits.Mute(a.Context, s) },
			Lacks: needs(s.Pattern != "" && s.Kind != "lead", "Select a pattern first; a lead cannot be muted.")},
		{Keys: "V", Help: "Values: the most common in each slot of the pattern", Label: screen.LabelIf(!on[*events.Event](a.Context), "values"), Run: func() { a.Push(counts.NewSlots(a.Context, s.Scope, s.Pattern)) },
			Lacks: needs(s.Pattern != "", "Select a pattern first.")},
	}
}
