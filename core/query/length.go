package query

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
	// maxLength keeps sums of lengths clear of overflow.
	maxLength = 100 * 366 * day
)

// length is a length of time. Months and years have no fixed length.
type length struct {
	months int
	fixed  time.Duration
}

type timeUnit struct {
	length
	// names are the spellings, the shortest first.
	names []string
}

var timeUnits = []timeUnit{
	{length{months: 12}, []string{"y", "year", "years"}},
	{length{months: 1}, []string{"M", "mo", "month", "months"}},
	{length{fixed: week}, []string{"w", "week", "weeks"}},
	{length{fixed: day}, []string{"d", "day", "days"}},
	{length{fixed: time.Hour}, []string{"h", "hr", "hrs", "hour", "hours"}},
	{length{fixed: time.Minute}, []string{"m", "min", "mins", "minute", "minutes"}},
	{length{fixed: time.Second}, []string{"s", "sec", "secs", "second", "seconds"}},
	{length{fixed: time.Millisecond}, []string{"ms"}},
}

// unitNamed ignores letter case, except that M is a month as in OpenSearch.
func unitNamed(name string) (length, bool) {
	if name != "M" {
		name = strings.ToLower(name)
	}
	for _, unit := range timeUnits {
		if slices.Contains(unit.names, name) {
			return unit.length, true
		}
	}
	return length{}, false
}

// parseLength reads numbers with units, such as 15m, 1h30m or 1.5d.
func parseLength(text string) (total length, ok bool) {
	for text != "" {
		rest := strings.TrimLeft(text, "0123456789.")
		after := strings.TrimLeftFunc(rest, unicode.IsLetter)
		number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		unit, known := unitNamed(rest[:len(rest)-len(after)])
		months, fixed := number*float64(unit.months), number*float64(unit.fixed)
		if err != nil || !known || months != float64(int16(months)) || fixed > float64(maxLength-total.fixed) {
			return length{}, false
		}
		total.months += int(months)
		total.fixed += time.Duration(fixed)
		text, ok = after, true
	}
	return total, ok
}

// ParseDuration reads a fixed, positive length of time in whole milliseconds, such as 30s or 1.5h.
func ParseDuration(text string) (time.Duration, bool) {
	width, ok := parseLength(text)
	return width.fixed, ok && width.months == 0 && width.fixed > 0 && width.fixed%time.Millisecond == 0
}

// FormatDuration writes a whole number of milliseconds in the largest unit, up to a
// day, that divides it.
func FormatDuration(d time.Duration) string {
	for _, unit := range timeUnits {
		if unit.fixed > 0 && unit.fixed <= day && d%unit.fixed == 0 {
			return strconv.FormatInt(int64(d/unit.fixed), 10) + unit.names[0]
		}
	}
	return d.String()
}
