package logfile

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
)

// ordered is a consumer that hands on each chunk's events in the order of the chunks.
type ordered interface {
	// begin gives a function that returns once all earlier chunks are finished.
	begin(awaitTurn func() error)
	finish() error
}

// pass hands out the chunks of a snapshot, each once.
type pass struct {
	*snapshot
	readings []reading
	// backwards needs the length of every part.
	backwards bool
	total     int64

	claiming sync.Mutex
	// file and next are the next chunk, counted in the pass's direction; done is the bytes of the files before.
	file, next int
	done       int64
	// last is the done of the last job.
	last chan struct{}
}

// reading is what one pass finds in one part.
type reading struct {
	*part
	// counted is the offset before which events and spans are passed over, as an earlier call has them.
	counted int64
	// unwanted is set when the part holds spans and the pass wants events, or the
	// reverse, and finished when no later chunk of it needs reading.
	unwanted, finished atomic.Bool

	mu    sync.Mutex
	found []*chunk
}

// job is one chunk. before is closed when the one claimed before it is finished.
type job struct {
	*reading
	chunk        int
	before, done chan struct{}
}

// Scan implements count.Stream. The first pass that reads a part leaves it with the summaries of its chunks.
func (s *snapshot) Scan(ctx context.Context, newestFirst bool, newConsumer func() count.Consumer) error {
	return s.scanAfter(ctx, nil, newestFirst, newConsumer)
}

// scanAfter leaves out what lies before an offset in each of the first parts. It fails with errEventGrew if an event lies across one.
func (s *snapshot) scanAfter(ctx context.Context, counted []int64, newestFirst bool, newConsumer func() count.Consumer) error {
	p := &pass{snapshot: s, readings: make([]reading, len(s.parts)), backwards: newestFirst, last: make(chan struct{})}
	close(p.last)
	endless := false
	for i, pt := range s.parts {
		size, _ := pt.Stamp()
		p.readings[i].part, p.total, endless = pt, p.total+size, endless || pt.Pipe
		p.backwards = p.backwards && pt.Finished()
	}
	for i, offset := range counted {
		p.readings[i].counted = offset
	}
	if endless {
		p.total = 0
	}
	group, groupCtx := tasks.WithContext(ctx)
	for range s.workers {
		group.Go(func() error { // allocated here, workers do not share cache lines
			w := &worker{pass: p, parser: s.newParser(), consumer: newConsumer(), decoders: map[*spans.Layout]*spans.Decoder{}}
			return w.run(groupCtx)
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i := range p.readings {
		if r := &p.readings[i]; r.linesBefore == nil && !r.unwanted.Load() {
			r.chunks, r.linesBefore = r.found, []int{r.DroppedLines}
			for j, c := range r.chunks {
				r.linesBefore = append(r.linesBefore, r.linesBefore[j]+c.notes.Lines)
			}
		}
	}
	return s.allDamaged()
}

// claim gives the next chunk, or a job with no reading when none is left.
func (p *pass) claim(ctx context.Context) (job, error) {
	p.claiming.Lock()
	defer p.claiming.Unlock()
	for ; p.file < len(p.parts) && ctx.Err() == nil; p.file, p.next = p.file+1, 0 {
		r := &p.readings[p.file]
		if p.backwards {
			r = &p.readings[len(p.parts)-1-p.file]
		} else if p.next == 0 {
			for _, ahead := range p.parts[p.file:min(len(p.parts), p.file+1+unpackAhead)] {
				ahead.Start()
			}
		}
		offset := int64(p.next) * p.chunkBytes
		stage := "reading files"
		if r.Pipe {
			stage = "reading " + r.Name
		}
		logs.Report(ctx, logs.Progress{Stage: stage, Done: p.done + r.Progress(offset), Total: p.total})
		length, _, err := r.Length(ctx, offset+1)
		if err != nil {
			return job{}, err
		}
		if offset < length && !r.finished.Load() {
			index := p.next
			if p.next++; p.backwards {
				index = int((length-1)/p.chunkBytes) - index
			}
			claimed := job{r, index, p.last, make(chan struct{})}
			p.last = claimed.done
			return claimed, nil
		}
		size, _ := r.Stamp()
		p.done += size
	}
	return job{}, ctx.Err()
}

type worker struct {
	*pass
	parser   *parse.Parser
	consumer count.Consumer
	// traces holds the hashes of the trace ids in the chunk that is being read.
	traces    []uint64
	lastTrace uint64
	lines     *bufio.Reader
	decoders  map[*spans.Layout]*spans.Decoder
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
	wantsEvents, wantsSpans := true, false
	spanConsumer, _ := w.consumer.(count.SpanConsumer)
	if spanConsumer != nil {
		wantsEvents, wantsSpans = spanConsumer.Wants()
	}
	if j.holdsSpans() && !wantsSpans || !j.holdsSpans() && !wantsEvents {
		j.unwanted.Store(true)
		j.finished.Store(true)
		return nil, nil
	}
	if j.holdsSpans() && !j.format.spanLines && j.chunk > 0 { // such a file is all one chunk
		j.finished.Store(!w.backwards)
		return nil, nil
	}
	known, err := j.recall(ctx, j.chunk)
	switch {
	case err != nil:
		return nil, err
	case known != nil && known.reach <= j.counted:
		return known, nil
	case j.holdsSpans():
		return w.readSpans(ctx, j, known, spanConsumer)
	case known == nil:
		return w.readFirst(ctx, j)
	case known.Count > 0 && (!w.consumer.Skips(&known.Block) || known.start < j.counted):
		_, err = w.readEvents(ctx, j, known, false)
	}
	return known, err
}

// readEvents hands the events of a chunk to the consumer, and the first time also sums them up.
func (w *worker) readEvents(ctx context.Context, j job, c *chunk, first bool) (parse.Notes, error) {
	var grew error
	notes, err := w.parser.Scan(j.section(ctx, c.start, c.end), func(r *parse.Record) bool {
		if first {
			if c.Add(r.Time, r.Level); len(r.Trace) > 0 {
				w.noteTrace(r.Trace)
			}
		}
		if r.Offset >= j.counted {
			w.consumer.Add(r, j.index)
		} else if r.End > j.counted {
			grew = errEventGrew
		}
		return true
	})
	return notes, cmp.Or(err, grew)
}

// readFirst finds a chunk's boundaries and sums it up while it reads.
func (w *worker) readFirst(ctx context.Context, j job) (_ *chunk, err error) {
	c := &chunk{Block: count.NewBlock()}
	if err := w.delimit(ctx, j.part, j.chunk, c); err != nil {
		return nil, err
	}
	w.traces, w.lastTrace = w.traces[:0], 0
	c.notes, err = w.readEvents(ctx, j, c, true)
	if err != nil {
		return nil, err
	}
	w.memory.note(w.parser.News()) // before any other call can skip the chunk
	w.remember(j.part, j.chunk, c)
	return c, nil
}

func (w *worker) noteTrace(id []byte) {
	hash, n := count.TraceHash(id), len(w.traces)
	w.traces = append(w.traces, hash)
	if hash != w.lastTrace { // compiled without a branch, which would often be guessed wrong
		n++
	}
	w.traces, w.lastTrace = w.traces[:n], hash
}

// remember keeps the summary of a chunk for later calls.
func (w *worker) remember(pt *part, index int, c *chunk) {
	if c.atEnd || w.memory.indexedTraces.Add(int64(len(w.traces))) <= maxIndexedTraces {
		c.IndexTraces(w.traces)
	}
	pt.history.mu.Lock()
	defer pt.history.mu.Unlock()
	if pt.history.format == pt.format {
		pt.history.chunks[index] = c
	}
}

func (pt *part) section(ctx context.Context, start, end int64) parse.Span {
	return parse.Span{Source: pt.Reader(ctx), Format: pt.format.lines, Start: start, End: end, Time: logs.NoTime}
}
