package input

import (
	"bufio"
	"bytes"
	"cmp"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"

	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
)

// decoder undoes one layer of packing.
type decoder func(io.Reader) (io.Reader, error)

func decoderFor(start []byte) decoder {
	has := func(magic string) bool { return bytes.HasPrefix(start, []byte(magic)) }
	switch {
	case has("\x1f\x8b"):
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case has("\x28\xb5\x2f\xfd"), has("\x50\x2a\x4d\x18"):
		return func(r io.Reader) (io.Reader, error) {
			d, err := zstd.NewReader(r, zstd.WithDecoderMaxWindow(maxZstdWindow))
			if err != nil {
				return nil, err
			}
			return d.IOReadCloser(), nil
		}
	case has("BZh") && len(start) > 10 && string(start[4:10]) == "1AY&SY":
		return func(r io.Reader) (io.Reader, error) { return bzip2.NewReader(r), nil }
	case has("\xff\xfe"), has("\xfe\xff"): // what PowerShell's > writes
		return func(r io.Reader) (io.Reader, error) {
			return transform.NewReader(r, unicode.BOMOverride(transform.Nop)), nil
		}
	case bytes.Count(start, []byte{'\r'}) > 1 && bytes.IndexByte(start, '\n') < 0 && !isBinary(start):
		return func(r io.Reader) (io.Reader, error) { return transform.NewReader(r, runes.Map(returnToNewline)), nil }
	default:
		return nil
	}
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

// converter rewrites an export as JSON lines.
type converter func(dst *bufio.Writer, src io.Reader) error

func converterFor(start []byte, name string, setAside func(spans []byte)) converter {
	start = bytes.TrimPrefix(start, []byte(byteOrderMark))
	if layout, byLine := spans.Sniff(start); byLine {
		return nil
	} else if layout != nil && layout.Index == "" && !isExport(start) {
		return splitExports(layout, setAside)
	}
	preamble := 0
	for line := range bytes.Lines(start) {
		if !IsRemark(line) {
			break
		}
		preamble += len(line)
	}
	convert := documentConverter(start[preamble:], setAside)
	if convert == nil {
		return tableConverter(start, name)
	}
	return func(dst *bufio.Writer, src io.Reader) error {
		if _, err := io.CopyN(io.Discard, src, int64(preamble)); err != nil {
			return err
		}
		return convert(dst, src)
	}
}

const byteOrderMark = "\uFEFF"

// isPlain reports whether an input with this start can be read as it lies on disk.
func isPlain(start []byte, name string) bool {
	return decoderFor(start) == nil && converterFor(start, name, nil) == nil
}

// isBinary goes by the share of control characters. A run of NULs counts once,
// since a crash or a truncation leaves one in a text log.
func isBinary(start []byte) bool {
	controls, text := 0, 0
	for i, c := range start {
		switch {
		case c >= ' ', c >= '\a' && c <= '\r', c == 0x1b:
			text++
		case c != 0 || i == 0 || start[i-1] != 0:
			controls++
		}
	}
	return controls > 2 && controls*25 > text || len(start) > 262 && string(start[257:263]) == "ustar\x00" || bytes.HasPrefix(start[min(257, len(start)):], []byte("ustar  \x00"))
}

var blocks = sync.Pool{New: func() any { return new([2][spoolBlock]byte) }}

// origin is what is known of an input before it is unpacked.
type origin struct {
	name string
	// complete is set when all of it is there.
	complete bool
}

// unpack writes an input to dst as plain lines, but for the spans of an export, which go to aside.
func unpack(dst, aside io.Writer, src io.Reader, from origin) error {
	const maxLayers = 3
	in := bufio.NewReaderSize(src, 16*sniffBytes)
	start, err := sniff(in)
	for layer := 0; layer < maxLayers && decoderFor(start) != nil; layer++ {
		if src, err = decoderFor(start)(&failingAfter{in, err}); err != nil {
			return err
		}
		if closer, ok := src.(io.Closer); ok {
			defer closer.Close()
		}
		in = bufio.NewReaderSize(src, sniffBytes)
		start, err = sniff(in)
	}
	if isBinary(start) {
		return errBinary
	}
	src = &failingAfter{in, err}
	c := &conversion{src: src, dst: dst, aside: bufio.NewWriterSize(aside, spoolBlock), complete: from.complete, limit: maxRecord}
	if isExport(start) {
		c.limit = spans.MaxBatchBytes
	}
	convert := converterFor(start, from.name, c.setAside)
	switch {
	case convert == nil && from.complete:
		return copyOverlapped(dst, src)
	case convert == nil:
		_, err = io.CopyBuffer(dst, src, make([]byte, spoolBlock))
		return err
	case bytes.HasPrefix(start, []byte(byteOrderMark)):
		_, _ = in.Discard(len(byteOrderMark)) // they were peeked, so they are there
	}
	c.out = bufio.NewWriterSize(c, spoolBlock)
	return cmp.Or(convert(c.out, c), c.out.Flush(), c.aside.Flush())
}

// copyOverlapped writes one block while it decompresses the next.
func copyOverlapped(dst io.Writer, src io.Reader) error {
	pair := blocks.Get().(*[2][spoolBlock]byte)
	defer blocks.Put(pair)
	var writing tasks.Group
	for i := 0; ; i++ {
		block, n := pair[i%2][:], 0
		var err error
		for more := 0; n < len(block) && err == nil; n += more { // io.ReadFull would hide an unexpected end
			more, err = src.Read(block[n:])
		}
		if err := writing.Wait(); err != nil {
			return err
		}
		writing.Go(func() error {
			_, err := dst.Write(block[:n])
			return err
		})
		if errors.Is(err, io.EOF) {
			return writing.Wait()
		} else if err != nil {
			return cmp.Or(writing.Wait(), err)
		}
	}
}

// sniff gives the first bytes without consuming them. It does not wait for more
// than the first line of a pipe that is slow.
func sniff(in *bufio.Reader) ([]byte, error) {
	for wanted := 1; ; {
		_, err := in.Peek(wanted)
		start, _ := in.Peek(min(in.Buffered(), sniffBytes))
		if wanted = len(start) + 1; err != nil || wanted > sniffBytes || bytes.IndexByte(start, '\n') >= 0 && len(start) > 2 {
			return start, err
		}
	}
}

// failingAfter gives back the error that peeking took from a buffered reader, once that is drained.
type failingAfter struct {
	in  *bufio.Reader
	err error
}

func (r *failingAfter) Read(p []byte) (int, error) {
	if r.err != nil && r.in.Buffered() == 0 {
		return 0, r.err
	}
	return r.in.Read(p)
}

// conversion stands on both sides of a converter, which holds a record in memory.
type conversion struct {
	src        io.Reader
	dst        io.Writer
	asideErr   error
	out, aside *bufio.Writer
	complete   bool
	// held is the bytes read since the last were written, which may not pass limit.
	held, limit int
}

// Read hands on what was converted before it waits for more of a pipe.
func (c *conversion) Read(p []byte) (int, error) {
	if !c.complete || c.held > c.limit {
		if err := cmp.Or(c.out.Flush(), c.aside.Flush()); err != nil {
			return 0, err
		}
	}
	if c.asideErr != nil {
		return 0, c.asideErr
	} else if c.held > c.limit {
		return 0, fmt.Errorf("a record is larger than %d MiB", c.limit>>20)
	}
	n, err := c.src.Read(p[:min(len(p), spoolBlock)])
	c.held += n
	return n, err
}

func (c *conversion) setAside(spans []byte) {
	c.held = 0
	_, c.asideErr = c.aside.Write(spans) // the error sticks
}

func (c *conversion) Write(p []byte) (int, error) {
	c.held = 0
	return c.dst.Write(p)
}
