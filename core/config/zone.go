package config

import (
	"strings"
	"time"
	_ "time/tzdata" // zone names also work where the system has no zone database
)

// ZoneHint says how a zone is written.
const ZoneHint = "Write UTC, Local, a name such as Europe/Berlin, or an offset such as +05:30."

// ParseZone reads the name of a zone or an offset from UTC.
func ParseZone(text string) (*time.Location, bool) {
	switch upper := strings.ToUpper(text); upper {
	case "UTC", "GMT", "Z":
		return time.UTC, true
	case "LOCAL":
		return time.Local, true
	default:
		for _, layout := range []string{"-07:00", "-0700", "-07"} {
			if at, err := time.Parse(layout, strings.TrimPrefix(upper, "UTC")); err == nil {
				_, offset := at.Zone()
				return time.FixedZone(text, offset), true
			}
		}
	}
	zone, err := time.LoadLocation(text)
	return zone, err == nil
}
