package investigate

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// bloated draws a package in which anything may be long or many.
func bloated(random *rand.Rand) *Package {
	unit := []string{"a", "配", "\x01", "\u0085", "\n"}[random.IntN(5)]
	text := func(most int) string { return strings.Repeat(unit, []int{1, 40, most}[random.IntN(3)]) }
	count := func(most int) int { return []int{1, most}[random.IntN(2)] }
	p := emptyPackage()
	p.Summary.Source, p.Summary.Query, p.Summary.Where = text(4000), text(8000), slices.Repeat([]string{text(500)}, count(32))
	p.Summary.Fields, p.Summary.Timeline.Counts = logs.Bindings{}, make([]int64, timelineBuckets)
	template, message, path := text(1000), text(600), text(500)
	services := slices.Repeat([]string{text(150)}, count(maxServices))
	for i := range count(14) {
		p.Evidence = append(p.Evidence, Evidence{
			Rank: i + 1, ID: strconv.Itoa(i), Pattern: template, Count: 1000, Trend: Steady, Opens: i == 1, Histogram: make([]int64, histogramBuckets),
			Services: slices.Clone(services), SharedFields: []SharedField{{Field: path, Value: "v"}}, TraceIDs: []string{"a", "b"},
			Sample: Sample{ID: path, Message: message, Stack: message},
		})
		p.Summary.TotalMatches, p.Summary.DistinctPatterns = p.Summary.TotalMatches+1000, i+1
	}
	for i := range count(maxLeads) {
		p.Summary.Onset = new(at(0))
		p.Leads = append(p.Leads, Lead{
			Rank: i + 1, Service: services[0], Title: text(maxHeadlineChars), SeenIn: slices.Clone(services), PatternIDs: []string{}, TraceIDs: []string{},
			SharedFields: slices.Repeat([]SharedField{{Field: path, Value: text(maxValueChars)}}, maxLeadFields),
			Related:      slices.Repeat([]Related{{Service: services[0], Title: text(maxHeadlineChars)}}, maxRelated),
			Impact:       &Impact{Routes: slices.Repeat([]string{path}, maxRoutes)}, After: &Mark{Instance: path, From: path, To: path},
			Sample: &Sample{ID: path, Message: message, Error: message, Stack: text(maxStackChars)},
			Next:   &Suggestion{Command: template + path, Args: json.RawMessage("{}")},
		})
		p.Marks = append(p.Marks, Mark{Instance: path})
	}
	for range count(6) {
		p.Quiet = append(p.Quiet, Quiet{Pattern: template, Companion: message, Service: services[0], Histogram: []int64{}})
		p.Correlations = append(p.Correlations, Correlation{PatternID: "0", Services: slices.Clone(services), Sample: slices.Repeat([]logs.Event{{ID: path, Message: message}}, 6)})
		p.Suggestions = append(p.Suggestions, Suggestion{Command: template + path, Args: json.RawMessage("{}")})
		p.Warnings = append(p.Warnings, fault.Warning{Message: message})
		p.StateChanges = append(p.StateChanges, StateChange{Field: "version", Before: message, After: message})
		p.Summary.QuietTotal++
	}
	return p
}

func TestFitHoldsForAnyPackage(t *testing.T) {
	const limit = 16 << 10
	random := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		p := bloated(random)
		size, hadOpener := p.size(), len(p.Evidence) > 1
		p.Fit(limit)
		if p.size() > limit || size > limit && p.BudgetNote == "" {
			t.Fatalf("%d bytes, with the note %q", p.size(), p.BudgetNote)
		}
		if hadOpener && !slices.ContainsFunc(p.Evidence, func(e Evidence) bool { return e.Opens }) {
			t.Fatal("the opener was dropped")
		}
		checkSound(t, p)
	}
}

func TestFitLeavesASmallPackageAlone(t *testing.T) {
	provider := outage().provider(t)
	p := mustRun(t, provider, secondHour())
	p.Fit(p.size())
	if diff := cmp.Diff(mustRun(t, provider, secondHour()), p); diff != "" {
		t.Error(diff)
	}
}

func TestFitShortensStackTracesBeforeItDropsPatterns(t *testing.T) {
	b := busyLogbook()
	for i := range 15 {
		b.flow(90, 120, 2, "api", "error", prose(i), "stack_trace", strings.Repeat("\tat shop.Cart.add"+letters(i)+"(Cart.java:41)\n", 60), "trace_id", "t"+strconv.Itoa(i))
	}
	p := b.investigate(t, secondHour())
	p.Fit(16 << 10)
	if len(p.Evidence) != DefaultEvidence || len(p.Correlations) == 0 || len(p.Suggestions) == 0 || !strings.Contains(p.BudgetNote, "long texts") {
		t.Errorf("%d patterns, %d traces, %d suggestions: %s", len(p.Evidence), len(p.Correlations), len(p.Suggestions), p.BudgetNote)
	}
}

func TestDocumentAnswersTheFiveQuestions(t *testing.T) {
	b := requests(func(id, message string) (string, []string) {
		if strings.HasPrefix(message, "Lock") {
			return message + " \x1b]0;title\a | @everyone", []string{"trace_id", id, "zone", "west"}
		}
		return message, []string{"trace_id", id}
	})
	b.flow(0, 120, 5, "stock", "info", "Counted a shelf", "zone", "east")
	p := b.investigate(t, secondHour())
	p.StateChanges = append(p.StateChanges, StateChange{Source: "deploys", Endpoint: "current", Field: "version", Before: "1.0", After: "1.1"})
	text := p.Document().Text(doc.Terminal{})
	for _, want := range []string{
		"2026-04-01T09:30:00.025Z, with pattern 1 in stock", "2 new", "NEW", "zone=west", "1.0 → 1.1",
		"4 events in 412ms: edge → cart → stock; first error in stock at +25ms", "Read what stock logged around the onset",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in\n%s", want, text)
		}
	}
	if strings.ContainsAny(text, "\x1b\a") {
		t.Error("log text reached the terminal unescaped")
	}
}
