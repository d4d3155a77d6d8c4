package investigate

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

func TestLogsWithoutTimes(t *testing.T) {
	b := newLogbook()
	for range 30 {
		b.log(time.Time{}, "api", "error", "Connection refused", "trace_id", "t1")
	}
	p := b.investigate(t, wholeFile())
	wantTrends(t, p, map[string]Trend{"refused": Unknown})
	if p.Summary.TotalMatches != 30 || p.Summary.Onset != nil || !p.Summary.From.IsZero() || len(p.Correlations) != 1 || len(p.Warnings) != 1 {
		t.Errorf("got\n%s", p.Document().Markdown())
	}
}

func TestLogsWithoutLevels(t *testing.T) {
	b := newLogbook()
	b.flow(0, 120, 20, "api", "", "Served a page")
	b.flow(100, 120, 20, "api", "", "Upstream went away")
	p := b.investigate(t, wholeFile())
	wantOnset(t, p, at(100), 0)
	if p.Summary.Level != "" || p.warning("all_levels") == "" || p.find(t, "Upstream").Rank != 1 {
		t.Errorf("got\n%s", p.Document().Markdown())
	}

	asked := b.investigate(t, Request{Level: logs.Warn})
	if asked.Summary.TotalMatches != 0 || asked.warning("no_level_field") == "" {
		t.Errorf("a level that was asked for: %+v", asked.Warnings)
	}
}

func TestOneEvent(t *testing.T) {
	b := newLogbook()
	b.log(at(1), "api", "error", "Connection refused")
	p := b.investigate(t, wholeFile())
	if e := p.find(t, "refused"); e.Count != 1 || e.Trend != Unknown || !p.Summary.Window().Contains(at(1)) || len(p.Warnings) > 0 {
		t.Errorf("got\n%s", p.Document().Markdown())
	}
}

func TestHistogramsAddUp(t *testing.T) {
	sum := func(counts []int64) (total int64) {
		for _, n := range counts {
			total += n
		}
		return total
	}
	for _, window := range []logs.Range{{}, minutes(60, 120), minutes(89.123, 90.7), minutes(-1e6, 1e6)} {
		p := outage().investigate(t, Request{Query: logs.Query{Range: window}, Level: logs.Warn})
		if timeline := p.Summary.Timeline; sum(timeline.Counts) != p.Summary.TotalMatches || len(timeline.Counts) > timelineBuckets {
			t.Errorf("%v: timeline %v", window, timeline)
		}
		for _, e := range p.Evidence {
			if sum(e.Histogram) != e.Count || len(e.Histogram) > histogramBuckets {
				t.Errorf("%v: %d events, histogram %v", window, e.Count, e.Histogram)
			}
		}
	}
}

func TestThousandsOfPatterns(t *testing.T) {
	b := busyLogbook()
	for i := range 3000 {
		for range 1 + i%5 {
			b.log(at(120*b.Float64()), "jobs", "warn", prose(i))
		}
	}
	if p := b.investigate(t, secondHour()); p.Summary.DistinctPatterns < 2000 {
		t.Fatalf("only %d patterns", p.Summary.DistinctPatterns)
	} else {
		wantCalm(t, p)
	}
	b.flow(100, 120, 10, "api", "error", "Connection refused")
	p := b.investigate(t, secondHour())
	if wantOnset(t, p, at(100), 0); p.find(t, "refused").Rank != 1 {
		t.Errorf("got\n%s", p.Document().Markdown())
	}
}

func TestAnyLogsAndWindowsGiveASoundPackage(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		minute := rapid.OneOf(rapid.Float64Range(0, 10), rapid.SampledFrom([]float64{0, 5, 10, -1e5}))
		b := newLogbook()
		for range rapid.IntRange(0, 6).Draw(rt, "flows") {
			from, length := minute.Draw(rt, "from"), rapid.SampledFrom([]float64{0.001, 1, 10}).Draw(rt, "length")
			b.flow(from, from+length, float64(rapid.IntRange(1, 150).Draw(rt, "events"))/length,
				rapid.SampledFrom([]string{"", "api", "jobs"}).Draw(rt, "service"),
				rapid.SampledFrom([]string{"", "info", "error"}).Draw(rt, "level"), prose(rapid.IntRange(0, 3).Draw(rt, "message")))
		}
		period := func(name string) logs.Range {
			from := minute.Draw(rt, name)
			return minutes(from, from+rapid.SampledFrom([]float64{0.0001, 2, 10, 1e6}).Draw(rt, "length"))
		}
		window := period("window")
		request := Request{Level: rapid.SampledFrom([]logs.Level{"", logs.Warn, logs.Error}).Draw(rt, "level"), LevelIsDefault: true}
		request.Range = rapid.SampledFrom([]logs.Range{{}, window, {From: window.From}, {To: window.To}}).Draw(rt, "ends")
		if rapid.Bool().Draw(rt, "given") {
			request.Baseline = new(period("baseline"))
		}
		b.investigate(t, request)
	})
}

// watched counts a provider's calls and fails some.
type watched struct {
	logs.Provider
	censuses, describes, searches atomic.Int64
	describeError, searchError    error
}

func (w *watched) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	w.censuses.Add(1)
	census, err := w.Provider.Census(ctx, request)
	if err != nil {
		return nil, err
	}
	describe := census.Describe
	census.Describe = func(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
		if w.describes.Add(1); w.describeError != nil {
			return nil, w.describeError
		}
		return describe(ctx, patterns, profiles)
	}
	return census, nil
}

func (w *watched) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	if w.searches.Add(1); w.searchError != nil {
		return nil, w.searchError
	}
	return w.Provider.Search(ctx, search)
}

func tracedOutage() *logbook {
	b := outage()
	b.log(at(90.001), "api", "error", "Connection refused", "trace_id", "t1")
	return b
}

func TestAnIncidentTakesThreeCalls(t *testing.T) {
	w := &watched{Provider: tracedOutage().provider(t)}
	mustRun(t, w, secondHour())
	if got := [3]int64{w.censuses.Load(), w.describes.Load(), w.searches.Load()}; got != [3]int64{1, 1, 1} {
		t.Errorf("censuses, descriptions and searches: %v", got)
	}
}

func TestALaterStageThatFailsLeavesAPartialPackage(t *testing.T) {
	provider := tracedOutage().provider(t)
	whole, refused := mustRun(t, provider, secondHour()), fault.New(fault.RateLimited, "too many requests")
	for lack, w := range map[string]*watched{"samples": {describeError: refused}, "traces": {searchError: refused}} {
		w.Provider = provider
		p := mustRun(t, w, secondHour())
		warning := p.warning("stage_failed")
		if p.Summary.Complete || !strings.Contains(warning, lack) || !strings.Contains(warning, "too many requests") || p.Summary.TotalMatches != whole.Summary.TotalMatches {
			t.Errorf("without %s: %+v, %v", lack, p.Summary, p.Warnings)
		}
	}
}

func TestAnInterruptionIsAnError(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	request := secondHour()
	request.Preview = func(*Package) { cancel() }
	if _, err := Run(ctx, outage().provider(t), request); !fault.Is(err, fault.Interrupted) {
		t.Errorf("got %v", err)
	}
}

func TestPreviewsGrowAndStandAlone(t *testing.T) {
	provider := tracedOutage().provider(t)
	var samples []string
	request := secondHour()
	request.Preview = func(p *Package) {
		checkSound(t, p)
		samples = append(samples, p.Evidence[0].Sample.Message)
		p.Evidence[0].Services[0], p.Summary.Timeline.Counts[0] = "changed", -1
	}
	if diff := cmp.Diff(mustRun(t, provider, secondHour()), mustRun(t, provider, request)); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff([]string{"", "Connection refused"}, samples); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkAnalyse(b *testing.B) {
	for name, patterns := range map[string]int{"30 patterns": 15, "5000 patterns": 2500} {
		s := calmSystem(0)
		for i := range patterns {
			s.add(i%20, logs.Warn, s.steady(s.logUniform(0.01, 5)))
			s.add(i%20, logs.Info, s.steady(s.logUniform(0.01, 5)))
		}
		census := s.census()
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.investigate(b, census)
			}
		})
	}
}
