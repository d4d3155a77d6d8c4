package logfile

import (
	"context"
	"math"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/parse"
)

// chunk sums up the events or spans between two boundaries of a file. It does not
// change once a pass has filled it.
type chunk struct {
	count.Block
	start, end int64
	// reach is how much input it takes to find the same chunk. Near the end of the
	// input, the chunk holds only for exactly that length, and atEnd is set.
	reach int64
	atEnd bool

	notes parse.Notes
	// damage is why the rest of a span file could not be decoded.
	damage error
}

// delimit gives a chunk the events from the first boundary in its bytes to the
// first in a later chunk's. A chunk with no boundary is empty.
func (w *worker) delimit(ctx context.Context, pt *part, index int, c *chunk) (err error) {
	src, from := pt.Reader(ctx), int64(index)*w.chunkBytes
	c.reach = from + w.chunkBytes
	if index > 0 {
		if c.start, err = w.parser.Boundary(src, pt.format.lines, from, c.reach); err != nil {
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
		} else if c.end, err = w.parser.Boundary(src, pt.format.lines, c.reach, c.reach+w.chunkBytes); err != nil {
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
