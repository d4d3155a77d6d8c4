package parse

import (
	"bytes"
	"errors"
	"io"
	"slices"
)

// lines reads a span of an input line by line, a block at a time.
type lines struct {
	src io.ReaderAt
	// next is the offset of the first byte that was not read yet, and end where to stop.
	next, end int64
	block     int
	err       error

	// buf[at:] is unread. While pinned, the bytes before it are still in use, so
	// the next block goes to spare.
	buf, spare []byte
	at         int
	pinned     bool

	// backslash is the offset of a backslash or of the end of buf, with none between the last line and it.
	backslash int64

	// start and cut describe the last line; count is the number of lines read.
	start int64
	cut   bool
	count int

	// anyCut is set once buf may lack the middle of a line.
	anyCut bool
	// peeked holds the input from peekedAt on.
	peeked   []byte
	peekedAt int64

	last   []byte
	replay bool
}

func (l *lines) reset(src io.ReaderAt, start, end int64, block int) {
	*l = lines{src: src, next: start, end: end, block: block, buf: l.buf[:0], spare: l.spare, peeked: l.peeked[:0]}
}

// offset is where the next line starts.
func (l *lines) offset() int64 { return l.next - int64(len(l.buf)-l.at) }

// unescaped reports whether the last line, which was not cut, has no backslash. One
// search serves all the lines of a block that has none.
func (l *lines) unescaped() bool { return l.backslash >= l.offset() || l.findBackslash() }

func (l *lines) findBackslash() bool {
	l.backslash = l.next
	if i := bytes.IndexByte(l.buf[l.at-int(l.offset()-l.start):], '\\'); i >= 0 {
		l.backslash = l.start + int64(i)
	}
	return l.backslash >= l.offset()
}

// peek gives up to length bytes from an offset on, and fewer only at the end of the span.
func (l *lines) peek(offset int64, length int) []byte {
	length = int(max(0, min(int64(length), l.end-offset)))
	if at := len(l.buf) - int(l.next-offset); at >= 0 && at+length <= len(l.buf) && !l.anyCut {
		return l.buf[at : at+length]
	}
	if at := offset - l.peekedAt; at >= 0 && at+int64(length) <= int64(len(l.peeked)) {
		return l.peeked[at:][:length]
	}
	l.peeked = slices.Grow(l.peeked[:0], 2*length)[:2*length] // the next look starts a little further on
	n, _ := l.src.ReadAt(l.peeked, offset)                    // a failure shows when read gets there
	l.peeked, l.peekedAt = l.peeked[:n], offset
	return l.peeked[:min(n, length)]
}

// unread makes read give the last line again.
func (l *lines) unread() { l.replay = true }

// read gives the next line without its newline.
func (l *lines) read() (line []byte, ok bool) {
	rest := l.buf[l.at:]
	length := bytes.IndexByte(rest, '\n')
	if uint(length) > MaxLine || l.replay {
		return l.readOn()
	}
	line = rest[:length]
	l.start, l.cut, l.last = l.next-int64(len(rest)), false, line
	l.at, l.count = l.at+length+1, l.count+1
	return line, true
}

// readOn is read for a line that is not all in the buffer, or is too long, or is read again.
func (l *lines) readOn() (line []byte, ok bool) {
	if l.replay {
		l.replay = false
		return l.last, true
	}
	l.start, l.cut = l.offset(), false
	for searched := 0; ; {
		rest := l.buf[l.at:]
		if i := bytes.IndexByte(rest[searched:], '\n'); i >= 0 {
			l.at += searched + i + 1
			return l.finish(rest[:searched+i]), true
		}
		if searched = len(rest); searched > MaxLine {
			searched = MaxLine + 1
			l.buf = l.buf[:l.at+searched]
		}
		if !l.fill() {
			rest, l.at = l.buf[l.at:], len(l.buf)
			if len(rest) == 0 || l.err != nil {
				return nil, false
			}
			return l.finish(rest), true
		}
	}
}

func (l *lines) finish(line []byte) []byte {
	l.count++
	if len(line) > MaxLine {
		l.cut, l.anyCut = true, true
		line = line[:MaxLine]
	}
	l.last = line
	return line
}

// fill reads one more block after the unread bytes.
func (l *lines) fill() bool {
	size := int(min(int64(l.block), l.end-l.next))
	if size <= 0 {
		return false
	}
	rest := l.buf[l.at:]
	if l.pinned || l.at > 0 {
		if l.pinned {
			l.buf, l.spare = l.spare, l.buf
		}
		l.buf, l.at, l.pinned = append(l.buf[:0], rest...), 0, false
	}
	if cap(l.buf) < len(rest)+size+slack {
		l.buf = append(make([]byte, 0, min(2*len(rest), MaxLine+1)+size+size/8+slack), l.buf...)
	}
	n, err := l.src.ReadAt(l.buf[len(rest):len(rest)+size], l.next)
	l.buf, l.next = l.buf[:len(rest)+n], l.next+int64(n)
	if err != nil {
		if l.end = l.next; !errors.Is(err, io.EOF) {
			l.err = err
		}
	}
	l.block = min(2*l.block, blockBytes)
	return n > 0
}

// trimLine takes off what editors and crashes leave around a line: a byte-order
// mark, NUL bytes, a carriage return and trailing blanks.
func trimLine(line []byte) []byte {
	for len(line) > 0 && line[len(line)-1] <= ' ' {
		line = line[:len(line)-1]
	}
	if len(line) > 0 && (line[0] == 0 || line[0] == 0xEF) {
		line = bytes.TrimPrefix(bytes.TrimLeft(line, "\x00"), []byte("\uFEFF"))
	}
	return line
}
