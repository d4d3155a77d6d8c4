package logfile

import (
	"fmt"
	"os"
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

func TestALogAfterAnExportKeepsTheLinesThatLookLikeRemarks(t *testing.T) {
	const zipkin = `[{"traceId":"ab01","id":"a1","name":"sell","timestamp":1773137734000000,"localEndpoint":{"serviceName":"db"}}]`
	const event = "sale failed\n#0 /srv/till.php(7): sell()\n#1 {main}"
	inFolder(t, "all.log", zipkin+"\n# the log\n2026-03-10T10:15:34Z ERROR "+event+"\n")
	page := must(open(t, paths("all.log")).Search(t.Context(), logs.Search{Limit: 5}))
	equal(t, 1, len(page.Events))
	equal(t, event, page.Events[0].Message)
}

func TestLogsAndSpansInOneInputAreBothRead(t *testing.T) {
	const sold = `"resourceLogs":[{"scopeLogs":[{"logRecords":[{"timeUnixNano":"1773137734000000000","traceId":"ab01","body":{"stringValue":"sold"}}]}]}]`
	const sell = `"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"ab01","spanId":"a1","name":"sell","startTimeUnixNano":"1773137734000000000"}]}]}]`
	const many = 500 // more than is looked at to tell a file's layout
	log, span, metrics := "{"+sold+"}", "{"+sell+"}", `{"resourceMetrics":[]}`
	const line = `{"@timestamp":"2026-03-10T10:15:34Z","message":"sold","traceId":"ab01","spanId":"a1"}`
	const document = `{"traceId":"ab01","spanId":"a1","name":"sell","startTime":"2026-03-10T10:15:34Z","durationInNanos":5,"status":{"message":"ok"}}`
	const elastic = `{"@timestamp":"2026-03-10T10:15:34Z","trace_id":"ab01","span_id":"a1","name":"sell","kind":"Server","duration":5}`
	const zipkin = `[{"traceId":"ab01","id":"a1","name":"sell \"]\\","timestamp":1773137734000000,"localEndpoint":{"serviceName":"db"}}]`
	const jaeger = `{"data":[{"spans":[{"traceID":"ab01","spanID":"a1","operationName":"sell","startTime":1773137734000000}]}]}`
	likeElastic := strings.Replace(elastic, "}", `,"message":"sold"}`, 1)
	hit := func(source string) string { return `{"_index":"a","_source":` + source + "}" }
	for name, c := range map[string]struct {
		text          string
		events, spans int64
	}{
		"array":                      {"[" + log + "," + span + "," + log + "]", 2, 1},
		"array of spans":             {"[" + span + ",\n" + span + "]", 0, 2},
		"one object":                 {"{" + sell + "," + sold + "}", 1, 1},
		"lines":                      {log + "\n" + span + "\n" + log + "\n", 2, 1},
		"indented":                   {strings.ReplaceAll(span+log+span, "{", "{\n"), 1, 2},
		"late logs":                  {strings.Repeat(span+"\n", many) + log + "\n", 1, many},
		"late spans":                 {strings.Repeat(log+"\n", many) + span + "\n", many, 1},
		"metrics first":              {strings.Repeat(metrics+"\n", many) + span + "\n" + log, 1, 1},
		"documents":                  {line + "\n" + document + "\n" + line, 2, 1},
		"documents joined":           {strings.Repeat(document+"\n", many) + line + "\n", 1, many},
		"documents in the middle":    {strings.Repeat(line+"\n", many) + document + "\n" + strings.Repeat(line+"\n", many), 2 * many, 1},
		"a log in the middle":        {strings.Repeat(document+"\n", many) + line + "\n" + strings.Repeat(document+"\n", many), 1, 2 * many},
		"text after documents":       {strings.Repeat(document+"\n", many) + "2026-03-10 10:15:34 INFO sold traceId=ab01\n", 1, many},
		"an export after a log":      {strings.Repeat(line+"\n", many) + span + "\n", many, 1},
		"two layouts":                {strings.Repeat(document+"\n", many) + elastic + "\n" + likeElastic + "\n", 1, many + 1},
		"a log with a span's fields": {strings.Repeat(elastic+"\n", many) + likeElastic + "\n" + elastic, 1, many + 1},
		"a log after an export":      {strings.Repeat(span+"\n", many) + line + "\n", 1, many},
		"lines that end in a return": {strings.Repeat(span+"\r", 2) + line + "\r", 1, 2},
		"text after an export":       {strings.ReplaceAll(span, "{", "{\n ") + "\n[2026-03-10 10:15:34] INFO sold traceId=ab01\n", 1, 1},
		"Zipkin's after a log":       {strings.Repeat(line+"\n", many) + zipkin + "\n" + line + "\n", many + 1, 1},
		"a log between Zipkin's":     {zipkin + "\n" + line + "\n[]\n" + strings.ReplaceAll(zipkin, "{", "{\n") + zipkin, 1, 3},
		"a log between Jaeger's":     {jaeger + "\n" + line + "\n" + strings.ReplaceAll(jaeger, "{", "{\n") + "\n" + line, 2, 2},
		"documents in a fence":       {"```json\n" + document + "\n// the next\n" + document + "\n```\n", 0, 2},
		"documents in an array":      {"[" + strings.Repeat(document+",", many) + line + "]", 1, many},
		"a saved search":             {`{"took":1,"hits":{"hits":[` + hit(document) + "," + hit(line) + "]}}", 1, 1},
		"documents alone":            {document + "\n" + document, 0, 2},
		"spans alone":                {span + "\n" + span + "\n", 0, 2},
	} {
		inFolder(t, "all.json", c.text, "packed.json.gz", gzipped(c.text))
		for _, options := range []Options{paths("all.json"), paths("packed.json.gz"), {Paths: []string{"-"}, Stdin: strings.NewReader(c.text), Impatient: true}} {
			p, how := open(t, options), name+" in "+options.Paths[0]
			found := everything(t, p)
			page := must(p.Spans(t.Context(), logs.SpanSearch{TraceIDs: []string{"ab01"}, Limit: 1}))
			equal(t, []any{how, c.events, c.spans, 0}, []any{how, found.Total, page.Total, len(page.Warnings)})
			equal(t, []any{how, c.events == 0}, []any{how, len(found.Warnings) > 0})
			census := must(p.Census(t.Context(), logs.CensusRequest{Sample: true}))
			equal(t, []any{how, int(c.events), int(c.spans)}, []any{how, len(census.Sample.Requests[0].Lines), len(census.Sample.Requests[0].Spans)})
		}
	}
}

func TestSpansThatFollowALogInOneFileAreNoEvents(t *testing.T) {
	documents, _, lines := traced(60)
	inFolder(t, "all.json", lines+documents)
	p := open(t, paths("all.json"))
	equal(t, int64(60), everything(t, p).Total)
	equal(t, []string{"all.json"}, must(p.Schema(t.Context(), "")).Spans)
}

// The log is text with stack traces, or has levels as numbers: both need a format learned from its own lines.
func TestALogReadsTheSameBetweenSpans(t *testing.T) {
	documents, _, _ := traced(60)
	numbered := strings.Repeat(`{"level":30,"time":1773137734000,"msg":"sold"}`+"\n"+`{"level":50,"time":1773137735000,"msg":"lost"}`+"\n", 40)
	for _, log := range []string{incident(200, true), incident(200, false), numbered} {
		blank := strings.Repeat("\n", 60)
		for _, parts := range [][3]string{{documents, log, documents}, {"", log, documents}, {documents, log, ""}} {
			inFolder(t, "app.log", strings.Repeat(blank, min(1, len(parts[0])))+log)
			want := everything(t, open(t, paths("app.log")))
			inFolder(t, "app.log", strings.Join(parts[:], ""))
			for _, size := range []int64{chunkBytes, 5000, 173} {
				p := open(t, paths("app.log"))
				p.chunkBytes = size
				for range 2 { // the second time, by what the first remembered
					equal(t, want, everything(t, p))
					page := must(p.Spans(t.Context(), logs.SpanSearch{TraceIDs: []string{fmt.Sprintf("ab%030x", 7)}, Limit: 3}))
					equal(t, []int{(len(parts[0]) + len(parts[2])) / len(documents), 0}, []int{int(page.Total), len(page.Warnings)})
				}
			}
		}
	}
}

func TestARefreshFindsTheLogThatFollowsSpans(t *testing.T) {
	documents, _, lines := traced(60)
	inFolder(t, "all.json", "")
	live := smallSample(open(t, Options{Paths: []string{"all.json"}, Impatient: true}))
	for _, more := range []string{documents, lines, documents, lines} {
		appendTo(t, "all.json", more)
		equal(t, censusOf(t, smallSample(open(t, paths("all.json")))), censusOf(t, live))
	}
}

func TestLogsThatAreAppendedToOTLPSpansAreRead(t *testing.T) {
	spans := strings.Repeat(`{"resourceSpans":[{"scopeSpans":[{"spans":[{"traceId":"ab01","spanId":"a1","startTimeUnixNano":"1773137734000000000"}]}]}]}`+"\n", 100)
	inFolder(t, "all.json", spans)
	p := open(t, paths("all.json"))
	warned(t, everything(t, p).Coverage, "only_spans", "")
	if err := os.WriteFile("all.json", []byte(spans+`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"body":{"stringValue":"sold"}}]}]}]}`), 0o600); err != nil {
		t.Fatal(err)
	}
	equal(t, int64(1), everything(t, p).Total)
}
