package census

import (
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// side picks the window's tally for period 0, and the baseline's for 1.
func side(periods *logs.Periods, period int) *logs.Tally {
	if period == 0 {
		return &periods.Window
	}
	return &periods.Baseline
}

// add counts n events at one time in a period.
func (t *taker) add(periods *logs.Periods, period int, at, n int64) {
	if n == 0 {
		return
	}
	tally := side(periods, period)
	if tally.Count == 0 {
		tally.Series.Step = logs.StepFor(t.periods[period])
	}
	tally.Add(at)
	tally.Count += n - 1
	tally.Series.Add(at, uint32(n-1))
}

// grid is how a bucket's events in one period are split by service and time.
type grid struct {
	layout *layout.Layout
	period logs.Range
	// services is how many are expected at most; 0 does not split by service.
	services int
	// coarseness widens the steps by about this factor.
	coarseness int
	// edges asks for the exact first and last times.
	edges bool
}

func (g grid) step() time.Duration {
	return logs.StepFor(logs.Range{From: g.period.From, To: g.period.From.Add(g.period.Length() * time.Duration(g.coarseness))})
}

func (g grid) aggs() dsl.Object {
	clock := g.layout.Clock
	aggs := dsl.Object{"times": clock.Histogram(g.step())}
	if g.edges && clock.Precise() {
		aggs["extremes"] = clock.Extremes()
	} else if g.edges {
		aggs["first"], aggs["last"] = clock.Edge("asc"), clock.Edge("desc")
	}
	if g.services == 0 {
		return aggs
	}
	service := g.layout.Role(logs.RoleService)
	terms := dsl.Object{"field": service.Group, "size": g.services, "shard_size": g.services}
	if service.Kind == layout.Keyword || service.Kind == layout.Text {
		terms["missing"] = ""
	}
	return dsl.Object{"services": dsl.Object{"terms": terms, "aggs": aggs}}
}

// tallied is a bucket with the reply to a grid's aggregations.
type tallied struct {
	Key      layout.Key `json:"key"`
	Count    int64      `json:"doc_count"`
	Services struct {
		Buckets []tallied `json:"buckets"`
	} `json:"services"`
	Times    layout.Histogram `json:"times"`
	Extremes *layout.Extremes `json:"extremes"`
	First    edge             `json:"first"`
	Last     edge             `json:"last"`
}

type edge struct {
	Hits struct {
		Hits []struct {
			Sort []json.RawMessage `json:"sort"`
		} `json:"hits"`
	} `json:"hits"`
}

// addsUp is false when there are more services than were asked for, or events with several.
func (g grid) addsUp(bucket *tallied) bool {
	sum := int64(0)
	for i := range bucket.Services.Buckets {
		sum += bucket.Services.Buckets[i].Count
	}
	return g.services == 0 || sum == bucket.Count
}

// addTo counts a bucket's events; unsplit ones go to the fallback service.
func (g grid) addTo(into services, period int, bucket *tallied, fallback string) {
	if g.services == 0 && bucket.Count > 0 {
		side(into.of(fallback), period).Merge(g.tally(bucket))
	}
	for i := range bucket.Services.Buckets {
		service := &bucket.Services.Buckets[i]
		side(into.of(string(service.Key)), period).Merge(g.tally(service))
	}
}

func (g grid) tally(bucket *tallied) *logs.Tally {
	clock, step := g.layout.Clock, g.step()
	from, to := g.period.From.UnixNano(), g.period.To.UnixNano()-1
	tally := &logs.Tally{Count: bucket.Count, First: to, Last: from, Series: logs.Series{Step: step}}
	for _, counted := range bucket.Times.Buckets {
		// A document with several times also has buckets outside the period.
		if at := clock.Bucket(counted.Key, step); at+int64(step) > from && at <= to {
			tally.Series.Add(at, uint32(counted.Count))
			tally.First, tally.Last = min(tally.First, at), max(tally.Last, at+int64(step)-1)
		}
	}
	if bucket.Extremes != nil {
		tally.First, tally.Last = clock.Aggregated(bucket.Extremes.Min), clock.Aggregated(bucket.Extremes.Max)
	} else if first, last := bucket.First.Hits.Hits, bucket.Last.Hits.Hits; len(first) > 0 && len(last) > 0 && len(first[0].Sort) > 0 && len(last[0].Sort) > 0 {
		tally.First, tally.Last = clock.Sorted(string(first[0].Sort[0])), clock.Sorted(string(last[0].Sort[0]))
	}
	tally.First, tally.Last = max(tally.First, from), min(tally.Last, to)
	return tally
}
