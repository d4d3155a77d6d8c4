package census

import (
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// side picks the window's tally for period 0, and the baseline's for 1.
func side(periods *logs.Periods, period int) *logs.Tally {
	if period == 0 {
		return &periods.Window
	}
	return &periods.Baseline
}

// addEvent counts an event that was read, in each period that holds it.
func addEvent(into *logs.Periods, periods []logs.Range, at int64) {
	for period := range periods {
		if tally := side(into, period); read.Within(periods[period:period+1], at) {
			if tally.Count == 0 {
				tally.Series.Step = logs.StepFor(periods[period])
			}
			tally.Add(at)
		}
	}
}

// grid is how a bucket's events in one period are split by service and time.
type grid struct {
	layout *mapping.Layout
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
	if service.Kind == mapping.Keyword || service.Kind == mapping.Text {
		terms["missing"] = ""
	}
	return dsl.Object{"services": dsl.Object{"terms": terms, "aggs": aggs}}
}

// tallied is a bucket with the reply to a grid's aggregations.
type tallied struct {
	Key      mapping.Key `json:"key"`
	Count    int64       `json:"doc_count"`
	Services struct {
		Buckets []tallied `json:"buckets"`
	} `json:"services"`
	Times    mapping.Histogram `json:"times"`
	Extremes *mapping.Extremes `json:"extremes"`
	First    edge              `json:"first"`
	Last     edge              `json:"last"`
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

// each visits a bucket's events by service; unsplit ones go to the fallback service.
func (g grid) each(bucket *tallied, fallback string, visit func(service string, tally *logs.Tally)) {
	if g.services == 0 && bucket.Count > 0 {
		visit(fallback, g.tally(bucket))
	}
	for i := range bucket.Services.Buckets {
		service := &bucket.Services.Buckets[i]
		visit(string(service.Key), g.tally(service))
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
