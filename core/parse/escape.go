package parse

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
)

// appendUnescaped undoes JSON's escapes. A backslash that starts none stays, as in
// a Windows path that a home-made logger wrote between quotes.
func appendUnescaped(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '\\')
		if at < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:at]...), text[at:]
		if i := strings.IndexByte(`"\/bfnrt`, ascii.At(text, 1)); i >= 0 {
			dst, text = append(dst, "\"\\/\b\f\n\r\t"[i]), text[2:]
		} else if char, ok := codeUnit(text); ok {
			text = text[6:]
			if low, ok := codeUnit(text); ok && utf16.DecodeRune(char, low) != utf8.RuneError {
				char, text = utf16.DecodeRune(char, low), text[6:]
			}
			dst = utf8.AppendRune(dst, char)
		} else {
			dst, text = append(dst, '\\'), text[1:]
		}
	}
}

// codeUnit reads `\u00e9`.
func codeUnit(text []byte) (rune, bool) {
	if len(text) < 6 || !ascii.HasPrefix(text, `\u`) || !ascii.All(text[2:6], ascii.IsHex) {
		return 0, false
	}
	unit, _ := strconv.ParseUint(string(text[2:6]), 16, 16)
	return rune(unit), true
}

func (r *Record) unescape(text []byte) []byte {
	start := len(r.scratch)
	r.scratch = appendUnescaped(r.scratch, text)
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}

// uncoloured gives text without the sequences that colour it on a terminal.
func (r *Record) uncoloured(text []byte) []byte {
	at := bytes.IndexByte(text, 0x1b)
	if at < 0 {
		return text
	}
	start := len(r.scratch)
	for ; at >= 0; at = bytes.IndexByte(text, 0x1b) {
		end := ascii.Skip(text, at+2, func(c byte) bool { return ascii.IsDigit(c) || c == ';' })
		if last := ascii.At(text, end); ascii.At(text, at+1) == '[' && (last == 'm' || last == 'K') {
			r.scratch, text = append(r.scratch, text[:at]...), text[end+1:]
		} else {
			r.scratch, text = append(r.scratch, text[:at+1]...), text[at+1:]
		}
	}
	r.scratch = append(r.scratch, text...)
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}
