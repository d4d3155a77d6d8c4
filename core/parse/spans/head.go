package spans

import (
	"bytes"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

// head finds a span's trace id and start without parsing the rest, so that the spans
// that a sample passes over cost little. It gives up wherever that is not plain.
type head struct {
	trace, start key
	startPart    part
	// second is the text of the last start up to its fraction, and secondAt that time.
	second   []byte
	secondAt int64
}

// key is a field's name as it stands in JSON, and where the last span had it.
type key struct {
	quoted []byte
	lastAt int
}

func headOf(layout *Layout) (h head) {
	// The last of these that a layout has is the finest.
	for _, p := range []part{startText, startNanos, startMicros} {
		if len(layout.fields[p]) > 0 {
			h.startPart = p
		}
	}
	h.trace.quoted = []byte(`"` + layout.fields[traceID][0] + `":`)
	h.start.quoted = []byte(`"` + layout.fields[h.startPart][0] + `":`)
	return h
}

func (h *head) read(object []byte) (id []byte, start int64, ok bool) {
	if id = h.trace.valueIn(object); len(id) == 0 {
		return nil, 0, false
	}
	text := h.start.valueIn(object)
	second, fraction, inUTC := splitTime(text)
	if inUTC && bytes.Equal(second, h.second) {
		return id, h.secondAt + fraction, true
	}
	if start, ok = parseTime(h.startPart, text); ok && inUTC {
		h.second, h.secondAt = append(h.second[:0], second...), start-fraction
	}
	return id, start, ok
}

// splitTime takes the nanoseconds off a time such as 2026-03-10T10:15:34.782Z.
func splitTime(text []byte) (second []byte, nanos int64, ok bool) {
	const dot = len(time.DateTime)
	if len(text) < dot+3 || text[dot] != '.' || text[len(text)-1] != 'Z' {
		return nil, 0, false
	}
	for i := dot + 1; i < dot+10; i++ {
		if nanos *= 10; i < len(text)-1 {
			if !ascii.IsDigit(text[i]) {
				return nil, 0, false
			}
			nanos += int64(text[i] - '0')
		}
	}
	return text[:dot], nanos, true
}

// valueIn gives the key's value, or nil unless it is plainly a key of the object
// itself and the value needs no unescaping.
func (k *key) valueIn(object []byte) []byte {
	const near = 8
	from := min(max(0, k.lastAt-near), len(object))
	at := bytes.Index(object[from:min(len(object), k.lastAt+near+len(k.quoted))], k.quoted)
	if at < 0 {
		from, at = 0, bytes.Index(object, k.quoted)
	}
	if at += from; at < 1 || object[at-1] == '\\' || bytes.IndexByte(object[1:at], '{') >= 0 {
		return nil
	}
	k.lastAt = at
	value := object[at+len(k.quoted):]
	if len(value) > 0 && value[0] == ' ' {
		value = value[1:]
	}
	end := byte(',')
	if len(value) > 0 && value[0] == '"' {
		value, end = value[1:], '"'
	}
	if length := bytes.IndexByte(value, end); length >= 0 && bytes.IndexByte(value[:length], '\\') < 0 {
		return value[:length]
	}
	return nil
}
