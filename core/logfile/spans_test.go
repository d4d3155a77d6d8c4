package logfile

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// traced writes requests of a root and a child: the roots as lines of Data
// Prepper's documents, the children as one indented Zipkin array, and a log line for each.
func traced(requests int) (documents, zipkin, lines string) {
	var children []string
	for i := range requests {
		at := epoch.Add(time.Duration(i) * time.Second)
		documents += fmt.Sprintf(`{"traceId":"ab%030x","spanId":"a1","parentSpanId":"","serviceName":"gateway","name":"GET /%s","startTime":%q,"durationInNanos":5000000}`+"\n",
			i, strings.Repeat("x", i%2*spanBlockBytes*(1-min(1, i/4))), at.Format(time.RFC3339Nano))
		children = append(children, fmt.Sprintf("{\n \"traceId\": \"ab%030x\",\n \"id\": \"b2\", \"parentId\": \"a1\", \"name\": \"query\", \"timestamp\": %d, \"duration\": 9, \"localEndpoint\": {\"serviceName\": \"db\"}\n}",
			i, at.UnixMicro()+1))
		lines += fmt.Sprintf(`{"time":%q,"level":"info","msg":"Served","traceId":"AB%030X"}`+"\n", at.Format(time.RFC3339), i)
	}
	return documents, "[\n" + strings.Join(children, ",\n") + "\n]\n", lines
}

func TestSpansJoinTheirRequestsAndAreNoEvents(t *testing.T) {
	documents, zipkin, lines := traced(60)
	inFolder(t, "spans.ndjson", documents, "zipkin.json.gz", gzipped(zipkin), "app.log", lines)
	for _, size := range []int64{chunkBytes, 1000, 173} {
		p := open(t, paths("."))
		p.chunkBytes = size
		for range 2 { // the second time, by what the first remembered
			equal(t, int64(60), everything(t, p).Total)
			census := must(p.Census(t.Context(), logs.CensusRequest{Query: logs.Query{Range: logs.Range{To: epoch.Add(50 * time.Second)}}, Sample: true}))
			equal(t, []int{50, 0}, []int{len(census.Sample.Requests), len(census.Warnings)})
			for _, request := range census.Sample.Requests {
				equal(t, []int{1, 2}, []int{len(request.Lines), len(request.Spans)})
			}
			page := must(p.Spans(t.Context(), logs.SpanSearch{TraceIDs: []string{fmt.Sprintf("AB%030X", 7), fmt.Sprintf("ab%030x", 42)}, Limit: 3}))
			equal(t, []any{int64(4), 3, "db"}, []any{page.Total, len(page.Spans), page.Spans[1].Service})
		}
	}
}

func TestSpansAloneAndDamaged(t *testing.T) {
	documents, zipkin, _ := traced(10)
	inFolder(t, "spans.ndjson", documents+`{"traceId":"ab`, "zipkin.json", zipkin[:len(zipkin)-20])
	p := open(t, paths("."))
	warned(t, everything(t, p).Coverage, "only_spans", "")
	census := must(p.Census(t.Context(), logs.CensusRequest{Sample: true}))
	warned(t, census.Coverage, "unreadable_spans", "spans.ndjson (1 record is broken")
	warned(t, census.Coverage, "unreadable_spans", "zipkin.json (the JSON is cut short")
	equal(t, []any{10, 1, true}, []any{len(census.Sample.Requests), len(census.Warnings), census.Partial})
}

func TestSpansAreKnownHoweverTheyWereSaved(t *testing.T) {
	documents, _, _ := traced(10)
	documents = documents[strings.LastIndex(documents, "xx")+2:] // begins in the middle of the fourth
	whole := strings.Split(strings.TrimSpace(documents), "\n")[1:]
	hits := `{"_index":"spans","_id":"1","_source":` + strings.Join(whole, "},\n"+`{"_index":"spans","_id":"1","_source":`) + "}"
	inFolder(t, "cut.ndjson", documents, "response.json", `{"took":1,"hits":{"hits":[`+hits+"]}}", "windows.ndjson", "\uFEFF"+strings.Join(whole, "\r\n"))
	for _, name := range []string{"cut.ndjson", "response.json", "windows.ndjson"} {
		p := open(t, paths(name))
		census := must(p.Census(t.Context(), logs.CensusRequest{Sample: true}))
		equal(t, []any{name, int64(0), 6, []string{name}}, []any{name, census.Scanned, len(census.Sample.Requests), must(p.Schema(t.Context(), "")).Spans})
	}
}

func TestSpansBetweenOTLPLogsAreWarnedOf(t *testing.T) {
	const batch = `{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"timeUnixNano":"1773137734000000000","body":{"stringValue":"sold"}}]}]}]}`
	const spans = `{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"ab01","spanId":"a1","name":"sell"}]}]}]}`
	inFolder(t, "lines.json", batch+"\n"+spans+"\n"+batch+"\n", "indented.json", strings.ReplaceAll(batch+spans+batch, "{", "{\n"), "logs.json", batch+"\n"+`{"resourceSpans":[]}`+"\n")
	for _, name := range []string{"lines.json", "indented.json"} {
		found := everything(t, open(t, paths(name)))
		warned(t, found.Coverage, "skipped_spans", name)
		equal(t, []any{int64(2), false}, []any{found.Total, found.Partial})
	}
	equal(t, 0, len(everything(t, open(t, paths("logs.json"))).Warnings))
}
