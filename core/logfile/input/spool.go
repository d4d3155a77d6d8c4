package input

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/tasks"
)

// spool unpacks an input once, in the background, into a temporary file that
// only its owner can read. Readers follow right behind the writer.
type spool struct {
	name     string
	start    func()
	consumed *atomic.Int64
	settled  atomic.Bool
	// A pipe has segments of segmentBytes, and drops the oldest past keep bytes if that is set.
	segmentBytes, keep int64
	// lines counts those written to a pipe's spool.
	lines int
	// spans takes those that are set aside, so that this spool holds only logs. It has none of its own.
	spans *spool

	mu sync.Mutex
	// segments before first are dropped, but still held.
	segments []*segment
	first    int
	written  int64
	// grew is closed and replaced at every change.
	grew         chan struct{}
	done, closed bool
	// damaged is a fault of the input, which leaves what came before it; failed ends the call.
	damaged, failed error
}

// newSpool holds the lines back in large blocks when the input is complete, and
// passes each on at once when it is a pipe.
func newSpool(life context.Context, open func() (io.Reader, error), from origin) *spool {
	consumed := new(atomic.Int64)
	empty := func() *spool {
		return &spool{name: from.name, consumed: consumed, segments: []*segment{{}}, grew: make(chan struct{})}
	}
	s, spans := empty(), empty()
	s.start = sync.OnceFunc(func() {
		go func() {
			src, err := open()
			if err == nil {
				err = tasks.Run(func() error { return unpack(s, spans, &countingReader{life, src, consumed}, from) })
			}
			if closer, ok := src.(io.Closer); ok {
				closer.Close()
			}
			spans.update(func() {
				if spans.done = true; s.written == 0 && spans.written > 0 {
					spans.damaged, err = err, nil
				}
			})
			s.update(func() { s.done, s.damaged = true, err })
		}()
	})
	s.spans, spans.start = spans, s.start
	return s
}

type countingReader struct {
	life  context.Context
	src   io.Reader
	count *atomic.Int64
}

func (r *countingReader) Read(p []byte) (int, error) {
	if err := r.life.Err(); err != nil {
		return 0, err
	}
	n, err := r.src.Read(p)
	r.count.Add(int64(n))
	return n, err
}

func (s *spool) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	close(s.grew)
	s.grew = make(chan struct{})
}

// Write is called by one goroutine at a time.
func (s *spool) Write(p []byte) (n int, err error) {
	if s.stored()+int64(len(p)) > maxSpool {
		return 0, fmt.Errorf("it is larger than %d GiB", maxSpool>>30)
	} else if s.written > bombBytes && s.written/maxRatio > s.consumed.Load() {
		err = fault.New(fault.FileUnreadable, "%s unpacks to more than %d times its size", s.name, maxRatio).WithHint("If it is a log, unpack it first.")
		s.update(func() { s.failed = err })
		return 0, err
	}
	for more := 0; n < len(p) && err == nil; n += more {
		s.awaitRoom()
		more, err = s.store(p[n:])
	}
	if err != nil {
		s.update(func() {
			s.failed = fault.New(fault.StorageFailed, "cannot keep a temporary copy in %s: %s", os.TempDir(), reason(err)).
				WithHint("Set TMPDIR to a folder with room for the unpacked logs.")
		})
	}
	return n, err
}

// stored is the bytes on disk.
func (s *spool) stored() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written - s.segments[0].start
}

func (s *spool) close() {
	s.update(func() {
		s.closed = true
		for _, g := range s.segments {
			g.close()
		}
	})
	if s.spans != nil {
		s.spans.close()
	}
}

func (s *spool) state() (written int64, done bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.written, s.done
}

func (s *spool) damage() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if errors.Is(s.damaged, io.ErrUnexpectedEOF) {
		return errors.New("it is truncated")
	} else if s.damaged != nil {
		return errors.New(reason(s.damaged))
	}
	return nil
}

func (s *spool) await(ctx context.Context, wanted int64) (written int64, done bool, err error) {
	s.start()
	for {
		s.mu.Lock()
		written, done, err = s.written, s.done, s.failed
		grew, closed := s.grew, s.closed
		s.mu.Unlock()
		if closed {
			return 0, false, os.ErrClosed
		}
		if written >= wanted || done || err != nil {
			return written, done, err
		}
		select {
		case <-grew:
		case <-ctx.Done():
			return 0, false, ctx.Err()
		}
	}
}

// settle gives a pipe a moment to end, the first time that it is asked.
func (s *spool) settle(ctx context.Context) error {
	if s.settled.Load() {
		return nil
	}
	brief, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, _, err := s.await(brief, math.MaxInt64); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return err
	}
	s.settled.Store(true)
	return nil
}

func (s *spool) readAt(ctx context.Context, p []byte, offset int64) (int, error) {
	written, _, err := s.await(ctx, offset+int64(len(p)))
	if err != nil {
		return 0, err
	}
	return s.readStored(p, offset, written)
}
