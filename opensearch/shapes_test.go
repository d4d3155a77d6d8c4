package opensearch_test

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

// shipper writes documents at random times of both periods, or of the window.
type shipper struct {
	*rand.Rand
	bursts []burst
}

// burst is some documents of one instant, in the order in which they were written.
type burst struct {
	at        time.Time
	documents []map[string]any
}

func newShipper(seed uint64) *shipper { return &shipper{Rand: rand.New(rand.NewPCG(seed, 7))} }

var bothPeriods = logs.Range{From: baseline.From, To: window.To}

func (s *shipper) ship(count int, during logs.Range, documents func(at time.Time, n int) []map[string]any) {
	for range count {
		at := during.From.Add(time.Duration(s.Int64N(during.Length().Milliseconds())) * time.Millisecond)
		s.bursts = append(s.bursts, burst{at, documents(at, 10000+s.IntN(900000))})
	}
}

// record ships documents with fields of their own. The message's verb takes a number.
func (s *shipper) record(count int, during logs.Range, level, service, message string) {
	s.ship(count, during, func(_ time.Time, n int) []map[string]any {
		return []map[string]any{{"level": level, "service": service, "message": numbered(message, n)}}
	})
}

// lines ships a container's output as Fluent Bit does, a document for each line.
func (s *shipper) lines(count int, during logs.Range, container, text string) {
	s.ship(count, during, func(at time.Time, n int) (documents []map[string]any) {
		for line := range strings.SplitSeq(numbered(strings.ReplaceAll(text, "TIME", at.Format("2006-01-02T15:04:05.000Z")), n), "\n") {
			documents = append(documents, map[string]any{"stream": "stdout", "log": line, "kubernetes": map[string]string{"container_name": container, "pod_name": container + "-1"}})
		}
		return documents
	})
}

func numbered(text string, n int) string {
	return strings.NewReplacer("%d", fmt.Sprint(n), "%3", fmt.Sprint(n%1000)).Replace(text)
}

func (s *shipper) bytes() (lines []byte) {
	slices.SortStableFunc(s.bursts, func(a, b burst) int { return a.at.Compare(b.at) })
	for _, b := range s.bursts {
		for _, document := range b.documents {
			document["@timestamp"] = b.at.Format("2006-01-02T15:04:05.000Z")
			line, _ := json.Marshal(document)
			lines = append(append(lines, line...), '\n')
		}
	}
	return lines
}

const javaTrace = "\njava.lang.IllegalStateException: closed\n\tat com.shop.Wallet.charge(Wallet.java:41)\n\tat com.shop.Server.run(Server.java:12)"

// shapes are ways of shipping in which a new error is easy to miss.
var shapes = map[string]func(*shipper){
	"look-alikes": func(s *shipper) {
		failure := "Request %d failed" + javaTrace + "\nCaused by: "
		for message, alike := range map[string]string{
			"Inventory returned HTTP 404 for item %3":         "Inventory returned HTTP 503 for item 404",
			"Replication from primary to standby failed (%d)": "Replication from standby to primary failed (%d)",
			failure + "java.net.SocketTimeoutException":       failure + "java.lang.OutOfMemoryError",
		} {
			s.record(700, bothPeriods, "error", "orders", message)
			s.record(2, window, "error", "orders", alike)
		}
	},
	"numeric levels inside the line": func(s *shipper) {
		s.lines(2500, bothPeriods, "web", `{"level":30,"took":50,"msg":"request completed"}`)
		s.lines(3, window, "web", `{"level":50,"took":30,"msg":"request completed"}`)
	},
	"headers inside the line": func(s *shipper) {
		s.lines(1500, bothPeriods, "web", "TIME  INFO 1 --- [exec-%3] c.s.Orders : Placed order %d")
		s.lines(200, bothPeriods, "web", "TIME  INFO 1 --- [exec-%3] c.s.Orders : Recovered from an error in order %d")
		s.lines(1500, bothPeriods, "web", "TIME ERROR 1 --- [exec-%3] c.s.Orders : Lost order %d")
		s.lines(2, window, "web", "TIME ERROR 1 --- [exec-%3] c.s.Orders : Placed order %d")
		s.lines(2, window, "web", "TIME FATAL 1 --- [exec-%3] c.s.Orders : Lost order %d")
		s.lines(2, window, "web", "TIME ERROR 1 --- [exec-%3] c.s.Orders : No info 1 for order %d")
	},
	"stack traces by the line": func(s *shipper) {
		s.lines(1500, bothPeriods, "web", "TIME INFO Placed order %d")
		s.lines(1300, bothPeriods, "web", "TIME ERROR Request %d failed")
		s.lines(5, window, "web", "TIME ERROR Request %d failed"+javaTrace)
		s.lines(60, bothPeriods, "billing", "TIME ERROR Job %d died\nTraceback (most recent call last):\n  File \"/app/job.py\", line 7, in run\n    settle()\nKeyError: 'total'")
	},
	"a header in the message of a document with a level": func(s *shipper) {
		s.record(1500, bothPeriods, "error", "web", "2026-03-10 10:00:00,123 ERROR [main] com.shop.Orders - Lost order %d")
		s.record(2, window, "error", "web", "2026-03-10 10:00:00,123 ERROR [main] com.shop.Orders - Disk %d is full")
	},
}

func TestShapesAgreeWithFiles(t *testing.T) {
	t.Parallel()
	for name, write := range shapes {
		for mappingName, mapping := range map[string]string{"dynamic": opensearchtest.Dynamic, "ecs": opensearchtest.ECS} {
			t.Run(name+"/"+mappingName, func(t *testing.T) {
				t.Parallel()
				s := newShipper(*firstSeed)
				write(s)
				lines := s.bytes()
				index, file := opensearchtest.Load(t, mapping, lines), fileOf(t, lines)
				want := take(t, file, errorsOf(""))
				for _, cluster := range []logs.Provider{direct(t), asShipped(t, connection(t), opensearch.Options{})} {
					got := agrees(t, cluster, index, want)
					same(t, "partial", false, got.Partial)
				}
				cluster := direct(t)
				listsWhatItCounted(t, cluster, index, want)
				byLevel := func(provider logs.Provider, index string) string {
					return groups(aggregate(t, provider, logs.Aggregation{Query: in(index), GroupBy: "level", Limit: 9}))
				}
				same(t, "levels", byLevel(file, ""), byLevel(cluster, index))
			})
		}
	}
}

func TestACountThatCouldHideAnErrorIsNotComplete(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	s.record(1500, bothPeriods, "error", "orders", "Replication from primary to standby failed (%d)")
	index := opensearchtest.Load(t, opensearchtest.ECS, s.bytes())
	census := take(t, reluctant(t), errorsOf(index))
	caveats(t, census.Coverage, true, "look_alikes")
	same(t, "accuracy", logs.Matched, busiest(census).Accuracy)
}

func TestStackTracesTooManyToJoinAreNotComplete(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	s.lines(400, window, "web", "TIME ERROR Request %d failed"+javaTrace)
	page := search(t, reluctant(t), in(opensearchtest.Load(t, opensearchtest.Dynamic, s.bytes())))
	caveats(t, page.Coverage, true, "stack_lines")

	s = newShipper(*firstSeed)
	s.record(1300, window, "error", "web", "Traceback (most recent call last):\n  File \"/app/job.py\", line 7, in run\nKeyError: %d")
	caveats(t, search(t, reluctant(t), in(opensearchtest.Load(t, opensearchtest.Dynamic, s.bytes()))).Coverage, false)
}

func TestAFieldInTheDocumentAndInsideItsLine(t *testing.T) {
	t.Parallel()
	lines := documents(`"status":401,"log":"{\"level\":\"warn\",\"msg\":\"denied\",\"status\":401}"`, `"log":"{\"level\":\"warn\",\"msg\":\"gone\",\"status\":401}"`)
	index, cluster := add(t, opensearchtest.Name(), opensearchtest.Dynamic, lines), direct(t)
	events := listing(t, cluster, in(index, logs.Equals{Field: "status", Value: "401"}))
	same(t, "events", 2, len(events))
	same(t, "the value", logs.Value{Text: "401", Literal: true}, events[1].Fields["status"])
	same(t, "groups", "401=2", groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: "status", Limit: 9})))
}

func TestARoleNamedExplicitly(t *testing.T) {
	t.Parallel()
	lines := documents(
		`"level":"info","message":"done","method":"GET","route":"/a/{id}","status":401,"host":"cart-1"`,
		`"level":"info","message":"done","method":"PUT","route":"/a/{id}","status":200,"host":"cart-2"`,
		`"message":"10.0.0.1 - - [10/Mar/2026:10:00:02 +0000] \"GET /b/7 HTTP/1.1\" 401 12 \"-\" \"curl\"","host":"cart-1"`,
	)
	index, cluster, file := add(t, opensearchtest.Name(), opensearchtest.Dynamic, lines), direct(t), fileOf(t, lines)
	for _, name := range []string{"role.route", "role.status", "role.instance"} {
		want := aggregate(t, file, logs.Aggregation{Query: in(""), GroupBy: name, Limit: 9})
		same(t, name, groups(want), groups(aggregate(t, cluster, logs.Aggregation{Query: in(index), GroupBy: name, Limit: 9})))
		page := search(t, cluster, in(index, logs.Equals{Field: name, Value: want.Groups[0].Key}))
		same(t, name+"="+want.Groups[0].Key, want.Groups[0].Count, page.Total)
		caveats(t, page.Coverage, false)
	}
}

func TestDurationsMappedAndInText(t *testing.T) {
	t.Parallel()
	s := newShipper(*firstSeed)
	s.record(1500, window, "info", "search", "Answered query %d in %3ms")
	s.ship(1500, window, func(_ time.Time, n int) []map[string]any {
		return []map[string]any{{"level": "info", "service": "api", "message": "done", "event.duration": n % 1000 * 1_000_000}}
	})
	lines := s.bytes()
	index, file := opensearchtest.Load(t, opensearchtest.ECS, lines), fileOf(t, lines)
	slow := logs.Compare{Field: "durationMs", Op: logs.AtLeast, Value: "900"}
	same(t, "slow events", search(t, file, in("", slow)).Total, search(t, direct(t), in(index, slow)).Total)
	both := logs.Aggregation{Query: in(""), GroupBy: "service", Limit: 2, Metric: logs.P99, MetricField: "durationMs"}
	inFile := aggregate(t, file, both)
	both.Index = index
	merging := direct(t)
	merging.Budget().Checked = 2000
	merged := aggregate(t, merging, both)
	for _, values := range [][2]float64{{*inFile.Value, *merged.Value}, {*inFile.Groups[0].Value, *merged.Groups[0].Value}} {
		if math.Abs(values[1]/values[0]-1) > 0.02 {
			t.Errorf("a p99 of %v is %v when merged", values[0], values[1])
		}
	}
	for service, warnings := range map[string][]string{"api": nil, "search": {"sampled"}} {
		request := logs.Aggregation{Query: in("", logs.Equals{Field: "service", Value: service}), Metric: logs.P90, MetricField: "durationMs"}
		want := aggregate(t, file, request)
		request.Index = index
		got := aggregate(t, direct(t), request)
		caveats(t, got.Coverage, warnings != nil, warnings...)
		if got.Total != want.Total || math.Abs(*got.Value / *want.Value - 1) > 0.05 {
			t.Errorf("%s: the p90 of %d events is %v, and in a file that of %d is %v", service, got.Total, *got.Value, want.Total, *want.Value)
		}
	}
}
