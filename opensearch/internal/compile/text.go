package compile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
)

// text finds a phrase anywhere in the message or the stack. A phrase query would
// miss NullPointerException in java.lang.NullPointerException, fails on a field
// without positions, and loads every candidate's source on match_only_text.
func (s *Scope) text(phrase string) test {
	folded := strings.ToLower(phrase)
	var sure []dsl.Object
	maybe := []dsl.Object{s.Layout.Hidden(), dsl.All(s.Layout.Wrapped(), s.escapedIn(phrase))}
	for i, field := range s.Layout.Texts() {
		if i > 0 && !field.Searchable() {
			s.call.Warn(fault.Warn("field_not_searchable", "The field %s is not indexed in %s, so text that only it holds may be missed.", field.Path, s.Layout.Name()))
			continue
		}
		inField := s.textIn(field, folded)
		sure, maybe = append(sure, field.Within(inField.sure)), append(maybe, field.Within(inField.maybe))
	}
	return test{sure: dsl.Any(sure...), maybe: dsl.Any(maybe...), holds: func(doc *layout.Doc) bool {
		// The server cannot tell a message from the line around it, so both count.
		return strings.Contains(strings.ToLower(doc.Text()), folded) || doc.Stored != nil && strings.Contains(strings.ToLower(doc.Stored.Text()), folded)
	}}
}

func (s *Scope) textIn(field layout.Field, phrase string) test {
	words, chunks := peel.Words(phrase), strings.Fields(phrase)
	ascii := !strings.ContainsFunc(phrase, func(r rune) bool { return r > unicode.MaxASCII })
	switch {
	case field.Words == "" && field.Whole != "" && ascii && len(phrase) <= peel.MaxWildcard && !s.call.Frugal:
		maybe := dsl.Nothing()
		if field.Path == s.Layout.Role(logs.RoleMessage).Path {
			maybe = dsl.Not(dsl.Exists(field.Whole)) // past ignore_above
		}
		return test{sure: dsl.Contains(field.Whole, phrase), maybe: maybe}
	case field.Words == "" && field.Path != s.Layout.Role(logs.RoleMessage).Path:
		return test{sure: dsl.Nothing(), maybe: dsl.Exists(field.Whole)}
	case field.Words == "" || len(words) == 0:
		return test{sure: dsl.Nothing(), maybe: dsl.Everything()}
	case len(chunks) >= 4 && len(peel.Words(leading(chunks[1:len(chunks)-1]))) >= 2:
		// Only the ends of a phrase can be parts of longer words.
		return test{sure: dsl.Nothing(), maybe: dsl.AllWords(field.Words, leading(chunks[1:len(chunks)-1]))}
	case s.call.Frugal:
		s.call.Warn(fault.Warn("whole_words_only", "The cluster has expensive queries turned off, so text inside longer words (such as a dotted class name) is not found."))
		return test{sure: dsl.Nothing(), maybe: dsl.AllWords(field.Words, leading(chunks))}
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	var clauses []dsl.Object
	for _, word := range words[:min(len(words), maxScans)] {
		// The plain word is for an analyser that stems it.
		clauses = append(clauses, dsl.Any(dsl.Contains(field.Words, word), dsl.AnyWord(field.Words, word)))
	}
	if words[0] == phrase && ascii {
		return test{sure: dsl.Contains(field.Words, phrase), maybe: dsl.AnyWord(field.Words, phrase)}
	}
	return test{sure: dsl.Nothing(), maybe: dsl.All(clauses...)}
}

// matches decides as a census does: by a regexp where one is sound, and for the
// other events that have the template's words by peeling them.
func (s *Scope) matches(template *pattern.Template) test {
	t := test{sure: dsl.Nothing(), holds: func(doc *layout.Doc) bool { return template.Match([]byte(doc.Text())) }}
	if !s.call.Frugal {
		t.sure = peel.WholeMatch(s.Layout, template)
	}
	// The first line is the message's, or the stack's where the message is empty.
	maybe := []dsl.Object{s.Layout.Hidden()}
	for i, field := range s.Layout.Texts() {
		maybe = append(maybe, s.mayOpenWith(field, template, i == 0))
	}
	// A header may be glued to the first word, as in ERROR:root:Lost.
	chunks := peel.Chunks(template)
	t.maybe = dsl.Any(append(maybe, dsl.All(s.Layout.Wrapped(), s.inLine(chunks[min(len(chunks), 1):])))...)
	return t
}

func longest(pieces []string) string {
	return slices.MaxFunc(pieces, func(a, b string) int { return len(a) - len(b) })
}

// contains matches a keyword that holds the start of the text, and so all that hold the text.
func contains(field layout.Field, text string) dsl.Object {
	return field.Within(dsl.Contains(field.Whole, strings.ToValidUTF8(text[:min(len(text), peel.MaxWildcard)], "")))
}

func (s *Scope) mayOpenWith(field layout.Field, template *pattern.Template, isMessage bool) dsl.Object {
	chunks, literals := peel.Chunks(template), template.Literals()
	switch {
	case field.Words != "" && len(chunks) > 0:
		return field.Within(dsl.AllWords(field.Words, strings.Join(chunks, " ")))
	case field.Whole == "" || field.Words != "" || len(literals) == 0 || s.call.Frugal:
		if isMessage || !field.Searchable() {
			return dsl.Everything()
		}
		return field.Exists()
	}
	literal := literals[0]
	if len(chunks) > 0 {
		literal = longest(chunks)
	}
	if isMessage {
		return dsl.Any(contains(field, literal), dsl.Not(field.Exists())) // past ignore_above
	}
	return contains(field, literal)
}
