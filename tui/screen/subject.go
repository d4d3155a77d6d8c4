package screen

import (
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// Subject is what is selected, on any screen. Each part that it has makes some
// actions possible, which is why one key means the same everywhere.
type Subject struct {
	// Kind names it; Text is what a copy gets; Note says more in a report.
	Kind, Text, Note string
	// ID is that of a pattern.
	ID string
	// Service and Time say where and when it happened, if they are known.
	Service string
	Time    time.Time
	// Pattern is a template, whose events lie in Scope.
	Pattern string
	Scope   *Scope
	Event   *logs.Event
	Trace   TraceRef
	// Comparison, if set, tells the selection from the events that it is best compared with.
	Comparison *core.CompareInput
	// Field has Value here, if Valued is set.
	Field, Value string
	Valued       bool
}

// TraceRef names a trace, with what is known of it already.
type TraceRef struct {
	ID string
	At time.Time
	// Sample is the part of its events that a package holds.
	Sample []logs.Event
	Events int
}

// EventSubject is an event as a selection.
func EventSubject(e logs.Event) Subject {
	brief := e
	brief.Fields = nil
	return Subject{Kind: "line", Text: core.EventLine(doc.Terminal{}, brief), Service: e.Service, Time: e.Time, Event: &e, Trace: TraceRef{ID: e.TraceID, At: e.Time}}
}
