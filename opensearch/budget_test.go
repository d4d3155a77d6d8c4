package opensearch_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// longTail ships steady errors from 400 statements whose frequencies fall as 1/rank.
func longTail(s *shipper, events int, during logs.Range) {
	verbs, nouns := strings.Fields("load save update delete create fetch parse send open close"), strings.Fields("order invoice payment session account cart ticket report")
	causes := []string{"connection reset", "deadline exceeded", "not found", "permission denied", "queue is full"}
	zipf := rand.NewZipf(s.Rand, 1.01, 1, 399)
	for range events {
		n := int(zipf.Uint64()) * 7 % 400
		s.record(1, during, "error", "svc-"+nouns[n%2], fmt.Sprintf("Failed to %s %s %%d: %s", verbs[n/40], nouns[n%8], causes[n/8%5]))
	}
}

func TestPastTheBudget(t *testing.T) {
	t.Parallel()
	week := logs.Range{From: ten, To: ten.Add(7 * 24 * time.Hour)}
	lastDay := logs.Range{From: week.To.Add(-24 * time.Hour), To: week.To.Add(-23 * time.Hour)}
	s := newShipper(*firstSeed)
	longTail(s, 9000, logs.Range{From: ten.Add(-week.Length()), To: week.To})
	steady := s.bytes()
	s.bursts = nil
	s.record(12, lastDay, "error", "svc-order", "Disk quota exhausted on volume %d")
	s.record(9, logs.Range{From: lastDay.From.Add(12 * time.Hour), To: lastDay.To.Add(12 * time.Hour)}, "fatal", "ledger", "Failed to load order %d: not found")
	later := s.bytes()
	for name, mapping := range map[string]string{"dynamic": opensearchtest.Dynamic, "ecs": opensearchtest.ECS} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			index := opensearchtest.Load(t, mapping, steady)
			run := func() *investigate.Package {
				found, err := investigate.Run(t.Context(), reluctant(t), investigate.Request{Query: in(index).During(week), Level: logs.Warn})
				if err != nil {
					t.Fatal(err)
				}
				return found
			}
			if calm := run(); len(calm.Leads) > 0 || calm.Summary.Complete {
				t.Errorf("a steady week is complete=%v, with the leads %+v", calm.Summary.Complete, calm.Leads)
			}

			opensearchtest.Append(t, index, later)
			if found := run(); !slices.ContainsFunc(found.Leads, func(lead investigate.Lead) bool { return strings.Contains(lead.Title, "quota exhausted") }) {
				t.Errorf("the leads are %+v", found.Leads)
			}
			request := logs.CensusRequest{Query: in(index).During(week), Baseline: &logs.Range{From: ten.Add(-week.Length()), To: ten}, Level: logs.Error}
			got := take(t, reluctant(t), request)
			caveats(t, got.Coverage, true, "budget")
			request.Index = ""
			countsTruly(t, got, take(t, fileOf(t, slices.Concat(steady, later)), request))
		})
	}
}

// countsTruly checks that each count that a census gives is the true one, and that no event is lost.
func countsTruly(t *testing.T, got, want *logs.Census) {
	t.Helper()
	counts := func(census *logs.Census) (byRow map[string][2]int64, total int64) {
		byRow, total = map[string][2]int64{}, census.Unassigned.Window.Count+census.Unassigned.Baseline.Count
		for _, p := range census.Patterns {
			for _, s := range p.Services {
				byRow[fmt.Sprint(p.Template, " in ", s.Service, " at ", s.Level)] = [2]int64{s.Window.Count, s.Baseline.Count}
				total += s.Window.Count + s.Baseline.Count
			}
		}
		return byRow, total
	}
	rows, total := counts(got)
	truth, all := counts(want)
	same(t, "events", all, total)
	for row, count := range rows {
		same(t, row, truth[row], count)
	}
	same(t, "a small new error in a large service", [2]int64{12, 0}, rows["Disk quota exhausted on volume <num> in svc-order at error"])
	same(t, "known words at the worst level", [2]int64{9, 0}, rows["Failed to load order <num>: not found in ledger at fatal"])
}

func TestASampleOfALargeWindow(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	s.ship(1500, bothPeriods, func(time.Time, int) []map[string]any {
		trace := fmt.Sprintf("%016x%016x", s.Uint64(), s.Uint64())
		return []map[string]any{
			{"level": "info", "service": "gateway", "trace_id": trace, "message": "Routed"}, {"level": "info", "service": "cart", "trace_id": trace, "message": "Priced in 12ms"},
		}
	})
	s.record(40, bothPeriods, "warn", "mailer", "Deferred mail %d")
	request := errorsOf(opensearchtest.Load(t, opensearchtest.ECS, s.bytes()))
	request.Sample = true
	sample := take(t, direct(t), request).Sample
	drawn := map[string]float64{}
	for _, line := range sample.Lines {
		if drawn[line.Service] += 1 / sample.Share(line.Service); line.Pattern == nil || line.Service == "cart" && line.Duration != 12*time.Millisecond {
			t.Fatalf("a line is %+v", line)
		}
	}
	if drawn["mailer"] != 40 || sample.Share("cart") == 1 || drawn["cart"] < 1200 || drawn["cart"] > 1800 {
		t.Errorf("the lines stand for %v at the shares %v", drawn, sample.Shares)
	}
	if requests := float64(len(sample.Requests)) / sample.RequestShare; sample.RequestShare == 1 || requests < 1200 || requests > 1800 {
		t.Errorf("%d requests at a share of %v", len(sample.Requests), sample.RequestShare)
	}
	for _, r := range sample.Requests {
		same(t, "lines of "+r.TraceID, 2, len(r.Lines))
	}
	line := &sample.Requests[0].Lines[1]
	if events, err := sample.Read(t.Context(), []*logs.Line{line}); err != nil || events[0].TraceID != line.TraceID || events[0].Service != line.Service {
		t.Errorf("%+v is read as %+v, %v", line, events, err)
	}
	same(t, "a second sample", len(sample.Lines), len(take(t, direct(t), request).Sample.Lines))
}

// The server counts the matches in one index, and those in the other are read.
func TestAnEvenSampleOfCountedAndReadEvents(t *testing.T) {
	t.Parallel()
	name := opensearchtest.Name()
	for index, events := range map[string]int{opensearchtest.Dynamic: 900, opensearchtest.TextOnly: 300} {
		s := newShipper(*firstSeed)
		s.record(events, window, "error", "shop", fmt.Sprint("One of ", events))
		s.record(100, window, "error", "shop-two", "Another")
		add(t, fmt.Sprint(name, "-", events), index, s.bytes())
	}
	for size, want := range map[int]map[string]int{100: {"One of 900": 75, "One of 300": 25}, 2000: {"One of 900": 900, "One of 300": 300}} {
		page, err := direct(t).Sample(t.Context(), in(name+"-*", logs.Equals{Field: "service", Value: "shop"}), size)
		if err != nil {
			t.Fatal(err)
		}
		got := map[string]int{}
		for _, event := range page.Events {
			got[event.Message]++
		}
		same(t, "sample and total", []any{want, int64(1200)}, []any{got, page.Total})
	}
}

func TestRequestsAreSampledByAnIDInsideTheLine(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	for range 800 {
		line := fmt.Sprintf(`{"level":"info","msg":"Routed","trace_id":"%016x%016x","span_id":"%016x"}`, s.Uint64(), s.Uint64(), s.Uint64())
		s.lines(2, bothPeriods, "web", line)
	}
	request := errorsOf(opensearchtest.Load(t, opensearchtest.Dynamic, s.bytes()))
	request.Sample = true
	sample := take(t, direct(t), request).Sample
	if requests := float64(len(sample.Requests)) / sample.RequestShare; sample.RequestShare == 1 || requests < 600 || requests > 1000 {
		t.Errorf("%d requests at a share of %v", len(sample.Requests), sample.RequestShare)
	}
	for _, r := range sample.Requests {
		same(t, "lines of "+r.TraceID, 2, len(r.Lines))
	}
}

// Each rare event has the template of the flood and the words of the phrase, and differs
// from the flood in having the phrase. They arrive after the sample, so that none can be in it.
func TestAPhraseIsNotDecidedByTheSampledEventsOfATemplate(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	s.record(1500, window, "error", "shop", "Gave up on order 9%d at depot 5")
	literal := logs.Text{Phrase: "GAVE UP ON"}
	for _, c := range []struct {
		filter logs.Filter
		rare   string
		// byServer is set where the flood must be counted without being read.
		byServer bool
		total    int64
	}{
		{logs.Text{Phrase: "order 5"}, "Gave up on order 51234 at depot 5", false, 1},
		{logs.Text{Phrase: "order 9"}, "Gave up on order 51234 at depot 9", true, 1500},
		{logs.Any{literal, logs.Text{Phrase: "lost parcel"}}, "Gave up  on order 91234 at depot 5", true, 1500},
		{logs.Not{Filter: literal}, "Gave up  on order 91234 at depot 5", true, 1},
	} {
		index := opensearchtest.Load(t, opensearchtest.Dynamic, s.bytes())
		var once sync.Once
		cluster := at(t, opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
			stage, reply := stageOf(r), httptest.NewRecorder()
			if server.ServeHTTP(reply, r); stage == "sample" {
				once.Do(func() {
					opensearchtest.Append(t, index, documents(fmt.Sprintf(`"level":"error","message":%q`, c.rare)))
				})
			}
			answer(w, reply.Code, reply.Body.String())
		}).URL)
		if c.byServer {
			cluster.Budget().Most = cluster.Budget().Few
		}
		page := search(t, cluster, in(index, c.filter))
		same(t, fmt.Sprint("total of ", c.filter), c.total, page.Total)
		caveats(t, page.Coverage, false)
	}
}

func TestALoweredResultWindow(t *testing.T) {
	t.Parallel()
	lines := ecsLines(incident(*firstSeed))
	index, file := opensearchtest.Name(), fileOf(t, lines)
	half := bytes.IndexByte(lines[len(lines)/2:], '\n') + len(lines)/2
	for i, window := range []int{10_000, 300} { // only some shards refuse
		opensearchtest.Create(t, fmt.Sprint(index, "-", i), opensearchtest.Dynamic, `"number_of_shards":2`, fmt.Sprint(`"max_result_window":`, window))
		opensearchtest.Append(t, fmt.Sprint(index, "-", i), [][]byte{lines[:half], lines[half:]}[i])
	}
	want := take(t, file, errorsOf(""))
	for _, cluster := range []logs.Provider{direct(t), asShipped(t, connection(t), opensearch.Options{})} {
		got := agrees(t, cluster, index+"-*", want)
		caveats(t, got.Coverage, false)
		describesItsPatterns(t, got)
	}
	page, err := direct(t).Search(t.Context(), logs.Search{Query: in(index + "-*"), Limit: 1000})
	if err != nil || len(page.Events) != 1000 || page.NextCursor == "" {
		t.Errorf("got %+v, %v", page, err)
	}

	opensearchtest.Do(t, http.MethodPut, "/"+index+"-1/_settings", `{"index.max_result_window":20}`)
	_, err = direct(t).Census(t.Context(), errorsOf(index+"-1"))
	fails(t, err, "query_rejected", "too few hits")
}

func TestAQueryTooLargeForTheServerIsPutAnotherWay(t *testing.T) {
	t.Parallel()
	lines := ecsLines(incident(*firstSeed))
	index, file := opensearchtest.Load(t, opensearchtest.Dynamic, lines), fileOf(t, lines)

	var phrases logs.Any
	for i := range 400 {
		phrases = append(phrases, logs.Text{Phrase: fmt.Sprint("for order 5", i)})
	}
	page := search(t, direct(t), in(index, phrases))
	same(t, fmt.Sprint("a filter of more clauses than the server takes, with the warnings ", page.Warnings), search(t, file, in("", phrases)).Total, page.Total)

	var refused atomic.Int64
	strict := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if strings.Count(bodyOf(r), `"regexp"`) > 4 {
			refused.Add(1)
			answer(w, http.StatusBadRequest, `{"error":{"type":"too_many_nested_clauses","reason":"Query contains too many nested clauses; maxClauseCount is set to 16"}}`)
			return
		}
		server.ServeHTTP(w, r)
	})
	got := take(t, at(t, strict.URL), errorsOf(index))
	same(t, "patterns under a low limit", summary(take(t, file, errorsOf("")).Patterns, true), summary(got.Patterns, true))
	same(t, "refused", true, refused.Load() > 0)
}
