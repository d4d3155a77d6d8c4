package parse

import (
	"cmp"
	"encoding/binary"
	"encoding/hex"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

// reading is one attempt to read a time from the start of text.
type reading struct {
	text []byte
	at   int
	// whole is set when the text is known to be a time, which admits shorter spellings.
	whole bool

	// year is 0 when the spelling has none, and month when it has no date.
	year, month, day           int
	hour, minute, second       int
	nanos, offset              int64
	zoned, yearFirst, yearLast bool
	// unordered is set for a date that needs an order, and order when it shows its own.
	unordered bool
	order     DateOrder
	assumed   Assumption
	// sharedZone is the name of a zone that does not say which is meant.
	sharedZone [3]byte
}

func (r *reading) scan(h habit) bool {
	if ascii.IsDigit(r.peek(0)) {
		if r.peek(1) == ':' || r.peek(2) == ':' {
			return r.timeOfDay()
		}
		return r.numericDate(h) && r.afterDate()
	}
	if r.peek(0) == '@' {
		return r.tai64n()
	}
	if ascii.IsUpper(r.peek(1)) && r.namedZone() { // as Monit writes it
		r.skipSpaces()
	}
	if r.name(weekdays) > 0 {
		r.skipAny(",")
		r.skipSpaces()
		if ascii.IsDigit(r.peek(0)) {
			return r.numericDate(h) && r.afterDate()
		}
	}
	return r.monthNameDate() && r.afterDate()
}

// tai64n reads the label of daemontools, runit and s6: "@", then seconds and nanoseconds in hexadecimal.
func (r *reading) tai64n() bool {
	const epoch = 1<<62 + 10
	var label [12]byte
	if !ascii.HasPrefix(r.text, "@4000000") || len(r.text) <= 2*len(label) {
		return false
	}
	if _, err := hex.Decode(label[:], r.text[1:][:2*len(label)]); err != nil {
		return false
	}
	at := time.Unix(int64(binary.BigEndian.Uint64(label[:])-epoch), int64(binary.BigEndian.Uint32(label[8:]))).UTC()
	r.year, r.month, r.day = at.Year(), int(at.Month()), at.Day()
	r.hour, r.minute, r.second = at.Clock()
	r.at, r.nanos, r.zoned = 1+2*len(label), int64(at.Nanosecond()), true
	return true
}

// numericDate reads a date that starts with a digit.
func (r *reading) numericDate(h habit) bool {
	first, width := r.number(1, 8)
	separator := r.peek(0)
	switch {
	case width == 8: // 20060102
		r.year, r.month, r.day = first/1e4, first/100%100, first%100
		return r.month > 0 && r.year > 0 && r.at < len(r.text)
	case width == 6 && separator == ' ': // 060102
		r.year, r.month, r.day = 2000+first/1e4, first/100%100, first%100
		return r.month > 0
	case width == 4 && separator == ' ': // klog's 0102
		r.month, r.day = first/100, first%100
		return r.month > 0 && r.peek(3) == ':'
	case width == 4 && separator == ':' && r.peek(3) == ':' && r.peek(6) == '-': // 2006:01:02-
		r.at++
	case width == 0 || width == 3 || width > 4 || !r.skipAny("-/. "):
		return false
	}
	if r.month = r.monthName(); r.month > 0 {
		return r.aroundMonthName(first, width, separator)
	}
	if width == 4 && r.peek(3) == 'T' && ascii.IsDigit(r.peek(2)) && ascii.IsDigit(r.peek(1)) { // ISO 8601's day of the year
		day, dayWidth := r.number(3, 3)
		date := time.Date(first, 1, day, 0, 0, 0, 0, time.UTC)
		r.year, r.month, r.day = first, int(date.Month()), date.Day()
		return dayWidth == 3 && date.Year() == first
	}
	second, secondWidth := r.number(1, 2)
	if secondWidth == 0 || second == 0 || separator == ' ' {
		return false
	}
	if r.peek(0) != separator { // 01-02
		r.month, r.day = first, second
		return width == 2 && secondWidth == 2 && first > 0 && r.peek(0) == ' '
	}
	r.at++
	third, thirdWidth := r.number(1, 4)
	switch {
	case width == 4 && thirdWidth <= 2:
		r.year, r.month, r.day, r.yearFirst = first, second, third, true
	case width == 2 && thirdWidth <= 2 && h.order == YearFirst:
		r.year, r.month, r.day = 2000+first, second, third
	case width == 2 && secondWidth == 2 && thirdWidth == 2 && separator != '.' &&
		!h.yearLast && second <= 12 && first > 12 && 2000+first <= h.thisYear:
		if r.year, r.month, r.day = 2000+first, second, third; third > first && 2000+third == h.thisYear {
			r.assumed, r.unordered = r.assumed|AssumedOrder, true
		}
	case width <= 2 && thirdWidth == 4:
		r.dayAndMonth(first, second, third, separator, h)
	case width <= 2 && thirdWidth == 2:
		r.dayAndMonth(first, second, 2000+third, separator, h)
		r.yearLast = true
	default:
		return false
	}
	return r.month > 0 && r.year > 0
}

func (r *reading) dayAndMonth(first, second, year int, separator byte, h habit) {
	switch {
	case first > 12, separator == '.':
		r.order = DayFirst
	case second > 12:
		r.order = MonthFirst
	default:
		if r.unordered = true; (h.order == "" || h.guessed) && first != second {
			r.assumed |= AssumedOrder
		}
	}
	r.year, r.month, r.day = year, first, second
	if cmp.Or(r.order, h.order) == DayFirst {
		r.month, r.day = second, first
	}
}

// aroundMonthName finishes "02/Jan/2006", "02 Jan", "02-Jan-06" and "2006-Jan-02".
func (r *reading) aroundMonthName(first, width int, separator byte) bool {
	r.day = first
	if r.peek(0) != separator {
		return false
	}
	if separator == ' ' && r.peek(3) == ':' {
		return width <= 2
	}
	r.at++
	third, thirdWidth := r.number(1, 4)
	switch {
	case width == 4:
		r.year, r.day = first, third
	case thirdWidth == 2:
		r.year = 2000 + third
	default:
		r.year = third
	}
	return r.year > 0
}

// monthNameDate reads "Jan  2", "Jan 2 2006" and "January 2nd, 2006 @".
func (r *reading) monthNameDate() bool {
	if r.month = r.monthName(); r.month == 0 || !r.skipSpaces() && !r.skipAny("-/") {
		return false
	}
	var width int
	if r.day, width = r.number(1, 2); width == 0 {
		return false
	}
	if ascii.IsLetter(r.peek(0)) && ascii.IsLetter(r.peek(1)) {
		r.at += 2
	}
	if before := r.text[r.at-width-1]; before != ' ' && r.peek(0) == before && ascii.IsDigit(r.peek(1)) { // Jan-02-06, Jan/02/2006
		r.at++
		if r.year, width = r.number(2, 4); width == 2 {
			r.year += 2000
		}
		return r.year > 0
	}
	r.skipAny(",")
	r.trailingYear()
	if r.peek(0) == ' ' && r.peek(1) == '@' {
		r.at += 2
	}
	return true
}

func (r *reading) trailingYear() {
	before := r.at
	if r.year == 0 && r.skipAny(" ") {
		year, width := r.number(4, 4)
		if next := r.peek(0); width == 4 && year >= firstYear && year <= lastYear && !ascii.IsLetter(next) && next != '-' && next != '.' {
			r.year = year
			return
		}
	}
	r.at = before
}

// afterDate reads the time of day, and what may follow it in a spelling with a month's name.
func (r *reading) afterDate() bool {
	if r.at == len(r.text) {
		return r.whole && r.year > 0
	}
	named := !ascii.IsDigit(r.text[0])
	if r.peek(0) == ':' && r.peek(1) == ':' { // Erlang
		r.at++
	}
	if ascii.HasAt(r.text, r.at, " - ") && r.year > 0 {
		r.at += 2
	}
	if joined := r.skipAny("Tt_:-,"); !r.skipSpaces() && !joined {
		return false
	}
	if !r.timeOfDay() {
		return false
	}
	if named {
		r.trailingYear()
	}
	return true
}

func (r *reading) timeOfDay() bool {
	first, width := r.number(1, 6)
	separator := r.peek(0)
	switch {
	case width == 6:
		r.hour, r.minute, r.second = first/1e4, first/100%100, first%100
	case width == 0 || width > 2 || !r.skipAny(":.-"):
		return false
	default:
		r.hour = first
		if r.minute, width = r.number(1, 2); width == 0 {
			return false
		}
		if r.peek(0) == separator && ascii.IsDigit(r.peek(1)) {
			r.at++
			if r.second, width = r.number(1, 2); width == 0 {
				return false
			}
		} else if separator != ':' || r.year == 0 && !ascii.HasAnyPrefix(r.text[r.at:], "AM ", "PM ") { // without seconds, it needs a full date or Go's "3:04PM"
			return false
		}
	}
	r.fraction()
	r.meridiem()
	r.zone()
	return true
}

func (r *reading) fraction() {
	mark := r.peek(0)
	if mark != '.' && mark != ',' && mark != ':' || !ascii.IsDigit(r.peek(1)) {
		return
	}
	r.at++
	unit := int64(1e9)
	for ; ascii.IsDigit(r.peek(0)); r.at++ {
		unit /= 10
		r.nanos += int64(r.peek(0)-'0') * unit
	}
	if mark == ':' && unit > 1e6 { // milliseconds as a fourth number, not padded
		r.nanos = r.nanos / unit * 1e6
	}
}

func (r *reading) meridiem() bool {
	skip := 0
	if r.peek(0) == ' ' {
		skip = 1
	} else if r.peek(0) == 0xE2 && r.peek(1) == 0x80 && r.peek(2) == 0xAF { // the narrow space of newer locales
		skip = 3
	}
	half := ascii.Lower(r.peek(skip))
	if half != 'a' && half != 'p' || ascii.Lower(r.peek(skip+1)) != 'm' || ascii.IsLetter(r.peek(skip+2)) || r.hour > 12 {
		return false
	}
	r.at += skip + 2
	if r.hour %= 12; half == 'p' {
		r.hour += 12
	}
	return true
}

// number reads a whole run of digits, and nothing unless its width is within bounds.
func (r *reading) number(shortest, longest int) (value, width int) {
	for ; width <= longest && ascii.IsDigit(r.peek(width)); width++ {
		value = value*10 + int(r.peek(width)-'0')
	}
	if width < shortest || width > longest {
		return 0, 0
	}
	r.at += width
	return value, width
}

func (r *reading) peek(ahead int) byte {
	if at := r.at + ahead; at < len(r.text) {
		return r.text[at]
	}
	return 0
}

func (r *reading) skipAny(marks string) bool {
	for i := range len(marks) {
		if r.peek(0) == marks[i] {
			r.at++
			return true
		}
	}
	return false
}

func (r *reading) skipSpaces() bool {
	before := r.at
	for r.peek(0) == ' ' {
		r.at++
	}
	return r.at > before
}

func (r *reading) valid() bool {
	if r.year < firstYear || r.year > lastYear || r.month > 12 || r.day < 1 || r.hour > 23 || r.minute > 59 || r.second > 60 {
		return false
	}
	return r.day <= 28 || daysSinceEpoch(r.year, r.month, r.day) < daysSinceEpoch(r.year+r.month/12, r.month%12+1, 1)
}

// civil gives the reading as seconds since 1970 on its own wall clock.
func (r *reading) civil() int64 {
	return int64(daysSinceEpoch(r.year, r.month, r.day))*86400 + int64(r.hour*3600+r.minute*60+r.second)
}

func daysSinceEpoch(year, month, day int) int {
	if month <= 2 { // a year that starts in March ends with the leap day
		year, month = year-1, month+12
	}
	return year*365 + year/4 - year/100 + year/400 + (153*(month-3)+2)/5 + day - 719469
}
