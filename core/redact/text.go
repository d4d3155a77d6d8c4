// Package redact hides credentials in text, JSON and results. It goes by the
// name in front of a value, by the shape of well-known tokens and by the
// values of our own credentials, so prose, ids and hashes stay readable.
package redact

import "strings"

// Mask stands where a secret was.
const Mask = "[redacted]"

// span is a secret's place in a text. A span of no length hides nothing, and
// says that no secret starts before its end.
type span struct{ start, end int }

// Text returns s with each secret replaced by Mask. It is idempotent, takes
// linear time, and does not allocate when there is nothing to hide. A
// template's slot, as in password=<*>, is not a secret.
func Text(s string) string {
	// Hiding a secret changes the context of its neighbours, so look again.
	const maxPasses = 8
	for range maxPasses {
		hidden := hideShapes(hideRegistered(s))
		if hidden == s {
			return s
		}
		s = hidden
	}
	return Mask
}

func hideShapes(s string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(s); {
		var found span
		next := at + 1
		switch c := s[at]; {
		case isAlnum(c):
			next = skip(s, at, isAlnum)
			found = fromWord(s, at, next)
		case c == ':' && strings.HasPrefix(s[at:], "://"):
			found = urlPassword(s, at+len("://"))
		case c == '=' || c == ':':
			if found = assigned(s, at, at+1); found.end == 0 && c == ':' {
				found = login(s, at)
			}
		case c == ',' && isQuote(byteAt(s, at-1)):
			found = tuple(s, at)
		case c == '%' && byteAt(s, at+1) == '3' && byteAt(s, at+2)|0x20 == 'd':
			found = assigned(s, at, at+len("%3D"))
		case c == '-' && byteAt(s, at+1) == '-':
			found = fromDashes(s, at)
		case c == '>':
			found = element(s, at)
		}
		if found.start < found.end {
			out.WriteString(s[copied:found.start])
			out.WriteString(Mask)
			copied = found.end
		}
		at = max(next, found.end)
	}
	if copied == 0 {
		return s
	}
	out.WriteString(s[copied:])
	return out.String()
}

// placeholder reports whether a value says nothing: it is made of masks,
// template slots and punctuation, such as ****, <*> or <ip>:<port>.
func placeholder(value string) bool {
	plain := true
	for at := 0; at < len(value); at++ {
		switch c := value[at]; {
		case c == '[' && len(value)-at >= len(Mask) && strings.EqualFold(value[at:at+len(Mask)], Mask):
			at += len(Mask) - 1
		case c == '<' && slotEnd(value, at) > at:
			at = slotEnd(value, at) - 1
		case isAlnum(c) || c >= 0x80:
			return false
		default:
			plain = plain && strings.IndexByte(`*.,:;-_/=+?"'\()[]{} `, c) >= 0
		}
	}
	return plain
}

// slotEnd returns the end of the template slot that starts at s[at], or at.
func slotEnd(s string, at int) int {
	const longestName = 12
	if strings.HasPrefix(s[at:], "<*>") {
		return at + len("<*>")
	}
	if end := skip(s, at+1, isLower); end > at+1 && end-at <= longestName+1 && byteAt(s, end) == '>' {
		return end + 1
	}
	return at
}

// secret returns the span unless it holds a placeholder.
func secret(s string, start, end int) span {
	if placeholder(s[start:end]) {
		return span{end, end}
	}
	return span{start, end}
}

// Shorten returns Text(s) cut to limit characters, with … for the rest. Redaction
// comes first because half a secret would no longer be recognised.
func Shorten(s string, limit int) (short string, cut bool) {
	s = Text(s)
	for at := range s {
		if limit--; limit < 0 {
			return s[:at] + "…", true
		}
	}
	return s, false
}
