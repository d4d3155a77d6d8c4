package peel

import (
	"regexp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/pattern"
)

func TestBeyondMatchesEveryOtherWord(t *testing.T) {
	word := rapid.StringOfN(rapid.SampledFrom([]rune("ab._é送")), 1, 5, -1)
	rapid.Check(t, func(t *rapid.T) {
		words := slices.Compact(slices.Sorted(slices.Values(rapid.SliceOfN(word, 0, 40).Draw(t, "words"))))
		room := rapid.IntRange(50, 400).Draw(t, "room")
		var expressions []*regexp.Regexp
		for _, expression := range beyond(words, room) {
			if len(expression) > room {
				t.Fatalf("%q is longer than %d", expression, room)
			}
			expressions = append(expressions, regexp.MustCompile("^"+expression+"$"))
		}
		for _, text := range append(rapid.SliceOfN(word, 20, 20).Draw(t, "others"), words...) {
			matched := slices.ContainsFunc(expressions, func(e *regexp.Regexp) bool { return e.MatchString(text) })
			if matched == slices.Contains(words, text) {
				t.Fatalf("%q: matched=%v by %v", text, matched, expressions)
			}
		}
	})
}

func TestChunksTouchNoSlot(t *testing.T) {
	for text, want := range map[string][]string{
		"Timed out after <duration> for key session:<hex>":            {"Timed", "out", "after", "for", "key"},
		"Request <num> failed badly ⏎ java.io.IOException ⏎ at a.B.c": {"Request", "failed"},
		"<ip> - <num>": {},
	} {
		template, err := pattern.Parse(text)
		if err != nil {
			t.Fatal(err)
		}
		if got := Chunks(template); !slices.Equal(got, want) {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
