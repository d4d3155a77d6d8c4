package redact

import (
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// privateKey hides to the end of the text when the key was cut short.
func privateKey(s string, at int) Range {
	const dashes = "-----"
	inLabel := func(c byte) bool { return ascii.IsAlnum(c) || c == ' ' }
	label := at + len("-----BEGIN ")
	body := ascii.Skip(s, label, inLabel)
	if !strings.Contains(s[label:body], "PRIVATE KEY") {
		return Range{}
	}
	footer := strings.Index(s[body:], "-----END ")
	if footer < 0 {
		return Range{at, len(s)}
	}
	end := ascii.Skip(s, body+footer+len(dashes), inLabel)
	return Range{at, ascii.Skip(s, end, func(c byte) bool { return c == '-' })}
}

// keyLine finds a full line of a key's body at the end of a text, for a key that
// was logged as one event a line. PEM wraps at 64 characters and OpenSSH at 70.
func keyLine(s string) Range {
	end := ascii.SkipBack(s, len(s), func(c byte) bool { return c == '\n' || c == '\r' })
	start := ascii.SkipBack(s, end, isBase64)
	if length := end - start; length != 64 && length != 70 || start > 0 && !ascii.IsBlank(s[start-1]) {
		return Range{}
	}
	// Random text has about 26 of each; a path, a name or a checksum lacks one.
	const fewest = 12
	var upper, lower int
	for _, c := range []byte(s[start:end]) {
		if ascii.IsUpper(c) {
			upper++
		} else if ascii.IsLower(c) {
			lower++
		}
	}
	if min(upper, lower) < fewest {
		return Range{}
	}
	return Range{start, end}
}

func isBase64(c byte) bool { return ascii.IsAlnum(c) || c == '+' || c == '/' }

// messageNames are the last words of the fields that hold an event's message.
var messageNames = setOf("message msg m log line body payload")

func holdsMessage(name string) bool {
	_, last := lastWord(strings.TrimSuffix(name, ".keyword"))
	return messageNames.has(last)
}

// endsPrivateKey reports a message that could be the short last line of a key: nothing
// but base64, padded or random. Ids are written the same way, so it is no rule for
// a word in a sentence or for the value of another field.
func endsPrivateKey(message string) bool {
	const longestLine, shortestUnpadded = 70, 12
	line := strings.TrimSpace(message)
	body := strings.TrimSuffix(strings.TrimSuffix(line, "="), "=")
	if len(line) > longestLine || len(line)%2 != 0 || !ascii.All(body, isBase64) {
		return false
	}
	// Before padding, the bits that no byte uses are zero.
	switch last := body[len(body)-1]; len(line) - len(body) {
	case 2:
		return among(last, "AQgw")
	case 1:
		return among(last, "AEIMQUYcgkosw048") && !madeOfWords(body)
	}
	return len(body) >= shortestUnpadded && scrambled(body) && !ascii.HasPrefix(body, "0x") && !madeOfWords(strings.TrimRight(body, "0123456789"))
}
