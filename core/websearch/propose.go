package websearch

import (
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/redact"
)

// Propose turns a pattern's template into a query for the user to edit: its
// words, without the slots or the punctuation that stood between them.
func Propose(template string) string {
	parsed, err := pattern.Parse(redact.Text(template))
	if err != nil {
		return ""
	}
	var words []string
	length := 0
	for _, part := range parsed.Parts() {
		if part.Slot {
			continue
		}
		for word := range strings.FieldsSeq(doc.Lines(strings.ReplaceAll(part.Text, redact.Mask, " "))) {
			word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
			if word == "" {
				continue
			}
			if length += len([]rune(word)) + 1; length <= maxQueryRunes {
				words = append(words, word)
			}
		}
	}
	return strings.Join(words, " ")
}
