package pattern

import (
	"encoding/binary"
	"math/bits"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
)

// chars is a set of kinds of character.
type chars uint16

const (
	digit chars = 1 << iota
	hexLetter
	otherLetter
	underscore
	dot
	dash
	plus // and the tilde
	atSign
	slash
	blank
	// pathMark is punctuation that a path may hold besides connectors.
	pathMark

	letter   = hexLetter | otherLetter
	hexDigit = digit | hexLetter
	wordChar = digit | letter | underscore
	// A connector joins two word characters into one token.
	connector = dot | dash | plus | atSign | slash
)

var charsOf = [256]chars{
	'0': digit, digit, digit, digit, digit, digit, digit, digit, digit, digit,
	'A': hexLetter, hexLetter, hexLetter, hexLetter, hexLetter, hexLetter,
	otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter,
	otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter,
	'a': hexLetter, hexLetter, hexLetter, hexLetter, hexLetter, hexLetter,
	otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter,
	otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter, otherLetter,
	'_': underscore, '.': dot, '-': dash, '+': plus, '~': plus, '@': atSign, '/': slash,
	' ': blank, '\t': blank, '\r': blank, '\n': blank,
	'%': pathMark, '$': pathMark, '*': pathMark, '?': pathMark, '=': pathMark, '&': pathMark, '\\': pathMark,
}

// is reports whether s[at] exists and is of one of these kinds.
func is[S ascii.Text](s S, at int, kinds chars) bool { return charsOf[ascii.At(s, at)]&kinds != 0 }

// skip gives the end of the run of these kinds that starts at s[at].
func skip[S ascii.Text](s S, at int, kinds chars) int {
	for at < len(s) && charsOf[s[at]]&kinds != 0 {
		at++
	}
	return at
}

// skipBack gives the start of the run of these kinds that ends at end.
func skipBack[S ascii.Text](s S, end int, kinds chars) int {
	for end > 0 && charsOf[s[end-1]]&kinds != 0 {
		end--
	}
	return end
}

// wideLetterAt reports a character from U+00C0 to U+07FF, the alphabets that put
// spaces between words as ASCII does, or the µ of µs.
func wideLetterAt[S ascii.Text](s S, at int) bool {
	return ascii.At(s, at)-0xC3 <= 0xDF-0xC3 && ascii.At(s, at+1)&0xC0 == 0x80 || ascii.At(s, at) == 0xC2 && ascii.At(s, at+1) == 0xB5
}

func wordAt[S ascii.Text](s S, at int) bool { return is(s, at, wordChar) || wideLetterAt(s, at) }

func wordBefore[S ascii.Text](s S, end int) bool {
	return is(s, end-1, wordChar) || wideLetterAt(s, end-2)
}

// tokenEnd reads word characters, and single connectors between them.
func tokenEnd[S ascii.Text](s S, at int) (end int, seen chars) {
	for at < len(s) {
		switch kind := charsOf[s[at]]; {
		case kind&wordChar != 0, kind&connector != 0 && wordAt(s, at+1):
			seen |= kind
			at++
		case s[at] >= utf8.RuneSelf && wideLetterAt(s, at):
			seen |= otherLetter
			at += 2
		default:
			return at, seen
		}
	}
	return at, seen
}

// tokenGoesOn reports whether a token that reaches end would not stop there.
func tokenGoesOn[S ascii.Text](s S, end int) bool {
	return wordAt(s, end) || is(s, end, connector) && wordAt(s, end+1)
}

// tokenBefore reports whether a token that starts at s[at] would join an earlier one.
func tokenBefore[S ascii.Text](s S, at int) bool {
	return wordBefore(s, at) || is(s, at-1, connector) && wordBefore(s, at-1)
}

// isSign reports a letter of the remaining scripts. Many of them have no
// spaces, so each such letter counts as a word.
func isSign(r rune) bool { return r >= 0x800 && (unicode.IsLetter(r) || unicode.IsMark(r)) }

// skipProse passes over ASCII letters and single spaces, eight bytes at a time.
// It also stops inside every token that may be a value though it has only
// letters: a hexadecimal one, and one of maxWord bytes.
func skipProse(s []byte, at int) int {
	const ones, high = ascii.Ones, ascii.HighBits
	var spaceBefore uint64
	if ascii.At(s, at-1) == ' ' {
		spaceBefore = 0x80
	}
	for limit := at + maxWord/2; at < limit; at += 8 {
		block := load(s, at)
		low := block &^ high
		letters, hex := between(low|ascii.CaseBits, 'a', 'z'), between(low|ascii.CaseBits, 'a', 'f')
		hex &= hex >> 8
		spaces := ^((low ^ ' '*ones) + 0x7F*ones) & high
		if stops := (block | ^(letters | spaces) | spaces&(spaces<<8|spaceBefore) | hex&(hex>>16)) & high; stops != 0 {
			return at + bits.TrailingZeros64(stops)/8
		}
		spaceBefore = spaces >> 56
	}
	return at
}

// between sets the high bit of each of eight ASCII characters that lies in a range. Its other bits mean nothing.
func between(word uint64, first, last byte) uint64 {
	return (word + uint64(0x80-first)*ascii.Ones) ^ (word + uint64(0x7F-last)*ascii.Ones)
}

// load gives the eight bytes from s[at] on, with zeros past the end.
func load(s []byte, at int) uint64 {
	switch {
	case at+8 <= len(s):
		return binary.LittleEndian.Uint64(s[at:])
	case len(s) >= 8:
		return binary.LittleEndian.Uint64(s[len(s)-8:]) >> (8 * uint(at+8-len(s)))
	}
	var padded [8]byte
	copy(padded[:], s[at:])
	return binary.LittleEndian.Uint64(padded[:])
}
