package logfile

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// spanFormat is nil unless a file that begins so holds spans. Its first line may be cut, as by tail -c.
func spanFormat(head []byte) *format {
	if layout, byLine := spans.Sniff(head); layout != nil {
		return &format{spans: layout, spanLines: byLine}
	}
	first, rest, _ := bytes.Cut(head, []byte{'\n'})
	if !json.Valid(first) {
		first, _, _ = bytes.Cut(rest, []byte{'\n'})
	}
	document := spans.DocumentOf(first)
	if layout, byLine := spans.Sniff(document); byLine {
		return &format{spans: layout, spanLines: true, spanHits: len(document) < len(first)}
	}
	return nil
}

// spanLayout names the layout of a file of spans, and is empty for any other.
func spanLayout(ctx context.Context, view input.View) string {
	if found := spanFormat(view.Peek(ctx, spanHeadBytes)); found != nil {
		return found.spans.Name
	}
	return ""
}

// readSpans reads a chunk of a span file, given its summary if it was read before.
// A file whose spans are not one to a line is all in its first chunk.
func (w *worker) readSpans(ctx context.Context, j job, known *chunk, to count.SpanConsumer) (*chunk, error) {
	pt, index, isNew := j.part, j.chunk, true
	if !pt.format.spanLines && j.counted > 0 {
		return nil, errEventGrew
	}
	if known != nil && to.SkipsSpans(&known.Block) {
		return known, nil
	}
	if w.decoders[pt.format.spans] == nil {
		w.decoders[pt.format.spans] = spans.NewDecoder(pt.format.spans)
	}
	c, decoder := &chunk{Block: count.NewBlock()}, w.decoders[pt.format.spans]
	w.traces, w.lastTrace, decoder.Incomplete = w.traces[:0], 0, 0
	decoder.Keep = func(traceID []byte, start int64) bool {
		c.Add(start, 0)
		w.noteTrace(traceID)
		return isNew && to.WantsSpan(traceID, start)
	}
	var err error
	if pt.format.spanLines {
		var grew error
		err = w.readSpanLines(ctx, pt, index, c, func(line []byte, start int64) error {
			if isNew = start >= j.counted; !isNew && c.reach > j.counted {
				grew = errEventGrew
			}
			if pt.format.spanHits {
				line = spans.DocumentOf(line)
			}
			return decoder.Decode(line, to.AddSpan)
		})
		err = cmp.Or(err, grew)
	} else {
		src := &failureReader{Reader: io.NewSectionReader(pt.Reader(ctx), 0, math.MaxInt64)}
		c.damage, c.reach = decoder.Stream(src, to.AddSpan), math.MaxInt64-settledBytes
		c.notes.Broken.Count, err = int64(decoder.Incomplete), src.err
	}
	if err != nil || known != nil {
		return known, err
	}
	if err := pt.settle(ctx, c); err != nil {
		return nil, err
	}
	w.remember(pt, index, c)
	return c, nil
}

// readSpanLines decodes the lines that start within a chunk's bytes.
func (w *worker) readSpanLines(ctx context.Context, pt *part, index int, c *chunk, decode func(line []byte, start int64) error) error {
	from := int64(index) * w.chunkBytes
	c.reach = max(0, from-1) // the byte before tells whether a line starts at from
	if w.lines == nil {
		w.lines = bufio.NewReaderSize(nil, spanBlockBytes)
	}
	w.lines.Reset(io.NewSectionReader(pt.Reader(ctx), c.reach, math.MaxInt64-c.reach))
	var long []byte
	start := c.reach
	for ours, to := index == 0, from+w.chunkBytes; c.reach < to || len(long) > 0; {
		line, err := w.lines.ReadSlice('\n')
		c.reach += int64(len(line))
		if ours && len(long) < parse.MaxLine && (len(long) > 0 || errors.Is(err, bufio.ErrBufferFull)) {
			long = append(long, line...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if len(long) > 0 {
			line, long = long, long[:0]
		}
		if ours && len(line) > 0 {
			if decode(line, start) != nil {
				c.notes.Broken.Count++
			}
			c.notes.Lines++
		}
		if ours, start = true, c.reach; errors.Is(err, io.EOF) {
			break
		}
	}
	return nil
}

// failureReader tells a failure to read from a fault in what was read.
type failureReader struct {
	io.Reader
	err error
}

func (r *failureReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		r.err = err
	}
	return n, err
}
