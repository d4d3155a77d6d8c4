package scoping

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
)

func barWith(fields ...string) *filterBar {
	ui := &screen.Context{}
	for _, path := range fields {
		ui.Fields.All = append(ui.Fields.All, logs.FieldType{Path: path})
	}
	return &filterBar{ui: ui, scope: &screen.Scope{}}
}

func TestTermsAreConditionsOnlyOnFieldsOfTheSource(t *testing.T) {
	for _, c := range []struct {
		text, query string
		where       []string
	}{
		{text: `gave up  after retries=3`, query: `gave up  after retries=3`},
		{text: `pod!=a "timed out" status>=500 -health`, query: `"timed out" -health`, where: []string{"pod!=a", "status>=500"}},
		{text: `"pod=a"`, query: `"pod=a"`},
		{text: `"rare field"=1 it's "open`, query: `it's "open`, where: []string{"rare field=1"}},
	} {
		if where, query := barWith("pod", "status").conditionsAndWords(c.text); query != c.query || !slices.Equal(where, c.where) {
			t.Errorf("%s reads as %q and %q", c.text, where, query)
		}
	}
	if where, _ := barWith().conditionsAndWords("pod=a"); len(where) != 1 {
		t.Error("without a mapping, a condition has to be taken at its word")
	}
}

func TestEditingTheFilterLeavesItsConditionsAsTheyWere(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOfN(rapid.SampledFrom([]rune("ab \"=!<\\\n'é")), 1, 6, -1)
		bar := barWith("other")
		for range rapid.IntRange(1, 3).Draw(t, "conditions") {
			c := query.Condition{Field: text.Draw(t, "field"), Op: rapid.SampledFrom([]string{"=", "!=", ">="}).Draw(t, "op"), Value: text.Draw(t, "value")}
			bar.scope.Where = append(bar.scope.Where, c.String())
		}
		r := bar.read(bar.text())
		where, query := r.where, r.words+r.dql
		if diff := cmp.Diff(bar.scope.Where, where); diff != "" || query != "" {
			t.Fatalf("%s leaves the words %q and\n%s", bar.text(), query, diff)
		}
	})
}

func TestIndicesOfOneFamilyGetAWildcard(t *testing.T) {
	var indices []logs.Index
	for _, name := range []string{"audit", "logs-2026.03.09", "logs-2026.03.10", "logs-2026.03.11", "logs-api", "web_000001", "web_000002"} {
		indices = append(indices, logs.Index{Name: name})
	}
	if got := families(indices); !slices.Equal(got, []string{"logs-*", "web_*"}) {
		t.Errorf("got %q", got)
	}
}

func TestTextIsDQLOnlyWhereItLooksLikeNoLogLine(t *testing.T) {
	for text, want := range map[string]reading{
		`status:(502 or 503) and not pod:a*`: {dql: `status:(502 or 503) and not pod:a*`},
		`pod=a status > 499`:                 {where: []string{"pod=a"}, dql: `status > 499`},
		`status>=500 or pod:b`:               {dql: `status>=500 or pod:b`},
		`status>=500 or status<200`:          {dql: `status>=500 or status<200`},
		`timeout OR refused`:                 {dql: `timeout OR refused`},
		`timeout status>=500`:                {where: []string{"status>=500"}, words: `timeout`},
		`status>=500 not found`:              {where: []string{"status>=500"}, words: `not found`},
		`could not read or write`:            {words: `could not read or write`},
		`error: connection refused`:          {words: `error: connection refused`},
		`dial redis:6379`:                    {words: `dial redis:6379`},
		`"saw status:503"`:                   {words: `"saw status:503"`},
		`status:(502 or`:                     {words: `status:(502 or`},
	} {
		if got := barWith("pod", "status", "error").read(text); !cmp.Equal(got, want, cmp.AllowUnexported(reading{})) {
			t.Errorf("%s reads as %+v", text, got)
		}
	}
}

func TestSpansAreOfferedUnlessTheIndexHasSome(t *testing.T) {
	all := []logs.Index{{Name: "logs-1"}, {Name: "jaeger-span-2026-03-09", Spans: "jaeger"}, {Name: "jaeger-span-2026-03-10", Spans: "jaeger"},
		{Name: "otel-v1-apm-span-000001", Spans: "otel"}, {Name: "traces", Spans: "otel"}}
	if got := unreadSpans(all, "logs-*"); !slices.Equal(got, []string{"jaeger-span-*", "otel-v1-apm-span-*", "traces"}) {
		t.Errorf("got %q", got)
	}
	if got := unreadSpans(all, "logs-*,otel-*"); got != nil {
		t.Errorf("got %q", got)
	}
}
