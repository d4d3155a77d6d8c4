package query

import (
	"testing"

	"github.com/searchops-dev/searchops/core/fault"
)

func TestConditions(t *testing.T) {
	for text, want := range map[string]Condition{
		"host.name=web-3":      {"host.name", "=", "web-3"},
		" status >= 500 ":      {"status", ">=", "500"},
		"zone!=eu-1":           {"zone", "!=", "eu-1"},
		"took<2.5":             {"took", "<", "2.5"},
		"a==b":                 {"a", "=", "b"},
		"url=/x?a=1&b>2":       {"url", "=", "/x?a=1&b>2"},
		`user="Ann Lee "`:      {"user", "=", "Ann Lee "},
		`"odd=name"=1`:         {"odd=name", "=", "1"},
		`path=C:\temp\new`:     {"path", "=", `C:\temp\new`},
		"empty=":               {"empty", "=", ""},
		`note="half a quote`:   {"note", "=", `"half a quote`},
		"grade='a'":            {"grade", "=", "'a'"},
		"Größe der Datei<=100": {"Größe der Datei", "<=", "100"},
	} {
		if got, err := ParseCondition(text); err != nil || got != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "host", "=web", "host:web", "a!b"} {
		if _, err := ParseCondition(text); !fault.Is(err, fault.InvalidParameter) {
			t.Errorf("%q: got %v", text, err)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add("host", "web-3")
	f.Add("a>", `="x" `)
	f.Add(`"`, "\x1b[2J\xff")
	f.Fuzz(func(t *testing.T, field, value string) {
		_, _ = ParseCondition(field + value)
		if field == "" {
			return
		}
		for _, op := range []string{"=", "!=", ">=", "<=", ">", "<"} {
			want := Condition{field, op, value}
			if got, err := ParseCondition(want.String()); err != nil || got != want {
				t.Fatalf("%q came back as %q, %v", want, got, err)
			}
		}
	})
}
