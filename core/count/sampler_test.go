package count

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

func equal(t *testing.T, want, got any) {
	t.Helper()
	if diff := gocmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// offer is a line or a span on its way into a sampler.
type offer struct {
	key     int
	time    int64
	service string
	trace   string
	span    bool
}

// traffic has requests of two lines and a span, a small service, and one request as long as all the others.
func traffic(requests int) (offers []offer) {
	add := func(o offer) {
		o.key = len(offers)
		offers = append(offers, o)
	}
	for i := range requests {
		trace, at := fmt.Sprintf("%016x", mix(uint64(i), 7)), int64(i)*1e6
		add(offer{time: at + 2, service: "gateway", trace: strings.ToUpper(trace)})
		add(offer{time: at + 1, service: "cart", trace: trace})
		add(offer{time: at, service: "cart", trace: trace, span: true})
		add(offer{time: at / 1e7, service: "batch", trace: giant, span: i%2 == 0})
		if i%100 == 0 {
			add(offer{time: at, service: "cron"})
		}
	}
	return offers
}

// giant has a hash that any sample admits.
var giant = func() string {
	for i := 0; ; i++ {
		if id := fmt.Sprint("job-", i); InRequestShare(id, 0.001) {
			return id
		}
	}
}()

// offered is a Stream of offers by their key.
type offered struct {
	Stream
	byKey []offer
}

func (o offer) record() *parse.Record {
	var record parse.Record
	record.Offset = int64(o.key)
	record.Time, record.Service, record.Trace, record.Raw = o.time, []byte(o.service), []byte(o.trace), []byte("the same line")
	return &record
}

func (s offered) Read(_ context.Context, refs []Ref, visit func(int, *parse.Record)) error {
	for i, ref := range refs {
		visit(i, s.byKey[ref.Offset].record())
	}
	return nil
}

// sampleOf gives the offers in some rounds, and takes a sample after each.
func sampleOf(offers []offer, budget SampleBudget, rounds int) (sample *logs.Sample) {
	s := NewSampler(budget)
	stream := offered{byKey: slices.SortedFunc(slices.Values(offers), func(a, b offer) int { return a.key - b.key })}
	for part := range slices.Chunk(offers, len(offers)/rounds+1) {
		feeds := []*Feed{s.Feed(), s.Feed()}
		for i, o := range part {
			if o.span {
				feeds[i%2].AddSpan(&logs.Span{TraceID: o.trace, SpanID: fmt.Sprint(o.key), Start: o.time, Service: o.service})
			} else {
				feeds[i%2].Add(o.record(), Ref{Time: o.time, Offset: int64(o.key)}, 0)
			}
		}
		draw, _ := s.Draw(context.Background(), stream)
		sample, _ = draw.Sample(func(uint32) *logs.Pattern { return nil })
	}
	return sample
}

func TestASampleThatFitsIsWhole(t *testing.T) {
	sample := sampleOf(traffic(200), DefaultBudget.Sample, 1)
	equal(t, []any{502, 201, 1.0, 0}, []any{len(sample.Lines), len(sample.Requests), sample.RequestShare, len(sample.Shares)})
	if !slices.IsSortedFunc(sample.Lines, func(a, b logs.Line) int { return cmp.Compare(a.Time, b.Time) }) {
		t.Error("the lines are out of order")
	}
	last := sample.Requests[200]
	equal(t, []any{"cart", "gateway", int64(199e6)}, []any{last.Lines[0].Service, last.Lines[1].Service, last.Spans[0].Start})
}

func TestOnlyARequestThatLostSomethingIsMarkedAsCut(t *testing.T) {
	for requests, want := range map[int][]string{200: nil, 202: {giant}} {
		var cut []string
		for _, request := range sampleOf(traffic(requests), SampleBudget{Lines: 1000, WholeRequests: 1000, Requests: 400}, 3).Requests {
			if request.Cut {
				cut = append(cut, request.TraceID)
			}
		}
		equal(t, want, cut)
	}
}

func TestASampleIsEvenAndTheSameInAnyOrder(t *testing.T) {
	const requests = 6000
	offers, budget := traffic(requests), SampleBudget{WholeLines: 2000, Lines: 660, WholeRequests: 4000, Requests: 1500}
	want := sampleOf(offers, budget, 1)
	equal(t, map[string]float64{"gateway": 200.0 / requests, "cart": 200.0 / requests, "batch": 400.0 / requests}, want.Shares)
	held := 0
	for _, request := range want.Requests {
		size := len(request.Lines) + len(request.Spans)
		if held += size; size != 3 && (request.TraceID != giant || size != 750) || !InRequestShare(request.TraceID, want.RequestShare) {
			t.Errorf("%s has %d lines and spans", request.TraceID, size)
		}
	}
	if held > 1500 || held < 1350 || math.Abs(float64(len(want.Requests))/requests/want.RequestShare-1) > 0.2 {
		t.Errorf("%d requests hold %d, at a share of %g", len(want.Requests), held, want.RequestShare)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, rounds := range []int{1, 2, 7} {
		random.Shuffle(len(offers), func(i, j int) { offers[i], offers[j] = offers[j], offers[i] })
		equal(t, want, sampleOf(offers, budget, rounds))
	}
}
