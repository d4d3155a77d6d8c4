package logfile

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"
	"reflect"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// format is how a file is read. Spans and log lines may follow each other in any order.
type format struct {
	// spans is the layout of the spans with which the file begins, if it does.
	spans *spans.Layout
	// streamed is set when those are not one to a line. The file then holds nothing else.
	streamed bool
	// opening is that of the first span's line.
	opening string
	// lines is the format of the log lines. After spans, it is nil until a pass has met one.
	lines *parse.Format
}

// opensWithSpans is false for a part that no pass has read.
func (pt *part) opensWithSpans() bool { return pt.format != nil && pt.format.spans != nil }

// prepare gives the part its format, which is learned again while the file is
// shorter than a sample and grows.
func (s *snapshot) prepare(ctx context.Context, parser *parse.Parser, pt *part) error {
	length, _, err := pt.Length(ctx, parse.SampleBytes)
	if err != nil {
		return err
	}
	h := pt.history
	h.mu.Lock()
	defer h.mu.Unlock()
	if pt.format != nil {
		return nil
	}
	if sampled := min(length, parse.SampleBytes); h.format == nil || sampled != h.sampled {
		format, err := s.learn(ctx, parser, pt.View)
		if err != nil {
			return err
		}
		if h.sampled = sampled; !reflect.DeepEqual(format, h.format) {
			h.format, h.chunks = format, map[int]*chunk{}
		}
	}
	pt.format = h.format
	return nil
}

func (p *Provider) learn(ctx context.Context, parser *parse.Parser, view input.View) (*format, error) {
	head, err := view.Head(ctx, spanHeadBytes)
	if err != nil {
		return nil, err
	}
	if found := spanFormat(head); found != nil {
		return found, nil
	}
	lines, err := p.learnLines(ctx, parser, view, 0)
	return &format{lines: lines}, err
}

// learnLines learns from the log lines that begin at an offset.
func (p *Provider) learnLines(ctx context.Context, parser *parse.Parser, view input.View, from int64) (*parse.Format, error) {
	length := func() int64 {
		length, _, _ := view.Length(ctx, math.MaxInt64) // a failure shows again when the bytes are read
		return length - from
	}
	stem, _ := view.Rotated()
	clock := parse.NewClock(p.options.Zone, view.Written).WithOrder(p.options.DateOrder)
	sample := io.NewSectionReader(view.Reader(ctx), from, math.MaxInt64-from)
	lines, err := parser.LearnFile(sample, length, parse.File{Name: stem, Clock: clock, Formats: p.options.Formats})
	if ambiguous, ok := errors.AsType[parse.AmbiguousDate](err); ok {
		err = fault.New(fault.InvalidParameter, "%s: %v", view.Name, ambiguous).
			WithHint("Give --date-order dmy, mdy or ymd, or set date_order for the source.")
	}
	if err != nil {
		return nil, err
	}
	return lines, nil
}

// prepareLines is for a part in which a log line was met. After spans, it learns the
// format from the first such line, whichever was met, so that no order of reading changes it.
func (s *snapshot) prepareLines(ctx context.Context, reader *spanReader, pt *part) error {
	if pt.format.spans == nil {
		return nil
	}
	pt.history.mu.Lock()
	defer pt.history.mu.Unlock()
	if pt.format.lines != nil {
		return nil
	}
	first, err := reader.run(pt.Reader(ctx), pt.format, 0, math.MaxInt64, nil)
	if err == nil {
		pt.format.lines, err = s.learnLines(ctx, reader.parser, pt.View, first.end)
	}
	return err
}

// spanFormat is nil unless a file begins with spans. Its first line may be cut, as by tail -c.
func spanFormat(head []byte) *format {
	layout, byLine := spans.Sniff(head)
	if layout != nil && !byLine {
		return &format{spans: layout, streamed: true}
	}
	first, rest, _ := bytes.Cut(head, []byte{'\n'})
	if layout == nil && !json.Valid(first) && (input.IsRemark(first) || isEndOfRecord(first)) {
		first, _, _ = bytes.Cut(rest, []byte{'\n'})
	}
	document := spans.DocumentOf(first)
	switch layout, byLine = spans.Sniff(document); {
	case !byLine:
		return nil
	case len(document) < len(first):
		return &format{spans: layout}
	}
	return &format{spans: layout, opening: layout.Opening(first)}
}

// isEndOfRecord knows what is left of a line of JSON that has lost its start.
func isEndOfRecord(line []byte) bool { return bytes.HasSuffix(bytes.TrimSpace(line), []byte{'}'}) }

// spanLayout names the layout of the spans with which a file begins, and is empty if it does not.
func spanLayout(ctx context.Context, view input.View) string {
	if found := spanFormat(view.Peek(ctx, spanHeadBytes)); found != nil {
		return found.spans.Name
	}
	return ""
}
