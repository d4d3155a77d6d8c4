package parse

import "github.com/searchops-dev/searchops/core/ascii"

// zone reads "Z", "+01", "+0100", " +01:00", " UTC", " GMT+1" and Go's " +0100 CET".
func (r *reading) zone() {
	if ascii.Lower(r.peek(0)) == 'z' && !ascii.IsLetter(r.peek(1)) {
		r.at++
		r.zoned = true
		return
	}
	if r.numericZone() {
		offset := r.offset
		r.namedZone()
		r.offset, r.zoned = offset, true
	} else if r.namedZone() && r.peek(0) != ' ' {
		r.numericZone()
	}
}

func (r *reading) numericZone() bool {
	before := r.at
	spaced := r.skipAny(" ")
	sign := r.peek(0)
	if r.skipAny("+-") {
		hours, width := r.number(1, 4)
		minutes := 0
		if width == 4 {
			hours, minutes = hours/100, hours%100
		} else if width > 0 && r.peek(0) == ':' && ascii.IsDigit(r.peek(1)) {
			r.at++
			minutes, _ = r.number(2, 2)
			width = 4
		}
		// After a space, a short negative number is more likely the start of the message.
		if !ascii.IsLetter(r.peek(0)) && (width == 4 || width > 0 && width < 3 && (!spaced || sign == '+' && width == 2)) && hours <= 14 && minutes%15 == 0 && minutes < 60 {
			r.offset, r.zoned = int64(hours*3600+minutes*60), true
			if sign == '-' {
				r.offset = -r.offset
			}
			return true
		}
	}
	r.at = before
	return false
}

func (r *reading) namedZone() bool {
	start := r.at
	if r.peek(0) == ' ' {
		start++
	}
	end := start
	for end < len(r.text) && end-start < 5 && 'A' <= r.text[end] && r.text[end] <= 'Z' {
		end++
	}
	if end-start < 3 || end < len(r.text) && (ascii.IsLetter(r.text[end]) || ascii.IsDigit(r.text[end]) || r.text[end] == '_') {
		return false
	}
	minutes, known := zoneOffset(r.text[start:end])
	if !known {
		return false
	}
	r.at = end
	if minutes != localZone {
		r.offset, r.zoned = int64(minutes)*60, true
	} else {
		r.sharedZone = [3]byte(r.text[start:end])
	}
	return true
}

// localZone marks an abbreviation that several zones share; the clock's zone decides.
const localZone = -1

func zoneOffset(name []byte) (minutes int, known bool) {
	switch string(name) {
	case "UTC", "GMT", "WET":
		return 0, true
	case "CET", "WEST", "BST":
		return 60, true
	case "CEST", "EET", "SAST":
		return 120, true
	case "EEST", "MSK":
		return 180, true
	case "SGT", "HKT", "AWST":
		return 480, true
	case "JST", "KST":
		return 540, true
	case "AEST":
		return 600, true
	case "AEDT":
		return 660, true
	case "NZST":
		return 720, true
	case "NZDT":
		return 780, true
	case "BRT":
		return -180, true
	case "EDT":
		return -240, true
	case "EST", "CDT":
		return -300, true
	case "MDT":
		return -360, true
	case "MST", "PDT":
		return -420, true
	case "PST":
		return -480, true
	case "CST", "IST", "AST":
		return localZone, true
	default:
		return 0, false
	}
}
