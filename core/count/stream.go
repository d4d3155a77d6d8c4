// Package count turns a stream of events into answers: pages, tallies by pattern,
// even samples, field profiles and aggregates. It does no I/O, holds bounded memory,
// and gives the same answer however the events are ordered or shared among workers.
// A provider that can only stream its events implements Stream, and an Engine does the rest.
package count

import (
	"bytes"
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Stream is a fixed set of events. Its methods may be called at the same time.
type Stream interface {
	// Scan gives each event to one consumer, and makes a consumer for each of its
	// goroutines. newestFirst is a hint: a search is then done with more blocks unread.
	Scan(ctx context.Context, newestFirst bool, newConsumer func() Consumer) error
	// Read visits events that a finished Scan gave, in the order of refs.
	Read(ctx context.Context, refs []Ref, visit func(i int, r *parse.Record)) error
	// Name gives the ID and Index of an event.
	Name(Ref) (id, index string)
}

// Consumer takes the events that one goroutine reads.
type Consumer interface {
	// Skips reports whether a block that was read before need not be read again.
	// A stream that keeps no summaries never asks.
	Skips(*Block) bool
	// Add takes an event of the numbered input. It keeps nothing of r.
	Add(r *parse.Record, input int32)
}

// SpanConsumer is a Consumer that takes spans too.
type SpanConsumer interface {
	Consumer
	// Wants says which of the two it has any use for.
	Wants() (events, spans bool)
	SkipsSpans(*Block) bool
	// WantsSpan spares a stream decoding a span that AddSpan would turn away.
	WantsSpan(traceID []byte, start int64) bool
	AddSpan(*logs.Span)
}

// Ref is where an event stands, which is enough for its Stream to read it again.
type Ref struct {
	// Time is the event's; Offset, Line and Length are those of its parse.Record.
	Time, Offset int64
	Input, Line  int32
	Length       uint32
	// hash is the eventHash, set in samples.
	hash uint32
}

// RefOf places an event of the numbered input.
func RefOf(r *parse.Record, input int32) (at Ref) {
	at.set(r, input)
	return at
}

func (at *Ref) set(r *parse.Record, input int32) {
	at.Time, at.Offset, at.Input, at.Line, at.Length = r.Time, r.Offset, input, int32(r.Line), uint32(min(max(r.End-r.Offset, 1), 8*parse.MaxLine))
}

// byTime is the order of events: by time, then as they stand in the input.
func byTime(a, b Ref) int {
	if a.Time != b.Time {
		return cmp.Compare(a.Time, b.Time)
	}
	return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Offset, b.Offset))
}

// Engine answers requests from a Stream. It leaves Coverage to the provider, but
// for the warnings of its own budget.
type Engine struct {
	Stream Stream
	// Zone is for times in filters that state none.
	Zone   *time.Location
	Budget Budget
}

// scan gives the consumers of a pass over the stream, at least one, also when it fails.
func scan[C Consumer](ctx context.Context, stream Stream, newestFirst bool, newConsumer func() C) ([]C, error) {
	var mu sync.Mutex
	var consumers []C
	err := stream.Scan(ctx, newestFirst, func() Consumer {
		c := newConsumer()
		mu.Lock()
		defer mu.Unlock()
		consumers = append(consumers, c)
		return c
	})
	if len(consumers) == 0 {
		consumers = append(consumers, newConsumer())
	}
	return consumers, cmp.Or(context.Cause(ctx), err)
}

// events reads events again, and cuts each message and stack to most bytes.
func (e Engine) events(ctx context.Context, refs []Ref, most int, withFields bool) ([]logs.Event, error) {
	events := make([]logs.Event, len(refs))
	err := e.Stream.Read(ctx, refs, func(i int, r *parse.Record) {
		r.Message, r.Error, r.Stack = cutTo(r.Message, most), cutTo(r.Error, most), cutTo(r.Stack, most)
		events[i] = r.Event(withFields)
		events[i].ID, events[i].Index = e.Stream.Name(refs[i])
	})
	return events, err
}

func cutTo(text []byte, most int) []byte {
	if len(text) <= most {
		return text
	}
	return append(bytes.ToValidUTF8(text[:most], nil), "…"...)
}
