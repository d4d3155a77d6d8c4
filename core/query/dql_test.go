package query

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

func TestDQL(t *testing.T) {
	is := func(field, value string) logs.Filter { return logs.Equals{Field: field, Value: value} }
	has := func(phrase string) logs.Filter { return logs.Text{Phrase: phrase} }
	not := func(filter logs.Filter) logs.Filter { return logs.Not{Filter: filter} }
	atLeast := logs.Compare{Field: "took", Op: logs.AtLeast, Value: "5"}
	for text, want := range map[string]logs.Filter{
		" ":                        nil,
		"*":                        nil,
		"*:* or a":                 nil,
		"status:503":               is("status", "503"),
		"status : 503":             is("status", "503"),
		"a or b AND not c":         logs.Any{has("a"), logs.All{has("b"), not(has("c"))}},
		"(a or b) and c":           logs.All{logs.Any{has("a"), has("b")}, has("c")},
		"not(a)and(b)":             logs.All{not(has("a")), has("b")},
		"timed out":                logs.Any{has("timed"), has("out")},
		`"timed \"out\" or *"`:     has(`timed "out" or *`),
		"“timed out”":              has("timed out"),
		"android notes order":      logs.Any{has("android"), has("notes"), has("order")},
		"s:(1 or 2 and not 3)":     logs.Any{is("s", "1"), logs.All{is("s", "2"), not(is("s", "3"))}},
		"city:New York":            is("city", "New York"),
		"city:New Y*":              logs.Wildcard{Field: "city", Parts: []string{"New Y", ""}},
		`"odd name":"a:b"`:         is("odd name", "a:b"),
		`url:http\://x/\*\(\)`:     is("url", "http://x/*()"),
		`path:logs\app`:            is("path", `logs\app`),
		"host:*":                   logs.Exists{Field: "host"},
		`host:"*"`:                 is("host", "*"),
		"host:*eb*-1":              logs.Wildcard{Field: "host", Parts: []string{"", "eb", "-1"}},
		"host.keyword:a":           is("host.keyword", "a"),
		"message:time*":            logs.Contains{Field: "message", Phrase: "time"},
		`error.message:"no route"`: logs.Contains{Field: "error.message", Phrase: "no route"},
		"conn*used":                logs.Wildcard{Field: "message", Parts: []string{"", "conn", "used", ""}},
		"took>=5":                  atLeast,
		"took:>=5":                 atLeast,
		"took > 5":                 logs.All{atLeast, not(is("took", "5"))},
		"level >= warn":            logs.MinLevel{Level: logs.Warn},
		"delta <= -1.5":            logs.Compare{Field: "delta", Op: logs.AtMost, Value: "-1.5"},
	} {
		got, err := ParseDQL("dql", text)
		if diff := cmp.Diff(want, got); err != nil || diff != "" {
			t.Errorf("%q: error %v, difference:\n%s", text, err, diff)
		}
	}
}

func TestADQLErrorPointsAtTheCharacter(t *testing.T) {
	for marked, words := range map[string]string{
		"status:▶":             "value is missing",
		"a and ▶or b":          "value is missing",
		"größe:1 ▶b:2":         `"and" or "or" is missing`,
		"user ▶not found":      `"and" or "or" is missing`,
		"a and ▶(b or c":       "never closed",
		`a▶\`:                  "escapes nothing",
		"a▶)":                  "closes nothing",
		`msg:▶"half`:           "never closed",
		"url:http▶://x":        "cannot stand here",
		"took > ▶":             "missing after >",
		"status ▶= 500":        "no operator",
		"a ▶&& b":              "no operator",
		"▶-status:200":         "no operator",
		"status:▶[500 TO 599]": "brackets",
		"items:▶{name:a}":      "nested",
		"▶pass*:a":             "whole name",
		"a or ▶api_key > a":    "holds secrets",
		"▶@timestamp > now-1h": "time is not set",
		"▶not *":               "every event",
		strings.Repeat("(", maxDQLDepth) + "▶a":       "nest more",
		strings.Repeat("a or ", maxQueryTerms) + "▶a": "more than 256 values",
	} {
		before, after, _ := strings.Cut(marked, "▶")
		_, err := ParseDQL("dql", before+after)
		if err == nil {
			t.Errorf("%q was accepted", marked)
		} else if failure := fault.From(err); failure.Position != utf8.RuneCountInString(before)+1 || !strings.Contains(failure.Message, words) || failure.Hint == "" {
			t.Errorf("%q: got %+v", marked, failure)
		}
	}
}

func TestWhatReadsAsDQL(t *testing.T) {
	for text, want := range map[string]bool{"status:503": true, "a OR b": true, "took>5": true, "time*": true, "": false, "timed out": false, `"a or b"`: false, "user not found": false} {
		if ReadsAsDQL(text) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

func FuzzDQL(f *testing.F) {
	for _, seed := range []string{`a:(b or "c d") and not e >= 1`, `x\:y:*z* w`, "*:*", "“a”:\xff\\", "not (("} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := ParseDQL("dql", text)
		if err != nil {
			if at := fault.From(err).Position; at < 1 || at > utf8.RuneCountInString(text)+1 {
				t.Fatalf("position %d lies outside the query", at)
			}
			return
		}
		// A view's DQL is joined with the caller's, which must not change what either means.
		joined, err := ParseDQL("dql", AndDQL(text, "x:y"))
		if err != nil && strings.Count(text, "(")+strings.Count(strings.ToLower(text), "not") < maxDQLDepth-1 && len(text) < maxQueryTerms {
			t.Fatal(err)
		}
		if diff := cmp.Diff(logs.And(filter, logs.Equals{Field: "x", Value: "y"}), logs.And(joined)); err == nil && diff != "" {
			t.Fatal(diff)
		}
	})
}
