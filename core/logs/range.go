package logs

import (
	"math"
	"time"
)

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

// Stride is a round duration, at least a sixteenth of a bounded range. What follows the present by
// such strides, and not from moment to moment, asks the same of a provider for many refreshes.
func (r Range) Stride() time.Duration {
	const strides = 16
	return fittingStep(0, 0, min(max(int64(r.Length()), 1), math.MaxInt64/MaxBuckets)*(MaxBuckets/strides)-1)
}

// InStrides moves the end of a bounded range on, until its length is whole strides.
func (r Range) InStrides() Range {
	stride := r.Stride()
	return Range{From: r.From, To: r.From.Add(max(r.Length(), (r.Length() + stride - 1).Truncate(stride)))}
}

// Contains reports whether an event at t lies in the range.
func (r Range) Contains(t time.Time) bool {
	if t.IsZero() {
		return r.Open()
	}
	return (r.From.IsZero() || !t.Before(r.From)) && (r.To.IsZero() || t.Before(r.To))
}
