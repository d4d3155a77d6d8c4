package logs

import (
	"context"
	"time"
)

// Span is one timed step of a request. Spans do not count as log events.
type Span struct {
	// The ids are in lower case. ParentID is empty on a root.
	TraceID, SpanID, ParentID  string
	Service, Instance, Version string
	// Name is the operation, as the tracer named it.
	Name string
	Kind SpanKind
	// Start is in Unix nanoseconds.
	Start    int64
	Duration time.Duration
	// Failed is set when the tracer marked the span as an error, and Error is what it said.
	Failed bool
	Error  string
	// Route and Status are as in an Event.
	Route  string
	Status int
	// Peer names what a client span called, where the tracer says: a service, a host or a database.
	Peer string
}

// End is in Unix nanoseconds.
func (s *Span) End() int64 { return s.Start + int64(s.Duration) }

// SpanKind is the side of a call that a span records; empty when the tracer does not say.
type SpanKind string

// The kinds of span.
const (
	Internal SpanKind = "internal"
	Server   SpanKind = "server"
	Client   SpanKind = "client"
	Producer SpanKind = "producer"
	Consumer SpanKind = "consumer"
)

// SpanReader is a provider that can hold spans beside its log events.
type SpanReader interface {
	// Spans lists the spans of some traces by start time. A source without spans gives none.
	Spans(context.Context, SpanSearch) (*SpanPage, error)
}

// SpanSearch asks for the spans of some traces that start within a range.
type SpanSearch struct {
	Index    string
	Range    Range
	TraceIDs []string
	Limit    int
}

// SpanPage answers a SpanSearch.
type SpanPage struct {
	Coverage
	// Total counts the spans past the limit too.
	Total int64
	Spans []Span
}
