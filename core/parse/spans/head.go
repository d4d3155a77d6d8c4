package spans

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/parse"
)

// head finds a span's trace id and start without parsing the rest, so that the spans
// that a sample passes over cost little. It gives up wherever that is not plain.
type head struct {
	trace, start key
	startPart    part
}

// key is a field's name as it stands in JSON, and where the last span had it.
type key struct {
	quoted string
	lastAt int
}

func headOf(layout *Layout) (h head) {
	// The last of these that a layout has is the finest.
	for _, p := range []part{startText, startNanos, startMicros} {
		if len(layout.fields[p]) > 0 {
			h.startPart = p
		}
	}
	h.trace.quoted = `"` + layout.fields[traceID][0] + `":`
	h.start.quoted = `"` + layout.fields[h.startPart][0] + `":`
	return h
}

func (h *head) read(clock *parse.Clock, object []byte) (id []byte, start int64, ok bool) {
	if id = h.trace.valueIn(object); len(id) == 0 {
		return nil, 0, false
	}
	start, ok = parseTime(clock, h.startPart, h.start.valueIn(object))
	return id, start, ok
}

// valueIn gives the key's value, or nil unless it is plainly a key of the object
// itself and the value needs no unescaping.
func (k *key) valueIn(object []byte) []byte {
	at := k.lastAt
	if !ascii.HasAt(object, at, k.quoted) {
		// A search from the quote would stop at every string.
		at = bytes.Index(object, []byte(k.quoted[1:])) - 1
	}
	if at < 1 || object[at] != '"' || object[at-1] == '\\' || bytes.IndexByte(object[1:at], '{') >= 0 {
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
