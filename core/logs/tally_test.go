package logs

import (
	"math/rand/v2"
	"reflect"
	"testing"
)

func TestATallyIsTheSameInAnyOrderAndAnyParts(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		times, span := make([]int64, 1+random.IntN(300)), int64(1)<<random.IntN(58)
		var whole, merged Tally
		for i := range times {
			times[i] = random.Int64N(span) - span/3
			whole.Add(times[i])
		}
		parts := make([]Tally, 3)
		for _, i := range random.Perm(len(times)) {
			parts[i%3].Add(times[i])
		}
		for i := range parts {
			merged.Merge(&parts[i])
		}
		want := make([]uint32, len(whole.Series.Counts))
		for _, at := range times {
			want[(at-whole.Series.Start)/int64(whole.Series.Step)]++
		}
		if !reflect.DeepEqual(whole, merged) || !reflect.DeepEqual(want, whole.Series.Counts) || len(want) > MaxBuckets {
			t.Fatalf("of %v:\n%+v\n%+v", times, whole, merged)
		}
	}
}
