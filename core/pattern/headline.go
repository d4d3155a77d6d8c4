package pattern

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Headline gives the template for a title or a narrow column: its message, its
// exception and its cause, without frames, in at most width characters. What
// does not fit goes from the middle, so that the deepest cause stays. It is for
// reading; Parse does not take it back.
func (t *Template) Headline(width int) string {
	clauses := t.clauses()
	text := func() string { return strings.Join(slices.Compact(slices.Clone(clauses)), ": ") }
	over := func() int { return utf8.RuneCountInString(text()) - width }
	// First go the links of the chain, then all exceptions but the deepest.
	deepest := 0
	for i := 1; i < len(clauses)-1; i++ {
		if isException(clauses[i]) {
			deepest = i
		} else if over() > 0 {
			clauses[i] = ellipsis
		}
	}
	for i := 1; i < deepest && over() > 0; i++ {
		clauses[i] = ellipsis
	}
	if over() > 0 && len(clauses) > 1 {
		clauses[0] = cutText(clauses[0], max(width/4, utf8.RuneCountInString(clauses[0])-over()))
	}
	return cutText(text(), width)
}

const ellipsis = "…"

// exceptionPackage finds the "java.io." of java.io.IOException.
var exceptionPackage = regexp.MustCompile(`\b(?:\w+\.)+(\w*(?:Exception|Error))\b`)

// clauses cuts the lines above the frames at each ": " that leads to a cause.
func (t *Template) clauses() []string {
	lines := strings.Split(t.text, " "+string(newlineSign)+" ")
	at := slices.IndexFunc(lines[1:], isFrameLine)
	if at < 0 {
		at = slices.IndexFunc(lines[1:], isBareFunction)
	}
	if at >= 0 {
		lines = lines[:at+1]
	}
	var clauses []string
	for _, line := range lines {
		line = strings.TrimPrefix(strings.TrimPrefix(line, "Caused by: "), "[cause]: ")
		for _, clause := range splitChain(strings.TrimRight(exceptionPackage.ReplaceAllString(line, "$1"), ": ")) {
			// As in "raised Timeout ⏎ net.Timeout: no answer".
			if n := len(clauses); n == 0 || !strings.HasSuffix(" "+clauses[n-1], " "+clause[strings.LastIndexByte(clause, '.')+1:]) {
				clauses = append(clauses, clause)
			}
		}
	}
	// A record often has its cause twice: beside the message, and again after the exception's name.
	for at := len(clauses) - 2; at > 0; at-- {
		if slices.Contains(clauses[at+1:], clauses[at]) {
			clauses = slices.Delete(clauses, at, at+1)
		}
	}
	return clauses
}

// isFrameLine reports a line that appendDigest made of a frame.
func isFrameLine(line string) bool {
	return ascii.HasAnyPrefix(line, "at ", "in ") && !strings.Contains(line, ": ")
}

// isBareFunction reports the same for runtimes, such as Go's, that put no word before a function.
func isBareFunction(line string) bool {
	return !strings.Contains(line, " ") && strings.ContainsAny(line, ".>:") && !isException(line)
}

// splitChain leaves alone the colons in brackets and those of fields, as in
// "failed (111: refused), client: <ip>".
func splitChain(line string) (clauses []string) {
	start, depth := 0, 0
	for at := 0; at < len(line); at++ {
		switch line[at] {
		case '(', '[', '{':
			depth++
		case ')', ']', '}':
			depth = max(0, depth-1)
		case ':':
			key := skipBack(line, at, wordChar)
			isField := strings.HasSuffix(line[:key], ", ") || strings.HasSuffix(line[:key], "; ") || strings.HasPrefix(line[at:], ": <")
			if depth == 0 && at > start && strings.HasPrefix(line[at:], ": ") && !isField {
				clauses, start = append(clauses, line[start:at]), at+len(": ")
			}
		}
	}
	return append(clauses, line[start:])
}

func cutText(text string, width int) string {
	if runes := []rune(text); len(runes) > width {
		return strings.TrimRight(string(runes[:max(0, width-1)]), " ") + ellipsis
	}
	return text
}
