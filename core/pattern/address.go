package pattern

import (
	"bytes"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// The values in this file reach over punctuation that ends other tokens.

// pathEnd gives the end of the path that starts with punctuation at s[at], or at.
func pathEnd(s []byte, at int) int {
	first := at + 1
	switch {
	case ascii.HasAt(s, at, "../"):
		first += 2
	case ascii.HasAt(s, at, "./"), ascii.HasAt(s, at, "~/"), ascii.HasAt(s, at, `\\`):
		first++
	case s[at] != '/' || ascii.At(s, at-1) == '<':
		return at
	}
	if !wordAt(s, first) && (ascii.At(s, first) != '.' || !wordAt(s, first+1)) {
		return at
	}
	return pathRest(s, first)
}

// pathRest leaves out full stops, and the backslash of an escaped quote.
func pathRest(s []byte, at int) int {
	for at = skip(s, at, wordChar|connector|pathMark); wideLetterAt(s, at); {
		at = skip(s, at+2, wordChar|connector|pathMark)
	}
	for s[at-1] == '.' || s[at-1] == '\\' {
		at--
	}
	return at
}

// Characters that end a URL, and those that cannot be its last.
const (
	urlStops   = " \t\r\n\"<>\x1b"
	urlClosers = `.,;:!?)]}'\`
)

// urlEnd gives the end of the URL whose "://" ends at s[at], or at.
func urlEnd(s []byte, at int) int {
	end := at
	for end < len(s) && (charsOf[s[end]]&wordChar != 0 || strings.IndexByte(urlStops, s[end]) < 0) {
		if s[end] >= 0x80 {
			if !wideLetterAt(s, end) {
				break
			}
			end++
		}
		end++
	}
	for end > at && strings.IndexByte(urlClosers, s[end-1]) >= 0 {
		end--
	}
	return end
}

// pastColon extends the token s[start:end] over the colon that follows it, if
// together they start a value.
func pastColon(s []byte, start, end int, seen chars) (int, form) {
	switch {
	case ascii.HasAt(s, end, "://"):
		if longer := urlEnd(s, end+3); longer > end+3 {
			return longer, formURL
		}
	case end-start == 1 && seen&letter != 0 && ascii.At(s, end+1) == '\\':
		if first := end + 2; wordAt(s, first) || ascii.At(s, first) == '\\' && wordAt(s, first+1) {
			return pathRest(s, first), formPath
		}
	case end-start <= 4 && seen&^hexDigit == 0:
		return colonValue(s, start)
	case end-start == len("2026-03-10T10") && fits(s, start, "9999-99-99T99:99:99"):
		if longer := clockEnd(s, end-2); longer > 0 {
			return longer, formTime
		}
	case end-start == len("10/Mar/2026") && fits(s, start, "99/") && oneOf(months, s[start+3:start+6]):
		if longer := clockEnd(s, end+1); longer > 0 {
			return longer, formTimestamp
		}
	}
	return end, 0
}

// colonValue reads a time of day, a MAC address or an IPv6 address.
func colonValue(s []byte, start int) (int, form) {
	end, colons, pairs, digits := start, 0, true, false
	for ; colons < 32; colons++ {
		next := skip(s, end, hexDigit)
		pairs = pairs && next-end == 2
		digits = digits || bytes.ContainsAny(s[end:next], "0123456789")
		if next-end > 4 {
			return start, 0
		}
		if end = next; ascii.At(s, end) != ':' || !is(s, end+1, hexDigit) && ascii.At(s, end+1) != ':' && ascii.At(s, end-1) != ':' {
			break
		}
		end++
	}
	switch {
	case colons < 2:
	case pairs && colons >= 5 && !tokenGoesOn(s, end):
		return end, formMAC
	case digits && (colons == 7 || bytes.Count(s[start:end], []byte("::")) == 1):
		if end, _ = tokenEnd(s, end); !tokenGoesOn(s, end) { // past the dots of ::ffff:10.0.0.1
			return end, formIPv6
		}
	default:
		if end = clockEnd(s, start); end > 0 {
			return end, formTime
		}
	}
	return start, 0
}
