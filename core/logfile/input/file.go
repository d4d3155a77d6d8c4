package input

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"sync/atomic"
	"time"
)

// File is content that only ever grows. It stays open, so it can be read after
// a rotation, for as long as its Set lists it or something holds it.
type File struct {
	// Pipe is set for an input that can be read only once and may never end.
	Pipe bool
	// Written is when the content was last changed, as of the first look.
	Written time.Time

	handle *os.File
	// holds counts the users of the file, the Set among them.
	holds atomic.Int32
	// spool holds the lines of an input that is not plain lines on disk.
	spool *spool
}

// View is a File up to the length that it had at one moment.
type View struct {
	*File
	Name string
	// Open is set when a pipe was taken as it stood, before its end.
	Open bool
	// Growing is set when a file was seen to grow, and was last written a moment ago.
	Growing bool
	// Dropped bytes and DroppedLines of a pipe are gone; the view begins after them.
	Dropped      int64
	DroppedLines int

	// droppedSpans is the Dropped of Spans.
	droppedSpans int64

	info os.FileInfo
	// length is unknown while a spool is unbounded.
	length  int64
	bounded bool
	// head and tail are the first and last bytes on disk.
	head, tail []byte
}

var errBinary = errors.New("not text")

func (s *Set) open(name string) (View, error) {
	handle, err := os.Open(name)
	if err != nil {
		return View{}, err
	}
	view := View{File: &File{handle: handle}, Name: name}
	start, err := view.measure()
	if err == nil && !view.isPlain(start, 0) {
		view.spool, view.bounded = newSpool(s.life, func() (io.Reader, error) {
			return io.NewSectionReader(handle, 0, view.info.Size()), nil
		}, origin{name, true}), false
	} else if err == nil && (isBinary(start) || len(start) > 0 && slices.Max(start) == 0 && bytes.HasSuffix(view.tail, []byte{0})) { // or sparse, as lastlog is
		err = errBinary
	}
	if err != nil {
		handle.Close()
		return View{}, err
	}
	view.Written = view.info.ModTime()
	return view, nil
}

// isPlain reports whether a file can be read as it lies on disk, as can OTLP spans with no logs among them.
// The bytes before checked were found to have no OTLP logs.
func (v View) isPlain(start []byte, checked int64) bool {
	if opensWith(start, spansKey) && decoderFor(start) == nil {
		return !mayHoldLogs(v.handle, checked, v.length)
	}
	return isPlain(start, v.Name)
}

// measure notes the file's present length and marks, and gives its first bytes.
func (v *View) measure() (start []byte, err error) {
	if v.info, err = v.handle.Stat(); err != nil {
		return nil, err
	}
	v.length, v.bounded = v.info.Size(), true
	if start, err = readAt(v.handle, 0, min(v.length, sniffBytes)); err != nil {
		return nil, err
	}
	v.head = bytes.Clone(start[:min(len(start), markBytes)])
	v.tail, err = readAt(v.handle, max(0, v.length-markBytes), min(v.length, markBytes))
	return start, err
}

// readAt gives fewer bytes than asked where the input ends.
func readAt(src io.ReaderAt, offset, length int64) ([]byte, error) {
	buf := make([]byte, length)
	n, err := src.ReadAt(buf, offset)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return buf[:n], err
}

// Grown gives the view of the file as it is now, under whatever name, unless
// what this view showed has changed.
func (v View) Grown() (View, bool) {
	if v.Pipe {
		return v, true
	}
	info, err := v.handle.Stat()
	if err != nil {
		return v, false
	}
	grown := v
	grown.Growing = (v.Growing || info.Size() > v.info.Size()) && time.Since(info.ModTime()) < stillGrowing
	if info.Size() == v.info.Size() && info.ModTime().Equal(v.info.ModTime()) {
		grown.length, grown.bounded = info.Size(), v.spool == nil
		return grown, true
	}
	start, err := grown.measure()
	if err != nil || v.spool != nil || !bytes.HasPrefix(grown.head, v.head) ||
		(v.info.Size() < sniffBytes || isExport(start)) && (!grown.isPlain(start, v.info.Size()) || isBinary(start)) {
		return v, false
	}
	tail, err := readAt(v.handle, v.info.Size()-int64(len(v.tail)), int64(len(v.tail)))
	return grown, err == nil && bytes.Equal(tail, v.tail)
}

// Stamp changes whenever the file on disk does.
func (v View) Stamp() (size int64, modified time.Time) {
	if v.info == nil {
		size, _ = v.spool.state()
		return size, time.Time{}
	}
	return v.info.Size(), v.info.ModTime()
}

// Rotated names the rotated set of the file, and reports whether its name marks it as an older member.
func (v View) Rotated() (set string, older bool) {
	r := rotationOf(v.Name)
	return r.set, r.rotated() || v.spool != nil && !v.Pipe
}

// Start begins unpacking the view in the background, if it needs that.
func (v View) Start() {
	if v.spool != nil {
		v.spool.start()
	}
}

// Length gives the number of bytes that can be read, and whether that is all.
// It waits until there are at least wanted or no more will come.
func (v View) Length(ctx context.Context, wanted int64) (length int64, final bool, err error) {
	if v.bounded {
		return v.length, true, nil
	}
	length, final, err = v.spool.await(ctx, min(wanted, math.MaxInt64-v.Dropped)+v.Dropped)
	return length - v.Dropped, final, err
}

// Finished reports whether the view's length is known without waiting.
func (v View) Finished() bool {
	if v.bounded {
		return true
	}
	_, done := v.spool.state()
	return done
}

// Progress says how much of the input on disk lies before an offset; for a pipe, the offset.
func (v View) Progress(offset int64) int64 {
	if v.spool == nil || v.Pipe {
		return offset
	}
	written, _ := v.spool.state()
	return int64(float64(v.spool.consumed.Load()) * min(1, float64(offset)/float64(max(1, written))))
}

// Damage says why a finished view holds less than its input; nil if it holds all.
func (v View) Damage() error {
	if v.spool == nil {
		return nil
	}
	return v.spool.damage()
}

// Spans gives a view of the spans that unpacking set aside, which for most inputs
// is empty. It is nil for a file that is read as it lies on disk.
func (v View) Spans(ctx context.Context) *View {
	if v.spool == nil {
		return nil
	}
	spans := View{File: &File{Pipe: v.Pipe, spool: v.spool.spans}, Name: v.Name, Dropped: v.droppedSpans}
	if v.bounded {
		spans, _ = spans.WholeLines(ctx) // a failure shows again when they are read
		spans.Open = false
	}
	return &spans
}

// Reader reads the view until the context ends, and waits for bytes that are
// still being unpacked.
func (v View) Reader(ctx context.Context) io.ReaderAt {
	if v.bounded {
		return io.NewSectionReader(reader{ctx, v.File}, v.Dropped, v.length)
	}
	return io.NewSectionReader(reader{ctx, v.File}, v.Dropped, math.MaxInt64-v.Dropped)
}

type reader struct {
	ctx  context.Context
	file *File
}

func (r reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	if r.file.spool != nil {
		return r.file.spool.readAt(r.ctx, p, offset)
	}
	return r.file.handle.ReadAt(p, offset)
}

// Settled takes a pipe as it stands, after a brief wait the first time.
func (v View) Settled(ctx context.Context) (View, error) {
	if !v.Pipe {
		return v, nil
	}
	if err := v.spool.settle(ctx); err != nil {
		return v, err
	}
	if _, done := v.spool.state(); done {
		return v, nil
	}
	return v.WholeLines(ctx)
}

// WholeLines cuts the view back to its last newline, if more of the input may
// come. It waits for an archive, but not for a pipe.
func (v View) WholeLines(ctx context.Context) (View, error) {
	if v.spool != nil {
		wanted := int64(math.MaxInt64)
		if v.Pipe {
			wanted = 0
		}
		length, final, err := v.spool.await(ctx, wanted)
		if v.length, v.bounded, v.Open = length-v.Dropped, true, !final; final || err != nil {
			return v, err
		}
	}
	for src := v.Reader(ctx); v.length > 0; {
		from := max(0, v.length-sniffBytes)
		tail, err := readAt(src, from, v.length-from)
		if err != nil {
			return v, err
		}
		if v.length = from + int64(bytes.LastIndexByte(tail, '\n')) + 1; v.length > from {
			break
		}
	}
	return v, nil
}

// Empty gives the view as it was before its first byte.
func (v View) Empty() View {
	v.length, v.bounded = 0, true
	return v
}

// Head gives the first bytes of the view.
func (v View) Head(ctx context.Context, most int64) ([]byte, error) {
	length, _, err := v.Length(ctx, most)
	if err != nil {
		return nil, err
	}
	return readAt(v.Reader(ctx), 0, min(length, most))
}

// Peek is Head without the cost of unpacking a whole archive. It gives nothing of a pipe.
func (v View) Peek(ctx context.Context, most int64) []byte {
	if v.spool == nil {
		head, _ := v.Head(ctx, most) // a failure shows when the file is read
		return head
	}
	head := &headWriter{most: int(most)}
	if !v.Pipe {
		_ = unpack(head, head, io.NewSectionReader(v.handle, 0, v.info.Size()), origin{v.Name, false})
	}
	return head.bytes
}

// headWriter fails once it has enough.
type headWriter struct {
	bytes []byte
	most  int
}

func (w *headWriter) Write(p []byte) (int, error) {
	n := min(len(p), w.most-len(w.bytes))
	if w.bytes = append(w.bytes, p[:n]...); n < len(p) {
		return n, io.ErrShortWrite
	}
	return n, nil
}

// Forget lets a pipe drop what lies before an offset.
func (v View) Forget(offset int64) {
	if v.Pipe {
		v.spool.update(func() { v.spool.dropBefore(v.Dropped + offset) })
		v.spool.spans.update(func() { v.spool.spans.dropBefore(math.MaxInt64) })
	}
}

// Hold keeps the file open until release. Something else must hold it during the call.
func (f *File) Hold() (release func()) {
	f.holds.Add(1)
	return f.release
}

func (f *File) release() {
	if f.holds.Add(-1) == 0 && !f.Pipe { // a pipe cannot be opened again
		f.close()
	}
}

func (f *File) close() {
	if f.handle != nil {
		f.handle.Close()
	}
	if f.spool != nil {
		f.spool.close()
	}
}
