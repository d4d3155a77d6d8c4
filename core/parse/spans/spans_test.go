package spans

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/logs"
)

// failedCall is the span that every sample below writes in its own way.
var failedCall = logs.Span{
	TraceID: "0af7651916cd43dd8448eb211c80319c", SpanID: "b7ad6b7169203331", ParentID: "00f067aa0ba902b7",
	Service: "cart", Instance: "cart-2", Version: "2.4.1", Name: "GET /items", Kind: logs.Client,
	Start: 1773137734782123000, Duration: 1500 * time.Microsecond, Failed: true, Error: `dial "stock": refused`,
	Route: "GET /items/{id}", Status: 503, Peer: "stock",
}

var samples = []struct {
	layout, variant, text string
	byLine                bool
}{
	{"Data Prepper", "older", `{"links":[{"traceId":"ffff","spanId":"eeee"}],"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"b7ad6b7169203331","parentSpanId":"00f067aa0ba902b7","name":"GET /items","kind":"SPAN_KIND_CLIENT","startTime":"2026-03-10T10:15:34.782123Z","endTime":"2026-03-10T10:15:34.783623Z","durationInNanos":1500000,"serviceName":"cart","traceGroupFields":{"durationInNanos":9,"statusCode":0},"status.code":2,"status.message":"dial \"stock\": refused","span.attributes.http@method":"GET","span.attributes.http@route":"/items/{id}","span.attributes.http@status_code":503,"span.attributes.net@peer@name":"stock","resource.attributes.host@name":"node-1","resource.attributes.k8s@pod@name":"cart-2","resource.attributes.service@version":"2.4.1"}`, true},
	{"Data Prepper", "standard", `{"startTime": "2026-03-10T12:15:34.782123+02:00", "traceId": "0AF7651916CD43DD8448EB211C80319C","spanId":"b7ad6b7169203331","parentSpanId":"00f067aa0ba902b7","name":"GET /items","kind":"SPAN_KIND_CLIENT","durationInNanos":1.5e6,"serviceName":"cart","status":{"code":2,"message":""},"events":[{"name":"exception","attributes":{"exception.message":"dial \"stock\": refused"}}],"attributes":{"http.request.method":"GET","http.route":"/items/{id}","http.response.status_code":503,"server.address":"stock"},"resource":{"attributes":{"k8s.pod.name":"cart-2","service.version":"2.4.1"}}}`, true},
	{"OpenTelemetry Collector", "", `{"attributes":{"http.method":"GET","http.route":"/items/{id}","http.status_code":"503","peer.service":"stock"},"endTime":"2026-03-10T10:15:34.783623Z","kind":"Client","name":"GET /items","parentSpanId":"00f067aa0ba902b7","resource":{"service.name":"cart","service.instance.id":"cart-2","service.version":"2.4.1"},"spanId":"b7ad6b7169203331","startTime":"2026-03-10T10:15:34.782123Z","status":{"code":"Error","message":"dial \"stock\": refused"},"@timestamp":"0001-01-01T00:00:00Z","traceId":"0af7651916cd43dd8448eb211c80319c"}`, true},
	{"Jaeger", "tags as fields", `{"traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"b7ad6b7169203331","operationName":"GET /items","references":[{"refType":"FOLLOWS_FROM","traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"1111"},{"refType":"CHILD_OF","traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"00f067aa0ba902b7"}],"startTime":1773137734782123,"startTimeMillis":1773137734782,"duration":1500,"tag":{"span@kind":"client","error":true,"otel@status_description":"dial \"stock\": refused","http@method":"GET","http@route":"/items/{id}","http@status_code":503,"peer@service":"stock"},"process":{"serviceName":"cart","tag":{"hostname":"cart-2","service@version":"2.4.1"}}}`, true},
	{"Elastic APM", "", `{"@timestamp":"2026-03-10T10:15:34.782Z","timestamp":{"us":1773137734782123},"processor":{"event":"span"},"trace":{"id":"0af7651916cd43dd8448eb211c80319c"},"transaction":{"id":"2222","name":"checkout"},"span":{"id":"b7ad6b7169203331","name":"GET /items","duration":{"us":1500}},"parent":{"id":"00f067aa0ba902b7"},"event":{"outcome":"failure"},"error":{"message":"dial \"stock\": refused"},"http":{"request":{"method":"GET"},"route":"/items/{id}","response":{"status_code":503}},"service":{"name":"cart","version":"2.4.1","node":{"name":"cart-2"},"target":{"name":"stock"}}}`, true},
	{"Elastic OpenTelemetry", "", `{"@timestamp":"1773137734782.123","trace_id":"0af7651916cd43dd8448eb211c80319c","span_id":"b7ad6b7169203331","parent_span_id":"00f067aa0ba902b7","name":"GET /items","kind":"Client","duration":1500000,"status":{"code":"Error","message":"dial \"stock\": refused"},"attributes":{"http.request.method":"GET","http.route":"/items/{id}","http.response.status_code":503,"server.address":"stock"},"resource":{"attributes":{"service.name":"cart","service.version":"2.4.1","host.name":"cart-2"}}}`, true},
	{"OTLP/JSON", "", `{"resourceSpans":[` + otlpResourceSample + `]}`, false},
	{"OTLP/JSON", "from Jaeger's API", `{"result":{"resourceSpans":[` + otlpResourceSample + `]}}`, false},
	{"OTLP/JSON", "from Tempo", `{"batches":[` + strings.NewReplacer(`"b7ad6b7169203331"`, `"t61rcWkgMzE="`, `"kind":3`, `"kind":"SPAN_KIND_CLIENT"`, `"code":2`, `"code":"STATUS_CODE_ERROR"`).Replace(otlpResourceSample) + `]}`, false},
	{"Jaeger JSON", "", `{"data":[` + jaegerTraceSample + `],"total":0,"errors":null}`, false},
	{"Jaeger JSON", "one trace", jaegerTraceSample, false},
	{"Zipkin", "", `[` + zipkinSample + `]`, false},
	{"Zipkin", "a search", `[[` + zipkinSample + `],[]]`, false},
	{"Zipkin", "lines", zipkinSample, true},
}

const (
	otlpResourceSample = `{"scopeSpans":[{"scope":{"name":"http"},"spans":[{"traceId":"0af7651916cd43dd8448eb211c80319c","spanId":"b7ad6b7169203331","parentSpanId":"00F067AA0BA902B7","name":"GET /items","kind":3,"startTimeUnixNano":"1773137734782123000","endTimeUnixNano":1773137734783623000,"attributes":[{"key":"http.request.method","value":{"stringValue":"GET"}},{"key":"http.route","value":{"stringValue":"/items/{id}"}},{"key":"http.response.status_code","value":{"intValue":"503"}},{"value":{"stringValue":"stock"},"key":"server.address"}],"status":{"code":2,"message":"dial \"stock\": refused"}}]}],"resource":{"attributes":[{"key":"service.name","value":{"stringValue":"cart"}},{"key":"service.instance.id","value":{"stringValue":"cart-2"}},{"key":"service.version","value":{"stringValue":"2.4.1"}}]}}`
	jaegerTraceSample  = `{"traceID":"0af7651916cd43dd8448eb211c80319c","spans":[{"traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"b7ad6b7169203331","operationName":"GET /items","references":[{"refType":"CHILD_OF","traceID":"0af7651916cd43dd8448eb211c80319c","spanID":"00f067aa0ba902b7"}],"startTime":1773137734782123,"duration":1500,"tags":[{"key":"span.kind","type":"string","value":"client"},{"key":"error","type":"bool","value":true},{"key":"http.method","type":"string","value":"GET"},{"key":"http.route","type":"string","value":"/items/{id}"},{"key":"http.status_code","type":"int64","value":503},{"key":"peer.service","type":"string","value":"stock"}],"logs":[{"timestamp":1773137734782200,"fields":[{"key":"error.object","type":"string","value":"dial \"stock\": refused"}]}],"processID":"p2"}],"processes":{"p1":{"serviceName":"other"},"p2":{"serviceName":"cart","tags":[{"key":"hostname","type":"string","value":"cart-2"},{"key":"service.version","type":"string","value":"2.4.1"}]}}}`
	zipkinSample       = `{"traceId":"0af7651916cd43dd8448eb211c80319c","id":"b7ad6b7169203331","parentId":"00f067aa0ba902b7","name":"GET /items","kind":"CLIENT","timestamp":1773137734782123,"duration":1500,"localEndpoint":{"serviceName":"cart"},"remoteEndpoint":{"serviceName":"stock"},"tags":{"error":"dial \"stock\": refused","http.method":"GET","http.route":"/items/{id}","http.status_code":"503","host.name":"cart-2","service.version":"2.4.1"}}`
)

func collect(into *[]logs.Span) func(*logs.Span) {
	return func(s *logs.Span) { *into = append(*into, *s) }
}

func streamed(t *testing.T, text string) ([]logs.Span, error) {
	t.Helper()
	layout, _ := Sniff([]byte(text))
	if layout == nil {
		t.Fatalf("no layout for %s", text)
	}
	var got []logs.Span
	err := NewDecoder(layout).Stream(strings.NewReader(text), collect(&got))
	return got, err
}

func TestEveryLayoutGivesTheSameSpan(t *testing.T) {
	for _, sample := range samples {
		t.Run(sample.layout+" "+sample.variant, func(t *testing.T) {
			layout, byLine := Sniff([]byte(sample.text + "\n"))
			if layout == nil || layout.Name != sample.layout || byLine != sample.byLine {
				t.Fatalf("Sniff = %+v, %v", layout, byLine)
			}
			var got []logs.Span
			if err := NewDecoder(layout).Decode([]byte(sample.text), collect(&got)); err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff([]logs.Span{failedCall}, got); diff != "" {
				t.Error(diff)
			}

			var indented bytes.Buffer
			if err := json.Indent(&indented, []byte(sample.text), "", "\t"); err != nil {
				t.Fatal(err)
			}
			saved := "\ufeff" + strings.ReplaceAll(indented.String(), "\n", "\r\n") + "\r\n" + sample.text
			if _, byLine := Sniff([]byte(saved)); byLine {
				t.Error("an indented file cannot be read by line")
			}
			got, err := streamed(t, saved)
			if diff := cmp.Diff([]logs.Span{failedCall, failedCall}, got); diff != "" || err != nil {
				t.Error(err, diff)
			}
		})
	}
}

// The files are what Jaeger 1.31 stored in OpenSearch and gave back from its two APIs, after it was sent the Zipkin one.
func TestWhatJaegerWritesIsWhatItWasSent(t *testing.T) {
	read := func(name string) []logs.Span {
		text, err := os.ReadFile(filepath.Join("testdata", name))
		if err != nil {
			t.Fatal(err)
		}
		got, err := streamed(t, string(text))
		if err != nil {
			t.Fatal(err)
		}
		return slices.SortedFunc(slices.Values(got), func(a, b logs.Span) int { return int(a.Start - b.Start) })
	}
	sent := read("sent-zipkin.json")
	if len(sent) != 4 || sent[3].Error != "lock timeout" || sent[3].Peer != "postgresql" {
		t.Fatalf("%+v", sent)
	}
	for _, name := range []string{"jaeger-1.31-documents.ndjson", "jaeger-1.31-export.json", "jaeger-1.31-api-v3.json"} {
		if diff := cmp.Diff(sent, read(name)); diff != "" {
			t.Error(name, diff)
		}
	}
}

func TestKeepIsAskedOnceWithTheSpansOwnTrace(t *testing.T) {
	for _, sample := range samples {
		for _, keep := range []bool{false, true} {
			layout, _ := Sniff([]byte(sample.text))
			d, asked := NewDecoder(layout), 0
			d.Keep = func(id []byte, start int64) bool {
				if asked++; string(id) != failedCall.TraceID || start != failedCall.Start {
					t.Errorf("%s: asked about %s at %d", sample.layout, id, start)
				}
				return keep
			}
			var got []logs.Span
			if err := d.Decode([]byte(sample.text), collect(&got)); err != nil || asked != 1 || (len(got) == 1) != keep {
				t.Errorf("%s %s: asked %d times, kept %d, %v", sample.layout, sample.variant, asked, len(got), err)
			}
		}
	}
}

func TestTheShortcutToAStartAgreesWithTheFullReading(t *testing.T) {
	d := NewDecoder(Layouts[0])
	var early int64
	d.Keep = func(_ []byte, start int64) bool {
		early = start
		return true
	}
	for _, start := range []string{"34.5Z", "34.000000007Z", "34Z", "34.25+02:00", "34.75Z", "35.1Z", "35.1234567891Z"} {
		line := `{"startTime":"2026-03-10T10:15:` + start + `","traceId":"ab","spanId":"cd","durationInNanos":1}`
		var got []logs.Span
		if err := d.Decode([]byte(line), collect(&got)); err != nil || got[0].Start != early {
			t.Errorf("%s: %d, then %+v, %v", start, early, got, err)
		}
	}
}

func TestLogLinesAreNoSpans(t *testing.T) {
	for _, line := range []string{
		`{"@timestamp":"2026-03-10T10:15:34Z","trace_id":"ab","span_id":"cd","name":"http","kind":"access","duration":12,"message":"served"}`,
		`{"time":"2026-03-10T10:15:34Z","traceId":"ab","spanId":"cd","serviceName":"cart","severityText":"INFO"}`,
		`{"traceId":"ab","spanId":"cd","name":"job","startTime":"2026-03-10T10:15:34Z","endTime":"2026-03-10T10:15:35Z","msg":"job done"}`,
		`{"trace":{"id":"ab"},"processor":{"event":"error"},"transaction":{"id":"cd"}}`,
		`{"resourceLogs":[{"scopeLogs":[{"logRecords":[{"traceId":"ab","spanId":"cd"}]}]}]}`,
		`[{"traceId":"ab","id":7,"timestamp":1773137734782123,"duration":3}]`,
		`[2026-03-10 10:15:34] traceId=ab spanId=cd durationInNanos=5 startTime=1`,
		strings.Repeat("[", 100000), ``,
	} {
		if layout, _ := Sniff([]byte(line)); layout != nil {
			t.Errorf("%s taken for %s", line, layout.Name)
		}
	}
}

func TestAFileCutShortKeepsItsWholeBatches(t *testing.T) {
	text := `{"data":[` + jaegerTraceSample + "," + jaegerTraceSample + `]}`
	for _, cut := range []int{1, 2, 100} {
		got, err := streamed(t, text[:len(text)-cut])
		if want := 2 - cut/100; len(got) != want || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("without %d bytes: %d spans, %v", cut, len(got), err)
		}
	}
}

func TestOddSpans(t *testing.T) {
	const head = `{"traceId":"ab","id":"cd","localEndpoint":{"serviceName":"cart"}`
	text := `[` + head + `},` + head + `,"timestamp":5,"parentId":"0000000000000000","duration":-3,"tags":{"error":""}},` + head + `,"timestamp":99999999999999999999}]`
	layout, _ := Sniff([]byte(text))
	d := NewDecoder(layout)
	var got []logs.Span
	if err := d.Stream(strings.NewReader(text), collect(&got)); err != nil || d.Incomplete != 2 {
		t.Errorf("%d incomplete, %v", d.Incomplete, err)
	}
	if diff := cmp.Diff([]logs.Span{{TraceID: "ab", SpanID: "cd", Service: "cart", Start: 5000, Failed: true}}, got); diff != "" {
		t.Error(diff)
	}
	if err := d.Decode([]byte(head+"}"), collect(&got)); !errors.Is(err, ErrNoSpan) {
		t.Errorf("a line without a time gives %v", err)
	}
}

func TestAStartIsReadInTheSpellingsOfLogs(t *testing.T) {
	want := time.Date(2026, 3, 10, 10, 15, 34, 5e8, time.UTC).UnixNano()
	for _, start := range []string{"2026-03-10T10:15:34.5Z", "2026-03-10 10:15:34.500Z", "2026-03-10T11:15:34.500+0100"} {
		spans, err := streamed(t, `{"traceId":"4bf92f3577b34da6","spanId":"00f067aa0ba902b7","parentSpanId":"","serviceName":"cart","name":"get","durationInNanos":5,"startTime":"`+start+`"}`)
		if err != nil || len(spans) != 1 || spans[0].Start != want {
			t.Errorf("%s gives %+v, %v", start, spans, err)
		}
	}
}

func TestAURLStandsInForAMissingRoute(t *testing.T) {
	got, err := streamed(t, strings.Replace(zipkinSample, `"http.route":"/items/{id}"`, `"http.url":"https://u:p@stock/items/17?key=1"`, 1))
	if err != nil || got[0].Route != "GET /items/<num>" {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestASpanAllocatesOnlyItsIDs(t *testing.T) {
	line := []byte(samples[0].text)
	d := NewDecoder(Layouts[0])
	if n := testing.AllocsPerRun(10, func() { _ = d.Decode(line, func(*logs.Span) {}) }); n > 1 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkDecode(b *testing.B) {
	line := []byte(`{"startTime": "2026-03-10T10:15:34.782123Z", "durationInNanos": 1500000, "traceId": "0af7651916cd43dd8448eb211c80319c", "spanId": "b7ad6b7169203331", "parentSpanId": "00f067aa0ba902b7", "serviceName": "cart", "name": "shop.CartService/GetItems", "resource.attributes.k8s@pod@name": "cart-5f6d8c7b9-x2x4z"}`)
	for name, keep := range map[string]bool{"kept": true, "passed over": false} {
		b.Run(name, func(b *testing.B) {
			d := NewDecoder(Layouts[0])
			d.Keep = func([]byte, int64) bool { return keep }
			for b.Loop() {
				_ = d.Decode(line, func(*logs.Span) {})
			}
		})
	}
}

func FuzzDecode(f *testing.F) {
	for _, sample := range samples {
		f.Add([]byte(sample.text))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		layout, _ := Sniff(text)
		if layout == nil {
			layout = Layouts[len(text)%len(Layouts)]
		}
		check := func(s *logs.Span) {
			if s.TraceID == "" || s.SpanID == "" || s.Start <= 0 || s.End() < s.Start {
				t.Errorf("bad span %+v", s)
			}
		}
		d := NewDecoder(layout)
		_ = d.Stream(bytes.NewReader(text), check)
		d.Keep = func([]byte, int64) bool { return true }
		_ = d.Decode(text, check)
	})
}
