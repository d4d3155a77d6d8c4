package peel

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/clipperhouse/uax29/v2/words"

	"github.com/searchops-dev/searchops/core/pattern"
)

type wordSet map[string]bool

// Words splits text as the server's standard analyser does. Under another
// analyser cells take fewer events and more are read, which costs only time.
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

func (s wordSet) add(texts ...string) wordSet {
	for _, word := range Words(strings.Join(texts, " ")) {
		s[word] = true
	}
	return s
}

func (s wordSet) hasAll(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !s[word] })
}

func (w *witness) messageWords() wordSet {
	if w.words == nil {
		w.words = wordSet{}.add(w.message)
	}
	return w.words
}

func (w *witness) wordsOfStack() wordSet {
	if w.stackWords == nil {
		w.stackWords = wordSet{}.add(w.stack)
	}
	return w.stackWords
}

func literalWords(template *pattern.Template) wordSet {
	literals := wordSet{}
	if template == nil {
		return literals
	}
	for _, part := range template.Parts() {
		if !part.Slot {
			literals.add(part.Text)
		}
	}
	return literals
}

// shared picks the literals that every witness has, longest first.
func shared(literals wordSet, witnesses []*witness, wordsOf func(*witness) wordSet) []string {
	var found []string
	for word := range literals {
		if !slices.ContainsFunc(witnesses, func(w *witness) bool { return !wordsOf(w)[word] }) {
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
	if at := slices.Index(chunks, "⏎"); at >= 0 {
		chunks = chunks[:max(at-1, 0)] // a line of a stack trace may be cut within its last chunk
	}
	chunks = slices.DeleteFunc(chunks, func(chunk string) bool {
		// These mark a slot, or a character that the template prints in another way.
		return strings.ContainsAny(chunk, "\x00\\<\uFFFD") || len(Words(chunk)) == 0
	})
	return chunks[:min(len(chunks), maxRequired)]
}
