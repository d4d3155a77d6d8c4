package census

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestTheNarrowestGapsAreClosedFirst(t *testing.T) {
	seconds := func(from, to int64) logs.Range { return logs.Range{From: time.Unix(from, 0), To: time.Unix(to, 0)} }
	ranges := []logs.Range{seconds(0, 2), seconds(1, 3), seconds(5, 6), seconds(20, 21), seconds(30, 31)}
	for limit, want := range map[int][]logs.Range{
		1: {seconds(0, 31)}, 2: {seconds(0, 6), seconds(20, 31)}, 9: {seconds(0, 3), seconds(5, 6), seconds(20, 21), seconds(30, 31)},
	} {
		if got := fewest(ranges, limit); !slices.Equal(got, want) {
			t.Errorf("at most %d: %v", limit, got)
		}
	}
}

func TestASmallSampleShowsAboutHowManyServicesThereAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, services := range []int{1, 20, 1500} {
		seen := map[string]int64{}
		for range roundSample {
			seen[fmt.Sprint(random.IntN(services))]++
		}
		if got := likelyServices(seen); math.Abs(float64(got)/float64(services)-1) > 0.2 {
			t.Errorf("%d services were taken for %d", services, got)
		}
	}
}

func TestAChoiceOfTracesHasTheShareThatItStates(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, format := range []string{"%016x", "%016X", "1-67891233-%016x", "%d"} {
		sample := &logs.Sample{RequestShare: 1}
		var ids []string
		for range 40_000 {
			ids = append(ids, fmt.Sprintf(format, random.Uint64()))
			sample.Requests = append(sample.Requests, logs.Request{TraceID: ids[len(ids)-1]})
		}
		for _, share := range []float64{0.5, 0.05, 0.01} {
			narrowed := *sample
			narrowed.Requests = slices.Clone(sample.Requests)
			chooseTraces(ids[:idSample], share).narrow(&narrowed)
			if got := float64(len(narrowed.Requests)) / float64(len(ids)); math.Abs(got/narrowed.RequestShare-1) > 0.15 || narrowed.RequestShare > 1.6*share {
				t.Errorf("%s at %v: %v were taken, and %v stated", format, share, got, narrowed.RequestShare)
			}
		}
	}
}
