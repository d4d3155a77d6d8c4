package tui

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// orderSpans is twenty minutes of requests in Zipkin's layout, one every two seconds.
// Each asks stock for six items and then pay, which from the middle on waits 800 ms.
func orderSpans() string {
	var all []map[string]any
	for i := range 600 {
		start, wait := shopOpens.Add(time.Duration(i)*2*time.Second), 10+i%3
		if i >= 300 {
			wait += 800
		}
		span := func(id, parent int, service, name string, at, ms int) {
			one := map[string]any{
				"traceId": fmt.Sprintf("%032x", 0xabc000+i), "id": fmt.Sprintf("%016x", id), "name": name, "kind": "SERVER", "localEndpoint": map[string]string{"serviceName": service},
				"timestamp": start.Add(time.Duration(at) * time.Millisecond).UnixMicro(), "duration": ms * 1000,
			}
			if parent > 0 {
				one["parentId"] = fmt.Sprintf("%016x", parent)
			}
			all = append(all, one)
		}
		span(1, 0, "gateway", "POST /orders", 0, 20+wait)
		for item := range 6 {
			span(10+item, 1, "stock", "reserve", 1+2*item, 2)
		}
		span(2, 1, "pay", "charge", 15, wait)
		span(3, 1, "audit", "record", 16, 2)
	}
	text, _ := json.Marshal(all)
	return string(text)
}

func onSpans(t testing.TB) *story {
	s := newStory(t, "")
	spans, line := filepath.Join(s.dir, "spans.json"), logLine(1000*time.Second+100*time.Millisecond, "warn", "pay", "Card network is slow",
		"trace_id", fmt.Sprintf("%032x", 0xabc000+500), "span_id", fmt.Sprintf("%016x", 2))
	s.must(os.WriteFile(spans, []byte(orderSpans()), 0o600))
	s.must(os.WriteFile(s.logPath(), []byte(line), 0o600))
	s.must(s.session.UseFiles([]string{s.logPath(), spans}, ""))
	return s.open(Options{}).resize(80, 24)
}

func (s *story) opensSlowRequest() *story {
	return s.press("i").types(fmt.Sprintf("%032x", 0xabc000+500)).press("enter")
}

func TestTheWaterfallStartsWhereTheTimeWent(t *testing.T) {
	s := onSpans(t).opensSlowRequest().fits().sees("took 832 ms", "9 spans", "stock ×6 reserve", "+100ms Card network is slow").selects("pay charge").selects("812ms")
	s.press("f").sees("critical path only").misses("audit").selects("pay charge").press("f").sees("audit record")
	s.press("space").misses("Card network").press("space j enter").sees("› Event", "Card network is slow")
}

func TestTheWaterfallOpensATypicalRequest(t *testing.T) {
	s := onSpans(t).opensSlowRequest().sees("Usual", "usually")
	s.press("o").sees("› Trace 00000000… › Trace", "9 spans").misses("Card network")
}

func TestServicesMarkTheCallThatChanged(t *testing.T) {
	s := onSpans(t).press("R").fits().selects("gateway → pay").selects("slower").selects("811ms").selects("was").selects("11ms").sees("gateway → stock")
	s.resize(140, 30).fits().selects("811ms  11ms").press("enter").selects("pay charge")
}

func TestServicesSayWhyTheyAreEmpty(t *testing.T) {
	onSlowCart(t).press("R").sees("No call between services", "no spans")
}
