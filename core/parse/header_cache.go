package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// headerCache remembers headers that open with the time and close with a logger
// and a dash or a colon. The rest of such a header repeats, and what is made of
// it up to that mark does not depend on the message.
type headerCache struct {
	// mark closed the last header that was remembered.
	mark  []byte
	known map[string]*closedHeader
}

// closedHeader is the state of a header just after its closing element.
type closedHeader struct {
	timeEnd, elements int
	parts             parts
	level             uint8
	overflowed        bool
}

// repeatable reports whether only a time has been read so far, by rules that the cache can stand in for.
func (h *header) repeatable() bool {
	return h.at > 0 && h.at == len(h.timeText) && !h.p.format.syslog && h.p.survey == nil && !h.p.plain
}

// readCached reads a header after its time, if it was seen before.
func (h *header) readCached() bool {
	cache, rest := &h.p.headers, h.text[h.at:min(len(h.text), h.at+maxGroup)]
	if len(cache.known) == 0 {
		return false
	}
	// bytes.Index would stop at each of the many spaces; the mark's last byte but one is rare.
	length := 0
	for sign := cache.mark[len(cache.mark)-2]; !bytes.HasSuffix(rest[:length], cache.mark); {
		from := max(0, length-1)
		at := bytes.IndexByte(rest[from:], sign)
		if length = from + at + 2; at < 0 || length > len(rest) {
			return false
		}
	}
	known := cache.known[string(rest[:length])]
	if next := ascii.At(rest, length); known == nil || known.timeEnd != h.at || !ascii.IsAlnum(next) {
		return false
	}
	h.at, h.parts, h.level, h.overflowed, h.closed = h.at+length, known.parts, known.level, known.overflowed, true
	h.takeElements(known.elements)
	return true
}

// addToCache is called when the last of so many elements after the level has closed the header.
func (h *header) addToCache(elements int) {
	cache, timeEnd := &h.p.headers, len(h.timeText)
	if !h.cacheable || h.level == 0 || h.trace != nil || len(cache.known) >= maxKnownHeaders {
		return
	}
	key := h.text[timeEnd:h.skipMarks(h.at)]
	// A bracket that is still open would look for its end in the message.
	if key[0] != ' ' || bytes.ContainsAny(key, "(<{") || bytes.Count(key, []byte("[")) != bytes.Count(key, []byte("]")) {
		return
	}
	for _, mark := range [...]string{" - ", ": "} {
		if ascii.HasSuffix(key, mark) && bytes.Index(key, []byte(mark)) == len(key)-len(mark) {
			if cache.mark = append(cache.mark[:0], mark...); cache.known[string(key)] == nil {
				cache.known[string(key)] = &closedHeader{timeEnd, elements, h.parts, h.level, h.overflowed}
			}
		}
	}
}
