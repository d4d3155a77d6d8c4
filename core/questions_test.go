package core_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
)

// requests writes twenty minutes of requests that go round four hosts, beside lines that
// state no duration. In the second half web-2 is slow, and a cache line has stopped.
func requests(perMinute int) string {
	var lines strings.Builder
	for i := range 20 * perMinute {
		at := tenOClock.Add(time.Duration(i) * time.Minute / time.Duration(perMinute))
		late, took := i >= 10*perMinute, 10+i%7
		if late && i%4 == 2 {
			took = 900 + i%50
		}
		fmt.Fprintf(&lines, `{"time":%q,"level":"info","service":"shop","host":"web-%d","zone":"z%d","session_token":"canary-%d","msg":"request completed","duration_ms":%d}`+"\n",
			query.FormatTime(at), i%4, i%3, i%4, took)
		if !late {
			fmt.Fprintf(&lines, `{"time":%q,"level":"info","service":"cache","msg":"cache warmed"}`+"\n", query.FormatTime(at))
		}
	}
	return lines.String()
}

const secondHalf = "2026-03-10T10:10:00Z"

func labels(rows []core.Difference) (all []string) {
	for _, row := range rows {
		all = append(all, row.Label())
	}
	return all
}

func TestCompareTellsSlowFromFast(t *testing.T) {
	for _, c := range []struct {
		perMinute int
		accuracy  logs.Accuracy
	}{{40, logs.Exact}, {400, logs.Estimated}} {
		s := sessionOn(t, requests(c.perMinute))
		r := run(t, core.Compare, s, core.CompareInput{Scope: query.Scope{DQL: "duration_ms > 500"}})
		slow := int64(10 * c.perMinute / 4)
		if r.Selection.Total != slow || r.Others.Total != 7*slow || r.Accuracy != c.accuracy {
			t.Errorf("%+v against %+v, %s", r.Selection, r.Others, r.Accuracy)
		}
		// The service is no finding, as the lines without a duration are not among the others.
		if !slices.Equal(labels(r.Values), []string{"host=web-2"}) || r.Values[0].Share != 1 || math.Abs(r.Values[0].BackgroundShare-1.0/7) > 0.02 {
			t.Errorf("got %+v", r.Values)
		}
		if len(r.Patterns)+len(r.Rarer) > 0 {
			t.Errorf("got %+v and %+v", r.Patterns, r.Rarer)
		}
	}
}

func TestCompareTellsNowFromBefore(t *testing.T) {
	s := sessionOn(t, requests(40))
	for name, in := range map[string]core.CompareInput{
		"a stretch":  {SelectFrom: secondHalf},
		"a window":   {Scope: query.Scope{From: secondHalf, To: "2026-03-10T10:20:00Z"}},
		"a baseline": {Scope: query.Scope{From: secondHalf}, BaselineChoice: query.BaselineChoice{BaselineFrom: query.FormatTime(tenOClock), BaselineTo: secondHalf}},
	} {
		r := run(t, core.Compare, s, in)
		at := slices.Index(labels(r.Rarer), "cache warmed")
		if r.Selection.Total != 400 || r.Others.Total != 800 || at < 0 || r.Rarer[at].Share != 0 || r.Rarer[at].BackgroundShare != 0.5 {
			t.Errorf("%s: %+v against %+v: %+v", name, r.Selection, r.Others, r.Rarer)
		}
	}
}

func TestCompareFindsNothingInChance(t *testing.T) {
	s := sessionOn(t, requests(40))
	r := run(t, core.Compare, s, core.CompareInput{Scope: query.Scope{Service: "shop"}, Select: "zone:z1"})
	if r.Selection.Total == 0 || len(r.Values)+len(r.Patterns)+len(r.Rarer) > 0 {
		t.Errorf("got %+v", r)
	}
	if _, err := core.Compare.Run(t.Context(), s, core.CompareInput{}); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("with nothing selected: %v", err)
	}
}

func TestAPercentileByGroupOverTimeBesideTheBaseline(t *testing.T) {
	r := run(t, core.Aggregate, sessionOn(t, requests(40)), core.AggregateInput{
		Scope:   query.Scope{From: secondHalf, To: "2026-03-10T10:20:00Z"},
		GroupBy: "host,zone", Metric: "p95", Sort: core.SortByMetric, Interval: "5m", BaselineChoice: query.BaselineChoice{Baseline: core.BaselinePrevious}, Limit: 1,
	})
	now, before := r.Groups[0], r.Baseline.Groups[0]
	if now.Key != "web-2" || *now.Value < 900 || len(now.Histogram) != 2 || now.Histogram[1].Count != 50 || *now.Histogram[1].Value < 900 {
		t.Errorf("the window has %+v", now)
	}
	// In the baseline this host and its zone lie past the limit.
	if before.Key != "web-2" || before.Count != 100 || *before.Value > 17 || before.Groups[0].Key != now.Groups[0].Key || before.Groups[0].Count < 33 {
		t.Errorf("the baseline has %+v", before)
	}
}

func TestAChartPlotsTheMetricThatWasAskedFor(t *testing.T) {
	r := run(t, core.Aggregate, sessionOn(t, requests(40)), core.AggregateInput{Scope: query.Scope{Service: "shop"}, GroupBy: "host", Metric: "p99"})
	for line := range strings.Lines(r.Document().Text(doc.Terminal{})) {
		if long := strings.Count(line, "▇") > 10; strings.HasPrefix(line, "web-") && long != strings.HasPrefix(line, "web-2") {
			t.Errorf("the hosts have equal counts, and one is slow: %s", line)
		}
	}
}

func TestPagesOfTheSlowestGoOnFallingToTheEnd(t *testing.T) {
	s := sessionOn(t, requests(4))
	in := core.LogsInput{Order: core.SlowestFirst, Limit: 30}
	var took []float64
	for more := true; more; {
		page := run(t, core.Logs, s, in)
		for _, event := range page.Events {
			took = append(took, -*event.DurationMs)
		}
		in.Cursor, more = page.NextCursor, page.Truncated
	}
	if len(took) != 80 || !slices.IsSorted(took) {
		t.Errorf("got %v", took)
	}
}

func TestACauseIsShownAndCutLikeItsMessage(t *testing.T) {
	cause := "dial tcp: connection refused " + strings.Repeat("and again ", 400)
	s := sessionOn(t, fmt.Sprintf(`{"time":"2026-03-10T10:00:00Z","level":"error","msg":"charge failed","error":%q,"trace_id":"a1b2c3d4e5f60001"}`, cause))
	detail := core.Detail{MaxChars: 40}
	page := run(t, core.Logs, s, core.LogsInput{Detail: detail})
	if len([]rune(page.Events[0].Error)) > 41 || page.Warnings[0].Code != "text_cut" {
		t.Errorf("got %+v", page)
	}
	for _, text := range []string{
		page.Document().Text(doc.Terminal{}), page.Document().Markdown(), core.EventLine(doc.Terminal{}, page.Events[0]),
		run(t, core.Context, s, core.ContextInput{TraceID: "a1b2c3d4e5f60001", Detail: detail}).Document().Markdown(),
	} {
		if !strings.Contains(text, "charge failed: dial tcp: connection refused") {
			t.Errorf("no cause in %s", text)
		}
	}
}

func TestJSONTakesOneNameOrSeveral(t *testing.T) {
	s := sessionOn(t, requests(4))
	for args, want := range map[string]int64{`{"service":"shop","groupBy":"host"}`: 80, `{"service":["shop","cache"],"groupBy":["host","zone"]}`: 120, `{"service":"shop,cache"}`: 120} {
		result, err := core.Aggregate.Call(t.Context(), s, []byte(args))
		if err != nil || result.(*core.AggregateResult).Total != want {
			t.Errorf("%s: got %+v, %v", args, result, err)
		}
	}
}

func TestAValueApartFromItsNameIsStillASecret(t *testing.T) {
	const secret = "Zq8rT2vLx9Km4Np7Wd3Hs6Yb"
	var lines strings.Builder
	for i := range 60 {
		fmt.Fprintf(&lines, `{"time":"2026-03-10T10:00:%02dZ","level":%q,"msg":"charged","host":"a","stripe_key":%q}`+"\n", i, []string{"error", "info"}[i%2], []string{secret, "none"}[i%2])
	}
	s := sessionOn(t, lines.String())
	scope := query.Scope{From: "2026-03-10T10:00:30Z"}
	for _, result := range []op.Result{
		run(t, core.Aggregate, s, core.AggregateInput{Scope: scope, GroupBy: "stripe_key", BaselineChoice: query.BaselineChoice{Baseline: core.BaselinePrevious}}),
		run(t, core.Aggregate, s, core.AggregateInput{Scope: scope, GroupBy: "host,stripe_key", BaselineChoice: query.BaselineChoice{Baseline: core.BaselinePrevious}}),
		run(t, core.Compare, s, core.CompareInput{Scope: query.Scope{Level: "error"}}),
	} {
		if encoded, _ := op.Encode(result); strings.Contains(string(encoded), secret) {
			t.Errorf("got %s", encoded)
		}
	}
}

func TestTheValueOfAPairIsHiddenWhenItsNameIsNotAskedFor(t *testing.T) {
	s := sessionOn(t, `{"time":"2026-03-10T10:00:00Z","msg":"bad pod","spec":[{"name":"DB_PASSWORD","value":"swordfish"}]}`+"\n")
	result := run(t, core.Logs, s, core.LogsInput{Detail: core.Detail{Fields: []string{"spec.value"}}})
	if got := result.Events[0].Fields["spec.value"].Text; got != "[redacted]" {
		t.Errorf("got %q", got)
	}
}

func TestAViewStoresNoSecretInAServiceName(t *testing.T) {
	_, err := core.ViewsAdd.Run(t.Context(), sessionOn(t, numbered(1)), core.ViewInput{Name: "cache", Scope: query.Scope{Service: "redis://:swordfish@cache"}})
	if err == nil || !strings.Contains(err.Error(), "holds a secret") {
		t.Errorf("got %v", err)
	}
}
