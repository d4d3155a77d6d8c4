package logfile

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// worker reads the chunks that it claims, and hands their events and spans to its consumer.
type worker struct {
	*pass
	parser *parse.Parser
	spans  *spanReader

	consumer count.Consumer
	// spanConsumer is the same, or nil unless it wants spans.
	spanConsumer count.SpanConsumer
	wantsEvents  bool

	// eventTraces and spanTraces are those of the chunk that is being summed up.
	eventTraces, spanTraces traceList
}

func newWorker(p *pass, consumer count.Consumer) *worker {
	w := &worker{pass: p, parser: p.newParser(), consumer: consumer, wantsEvents: true}
	w.spans = newSpanReader(w.parser)
	if both, ok := consumer.(count.SpanConsumer); ok {
		var wantsSpans bool
		if w.wantsEvents, wantsSpans = both.Wants(); wantsSpans {
			w.spanConsumer = both
		}
	}
	return w
}

func (w *worker) run(ctx context.Context) error {
	inOrder, _ := w.consumer.(ordered)
	for {
		j, err := w.claim(ctx)
		if j.reading == nil {
			return err
		}
		if inOrder != nil {
			inOrder.begin(func() error {
				select {
				case <-j.before:
				case <-ctx.Done():
				}
				return ctx.Err()
			})
		}
		c, err := w.read(ctx, j)
		if err != nil {
			return readFailure(j.Name, err)
		}
		if inOrder != nil {
			if err := inOrder.finish(); err != nil {
				return err
			}
		}
		close(j.done)
		runtime.Gosched() // lets a collection finish, during which every pointer written costs more
		if c != nil {
			j.mu.Lock()
			j.found = append(j.found, make([]*chunk, max(0, j.chunk+1-len(j.found)))...)
			j.found[j.chunk] = c
			j.mu.Unlock()
		}
	}
}

func readFailure(name string, err error) error {
	if errors.Is(err, fs.ErrClosed) {
		return fault.New(fault.FileUnreadable, "%s is no longer open, as it was deleted or read anew since this result", name).WithHint("Refresh.")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return cannotRead(name, pathErr.Err.Error())
	}
	return err
}

// read gives the summary of a chunk, or nil if the pass has no use for it.
func (w *worker) read(ctx context.Context, j job) (*chunk, error) {
	if err := w.prepare(ctx, w.parser, j.part); err != nil {
		return nil, err
	}
	if j.format.streamed && w.spanConsumer == nil {
		j.unwanted.Store(true)
		j.finished.Store(true)
		return nil, nil
	}
	if j.format.streamed && j.chunk > 0 {
		j.finished.Store(!w.backwards)
		return nil, nil
	}
	known, err := j.recall(ctx, j.chunk)
	switch {
	case err != nil:
		return nil, err
	case known != nil && known.reach <= j.counted:
		return known, nil
	case j.format.streamed:
		return w.readStreamed(ctx, j, known)
	case known == nil:
		return w.readFirst(ctx, j)
	}
	mayHaveGrown := known.start < j.counted
	wanted := wants{
		events: w.wantsEvents && known.Count > 0 && (!w.consumer.Skips(&known.Block) || mayHaveGrown),
		spans:  w.spanConsumer != nil && known.spans.Count > 0 && (!w.spanConsumer.SkipsSpans(&known.spans) || mayHaveGrown),
	}
	if wanted.events || wanted.spans {
		err = w.readLines(ctx, j, known, wanted)
	}
	return known, err
}

// wants says what to do with the lines of a chunk: which to hand to the consumer, and whether to sum them up.
type wants struct{ events, spans, summary bool }

// readFirst finds a chunk's boundaries and sums it up while it reads.
func (w *worker) readFirst(ctx context.Context, j job) (*chunk, error) {
	c := w.newChunk()
	if err := w.delimit(ctx, j.part, j.chunk, c); err != nil {
		return nil, err
	}
	if err := w.readLines(ctx, j, c, wants{w.wantsEvents, w.spanConsumer != nil, true}); err != nil {
		return nil, err
	}
	w.memory.note(w.parser.News()) // before any other call can skip the chunk
	w.remember(j.part, j.chunk, c)
	return c, nil
}

func (w *worker) readLines(ctx context.Context, j job, c *chunk, wanted wants) (err error) {
	var grew error
	takeSpan := w.spanTaker(j, c, wanted, &grew)
	run := spanRun{end: c.start}
	if j.format.spans != nil && c.start < c.end {
		if run, err = w.spans.run(j.Reader(ctx), j.format, c.start, c.end, takeSpan); err != nil {
			return err
		}
	}
	notes := parse.Notes{Lines: run.lines}
	if run.end < c.end {
		if err := w.prepareLines(ctx, w.spans, j.part); err != nil {
			return err
		}
		rest := j.section(ctx, run.end, c.end)
		rest.Line, rest.Aside = run.lines, func(r *parse.Record, kind int) {
			line := w.spans.ofKind(r.Raw, kind)
			line.start, line.end = r.Offset, r.End
			takeSpan(line)
		}
		notes, err = w.parser.Scan(rest, func(r *parse.Record) bool {
			if wanted.summary {
				if c.Add(r.Time, r.Level); len(r.Trace) > 0 {
					w.eventTraces.note(count.TraceHash(r.Trace))
				}
			}
			if r.Offset >= j.counted && wanted.events {
				w.consumer.Add(r, j.index)
			} else if r.Offset < j.counted && r.End > j.counted {
				grew = errEventGrew
			}
			return true
		})
	}
	if wanted.summary {
		c.notes = notes
	}
	return cmp.Or(err, grew)
}

// spanTaker does with the line of a span what is wanted. It sets grew if an earlier call had only a part of the line.
func (w *worker) spanTaker(j job, c *chunk, wanted wants, grew *error) func(spanLine) {
	if !wanted.summary {
		c = nil
	}
	keepNew, keepCounted := w.spanKeeper(c, wanted.spans), w.spanKeeper(c, false)
	add := func(span *logs.Span) { w.spanConsumer.AddSpan(span) }
	return func(line spanLine) {
		keep := keepNew
		if line.start < j.counted {
			if keep = keepCounted; line.end > j.counted {
				*grew = errEventGrew
			}
		}
		broken := 1
		if d := line.decoder; d != nil {
			if d.Incomplete, d.Keep = 0, keep; d.Decode(line.document, add) == nil {
				broken = d.Incomplete
			}
		}
		if c != nil {
			c.brokenSpans += int64(broken)
		}
	}
}

func (pt *part) section(ctx context.Context, start, end int64) parse.Span {
	return parse.Span{Source: pt.Reader(ctx), Format: pt.format.lines, Start: start, End: end, Time: logs.NoTime}
}
