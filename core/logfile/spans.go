package logfile

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logfile/input"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
)

// spanReader reads the lines of spans, for one goroutine. The parser knows them too, but
// a file that begins with spans mostly holds nothing else, and this reads it several times faster.
type spanReader struct {
	parser   *parse.Parser
	decoders map[*spans.Layout]*spans.Decoder
	in       *bufio.Reader
	long     []byte
}

func newSpanReader(parser *parse.Parser) *spanReader {
	return &spanReader{parser: parser, decoders: map[*spans.Layout]*spans.Decoder{}}
}

func (r *spanReader) decoder(layout *spans.Layout) *spans.Decoder {
	if r.decoders[layout] == nil {
		r.decoders[layout] = spans.NewDecoder(layout)
	}
	return r.decoders[layout]
}

// spanLine is a line that holds a span, or else is broken and has no decoder.
type spanLine struct {
	document   []byte
	decoder    *spans.Decoder
	start, end int64
}

// ofKind is the line that the parser has set aside.
func (r *spanReader) ofKind(line []byte, kind int) spanLine {
	if bytes.Contains(line, []byte(`_source"`)) {
		line = spans.DocumentOf(line)
	}
	return spanLine{document: line, decoder: r.decoder(spans.Layouts[kind-1])}
}

// spanRun is some lines in a row of which none is a log's.
type spanRun struct {
	end   int64
	lines int
}

// run reads a file that begins with spans, from the start of a line until a log line or the first line at or after to. visit may be nil.
func (r *spanReader) run(src io.ReaderAt, f *format, from, to int64, visit func(spanLine)) (spanRun, error) {
	r.seek(src, from)
	usual := r.decoder(f.spans)
	for run := (spanRun{end: from}); ; run.lines++ {
		if run.end >= to {
			return run, nil
		}
		line, length, err := r.next()
		if length == 0 || err != nil {
			return run, err
		}
		found := spanLine{document: line, decoder: usual}
		if !usual.Resembles(line, f.opening) {
			switch kind := r.parser.Kind(line); {
			case kind > 0:
				found = r.ofKind(line, kind)
			case input.IsRemark(bytes.TrimPrefix(line, []byte("\uFEFF"))):
				found.document = nil
			case run.end == 0 || isBrokenRecord(line):
				found.decoder = nil
			default:
				return run, nil
			}
		}
		if found.start, found.end, run.end = run.end, run.end+length, run.end+length; visit != nil && found.document != nil {
			visit(found)
		}
	}
}

// isBrokenRecord knows JSON on one line that does not parse. Among spans, it was one of them.
func isBrokenRecord(line []byte) bool {
	line = bytes.TrimSpace(line)
	return ascii.HasPrefix(line, `{"`) && !json.Valid(line)
}

// lineAfter gives the start of the first line that begins at an offset or later.
func (r *spanReader) lineAfter(src io.ReaderAt, offset int64) (int64, error) {
	r.seek(src, offset-1)
	_, length, err := r.next()
	return offset - 1 + length, err
}

func (r *spanReader) seek(src io.ReaderAt, offset int64) {
	if r.in == nil {
		r.in = bufio.NewReaderSize(nil, spanBlockBytes)
	}
	r.in.Reset(&growingReader{Reader: io.NewSectionReader(src, offset, math.MaxInt64-offset), most: firstSpanBlockBytes})
}

// next gives a line, of which it keeps little more than parse.MaxLine bytes, and its length in the input: 0 at the end.
func (r *spanReader) next() (line []byte, length int64, err error) {
	line, err = r.in.ReadSlice('\n')
	length, r.long = int64(len(line)), r.long[:0]
	for errors.Is(err, bufio.ErrBufferFull) {
		if len(r.long) < parse.MaxLine {
			r.long = append(r.long, line...)
		}
		line, err = r.in.ReadSlice('\n')
		length += int64(len(line))
	}
	if len(r.long) > 0 {
		r.long = append(r.long, line...)
		line = r.long
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, length, err
}

// growingReader reads little at first, as a look at a chunk's boundary takes only a line or two.
type growingReader struct {
	io.Reader
	most int
}

func (r *growingReader) Read(p []byte) (int, error) {
	r.most = min(4*r.most, spanBlockBytes)
	return r.Reader.Read(p[:min(len(p), r.most)])
}

// readStreamed reads a file whose spans are not one to a line, given its summary if it was read before. It is all one chunk.
func (w *worker) readStreamed(ctx context.Context, j job, known *chunk) (*chunk, error) {
	if j.counted > 0 {
		return nil, errEventGrew
	}
	if known != nil && w.spanConsumer.SkipsSpans(&known.spans) {
		return known, nil
	}
	c, decoder := w.newChunk(), w.spans.decoder(j.format.spans)
	decoder.Incomplete, decoder.Keep = 0, w.spanKeeper(c, true)
	src := &failureReader{Reader: io.NewSectionReader(j.Reader(ctx), 0, math.MaxInt64)}
	c.damage, c.reach = decoder.Stream(src, w.spanConsumer.AddSpan), math.MaxInt64-settledBytes
	if c.brokenSpans = int64(decoder.Incomplete); src.err != nil || known != nil {
		return known, src.err
	}
	if err := j.settle(ctx, c); err != nil {
		return nil, err
	}
	w.remember(j.part, j.chunk, c)
	return c, nil
}

// spanKeeper is a decoder's Keep. It adds each span to a new summary, if it is given one.
func (w *worker) spanKeeper(summary *chunk, wanted bool) func(traceID []byte, start int64) bool {
	return func(traceID []byte, start int64) bool {
		if summary != nil {
			summary.spans.Add(start, 0)
			w.spanTraces.note(count.TraceHash(traceID))
		}
		return wanted && w.spanConsumer.WantsSpan(traceID, start)
	}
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
