package logfile

import (
	"context"
	"sync"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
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
	// unwanted is set when the part can hold only spans and the pass wants none, and
	// finished when no later chunk of it needs reading.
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
			return newWorker(p, newConsumer()).run(groupCtx)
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
