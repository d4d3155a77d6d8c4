// Package logs is the seam between the operations and the places that hold
// logs. It carries typed filters and absolute times, never a query language.
package logs

import "time"

// Event is one log record. A stack trace is part of the event that it follows.
type Event struct {
	// ID is a document id, or file:line.
	ID string `json:"id"`
	// Index is the concrete index of a document; empty for files.
	Index string `json:"index,omitempty"`
	// Time is in UTC, and zero when the record has none.
	Time    time.Time `json:"timestamp,omitzero"`
	Level   Level     `json:"level,omitempty"`
	Service string    `json:"service,omitempty"`
	Message string    `json:"message"`
	TraceID string    `json:"traceId,omitempty"`
	// Stack is a stack trace that the record keeps apart from its message.
	Stack string `json:"stack,omitempty"`
	// Fields holds every other leaf of the record under its dotted path. It is
	// filled only where a request asks for it.
	Fields map[string]string `json:"fields,omitempty"`
}

// Text is what patterns and searches look at: the message and its stack trace.
func (e *Event) Text() string {
	if e.Stack == "" {
		return e.Message
	}
	return e.Message + "\n" + e.Stack
}
