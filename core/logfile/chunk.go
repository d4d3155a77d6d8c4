package logfile

import (
	"encoding/binary"
	"math"
	"math/bits"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// chunk sums up the events between two boundaries of a file. It does not change
// once a pass has filled it.
type chunk struct {
	start, end int64
	// reach is how much input it takes to find the same chunk. Near the end of the
	// input, the chunk holds only for exactly that length, and atEnd is set.
	reach int64
	atEnd bool

	notes parse.Notes
	// damage is why the rest of a span file could not be decoded.
	damage error
	// events counts the spans of a span file.
	events int64
	// first and last leave out the events without a time.
	first, last int64
	// byLevel counts the events by the rank of their level.
	byLevel [7]int64
	// traces is nil when the budget for it ran out.
	traces traceFilter
}

func newChunk() *chunk { return &chunk{first: math.MaxInt64, last: math.MinInt64} }

func (c *chunk) add(r *parse.Record) {
	c.events++
	c.byLevel[r.Level]++
	if r.Time != logs.NoTime {
		c.first, c.last = min(c.first, r.Time), max(c.last, r.Time)
	}
}

// atLeast counts the events at a level or worse.
func (c *chunk) atLeast(level logs.Level) (events int64) {
	for _, n := range c.byLevel[max(1, level.Rank()):] {
		events += n
	}
	return events
}

// earliest is the time by which the chunk's first event sorts.
func (c *chunk) earliest() int64 {
	if c.notes.NoTime.Count > 0 {
		return logs.NoTime
	}
	return c.first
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
func (p period) touches(c *chunk) bool {
	return c.events > 0 && p.first <= c.last && c.earliest() <= p.last
}
func (p period) covers(c *chunk) bool { return p.first <= c.earliest() && c.last <= p.last }

// traceFilter is a Bloom filter with the bits of each id in one word. At twelve
// bits an id, it wrongly admits about one in a hundred.
type traceFilter []uint64

// hashEnds reads only the first and last bytes, which is where ids differ.
func hashEnds(id []byte) uint64 {
	var ends [2]uint64
	if len(id) >= 8 {
		ends = [2]uint64{binary.LittleEndian.Uint64(id), binary.LittleEndian.Uint64(id[len(id)-8:])}
	} else {
		for _, c := range id {
			ends[0] = ends[0]<<8 | uint64(c)
		}
	}
	return mix(ends[0], ends[1])
}

// mix spreads the bits of two numbers over one.
func mix(a, b uint64) uint64 {
	high, low := bits.Mul64(a*0x9E3779B97F4A7C15^b, 0xD6E8FEB86659FD93)
	return high ^ low
}

func newTraceFilter(hashes []uint64) traceFilter {
	filter := make(traceFilter, len(hashes)*12/64+1)
	for _, hash := range hashes {
		word, marks := filter.locate(hash)
		*word |= marks
	}
	return filter
}

func (f traceFilter) locate(hash uint64) (word *uint64, marks uint64) {
	return &f[(hash>>32)*uint64(len(f))>>32], 1<<(hash&63) | 1<<(hash>>6&63) | 1<<(hash>>12&63) | 1<<(hash>>18&63) | 1<<(hash>>24&63)
}

func (f traceFilter) mayHold(hash uint64) bool {
	if f == nil {
		return true
	}
	word, marks := f.locate(hash)
	return *word&marks == marks
}
