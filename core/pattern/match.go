package pattern

import (
	"bytes"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
)

// Slot is the text that a message has in one slot. Name has no brackets.
type Slot struct{ Name, Value string }

// place is a position in a scanned message.
type place struct{ shape, value int }

// matcher compares one scanned message with templates.
type matcher struct {
	scanner
	pieces []piece
	// starts holds, after a match, the place of each piece and of the end.
	starts []place
	// failed has a bit for each slot and position from which that slot, having
	// begun, found no way on. It keeps the search linear for each slot.
	failed []uint64
	line   []byte
	tried  []int
}

var matchers = sync.Pool{New: func() any { return new(matcher) }}

func matcherFor(message []byte) *matcher {
	m := matchers.Get().(*matcher)
	m.scan(message)
	return m
}

func (m *matcher) release() {
	m.src = nil
	matchers.Put(m)
}

// Match reports whether the message is one of the template's.
func (t *Template) Match(message []byte) bool {
	if len(t.pieces) > 0 {
		// Most messages differ from the template in its first word. That of a stack trace may come from any line.
		at, opening := skip(message, 0, blank), t.pieces[0].literal
		if !ascii.HasAt(message, at, opening[:skip(opening, 0, wordChar)]) && bytes.IndexByte(message, '\n') < 0 {
			return false
		}
	}
	m := matcherFor(message)
	defer m.release()
	return m.matches(t)
}

// MatchInClear is Match, except that the template's own text never stands for a part of a
// secret, so that the number of matches cannot confirm a guess at one.
func (t *Template) MatchInClear(message []byte) bool {
	m := matcherFor(message)
	defer m.release()
	if !m.matches(t) {
		return false
	}
	line := redact.InMessage(string(m.appendText(m.line[:0], place{}, len(m.shape))))
	switch {
	case len(line.Secrets) == 0:
		return true
	case t.freeform != nil:
		return t.freeform.Match(line.Searchable(""))
	}
	literal := []byte(line.Text)
	for _, slot := range m.slotBounds(t, line.Text) {
		clear(literal[slot.Start:slot.End])
	}
	return !slices.ContainsFunc(line.Secrets, func(secret redact.Range) bool {
		return slices.ContainsFunc(literal[secret.Start:secret.End], ascii.IsAlnum)
	})
}

// Slots gives the message's value for each slot, or nil if it does not match.
// A value that is or holds a secret comes redacted.
func (t *Template) Slots(message []byte) []Slot {
	m := matcherFor(message)
	defer m.release()
	if !m.matches(t) {
		return nil
	}
	line := string(m.appendText(nil, place{}, len(m.shape)))
	secrets := redact.InMessage(line).Secrets
	var slots []Slot
	bounds := m.slotBounds(t, line)
	for _, p := range t.printed {
		if p.slot == nil {
			continue
		}
		value := redact.Hide(line, bounds[len(slots)], secrets)
		if p.slot == &secretSlot {
			value = redact.Mask
		}
		slots = append(slots, Slot{p.slot.name, value})
	}
	return slots
}

// slotBounds gives where each printed slot lies in the matched line.
func (m *matcher) slotBounds(t *Template, line string) (bounds []redact.Range) {
	if t.freeform != nil {
		for group := range slices.Chunk(t.freeform.FindStringSubmatchIndex(line)[2:], 2) {
			bounds = append(bounds, redact.Range{Start: group[0], End: group[1]})
		}
		return bounds
	}
	at := 0
	for i, p := range t.pieces {
		m.line = m.appendText(m.line[:0], m.starts[i], m.starts[i+1].shape)
		switch {
		case p.slot == nil:
		case p.slot.route != nil:
			matchRoute(p.slot.route, m.line, func(start, end int) { bounds = append(bounds, redact.Range{Start: at + start, End: at + end}) })
		default:
			bounds = append(bounds, redact.Range{Start: at, End: at + len(m.line)})
		}
		at += len(m.line)
	}
	return bounds
}

// appendText adds a stretch of the shape with its values put back.
func (m *matcher) appendText(dst []byte, from place, end int) []byte {
	for _, c := range m.shape[from.shape:end] {
		if c == valueMark {
			dst = append(dst, m.text(m.values[from.value])...)
			from.value++
		} else {
			dst = append(dst, c)
		}
	}
	return dst
}

func (m *matcher) matches(t *Template) bool {
	if t.freeform != nil {
		m.line = m.appendText(m.line[:0], place{}, len(m.shape))
		return t.freeform.Match(m.line)
	}
	m.pieces, m.failed = t.pieces, m.failed[:0]
	if len(m.starts) <= len(t.pieces) {
		m.starts = make([]place, len(t.pieces)+1)
	}
	return m.from(0, place{})
}

// from matches the pieces from i on with the rest of the message.
func (m *matcher) from(i int, at place) bool {
	for ; i < len(m.pieces); i++ {
		var ok bool
		m.starts[i] = at
		switch p := &m.pieces[i]; {
		case p.slot == nil:
			at, ok = m.literal(p.literal, at)
		case at.shape == len(m.shape) || insideWord(m.shape, at.shape):
			return false
		case p.slot.many:
			return m.stretch(i, at)
		default:
			at, ok = m.single(p.slot, at)
		}
		if !ok {
			return false
		}
	}
	m.starts[i] = at
	return at.shape == len(m.shape)
}

// literal may spell out whole values, as in a template with ssh2 or a typed address.
func (m *matcher) literal(literal string, at place) (place, bool) {
	if ascii.HasAt(m.shape, at.shape, literal) {
		return place{at.shape + len(literal), at.value}, true
	}
	for ; literal != "" && at.shape < len(m.shape); at.shape++ {
		text := m.shape[at.shape : at.shape+1]
		if text[0] == valueMark {
			text = m.text(m.values[at.value])
			at.value++
		}
		if !ascii.HasPrefix(literal, string(text)) {
			return at, false
		}
		literal = literal[len(text):]
	}
	return at, literal == ""
}

func (m *matcher) single(slot *slotType, at place) (place, bool) {
	if m.shape[at.shape] == valueMark {
		v := m.values[at.value]
		fits := (slot.forms == 0 || slot.forms&v.forms != 0) && (slot.route == nil || matchRoute(slot.route, m.text(v), nil))
		return place{at.shape + 1, at.value + 1}, fits
	}
	end, kind := nextToken(m.shape, at.shape)
	word := m.shape[at.shape:end]
	var ok bool
	switch {
	case kind != classWord:
	case slot == &numberSlot:
		ok = skip(word, 0, digit) == len(word)
	case slot.isValue():
		ok = (slot.forms == 0 || slot.forms == formID) && passesForID(word)
	default:
		ok = slot.forms == 0 || wordAt(word, 0)
	}
	return place{end, at.value}, ok
}

// stretch gives slot i one token after another until the rest matches.
func (m *matcher) stretch(i int, at place) bool {
	width := len(m.shape) + 1
	if len(m.failed) == 0 {
		m.failed = append(m.failed, make([]uint64, len(m.pieces)*width/64+1)...)
	}
	for at.shape < len(m.shape) {
		end, kind := nextToken(m.shape, at.shape)
		bit := i*width + end
		accepted := kind&m.pieces[i].slot.accepts != 0 || kind == classWord && passesForID(m.shape[at.shape:end])
		if !accepted || m.failed[bit/64]&(1<<(bit%64)) != 0 {
			return false
		}
		m.failed[bit/64] |= 1 << (bit % 64)
		if at.shape = end; kind == classValue {
			at.value++
		}
		if m.from(i+1, at) {
			return true
		}
	}
	return false
}

// nextToken gives the end and the class of the token at shape[at].
func nextToken[S ascii.Text](shape S, at int) (end int, kind class) {
	switch c := shape[at]; {
	case wordAt(shape, at):
		end, _ = tokenEnd(shape, at)
		return end, classWord
	case c == valueMark:
		return at + 1, classValue
	case c == ' ':
		return at + 1, classSpace
	case c == '\n':
		return at + 1, classNewline
	case c == '"':
		return at + 1, classQuote
	case c < utf8.RuneSelf:
		return at + 1, classPunctuation
	}
	r, size := utf8.DecodeRuneInString(string(shape[at:min(len(shape), at+utf8.UTFMax)]))
	if isSign(r) {
		return at + size, classWord
	}
	return at + size, classPunctuation
}

func insideWord(shape []byte, at int) bool {
	return shape[at] != valueMark && (wordBefore(shape, at) && tokenGoesOn(shape, at) || wordAt(shape, at) && tokenBefore(shape, at))
}

// passesForID reports a word that no short regular expression can tell from an
// id, such as AmazonS3Exception. Slots for values therefore accept it.
func passesForID[S ascii.Text](word S) bool {
	return isNamed(word) && strings.ContainsAny(string(word), "0123456789")
}
