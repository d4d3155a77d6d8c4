package dsl

import (
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestBeyondMatchesEveryOtherWord(t *testing.T) {
	word := rapid.StringOfN(rapid.SampledFrom([]rune("ab._é送")), 1, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		words := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(word, 0, 40).Draw(t, "words"))))
		room := rapid.IntRange(50, 400).Draw(t, "room")
		var expressions []*regexp.Regexp
		for _, expression := range departures(words, room) {
			if len(expression) > room {
				t.Fatalf("%q is longer than %d", expression, room)
			}
			expressions = append(expressions, regexp.MustCompile("^"+expression+"$"))
		}
		for _, text := range append(rapid.SliceOfN(word, 20, 20).Draw(t, "others"), words...) {
			matched := slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(text) })
			matched = matched || slices.Contains(beginnings(words), text)
			if matched == slices.Contains(words, text) {
				t.Fatalf("%q: matched=%v by %v", text, matched, expressions)
			}
		}
	})
}
