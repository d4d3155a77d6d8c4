package core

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
	// longestSpan keeps sums of spans clear of overflow.
	longestSpan = 100 * 366 * day
)

// span is a length of time. Months and years have no fixed length.
type span struct {
	months int
	fixed  time.Duration
}

type timeUnit struct {
	span
	// names are the spellings, the shortest first.
	names []string
}

var timeUnits = []timeUnit{
	{span{months: 12}, []string{"y", "year", "years"}},
	{span{months: 1}, []string{"M", "mo", "month", "months"}},
	{span{fixed: week}, []string{"w", "week", "weeks"}},
	{span{fixed: day}, []string{"d", "day", "days"}},
	{span{fixed: time.Hour}, []string{"h", "hr", "hrs", "hour", "hours"}},
	{span{fixed: time.Minute}, []string{"m", "min", "mins", "minute", "minutes"}},
	{span{fixed: time.Second}, []string{"s", "sec", "secs", "second", "seconds"}},
	{span{fixed: time.Millisecond}, []string{"ms"}},
}

// unitNamed ignores letter case, except that M is a month as in OpenSearch.
func unitNamed(name string) (span, bool) {
	if name != "M" {
		name = strings.ToLower(name)
	}
	for _, unit := range timeUnits {
		if slices.Contains(unit.names, name) {
			return unit.span, true
		}
	}
	return span{}, false
}

// parseSpan reads numbers with units, such as 15m, 1h30m or 1.5d.
func parseSpan(text string) (total span, ok bool) {
	for text != "" {
		rest := strings.TrimLeft(text, "0123456789.")
		after := strings.TrimLeftFunc(rest, unicode.IsLetter)
		number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
		unit, known := unitNamed(rest[:len(rest)-len(after)])
		months, fixed := number*float64(unit.months), number*float64(unit.fixed)
		if err != nil || !known || months != float64(int16(months)) || fixed > float64(longestSpan-total.fixed) {
			return span{}, false
		}
		total.months += int(months)
		total.fixed += time.Duration(fixed)
		text, ok = after, true
	}
	return total, ok
}

// FormatSpan writes a whole number of milliseconds in the largest unit, up to a
// day, that divides it.
func FormatSpan(d time.Duration) string {
	for _, unit := range timeUnits {
		if unit.fixed > 0 && unit.fixed <= day && d%unit.fixed == 0 {
			return strconv.FormatInt(int64(d/unit.fixed), 10) + unit.names[0]
		}
	}
	return d.String()
}
