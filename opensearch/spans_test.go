package opensearch_test

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// spanWriters spell one span as each writer does, under the types that its template gives where they matter.
var spanWriters = map[string]struct {
	layout, mapping string
	write           func(s logs.Span, start, end string) string
}{
	"prepper": {"Data Prepper", properties(`"startTime":{"type":"date_nanos"},"traceId":{"type":"keyword"}`), func(s logs.Span, start, end string) string {
		return fmt.Sprintf(`"traceId":%q,"spanId":%q,"parentSpanId":%q,"serviceName":%q,"name":%q,"startTime":%q,"endTime":%q,"durationInNanos":%d,"span.attributes.http@method":"GET"`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, start, end, s.Duration)
	}},
	"prepper-standard": {"Data Prepper", opensearchtest.Dynamic, func(s logs.Span, start, _ string) string {
		return fmt.Sprintf(`"traceId":%q,"spanId":%q,"parentSpanId":%q,"serviceName":%q,"name":%q,"@timestamp":%[6]q,"startTime":%[6]q,"durationInNanos":%d,"attributes":{"http.method":"GET"}`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, start, s.Duration)
	}},
	"collector": {"OpenTelemetry Collector", opensearchtest.Dynamic, func(s logs.Span, start, end string) string {
		return fmt.Sprintf(`"traceId":%q,"spanId":%q,"parentSpanId":%q,"resource":{"service.name":%q},"name":%q,"@timestamp":"0001-01-01T00:00:00Z","startTime":%q,"endTime":%q`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, start, end)
	}},
	"jaeger": {"Jaeger", properties(`"startTimeMillis":{"type":"date","format":"epoch_millis"},"traceID":{"type":"keyword"},"references":{"type":"nested"}`), func(s logs.Span, _, _ string) string {
		return fmt.Sprintf(`"traceID":%q,"spanID":%q,"references":[{"refType":"CHILD_OF","spanID":%q}],"process":{"serviceName":%q},"operationName":%q,"startTime":%d,"startTimeMillis":%d,"duration":%d`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, s.Start/1e3, s.Start/1e6, s.Duration.Microseconds())
	}},
	"apm": {"Elastic APM", opensearchtest.Keywords, func(s logs.Span, start, _ string) string {
		return fmt.Sprintf(`"trace":{"id":%q},"span":{"id":%q,"name":%[5]q,"duration":{"us":%[7]d}},"parent":{"id":%[3]q},"service":{"name":%[4]q},"@timestamp":%[6]q,"processor":{"event":"span"}`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, start, s.Duration.Microseconds())
	}},
	"elastic-otel": {"Elastic OpenTelemetry", opensearchtest.Keywords, func(s logs.Span, start, _ string) string {
		return fmt.Sprintf(`"trace_id":%q,"span_id":%q,"parent_span_id":%q,"resource":{"attributes":{"service.name":%q}},"name":%q,"@timestamp":%q,"duration":%d,"kind":"Server"`,
			s.TraceID, s.SpanID, s.ParentID, s.Service, s.Name, start, s.Duration)
	}},
}

// traced gives the documents of some requests, each of two spans and a log line, and the id of the first.
func traced(writer string, requests int) (spans, lines []byte, first string) {
	random := rand.New(rand.NewPCG(3, 4))
	for i := range requests {
		trace, at := fmt.Sprintf("%016x%016x", random.Uint64(), random.Uint64()), ten.Add(time.Duration(i)*time.Second)
		for _, s := range []logs.Span{{SpanID: "a1", Service: "gateway", Duration: 30 * time.Millisecond}, {SpanID: "b2", ParentID: "a1", Service: "cart", Duration: 20 * time.Millisecond}} {
			s.TraceID, s.Name, s.Start = trace, "GET /cart", at.Add(30*time.Millisecond-s.Duration).UnixNano()
			spell := func(at int64) string { return time.Unix(0, at).UTC().Format(time.RFC3339Nano) }
			spans = fmt.Appendf(spans, "{%s}\n", spanWriters[writer].write(s, spell(s.Start), spell(s.End())))
		}
		lines = fmt.Appendf(lines, `{"@timestamp":%q,"level":"error","service":"cart","trace_id":%q,"span_id":"b2","message":"Lost cart"}`+"\n", at.Format(time.RFC3339), trace)
		if i == 0 {
			first = trace
		}
	}
	return spans, lines, first
}

func TestSpansBesideLogs(t *testing.T) {
	t.Parallel()
	for name, writer := range spanWriters {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			prefix, cluster := opensearchtest.Name(), direct(t)
			spans, lines, trace := traced(name, 3)
			add(t, prefix+"-spans", writer.mapping, spans)
			add(t, prefix+"-logs", opensearchtest.Dynamic, lines)
			request := errorsOf(prefix + "*")
			request.Sample = true
			census := take(t, cluster, request)
			caveats(t, census.Coverage, false)
			same(t, "log events", []int64{3, 3}, []int64{census.Traffic[0].Window.Count, search(t, cluster, in(prefix+"*")).Total})
			same(t, "requests", 3, len(census.Sample.Requests))
			first := census.Sample.Requests[0]
			same(t, "the first", []any{trace, 1, 2}, []any{first.TraceID, len(first.Lines), len(first.Spans)})
			child := first.Spans[1]
			same(t, "its child", []any{"cart", "a1", "GET /cart", 20 * time.Millisecond}, []any{child.Service, child.ParentID, child.Name, child.Duration})

			page, err := cluster.Spans(t.Context(), logs.SpanSearch{Index: prefix + "*", Range: window, TraceIDs: []string{trace}, Limit: 1})
			if err != nil {
				t.Fatal(err)
			}
			same(t, "spans", []any{int64(2), first.Spans[:1]}, []any{page.Total, page.Spans})
			indices, err := cluster.Indices(t.Context(), prefix+"*")
			if err != nil {
				t.Fatal(err)
			}
			same(t, "layouts", []string{"", writer.layout}, []string{indices[0].Spans, indices[1].Spans})
			caveats(t, search(t, cluster, in(prefix+"-spans")).Coverage, false, "only_spans")
		})
	}
}

func TestTooManySpansAreSampledByWholeTraces(t *testing.T) {
	t.Parallel()
	spans, lines, _ := traced("prepper", 800)
	request, cluster := errorsOf(opensearchtest.Load(t, opensearchtest.Dynamic, spans)+","+opensearchtest.Load(t, opensearchtest.Dynamic, lines)), direct(t)
	request.Sample, cluster.Budget().WholeSpans = true, 1000
	sample := take(t, cluster, request).Sample
	if requests := float64(len(sample.Requests)) / sample.RequestShare; sample.RequestShare > 0.3 || requests < 600 || requests > 1000 {
		t.Errorf("%d requests at a share of %v", len(sample.Requests), sample.RequestShare)
	}
	for _, r := range sample.Requests {
		same(t, "lines and spans of "+r.TraceID, []int{1, 2}, []int{len(r.Lines), len(r.Spans)})
	}
}
