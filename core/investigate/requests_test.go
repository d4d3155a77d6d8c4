package investigate

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
)

// trouble says what goes wrong in a request of the traced shop. Its zero value is nothing.
type trouble struct {
	// work and network add to the own time of a service, and to the gap around the calls to it.
	work, network map[string]time.Duration
	// failing is the service whose span fails, and quitting the one that ends before its last call.
	failing, quitting string
}

// shopCalls is who calls whom, in order. The database leaves no spans.
var shopCalls = map[string][]string{"web": {"auth", "cart", "ads"}, "cart": {"stock", "price"}, "ads": {"banner", "banner"}, "stock": {"postgresql"}}

// tracedShop writes the spans of requests, and a line as each service starts and finishes its part.
type tracedShop struct {
	*logbook
	spans strings.Builder
	trace string
	ids   int
	trouble
}

// newTracedShop has ten minutes of requests. Trouble may change each, given its minute.
func newTracedShop(perMinute float64, troubleAt func(minute float64, request int) trouble) *tracedShop {
	s := &tracedShop{logbook: newLogbook()}
	for i, start := range s.times(0, 10, perMinute) {
		s.trace, s.trouble = fmt.Sprintf("%032x", s.Uint64()), troubleAt(start.Sub(at(0)).Minutes(), i)
		s.serve("web", fmt.Sprint("web-", i%3), "", start)
	}
	return s
}

func (s *tracedShop) pause() time.Duration {
	return time.Duration((1 + s.ExpFloat64()) * float64(time.Millisecond))
}

func (s *tracedShop) newID() string {
	s.ids++
	return fmt.Sprintf("%016x", s.ids)
}

func (s *tracedShop) write(span logs.Span, start, end time.Time) {
	_ = json.NewEncoder(&s.spans).Encode(map[string]any{
		"traceId": s.trace, "spanId": span.SpanID, "parentSpanId": span.ParentID, "serviceName": span.Service, "name": span.Name, "kind": span.Kind,
		"startTime": start, "durationInNanos": end.Sub(start), "status.code": map[bool]int{true: 2}[span.Failed], "status.message": span.Error,
		"span.attributes.peer@service": span.Peer, "resource.attributes.k8s@pod@name": span.Instance,
	})
}

func (s *tracedShop) serve(service, instance, parent string, start time.Time) (end time.Time, failed bool) {
	id, calls := s.newID(), shopCalls[service]
	s.log(start.Add(time.Microsecond), service, "info", "Began the work of "+service, "trace_id", s.trace)
	end, failed = start.Add(s.pause()+s.work[service]+s.work[instance]), s.failing == service
	if s.quitting == service {
		calls = calls[:len(calls)-1]
	}
	for _, callee := range calls {
		call, sent, way := logs.Span{SpanID: s.newID(), ParentID: id, Service: service, Instance: instance, Name: "call " + callee, Kind: logs.Client, Peer: callee}, end, s.pause()+s.network[callee]/2
		if callee == "postgresql" {
			end, call.Failed, call.Error = sent.Add(way+s.work[callee]), s.failing == callee, "lock timeout"
		} else {
			end, call.Failed = s.serve(callee, callee+"-1", call.SpanID, sent.Add(way))
		}
		end, failed = end.Add(way), failed || call.Failed
		s.write(call, sent, end)
	}
	if end = end.Add(s.pause()); s.quitting != service {
		s.log(end.Add(-time.Microsecond), service, "info", "Finished the work of "+service, "trace_id", s.trace)
	}
	s.write(logs.Span{SpanID: id, ParentID: parent, Service: service, Instance: instance, Name: "GET /" + service, Kind: logs.Server, Failed: failed}, start, end)
	return end, failed
}

func (s *tracedShop) investigateSpans(t *testing.T, request Request) *Package {
	t.Helper()
	path := filepath.Join(t.TempDir(), "spans.ndjson")
	if err := os.WriteFile(path, []byte(s.spans.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	provider, err := logfile.New(logfile.Options{Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	defer provider.Close()
	return mustRun(t, provider, request)
}

// from starts some trouble at a minute.
func from(onset float64, what trouble) func(float64, int) trouble {
	return func(minute float64, _ int) trouble {
		if minute < onset {
			return trouble{}
		}
		return what
	}
}

func delay(services ...string) map[string]time.Duration {
	delays := map[string]time.Duration{}
	for _, service := range services {
		delays[service] = 400 * time.Millisecond
	}
	return delays
}

func checkOnlyLead(t *testing.T, p *Package, kind Kind, service, says string, onset float64) {
	t.Helper()
	if len(p.Leads) != 1 {
		t.Fatalf("leads: %+v", p.Leads)
	}
	lead, late := p.Leads[0], p.Leads[0].Since.Sub(at(onset))
	if lead.Kind != kind || lead.Service != service || !strings.Contains(lead.Title, says) || late < 0 || late > 45*time.Second || len(lead.TraceIDs) == 0 {
		t.Errorf("%s in %s, %v late: %s", lead.Kind, lead.Service, late, lead.Title)
	}
}

func TestSpansPlaceALead(t *testing.T) {
	for name, c := range map[string]struct {
		trouble
		kind          Kind
		service, says string
	}{
		"own time, and not the callers that wait": {trouble{work: delay("stock")}, KindSlow, "stock", "own work of GET /stock takes 40"},
		"the network to a service":                {trouble{network: delay("price")}, KindSlow, "price", "from cart to price and back"},
		"a caller whose every call waits":         {trouble{network: delay("auth", "cart", "ads")}, KindSlow, "web", "Most of its calls wait"},
		"a database without spans":                {trouble{work: delay("postgresql")}, KindSlow, "postgresql", "called from stock"},
		"the deepest failure":                     {trouble{failing: "price"}, KindError, "price", "GET /price fails"},
		"a failed call that nothing answered":     {trouble{failing: "postgresql"}, KindError, "postgresql", "fails with lock timeout"},
		"one call of two":                         {trouble{quitting: "ads"}, KindDetour, "ads", "end after only one banner"},
		"an early return":                         {trouble{quitting: "cart"}, KindDetour, "cart", "end after stock GET /stock"},
	} {
		t.Run(name, func(t *testing.T) {
			checkOnlyLead(t, newTracedShop(15, from(7, c.trouble)).investigateSpans(t, wholeFile()), c.kind, c.service, c.says, 7)
		})
	}
}

func TestOneSlowInstanceIsNamed(t *testing.T) {
	p := newTracedShop(30, from(7, trouble{work: delay("web-1")})).investigateSpans(t, wholeFile())
	checkOnlyLead(t, p, KindSlow, "web", "of cases", 7)
	if !slices.ContainsFunc(p.Leads[0].SharedFields, func(f SharedField) bool { return f.Value == "web-1" }) {
		t.Errorf("%+v", p.Leads[0].SharedFields)
	}
}

func TestTheLastFewRequestsAreEnough(t *testing.T) {
	times := newLogbook().times(0, 10, 6)
	onset := times[len(times)-3].Sub(at(0)).Minutes()
	p := newTracedShop(6, from(onset, trouble{network: delay("price")})).investigateSpans(t, wholeFile())
	checkOnlyLead(t, p, KindSlow, "price", "takes 40", onset-0.01)
}

func TestAnEarlierBoutNeitherHidesNorOutranksThePresentOne(t *testing.T) {
	for _, earlier := range []string{"price", "auth"} {
		p := newTracedShop(15, func(minute float64, _ int) trouble {
			switch {
			case minute >= 8:
				return trouble{network: delay("price")}
			case minute >= 1.2 && minute < 3.5:
				return trouble{network: delay(earlier)}
			}
			return trouble{}
		}).investigateSpans(t, wholeFile())
		if len(p.Leads) == 0 || p.Leads[0].Service != "price" || p.Leads[0].Since.Before(at(8)) {
			t.Errorf("after a bout in %s: %+v", earlier, p.Leads)
		}
	}
}

func TestChronicTroubleInRequestsIsNoLead(t *testing.T) {
	shop := newTracedShop(30, func(_ float64, request int) trouble {
		return map[int]trouble{3: {failing: "ads"}, 7: {work: delay("stock")}, 11: {quitting: "cart"}}[request*request%23]
	})
	for _, p := range []*Package{shop.investigateSpans(t, wholeFile()), shop.investigate(t, wholeFile())} {
		if len(p.Leads) > 0 || p.Summary.Examined.Requests == 0 {
			t.Errorf("%+v, after %+v", p.Leads, p.Summary.Examined)
		}
	}
}

func TestRequestIDsAlonePlaceALead(t *testing.T) {
	for _, c := range []struct {
		trouble
		kind Kind
		says string
	}{{trouble{work: delay("stock")}, KindSlow, `step after "Began the work`}, {trouble{quitting: "stock"}, KindDetour, `end after "Began the work`}} {
		checkOnlyLead(t, newTracedShop(15, from(7, c.trouble)).investigate(t, wholeFile()), c.kind, "stock", c.says, 7)
	}
}

// Within a second the lines of web always sort after those of cart, which is where the time goes.
func TestWholeSecondsChargeNoWaitToTheLineThatSortsLast(t *testing.T) {
	b := newLogbook()
	for i, start := range b.times(0, 20, 20) {
		id, end := fmt.Sprintf("%032x", i+1), start.Add(20*time.Millisecond)
		if start.After(at(12)) {
			end = start.Add(3 * time.Second)
		}
		b.log(start.Truncate(time.Second), "cart", "info", "Querying the items", "trace_id", id)
		b.log(start.Truncate(time.Second), "web", "info", "Asked for the cart", "trace_id", id)
		b.log(end.Truncate(time.Second), "cart", "info", "Found the items", "trace_id", id)
	}
	if p := b.investigate(t, wholeFile()); len(p.Leads) != 1 || p.Leads[0].Service != "cart" {
		t.Error(p.Document().Markdown())
	}
}

func TestAServiceOutsideTheScopeGetsNoLeadFromSpans(t *testing.T) {
	shop := newTracedShop(15, from(7, trouble{work: delay("ads")}))
	for service, want := range map[string]int{"ads": 1, "web": 1, "stock": 0} {
		request := wholeFile()
		request.Filters.Service = service
		if p := shop.investigateSpans(t, request); len(p.Leads) != want {
			t.Errorf("%s: %+v", service, p.Leads)
		}
	}
}
