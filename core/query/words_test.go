package query

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

func TestWords(t *testing.T) {
	has := func(phrase string) logs.Filter { return logs.Text{Phrase: phrase} }
	lacks := func(phrase string) logs.Filter { return logs.Not{Filter: has(phrase)} }
	for search, want := range map[string]logs.All{
		"  timeout   redis timeout ":                   {has("timeout"), has("redis")},
		`"timed out" -health -"GET /"`:                 {has("timed out"), lacks("health"), lacks("GET /")},
		"“timed out” -émile":                           {has("timed out"), lacks("émile")},
		`exit -1 --force - x`:                          {has("exit"), has("-1"), has("--force"), has("-"), has("x")},
		`[code=500] "db user:bob`:                      {has("[code=500]"), has(`"db`), has("user:bob")},
		`"level":"error" a"b`:                          {has(`"level":"error"`), has(`a"b`)},
		`"pwd=[redacted] ↵ at" Bearer [redacted] lon…`: {has("pwd="), has("at"), has("Bearer"), has("lon")},
		"[redacted]":                                   {has("[redacted]")},
		`"" a OR b*`:                                   {has("a"), has("OR"), has("b*")},
	} {
		got, err := ParseWords(search)
		if diff := cmp.Diff(logs.Filter(want), got); err != nil || diff != "" {
			t.Errorf("%q: error %v, difference:\n%s", search, err, diff)
		}
	}
}

func TestTooManyWordsAreRefused(t *testing.T) {
	var search strings.Builder
	for i := range maxQueryTerms + 1 {
		search.WriteString(" w" + strconv.Itoa(i))
	}
	if _, err := ParseWords(search.String()); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("got %v", err)
	}
}

func FuzzWords(f *testing.F) {
	for _, seed := range []string{`a "b c" -d`, `-"`, "\f", "a[redacted]…", "“x” -“y", "\xff -\xc3"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, search string) {
		filter, err := ParseWords(search)
		if err != nil && len(search) <= maxQueryTerms {
			t.Fatalf("short text is never an error, got %v", err)
		}
		for _, phrase := range phrasesOf(filter) {
			if strings.TrimSpace(phrase) == "" || !strings.Contains(search, phrase) {
				t.Fatalf("%q is not a part of the search", phrase)
			}
		}
	})
}

func phrasesOf(filter logs.Filter) (phrases []string) {
	switch f := filter.(type) {
	case logs.Text:
		return []string{f.Phrase}
	case logs.Not:
		return phrasesOf(f.Filter)
	case logs.All:
		for _, part := range f {
			phrases = append(phrases, phrasesOf(part)...)
		}
	}
	return phrases
}
