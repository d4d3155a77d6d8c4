package show

import (
	"cmp"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// Clock writes times in the zone that the user chose. The zero value writes UTC.
type Clock struct {
	Zone *time.Location
}

// Layouts for Clock.At. Millis goes after one that ends with seconds.
const (
	Millis     = ".000"
	DayAndTime = "Jan 2 15:04:05 MST"
	FullTime   = time.DateTime + Millis + " MST"
)

// ClockLayout writes times of day to the second, with the date if a range needs it.
func ClockLayout(r logs.Range) string {
	if r.Bounded() && r.Length() > 24*time.Hour {
		return "Jan 02 " + time.TimeOnly
	}
	return time.TimeOnly
}

// In moves an instant to the clock's zone.
func (c Clock) In(at time.Time) time.Time { return at.In(cmp.Or(c.Zone, time.UTC)) }

// At writes an instant, and the zero time as "".
func (c Clock) At(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return c.In(at).Format(layout)
}

// Range writes a bounded range as briefly as it can be told apart.
func (c Clock) Range(r logs.Range) string {
	from, to, layout := c.In(r.From), c.In(r.To), "15:04"
	switch {
	case r.Length() < 2*time.Second:
		layout = time.TimeOnly + Millis
	case r.Length() < 10*time.Minute && from.Second()+to.Second() > 0:
		layout = time.TimeOnly
	}
	date := "Jan 2 "
	if from.Year() != to.Year() {
		date = time.DateOnly + " "
	}
	if from.Format(time.DateOnly) == to.Format(time.DateOnly) {
		return from.Format(date+layout) + "–" + to.Format(layout+" MST")
	}
	return from.Format(date+layout) + " – " + to.Format(date+layout+" MST")
}

// Offset writes how long after start an instant is.
func Offset(start, at time.Time) string {
	if start.IsZero() || at.IsZero() {
		return ""
	}
	return "+" + doc.Duration(at.Sub(start))
}
