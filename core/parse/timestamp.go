package parse

import (
	"bytes"
	"encoding/binary"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Times outside these years are taken for something else: a zero time, an id.
const (
	firstYear = 1970
	lastYear  = 2200
)

// Assumption is a set of things that a time's spelling left open.
type Assumption uint8

// The assumptions.
const (
	AssumedZone Assumption = 1 << iota
	AssumedYear
	AssumedDate
	// AssumedOrder: in a date such as 03/04/2026, either number could be the month.
	AssumedOrder
	// AssumedSharedZone: a name such as CST was read as the local zone, which has another.
	AssumedSharedZone
)

// Clock reads times in every spelling that logs use, as Unix nanoseconds and
// without allocating. It remembers the last minute it saw, so each goroutine
// needs its own copy.
type Clock struct {
	// Assumed gathers what had to be assumed; the caller may clear it.
	Assumed Assumption

	zone *time.Location
	// zoneName is its abbreviation at the last time that was read.
	zoneName string
	// A time with no year, or no date, is the latest one before these Unix seconds.
	yearEnd, dayEnd int64
	habit

	minuteText [2]uint64
	minute     int64
	quarter    int64
	offset     int64
}

// NewClock returns a clock that reads times without a zone in zone, and times
// without a year or a date as the latest that precede written, give or take a
// wrongly assumed zone.
func NewClock(zone *time.Location, written time.Time) Clock {
	const hour = 3600
	return Clock{zone: zone, yearEnd: written.Unix() + 26*hour, dayEnd: written.Unix() + hour, habit: habit{thisYear: written.Year()}, quarter: -1}
}

// Learn settles what the spellings of one file leave open. Given its times in
// order, the first anchors the year and date of the rest, so that a file does
// not split around the day it was copied. It returns a time that can still be
// read in two ways, if there is one.
func (c *Clock) Learn(times [][]byte) (ambiguous []byte) {
	if c.order == "" {
		ambiguous = c.learnOrder(times)
	}
	for _, text := range times {
		if at, length := c.Scan(text); length > 0 {
			first := at / 1e9
			c.yearEnd, c.dayEnd = first+335*86400, first+23*3600
			break
		}
	}
	c.Assumed = 0
	return ambiguous
}

// Time reads a value that is a time and nothing else, in a zone for
// spellings that have none. Many values are read faster by one Clock.
func Time(text string, zone *time.Location) (time.Time, bool) {
	clock := NewClock(zone, time.Now())
	at, ok := clock.Parse([]byte(text))
	if !ok {
		return time.Time{}, false
	}
	return time.Unix(0, at).UTC(), true
}

// Parse reads a string that is a time and nothing else, which includes a bare
// date and a count since the epoch.
func (c *Clock) Parse(text []byte) (at int64, ok bool) {
	if at, length := c.scanISO(text); length > 0 && length == len(text) {
		return at, true
	}
	if at, ok := parseEpoch(text, true); ok {
		return at, true
	}
	if millis, found := bytes.CutPrefix(text, []byte("/Date(")); found { // .NET
		return Epoch(millis[:digitsEnd(millis, 0)])
	}
	r := reading{text: text, whole: true}
	if !r.scan(c.habit) {
		return 0, false
	}
	if r.at < len(text) && text[r.at] == '[' && text[len(text)-1] == ']' { // Java's "[Europe/Paris]"
		r.at = len(text)
	}
	if r.at != len(text) {
		return 0, false
	}
	return c.resolve(&r)
}

// Scan reads the time with which text starts, and gives its length in bytes: 0
// if there is none. A bare date or number is not taken for one.
func (c *Clock) Scan(text []byte) (at int64, length int) {
	if at, length := c.scanISO(text); length > 0 {
		return at, length
	}
	r := reading{text: text}
	if r.scan(c.habit) {
		if at, ok := c.resolve(&r); ok {
			return at, r.at
		}
	}
	return 0, 0
}

// scanISO is a shortcut for "2006-01-02T15:04:05" in the minute seen last.
func (c *Clock) scanISO(text []byte) (at int64, length int) {
	if len(text) < 19 || text[16] != ':' || text[17]-'0' > 5 || text[18]-'0' > 9 {
		return 0, 0
	}
	minuteText := [2]uint64{binary.LittleEndian.Uint64(text), binary.LittleEndian.Uint64(text[8:])}
	if minuteText != c.minuteText || minuteText[0] == 0 {
		r := reading{text: text[:16], whole: true}
		if text[4]-'0' <= 9 || text[13] != ':' || bytes.Count(text[:16], []byte{':'}) != 1 || !ascii.IsDigit(text[15]) || !r.scan(habit{}) || r.at != 16 || !r.yearFirst || !r.valid() {
			return 0, 0
		}
		c.minuteText, c.minute = minuteText, r.civil()
	}
	seconds := c.minute + int64(text[17]-'0')*10 + int64(text[18]-'0')
	if len(text) >= 24 && (text[19] == '.' || text[19] == ',') {
		if x, y, z := text[20]-'0', text[21]-'0', text[22]-'0'; x <= 9 && y <= 9 && z <= 9 {
			nanos, end := int64(x)*1e8+int64(y)*1e7+int64(z)*1e6, 23
			for unit := int64(1e5); end < len(text)-1 && ascii.IsDigit(text[end]); end, unit = end+1, unit/10 {
				nanos += int64(text[end]-'0') * unit
			}
			if end == len(text)-1 && text[end] == 'Z' {
				return seconds*1e9 + nanos, len(text)
			} else if opensHeader(text[end:]) {
				return c.inZone(seconds, &reading{})*1e9 + nanos, end
			}
		}
	}
	r := reading{text: text, at: 19}
	if ascii.IsDigit(r.peek(0)) {
		return 0, 0
	}
	r.fraction()
	if r.meridiem() {
		return 0, 0
	}
	r.zone()
	return c.inZone(seconds, &r)*1e9 + r.nanos, r.at
}

// opensHeader knows what most often follows a time in a text log, and is no zone.
func opensHeader(text []byte) bool {
	if len(text) < 5 {
		return false
	}
	switch string(text[:5]) {
	case " INFO", " WARN", " ERRO", " DEBU":
		return true
	default:
		return string(text[:2]) == " ["
	}
}

func (c *Clock) resolve(r *reading) (at int64, ok bool) {
	switch {
	case r.month == 0:
		year, month, day := time.Unix(c.dayEnd, 0).UTC().AddDate(0, 0, 1).Date()
		r.year, r.month, r.day = year, int(month), day
		if !r.valid() {
			return 0, false
		}
		civil := r.civil()
		for c.inZone(civil, r) > c.dayEnd {
			civil -= 86400
		}
		c.Assumed |= AssumedDate
		return c.inZone(civil, r)*1e9 + r.nanos, true
	case r.year == 0:
		r.year = time.Unix(c.yearEnd, 0).UTC().Year()
		for tries := 0; tries < 8 && (!r.valid() || r.civil() > c.yearEnd); tries++ {
			r.year-- // more than once only for the 29th of February
		}
		r.assumed |= AssumedYear
	}
	if !r.valid() {
		return 0, false
	}
	c.Assumed |= r.assumed
	return c.inZone(r.civil(), r)*1e9 + r.nanos, true
}

// inZone turns seconds on the wall clock into Unix seconds.
func (c *Clock) inZone(civil int64, r *reading) int64 {
	if r.zoned {
		return civil - r.offset
	}
	c.Assumed |= AssumedZone
	if quarter := civil / 900; quarter != c.quarter { // zones change their offset only on a quarter hour
		at := time.Date(1970, 1, 1+int(civil/86400), 0, 0, int(civil%86400), 0, c.zone)
		c.quarter, c.offset = quarter, civil-at.Unix()
		c.zoneName, _ = at.Zone()
	}
	if r.sharedZone[0] != 0 && c.zone == time.Local && c.zoneName != string(r.sharedZone[:]) {
		c.Assumed |= AssumedSharedZone
	}
	return civil - c.offset
}

// Epoch reads a number of seconds, milliseconds, microseconds or
// nanoseconds since the epoch, told apart by size, with a fraction or an
// exponent. Numbers too small to be a time after 1973 are refused.
func Epoch(number []byte) (at int64, ok bool) { return parseEpoch(number, false) }

func parseEpoch(text []byte, quoted bool) (at int64, ok bool) {
	var digits uint64 // the first 19, which always hold the nanoseconds
	count, whole, i := 0, -1, 0
	for ; i < len(text) && (ascii.IsDigit(text[i]) || text[i] == '.' && whole < 0); i++ {
		if text[i] == '.' {
			whole = count
		} else if count++; count <= 19 {
			digits = digits*10 + uint64(text[i]-'0')
		}
	}
	if whole < 0 {
		whole = count
	}
	if r := (reading{text: text, at: i}); r.skipAny("eE") {
		r.skipAny("+")
		exponent, _ := r.number(1, 2)
		whole, i = whole+exponent, r.at
	}
	if i != len(text) || count == 0 || text[0] == '0' || whole < 9 || whole > 19 || whole%3 == 2 {
		return 0, false
	}
	if quoted && whole == 13 && count > 13 && count < 19 {
		// The OpenTelemetry collector writes "millis.nanos" and does not pad the nanoseconds.
		unit := pow10(count - 13)
		digits, count = digits/unit*1e6+digits%unit, 19
	}
	if length := 18 + whole%3; count > length {
		digits /= pow10(min(count, 19) - length)
	} else {
		digits *= pow10(length - count)
	}
	if digits >= (lastYear-firstYear)*365*86400*1e9 {
		return 0, false
	}
	return int64(digits), true
}

func pow10(n int) uint64 {
	power := uint64(1)
	for range n {
		power *= 10
	}
	return power
}
