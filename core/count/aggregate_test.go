package count

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// records is a Stream that deals its events to three consumers. Their message serves as a number.
type records struct {
	Stream
	all []parse.Record
}

func (s records) Scan(_ context.Context, _ bool, newConsumer func() Consumer) error {
	consumers := []Consumer{newConsumer(), newConsumer(), newConsumer()}
	for i := range s.all {
		consumers[i%3].Add(&s.all[i], 0)
	}
	return nil
}

func numbered(values []float64) (s records) {
	s.all = make([]parse.Record, len(values))
	for i, value := range values {
		r := &s.all[i]
		r.Time, r.Message = int64(i)*1e9, strconv.AppendFloat(nil, value, 'g', -1, 64)
		r.Service, r.Trace = fmt.Append(nil, "s", i%(1+i%40)), fmt.Append(nil, "t", i%97)
	}
	return s
}

func aggregate(t *testing.T, s Stream, valueBytes int64, request logs.Aggregation) *logs.Aggregated {
	t.Helper()
	result, err := Engine{Stream: s, Budget: Budget{ValueBytes: valueBytes}}.Aggregate(t.Context(), request)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestMetricsAreNearTheTruthAndTheSameInAnyOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20 {
		values := make([]float64, 1+random.IntN(500))
		for i := range values {
			values[i] = math.Round(math.Exp(3*random.NormFloat64())*1000) / 1000 * []float64{1, 1, 1, -1, 0}[random.IntN(5)]
		}
		sorted := slices.Sorted(slices.Values(values))
		for _, metric := range []logs.Metric{logs.Sum, logs.P50, logs.P90, logs.P95, logs.P99} {
			request := logs.Aggregation{Metric: metric, MetricField: "message"}
			got := *aggregate(t, numbered(values), 1<<20, request).Value
			equal(t, got, *aggregate(t, numbered(sorted), 1<<20, request).Value)
			if percent := int(percentOf(metric)); percent > 0 {
				if want := sorted[(len(sorted)*percent+99)/100-1]; math.Abs(got-want) > 0.016*math.Abs(want) {
					t.Errorf("%s is %g, not %g", metric, got, want)
				}
			}
		}
	}
}

func TestOnlyTheWantedGroupsAreSplitWhenAllWouldNotFit(t *testing.T) {
	s := numbered(make([]float64, 3000))
	request := logs.Aggregation{GroupBy: "service", ThenBy: "traceId", PerGroup: true, Interval: time.Minute, Limit: 2}
	equal(t, aggregate(t, s, 1<<30, request), aggregate(t, s, 40_000, request))
}

func TestMergedAnswersEqualOneOverAllEvents(t *testing.T) {
	values := make([]float64, 900)
	for i := range values {
		values[i] = float64(i * i % 1013)
	}
	s := numbered(values)
	for _, metric := range []logs.Metric{logs.Min, logs.Max, logs.Sum, logs.ValueCount, logs.Cardinality, logs.P95} {
		request := logs.Aggregation{GroupBy: "service", ThenBy: "traceId", PerGroup: true, Interval: time.Minute, ByMetric: true, Limit: 3, Metric: metric, MetricField: "message"}
		wide := request
		wide.Limit, wide.WithParts = 100, true
		early, late := aggregate(t, records{all: s.all[:400]}, 1<<30, wide), aggregate(t, records{all: s.all[400:]}, 1<<30, wide)
		equal(t, aggregate(t, s, 1<<30, request), MergeAggregated(request, early, late))
	}
}

func TestAMetricWithoutItsPartsIsNotGuessed(t *testing.T) {
	request := logs.Aggregation{Metric: logs.P50}
	one, other, none := &logs.Aggregated{Total: 1, Value: new(5.0)}, &logs.Aggregated{Total: 1, Value: new(9.0)}, &logs.Aggregated{Total: 1}
	equal(t, &logs.Aggregated{Total: 2, Value: new(5.0)}, MergeAggregated(request, one, none))
	if merged := MergeAggregated(request, one, other); merged.Value != nil || !merged.Partial {
		t.Errorf("got %+v", merged)
	}
}

// The marks differ from one another, and from control characters, only in the bit that sets a letter's case.
func TestAPhraseIsFoundAsInLoweredText(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	word := func(most int) string {
		letters := make([]byte, random.IntN(most))
		for i := range letters {
			letters[i] = "aAb[{@`\x00 "[random.IntN(9)]
		}
		return string(letters)
	}
	for range 5000 {
		text, phrase := word(30), word(4)
		if want := strings.Contains(strings.ToLower(text), strings.ToLower(phrase)); containing(phrase)([]byte(text)) != want {
			t.Fatalf("%q in %q is not %v", phrase, text, want)
		}
	}
}
