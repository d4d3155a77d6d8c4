package mapping

import (
	"math"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Clock speaks about time in the terms of one timestamp field: a date, a
// date_nanos, or a number of seconds, milliseconds, microseconds or nanoseconds.
// Times are Unix nanoseconds.
type Clock struct {
	field Field
	// unit is what 1 stands for in the field's sort values.
	unit time.Duration
}

const nanosFormat = "strict_date_optional_time_nanos"

func dateClock(field Field) Clock {
	if field.Type == "date_nanos" {
		return Clock{field, time.Nanosecond}
	}
	return Clock{field, time.Millisecond}
}

// epochClock tells the unit of a numeric field by its largest value.
func epochClock(field Field, largest float64) Clock {
	unit := time.Second
	for ; largest >= 1e11 && unit > 1; largest /= 1000 {
		unit /= 1000
	}
	return Clock{field, unit}
}

// Path is the timestamp field.
func (c Clock) Path() string { return c.field.Path }

// Precise reports whether Extremes keeps every digit of a time.
func (c Clock) Precise() bool { return c.unit > time.Nanosecond }

// During matches the events of a range. An event without a time lies only in the open one.
func (c Clock) During(r logs.Range) dsl.Object {
	if r.Open() {
		return dsl.Everything()
	}
	bounds := dsl.Object{}
	if c.field.Kind == Date {
		// Without a format the server reads the bounds in the field's own.
		bounds["format"] = nanosFormat
	}
	if !r.From.IsZero() {
		bounds["gte"] = c.bound(r.From)
	}
	if !r.To.IsZero() {
		bounds["lt"] = c.bound(r.To)
	}
	return dsl.Range(c.field.Path, bounds)
}

// DuringAny matches the events of any of the ranges.
func (c Clock) DuringAny(periods []logs.Range) dsl.Object {
	return dsl.Any(dsl.Map(merged(periods), c.During)...)
}

// merged makes one range of a window and the baseline just before it.
func merged(periods []logs.Range) []logs.Range {
	if len(periods) == 2 && periods[1].To.Equal(periods[0].From) && !periods[1].To.IsZero() {
		return []logs.Range{{From: periods[1].From, To: periods[0].To}}
	}
	return periods
}

// anyUnit matches the events of the periods in a time field whose unit is not known yet.
func anyUnit(field Field, periods []logs.Range) dsl.Object {
	if field.Kind == Date {
		return dateClock(field).DuringAny(periods)
	}
	var clauses []dsl.Object
	for unit := time.Second; unit > 0; unit /= 1000 {
		if clauses = append(clauses, Clock{field, unit}.DuringAny(periods)); field.Type == "integer" {
			break // any other unit would overflow it
		}
	}
	return dsl.Any(clauses...)
}

// Tick is the finest difference in time that the field holds.
func (c Clock) Tick() time.Duration { return c.unit }

// Order sorts by time.
func (c Clock) Order(direction string) dsl.Object {
	return dsl.Object{c.field.Path: dsl.Object{"order": direction, "unmapped_type": c.field.Type}}
}

// Instant matches the events that have this time.
func (c Clock) Instant(at int64) dsl.Object {
	from := time.Unix(0, at)
	if c.field.Kind == Float {
		return c.During(logs.Range{From: from.Add(-time.Microsecond), To: from.Add(time.Microsecond)})
	}
	return c.During(logs.Range{From: from, To: from.Add(c.unit)})
}

// bound rounds up to the field's resolution, where the server would round down.
func (c Clock) bound(t time.Time) any {
	if c.field.Kind == Float {
		return c.float(t.UnixNano())
	}
	t = t.Add(c.unit - 1).Truncate(c.unit)
	if c.field.Kind == Integer {
		return t.UnixNano() / int64(c.unit)
	}
	if c.unit == time.Nanosecond && t.Unix() < 0 {
		t = time.Unix(0, 0)
	}
	return t.UTC().Format(time.RFC3339Nano)
}

func (c Clock) float(at int64) float64 {
	return float64(at/int64(c.unit)) + float64(at%int64(c.unit))/float64(c.unit)
}

// Histogram counts by step, in buckets that start at multiples of it. It leaves
// out empty buckets, so it cannot have more buckets than the query has events.
func (c Clock) Histogram(step time.Duration) dsl.Object {
	if c.field.Kind == Date {
		interval := strconv.FormatInt(step.Milliseconds(), 10) + "ms"
		return dsl.Object{"date_histogram": dsl.Object{"field": c.field.Path, "fixed_interval": interval, "min_doc_count": 1, "format": "epoch_millis"}}
	}
	return dsl.Object{"histogram": dsl.Object{"field": c.field.Path, "interval": c.float(int64(step)), "min_doc_count": 1}}
}

// Period gathers the events of a bounded range in one bucket.
func (c Clock) Period(r logs.Range) dsl.Object {
	options := dsl.Object{"field": c.field.Path, "ranges": []dsl.Object{{"from": c.bound(r.From), "to": c.bound(r.To)}}}
	switch {
	case !c.Precise():
		return dsl.Object{"filters": dsl.Object{"filters": []dsl.Object{c.During(r)}}}
	case c.field.Kind == Date:
		options["format"] = nanosFormat
		return dsl.Object{"date_range": options}
	}
	return dsl.Object{"range": options}
}

// Bucket reads the key of a Histogram's bucket.
func (c Clock) Bucket(key float64, step time.Duration) int64 {
	return (c.Aggregated(key) + int64(step)/2) / int64(step) * int64(step)
}

// Extremes finds the earliest and the latest time.
func (c Clock) Extremes() dsl.Object { return dsl.Object{"stats": dsl.Object{"field": c.field.Path}} }

// Edge finds the earliest ("asc") or latest ("desc") time where Extremes is not Precise.
func (c Clock) Edge(order string) dsl.Object {
	return dsl.Object{"top_hits": dsl.Object{"size": 1, "_source": false, "sort": []dsl.Object{{c.field.Path: order}}}}
}

// Aggregated reads a time that an aggregation gives, which for any date is in milliseconds.
func (c Clock) Aggregated(value float64) int64 {
	if c.field.Kind == Date {
		return scale(value, time.Millisecond)
	}
	return scale(value, c.unit)
}

func scale(value float64, unit time.Duration) int64 {
	whole, fraction := math.Modf(value)
	return int64(whole)*int64(unit) + int64(math.Round(fraction*float64(unit)))
}

// Sorted reads a sort value or a number from the field's doc values.
func (c Clock) Sorted(number string) int64 {
	if whole, err := strconv.ParseInt(number, 10, 64); err == nil {
		if limit := math.MaxInt64 / int64(c.unit); whole <= -limit || whole >= limit {
			return logs.NoTime // how the server sorts a missing value
		}
		return whole * int64(c.unit)
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil {
		return logs.NoTime
	}
	return scale(value, c.unit)
}

// SortValue is the reverse of Sorted. exact is false for a time that the field
// cannot hold, which is then rounded down.
func (c Clock) SortValue(at int64) (value any, exact bool) {
	if c.field.Kind == Float {
		return c.float(at), true
	}
	return at / int64(c.unit), at%int64(c.unit) == 0
}

// DocValues asks for the times of a document.
func (c Clock) DocValues() dsl.Object {
	if c.field.Kind == Date {
		return dsl.Object{"field": c.field.Path, "format": nanosFormat}
	}
	return dsl.Object{"field": c.field.Path}
}

// Stored reads a value of DocValues.
func (c Clock) Stored(value string) int64 {
	if c.field.Kind != Date {
		return c.Sorted(value)
	}
	t, err := time.Parse(time.RFC3339Nano, value)
	if err != nil {
		return logs.NoTime
	}
	return t.UnixNano()
}
