package redact

import (
	"cmp"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// inserted finds the values of secret columns in (name, password) VALUES ('bob', 'x'),
// given the word VALUES. It reads the first row, and hides from its first secret to its last.
func inserted(s string, start, end int) (found Range) {
	before := strings.TrimRight(s[max(0, start-reach):start], " \n")
	opener, at := strings.LastIndexByte(before, '('), ascii.Skip(near(s, end), end, isSpace)
	if opener < 0 || !strings.HasSuffix(before, ")") || ascii.At(s, at) != '(' {
		return Range{}
	}
	row := near(s, at)
	for column := range strings.SplitSeq(before[opener+1:len(before)-1], ",") {
		at = ascii.Skip(row, at+1, isSpace)
		if content := contentStart(row, at); content > at && SecretKey(column) {
			// One that is hidden already is not passed over, so that the values before it are read too.
			if value := secret(s, content, quotedEnd(s, content)); value.Start < value.End {
				found = Range{cmp.Or(found.Start, value.Start), value.End}
			}
		}
		if at = itemEnd(row, at); ascii.At(row, at) != ',' {
			break
		}
	}
	return found
}

// itemEnd gives the place of the comma or bracket that ends the item of a list at s[at].
func itemEnd(s string, at int) int {
	for ; at < len(s) && s[at] != ',' && s[at] != ')'; at++ {
		if isQuote(s[at]) {
			at = quotedEnd(s, at+1)
		} else if s[at] == '(' {
			at = bracketEnd(s, at) - 1
		}
	}
	return at
}

// duplicate finds the value in MySQL's "Duplicate entry 'x' for key 'users.api_token'", given the end of "entry".
func duplicate(s string, end int) Range {
	if !ascii.HasSuffix(s[:end], "Duplicate entry") || !ascii.HasAt(s, end, " '") {
		return Range{}
	}
	start := end + len(" '")
	value, rest, found := strings.Cut(near(s, start)[start:], "' for key '")
	if !found || !hidesField(rest[:ascii.Skip(rest, 0, isName)], value) {
		return Range{}
	}
	return secret(s, start, start+len(value))
}
