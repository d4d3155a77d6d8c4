package logfile

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// incident writes events that are out of order and share times, as JSON or as
// text with stack traces. Every event of one pattern has version 2.
func incident(events int, text bool) string {
	rng := rand.New(rand.NewPCG(1, 2))
	var out strings.Builder
	for i := range events {
		at := epoch.Add(time.Duration(i/2*100+rng.IntN(3)*500) * time.Millisecond)
		service, trace := []string{"cart", "payment-api", "db"}[rng.IntN(3)], fmt.Sprintf("%032x", count.TraceHash(fmt.Sprint(i/3)))
		level, version, message := "INFO", 1, fmt.Sprintf("Served order %d in %dms", rng.IntN(1e6), rng.IntN(900))
		switch u := rng.IntN(10); {
		case u < 2 && i > events/2:
			level, version, message = "ERROR", 2, fmt.Sprintf("Connection refused to 10.0.%d.%d:6379", rng.IntN(250), rng.IntN(250))
		case u == 2:
			level, message = "WARN", fmt.Sprintf("Slow query took %dms", rng.IntN(9000))
		}
		if !text {
			fmt.Fprintf(&out, `{"@timestamp":%q,"log":{"level":%q},"service":{"name":%q,"version":"%d"},"took":%g,"trace":{"id":%q},"message":%q}`+"\n",
				at.Format("2006-01-02T15:04:05.000Z"), level, service, version, rng.Float64()*1e3, trace, message)
			continue
		}
		fmt.Fprintf(&out, "%s %s [worker-%d] [%s] com.example.Shop: %s\n", at.Format("2006-01-02 15:04:05,000"), level, version, trace, message)
		if level == "ERROR" {
			out.WriteString("java.net.ConnectException: refused\n" + strings.Repeat("\tat com.example.Pool.get(Pool.java:7)\n", 3+rng.IntN(30)))
		}
	}
	return out.String()
}

// answers asks one of everything, so that later calls use what earlier ones remembered.
func answers(t testing.TB, p *Provider) (all []any) {
	ctx := t.Context()
	window := logs.Query{Range: logs.Range{From: epoch.Add(time.Minute), To: epoch.Add(2 * time.Minute)}}
	census := must(p.Census(ctx, logs.CensusRequest{Query: window, Baseline: &logs.Range{From: epoch, To: window.Range.From}, Level: logs.Warn, Background: true, Sample: true}))
	descriptions := must(census.Describe(ctx, census.Patterns, true))
	all = append(all, census.Coverage, census.Traffic, descriptions)
	var lines []*logs.Line
	for i := 0; i < len(census.Sample.Lines); i += 50 {
		lines = append(lines, &census.Sample.Lines[i])
	}
	for i, event := range must(census.Sample.Read(ctx, lines)) {
		if line := lines[i]; !line.Pattern.Template.Match([]byte(event.Text())) || event.Time.UnixNano() != line.Time {
			t.Errorf("%+v was sampled as %+v", event, line)
		}
		all = append(all, event)
	}
	all = append(all, len(census.Sample.Lines), len(census.Sample.Requests))
	for _, found := range append(census.Patterns, census.Background...) {
		page := must(p.Search(ctx, logs.Search{Query: window.With(logs.Matches{Template: found.Template}), Limit: 3}))
		if total := found.Total(); page.Total != total.Window.Count {
			t.Errorf("%s counts %d and lists %d", found.Template, total.Window.Count, page.Total)
		}
		all = append(all, found.Template.String(), found.Services, page)
	}
	trace := must(p.Search(ctx, logs.Search{Query: logs.Query{Filter: logs.Any{logs.Equals{Field: "traceId", Value: descriptions[0].First.TraceID}}}, Limit: 9}))
	must(p.Messages(ctx, window, bytes.Clone, func(message []byte) error {
		all = append(all, string(message))
		return nil
	}))
	newest := must(p.Search(ctx, logs.Search{Limit: 7}))
	return append(all, trace, newest,
		must(p.Search(ctx, logs.Search{Query: window.With(logs.MinLevel{Level: logs.Warn}), Limit: 7})),
		must(p.Search(ctx, logs.Search{Limit: 7, Cursor: newest.NextCursor})),
		must(p.Search(ctx, logs.Search{Query: window, Limit: 7, OldestFirst: true, SkipTotal: true})).Events,
		must(p.Aggregate(ctx, logs.Aggregation{Query: window, GroupBy: "level", Limit: 2, Interval: 10 * time.Second, Metric: logs.Sum, MetricField: "took"})))
}

func TestAnswersDependOnNeitherWorkersNorChunks(t *testing.T) {
	inFolder(t, "a.log", incident(3000, false), "b.log", incident(3000, true), "c.log.gz", gzipped(incident(2000, true)))
	whole := open(t, paths("."))
	whole.workers, whole.chunkBytes = 1, 1<<30
	want := answers(t, whole)
	for workers, size := range map[int]int64{2: 100_000, 3: 4096, 5: 701} {
		p := open(t, paths("."))
		p.workers, p.chunkBytes = workers, size
		equal(t, want, answers(t, p))
	}
}

func TestAnswersDoNotDependOnTheMemoryBudget(t *testing.T) {
	inFolder(t, "a.log", incident(3000, false), "b.log", incident(3000, true))
	want := answers(t, open(t, paths(".")))
	noSamples, noTallies := open(t, paths(".")), open(t, paths("."))
	noSamples.budget.ProfileBytes, noTallies.budget.TallyBytes, noTallies.chunkBytes = 1000, 1000, 10_000
	equal(t, want, answers(t, noSamples))
	equal(t, want, answers(t, noTallies))
}

func TestTooManyServicesAreFoldedAlikeInAnyOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	messages := []string{"Disk is full", "Cache was evicted early", "Lease expired before renewal", "Quorum lost"}
	lines := []string{`{"time":"2026-03-10T10:00:00Z","level":"error","service":"s0","msg":"Only one service says this"}` + "\n"}
	for i := range 3000 {
		lines = append(lines, fmt.Sprintf(`{"time":%d,"level":"error","service":"s%d","msg":%q}`+"\n", epoch.Unix()+int64(i), rng.IntN(1+rng.IntN(60)), messages[i%4]))
	}
	var want [][]logs.ServiceTally
	for workers := 1; workers <= 4; workers++ {
		rng.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		inFolder(t, "a.log", strings.Join(lines, ""))
		p := open(t, paths("a.log"))
		p.workers, p.chunkBytes, p.budget.Services, p.budget.Pairs = workers, 5000, 40, 30
		census := must(p.Census(t.Context(), logs.CensusRequest{}))
		warned(t, census.Coverage, "too_many_services", "")
		got, sizes := [][]logs.ServiceTally{census.Traffic}, []int64{int64(len(census.Traffic))}
		for _, found := range census.Patterns {
			got, sizes = append(got, found.Services), append(sizes, int64(len(found.Services)), found.Total().Window.Count)
		}
		equal(t, []int64{41, 7, 750, 7, 750, 7, 750, 1, 1, 7, 750}, sizes)
		if workers == 1 {
			want = got
		}
		equal(t, want, got)
	}
}

func TestTooManyValuesAreRefused(t *testing.T) {
	inFolder(t, "a.log", incident(3000, false))
	p := open(t, paths("a.log"))
	p.budget.ValueBytes = 10_000
	for _, request := range []logs.Aggregation{{GroupBy: "traceId"}, {Metric: logs.Cardinality, MetricField: "traceId"}} {
		if _, err := p.Aggregate(t.Context(), request); err == nil || !strings.HasPrefix(err.Error(), "traceId has too many") {
			t.Errorf("%+v: %v", request, err)
		}
	}
	equal(t, int64(3000), must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "service", Limit: 1})).Total)
}

func TestCallsMayOverlap(t *testing.T) {
	inFolder(t, "a.log", incident(3000, false), "b.log.gz", gzipped(incident(2000, true)))
	want := answers(t, open(t, paths(".")))
	p := open(t, paths("."))
	p.chunkBytes = 20_000
	var calls sync.WaitGroup
	for range 3 {
		calls.Go(func() { equal(t, want, answers(t, p)) })
	}
	calls.Wait()
}

func TestProfilesSetAPatternAgainstItsService(t *testing.T) {
	inFolder(t, "a.log", incident(20_000, false))
	census := must(open(t, paths("a.log")).Census(t.Context(), logs.CensusRequest{Level: logs.Error}))
	d := must(census.Describe(t.Context(), census.Patterns, true))[0]
	equal(t, []map[string]int64{{"2": 200}, {"1": 200}}, []map[string]int64{d.Inside.Values["service.version"], d.Outside.Values["service.version"]})
	total := census.Patterns[0].Total()
	first, last := total.Window.Span()
	if equal(t, first, d.First.Time); d.Examples[len(d.Examples)-1].Time.Sub(d.Examples[0].Time) < last.Sub(first)/2 {
		t.Errorf("the examples do not spread from %s to %s: %v", first, last, d.Examples)
	}
}

type skipCounter struct {
	count.Selection
	read *atomic.Int64
}

func (c *skipCounter) Add(*parse.Record, int32) { c.read.Add(1) }

func TestLaterCallsSkipChunks(t *testing.T) {
	const events = 20_000
	inFolder(t, "a.log", incident(events, false))
	p := open(t, paths("a.log"))
	p.chunkBytes = 32 << 10
	known := everything(t, p).Events[1000]
	for name, query := range map[string]logs.Query{
		"trace": {Filter: logs.Equals{Field: "traceId", Value: known.TraceID}},
		"range": {Range: logs.Range{From: known.Time, To: known.Time.Add(time.Second)}},
		"level": {Filter: logs.MinLevel{Level: logs.Fatal}},
	} {
		var read atomic.Int64
		check(t, must(p.look(t.Context(), "")).Scan(t.Context(), false, func() count.Consumer { return &skipCounter{count.Select(query, time.UTC), &read} }))
		if read := read.Load(); read > events/10 {
			t.Errorf("by %s: %d of %d events were read again", name, read, events)
		}
	}
}

// BenchmarkCensus includes a bare count of the lines, against which to read the others.
func BenchmarkCensus(b *testing.B) {
	const events = 200_000
	lines := incident(events, false)
	inFolder(b, "json.log", lines, "text.log", incident(events, true), "json.log.gz", gzipped(lines))
	b.Run("count-lines", func(b *testing.B) {
		b.SetBytes(int64(len(lines)))
		for buf := make([]byte, 128<<10); b.Loop(); {
			f := must(os.Open("json.log"))
			for n, _ := f.Read(buf); n > 0; n, _ = f.Read(buf) {
				bytes.Count(buf[:n], []byte{'\n'})
			}
			f.Close()
		}
	})
	for _, name := range []string{"json.log", "text.log", "json.log.gz"} {
		for _, request := range []logs.CensusRequest{{Level: logs.Error}, {Level: logs.Warn, Background: true}} {
			b.Run(name+"/"+string(request.Level), func(b *testing.B) {
				b.SetBytes(must(os.Stat(strings.TrimSuffix(name, ".gz"))).Size())
				for b.Loop() {
					p := must(New(paths(name)))
					census := must(p.Census(b.Context(), request))
					must(census.Describe(b.Context(), census.Patterns, true))
					p.Close()
				}
			})
		}
	}
}
