package opensearch_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// statement is a line of source code that logs.
type statement struct {
	// text has slots in braces.
	text, cause, stack string
	services           []string
	level              logs.Level
	count              int
	during             logs.Range
}

// incident has more errors than a census reads, in frequent statements made of
// a shared vocabulary and rare ones that are easy to take for them.
func incident(seed uint64) []logs.Event {
	random := rand.New(rand.NewPCG(seed, 0))
	words := strings.Fields(`connection refused timed out after waiting for lock on row upstream returned invalid signature
		request rejected quota exceeded retrying cache missing replica stale index deferred delivery checksum mismatch`)
	slots := []string{"{ip}", "{num}", "{uuid}", "{ms}", "session:{hex}", "{mail}", "{path}"}
	services := []string{"payment-api", "payment-api-v2", "checkout", "auth"}
	both := logs.Range{From: baseline.From, To: window.To}
	var story []statement
	for i, verb := range []string{"Charging", "Reserving", "Shipping", "Indexing", "Signing", "Mailing"} {
		picked := []string{verb}
		for _, at := range random.Perm(len(words))[:3+i%3] {
			picked = append(picked, words[at])
		}
		picked = slices.Insert(picked, 2+random.IntN(len(picked)-1), slots[random.IntN(len(slots))])
		s := statement{text: strings.Join(picked, " "), services: services[i%3 : i%3+1+i%2], level: logs.Error, count: 1500 / (i + 1), during: both}
		if i%2 == 0 {
			s.during.From = ten.Add(time.Duration(random.IntN(3000)) * time.Second)
		}
		story = append(story, s)
	}
	variant := func(of int, text string, count int) statement {
		s := story[of]
		s.text, s.count = text, count
		return s
	}
	trace := func(frame string) string {
		return "java.lang.IllegalStateException: closed\n\tat com.shop." + frame + "(Main.java:{num})\n\tat com.shop.Server.run(Server.java:12)"
	}
	worse := variant(1, story[1].text, 1)
	worse.level = logs.Fatal
	story = append(story, worse,
		variant(0, story[0].text+" and the circuit breaker is now open", 2),
		variant(1, story[1].text+" while Mailing", 3),
		variant(2, story[2].text+" 没有响应 不可用", 1),
		variant(3, story[3].text+" but the fallback was used", 100),
		variant(4, "Upstream returned HTTP 502 for order {num}", 100),
		variant(4, "Upstream returned HTTP 503 for order {num}", 100),
		variant(4, "Upstream returned HTTP 504 for order {num}", 2),
		variant(5, "Payload of job {num} was dropped since "+strings.Repeat("the queue is very long indeed and ", 9)+"full", 100),
		variant(5, "Background save failed: no space left on device", 1),
		statement{text: "Request {num} failed", stack: trace("Wallet.charge"), services: services[:1], level: logs.Error, count: 80, during: window},
		statement{text: "Request {num} failed", stack: trace("Ledger.post"), services: services[:1], level: logs.Error, count: 2, during: window},
		statement{text: "call failed", cause: "context canceled", services: services[1:2], level: logs.Error, count: 150, during: both},
		statement{text: "call failed", cause: "dial tcp {ip}: no route", services: services[1:2], level: logs.Error, count: 100, during: both},
		statement{text: "call failed", cause: "too many connections", services: services[1:2], level: logs.Error, count: 2, during: window},
		statement{text: "Price found for item {num}", services: services[:1], level: logs.Info, count: 400, during: baseline},
		statement{text: "Routed order {num}", services: services, level: logs.Info, count: 600, during: both},
	)
	var events []logs.Event
	for _, s := range story {
		for range s.count {
			events = append(events, logs.Event{
				Time:  s.during.From.Add(time.Duration(random.Int64N(s.during.Length().Milliseconds())) * time.Millisecond),
				Level: s.level, Service: s.services[random.IntN(len(s.services))], TraceID: fmt.Sprint("t", len(events)),
				Message: fill(random, s.text), Error: fill(random, s.cause), Stack: fill(random, s.stack),
			})
		}
	}
	slices.SortStableFunc(events, func(a, b logs.Event) int { return a.Time.Compare(b.Time) })
	return events
}

func fill(random *rand.Rand, text string) string {
	n := random.Uint64()
	for slot, value := range map[string]func() string{
		"{ip}":  func() string { return fmt.Sprintf("10.0.%d.%d:6379", n%250, n>>8%250) },
		"{num}": func() string { return fmt.Sprint(10000 + n%900000) },
		"{ms}":  func() string { return fmt.Sprint(5+n%9000, "ms") },
		"{hex}": func() string { return fmt.Sprintf("%016x", n) },
		"{uuid}": func() string {
			return fmt.Sprintf("%08x-%04x-4%03x-a%03x-%012x", n>>32, n>>16&0xffff, n&0xfff, n>>4&0xfff, n>>16)
		},
		"{mail}": func() string { return fmt.Sprintf("u%d@example.com", n%1000000) },
		"{path}": func() string { return fmt.Sprintf("/srv/media/%d/%x.jpg", n%900, n>>32) },
	} {
		if strings.Contains(text, slot) {
			text = strings.ReplaceAll(text, slot, value())
		}
	}
	return text
}

// ecsLines writes events as a shipper would. Only the busiest statement runs version 2.
func ecsLines(events []logs.Event) []byte {
	var lines []byte
	for _, event := range events {
		document := map[string]string{
			"@timestamp": event.Time.Format(time.RFC3339Nano), "service.name": event.Service, "trace.id": event.TraceID, "message": event.Message, "version": "v1",
		}
		if event.Level != "" {
			document["log.level"] = strings.ToUpper(string(event.Level))
		}
		if event.Error != "" {
			document["error.message"] = event.Error
		}
		if event.Stack != "" {
			document["error.stack_trace"] = event.Stack
		}
		if strings.HasPrefix(event.Message, "Charging") {
			document["version"] = "v2"
		}
		line, _ := json.Marshal(document)
		lines = append(append(lines, line...), '\n')
	}
	return lines
}
