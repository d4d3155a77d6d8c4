package pattern

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/fault"
)

// How a template spells what cannot stand in a line of text.
const (
	emptyText   = "<empty>"
	escapeText  = "<esc>"
	newlineSign = '⏎'
)

// Parse reads a template as String prints it, or as a person types it. Text in
// angle brackets that names no slot is literal, and so is a slot's name after
// a backslash.
func Parse(text string) (*Template, error) {
	const hint = "Copy a pattern from `searchops patterns`, or type a message with <*> for the parts that vary."
	if len(text) > maxTemplate {
		return nil, fault.New(fault.InvalidParameter, "the pattern has %d bytes; the most is %d", len(text), maxTemplate).WithHint(hint)
	}
	trimmed := trimBlanks([]byte(text))
	if len(trimmed) == 0 {
		return nil, fault.New(fault.InvalidParameter, "the pattern is empty").WithHint(hint)
	}
	if digest, isTrace := appendDigest(nil, trimmed); isTrace {
		trimmed = digest
	}
	t := newTemplate(parsePieces(string(trimmed)))
	if splitsToken(t.pieces) {
		var err error
		t.pieces = t.printed
		if t.freeform, err = compileFreeform(t.pieces); err != nil {
			return nil, fault.New(fault.InvalidParameter, "the pattern has too many slots").WithHint(hint)
		}
	}
	return t, nil
}

func parsePieces(text string) []piece {
	var pieces []piece
	var literal []byte
	flush := func() {
		if len(literal) > 0 {
			pieces = append(pieces, piece{literal: string(literal)})
			literal = literal[:0]
		}
	}
	for at := 0; at < len(text); {
		tagStart := at
		for ascii.At(text, tagStart) == '\\' {
			tagStart++
		}
		slashes := tagStart - at
		meaning, size := tagAt(text[tagStart:])
		switch {
		case size == 0 && slashes > 0:
			literal, at = append(literal, text[at:tagStart]...), tagStart
			continue
		case size == 0:
			literal, at = appendChar(literal, text, at)
			continue
		}
		literal, at = append(literal, text[at:at+slashes/2]...), tagStart+size
		switch {
		case slashes%2 == 1:
			literal = append(literal, text[tagStart:at]...)
		case meaning.slot == nil:
			literal = append(literal, meaning.literal...)
		default:
			flush()
			pieces = append(pieces, meaning)
		}
	}
	literal = bytes.TrimRight(literal, " ") // as before <empty>
	flush()
	return pieces
}

// appendChar adds text[at] to a literal as the scanner would add it to a shape.
func appendChar(literal []byte, text string, at int) (longer []byte, next int) {
	r, size := utf8.DecodeRuneInString(text[at:])
	last := ascii.At(literal, len(literal)-1)
	switch {
	case r == '\n' || r == newlineSign:
		return append(literal[:skipBack(literal, len(literal), blank)], '\n'), at + size
	case r == escape:
		return append(literal, escape), escapeEnd(text, at)
	case !is(text, at, blank):
		return utf8.AppendRune(literal, r), at + size
	case last == ' ' || last == '\n':
		return literal, at + size
	}
	return append(literal, ' '), at + size
}

// tagAt reads the slot or the spelt-out character that text starts with. The
// size is 0 if there is none.
func tagAt(text string) (meaning piece, size int) {
	if ascii.At(text, 0) != '<' {
		return piece{}, 0
	}
	size = strings.IndexByte(text[:min(len(text), len("<timestamp>"))], '>') + 1
	switch tag := text[:size]; {
	case size == 0:
	case tag == emptyText:
		return piece{}, size
	case tag == escapeText:
		return piece{literal: string(rune(escape))}, size
	case strings.HasPrefix(tag, "<U+"):
		if code, err := strconv.ParseUint(tag[len("<U+"):size-1], 16, 21); err == nil {
			return piece{literal: string(rune(code))}, size
		}
	default:
		if slot := slotNamed(tag[1 : size-1]); slot != nil {
			return piece{slot: slot}, size
		}
	}
	return piece{}, 0
}

// quote prints a literal. Backslashes are doubled only in front of a tag, so
// that other text reads as it was logged.
func quote(literal string, beforeSlot bool) string {
	var out strings.Builder
	slashes := 0
	for at, r := range literal {
		spelt := ""
		switch _, size := tagAt(literal[at:]); {
		case size > 0:
			spelt = `\<`
		case r == escape:
			spelt = escapeText
		case r == '\n':
			out.WriteString(" " + string(newlineSign) + " ")
			slashes = 0
			continue
		case r == newlineSign || !unicode.IsPrint(r):
			spelt = fmt.Sprintf("<U+%04X>", r)
		}
		if spelt != "" {
			out.WriteString(strings.Repeat(`\`, slashes) + spelt)
		} else {
			out.WriteRune(r)
		}
		if slashes++; r != '\\' {
			slashes = 0
		}
	}
	if beforeSlot {
		out.WriteString(strings.Repeat(`\`, slashes))
	}
	return out.String()
}
