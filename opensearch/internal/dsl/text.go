package dsl

import (
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"
	"github.com/segmentio/encoding/json"
)

// maxWordBytes is below the length at which analysers split a word.
const maxWordBytes = 64

// Words splits text as the server's standard analyser does. Under another
// analyser our clauses take fewer events and more are read, which costs only time.
func Words(text string) []string {
	var found []string
	for segments := words.FromString(text); segments.Next(); {
		word := segments.Value()
		if len(word) <= maxWordBytes && strings.ContainsFunc(word, func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd, unicode.So) }) {
			found = append(found, strings.ToLower(word))
		}
	}
	return found
}

// IsASCII reports whether the server folds the letter case of the whole text in a wildcard.
func IsASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// Quote gives the regular expression that matches just this text.
func Quote(text string) string {
	var out strings.Builder
	for _, r := range text {
		if r <= unicode.MaxASCII && (unicode.IsPunct(r) || unicode.IsSymbol(r)) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// AnyFolded gives the alternatives that match one of the texts in any letter case.
func AnyFolded(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = QuoteFolded(text)
	}
	return strings.Join(quoted, "|")
}

// QuoteFolded is Quote for any letter case, also beyond ASCII.
func QuoteFolded(text string) string {
	var out strings.Builder
	for _, r := range text {
		if lower, upper := unicode.ToLower(r), unicode.ToUpper(r); lower != upper {
			out.WriteString("[" + string(lower) + string(upper) + "]")
		} else {
			out.WriteString(Quote(string(r)))
		}
	}
	return out.String()
}

// Member spells a member of a JSON object.
func Member(key, value string) []byte {
	object, _ := json.Marshal(map[string]string{key: value}) // strings always have an encoding
	return object[1 : len(object)-1]
}
