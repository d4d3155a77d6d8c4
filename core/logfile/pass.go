package logfile

import (
	"bufio"
	"context"
	"errors"
	"io/fs"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
)

// consumer takes the events that one worker reads.
type consumer interface {
	// skips is asked about a chunk that was read before.
	skips(*chunk) bool
	add(r *parse.Record, file int32)
}

// orderly is a consumer that hands on each chunk's events in the order of the chunks.
type orderly interface {
	// begin gives a function that returns once all earlier chunks are finished.
	begin(awaitTurn func() error)
	finish() error
}

// job is one chunk. before is closed when the one claimed before it is finished.
type job struct {
	part         *part
	index        int
	before, done chan struct{}
}

// pass hands out the chunks of a snapshot, each once.
type pass struct {
	*snapshot
	// backwards needs the length of every part.
	backwards bool
	total     int64

	claiming sync.Mutex
	// file and next are the next chunk, counted in the pass's direction; done is the bytes of the files before.
	file, next int
	done       int64
	// last is the done of the last job.
	last chan struct{}

	storing sync.Mutex
}

// scan offers every event to one of the consumers, and leaves each part with the
// summaries of all its chunks. backwards asks for the last chunks first.
func scan[C consumer](ctx context.Context, s *snapshot, backwards bool, newConsumer func() C) ([]C, error) {
	p := &pass{snapshot: s, backwards: backwards, last: make(chan struct{})}
	close(p.last)
	endless := false
	for _, pt := range s.parts {
		size, _ := pt.Stamp()
		p.total, endless = p.total+size, endless || pt.Pipe
		pt.passed.Store(false)
		p.backwards = p.backwards && pt.Finished()
	}
	if endless {
		p.total = 0
	}
	consumers := make([]C, s.workers)
	group, groupCtx := tasks.WithContext(ctx)
	for i := range consumers {
		group.Go(func() error {
			consumers[i] = newConsumer() // allocated here, workers do not share cache lines
			w := &worker{pass: p, parser: parse.NewParser(s.options.Profile), consumer: consumers[i], decoders: map[*spans.Layout]*spans.Decoder{}}
			return w.run(groupCtx)
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, pt := range s.parts {
		pt.chunks = slices.DeleteFunc(pt.chunks, func(c *chunk) bool { return c == nil }) // of a part that was passed
		pt.linesBefore = make([]int, len(pt.chunks)+1)
		for i, c := range pt.chunks {
			pt.linesBefore[i+1] = pt.linesBefore[i] + c.notes.Lines
		}
	}
	return consumers, s.allDamaged()
}

// claim gives the next chunk, or one with no part when none is left.
func (p *pass) claim(ctx context.Context) (job, error) {
	p.claiming.Lock()
	defer p.claiming.Unlock()
	for ; p.file < len(p.parts) && ctx.Err() == nil; p.file, p.next = p.file+1, 0 {
		pt := p.parts[p.file]
		if p.backwards {
			pt = p.parts[len(p.parts)-1-p.file]
		} else if p.next == 0 {
			for _, ahead := range p.parts[p.file:min(len(p.parts), p.file+1+unpackAhead)] {
				ahead.Start()
			}
		}
		offset := int64(p.next) * p.chunkBytes
		stage := "reading files"
		if pt.Pipe {
			stage = "reading " + pt.Name
		}
		logs.Report(ctx, logs.Progress{Stage: stage, Done: p.done + pt.Progress(offset), Total: p.total})
		length, _, err := pt.Length(ctx, offset+1)
		if err != nil {
			return job{}, err
		}
		if offset < length && !pt.passed.Load() {
			index := p.next
			if p.next++; p.backwards {
				index = int((length-1)/p.chunkBytes) - index
			}
			claimed := job{pt, index, p.last, make(chan struct{})}
			p.last = claimed.done
			return claimed, nil
		}
		size, _ := pt.Stamp()
		p.done += size
	}
	return job{}, ctx.Err()
}

type worker struct {
	*pass
	parser   *parse.Parser
	consumer consumer
	traces   []uint64
	lines    *bufio.Reader
	decoders map[*spans.Layout]*spans.Decoder
}

func (w *worker) run(ctx context.Context) error {
	inOrder, _ := w.consumer.(orderly)
	for {
		j, err := w.claim(ctx)
		if j.part == nil {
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
		c, err := w.read(ctx, j.part, j.index)
		if err != nil {
			return readFailure(j.part.Name, err)
		}
		if inOrder != nil {
			if err := inOrder.finish(); err != nil {
				return err
			}
		}
		close(j.done)
		runtime.Gosched() // lets a collection finish, during which every pointer written costs more
		w.storing.Lock()
		j.part.chunks = append(j.part.chunks, make([]*chunk, max(0, j.index+1-len(j.part.chunks)))...)
		j.part.chunks[j.index] = c
		w.storing.Unlock()
	}
}

func readFailure(name string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return cannotRead(name, pathErr.Err.Error())
	}
	return err
}

func (w *worker) read(ctx context.Context, pt *part, index int) (*chunk, error) {
	if err := w.prepare(ctx, w.parser, pt); err != nil {
		return nil, err
	}
	c, err := pt.recall(ctx, index)
	if err != nil {
		return nil, err
	}
	to, takesSpans := w.consumer.(spanConsumer)
	if _, onlySpans := w.consumer.(*spanFinder); !pt.holdsSpans() && onlySpans || pt.holdsSpans() && (!takesSpans || !pt.format.spanLines && index > 0) {
		pt.passed.Store(true)
		return newChunk(), nil
	}
	if pt.holdsSpans() {
		return w.readSpans(ctx, pt, index, c, to)
	}
	if c == nil {
		return w.readFirst(ctx, pt, index)
	}
	if c.events > 0 && !w.consumer.skips(c) {
		_, err = w.parser.Scan(pt.span(ctx, c.start, c.end), func(r *parse.Record) bool {
			w.consumer.add(r, pt.index)
			return true
		})
	}
	return c, err
}

// readFirst finds a chunk's boundaries and sums it up while it reads.
func (w *worker) readFirst(ctx context.Context, pt *part, index int) (*chunk, error) {
	c := newChunk()
	if err := w.delimit(ctx, pt, index, c); err != nil {
		return nil, err
	}
	w.traces = w.traces[:0]
	var err error
	c.notes, err = w.parser.Scan(pt.span(ctx, c.start, c.end), func(r *parse.Record) bool {
		if c.add(r); len(r.Trace) > 0 {
			w.noteTrace(r.Trace)
		}
		w.consumer.add(r, pt.index)
		return true
	})
	if err != nil {
		return nil, err
	}
	w.memory.note(w.parser.News()) // before any other call can skip the chunk
	w.remember(pt, index, c)
	return c, nil
}

func (w *worker) noteTrace(id []byte) {
	if hash := count.TraceHash(id); len(w.traces) == 0 || hash != w.traces[len(w.traces)-1] {
		w.traces = append(w.traces, hash)
	}
}

// remember keeps the summary of a chunk for later calls.
func (w *worker) remember(pt *part, index int, c *chunk) {
	if c.atEnd || w.memory.indexBytes.Add(int64(len(w.traces))*12/8) <= traceIndexBytes {
		c.traces = newTraceFilter(w.traces)
	}
	pt.history.mu.Lock()
	defer pt.history.mu.Unlock()
	if pt.history.format == pt.format {
		pt.history.chunks[index] = c
	}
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

func (pt *part) span(ctx context.Context, start, end int64) parse.Span {
	return parse.Span{Source: pt.Reader(ctx), Format: pt.format.lines, Start: start, End: end, Time: logs.NoTime}
}
