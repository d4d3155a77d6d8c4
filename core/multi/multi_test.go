package multi_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/logs/logstest"
	"github.com/searchops-dev/searchops/core/multi"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// member is a source of one file, to which more can be written.
func member(t *testing.T, name, content string) (multi.Member, *os.File) {
	file := must(os.Create(filepath.Join(t.TempDir(), "events.log")))
	must(file.WriteString(content))
	provider := must(logfile.New(logfile.Options{Paths: []string{file.Name()}}))
	t.Cleanup(func() { file.Close(); provider.Close() })
	return multi.Member{Name: name, Provider: provider}, file
}

// sources takes names and contents in turn.
func sources(t *testing.T, pairs ...string) (members []multi.Member) {
	for pair := range slices.Chunk(pairs, 2) {
		m, _ := member(t, pair[0], pair[1])
		members = append(members, m)
	}
	return members
}

func line(second int, message, more string) string {
	return fmt.Sprintf(`{"time":%d,"level":"error","service":"api","msg":%q%s}`+"\n", 1773136800+second, message, more)
}

func TestSeveralSourcesConformAsOne(t *testing.T) {
	logstest.Run(t, func(t *testing.T, lines []byte) logstest.Source {
		var members []multi.Member
		var files []*os.File
		for _, name := range []string{"eu", "us", "asia"} {
			m, file := member(t, name, "")
			members, files = append(members, m), append(files, file)
		}
		next := 0
		deal := func(lines []byte) {
			for line := range bytes.Lines(lines) {
				must(files[next%5%3].Write(line))
				next++
			}
		}
		deal(lines)
		return logstest.Source{Provider: multi.New(members), Unnamed: "events", Append: deal}
	})
}

func TestASourceThatFailsMakesTheResultPartial(t *testing.T) {
	members := sources(t, "good", line(1, "Disk is full", ""))
	gone, file := member(t, "gone", "")
	os.Remove(file.Name())
	p := multi.New(append(members, gone, multi.Member{Name: "unbuilt", Err: fault.New(fault.TLSFailed, "bad CA").WithHint("Fix it.")}))
	page := must(p.Search(t.Context(), logs.Search{Limit: 5}))
	equal(t, []any{true, "good", 2}, []any{page.Partial, page.Events[0].Source, len(page.Warnings)})
	equal(t, fault.Warning{Code: "source_failed", Message: "The source unbuilt is left out: bad CA. Fix it."}, page.Warnings[1])
	equal(t, []bool{true, true}, []bool{must(p.Census(t.Context(), logs.CensusRequest{})).Partial, must(p.Aggregate(t.Context(), logs.Aggregation{})).Partial})

	var warnings []string
	ctx, cancel := context.WithCancel(t.Context())
	ctx = logs.WithWarnings(ctx, func(w fault.Warning) { warnings = append(warnings, w.Code); cancel() })
	if err := multi.New(append(members, gone)).Follow(ctx, logs.Query{}, 0, nil); !errors.Is(err, context.Canceled) || len(warnings) != 1 {
		t.Errorf("Follow gave %v after %v", err, warnings)
	}

	_, err := multi.New([]multi.Member{gone}).Search(t.Context(), logs.Search{})
	if !fault.Is(err, fault.FileNotFound) || !strings.HasPrefix(err.Error(), "gone: ") {
		t.Errorf("with every source failing: %v", err)
	}
}

func TestTheSourceIsAField(t *testing.T) {
	p := multi.New(sources(t, "eu", line(1, "a", `,"source":"stdout"`)+line(2, "b", ""), "us", line(3, "a", "")))
	eu, a := logs.Equals{Field: "source", Value: "eu"}, logs.Equals{Field: "message", Value: "a"}
	var totals []int64
	for _, filter := range []logs.Filter{eu, logs.Not{Filter: eu}, logs.All{eu, a}, logs.Any{eu, a}, logs.All{eu, logs.Not{Filter: eu}}, logs.Equals{Field: "source", Value: "stdout"}} {
		totals = append(totals, must(p.Search(t.Context(), logs.Search{Query: logs.Query{Filter: filter}, Limit: 5})).Total)
	}
	equal(t, []int64{2, 1, 1, 3, 0, 1}, totals)
	equal(t, []logs.Group{
		{Key: "eu", Count: 2, Groups: []logs.Group{{Key: "a", Count: 1}, {Key: "b", Count: 1}}}, {Key: "us", Count: 1, Groups: []logs.Group{{Key: "a", Count: 1}}},
	}, must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "source", ThenBy: "message", Limit: 5})).Groups)
	equal(t, []logs.Group{{Key: "a", Count: 2, Groups: []logs.Group{{Key: "eu", Count: 1}}, Other: 1}},
		must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "message", ThenBy: "source", Limit: 1})).Groups)
}

func TestAGroupKeepsTheEventsThatOneSourceWouldNotList(t *testing.T) {
	var many strings.Builder
	for i := range 1500 {
		many.WriteString(strings.Repeat(line(i, "a", fmt.Sprintf(`,"user":"u%d"`, i)), 2))
	}
	rare := line(1, "a", `,"user":"zed"`)
	p := multi.New(sources(t, "eu", many.String()+rare, "us", strings.Repeat(rare, 9)))
	got := must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "user", Limit: 1}))
	equal(t, []any{[]logs.Group{{Key: "zed", Count: 10}}, int64(3000), false}, []any{got.Groups, got.Other, got.Partial})

	p = multi.New(sources(t, "eu", many.String(), "us", strings.ReplaceAll(many.String(), `:"u`, `:"v`)))
	if got := must(p.Aggregate(t.Context(), logs.Aggregation{GroupBy: "user", Limit: 1})); !got.Partial {
		t.Error("a ranking that may lack a group is not partial")
	}
}

func TestSourcesShareTemplatesAndRequests(t *testing.T) {
	var varied string
	for i, user := range []string{"ann", "bob", "cyd", "dee"} {
		varied += line(i, "Login failed for user="+user, fmt.Sprintf(`,"traceId":"%032x"`, i+1))
	}
	span := fmt.Sprintf(`{"traceId":"%032x","spanId":"a1","parentSpanId":"","serviceName":"api","name":"login","startTime":"2026-03-10T10:00:00Z","durationInNanos":5}`+"\n", 1)
	p := multi.New(sources(t, "eu", varied, "us", line(9, "Login failed for user=eve", fmt.Sprintf(`,"traceId":"%032x"`, 1)), "traces", span))
	census := must(p.Census(t.Context(), logs.CensusRequest{Sample: true}))
	equal(t, []any{1, int64(5), 4}, []any{len(census.Patterns), census.Patterns[0].Total().Window.Count, len(census.Sample.Requests)})
	first := census.Sample.Requests[0]
	events := must(census.Sample.Read(t.Context(), []*logs.Line{&first.Lines[1], &first.Lines[0]}))
	equal(t, []any{1, "us", "eu"}, []any{len(first.Spans), events[0].Source, events[1].Source})
	equal(t, 1, len(must(p.Spans(t.Context(), logs.SpanSearch{TraceIDs: []string{first.TraceID}, Limit: 5})).Spans))
}

// thin is a provider that samples a quarter of its lines and requests.
type thin struct{ logs.Provider }

func (p thin) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	census := must(p.Provider.Census(ctx, request))
	sample := census.Sample
	sample.Shares, sample.RequestShare = map[string]float64{"api": 0.25}, 0.25
	sample.Lines = slices.DeleteFunc(sample.Lines, func(line logs.Line) bool { return line.Key%4 != 0 })
	sample.Requests = slices.DeleteFunc(sample.Requests, func(r logs.Request) bool { return !count.InRequestShare(r.TraceID, 0.25) })
	return census, nil
}

func TestSamplesAtDifferentSharesMergeEvenly(t *testing.T) {
	var lines strings.Builder
	for i := range 2000 {
		lines.WriteString(line(i, "Served", fmt.Sprintf(`,"traceId":"%032x"`, i+1)))
	}
	members := sources(t, "eu", lines.String(), "us", lines.String())
	members[0].Provider = thin{members[0].Provider}
	sample := must(multi.New(members).Census(t.Context(), logs.CensusRequest{Sample: true})).Sample
	equal(t, []float64{0.25, 0.25}, []float64{sample.Share("api"), sample.RequestShare})
	if lines, requests := len(sample.Lines), len(sample.Requests); lines < 900 || lines > 1100 || requests < 430 || requests > 570 {
		t.Errorf("the sample has %d lines and %d requests", lines, requests)
	}
	if slices.ContainsFunc(sample.Requests, func(r logs.Request) bool { return len(r.Lines) != 2 }) {
		t.Error("a request is not whole")
	}
}
