package opensearch_test

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/logs/logstest"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

var (
	firstSeed = flag.Uint64("census.seed", 1, "the seed of the first incident that is compared with the file provider")
	exclusive = flag.Bool("exclusive", false, "nothing else uses the server, so its settings may be changed")
)

func errorsOf(index string) logs.CensusRequest {
	return logs.CensusRequest{Query: in(index), Baseline: &baseline, Level: logs.Error, Background: true}
}

func fileOf(t *testing.T, lines []byte) logs.Provider {
	t.Helper()
	path := filepath.Join(t.TempDir(), "events.ndjson")
	if err := os.WriteFile(path, lines, 0o600); err != nil {
		t.Fatal(err)
	}
	provider, err := logfile.New(logfile.Options{Paths: []string{path}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { provider.Close() })
	return provider
}

func summary(patterns []*logs.Pattern, edges bool) map[string]map[string][2]logstest.Tallied {
	byTemplate := map[string]map[string][2]logstest.Tallied{}
	for _, p := range patterns {
		byTemplate[fmt.Sprint(p.Level, " ", p.Template)] = logstest.Summarise(p.Services, window, baseline, edges)
	}
	return byTemplate
}

// agrees checks a cluster's census against that of a file with the same events.
func agrees(t *testing.T, cluster logs.Provider, index string, want *logs.Census) *logs.Census {
	t.Helper()
	got := take(t, cluster, errorsOf(index))
	same(t, "patterns", summary(want.Patterns, true), summary(got.Patterns, true))
	same(t, "background", summary(want.Background, false), summary(got.Background, false))
	same(t, "traffic", logstest.Summarise(want.Traffic, window, baseline, false), logstest.Summarise(got.Traffic, window, baseline, false))
	request := errorsOf(index)
	request.Background = false
	same(t, "traffic without the background", logstest.Summarise(want.Traffic, window, baseline, false), logstest.Summarise(take(t, cluster, request).Traffic, window, baseline, false))
	same(t, "unassigned", int64(0), got.Unassigned.Window.Count+got.Unassigned.Baseline.Count)
	for _, p := range got.Patterns {
		if p.Accuracy == logs.Estimated {
			t.Errorf("%q is estimated", p.Template)
		}
	}
	return got
}

func inWindow(census *logs.Census) []*logs.Pattern {
	return slices.DeleteFunc(slices.Clone(census.Patterns), func(p *logs.Pattern) bool { return p.Total().Window.Count == 0 })
}

func busiest(census *logs.Census) *logs.Pattern {
	return slices.MaxFunc(census.Patterns, func(a, b *logs.Pattern) int { return int(a.Total().Window.Count - b.Total().Window.Count) })
}

func listsWhatItCounted(t *testing.T, cluster logs.Provider, index string, census *logs.Census) {
	t.Helper()
	for _, p := range inWindow(census) {
		page := search(t, cluster, in(index, isError, logs.Matches{Template: p.Template}))
		same(t, "total of "+p.Template.String(), p.Total().Window.Count, page.Total)
		if at := slices.IndexFunc(page.Events, func(e logs.Event) bool { return !p.Template.Match([]byte(e.Text())) }); at >= 0 {
			t.Errorf("%q lists %q", p.Template, page.Events[at].Text())
		}
	}
}

func describesItsPatterns(t *testing.T, census *logs.Census) {
	t.Helper()
	patterns := inWindow(census)
	descriptions, err := census.Describe(t.Context(), patterns, true)
	if err != nil {
		t.Fatal(err)
	}
	for i, d := range descriptions {
		total := patterns[i].Total()
		if first, _ := total.Window.Span(); !d.First.Time.Equal(first) || !patterns[i].Template.Match([]byte(d.First.Text())) || d.First.TraceID == "" {
			t.Errorf("%q starts at %s, not with %+v", patterns[i].Template, first, d.First)
		}
		if patterns[i] == busiest(census) && (d.Inside.Events < 20 || d.Outside.Events < 40 ||
			d.Inside.Values["version"]["v2"] != d.Inside.Events || d.Outside.Values["version"]["v2"] > d.Outside.Events/10) {
			t.Errorf("the profiles are %v inside and %v outside", d.Inside, d.Outside)
		}
	}
}

func TestCensusAgreesWithFiles(t *testing.T) {
	t.Parallel()
	shortKeywords := `{"dynamic_templates":[{"strings":{"match_mapping_type":"string","mapping":{"type":"keyword","ignore_above":100}}}],
		"properties":{"error.stack_trace":{"type":"wildcard"}}}`
	for i, c := range []struct {
		name     string
		mappings []string
		// accuracy is that of the busiest pattern, and caveats are those of a count that could hide an event.
		accuracy logs.Accuracy
		caveats  []string
	}{
		{"text with a keyword", []string{opensearchtest.Dynamic}, logs.Exact, nil},
		{"match_only_text", []string{opensearchtest.ECS}, logs.Matched, []string{"look_alikes"}},
		{"keyword with ignore_above", []string{shortKeywords}, logs.Matched, []string{"look_alikes"}},
		{"mappings that differ", append(slices.Repeat([]string{opensearchtest.ECS}, 14), opensearchtest.Dynamic), logs.Matched, []string{"look_alikes"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			lines := ecsLines(incident(*firstSeed + uint64(i)))
			index, cluster := spread(t, c.mappings, lines)+"*", reluctant(t)
			got := agrees(t, cluster, index, take(t, fileOf(t, lines), errorsOf("")))
			caveats(t, got.Coverage, c.caveats != nil, c.caveats...)
			if _, fit := busiest(got).Template.Regexp(); fit == pattern.Superset {
				c.accuracy = logs.Matched
			}
			same(t, "accuracy of "+busiest(got).Template.String(), c.accuracy, busiest(got).Accuracy)
			if got.Scanned > 3500 {
				t.Errorf("%d events were read", got.Scanned)
			}
			listsWhatItCounted(t, cluster, index, got)
			describesItsPatterns(t, got)
			again := take(t, reluctant(t), errorsOf(index))
			same(t, "a second census", []any{got.Cost, got.Scanned, summary(got.Patterns, true)}, []any{again.Cost, again.Scanned, summary(again.Patterns, true)})
		})
	}
}

// refusingExpensive gives the URL of a cluster with expensive queries off. That setting is the
// whole server's, so unless the server is ours alone a proxy repeats the refusal that it gave.
func refusingExpensive(t *testing.T) string {
	t.Helper()
	if *exclusive {
		allow := func(value string) {
			opensearchtest.Do(t, http.MethodPut, "/_cluster/settings", `{"transient":{"search.allow_expensive_queries":`+value+`}}`)
		}
		allow("false")
		t.Cleanup(func() { allow("null") })
		return opensearchtest.URL(t)
	}
	const refusal = `{"error":{"root_cause":[{"type":"exception","reason":"[regexp] queries cannot be executed when 'search.allow_expensive_queries' is set to false."}],
		"type":"search_phase_execution_exception","reason":"all shards failed"},"status":400}`
	return opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if body := bodyOf(r); strings.Contains(body, `"regexp"`) || strings.Contains(body, `"wildcard"`) {
			answer(w, http.StatusBadRequest, refusal)
			return
		}
		server.ServeHTTP(w, r)
	}).URL
}

func bodyOf(r *http.Request) string {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	return string(body)
}

func answer(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, body)
}

// It is not parallel, so no other test of this package meets the setting.
func TestCensusUnderRestrictions(t *testing.T) {
	events := incident(*firstSeed + 10)
	lines := ecsLines(events)
	index := opensearchtest.Load(t, opensearchtest.Dynamic, lines)
	want := take(t, fileOf(t, lines), errorsOf(""))

	t.Run("expensive queries off", func(t *testing.T) {
		cluster := at(t, refusingExpensive(t))
		got := agrees(t, cluster, index, want)
		same(t, "accuracy", logs.Exact, busiest(got).Accuracy)
		same(t, "listed", busiest(got).Total().Window.Count, search(t, cluster, in(index, isError, logs.Matches{Template: busiest(got).Template})).Total)
		page := search(t, cluster, in(index, logs.Text{Phrase: "http 503"}))
		same(t, "found", search(t, fileOf(t, lines), in("", logs.Text{Phrase: "HTTP 503"})).Total, page.Total)
		caveats(t, page.Coverage, false, "whole_words_only")
		_, err := cluster.RawSearch(t.Context(), logs.RawSearch{Query: in(index), Clause: []byte(`{"wildcard":{"message":"*a*"}}`)})
		fails(t, err, "query_rejected", "expensive queries turned off")
	})

	t.Run("a gentle load that is reported", func(t *testing.T) {
		var open, most atomic.Int64
		proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
			now := open.Add(1)
			for before := most.Load(); now > before && !most.CompareAndSwap(before, now); {
				before = most.Load()
			}
			time.Sleep(10 * time.Millisecond)
			open.Add(-1) // before the answer, which frees the client's slot
			server.ServeHTTP(w, r)
		})
		cluster := at(t, proxy.URL)
		got := take(t, cluster, errorsOf(index))
		same(t, "searches", len(proxy.Requests())-3, got.Cost.Requests) // the first three find the fields
		if got.Cost.Bytes == 0 || got.Cost.Bytes > int64(len(lines))*2 || got.Cost.Requests > 16 {
			t.Errorf("the census cost %+v for %d bytes of events", got.Cost, len(lines))
		}
		var others sync.WaitGroup
		for range 12 {
			others.Go(func() { search(t, cluster, in(index)) })
		}
		others.Wait()
		if most.Load() > 4 {
			t.Errorf("%d requests were open at once", most.Load())
		}
	})

	t.Run("an event arrives between requests", func(t *testing.T) {
		var once sync.Once
		proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
			if strings.Contains(bodyOf(r), `"other_bucket":true`) {
				once.Do(func() {
					opensearchtest.Append(t, index, documents(`"log.level":"ERROR","message":"Charging out of the blue"`))
				})
			}
			server.ServeHTTP(w, r)
		})
		got := take(t, at(t, proxy.URL), errorsOf(index))
		same(t, "patterns", summary(want.Patterns, true), summary(got.Patterns, true))
		same(t, "unassigned", int64(1), got.Unassigned.Window.Count)
		caveats(t, got.Coverage, false, "late_events")
	})
}

// Times in whole seconds put hundreds of events at a pattern's first instant, and
// a shipper's labels can make a profile's sample larger than one reply may be.
func TestDescribingTiedAndWideEvents(t *testing.T) {
	t.Parallel()
	var lines []byte
	for i := range 2100 {
		lines = fmt.Appendf(lines, `{"@timestamp":%q,"level":"error","trace_id":"t%d","version":"v%d","message":"%s order %d"}`+"\n",
			ten.Add(time.Duration(i/140)*time.Second).Format(time.RFC3339), i, 2-min(i%3/2, 1), []string{"Lost", "Lost", "Rejected the"}[i%3], 10000+i)
	}
	var tooWide atomic.Bool
	lines = append(lines, bytes.Repeat(documents(`"level":"info","version":"v1","message":"Fine"`), 300)...)
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if stageOf(r) == "profiles" && tooWide.Swap(false) {
			faults()["oversized"].serve(w, r)
			return
		}
		server.ServeHTTP(w, r)
	})
	census := take(t, at(t, proxy.URL), errorsOf(opensearchtest.Load(t, opensearchtest.Dynamic, lines)))
	describesItsPatterns(t, census)
	tooWide.Store(true)
	if described, err := census.Describe(t.Context(), census.Patterns, true); err != nil || described[0].Outside.Events == 0 || tooWide.Load() {
		t.Errorf("got %+v, %v", described, err)
	}
}

// Each of these makes a regexp on the keyword, or an aggregation, say less than it seems to.
func TestCensusDoesNotOverstate(t *testing.T) {
	t.Parallel()
	const count = 2100
	flood := func(member string) (lines []byte) {
		for i := range count {
			at := ten.Add(time.Duration(i)*300*time.Millisecond + 123456789).Format(time.RFC3339Nano)
			lines = fmt.Appendf(lines, `{"@timestamp":%q,"level":"error",%s}`+"\n", at, fmt.Sprintf(member, 10000+i))
		}
		return lines
	}
	t.Run("a keyword that folds case, and nanoseconds", func(t *testing.T) {
		t.Parallel()
		mapping := properties(`"@timestamp":{"type":"date_nanos"},"message":{"type":"keyword","normalizer":"lowercase"}`)
		index := opensearchtest.Load(t, mapping, flood(`"message":"lost order %d"`))
		same(t, "accuracy of what can be read", logs.Exact, busiest(take(t, direct(t), errorsOf(index))).Accuracy)
		census := take(t, reluctant(t), errorsOf(index))
		caveats(t, census.Coverage, true, "look_alikes")
		total := busiest(census).Total()
		first, last := total.Window.Span()
		same(t, "accuracy", logs.Matched, busiest(census).Accuracy)
		same(t, "span", []time.Time{ten.Add(123456789), ten.Add((count-1)*300*time.Millisecond + 123456789)}, []time.Time{first, last})
	})
	t.Run("several messages and services in one event", func(t *testing.T) {
		t.Parallel()
		lines := append(flood(`"service":["shop","web"],"message":"Lost order %d"`), documents(`"level":"error","message":["Lost order 12345","and more"]`)...)
		census := take(t, direct(t), errorsOf(opensearchtest.Load(t, opensearchtest.Keywords, lines)))
		counted := int64(0)
		for _, p := range census.Patterns {
			counted += p.Total().Window.Count
		}
		same(t, "events", int64(count+1), counted)
		if p := busiest(census); p.Accuracy == logs.Exact && p.Total().Window.Count != count {
			t.Errorf("%d is called exact", p.Total().Window.Count)
		}
		caveats(t, census.Coverage, false, "service_not_groupable")
	})
	t.Run("look-alikes that differ by punctuation or a code", func(t *testing.T) {
		t.Parallel()
		lines := append(flood(`"message":"Lost order %d today"`), documents(`"level":"error","message":"Lost order 12345 today?"`, `"level":"error","message":"E17 Lost order 12345 today"`)...)
		p := busiest(take(t, direct(t), errorsOf(opensearchtest.Load(t, properties(`"message":{"type":"text"}`), lines))))
		same(t, "the flood", []any{int64(count), logs.Exact}, []any{p.Total().Window.Count, p.Accuracy})
	})
}

// A regexp that the server read in another way than Go would leave its whole flood to be read.
func TestTheServerMatchesEachKindOfSlot(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	for _, message := range []string{"Lease token=a%d was lost", "Cookie sid:ab%dcdef has no owner", "Cannot fetch https://example.com/v1/%d?page=2 today"} {
		s.record(1300, window, "error", "shop", message)
	}
	census := take(t, reluctant(t), errorsOf(opensearchtest.Load(t, opensearchtest.Dynamic, s.bytes())))
	caveats(t, census.Coverage, false)
	same(t, "patterns, and events read", []int64{3, 1000}, []int64{int64(len(census.Patterns)), census.Scanned})
}

func TestTheSameWordsInAnotherOrder(t *testing.T) {
	t.Parallel()
	event := func(message string) []byte {
		return documents(fmt.Sprintf(`"level":"error","text":%q,"docs":%[1]q,"only":%[1]q`, message))
	}
	index := add(t, opensearchtest.Name(), properties(`"text":{"type":"text"},"docs":{"type":"text","index_options":"docs"},"only":{"type":"match_only_text"}`),
		append(bytes.Repeat(event("Primary cannot reach replica"), 1500), event("Replica cannot reach primary")...))
	census := func(connect func(testing.TB, safehttp.Options, opensearch.Options) *opensearch.Provider, field string) *logs.Census {
		cluster := connect(t, safehttp.Options{BaseURL: opensearchtest.URL(t)}, opensearch.Options{Profile: logs.Profile{logs.RoleMessage: field}})
		return take(t, cluster, logs.CensusRequest{Query: in(index), Level: logs.Error})
	}
	read := census(asShipped, "only")
	same(t, "by reading", []any{2, int64(1500), logs.Exact}, []any{len(read.Patterns), busiest(read).Total().Window.Count, busiest(read).Accuracy})
	byWords := func(t testing.TB, connection safehttp.Options, options opensearch.Options) *opensearch.Provider {
		cluster := connect(t, connection, options)
		cluster.Budget().Most = cluster.Budget().Few
		return cluster
	}
	phrased := census(byWords, "text")
	caveats(t, phrased.Coverage, true, "look_alikes")
	same(t, "by phrases", summary(read.Patterns, true), summary(phrased.Patterns, true))
	if phrased.Scanned > 1100 {
		t.Errorf("%d events were read", phrased.Scanned)
	}
	same(t, "without positions", summary(read.Patterns, true), summary(census(connect, "docs").Patterns, true))
}
