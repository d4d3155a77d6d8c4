package tui

import (
	"cmp"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// subject is what is selected, on any screen. Each part that it has makes some
// actions possible, which is why one key means the same everywhere.
type subject struct {
	// kind names it; text is what a copy gets; note says more in a report.
	kind, text, note string
	// pattern is a template, whose events lie in scope.
	pattern string
	scope   *scope
	event   *logs.Event
	trace   traceRef
	// field has value here, if valued is set.
	field, value string
	valued       bool
}

// traceRef names a trace, with what is known of it already.
type traceRef struct {
	id string
	at time.Time
	// sample is the part of its events that a package holds.
	sample []logs.Event
	events int
}

func eventSubject(e logs.Event) subject {
	e.Fields = nil
	return subject{kind: "line", text: core.EventLine(doc.Terminal{}, e), event: &e, trace: traceRef{id: e.TraceID, at: e.Time}}
}

func (a *app) selectionBindings() []binding {
	s := a.top().selected()
	needs := func(holds bool, reason string) func() string {
		return func() string { return cmp.Or(a.lacksSource(), unless(holds, reason)) }
	}
	traced := func() string { return unless(s.trace.id != "", "The selection has no trace id; i looks one up.") }
	valued := needs(s.valued, "Select a field's value first.")
	return []binding{
		{keys: "t", help: "Trace: the request as a waterfall", label: labelIf(!on[*trace](a) && s.kind != "trace", "trace"), leads: true, run: func() { a.openTrace(s) }, lacks: traced},
		{keys: "c", help: "Context: the lines around the event", label: labelIf(s.kind != "pattern", "context"), run: func() { a.push(a.newAround(*s.event)) },
			lacks: needs(s.event != nil && !s.event.Time.IsZero(), "Select an event that has a time.")},
		{keys: "+ =", help: "Filter in: keep the events with this value", label: "filter in", leads: true, run: func() { a.narrow(s.field, "=", s.value) }, lacks: valued},
		{keys: "-", help: "Filter out: drop the events with this value", label: "out", leads: true, run: func() { a.narrow(s.field, "!=", s.value) }, lacks: valued},
		{keys: "b", help: "Break down by this field, or the pattern by a field", label: labelIf(s.field != "", "break down"), run: func() { a.breakDown(s) }, lacks: a.lacksSource},
		{keys: "V", help: "Values: the most common in each slot of the pattern", label: labelIf(!on[*event](a), "values"), run: func() { a.push(a.newSlots(s.scope, s.pattern)) },
			lacks: needs(s.pattern != "", "Select a pattern first.")},
	}
}

// openLines lists a pattern's events from its first, or those of something that
// went quiet from its last.
func (a *app) openLines(s subject) {
	l := a.newLines(s.scope, s.pattern)
	if s.kind == "quiet" {
		l.order = core.NewestFirst
	}
	a.push(l)
}

func (a *app) openTrace(s subject) { a.push(a.newTrace(a.page().scope.place(), s.trace)) }

func (a *app) breakDown(s subject) {
	owner := a.owner()
	switch {
	case s.field != "":
		a.push(a.newBreakdown(owner.scope, owner.pattern, core.AggregateInput{GroupBy: s.field}))
	case s.scope != nil:
		a.pickBreakdown(s.scope, s.pattern)
	default:
		a.pickBreakdown(owner.scope, owner.pattern)
	}
}
