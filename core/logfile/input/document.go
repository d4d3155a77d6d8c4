package input

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"sync"

	"github.com/searchops-dev/searchops/core/ascii"
)

// envelope matches the start of a saved response that lists its records inside:
// of a search, of CloudWatch's get-log-events, of CloudTrail or of Azure Monitor.
var envelope = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)^\{\s*(?:"(?:took|_scroll_id|pit_id|timed_out|_shards|id|rawResponse)"\s*:.*)?"hits"\s*:\s*\{.*"hits"\s*:\s*\[\s*(?:\]|\{\s*"_)` +
		`|^\{\s*"(?:events|logEvents)"\s*:\s*\[\s*\{\s*"(?:timestamp|logStreamName)"` +
		`|^\{\s*"[Rr]ecords"\s*:\s*\[\s*\{`)
})

// documentConverter knows JSON that is not one record a line: an array, a saved
// response, or records spread over lines as jq prints them.
func documentConverter(start []byte, setAside func(spans []byte)) converter {
	start = bytes.TrimSpace(start)
	if len(start) == 0 || start[0] != '[' && start[0] != '{' {
		return nil
	}
	first, rest, _ := bytes.Cut(start, []byte("\n"))
	inside, object := bytes.TrimSpace(start[1:]), (*documents).record
	switch {
	case start[0] == '[':
		element, found := bytes.CutPrefix(inside, []byte("{"))
		if element = bytes.TrimSpace(element); len(element) > 0 && string(inside) != "]" && (!found || element[0] != '"') {
			return nil
		}
	case len(bytes.TrimSpace(first)) > 1 && hasBatch(start):
		return func(dst *bufio.Writer, src io.Reader) error {
			return convertBatchLines(batchWriter{dst, setAside}, src)
		}
	case isEnvelope(first, start):
		object = (*documents).container
	case len(bytes.TrimSpace(first)) > 1 || len(rest) > 0 && inside[0] != '"':
		return nil
	}
	return func(dst *bufio.Writer, src io.Reader) error {
		return convertDocuments(batchWriter{dst, setAside}, src, object)
	}
}

// IsRemark knows what stands around a pasted document: a Markdown fence, or a
// comment such as the request that Dev Tools puts above a response.
func IsRemark(line []byte) bool {
	line = bytes.TrimSpace(line)
	return len(line) == 0 || line[0] == '#' || bytes.HasPrefix(line, []byte("//")) || bytes.HasPrefix(line, []byte("```"))
}

// isEnvelope looks no further than the first line if that is a whole object.
func isEnvelope(first, start []byte) bool {
	if head := start[:min(len(start), 32)]; !bytes.Contains(start, []byte(`"hits"`)) && !bytes.Contains(head, []byte(`vents"`)) && !bytes.Contains(head, []byte(`ecords"`)) {
		return false // spares most files the regular expression
	}
	if json.Valid(first) {
		start = first
	}
	return envelope().Match(start)
}

// documents writes each record of some JSON documents on a line.
type documents struct {
	*json.Decoder
	batchWriter
	raw  json.RawMessage
	line bytes.Buffer
}

// convertDocuments hands each object at the top to object. It passes on whatever follows a syntax error as it stands, so
// that it is read, or counted as unreadable, line by line.
func convertDocuments(w batchWriter, src io.Reader, object func(*documents) error) error {
	d := &documents{Decoder: json.NewDecoder(src), batchWriter: w}
	var err error
	for remarks := 0; err == nil && d.More() && !d.atHeader(); {
		switch first := d.next(); {
		case remarks < maxRemarks && (first == '#' || first == '/' || first == '`'):
			remarks++
			rest := bufio.NewReader(io.MultiReader(d.Buffered(), src))
			line, _ := rest.ReadBytes('\n') // a failure shows again at the next read
			if src = rest; !IsRemark(line) {
				_, _ = d.dst.Write(line) // the error sticks
			}
			d.Decoder = json.NewDecoder(src)
		case first == '[':
			err = d.container()
		case first == '{':
			err = object(d)
		default:
			err = d.record()
		}
	}
	if _, syntax := errors.AsType[*json.SyntaxError](err); err != nil && !syntax {
		if errors.Is(err, io.EOF) {
			return io.ErrUnexpectedEOF
		}
		return err
	}
	rest, _ := io.ReadAll(d.Buffered())
	if string(bytes.Trim(rest, ", \t\r\n")) == "]" { // after a comma that was left when the last record was deleted
		rest = nil
	}
	_, err = d.dst.ReadFrom(io.MultiReader(bytes.NewReader(rest), src))
	return err
}

// next gives the first byte of the value that More has found.
func (d *documents) next() byte {
	var first [1]byte
	_, _ = d.Buffered().Read(first[:])
	return first[0]
}

// atHeader reports whether the bracket that More has found opens a line of text, as in "[2026-03-10 …] started", and no list of records.
func (d *documents) atHeader() bool {
	var start [2]byte
	_, _ = io.ReadFull(d.Buffered(), start[:])
	return start[0] == '[' && ascii.IsAlnum(start[1])
}

// container writes the elements of an array, or of the arrays that an envelope lists its records in.
func (d *documents) container() error {
	opening, err := d.Token()
	if _, nested := opening.(json.Delim); !nested {
		return err
	}
	for err == nil && d.More() {
		if opening == json.Delim('[') {
			err = d.record()
			continue
		}
		var key json.Token
		switch key, err = d.Token(); {
		case err != nil:
		case key == "hits", key == "rawResponse", key == "events", key == "logEvents", key == "Records", key == "records":
			err = d.container()
		default:
			err = d.Decode(&d.raw)
		}
	}
	if err == nil {
		_, err = d.Token()
	}
	return err
}

func (d *documents) record() error {
	if err := d.Decode(&d.raw); err != nil {
		return err
	}
	if hasBatch(d.raw[:min(len(d.raw), batchStartBytes)]) && d.writeBatch(d.raw) {
		return nil
	}
	line := []byte(d.raw)
	if bytes.IndexByte(line, '\n') >= 0 {
		d.line.Reset()
		if err := json.Compact(&d.line, line); err != nil {
			return err
		}
		line = d.line.Bytes()
	}
	_, _ = d.dst.Write(line) // the error sticks
	return d.dst.WriteByte('\n')
}
