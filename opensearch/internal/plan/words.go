package plan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

type wordSet map[string]bool

func (s wordSet) add(texts ...string) wordSet {
	for _, word := range dsl.Words(strings.Join(texts, " ")) {
		s[word] = true
	}
	return s
}

func (s wordSet) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !s[word] })
}

// fieldWords is the words of a stored value: as a set, and in order between blanks.
type fieldWords struct {
	set      wordSet
	sequence string
}

func (w fieldWords) hasPhrases(phrases ...string) bool {
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(w.sequence, " "+phrase+" ") })
}

// wordsIn splits a stored value on first use.
func (e *Event) wordsIn(field int) fieldWords {
	if e.words == nil {
		e.words = make([]fieldWords, len(e.Stored))
	}
	if e.words[field].set == nil {
		words := dsl.Words(e.Stored[field])
		e.words[field] = fieldWords{make(wordSet, len(words)), " " + strings.Join(words, " ") + " "}
		for _, word := range words {
			e.words[field].set[word] = true
		}
	}
	return e.words[field]
}

// wordTest asks for the template's words that every event has in a field, and where it can for their order.
func (in Input) wordTest(field int, c *Clause, o options) *test {
	f, literals := in.Fields[field], literalWords(c.template)
	t := &test{required: shared(literals, c.Events, field), query: f.Exists()}
	t.learn(literals, c.Events, field)
	var phrases []string
	if in.Phrases && f.Phrases && !o.unordered {
		phrases = phrasesOf(c, field, t.required)
	} else if len(t.required) > 1 {
		t.blind = blindToOrder
	}
	if len(t.required) > 0 {
		clauses := dsl.Map(phrases, func(phrase string) dsl.Object { return dsl.Phrase(f.Words, phrase) })
		t.query = f.Within(dsl.All(append(clauses, dsl.AllWords(f.Words, strings.Join(t.required, " ")))...))
	}
	t.holds = func(e *Event) bool {
		words := e.wordsIn(field)
		return e.Stored[field] != "" && words.set.hasAll(t.required) && words.hasPhrases(phrases...)
	}
	return t
}

// learn gathers the literals and the words that recur in slots, such as a mail domain.
func (t *test) learn(literals wordSet, events []*Event, field int) {
	seen := map[string]int{}
	for _, e := range events {
		for word := range e.wordsIn(field).set {
			seen[word]++
			t.hex = t.hex || hexID(word)
		}
	}
	t.vocabulary = wordSet{}
	var inSlots []string
	for word, count := range seen {
		if literals[word] {
			t.vocabulary[word] = true
		} else if count > 1 && probed(word) && !hexWord(word) {
			inSlots = append(inSlots, word)
		}
	}
	for _, word := range mostSeen(inSlots, seen, maxSlotWords) {
		t.vocabulary[word] = true
	}
}

func mostSeen(words []string, seen map[string]int, limit int) []string {
	slices.SortFunc(words, func(a, b string) int { return cmp.Or(seen[b]-seen[a], strings.Compare(a, b)) })
	return words[:min(len(words), limit)]
}

// phrasesOf gives the longest runs of the template's words that every event has,
// so that the same words in another order fall outside the clause.
func phrasesOf(c *Clause, field int, required []string) (phrases []string) {
	for _, part := range c.template.Parts() {
		for line := range strings.SplitSeq(part.Text, lineBreak) {
			// A word at either end may be glued to a slot's value.
			words := slices.DeleteFunc(dsl.Words(line), func(word string) bool { return !slices.Contains(required, word) })
			phrase := strings.Join(words, " ")
			if !part.Slot && len(words) > 1 && !slices.ContainsFunc(c.Events, func(e *Event) bool { return !e.wordsIn(field).hasPhrases(phrase) }) {
				phrases = append(phrases, phrase)
			}
		}
	}
	slices.SortStableFunc(phrases, func(a, b string) int { return len(b) - len(a) })
	return phrases[:min(len(phrases), maxPhrases)]
}

// lineBreak stands between the lines of a stack trace's template.
const lineBreak = "⏎"

func literalWords(template *pattern.Template) wordSet {
	literals := wordSet{}
	if template == nil {
		return literals
	}
	for _, part := range template.Parts() {
		if !part.Slot {
			literals.add(strings.ReplaceAll(part.Text, lineBreak, " "))
		}
	}
	return literals
}

// shared picks the literals that every event has in a field, longest first.
func shared(literals wordSet, events []*Event, field int) []string {
	var found []string
	for word := range literals {
		if !slices.ContainsFunc(events, func(e *Event) bool { return !e.wordsIn(field).set[word] }) {
			found = append(found, word)
		}
	}
	slices.SortFunc(found, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	return found[:min(len(found), maxRequired)]
}

// probed reports whether an event with this word where it does not belong counts
// as a look-alike. Words with digits are values.
func probed(word string) bool { return !strings.ContainsAny(word, "0123456789") }

// hexWord reports a word that may as well be a piece of an id.
func hexWord(word string) bool { return len(word) >= 4 && strings.Trim(word, "abcdef") == "" }

func hexID(word string) bool {
	return len(word) >= 4 && strings.Trim(word, "0123456789abcdef") == "" && !probed(word) && strings.ContainsAny(word, "abcdef")
}

// hasWordBeyond reports that every event of a template has a probed word that is not known.
func hasWordBeyond(template *pattern.Template, known wordSet) bool {
	return template != nil && slices.ContainsFunc(dsl.Words(strings.Join(Chunks(template), " ")), func(word string) bool {
		return probed(word) && !hexWord(word) && !known[word]
	})
}

// Chunks lists the literal pieces between blanks, in the template's first line,
// that touch no slot. Every event of the template has their words, under any
// analyser that splits at blanks.
func Chunks(template *pattern.Template) []string {
	var text strings.Builder
	for _, part := range template.Parts() {
		if part.Slot {
			text.WriteByte(0)
		} else {
			text.WriteString(part.Text)
		}
	}
	chunks := strings.Fields(text.String())
	if at := slices.Index(chunks, lineBreak); at >= 0 {
		chunks = chunks[:max(at-1, 0)] // a line of a stack trace may be cut within its last chunk
	}
	chunks = slices.DeleteFunc(chunks, func(chunk string) bool {
		// These mark a slot, or a character that the template prints in another way.
		return strings.ContainsAny(chunk, "\x00\\<\uFFFD") || len(dsl.Words(chunk)) == 0
	})
	return chunks[:min(len(chunks), maxRequired)]
}
