package logs

import (
	"context"
	"time"
)

// NoDuration stands for the duration of an event that states none.
const NoDuration time.Duration = -1

// Sample is an even, repeatable choice among the events and spans of a census:
// both periods, at every level that the census counts by pattern. Where they
// fit the provider's budget, it is all of them. Durations, statuses, instances
// and the paths of requests are judged from it.
type Sample struct {
	// Lines are in time order; events without a time are left out. Within a
	// service, every event of both periods had the same chance to be taken. The
	// budget is shared out so that small services are kept whole.
	Lines []Line
	// Shares holds that chance by service. A service that it lacks was kept whole.
	Shares map[string]float64
	// Requests are whole unless they are Cut, and ordered by their start and then their id. Lines
	// without a trace id belong to none.
	Requests []Request
	// RequestShare is the chance that each request had; 1 when all were taken.
	RequestShare float64
	// Read gives the events of some lines, with their fields, in the same order.
	// The lines may come from Lines or Requests. It is for a few thousand at most.
	Read func(ctx context.Context, lines []*Line) ([]Event, error)
}

// Share is the chance that an event of the service had to be among Lines.
func (s *Sample) Share(service string) float64 {
	if share, sampled := s.Shares[service]; sampled {
		return share
	}
	return 1
}

// Line is an event without its text and fields.
type Line struct {
	// Time is in Unix nanoseconds.
	Time int64
	// Duration is NoDuration if the event states none.
	Duration time.Duration
	// Pattern is the one among the census's Patterns or Background that counts the event; nil if none does.
	Pattern                           *Pattern
	Level                             Level
	Service, Instance, Version, Route string
	TraceID, SpanID                   string
	Status                            int
	// Key lets Sample.Read find the event again.
	Key int
}

// Request is the lines and spans that share a trace id, each in time order.
type Request struct {
	TraceID string
	Lines   []Line
	Spans   []Span
	// Cut is set when it had more lines or spans than a sample keeps of one request, and holds the earliest.
	Cut bool
}
