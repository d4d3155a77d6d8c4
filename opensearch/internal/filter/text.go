package filter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
)

// text finds a phrase in any field. A phrase query would miss NullPointerException
// in java.lang.NullPointerException, fails on a field without positions, and
// loads every candidate's source on match_only_text.
func (c *Compiler) text(phrase string) Bounds {
	l, parts := c.Layout, []string{"", strings.ToLower(phrase), ""}
	found := []Bounds{within(dsl.Nothing(), dsl.All(l.Wrapped(), c.escapedIn(phrase))), c.unlessSecret(l.Message(), c.likeIn(l.Message(), parts))}
	for _, field := range l.Causes {
		if !field.Searchable() {
			c.warn("field_not_searchable", "The field %s is not indexed in %s, so text that only it holds may be missed.", field.Path, l.Name())
		}
	}
	for _, field := range c.searched(phrase) {
		switch {
		case slices.ContainsFunc(strings.Split(strings.ToLower(field.Path), "."), func(key string) bool { return strings.Contains(key, parts[1]) }):
			found = append(found, exactly(field.Exists())) // the names of its fields are part of an event as it was written
		case field.Path == l.Message().Path:
		case field.Kind.Textual():
			found = append(found, c.unlessSecret(field, c.likeIn(field, parts)))
		case (field.Kind.Numeric() || field.Kind == mapping.IP) && parses(field, phrase):
			found = append(found, Bounds{dsl.Nothing(), field.Within(dsl.Terms(field.Whole, phrase))})
		}
	}
	return combine(dsl.Any, found)
}

// searched lists the fields to look for text in. A template may map thousands, of which events have a few.
func (c *Compiler) searched(phrase string) []mapping.Field {
	fields := slices.Clone(c.Layout.Searchable())
	if !redact.Unguessable(phrase) { // nothing else finds a secret
		fields = slices.DeleteFunc(fields, func(f mapping.Field) bool { return redact.SecretKey(f.Path) })
	}
	if len(fields) <= MaxSearchedFields {
		return fields
	}
	all := len(fields)
	fields = slices.DeleteFunc(fields, func(f mapping.Field) bool {
		return !c.InUse[f.Path] && !slices.ContainsFunc(slices.Concat(c.Layout.Causes, c.Layout.SpareMessages), func(t mapping.Field) bool { return t.Path == f.Path })
	})
	fields = fields[:min(len(fields), MaxSearchedFields)]
	c.warn("fields_not_searched", "Of the %d fields of %s, text was looked for in the %d that a sample of events has; use --where for another.", all, c.Layout.Name(), len(fields))
	return fields
}

// like matches whole values of a field against parts with any text between them.
func (c *Compiler) like(field mapping.Field, parts []string) Bounds {
	narrowing := dsl.Everything()
	if field.Role == "" || field == c.Layout.Message() {
		narrowing = dsl.Any(c.likeIn(c.Layout.Message(), []string{"", longest(parts), ""}).Possible, c.escapedIn(longest(parts)))
	}
	if field.Kind == mapping.Absent {
		return c.orElsewhere(field, exactly(dsl.Nothing()), narrowing)
	}
	return c.orElsewhere(field, c.unlessSecret(field, c.likeIn(field, parts)), narrowing)
}

func (c *Compiler) likeIn(field mapping.Field, parts []string) Bounds {
	isMessage := field.Path == c.Layout.Message().Path
	keyword := field.Whole != "" && field.Kind.Textual() && field.Type != "version" && field.Type != "flattened"
	switch {
	case field.Kind == mapping.Absent:
		return exactly(dsl.Nothing())
	// A message has too many whole values to scan, where its words will do.
	case keyword && (!isMessage || field.Words == "") && len(strings.Join(parts, "*")) <= dsl.MaxWildcard && !c.Refusals.Expensive:
		tooLong := dsl.Nothing() // past ignore_above
		if field.Words != "" {
			tooLong = dsl.Without(c.byWords(field, parts).Possible, field.Within(dsl.Exists(field.Whole)))
		} else if isMessage {
			tooLong = dsl.Not(field.Exists())
		}
		return within(field.Within(field.Like(field.Whole, parts...)), tooLong)
	case field.Words != "":
		return c.byWords(field, parts)
	case isMessage || !field.Searchable():
		return Bounds{dsl.Nothing(), dsl.Everything()}
	}
	return Bounds{dsl.Nothing(), field.Exists()}
}

func (c *Compiler) byWords(field mapping.Field, parts []string) Bounds {
	phrase := strings.ToLower(longest(parts))
	words, chunks := dsl.Words(phrase), strings.Fields(phrase)
	maybe := func(clause dsl.Object) Bounds { return Bounds{dsl.Nothing(), field.Within(clause)} }
	switch {
	case len(words) == 0:
		return maybe(dsl.Exists(field.Words))
	case len(chunks) >= 4 && len(dsl.Words(leading(chunks[1:len(chunks)-1]))) >= 2:
		// Only the ends of a phrase can be parts of longer words.
		return maybe(dsl.AllWords(field.Words, leading(chunks[1:len(chunks)-1])))
	case c.Refusals.Expensive:
		c.warn("whole_words_only", "The cluster has expensive queries turned off, so text inside longer words (such as a dotted class name) is not found.")
		return maybe(dsl.AllWords(field.Words, leading(chunks)))
	}
	// The plain word is for an analyser that stems it.
	if words[0] == phrase && len(parts) == 3 && parts[0] == "" && parts[2] == "" {
		return within(field.Within(field.Like(field.Words, parts...)), field.Within(dsl.AnyWord(field.Words, phrase)))
	}
	slices.SortStableFunc(words, func(a, b string) int { return len(b) - len(a) })
	return maybe(dsl.All(dsl.Map(words[:min(len(words), maxScans)], func(word string) dsl.Object {
		return dsl.Any(field.Like(field.Words, "", word, ""), dsl.AnyWord(field.Words, word))
	})...))
}

// matches is sure where a regexp on the whole message is sound. Any other event of
// the template has its words, each in the message or in a cause.
func (c *Compiler) matches(template *pattern.Template) Bounds {
	l := c.Layout
	chunks := slices.DeleteFunc(plan.Chunks(template), escapable)
	// A header may be glued to the first word, as in ERROR:root:Lost.
	if len(chunks) > 2 || len(chunks) > 0 && dsl.IsEverything(l.Wrapped()) {
		chunks = chunks[1:]
	}
	slices.SortStableFunc(chunks, func(a, b string) int { return len(b) - len(a) })
	limit := maxTemplateWords
	if l.Message().Words == "" {
		limit = 1 // each costs a pass over all messages
	}
	words := dsl.Map(chunks[:min(len(chunks), limit)], func(chunk string) dsl.Object {
		chunk = strings.TrimSuffix(chunk, ":") // which may be what joins the message and its cause
		places := []dsl.Object{c.inLine(chunk)}
		for _, cause := range l.Causes {
			if cause.Words != "" {
				places = append(places, cause.Within(dsl.AllWords(cause.Words, chunk)))
			} else {
				places = append(places, c.likeIn(cause, []string{"", chunk, ""}).Possible)
			}
		}
		return dsl.Any(places...)
	})
	sure := dsl.Nothing()
	if !c.Refusals.Expensive {
		sure = dsl.Without(plan.WholeMatch(l.Message(), template), dsl.Any(append(dsl.Map(l.Causes, mapping.Field.Exists), l.Wrapped())...))
	}
	return Bounds{sure, dsl.Any(dsl.All(words...), l.Hidden())}
}

// inLine matches the events whose stored message may hold this piece between blanks.
func (c *Compiler) inLine(piece string) dsl.Object {
	message := c.Layout.Message()
	switch {
	case message.Words == "":
		return c.likeIn(message, []string{"", strings.ToValidUTF8(piece[:min(len(piece), dsl.MaxWildcard-2)], ""), ""}).Possible
	case dsl.IsEverything(c.Layout.Wrapped()):
		// An escaped tab or line break before the piece leaves its letter in the word.
		return message.Within(dsl.Any(dsl.Map([]string{"", "t", "n"}, func(letter string) dsl.Object { return dsl.AllWords(message.Words, letter+piece) })...))
	}
	return message.Within(dsl.AllWords(message.Words, piece))
}

// anyInLine matches the events whose stored message may hold one of the values, in few clauses however many they are.
func (c *Compiler) anyInLine(values []string) dsl.Object {
	message := c.Layout.Message()
	var pieces []string
	for _, value := range values {
		plain := slices.DeleteFunc(strings.Fields(value), escapable)
		if message.Words != "" {
			plain = dsl.Words(strings.Join(plain, " "))
		}
		if len(plain) == 0 || len(longest(plain)) > dsl.MaxWildcard {
			return dsl.Everything()
		}
		pieces = append(pieces, longest(plain))
	}
	switch {
	case message.Kind == mapping.Absent:
		return dsl.Nothing()
	case message.Words != "":
		return dsl.Any(message.Within(dsl.Terms(message.Words, pieces...)), c.Layout.Hidden())
	case message.Whole == "" || c.Refusals.Expensive:
		return c.Layout.Wrapped()
	}
	clauses := []dsl.Object{dsl.Not(message.Exists())} // past ignore_above
	for some := range slices.Chunk(pieces, maxAlternatives) {
		for i, piece := range some {
			some[i] = dsl.Quote(piece)
		}
		clauses = append(clauses, message.Within(dsl.Regexp(message.Whole, ".*("+strings.Join(some, "|")+").*", "NONE")))
	}
	return dsl.All(c.Layout.Wrapped(), dsl.Any(clauses...))
}

// escapedIn matches the events whose line may spell the phrase with JSON's escapes.
func (c *Compiler) escapedIn(phrase string) dsl.Object {
	message := c.Layout.Message()
	var spellings []dsl.Object
	if at := strings.IndexFunc(phrase, numbered); at >= 0 && !c.Refusals.Expensive && message.Searchable() {
		first := utf16.Encode([]rune(phrase[at:]))[0]
		spellings = append(spellings, message.Within(message.Like(cmp.Or(message.Words, message.Whole), "", fmt.Sprintf("u%04x", first), "")))
	}
	if pieces := strings.FieldsFunc(phrase, backslashed); message.Words == "" && len(pieces) > 0 && pieces[0] != phrase {
		spellings = append(spellings, c.likeIn(message, slices.Concat([]string{""}, pieces, []string{""})).Possible)
	}
	return dsl.Any(spellings...)
}

// numbered reports a character that some JSON encoders write as \uXXXX, and backslashed one that gets a backslash.
func numbered(r rune) bool    { return r > unicode.MaxASCII || strings.ContainsRune("<>&='+`", r) }
func backslashed(r rune) bool { return strings.ContainsRune("\"/\\\t\n", r) }

// escapable reports a piece that may be spelled otherwise inside a line of JSON.
func escapable(piece string) bool {
	return strings.ContainsFunc(piece, numbered) || strings.ContainsFunc(piece, backslashed) || len(dsl.Words(piece)) == 0
}

func longest(pieces []string) string {
	return slices.MaxFunc(append([]string{""}, pieces...), func(a, b string) int { return len(a) - len(b) })
}
