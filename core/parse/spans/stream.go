package spans

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// MaxBatchBytes bounds what Stream holds at once: one span, one trace, or the spans of one OTLP resource.
const MaxBatchBytes = 256 << 20

var errLargeBatch = fmt.Errorf("one trace or batch takes more than %d MB; export the spans in smaller batches", MaxBatchBytes>>20)

// Stream visits the spans of a whole file, which may be one JSON value or many,
// laid out in any way. It holds one batch at a time. On an error, such as a file
// that was cut short, the batches before it have been visited.
func (d *Decoder) Stream(file io.Reader, visit func(*logs.Span)) error {
	buffered := bufio.NewReader(file)
	if head, _ := buffered.Peek(len(byteOrderMark)); bytes.Equal(head, byteOrderMark) {
		_, _ = buffered.Discard(len(head))
	}
	s := stream{Decoder: d, visit: visit, input: boundedReader{Reader: buffered}}
	s.tokens = json.NewDecoder(&s.input)
	for s.tokens.More() {
		read := s.container
		if len(d.layout.wrappers) == 0 && !s.atArray() {
			read = s.batch
		}
		if err := read(0); err != nil {
			if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
				return fmt.Errorf("the JSON is cut short: %w", io.ErrUnexpectedEOF)
			}
			return fmt.Errorf("after byte %d: %w", s.tokens.InputOffset(), err)
		}
	}
	if _, err := s.tokens.Token(); !errors.Is(err, io.EOF) {
		return fmt.Errorf("after byte %d: %w", s.tokens.InputOffset(), err)
	}
	return nil
}

type stream struct {
	*Decoder
	visit  func(*logs.Span)
	input  boundedReader
	tokens *json.Decoder
	value  json.RawMessage
}

// atArray reports whether the value that More found is an array.
func (s *stream) atArray() bool {
	var first [1]byte
	for rest := s.tokens.Buffered(); first[0] <= ' '; {
		if _, err := rest.Read(first[:]); err != nil {
			break
		}
	}
	return first[0] == '['
}

// container reads an array of batches, or an object whose wrappers lead to one.
func (s *stream) container(depth int) error {
	token, err := s.tokens.Token()
	opening, nested := token.(json.Delim)
	if !nested {
		return err
	}
	for s.tokens.More() {
		read := s.batch
		if opening == '{' {
			key, err := s.tokens.Token()
			if err != nil {
				return err
			}
			read = s.skip
			if name, _ := key.(string); depth < maxDepth && slices.Contains(s.layout.wrappers, name) {
				read = s.container
			}
		}
		if err := read(depth + 1); err != nil {
			return err
		}
	}
	_, err = s.tokens.Token()
	return err
}

func (s *stream) batch(depth int) error {
	if err := s.skip(depth); err != nil {
		return err
	}
	switch s.value[0] {
	case '[':
		return s.Decode(s.value, s.visit)
	case '{':
		return s.tolerate(s.decodeBatch(s.value, s.visit))
	}
	return nil
}

// skip reads the next value into s.value.
func (s *stream) skip(int) error {
	s.input.taken = 0
	return s.tokens.Decode(&s.value)
}

// boundedReader fails once more than MaxBatchBytes were taken.
type boundedReader struct {
	io.Reader
	taken int
}

func (r *boundedReader) Read(p []byte) (int, error) {
	if r.taken > MaxBatchBytes {
		return 0, errLargeBatch
	}
	n, err := r.Reader.Read(p)
	r.taken += n
	return n, err
}
