package count

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// A console describes one census while a refresh adds to the samples that it was made from.
func TestMergedSamplesChangeApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	fill := func(s *eventSample, events int) {
		for range events {
			s.offer(Ref{Offset: random.Int64(), Length: 1, hash: random.Uint32()})
		}
	}
	for _, events := range []int{1, 5, 199, 255, 256, 1000} {
		for changed := range 2 {
			var samples [2]eventSample
			fill(&samples[0], events)
			samples[1].merge(&samples[0])
			want := samples[0].chosen()
			if fill(&samples[changed], 2000); !slices.Equal(samples[1-changed].chosen(), want) {
				t.Errorf("%d events: a change to sample %d shows in the other", events, changed)
			}
		}
	}
}
