package core_test

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// kept checks a suggestion's result against the words that its title pattern captured.
type kept func(p *investigate.Package, words []string, result op.Result) bool

func listing(check func(p *investigate.Package, words []string, page *core.LogsResult) bool) kept {
	return func(p *investigate.Package, words []string, result op.Result) bool {
		page := result.(*core.LogsResult)
		return len(page.Events) > 0 && check(p, words, page)
	}
}

func allFrom(page *core.LogsResult, service string) bool {
	return !slices.ContainsFunc(page.Events, func(e logs.Event) bool { return e.Service != service })
}

// isShared reports whether a lead or a pattern shares the value.
func isShared(p *investigate.Package, field, value string) bool {
	shared := p.Leads[0].SharedFields
	for _, e := range p.Evidence {
		shared = slices.Concat(shared, e.SharedFields)
	}
	return slices.ContainsFunc(shared, func(s investigate.SharedField) bool { return s.Field == field && s.Value == value })
}

// promises holds the titles that the cases below can bring up.
var promises = map[string]kept{
	`Read what (\S+) logged around the onset`: listing(func(p *investigate.Package, words []string, page *core.LogsResult) bool {
		onset := *p.Summary.Onset
		return allFrom(page, words[0]) && page.Events[0].Time.Before(onset) && page.Events[len(page.Events)-1].Time.After(onset)
	}),
	`Read the ([\d,]+) events of "(.*?)…?"`: listing(func(p *investigate.Package, words []string, page *core.LogsResult) bool {
		return doc.Count(page.Total) == words[0] && slices.ContainsFunc(p.Evidence, func(e investigate.Evidence) bool {
			return strings.HasPrefix(e.Pattern, words[1])
		})
	}),
	`Read the first that (\S+) logged with (\S+)=(\S+)`: listing(func(p *investigate.Package, words []string, page *core.LogsResult) bool {
		return allFrom(page, words[0]) && page.Order == core.OldestFirst && isShared(p, words[1], words[2])
	}),
	`Read what (\S+) logged while ".*" was quiet`: listing(func(p *investigate.Package, words []string, page *core.LogsResult) bool {
		return allFrom(page, words[0]) && page.Range == logs.Range{From: p.Quiet[0].Since, To: p.Quiet[0].Until}
	}),
	`Read the last that (\S+) logged before going quiet`: listing(func(_ *investigate.Package, words []string, page *core.LogsResult) bool {
		return allFrom(page, words[0]) && page.Events[0].Time.Format("15:04") == "14:24"
	}),
	`Follow trace (\S+)`: func(p *investigate.Package, words []string, result op.Result) bool {
		trace := result.(*core.ContextResult)
		return trace.TraceID == words[0] && trace.Returned == p.Correlations[0].Events && slices.Equal(trace.Services, p.Correlations[0].Services)
	},
	`Count (?:what \S+ logged at warn or worse|those events) by (\S+)`: func(p *investigate.Package, words []string, result op.Result) bool {
		counted := result.(*core.AggregateResult)
		return counted.GroupBy == words[0] && len(counted.Groups) > 0 && isShared(p, words[0], counted.Groups[0].Key)
	},
	`Count (?:".*"|what \S+ logged) over time`: func(_ *investigate.Package, _ []string, result op.Result) bool {
		buckets := result.(*core.AggregateResult).Histogram
		return buckets[1].Count > 0 && buckets[len(buckets)-1].Count == 0
	},
	`Count the ([\d,]+) events by service and over time`: func(_ *investigate.Package, words []string, result op.Result) bool {
		counted := result.(*core.AggregateResult)
		return doc.Count(counted.Total) == words[0] && len(counted.Groups) > 1 && len(counted.Histogram) > 1 && len(counted.Groups[1].Histogram) == len(counted.Histogram)
	},
	`Investigate the ([\d,]+) events at every level`: func(_ *investigate.Package, words []string, result op.Result) bool {
		return doc.Count(result.(*investigate.Package).Summary.TotalMatches) == words[0]
	},
	`Investigate again from before the onset`: func(p *investigate.Package, _ []string, result op.Result) bool {
		wider := result.(*investigate.Package)
		return wider.Summary.Window().Contains(*p.Summary.Onset) && wider.Evidence[0].Trend == investigate.New
	},
}

func TestEachSuggestionKeepsThePromiseOfItsTitle(t *testing.T) {
	lines := func(scenario string) string {
		var out bytes.Buffer
		if err := demo.Write(&out, scenario); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	var untraced strings.Builder
	for i := range 9 {
		fmt.Fprintf(&untraced, "2026-05-14T14:00:0%[1]dZ INFO Accepted req-100%[1]d\n2026-05-14T14:00:0%[1]dZ ERROR Rejected req-100%[1]d\n", i)
	}
	const day = "2026-05-14T"
	outage, silent := sessionOn(t, lines("outage")), sessionOn(t, lines("silent"))
	withoutNotifier := query.Scope{Where: []string{"service!=notifier"}}
	late := withoutNotifier
	late.From = day + "14:30:00Z"
	early := query.Scope{From: day + "14:00:00Z", To: day + "14:15:00Z", Where: []string{"service.version!=3.7.2"}, Query: "-Upstream -Could -Retrying"}

	seen := map[string]bool{}
	for _, c := range []struct {
		session *session.Session
		input   core.InvestigateInput
	}{
		{outage, core.InvestigateInput{}},
		{outage, core.InvestigateInput{Scope: query.Scope{Service: "booking"}}},
		{outage, core.InvestigateInput{Scope: query.Scope{From: day + "14:30:00Z", To: day + "14:45:00Z", Query: "-saturated", Service: "edge"}}},
		{outage, core.InvestigateInput{Scope: query.Scope{To: day + "14:20:00Z", Level: "fatal"}}},
		{outage, core.InvestigateInput{Scope: early, BaselineChoice: query.BaselineChoice{BaselineFrom: day + "14:30:00Z", BaselineTo: day + "14:45:00Z"}}},
		{silent, core.InvestigateInput{}},
		{silent, core.InvestigateInput{Scope: withoutNotifier}},
		{silent, core.InvestigateInput{Scope: late, BaselineChoice: query.BaselineChoice{BaselineFrom: day + "14:00:00Z", BaselineTo: day + "14:15:00Z"}}},
		{sessionOn(t, untraced.String()), core.InvestigateInput{}},
	} {
		p := run(t, core.Investigate, c.session, c.input)
		for _, suggestion := range p.Suggestions {
			at := slices.IndexFunc(core.Catalog(), func(entry op.Operation) bool { return entry.Describe().Tool == suggestion.Tool })
			result, err := core.Catalog()[at].Call(t.Context(), c.session, suggestion.Args)
			if err != nil {
				t.Fatalf("%s: %v", suggestion.Command, err)
			}
			holds := false
			for title, check := range promises {
				if words := regexp.MustCompile("^" + title + "$").FindStringSubmatch(suggestion.Title); words != nil {
					holds, seen[title] = check(p, words[1:], result), true
				}
			}
			if !holds {
				t.Errorf("%s\n%s\ngives\n%.900s", suggestion.Title, suggestion.Command, result.Document().Text(doc.Terminal{Width: 160}))
			}
		}
	}
	if len(seen) < len(promises)*3/4 {
		t.Errorf("the cases bring up only these suggestions: %v", seen)
	}
}
