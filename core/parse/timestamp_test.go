package parse

import (
	"testing"
	"time"

	"pgregory.net/rapid"
)

func testClock() Clock {
	return NewClock(time.FixedZone("test", 2*3600), time.Date(2026, 4, 1, 12, 0, 0, 0, time.UTC))
}

func spell(at int64) string { return time.Unix(0, at).UTC().Format(time.RFC3339Nano) }

var spellings = map[string]string{
	"2026-03-10T10:15:34.782Z":                "2026-03-10T10:15:34.782Z",
	"2026-03-10T10:15:34.123456789123+05:30":  "2026-03-10T04:45:34.123456789Z",
	"2026-03-10T10:15:34-0700":                "2026-03-10T17:15:34Z",
	"2026-03-10T10:15Z":                       "2026-03-10T10:15:00Z",
	"2026-03-10T10:15:34+01:00[Europe/Paris]": "2026-03-10T09:15:34Z",
	"2026-03-10 10:15:34,782":                 "2026-03-10T08:15:34.782Z",
	"2026-03-10 10:15:34.782 UTC":             "2026-03-10T10:15:34.782Z",
	"2026-03-10 10:15:34 PST":                 "2026-03-10T18:15:34Z",
	"2026-03-10 10:15:34 CST":                 "2026-03-10T08:15:34Z",
	"2026-03-10 10:15:34.5 +0100 CET":         "2026-03-10T09:15:34.5Z",
	"2026-03-10 10:15:34+00":                  "2026-03-10T10:15:34Z",
	"2026-03-10 03:15:34 PM":                  "2026-03-10T13:15:34Z",
	"2026-03-10  7:15:34":                     "2026-03-10T05:15:34Z",
	"2026-03-10":                              "2026-03-09T22:00:00Z",
	"2026/03/10 10:15:34":                     "2026-03-10T08:15:34Z",
	"2005-06-03-15.42.50.675872":              "2005-06-03T13:42:50.675872Z",
	"20260310T101534Z":                        "2026-03-10T10:15:34Z",
	"20171224-0:1:5:12":                       "2017-12-23T22:01:05.012Z",
	"081109 203615":                           "2008-11-09T18:36:15Z",
	"17/06/09 20:10:40":                       "2017-06-09T18:10:40Z",
	"03-17 16:13:38.811":                      "2026-03-17T14:13:38.811Z",
	"10.30 16:49:06":                          "2025-10-30T14:49:06Z",
	"0310 10:15:34.000123":                    "2026-03-10T08:15:34.000123Z",
	"Dec  9 15:16:01":                         "2025-12-09T13:16:01Z",
	"Feb 29 15:16:01":                         "2024-02-29T13:16:01Z",
	"Sun Dec 04 04:47:44.25 2005":             "2005-12-04T02:47:44.25Z",
	"Tue Mar 10 10:15:34 UTC 2026":            "2026-03-10T10:15:34Z",
	"Tue, 10 Mar 2026 10:15:34 GMT":           "2026-03-10T10:15:34Z",
	"Mar 10, 2026 @ 10:15:34.782":             "2026-03-10T08:15:34.782Z",
	"March 10th 2026, 10:15:34.782":           "2026-03-10T08:15:34.782Z",
	"Mar 10, 2026 12:15:34 AM":                "2026-03-09T22:15:34Z",
	"10/Oct/2000:13:55:36 -0700":              "2000-10-10T20:55:36Z",
	"10-Mar-2026 10:15:34.782":                "2026-03-10T08:15:34.782Z",
	"10 Mar 10:15:34.782":                     "2026-03-10T08:15:34.782Z",
	"10.03.2026 10:15:34":                     "2026-03-10T08:15:34Z",
	"25/03/2026 10:15:34":                     "2026-03-25T08:15:34Z",
	"3/25/2026 10:15":                         "2026-03-25T08:15:00Z",
	"10:15:34.782":                            "2026-04-01T08:15:34.782Z",
	"23:15:34":                                "2026-03-31T21:15:34Z",
	"1773137734":                              "2026-03-10T10:15:34Z",
	"1773137734.782":                          "2026-03-10T10:15:34.782Z",
	"1.773137734782e+09":                      "2026-03-10T10:15:34.782Z",
	"1773137734782":                           "2026-03-10T10:15:34.782Z",
	"1773137734782.45":                        "2026-03-10T10:15:34.782000045Z",
	"1773137734782123":                        "2026-03-10T10:15:34.782123Z",
	"1773137734782123456":                     "2026-03-10T10:15:34.782123456Z",
	"999999999.5":                             "2001-09-09T01:46:39.5Z",
}

func TestEverySpellingGivesItsInstant(t *testing.T) {
	for text, want := range spellings {
		clock := testClock()
		for range 2 { // the second reading takes the shortcut
			if at, ok := clock.Parse([]byte(text)); !ok || spell(at) != want {
				t.Errorf("%q: got %s, %v; want %s", text, spell(at), ok, want)
			}
		}
		raw := []byte(text)
		if allocations := testing.AllocsPerRun(5, func() { clock.Parse(raw) }); allocations > 0 {
			t.Errorf("%q allocates", text)
		}
	}
}

func TestOtherValuesAreNoTimes(t *testing.T) {
	for _, text := range []string{
		"", "12", "0.25", "20260310", "10.0.0.1", "2026-02-30T10:15:34Z", "2026-13-01 10:15:34", "0001-01-01T00:00:00Z",
		"2026-03-10T25:15:34Z", "12:30", "May", "Mar 10", "9999999999999999999", "1.2.3", "2026-03-10T10:15:34Z and more",
	} {
		if at, ok := Time(text, time.UTC); ok {
			t.Errorf("%q was read as %s", text, at)
		}
	}
}

func TestScanStopsWhereTheTimeEnds(t *testing.T) {
	for text, rest := range map[string]string{
		"2026-03-10 10:15:34 -1 rows":      " -1 rows",
		"2026-03-10 10:15:34 ERROR x":      " ERROR x",
		"2026-03-10 10:15:34 GET /":        " GET /",
		"2026-03-10 10:15:34, Info":        ", Info",
		"2026-03-10 10:15:34 AMQP is down": " AMQP is down",
		"2026-03-10 10:15:34 UTC [7] LOG":  " [7] LOG",
		"Jun 14 15:16:01 combo sshd":       " combo sshd",
		"2026-03-10 was a Tuesday":         "2026-03-10 was a Tuesday",
	} {
		clock := testClock()
		if _, length := clock.Scan([]byte(text)); text[length:] != rest {
			t.Errorf("%q leaves %q, want %q", text, text[length:], rest)
		}
	}
}

func TestLearnKeepsAFileTogether(t *testing.T) {
	for name, c := range map[string]struct {
		head       []string
		text, want string
		assumed    Assumption
	}{
		"past the day of copying": {[]string{"Mar 20 10:00:00"}, "Apr 20 10:00:00", "2026-04-20T08:00:00Z", AssumedYear},
		"into a new year":         {[]string{"Dec 31 23:00:00"}, "Jan  1 10:00:00", "2026-01-01T08:00:00Z", AssumedYear},
		"past midnight":           {[]string{"23:59:00"}, "00:01:00", "2026-03-31T22:01:00Z", AssumedDate},
		"day first":               {[]string{"01/03/2026 10:00:00", "28/02/2026 10:00:00"}, "02/03/2026 10:00:00", "2026-03-02T08:00:00Z", 0},
		"day first, as of today":  {[]string{"01/04/2026 10:00:00"}, "02/04/2026 10:00:00", "2026-04-02T08:00:00Z", AssumedOrder},
		"year last":               {[]string{"03/25/26 10:00:00"}, "04/01/26 10:00:00", "2026-04-01T08:00:00Z", 0},
		"year last, day first":    {[]string{"28/02/26 10:00:00"}, "14/03/26 10:00:00", "2026-03-14T08:00:00Z", 0},
		"year first or last":      {nil, "14/03/26 10:00:00", "2014-03-26T08:00:00Z", AssumedOrder},
		"by the next day":         {[]string{"01/03/2025 10:00:00", "02/03/2025 10:00:00"}, "02/03/2025 10:00:00", "2025-03-02T08:00:00Z", AssumedOrder},
		"not in the future":       {[]string{"02/11/2026 10:00:00"}, "02/11/2026 10:00:00", "2026-02-11T08:00:00Z", AssumedOrder},
	} {
		clock := testClock()
		var head [][]byte
		for _, text := range c.head {
			head = append(head, []byte(text))
		}
		if ambiguous := clock.Learn(head); ambiguous != nil {
			t.Errorf("%s: %s is left open", name, ambiguous)
		}
		if at, _ := clock.Parse([]byte(c.text)); spell(at) != c.want || clock.Assumed != c.assumed|AssumedZone {
			t.Errorf("%s: got %s assuming %b, want %s assuming %b", name, spell(at), clock.Assumed, c.want, c.assumed)
		}
	}
}

func TestClockAgreesWithTheStandardLibrary(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	if err != nil {
		t.Skip("no zone database")
	}
	layouts := []string{time.RFC3339Nano, time.DateTime, time.RFC1123Z, time.ANSIC, time.RubyDate, "02/Jan/2006:15:04:05 -0700", "2006/01/02 03:04:05.000 PM"}
	clock := NewClock(zone, time.Now())
	rapid.Check(t, func(t *rapid.T) {
		layout := rapid.SampledFrom(layouts).Draw(t, "layout")
		text := time.Unix(1e8, rapid.Int64Range(0, 4e18).Draw(t, "at")).In(zone).Format(layout)
		want, _ := time.ParseInLocation(layout, text, zone)
		if at, ok := clock.Parse([]byte(text)); !ok || at != want.UnixNano() {
			t.Fatalf("%q: got %s, want %s", text, spell(at), want.UTC())
		}
	})
}

func FuzzClock(f *testing.F) {
	for text := range spellings {
		f.Add([]byte(text))
	}
	f.Add([]byte("2000-01-1 0:0:00:01"))
	f.Fuzz(func(t *testing.T, text []byte) {
		clock := testClock()
		clock.Parse(text)
		at, length := clock.Scan(text)
		var want int64
		r, plain := reading{text: text}, testClock()
		ok := r.scan(plain.habit)
		if ok {
			want, ok = plain.resolve(&r)
		}
		if ok != (length > 0) || ok && (at != want || length != r.at) {
			t.Fatalf("%q: the shortcut gives %s in %d bytes, the plain way %s in %d, %v", text, spell(at), length, spell(want), r.at, ok)
		}
	})
}
