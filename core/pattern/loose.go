package pattern

import (
	"bytes"
	"encoding/binary"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/stack"
)

// loose says which bytes of a scanned message could be others, with no change to its
// shape or its route, and with none of its values losing a form. The scanner goes by
// the kind of a character, but for the places that this file leaves fixed.
type loose struct {
	// kinds has anyDigit, anyHex or 0 for each byte of the message.
	kinds []byte
	// ids holds the runs of anyHex, each of which needs both a digit and a letter.
	ids []valueCheck
	// values numbers those that may have loose bytes.
	values []int
	// offset is where the scanner's text starts in the message.
	offset int32
	// dated is set from a date on, which takes in a year or not by its digits.
	dated bool
}

const (
	anyDigit = 0x80
	anyHex   = 0x40
)

// kindsOf marks each digit among eight bytes as anyDigit, and each lower-case hexadecimal digit as anyHex.
func kindsOf(word uint64) uint64 {
	low, plain := word&^ascii.HighBits, ascii.HighBits&^word
	digits, letters := between(low, '0', '9')&plain, between(low, 'a', 'f')&plain
	return digits | (digits|letters)>>1
}

// loosen gives the loose bytes of the message that was scanned last. They are valid until the next call.
func (s *scanner) loosen(message []byte) *loose {
	l := &s.loose
	*l = loose{kinds: append(l.kinds[:0], make([]byte, len(message))...), ids: l.ids[:0], values: l.values[:0], offset: int32(skip(message, 0, blank))}
	if bytes.IndexByte(message, '\n') >= 0 { // the scanner may have read a digest
		return l
	}
	at := -1
	for i, v := range s.values {
		at += 1 + bytes.IndexByte(s.shape[at+1:], valueMark)
		if l.dated = l.dated || v.forms&formTimestamp != 0; !s.mayVary(v, s.shape[:at]) {
			continue
		}
		start, end := int(l.offset+v.start), int(l.offset+v.end)
		if v.forms&formRoute != 0 {
			start = l.markRoute(message[:end], start)
		}
		l.mark(message, start, end, v.forms&(formDuration|formSize) == 0 && !stack.IsException(s.text(v)))
		l.values = append(l.values, i)
	}
	return l
}

// mayVary is false for a value that other digits could make a word, such as a status or "ipv4", or the key of a secret.
func (s *scanner) mayVary(v value, before []byte) bool {
	text := s.text(v)
	if v.forms&formNumber != 0 {
		return len(text) != 3 || !mayBeStatus(before, s.src[v.end:])
	}
	key := keyIn(s.src, int(v.start), int(v.end))
	return v.forms&(formTerm|formList) == 0 && (len(text) > longestStandard || is(text, 0, digit)) &&
		len(key) < maxSecretKey && !bytes.ContainsFunc(key, func(c rune) bool { return '0' <= c && c <= '9' })
}

// markRoute marks the segments of a path that are values, and gives where its query starts.
func (l *loose) markRoute(path []byte, at int) int {
	for ; at < len(path) && path[at] != '?'; at++ {
		if path[at] != '/' {
			continue
		}
		if end, forms := segmentAt(path, at+1); forms != 0 {
			l.mark(path, at+1, end, forms&(formHex|formUUID) != 0)
		}
	}
	return at
}

// mark marks the digits in message[start:end], and the hexadecimal ids if asked to.
func (l *loose) mark(message []byte, start, end int, ids bool) {
	for at := start; at < end; {
		if idEnd := mixedIDEnd(message[:end], at); ids && idEnd > at {
			l.ids = append(l.ids, valueCheck{start: int32(at), end: int32(idEnd)})
			for ; at < idEnd; at++ {
				l.kinds[at] = byte(kindsOf(uint64(message[at]))) & anyHex
			}
			continue
		}
		run := skip(message[:end], at, digit)
		// "0x" starts a hexadecimal number, and "%40" is the @ of an address.
		if ascii.At(message, run) != 'x' && ascii.At(message, at-1) != '%' && (!l.dated || run-at != len("2005")) {
			for i := at; i < run; i++ {
				l.kinds[i] = anyDigit
			}
		}
		at = max(run, at+1)
	}
}

// mixedIDEnd gives the end of a UUID or a long hexadecimal word at s[at], if it has both digits and letters, and else at.
// After a number it is none, as its first letters say whether that number is a status.
func mixedIDEnd(s []byte, at int) int {
	if wordBefore(s, at) || ascii.At(s, at-1) == '%' || is(s, at-1, blank) && is(s, skipBack(s, at, blank)-1, digit) {
		return at
	}
	end := skip(s, at, hexDigit)
	if end-at == 8 && ascii.IsUUID(s[at:min(len(s), at+36)]) {
		end = at + 36
	}
	if end-at < 8 || wordAt(s, end) || bytes.ContainsAny(s[at:end], "ABCDEF") || !isMixed(s[at:end]) {
		return at
	}
	return end
}

// isMixed reports a digit and a letter in the first and last eight bytes of a lower-case hexadecimal id.
func isMixed(id []byte) bool {
	const letterBit = 0x40 * ascii.Ones
	first, last := binary.LittleEndian.Uint64(id), binary.LittleEndian.Uint64(id[len(id)-8:])
	return (first|last)&letterBit != 0 && first&last&letterBit != letterBit
}
