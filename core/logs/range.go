package logs

import "time"

// Range is a span of time that includes From and excludes To. A zero end is
// open. An event without a time lies only in the Range with both ends open.
type Range struct {
	From time.Time `json:"from,omitzero"`
	To   time.Time `json:"to,omitzero"`
}

// Open reports whether both ends are open.
func (r Range) Open() bool { return r.From.IsZero() && r.To.IsZero() }

// Bounded reports whether neither end is open.
func (r Range) Bounded() bool { return !r.From.IsZero() && !r.To.IsZero() }

// Length is the duration of a bounded range.
func (r Range) Length() time.Duration { return r.To.Sub(r.From) }

// Contains reports whether an event at t lies in the range.
func (r Range) Contains(t time.Time) bool {
	if t.IsZero() {
		return r.Open()
	}
	return (r.From.IsZero() || !t.Before(r.From)) && (r.To.IsZero() || t.Before(r.To))
}
