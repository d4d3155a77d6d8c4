package input

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
)

// segment is one temporary file of a spool. An archive has one. A pipe has
// several, each of whole lines, so that the oldest can be dropped.
type segment struct {
	// file is nil until something is written.
	file *os.File
	// start is the offset of its first byte, which follows so many lines.
	start int64
	lines int
	// holds counts the listings whose view begins here.
	holds int
}

// store appends to the newest segment, and begins another when that is full.
func (s *spool) store(p []byte) (int, error) {
	s.mu.Lock()
	last, err := s.segments[len(s.segments)-1], error(nil)
	if last.file == nil {
		err = s.create(last)
	}
	s.mu.Unlock()
	if err != nil {
		return 0, err
	}
	size, full := s.written-last.start+int64(len(p)), false
	if s.segmentBytes > 0 && size >= s.segmentBytes {
		end := bytes.LastIndexByte(p, '\n') + 1
		if full = end > 0 || size >= 2*s.segmentBytes; end > 0 { // a line that never ends is split
			p = p[:end]
		}
	}
	n, err := last.file.Write(p)
	if s.segmentBytes > 0 {
		s.lines += bytes.Count(p[:n], []byte{'\n'})
	}
	s.update(func() {
		if s.written += int64(n); full {
			s.segments = append(s.segments, &segment{start: s.written, lines: s.lines})
			if s.keep > 0 {
				s.dropBefore(s.written - s.keep + s.segmentBytes)
			}
		}
	})
	return n, err
}

func (s *spool) create(into *segment) (err error) {
	if s.closed {
		return os.ErrClosed
	}
	if into.file, err = os.CreateTemp("", "searchops-*"); err == nil {
		os.Remove(into.file.Name()) // so that it goes however the process ends; Windows refuses until it is closed
	}
	return err
}

func (g *segment) close() {
	if g.file != nil {
		g.file.Close()
		os.Remove(g.file.Name())
	}
}

// dropBefore leaves the segments that end by an offset out of later listings,
// and closes those that no listing holds. The caller has the lock.
func (s *spool) dropBefore(offset int64) {
	for s.first+1 < len(s.segments) && s.segments[s.first+1].start <= offset {
		s.first++
	}
	for ; s.first > 0 && s.segments[0].holds == 0; s.first-- {
		s.segments[0].close()
		s.segments = s.segments[1:]
	}
}

// hold gives the first segment that is kept, and keeps it until release.
func (s *spool) hold() (first *segment, release func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	first = s.segments[s.first]
	first.holds++
	return first, func() {
		s.update(func() {
			first.holds--
			s.dropBefore(0)
		})
	}
}

// awaitRoom stops a pipe that has filled twice its room while a call holds its oldest lines.
func (s *spool) awaitRoom() {
	for s.keep > 0 {
		s.mu.Lock()
		full, changed := !s.closed && s.written-s.segments[0].start >= 2*s.keep, s.grew
		s.mu.Unlock()
		if !full {
			return
		}
		<-changed
	}
}

// readStored reads bytes that were written, across segments.
func (s *spool) readStored(p []byte, offset, written int64) (n int, err error) {
	for n < len(p) && offset+int64(n) < written {
		at := offset + int64(n)
		s.mu.Lock()
		i := slices.IndexFunc(s.segments, func(g *segment) bool { return g.start > at })
		if i < 0 {
			i = len(s.segments)
		}
		from := s.segments[max(0, i-1)]
		s.mu.Unlock()
		if i == 0 {
			return n, fault.New(fault.FileUnreadable, "those lines of %s have been dropped to make room for newer ones", s.name).WithHint("Refresh.")
		}
		more, err := from.file.ReadAt(p[n:min(int64(len(p)), written-offset)], at-from.start)
		if n += more; err != nil && (more == 0 || !errors.Is(err, io.EOF)) {
			return n, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}
