package investigate

import (
	"fmt"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

func TestSharedFields(t *testing.T) {
	b := newLogbook()
	write := func(times []time.Time, level, message string, own ...string) {
		for _, when := range times {
			b.log(when, "api", level, message, append([]string{
				"version", "1." + strconv.Itoa(b.IntN(3)), "customer_id", strconv.Itoa(b.IntN(5000)), "host", "web-" + strconv.Itoa(b.IntN(4)),
				"env", "prod", "logger", "app.pages", "api_key", "k" + strconv.Itoa(b.IntN(9)), "requestId", strconv.Itoa(b.Int()),
			}, own...)...)
		}
	}
	write(b.times(0, 120, 20), "info", "Served a page")
	write(b.times(0, 120, 3), "error", "Client hung up")
	write(b.times(90, 120, 3), "error", "Connection refused",
		"version", "2.0", "customer_id", "77001", "logger", "app.db", "api_key", "leaked", "requestId", "r1", "retryable", "true")
	p := b.investigate(t, secondHour())
	want := []SharedField{{"customer_id", "77001", 1, 0}, {"version", "2.0", 1, 0}}
	if diff := cmp.Diff(want, p.find(t, "refused").SharedFields); diff != "" {
		t.Error(diff)
	}
	if shared := p.find(t, "hung up").SharedFields; len(shared) > 0 {
		t.Errorf("noise shares %v", shared)
	}
}

func TestAFewEventsOnOneHostAreChance(t *testing.T) {
	profile := func(events, onHost int64) detect.Group {
		return detect.Group{Events: events, Values: map[string]map[string]int64{"host": {"web-1": onHost}}}
	}
	for events, want := range map[int64]int{1: 0, 3: 0, 8: 1} {
		if got := sharedFields(profile(events, events), profile(200, 40), ""); len(got) != want {
			t.Errorf("%d events share %v", events, got)
		}
	}
}

func TestTellingFields(t *testing.T) {
	for want, fields := range map[bool]string{
		true:  "service.version host.name kubernetes.pod_name cloud.availability_zone customerId tenant_id container.id country_code http.route",
		false: "span_id spanId parent.id http.request.id correlationid id db_password log.logger code.function error.type severityNumber caller",
	} {
		for field := range strings.FieldsSeq(fields) {
			if Telling(field, "value") != want {
				t.Errorf("%s: want %t", field, want)
			}
		}
	}
	if !restates(`"GET <path>" 502`, "502") || restates("Call failed", "a") {
		t.Error("a short value is trivial only as a whole word of the pattern")
	}
}

// requests logs a request through three services each minute, which fails from minute 90 on.
func requests(tag func(id, message string) (string, []string)) *logbook {
	b := busyLogbook() // so the first ids come late in the file
	for minute := 0.0; minute < 120; minute += 0.5 {
		log := func(ms time.Duration, service, level, message string) {
			message, fields := tag(fmt.Sprintf("a%07d", int(minute*2)), message)
			b.log(at(minute).Add(ms*time.Millisecond), service, level, message, fields...)
		}
		log(0, "edge", "info", "Accepted a call")
		log(10, "cart", "debug", "Loaded the cart")
		if minute >= 90 {
			log(25, "stock", "error", "Lock timed out")
			log(412, "edge", "warn", "Answered with a fallback")
		}
	}
	return b
}

func TestCorrelations(t *testing.T) {
	for _, inText := range []bool{false, true} {
		tag := func(id, message string) (string, []string) {
			if inText {
				return message + " (txn_id: " + id + ")", nil
			}
			return message, []string{"trace_id", id}
		}
		request := secondHour()
		request.Filter = logs.Not{Filter: logs.Equals{Field: "service", Value: "cart"}}
		p := requests(tag).investigate(t, request)
		if len(p.Correlations) != 2 || p.Correlations[1].PatternID != p.find(t, "fallback").ID {
			t.Fatalf("got\n%s", p.Document().Markdown())
		}
		got := p.Correlations[0]
		want := Correlation{
			TraceID: "a0000180", PatternID: p.find(t, "Lock").ID, Events: 4, Services: []string{"edge", "cart", "stock"},
			DurationMs: 412, FirstError: &FirstError{"stock", logs.Error, 25}, Sample: got.Sample,
		}
		if diff := cmp.Diff(want, got); diff != "" || len(got.Sample) != 4 {
			t.Error(diff, got.Sample)
		}
	}
}

func TestALongTraceDoesNotCrowdOutTheOthers(t *testing.T) {
	b := busyLogbook()
	b.flow(88, 89.9, 400, "jobs", "info", "Imported a row", "trace_id", "long")
	b.flow(90, 120, 9, "jobs", "error", "Import failed", "trace_id", "long")
	b.flow(91, 120, 1, "api", "error", "Lock timed out", "trace_id", "short")
	p := b.investigate(t, secondHour())
	if len(p.Correlations) != 2 || !p.Correlations[0].Partial || p.Correlations[1].TraceID != "short" {
		t.Errorf("got %+v", p.Correlations)
	}
	if p.Correlations[0].FirstError == nil {
		t.Error("the long trace lacks the failure that led to it")
	}
}

func TestExcerptKeepsTheStory(t *testing.T) {
	events := make([]logs.Event, 20)
	for i := range events {
		events[i] = logs.Event{ID: strconv.Itoa(i), Level: logs.Info}
	}
	events[4].Level, events[11].Level, events[15].Level = logs.Warn, logs.Error, logs.Fatal
	for limit, want := range map[int]string{2: "0 11", 6: "0 4 10 11 15 19"} {
		var ids []string
		for _, event := range excerpt(events, limit) {
			ids = append(ids, event.ID)
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("kept %s, want %s", got, want)
		}
	}
}

func TestShorteningCannotHideASecret(t *testing.T) {
	text := "could not reach postgres://app:hunter2secret@db.example.com/shop"
	for limit := range len(text) {
		if got := shorten(text, limit); strings.Contains(got, "hunt") {
			t.Fatalf("at %d: %s", limit, got)
		}
	}
}

func TestTheReportShowsBothEndsOfATraceInTheMessage(t *testing.T) {
	b := busyLogbook()
	frames := strings.Repeat("  File \"app.py\", line 7, in handle\n    return next(request)\n", 80)
	b.flow(90, 120, 5, "api", "error", "Exception on /orders\nTraceback (most recent call last):\n"+frames+"KeyError: 'tax_rate'")
	pkg := b.investigate(t, secondHour())
	sample := pkg.Leads[0].Sample
	if sample.Message != "Exception on /orders" || len(sample.Stack) > maxStackChars+10 {
		t.Errorf("got %+v", sample)
	}
	if report := pkg.Document().Markdown(); !strings.Contains(report, "Traceback (most") || !strings.Contains(report, "next(request)\nKeyError: 'tax_rate'") {
		t.Error(report)
	}
}
