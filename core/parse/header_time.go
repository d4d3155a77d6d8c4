package parse

import (
	"bytes"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// findTime looks for a time among the first elements of the line.
func (h *header) findTime(at int) bool {
	text, indented := h.text, at > 0
	at = h.priority(at)
	var epoch element
	for count, words := 0, 0; count < 7 && at < len(text); count++ {
		start := at
		switch c := text[at]; {
		case c == '[' || c == '(' || c == '<':
			start++
		case count == 0 && ascii.HasPrefix(text, "####<"): // WebLogic
			start += 5
		case count == 0 && initialRank(c) > 0 && digitsEnd(text, at+1)-at >= 5: // klog
			h.level, start = initialRank(c), at+1
		case count == 0 && ascii.IsLower(c): // Go's log puts a prefix right before the date
			if end := ascii.Skip(text, at, ascii.IsLower); ascii.At(text, end+4) == '/' && digitsEnd(text, end) == end+4 {
				start = end
			} else if ascii.At(text, end) == ' ' && ascii.At(text, end+11) == 'T' && h.p.words.rank(text[at:end]) == 0 { // and a load balancer the protocol
				start = end + 1
			}
		}
		if h.timeAt(start) {
			h.confirm(text[epoch.start:epoch.end])
			return true
		}
		e := h.element(at)
		content := text[e.start:e.end]
		switch {
		case h.levelBeforeTime(&e, count == 0):
		case indented && count == 0 && ascii.At(text, e.next) != '[', e.grouped && len(content) > 80:
			return false
		case epoch.end == 0 && isEpoch(content) && (h.p.format.epochs || count == 0 && (e.grouped || ascii.At(content, 10) == '.')):
			if epoch = e; h.p.survey != nil {
				h.p.survey.epochs++
			}
		case !e.grouped && isProse(content) && (count > 0 || !e.colon && !ascii.HasPrefix(text[e.next:], " - ") || ascii.IsUpper(content[0])):
			if words++; count == 0 || words > 2 || !ascii.IsDigit(text[0]) && (words > 1 || h.level > 0 && !ascii.IsDigit(ascii.At(text, e.next+1))) {
				count = 7
			}
		case e.grouped || e.colon || h.delimited(e):
			h.place(e)
		}
		at = h.skipMarks(e.next)
	}
	if epoch.end == 0 {
		return false
	}
	*h = header{p: h.p, text: text, at: epoch.end, timeText: text[epoch.start:epoch.end]}
	h.time, _ = Epoch(h.timeText)
	h.p.clock.Assumed = 0
	return true
}

// levelBeforeTime takes a level, and moves the element's end to where a time
// in the same word or group would start.
func (h *header) levelBeforeTime(e *element, first bool) bool {
	if rank, end := h.levelOf(*e, first); rank > 0 && h.level == 0 {
		if h.level = rank; end < e.end && (ascii.IsBlank(h.text[end]) || h.text[end] == '[') {
			e.next = end
		}
		return true
	}
	if !first || initialRank(ascii.At(h.text, e.start)) == 0 {
		return false
	}
	if e.grouped && e.end == e.start+1 { // "<W>"
		h.level = initialRank(h.text[e.start])
		return true
	}
	if e.grouped && ascii.At(h.text, e.start+1) == ' ' { // Tornado
		h.level, e.next = initialRank(h.text[e.start]), e.start+2
		return true
	}
	return ascii.HasPrefix(h.text[e.start+1:], ", [") // Ruby, which repeats it in full
}

// confirm corrects the zone and year of a spelled time by a count of seconds
// that stood before it, if that is the same moment.
func (h *header) confirm(epoch []byte) {
	if at, ok := Epoch(epoch); ok && h.p.clock.Assumed != 0 && at/1e9%900 == h.time/1e9%900 {
		h.time, h.p.clock.Assumed = at/1e9*1e9+h.time%1e9, 0
	}
}

// repeatsTime reports whether the text opens with the time that its wrapper gives, in any zone.
func (h *header) repeatsTime(wrapper int64) bool {
	const slack, zoneStep = 2 * time.Second, 15 * time.Minute
	gap := time.Duration(h.time - wrapper).Abs()
	return wrapper != logs.NoTime && bytes.Index(h.text, h.timeText) <= 1 && gap < 15*time.Hour && (gap+slack)%zoneStep <= 2*slack
}

func (h *header) timeAt(start int) bool {
	if c := ascii.At(h.text, start); !ascii.IsDigit(c) && !ascii.IsUpper(c) && c != '@' && (start > 1 || !ascii.IsLower(c)) {
		return false
	}
	h.p.clock.Assumed = 0
	at, length := h.p.clock.Scan(h.text[start:])
	if next := ascii.At(h.text, start+length); length == 0 || ascii.IsAlnum(next) {
		return false
	}
	// A time of day after digits most likely follows a date that was not understood.
	if h.p.clock.Assumed&AssumedDate != 0 && ascii.IsBlank(ascii.At(h.text, start-1)) && ascii.IsDigit(ascii.At(h.text, start-2)) && h.level == 0 {
		return false
	}
	h.time, h.timeText, h.at = at, h.text[start:start+length], start+length
	return true
}

// isEpoch accepts seconds or milliseconds from 2001 to 2033: other long numbers are ids.
func isEpoch(text []byte) bool {
	digits := digitsEnd(text, 0)
	return (digits == 10 || digits == 13) && text[0] == '1' &&
		(digits == len(text) || text[digits] == '.' && ascii.All(text[digits+1:], ascii.IsDigit))
}
