package core_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/trace"
)

func shopTrace(request int) string { return fmt.Sprintf("%032x", 0xabc000+request) }

// tracedShop has a request a second for four minutes: web calls cart, which runs three
// queries. In the last minute the call to cart takes 400 ms longer on the network and fails.
func tracedShop(t *testing.T, withLines bool) *session.Session {
	var spans, lines strings.Builder
	for r := range 240 {
		start, delay, status := tenOClock.Add(time.Duration(r)*time.Second), 0, 0
		if r >= 180 {
			delay, status = 400, 2
		}
		at := func(ms int) string { return start.Add(time.Duration(ms) * time.Millisecond).Format(time.RFC3339Nano) }
		span := func(id, parent, service, name, kind string, from, ms, status int) {
			fmt.Fprintf(&spans, `{"traceId":%q,"spanId":%q,"parentSpanId":%q,"serviceName":%q,"name":%q,"kind":%q,"startTime":%q,"durationInNanos":%d,"status.code":%d,"status.message":"password=hunter2x refused","span.attributes.db@system":"postgresql"}`+"\n",
				shopTrace(r), id, parent, service, name, kind, at(from), ms*1e6, status)
		}
		span("a1", "", "web", "GET /cart/17", "SPAN_KIND_SERVER", 0, 30+delay, status)
		span("a2", "a1", "web", "GET", "SPAN_KIND_CLIENT", 2, 24+delay, status)
		span("b1", "a2", "cart", "GET /items", "SPAN_KIND_SERVER", 4+delay/2, 20, status)
		for q := range 3 {
			span(fmt.Sprint("c", q), "b1", "cart", "SELECT items", "SPAN_KIND_CLIENT", 5+delay/2+5*q, 2+q, 0)
		}
		level := map[int]string{0: "info", 2: "error"}[status]
		fmt.Fprintf(&lines, `{"time":%q,"level":%q,"service":"cart","trace_id":%q,"message":"cart was read"}`+"\n", at(22+delay/2), level, shopTrace(r))
		fmt.Fprintf(&lines, `{"time":%q,"level":"info","service":"web","trace_id":%q,"message":"page was sent"}`+"\n", at(29+delay), shopTrace(r))
	}
	paths := []string{filepath.Join(t.TempDir(), "spans.ndjson")}
	if err := os.WriteFile(paths[0], []byte(spans.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	if withLines {
		paths = append(paths, writeLog(t, lines.String()))
	}
	s := sessionOf(t, config.Empty(t.TempDir()))
	if err := s.UseFiles(paths, ""); err != nil {
		t.Fatal(err)
	}
	return s
}

func TestATraceWithSpansIsAWaterfall(t *testing.T) {
	s := tracedShop(t, true)
	input := core.ContextInput{TraceID: shopTrace(200)}
	result := run(t, core.Context, s, input)
	w := result.Waterfall
	var rows []string
	for _, row := range w.Rows {
		rows = append(rows, fmt.Sprint(row.Depth, " ", row.Name+row.Line, " ", row.Ms, " ", row.UsualMs, " ", row.GapMs, " ", row.Count))
	}
	want := []string{"0 GET /cart/<num> 430 30 0 0", "1 GET /items 424 24 404 0", "2 SELECT items 4 4 0 3", "2 cart was read 0 0 0 0", "1 page was sent 0 0 0 0"}
	if !slices.Equal(rows, want) || w.Typical.Among != 180 || !w.Failed {
		t.Errorf("rows %q, typical %+v", rows, w.Typical)
	}
	encoded, _ := op.Encode(result)
	if text := result.Document().Text(doc.Terminal{}); !strings.Contains(text, "took 430 ms and failed") || strings.Contains(text+string(encoded), "hunter2x") {
		t.Error(text)
	}
	input.Cursor = result.NextCursor
	if rest := run(t, core.Context, s, input); result.Returned != 1 || rest.Returned != 2 || rest.Waterfall != nil || rest.Truncated {
		t.Errorf("%d events, then %+v", result.Returned, rest)
	}
}

func TestSpansAloneAreNoEmptyAnswer(t *testing.T) {
	s := tracedShop(t, false)
	if result := run(t, core.Context, s, core.ContextInput{TraceID: strings.ToUpper(shopTrace(3))}); result.Waterfall == nil || len(result.Warnings) > 0 {
		t.Errorf("%+v", result)
	}
	if result := run(t, core.Services, s, core.ServicesInput{}); result.Total != 3 || len(result.Warnings) > 0 {
		t.Errorf("%+v", result)
	}
}

func TestACutTraceGoesOnFromItsCursor(t *testing.T) {
	var lines strings.Builder
	for i := range 200 {
		fmt.Fprintf(&lines, `{"time":%q,"trace_id":"abc123","message":"step %d"}`+"\n", tenOClock.Add(time.Duration(i/3)*time.Second).Format(time.RFC3339), i)
	}
	for _, budget := range []int{0, 4000} {
		s := sessionOn(t, lines.String())
		s.Budget = budget
		input, seen := core.ContextInput{TraceID: "abc123"}, 0
		for more := true; more; {
			page := run(t, core.Context, s, input)
			for _, event := range page.Events {
				if event.Message != fmt.Sprint("step ", seen) {
					t.Fatalf("budget %d: event %d is %s", budget, seen, event.Message)
				}
				seen++
			}
			input.Cursor, more = page.NextCursor, page.Truncated
			if _, err := core.Context.Run(t.Context(), s, core.ContextInput{TraceID: "other", Cursor: page.NextCursor}); more && !fault.Is(err, fault.InvalidParameter) {
				t.Fatalf("the cursor of another trace gives %v", err)
			}
		}
		if seen != 200 {
			t.Errorf("budget %d: %d events", budget, seen)
		}
	}
}

func TestServicesMarksTheCallsThatChanged(t *testing.T) {
	s := tracedShop(t, true)
	for name, scope := range map[string]query.Scope{"before-onset": {}, "previous": {From: query.FormatTime(tenOClock.Add(3 * time.Minute))}} {
		result := run(t, core.Services, s, core.ServicesInput{Scope: scope})
		var calls []string
		for _, edge := range result.Calls {
			calls = append(calls, fmt.Sprint(edge.Caller, ">", edge.Callee, " ", *edge.P50Ms, " ", *edge.Baseline.P50Ms, " ", edge.Changes))
		}
		want := []string{">web 430 30 [failing slower]", "web>cart 424 24 [failing slower]", "cart>postgresql 3 3 []"}
		if !slices.Equal(calls, want) || string(result.Baseline.Origin) != name || result.Accuracy != logs.Exact {
			t.Errorf("%s: %q against %+v", name, calls, result.Baseline)
		}
	}
	only := run(t, core.Services, s, core.ServicesInput{Scope: query.Scope{Service: "postgresql"}})
	if !slices.EqualFunc(only.Calls, []string{"cart"}, func(edge trace.Edge, caller string) bool { return edge.Caller == caller }) {
		t.Errorf("%+v", only.Calls)
	}
	if _, err := core.Services.Run(t.Context(), s, core.ServicesInput{Scope: query.Scope{Level: "error"}}); !fault.Is(err, fault.InvalidParameter) {
		t.Errorf("a filter on lines gives %v", err)
	}
}

func TestServicesSaysWhenThereAreNoRequests(t *testing.T) {
	result := run(t, core.Services, sessionOn(t, numbered(20)), core.ServicesInput{})
	if len(result.Warnings) != 1 || result.Warnings[0].Code != "no_requests" {
		t.Errorf("%+v", result.Warnings)
	}
}

func TestALongRequestIsSaidToBeCut(t *testing.T) {
	var spans strings.Builder
	for i := range 12_600 {
		fmt.Fprintf(&spans, `{"traceId":%q,"spanId":"%x","parentSpanId":"1","serviceName":"batch","name":"step","startTime":%q,"durationInNanos":1000}`+"\n",
			shopTrace(0), i+1, tenOClock.Add(time.Duration(i)*time.Microsecond).Format(time.RFC3339Nano))
	}
	s := sessionOn(t, spans.String())
	if warnings := fmt.Sprint(run(t, core.Investigate, s, core.InvestigateInput{}).Warnings); !strings.Contains(warnings, "request_cut") {
		t.Errorf("investigate warns %s", warnings)
	}
	result := run(t, core.Services, s, core.ServicesInput{})
	if result.Accuracy != logs.Estimated || result.Complete || !strings.Contains(fmt.Sprint(result.Warnings), "request_cut") {
		t.Errorf("accuracy %s, complete %v, warnings %v", result.Accuracy, result.Complete, result.Warnings)
	}
}
