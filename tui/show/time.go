package show

import (
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
)

// ClockLayout writes times of day to the second, with the date if a range needs it.
func ClockLayout(r logs.Range) string {
	if r.Bounded() && r.Length() > 24*time.Hour {
		return "Jan 02 " + time.TimeOnly
	}
	return time.TimeOnly
}

const (
	Millis     = ".000"
	DayAndTime = "Jan 2 15:04:05 UTC"
	FullTime   = time.DateTime + Millis + " UTC"
)

// Clock writes an instant, and the zero time as "".
func Clock(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(layout)
}

// Range writes a bounded range as briefly as it can be told apart.
func Range(r logs.Range) string {
	from, to, layout := r.From.UTC(), r.To.UTC(), "15:04"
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
		return from.Format(date+layout) + "–" + to.Format(layout) + " UTC"
	}
	return from.Format(date+layout) + " – " + to.Format(date+layout) + " UTC"
}

// Offset writes how long after start an instant is.
func Offset(start, at time.Time) string {
	if start.IsZero() || at.IsZero() {
		return ""
	}
	return "+" + doc.Duration(at.Sub(start))
}
