package tui

import (
	"fmt"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// clockLayout writes times of day to the second, with the date if a range needs it.
func clockLayout(r logs.Range) string {
	if r.Bounded() && r.Length() > 24*time.Hour {
		return "Jan 02 " + time.TimeOnly
	}
	return time.TimeOnly
}

const (
	millis     = ".000"
	dayAndTime = "Jan 2 15:04:05 UTC"
	fullTime   = time.DateTime + millis + " UTC"
)

func clock(at time.Time, layout string) string {
	if at.IsZero() {
		return ""
	}
	return at.UTC().Format(layout)
}

// rangeText writes a bounded range as briefly as it can be told apart.
func rangeText(r logs.Range) string {
	from, to, layout := r.From.UTC(), r.To.UTC(), "15:04"
	switch {
	case r.Length() < 2*time.Second:
		layout = time.TimeOnly + millis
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

// elapsed writes a duration to about three digits.
func elapsed(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%dms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1fs", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func offset(start, at time.Time) string {
	if start.IsZero() || at.IsZero() {
		return ""
	}
	return "+" + elapsed(at.Sub(start))
}
