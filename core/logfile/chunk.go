package logfile

import (
	"context"
	"math"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/parse"
)

// chunk sums up the events and spans between two boundaries of a file. It does not
// change once a pass has filled it.
type chunk struct {
	// Block is of the events.
	count.Block
	spans      count.Block
	start, end int64
	// reach is how much input it takes to find the same chunk. Near the end of the
	// input, the chunk holds only for exactly that length, and atEnd is set.
	reach int64
	atEnd bool

	notes parse.Notes
	// brokenSpans could not be decoded, and damage is why the rest of a streamed file could not.
	brokenSpans int64
	damage      error
}

func (w *worker) newChunk() *chunk {
	w.eventTraces, w.spanTraces = traceList{hashes: w.eventTraces.hashes[:0]}, traceList{hashes: w.spanTraces.hashes[:0]}
	return &chunk{Block: count.NewBlock(), spans: count.NewBlock()}
}

// traceList holds the hashes of trace ids, but for one that repeats the last.
type traceList struct {
	hashes []uint64
	last   uint64
}

func (l *traceList) note(hash uint64) {
	n := len(l.hashes)
	l.hashes = append(l.hashes, hash)
	if hash != l.last { // compiled without a branch, which would often be guessed wrong
		n++
	}
	l.hashes, l.last = l.hashes[:n], hash
}

// remember keeps the summary of a chunk for later calls.
func (w *worker) remember(pt *part, index int, c *chunk) {
	if c.atEnd || w.memory.indexedTraces.Add(int64(len(w.eventTraces.hashes)+len(w.spanTraces.hashes))) <= maxIndexedTraces {
		c.IndexTraces(w.eventTraces.hashes)
		c.spans.IndexTraces(w.spanTraces.hashes)
	}
	pt.history.mu.Lock()
	defer pt.history.mu.Unlock()
	if pt.history.format == pt.format {
		pt.history.chunks[index] = c
	}
}

// boundary finds an event or a span that starts from an offset on, and gives -1 if there is none before limit.
func (w *worker) boundary(ctx context.Context, pt *part, from, limit int64) (int64, error) {
	src := pt.Reader(ctx)
	if pt.format.spans != nil {
		start, err := w.spans.lineAfter(src, from)
		if length, _, _ := pt.Length(ctx, start+1); err != nil || start >= min(limit, length) {
			return -1, err
		}
		if run, err := w.spans.run(src, pt.format, start, start+1, nil); err != nil || run.lines > 0 {
			return start, err
		}
		if err := w.prepareLines(ctx, w.spans, pt); err != nil {
			return -1, err
		}
	}
	return w.parser.Boundary(src, pt.format.lines, from, limit)
}

// delimit gives a chunk the events from the first boundary in its bytes to the
// first in a later chunk's. A chunk with no boundary is empty.
func (w *worker) delimit(ctx context.Context, pt *part, index int, c *chunk) (err error) {
	from := int64(index) * w.chunkBytes
	c.reach = from + w.chunkBytes
	if index > 0 {
		if c.start, err = w.boundary(ctx, pt, from, c.reach); err != nil {
			return err
		}
	}
	for c.end = -1; c.start >= 0 && c.end < 0; c.reach += w.chunkBytes {
		length, _, err := pt.Length(ctx, c.reach+1)
		if err != nil {
			return err
		}
		if length <= c.reach {
			c.end = length
		} else if c.end, err = w.boundary(ctx, pt, c.reach, c.reach+w.chunkBytes); err != nil {
			return err
		}
	}
	if c.start < 0 {
		c.start, c.end = math.MaxInt64, math.MaxInt64
	} else {
		c.reach = max(c.end, from+w.chunkBytes)
	}
	return pt.settle(ctx, c)
}

// settle notes whether more input could still change a chunk.
func (pt *part) settle(ctx context.Context, c *chunk) error {
	length, _, err := pt.Length(ctx, c.reach+settledBytes)
	if c.atEnd = length < c.reach+settledBytes; c.atEnd {
		c.reach = length
	}
	return err
}

// recall gives the summary of a chunk, if one is known and still holds.
func (pt *part) recall(ctx context.Context, index int) (*chunk, error) {
	var c *chunk
	pt.history.mu.Lock()
	if pt.history.format == pt.format {
		c = pt.history.chunks[index]
	}
	pt.history.mu.Unlock()
	if c == nil {
		return nil, nil
	}
	length, _, err := pt.Length(ctx, c.reach+settledBytes)
	if c.atEnd && length != c.reach || !c.atEnd && length < c.reach+settledBytes {
		return nil, err
	}
	return c, err
}
