package logfile

import (
	"bufio"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// spanConsumer is a consumer that takes spans too.
type spanConsumer interface {
	// skipsSpans is asked about a chunk that was read before.
	skipsSpans(*chunk) bool
	wantsSpan(traceID []byte, start int64) bool
	addSpan(*logs.Span)
}

// Spans implements logs.SpanReader.
func (p *Provider) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	wanted := map[uint64]bool{}
	for _, id := range search.TraceIDs {
		wanted[count.TraceHash(strings.ToLower(id))] = true
	}
	finders, err := scan(ctx, s, false, func() *spanFinder {
		return &spanFinder{period: periodOf(search.Range), wanted: wanted, limit: search.Limit}
	})
	if err != nil {
		return nil, err
	}
	page := &logs.SpanPage{Coverage: logs.Coverage{Warnings: listingWarnings(s.listing)}}
	page.Warnings = append(page.Warnings, s.spanWarnings()...)
	page.Partial = len(page.Warnings) > 0
	for _, f := range finders {
		page.Spans, page.Total = append(page.Spans, f.found...), page.Total+f.total
	}
	slices.SortFunc(page.Spans, byStart)
	page.Spans = page.Spans[:min(len(page.Spans), search.Limit)]
	return page, nil
}

func byStart(a, b logs.Span) int { return count.CompareSpans(&a, &b) }

type spanFinder struct {
	period period
	wanted map[uint64]bool
	limit  int
	found  least[logs.Span]
	total  int64
}

func (f *spanFinder) skips(*chunk) bool        { return true }
func (f *spanFinder) add(*parse.Record, int32) {}

func (f *spanFinder) skipsSpans(c *chunk) bool {
	for hash := range f.wanted {
		if c.traces.mayHold(hash) {
			return !f.period.touches(c)
		}
	}
	return true
}

func (f *spanFinder) wantsSpan(traceID []byte, start int64) bool {
	return f.period.contains(start) && f.wanted[count.TraceHash(traceID)]
}

func (f *spanFinder) addSpan(span *logs.Span) {
	f.total++
	f.found.offer(*span, f.limit, byStart)
}

// readSpans reads a chunk of a span file, given its summary if it was read before.
// A file whose spans are not one to a line is all in its first chunk.
func (w *worker) readSpans(ctx context.Context, pt *part, index int, known *chunk, to spanConsumer) (*chunk, error) {
	if known != nil && to.skipsSpans(known) {
		return known, nil
	}
	if w.decoders[pt.format.spans] == nil {
		w.decoders[pt.format.spans] = spans.NewDecoder(pt.format.spans)
	}
	c, decoder := newChunk(), w.decoders[pt.format.spans]
	w.traces, decoder.Incomplete = w.traces[:0], 0
	decoder.Keep = func(traceID []byte, start int64) bool {
		c.events, c.first, c.last = c.events+1, min(c.first, start), max(c.last, start)
		w.noteTrace(traceID)
		return to.wantsSpan(traceID, start)
	}
	var err error
	if pt.format.spanLines {
		err = w.readSpanLines(ctx, pt, index, c, func(line []byte) error { return decoder.Decode(line, to.addSpan) })
	} else {
		src := &failureReader{Reader: io.NewSectionReader(pt.Reader(ctx), 0, math.MaxInt64)}
		c.damage, c.reach = decoder.Stream(src, to.addSpan), math.MaxInt64-settledBytes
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
func (w *worker) readSpanLines(ctx context.Context, pt *part, index int, c *chunk, decode func([]byte) error) error {
	from := int64(index) * w.chunkBytes
	c.reach = max(0, from-1) // the byte before tells whether a line starts at from
	if w.lines == nil {
		w.lines = bufio.NewReaderSize(nil, spanBlockBytes)
	}
	w.lines.Reset(io.NewSectionReader(pt.Reader(ctx), c.reach, math.MaxInt64-c.reach))
	var long []byte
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
			if decode(line) != nil {
				c.notes.Broken.Count++
			}
			c.notes.Lines++
		}
		if ours = true; err != nil {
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
