package investigate

import (
	"context"
	"math"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// turning asks where, within a short range, some events changed their rate.
type turning struct {
	filter logs.Filter
	within logs.Range
	// events is about how many the range holds.
	events float64
	// before and after are the rates, per second.
	before, after float64
}

// locator gives the first event at the higher rate, or the last one before a
// lower rate, and the surprise at what follows. The time is zero if it finds none.
type locator func(context.Context, turning) (at time.Time, surprise float64)

// gain is the evidence for the later rate in so many events over a time.
func (t *turning) gain(events float64, over time.Duration) float64 {
	return events*math.Log(t.after/t.before) - (t.after-t.before)*over.Seconds()
}

// locate reads the events around a turning, after narrowing it down if they are many.
func (r *run) locate(ctx context.Context, t turning) (time.Time, float64) {
	query := r.During(t.within).With(t.filter)
	if t.after > t.before {
		query = query.With(r.levelFilter())
	}
	end, events := t.within.To, t.events
	if t.events > maxRefineEvents {
		interval := max(t.within.Length()/refineBuckets, time.Millisecond).Truncate(time.Millisecond)
		counted, err := r.provider.Aggregate(ctx, logs.Aggregation{Query: query, Interval: interval})
		if err != nil {
			r.degrade("the onset is only as exact as the timeline", err)
			return time.Time{}, 0
		}
		query.Range, events = t.narrow(counted.Histogram, interval)
	}
	page, err := r.provider.Search(ctx, logs.Search{Query: query, Limit: maxRefineEvents, OldestFirst: true, SkipTotal: true})
	if err != nil {
		r.degrade("the onset is only as exact as the timeline", err)
		return time.Time{}, 0
	}
	if t.events <= maxRefineEvents {
		events = float64(len(page.Events))
	}
	var at time.Time
	var surprise float64
	best := math.Inf(-1)
	for i, event := range page.Events {
		following, rest := events-float64(i), end.Sub(event.Time)
		if gain := t.gain(following, rest); gain > best {
			// The event that was picked to start the run is no evidence for it.
			at, best, surprise = event.Time, gain, deviance(max(following-1, 0), t.before*rest.Seconds())
		}
	}
	return at, surprise
}

// narrow gives the buckets around the turning, and the events from there on.
func (t *turning) narrow(buckets []logs.Bucket, interval time.Duration) (logs.Range, float64) {
	narrowed, best := t.within, math.Inf(-1)
	var following float64
	for i := len(buckets) - 1; i >= 0; i-- {
		following += float64(buckets[i].Count)
		if gain := t.gain(following, t.within.To.Sub(buckets[i].Time)); gain > best {
			best = gain
			narrowed.From = later(t.within.From, buckets[i].Time.Add(-interval))
			narrowed.To = earlier(t.within.To, buckets[i].Time.Add(2*interval))
		}
	}
	following = 0
	for _, bucket := range buckets {
		if bucket.Time.Add(interval).After(narrowed.From) {
			following += float64(bucket.Count)
		}
	}
	return narrowed, following
}
