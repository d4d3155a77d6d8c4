package trace

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// wideRequest has 170 spans: a root that calls 13 services, each of which runs 11 different queries.
func wideRequest(traceID string, start int) []logs.Span {
	spans := []logs.Span{span("GET /checkout", "", "web", logs.Server, start, start+2000)}
	for s := range 13 {
		from, service := start+s*150, fmt.Sprint("service-", s)
		spans = append(spans, span("call "+service, "GET /checkout", "web", logs.Client, from, from+140), span("GET /"+service, "call "+service, service, logs.Server, from+5, from+135))
		for q := range 11 {
			spans = append(spans, span(fmt.Sprint("SELECT ", service, "_", q), "GET /"+service, service, logs.Client, from+10+q*11, from+11+q*12))
		}
	}
	for i := range spans {
		spans[i].TraceID = traceID
	}
	return spans
}

func TestALargeRequestFitsAndKeepsItsProblems(t *testing.T) {
	spans := wideRequest("a", 0)
	spans[3].Failed = true // the shortest query of all
	events := []logs.Event{{Level: logs.Error, Service: "service-7", Message: "no stock", Time: time.Unix(0, int64(1056*ms))}}
	for i := range 80 {
		events = append(events, logs.Event{Level: logs.Info, Service: "web", Message: fmt.Sprint("sent part ", i), Time: time.Unix(0, int64(1990*ms))})
	}
	w := Draw(spans, events, nil, 30)
	has := func(wanted func(Row) bool) bool { return slices.ContainsFunc(w.Rows, wanted) }
	if !has(func(r Row) bool { return r.Failed && r.Depth == 2 }) || !has(func(r Row) bool { return r.Line == "no stock" }) || !has(func(r Row) bool { return r.Count == 80 }) {
		t.Errorf("%+v", w.Rows)
	}
	// JSON costs a token for about three bytes.
	if encoded, _ := json.Marshal(w); len(w.Rows) != 30 || w.Spans != 170 || w.HiddenRows != 157+2-30 || len(encoded) > 6000 {
		t.Errorf("%d rows and %d hidden in %d bytes", len(w.Rows), w.HiddenRows, len(encoded))
	}
	for limit := 1; limit < 40; limit++ {
		rows := Draw(spans, events, nil, limit).Rows
		for i := range rows {
			if len(rows) != limit || rows[0].Depth != 0 || i > 0 && rows[i].Depth > rows[i-1].Depth+1 {
				t.Fatalf("limit %d: %+v", limit, rows)
			}
		}
	}
}

func TestTheTypicalRequestShowsWhatIsMissingAndNew(t *testing.T) {
	var others []logs.Request
	for i, id := range []string{"fast", "middle", "slow", "failed", "elsewhere"} {
		spans := wideRequest(id, i*5000)
		spans[0].Duration += time.Duration(i) * time.Second
		spans[0].Failed = id == "failed"
		if id == "elsewhere" {
			spans[0].Name = "GET /home"
		}
		others = append(others, logs.Request{TraceID: id, Spans: spans})
	}
	spans := wideRequest("own", 90000)[:157]
	spans = append(spans, span("retry", "GET /checkout", "web", "", 91800, 91990))
	w := Draw(spans, nil, others, 30)
	if w.Typical.TraceID != "middle" || w.Typical.Among != 3 || !slices.Equal(w.Typical.Missing, []string{"service-12 GET /<id>"}) {
		t.Errorf("%+v", w.Typical)
	}
	if last := w.Rows[len(w.Rows)-1]; !last.New || w.Rows[0].UsualMs != 3000 {
		t.Errorf("%+v", w.Rows)
	}
}

func TestAChainOfManySpansShowsTheFailureAtItsEnd(t *testing.T) {
	const n = 100_000
	spans := make([]logs.Span, n)
	for i := range spans {
		spans[i] = failed(span(fmt.Sprint(i), fmt.Sprint(i-1), "web", "", i, 2*n-i))
	}
	if rows := Draw(spans, nil, nil, 10).Rows; len(rows) != 10 || rows[9].Name != fmt.Sprint(n-1) {
		t.Errorf("%+v", rows)
	}
}

func TestASampledGraphIsScaledUp(t *testing.T) {
	sample := &logs.Sample{RequestShare: 0.1}
	for i := range 60 {
		spans := []logs.Span{span("r", "", "web", logs.Server, i*1000, i*1000+20)}
		if i < 30 {
			spans = append(spans, span("s", "r", "ads", logs.Server, i*1000+1, i*1000+5))
		}
		sample.Requests = append(sample.Requests, logs.Request{TraceID: fmt.Sprint(i), Spans: spans})
	}
	seconds := func(from, to int64) logs.Range { return logs.Range{From: time.Unix(from, 0), To: time.Unix(to, 0)} }
	edges := Graph(sample, seconds(30, 60), new(seconds(0, 30)))
	if web, ads := edges[0], edges[1]; web.Calls != 300 || web.PerSecond != 10 || web.Changes != nil || ads.Baseline.Calls != 300 || !slices.Equal(ads.Changes, []string{"stopped"}) {
		t.Errorf("%+v", edges)
	}
}

func TestAProxyThatLogsWholeSecondsStillWaitsForItsCall(t *testing.T) {
	second, proxyMs, cartMs := time.Date(2026, 3, 10, 10, 0, 0, 0, time.UTC), 4.0, 3.5
	w := Draw(nil, []logs.Event{
		{Time: second, Service: "proxy", Route: "GET /cart", Status: 200, DurationMs: &proxyMs},
		{Time: second.Add(726 * time.Millisecond), Service: "cart", Route: "GET /cart", Status: 200, DurationMs: &cartMs},
	}, nil, 30)
	if proxy, cart := w.Rows[0], w.Rows[1]; cart.Async || !cart.Critical || proxy.OwnMs != 0.5 || w.SpanMs != 4 {
		t.Errorf("got %+v", w)
	}
}
