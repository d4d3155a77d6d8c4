package redact

import (
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// findEscaped finds the secrets that show once escapes are read: those of URLs,
// as in next=%2Flogin%3Fpassword%3Dx, of JSON, of HTML and of access logs.
func findEscaped(s string) []Range { return findWithin(s, 2) }

// findWithin reads that many layers of escapes.
func findWithin(s string, layers int) []Range {
	plain, escapes := unescape(s)
	if escapes == nil {
		return nil
	}
	found := findPlain(plain)
	if layers > 1 {
		found = union(found, findWithin(plain, layers-1))
	}
	shift := 0
	original := func(at int) int {
		for ; len(escapes) > 0 && escapes[0].Start < at+shift; escapes = escapes[1:] {
			shift += escapes[0].End - escapes[0].Start - 1
		}
		return at + shift
	}
	for i, r := range found {
		found[i] = Range{original(r.Start), original(r.End)}
	}
	return found
}

// unescape replaces each escape by its one byte, and says where they were.
func unescape(s string) (plain string, escapes []Range) {
	var out []byte
	copied := 0
	for at := 0; at < len(s); at++ {
		if s[at] != '%' && s[at] != '\\' && s[at] != '&' {
			continue
		}
		if c, length := escapeAt(s[at:]); length > 0 {
			out, escapes = append(append(out, s[copied:at]...), c), append(escapes, Range{at, at + length})
			copied = at + length
			at = copied - 1
		}
	}
	if escapes == nil {
		return s, nil
	}
	return string(append(out, s[copied:]...)), escapes
}

var entities = [...]struct {
	text string
	c    byte
}{{"&quot;", '"'}, {"&#34;", '"'}, {"&apos;", '\''}, {"&#39;", '\''}, {"&#x27;", '\''}, {"&amp;", '&'}, {"&lt;", '<'}, {"&gt;", '>'}, {`\/`, '/'}}

// escapeAt reads the escape with which s starts. The length is 0 if there is none.
func escapeAt(s string) (c byte, length int) {
	for _, prefix := range [...]string{"%", `\u00`, `\x`} {
		if end := len(prefix) + 2; ascii.HasPrefix(s, prefix) && end <= len(s) && ascii.All(s[len(prefix):end], ascii.IsHex) {
			code, _ := strconv.ParseUint(s[len(prefix):end], 16, 8) // they are hexadecimal digits
			return byte(code), end
		}
	}
	for _, entity := range entities {
		if strings.HasPrefix(s, entity.text) {
			return entity.c, len(entity.text)
		}
	}
	return 0, 0
}
