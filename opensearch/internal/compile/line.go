package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
)

// inLine matches the events whose stored line may hold these pieces between blanks.
// It goes only by those that no JSON encoder escapes.
func (s *Scope) inLine(pieces []string) dsl.Object {
	message := s.Layout.Role(logs.RoleMessage)
	pieces = slices.DeleteFunc(slices.Clone(pieces), func(piece string) bool {
		return strings.ContainsFunc(piece, numbered) || strings.ContainsAny(piece, `"/\`) || len(peel.Words(piece)) == 0
	})
	switch {
	case len(pieces) == 0:
		return dsl.Everything()
	case message.Words != "":
		var clauses []dsl.Object
		for _, piece := range pieces[:min(len(pieces), maxLineWords)] {
			// An escaped tab before the piece leaves its t in the word.
			clauses = append(clauses, dsl.Any(dsl.AllWords(message.Words, piece), dsl.AllWords(message.Words, "t"+piece)))
		}
		return message.Within(dsl.All(clauses...))
	case message.Whole == "" || s.call.Frugal:
		return dsl.Everything()
	}
	return dsl.Any(contains(message, longest(pieces)), dsl.Not(message.Exists())) // past ignore_above
}

// escapedIn matches the events whose line may spell the phrase with JSON's escapes.
func (s *Scope) escapedIn(phrase string) dsl.Object {
	message := s.Layout.Role(logs.RoleMessage)
	at := strings.IndexFunc(phrase, numbered)
	if at < 0 || s.call.Frugal || !message.Searchable() {
		return dsl.Nothing()
	}
	first := utf16.Encode([]rune(phrase[at:]))[0]
	return message.Within(dsl.Contains(cmp.Or(message.Words, message.Whole), fmt.Sprintf("u%04x", first)))
}

// numbered reports a character that some JSON encoders write as \uXXXX.
func numbered(r rune) bool { return r > unicode.MaxASCII || strings.ContainsRune("<>&='+`", r) }
