package layout

import (
	"math/rand/v2"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Comb picks one of every few buckets of a bounded period's series, the same
// ones each time. Drawing a random sample costs the server a hash for each event
// that it is drawn from, and the time index finds a comb's events without the rest.
// It gives nil if the period has too few events to gain from that.
func Comb(period logs.Range, volume Volume) (teeth []logs.Range) {
	every := min(volume.Events/combedEvents, maxCombGap)
	if every < 2 || volume.Events < volume.Shards*minCombedShard || !period.Bounded() {
		return nil
	}
	step := int64(logs.StepFor(period))
	first, last := period.From.UnixNano()/step, (period.To.UnixNano()-1)/step
	random := rand.New(rand.NewPCG(1, 1)) // even gaps could keep missing a job that runs on the minute
	for group := first; group <= last; group += every {
		if bucket := group + random.Int64N(every); bucket <= last {
			teeth = append(teeth, logs.Range{From: time.Unix(0, bucket*step), To: time.Unix(0, (bucket+1)*step)})
		}
	}
	return teeth
}
