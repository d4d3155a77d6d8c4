package query

import (
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// A Tuesday, 15:45:34 in a zone that is not a whole number of hours from UTC.
var testClock = Clock{Now: time.Date(2026, 3, 10, 10, 15, 34, 0, time.UTC), Zone: time.FixedZone("", 5*3600+1800)}

func TestTimes(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2026-03-10T10:15:34Z": {"now", " NOW ", "1773137734", "1773137734000", "2026-03-10T10:15:34Z", "2026-03-10t10:15:34z", "2026-03-10T11:15:34+01:00", "2026-03-10 15:45:34", "15:45:34"},
		"2026-03-10T10:00:34Z": {"now-15m", "15m", "-15m", "now - 15m", "15 minutes ago", "15min", "900s", "0.25h", "now-1h+45m"},
		"2026-03-10T08:45:34Z": {"1h30m", "1H30m"},
		"2026-02-10T10:15:34Z": {"now-1M", "1 month ago"},
		"2026-03-10T09:30:00Z": {"now/h", "2026-03-10T15:00", "2026-03-10 15:00", "15:00"},
		"2026-03-09T18:30:00Z": {"now/d", "today", "2026-03-10"},
		"2026-03-08T18:30:00Z": {"now-1d/d", "yesterday", "now/w"},
		"2025-12-31T18:30:00Z": {"now/y"},

		"2026-03-10T10:15:34.782Z":       {"2026-03-10T10:15:34.782Z", "1773137734782", "1773137734.782", "2026-03-10 15:45:34,782"},
		"2026-03-10T10:15:34.782000001Z": {"2026-03-10T10:15:34.782000001Z", "1773137734782000001"},
	} {
		for _, text := range spellings {
			if got, err := testClock.Time("from", text); err != nil || FormatTime(got) != want {
				t.Errorf("%q: got %s, %v; want %s", text, FormatTime(got), err, want)
			}
		}
	}
}

func TestWhatIsNoTime(t *testing.T) {
	for _, text := range []string{"15", "2026", "soon", "now-", "now-15", "now15m", "nowhere", "now/q", "15x", "2026-02-30", "03/04/2026 10:00:00", "now-9999y", "99999999999999h", "1.5M", "ago", "-"} {
		if got, err := testClock.Time("from", text); !fault.Is(err, fault.InvalidParameter) {
			t.Errorf("%q: got %s, %v", text, got, err)
		}
	}
}

func TestAClusterWindowIsBounded(t *testing.T) {
	window := func(from, to string) (logs.Range, error) {
		r, err := testClock.Range("", from, to)
		if err != nil {
			return r, err
		}
		return testClock.Bound("", r, time.Hour)
	}
	for ends, want := range map[[2]string]time.Duration{{"", ""}: time.Hour, {"", "2d"}: time.Hour, {"31d", ""}: 31 * day, {"3h", "1h"}: 2 * time.Hour} {
		if r, err := window(ends[0], ends[1]); err != nil || r.Length() != want {
			t.Errorf("%q: got %v, %v", ends, r, err)
		}
	}
	for _, ends := range [][2]string{{"32d", ""}, {"now/y", ""}, {"1700000000", ""}, {"1h", "2h"}, {"now", "now"}, {"now+1h", ""}} {
		if r, err := window(ends[0], ends[1]); !fault.Is(err, fault.InvalidParameter) {
			t.Errorf("%q: got %v, %v", ends, r, err)
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, seed := range []string{"now-1d/d", "1h30m", "2026-03-10T10:15:34.782+02:00", "1773137734", "today+8h"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		at, err := testClock.Time("from", text)
		if err != nil {
			return
		}
		if again, err := testClock.Time("from", FormatTime(at)); err != nil || !again.Equal(at) {
			t.Fatalf("%q is %s, which reads back as %s, %v", text, FormatTime(at), again, err)
		}
	})
}
