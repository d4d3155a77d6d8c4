package logstest

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// start is the time of the first event. The events span two hours.
var start = time.Date(2026, 3, 10, 9, 0, 0, 0, time.UTC)

var (
	baseline = logs.Range{From: start, To: start.Add(time.Hour)}
	window   = logs.Range{From: start.Add(time.Hour), To: start.Add(2 * time.Hour)}
	whole    = logs.Range{From: baseline.From, To: window.To}
	// tied is the instant that many events share.
	tied = start.Add(100 * time.Minute)
)

// record is an event as it is written, with what a provider must make of it.
type record struct {
	// kind is the statement that logged it.
	kind      string
	time      time.Time
	level     logs.Level
	levelWord string
	service   string
	message   string
	// trace is unique, and so names the event in a test.
	trace   string
	version string
	status  int
	millis  float64
	// cause is the error beside the message, and host the instance.
	cause, host string
}

func (r *record) line() []byte {
	document := map[string]any{
		"@timestamp": r.time.Format("2006-01-02T15:04:05.000Z"), "message": r.message, "log": map[string]any{"level": r.levelWord},
		"trace": map[string]any{"id": r.trace}, "version": r.version,
	}
	if r.status != 0 {
		document["http"] = map[string]any{"status": r.status, "millis": r.millis}
		document["event"] = map[string]any{"duration": int64(r.millis * 1e6)}
	}
	if r.cause != "" {
		document["error"] = map[string]any{"message": r.cause}
	}
	if r.host != "" {
		document["host"] = map[string]any{"name": r.host}
	}
	// Shippers write a dotted name as one key or as two.
	if r.service == "checkout" {
		document["service.name"] = r.service
	} else if r.service != "" {
		document["service"] = map[string]any{"name": r.service}
	}
	line, _ := json.Marshal(document) // plain values cannot fail
	return append(line, '\n')
}

// text is what the record's pattern is made from.
func (r *record) text() string { return (&logs.Event{Message: r.message, Error: r.cause}).Text() }

func lines(records []record) []byte {
	var text []byte
	for i := range records {
		text = append(text, records[i].line()...)
	}
	return text
}

// story makes the events of the suite, in time order.
func story() []record {
	random := rand.New(rand.NewPCG(1, 2))
	var records []record
	add := func(kind string, count int, during logs.Range, levelWord, service string, message func() string) {
		for range count {
			r := record{
				kind: kind, levelWord: levelWord, level: logs.ParseLevel(levelWord), service: service, message: message(), version: "1.0",
				time:  during.From.Add(time.Duration(random.Int64N(during.Length().Milliseconds())) * time.Millisecond),
				trace: fmt.Sprintf("ab-%d", len(records)),
			}
			switch kind {
			case "refused":
				r.version = "2.0"
			case "routed":
				r.status, r.millis = []int{101, 200, 200, 404, 503}[random.IntN(5)], float64(random.IntN(400))+0.5
				if r.host = fmt.Sprintf("edge-%d", 1+len(records)%3); r.status == 503 {
					r.millis += 1000
				}
			case "slow":
				r.cause = "ledger timed out"
			}
			records = append(records, r)
		}
	}
	numbered := func(format string) func() string {
		return func() string { return fmt.Sprintf(format, 10000+random.IntN(900000)) }
	}
	address := func(format string) func() string {
		return func() string {
			return fmt.Sprintf(format, fmt.Sprintf("10.0.%d.%d:6379", random.IntN(250), random.IntN(250)))
		}
	}
	fixed := func(text string) func() string { return func() string { return text } }
	instant := func(at time.Time) logs.Range { return logs.Range{From: at, To: at.Add(time.Millisecond)} }

	add("routed", 200, whole, "INFO", "gateway", numbered("Routed order %d to its handler"))
	add("paid", 60, baseline, "info", "payment-api", numbered("Authorised payment %d"))
	add("paid", 30, window, "info", "payment-api", numbered("Authorised payment %d"))
	add("slow", 40, whole, "WARNING", "payment-api-v2", numbered("Slow reply for invoice %d"))
	add("refused", 70, window, "ERROR", "payment-api", address("Connection refused to %s"))
	add("refused", 9, window, "Error", "user-api", address("Connection refused to %s"))
	add("refused", 1, window, "FATAL", "payment-api", address("Connection refused to %s"))
	add("breaker", 2, window, "err", "payment-api", address("Connection refused to %s and the circuit breaker is now open"))
	add("502", 12, window, "ERROR", "checkout", numbered("Upstream returned HTTP 502 for order %d"))
	add("503", 45, instant(tied), "ERROR", "checkout", numbered("Upstream returned HTTP 503 for order %d"))
	add("null", 3, window, "ERROR", "", fixed("java.lang.NullPointerException: wallet was null"))
	add("syntax", 2, baseline, "ERROR", "gateway", fixed(`Bad filter [code=500] "db (a|b)* user:bob`))
	add("syntax", 2, window, "ERROR", "gateway", fixed(`Bad filter [code=500] "db (a|b)* user:bob`))
	add("chinese", 3, window, "ERROR", "shipping", numbered("配送业者 %d 的接口没有响应"))
	add("gone", 5, baseline, "ERROR", "ledger", numbered("Journal %d does not balance"))
	add("edge", 1, instant(window.From), "ERROR", "cache", fixed("Quorum lost"))
	add("edge", 1, instant(window.To), "ERROR", "cache", fixed("Quorum lost"))
	slices.SortStableFunc(records, func(a, b record) int { return a.time.Compare(b.time) })
	return records
}
