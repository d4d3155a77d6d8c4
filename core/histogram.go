package core

import (
	"context"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
)

// planHistogram gives a bounded range and an interval that keep within the
// limit on buckets. The interval is 0 when no event of a file has a time.
func planHistogram(ctx context.Context, t *target, text string) (logs.Range, time.Duration, error) {
	var interval time.Duration
	if !strings.EqualFold(text, AutoInterval) {
		var ok bool
		if interval, ok = query.ParseDuration(text); !ok {
			return logs.Range{}, 0, fault.Invalid("interval %q is not a fixed length of time", fault.Echo(text)).
				WithHint("Write 500ms, 30s, 5m, 1h or 7d, or auto. Months and years vary in length.")
		}
	}
	r, err := t.extent(ctx, t.query())
	switch {
	case err != nil || !r.Bounded():
		return r, 0, err
	case interval == 0:
		return r, roundInterval(r, autoHistogramBuckets), nil
	case bucketsIn(r, interval) > maxHistogramBuckets:
		return r, 0, fault.Invalid("interval %s makes %s of this window, and the limit is %d", text, doc.Counted(bucketsIn(r, interval), "bucket"), maxHistogramBuckets).
			WithHint("Use %s or more, or narrow the window.", query.FormatDuration(roundInterval(r, maxHistogramBuckets)))
	}
	return r, interval, nil
}

// extent closes the open ends of a file's range at its first and last match.
func (t *target) extent(ctx context.Context, matches logs.Query) (logs.Range, error) {
	r := matches.Range
	// Any bound leaves out the events without a time.
	timed := matches
	if r.Open() {
		timed.Range.From = time.Date(1700, time.January, 1, 0, 0, 0, 0, time.UTC)
	}
	// edge gives the zero time when nothing matches.
	edge := func(first bool) (time.Time, error) {
		page, err := t.Search(ctx, logs.Search{Query: timed, Limit: 1, OldestFirst: first, SkipTotal: true})
		if err != nil || len(page.Events) == 0 {
			return time.Time{}, err
		}
		return page.Events[0].Time, nil
	}
	if r.From.IsZero() {
		first, err := edge(true)
		if first.IsZero() {
			return matches.Range, err
		}
		r.From = first
	}
	if r.To.IsZero() {
		last, err := edge(false)
		if last.IsZero() {
			return matches.Range, err
		}
		r.To = last.Add(time.Nanosecond)
	}
	return r, nil
}

// roundInterval is the narrowest round interval that makes at most that many buckets.
func roundInterval(r logs.Range, buckets int64) time.Duration {
	const s, m, h = time.Second, time.Minute, time.Hour
	for _, interval := range []time.Duration{
		10 * time.Millisecond, 100 * time.Millisecond, s, 2 * s, 5 * s, 10 * s, 15 * s, 30 * s,
		m, 2 * m, 5 * m, 10 * m, 15 * m, 30 * m, h, 2 * h, 3 * h, 6 * h, 12 * h,
	} {
		if bucketsIn(r, interval) <= buckets {
			return interval
		}
	}
	interval := 24 * h
	for bucketsIn(r, interval) > buckets {
		interval *= 2
	}
	return interval
}

func bucketsIn(r logs.Range, interval time.Duration) int64 {
	return logs.BucketOf(r.To.UnixNano()-1, interval) - logs.BucketOf(r.From.UnixNano(), interval) + 1
}

// padHistogram adds the empty buckets, which providers leave out.
func padHistogram(counted []logs.Bucket, r logs.Range, interval time.Duration) []logs.Bucket {
	if interval == 0 {
		return []logs.Bucket{}
	}
	first := logs.BucketOf(r.From.UnixNano(), interval)
	buckets := make([]logs.Bucket, bucketsIn(r, interval))
	for i := range buckets {
		buckets[i].Time = time.Unix(0, (first+int64(i))*int64(interval)).UTC()
	}
	for _, bucket := range counted {
		// An event with several times can fall outside the window as well.
		if i := logs.BucketOf(bucket.Time.UnixNano(), interval) - first; i >= 0 && i < int64(len(buckets)) {
			buckets[i] = bucket
		}
	}
	return buckets
}
