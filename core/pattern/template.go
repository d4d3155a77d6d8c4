// Package pattern turns messages into templates. It is pure: no I/O, no clock.
//
// A scanner masks the values that their form gives away, which leaves a
// message's shape. A Miner counts shapes; Groups then learns which words vary,
// and keeps the resulting templates from overlapping. A Template's text says
// all there is to know about it, so another process finds the same messages.
package pattern

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Template is a message with its variable parts replaced by named slots. It is
// safe for concurrent use.
type Template struct {
	text string
	// printed are the pieces of the text. In pieces, which do the matching, each route is one slot.
	printed, pieces []piece
	// freeform, if set, does the matching: it is for typed templates with a slot
	// inside a token, such as order-<num>. Its groups are the slots.
	freeform *regexp.Regexp
}

// piece is a slot, or else literal text as it stands in a shape.
type piece struct {
	literal string
	slot    *slotType
}

// appendLiteral adds text to the last piece if that is literal, and else as a new one.
func appendLiteral(pieces []piece, text string) []piece {
	switch n := len(pieces); {
	case text == "":
		return pieces
	case n > 0 && pieces[n-1].slot == nil:
		pieces[n-1].literal += text
		return pieces
	}
	return append(pieces, piece{literal: text})
}

// Part is a piece of a template: literal text, or a slot such as "<ip>".
type Part struct {
	Text string
	Slot bool
}

func newTemplate(pieces []piece) *Template {
	t := &Template{printed: pieces, pieces: foldRoutes(pieces)}
	var text strings.Builder
	for _, part := range t.Parts() {
		text.WriteString(part.Text)
	}
	t.text = text.String()
	return t
}

// String gives the template as users see and type it: one line of printable text.
func (t *Template) String() string { return t.text }

// ID is a short hash of the template. It stays the same when more events widen
// a value's slot, as from <ip> to <host>.
func (t *Template) ID() string {
	var text []byte
	for _, p := range t.printed {
		text = append(text, p.literal...)
		if p.slot != nil && p.slot != &querySlot {
			if text = append(text, valueMark); !p.slot.isValue() {
				text = append(append(text, p.slot.name...), restMark)
			}
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:6])
}

// Parts gives the pieces that, joined, make String.
func (t *Template) Parts() []Part {
	if len(t.pieces) == 0 {
		return []Part{{emptyText, true}}
	}
	parts := make([]Part, len(t.printed))
	for i, p := range t.printed {
		if p.slot != nil {
			parts[i] = Part{"<" + p.slot.name + ">", true}
		} else {
			parts[i].Text = quote(p.literal, i+1 < len(t.printed))
		}
	}
	return parts
}

// Literals gives substrings that every matching message contains, though a stack
// trace may have its lines in another order. They hold no blanks, since a space
// in a template matches any run of those.
func (t *Template) Literals() []string {
	var literals []string
	for _, p := range t.printed {
		literals = append(literals, strings.FieldsFunc(p.literal, standsForOthers)...)
	}
	return literals
}

// standsForOthers reports the characters of a shape that a message may spell otherwise.
func standsForOthers(r rune) bool { return r == ' ' || r == '\n' || r == escape || r == utf8.RuneError }
