// Package logs is the seam between the operations and the places that hold
// logs. It carries typed filters and absolute times, never a query language.
package logs

import (
	"encoding/json"
	"time"
)

// Event is one log record. A stack trace is part of the event that it follows.
type Event struct {
	// ID is a document id, or file:line.
	ID string `json:"id"`
	// Index is the concrete index of a document; empty for files.
	Index string `json:"index,omitempty"`
	// Source is set only where several sources are read as one.
	Source string `json:"source,omitempty"`
	// Time is in UTC, and zero when the record has none.
	Time    time.Time `json:"timestamp,omitzero"`
	Level   Level     `json:"level,omitempty"`
	Service string    `json:"service,omitempty"`
	// Instance is the pod, host or process of the service that logged the event.
	Instance string `json:"instance,omitempty"`
	Version  string `json:"version,omitempty"`
	Message  string `json:"message"`
	// Error is the cause that a structured record keeps beside its message.
	Error string `json:"error,omitempty"`
	// Stack is a stack trace that the record keeps apart from its message.
	Stack   string `json:"stack,omitempty"`
	TraceID string `json:"traceId,omitempty"`
	SpanID  string `json:"spanId,omitempty"`
	// Route is a request's method, if known, and its path with slots for ids: "GET /api/cart/<num>".
	Route string `json:"route,omitempty"`
	// Status is the HTTP status of a request.
	Status     int      `json:"status,omitempty"`
	DurationMs *float64 `json:"durationMs,omitempty"`
	// Fields holds, under its dotted path, every leaf of the record but the time, level,
	// service, message, error, stack and trace id. It is filled only where a request asks for it.
	Fields map[string]Value `json:"fields,omitempty"`
}

// Text is what patterns are made from: the message, its cause and its stack trace.
func (e *Event) Text() string {
	return string(AppendText(nil, []byte(e.Message), []byte(e.Error), []byte(e.Stack)))
}

// AppendText joins the parts of an event as "message: cause", with the stack on the lines after it.
func AppendText(text, message, cause, stack []byte) []byte {
	text = append(text, message...)
	if len(message) > 0 && len(cause) > 0 {
		text = append(text, ": "...)
	}
	text = append(text, cause...)
	if len(stack) > 0 {
		text = append(append(text, '\n'), stack...)
	}
	return text
}

// Value is the value of a field. In JSON it keeps the type that it was written with.
type Value struct {
	Text string
	// Literal is set for a JSON number or boolean.
	Literal bool
}

// Replace puts text in place of the whole value.
func (v *Value) Replace(text string) { *v = Value{Text: text} }

// MarshalJSON writes a literal as text once a cut or a mask has made it something else.
func (v Value) MarshalJSON() ([]byte, error) {
	if v.Literal && json.Valid([]byte(v.Text)) {
		return []byte(v.Text), nil
	}
	return json.Marshal(v.Text)
}

// UnmarshalJSON is the reverse of MarshalJSON.
func (v *Value) UnmarshalJSON(data []byte) error {
	if *v = (Value{}); data[0] == '"' {
		return json.Unmarshal(data, &v.Text)
	}
	v.Text, v.Literal = string(data), true
	return nil
}
