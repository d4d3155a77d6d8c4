package count

import (
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// Block sums up a run of events or spans, so that a later pass can tell whether to read it.
type Block struct {
	Count int64
	// First and Last leave out the Timeless events.
	First, Last, Timeless int64
	// byLevel counts the events by the rank of their level.
	byLevel [7]int64
	// traces is a Bloom filter with the bits of each id in one word. At twelve bits
	// an id, it wrongly admits about one in a hundred. Nil admits all.
	traces []uint64
}

// NewBlock returns an empty block.
func NewBlock() Block { return Block{First: math.MaxInt64, Last: logs.NoTime} }

// Add counts an event or a span, given its time and the rank of its level.
func (b *Block) Add(at int64, level uint8) {
	b.Count++
	if b.byLevel[level]++; at == logs.NoTime {
		b.Timeless++
	} else {
		b.First, b.Last = min(b.First, at), max(b.Last, at)
	}
}

// IndexTraces notes the TraceHash of every trace in the block.
func (b *Block) IndexTraces(hashes []uint64) {
	b.traces = make([]uint64, len(hashes)*12/64+1)
	for _, hash := range hashes {
		word, marks := b.locate(hash)
		*word |= marks
	}
}

func (b *Block) locate(hash uint64) (word *uint64, marks uint64) {
	return &b.traces[(hash>>32)*uint64(len(b.traces))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}

func (b *Block) mayHoldTrace(hash uint64) bool {
	if b.traces == nil {
		return true
	}
	word, marks := b.locate(hash)
	return *word&marks == marks
}

// atLeast counts the events at a level or worse.
func (b *Block) atLeast(level logs.Level) (events int64) {
	for _, n := range b.byLevel[max(1, level.Rank()):] {
		events += n
	}
	return events
}

// earliest is the time by which the block's first event sorts.
func (b *Block) earliest() int64 {
	if b.Timeless > 0 {
		return logs.NoTime
	}
	return b.First
}

// mayHold is false only when no event of the block passes the filter.
func (b *Block) mayHold(filter logs.Filter) bool {
	switch f := filter.(type) {
	case logs.All:
		return !slices.ContainsFunc(f, func(part logs.Filter) bool { return !b.mayHold(part) })
	case logs.Any:
		return slices.ContainsFunc(f, b.mayHold)
	case logs.MinLevel:
		return b.atLeast(f.Level) > 0
	case logs.Equals:
		return f.Field != string(logs.RoleTraceID) || b.mayHoldTrace(TraceHash(f.Value))
	default:
		return true
	}
}

// period is a logs.Range in Unix nanoseconds, with both ends inclusive.
type period struct{ first, last int64 }

var never = period{1, 0}

func periodOf(r logs.Range) period {
	if r.Open() {
		return period{logs.NoTime, math.MaxInt64}
	}
	const limit = math.MaxInt64/1_000_000_000 - 1 // beyond it, UnixNano is undefined
	p := period{logs.NoTime + 1, math.MaxInt64}
	if seconds := r.From.Unix(); seconds > limit {
		return never
	} else if !r.From.IsZero() && seconds > -limit {
		p.first = r.From.UnixNano()
	}
	if seconds := r.To.Unix(); !r.To.IsZero() && seconds < -limit {
		return never
	} else if !r.To.IsZero() && seconds < limit {
		p.last = r.To.UnixNano() - 1
	}
	return p
}

func (p period) contains(at int64) bool { return p.first <= at && at <= p.last }
func (p period) covers(b *Block) bool   { return p.first <= b.earliest() && b.Last <= p.last }
func (p period) touches(b *Block) bool {
	return b.Count > 0 && p.first <= b.Last && b.earliest() <= p.last
}
