package pattern

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// A slot's expression describes its values, but the scanner reads a value in
// its context: 502 after HTTP is a word, and 5 before "ms" is half a duration.
// This file finds the places where that makes a difference.

// In a sketch, which is the shape of a template, each slot is one of these or a valueMark.
const (
	wildMark = wordMark // it may hold any word
	idMark   = restMark // it may hold a word such as HTTP/1.1
)

// sketchOf gives the sketch, and where each piece starts in it.
func sketchOf(pieces []piece) (sketch []byte, starts []int) {
	var s scanner
	for _, p := range pieces {
		starts = append(starts, len(sketch))
		switch {
		case p.slot == nil:
			s.read([]byte(p.literal))
			sketch = append(sketch, s.shape...)
		case !p.slot.isValue():
			sketch = append(sketch, wildMark)
		case p.slot.forms&^formID == 0:
			sketch = append(sketch, idMark)
		default:
			sketch = append(sketch, valueMark)
		}
	}
	return sketch, starts
}

func slotAt(sketch []byte, at int) bool { return ascii.At(sketch, at) >= wildMark }

// asShape reads every slot of a sketch as a value.
func asShape(sketch []byte) []byte {
	shape := bytes.Clone(sketch)
	for i := range shape {
		if slotAt(shape, i) {
			shape[i] = valueMark
		}
	}
	return shape
}

// hasLongRun reports slots that the scanner could read as one list.
func hasLongRun(sketch []byte) bool {
	shape, run := asShape(sketch), 0
	for i := range shape {
		if shape[i] != valueMark {
			continue
		}
		if !endsInList(shape[:i]) {
			run = 0
		}
		if run++; run > maxRun {
			return true
		}
	}
	return false
}

// besideNumber reports a slot for words next to a literal number, whose unit or
// month it could be.
func besideNumber(pieces []piece, i int) bool {
	if pieces[i].slot == nil || pieces[i].slot.isValue() {
		return false
	}
	var before, after string
	if i > 0 {
		before = pieces[i-1].literal
	}
	if i+1 < len(pieces) {
		after = strings.TrimPrefix(pieces[i+1].literal, ",")
	}
	return ascii.HasSuffix(before, " ") && is(before, len(before)-2, digit) || ascii.HasPrefix(after, " ") && is(after, 1, digit)
}

// regexpBetween gives the slot's expression between two parts of a sketch.
func (s *slotType) regexpBetween(before, after []byte) (string, Fit) {
	if s.isValue() && s.forms == formNumber && ascii.HasSuffix(before, "...") && len(after) == 0 {
		return reUnsigned, Exact // a leader of dots, after which a minus is no sign
	}
	if s == &secretSlot && !s.startsCleanly(before) {
		return anySlot.regexpBetween(before, after) // most secrets are one token
	}
	if s.fit == Superset || !s.startsCleanly(before) || !s.endsCleanly(after) || s.joinsColons(before, after) {
		return "", Superset
	}
	takesNumber := s.forms&^(formNumber|formID|formToken) == 0
	if (takesNumber || s.forms&(formDuration|formSize) != 0) && mayFollowMonth(before, s.many) {
		return "", Superset
	}
	if (takesNumber || s.forms == formHex) && mayTakeUnit(after) || s == &valuesSlot && followsRequest(append(asShape(before), valueMark, ' ')) {
		return "", Superset
	}
	if !takesNumber || s == &numberSlot {
		return s.expr, s.fit
	}
	return s.withoutStatus(before, after)
}

func (s *slotType) startsCleanly(before []byte) bool {
	end := len(before)
	last := ascii.At(before, end-1)
	switch {
	case slotAt(before, end-1), wordBefore(before, end), charsOf[last]&connector != 0, last == '\\':
		return false
	case s.many:
		return (end == 0 || strings.IndexByte(` "'=[(`, last) >= 0) && !endsInList(asShape(before))
	case s.forms == formPath:
		drive := last == ':' && (slotAt(before, end-2) || is(before, end-2, letter) && !tokenBefore(before, end-2))
		return last != '<' && !drive
	}
	return true
}

func (s *slotType) endsCleanly(after []byte) bool {
	if len(after) == 0 {
		return true
	}
	switch {
	case s == &textSlot:
		return after[0] == '"'
	case s.forms == formURL:
		at := len(after) - len(bytes.TrimLeft(after, urlClosers))
		return at == len(after) || strings.IndexByte(urlStops, after[at]) >= 0
	case s.many && slotAt(after, len(after)-len(bytes.TrimLeft(after, ",;|: "))):
		return false
	case s.forms == formPath, s == &secretSlot:
		at := len(after) - len(bytes.TrimLeft(after, `.\`))
		return !slotAt(after, at) && !wordAt(after, at) && !is(after, at, connector|pathMark)
	}
	if is(after, 0, connector) {
		return !wordAt(after, 1) && !slotAt(after, 1)
	}
	return !wordAt(after, 0) && !slotAt(after, 0) && !ascii.HasPrefix(after, "://") && !ascii.HasPrefix(after, `:\`)
}

// joinsColons reports whether the slot and its neighbours could together be a
// time of day or an address.
func (s *slotType) joinsColons(before, after []byte) bool {
	if ascii.HasSuffix(before, "::") || ascii.HasPrefix(after, "::") {
		return true
	}
	colons := 0
	for end := len(before); ascii.At(before, end-1) == ':'; colons++ {
		start := skipBack(before, end-1, hexDigit)
		if slotAt(before, end-2) {
			start = end - 2
		} else if start == end-1 && ascii.At(before, end-2) != ':' || wordBefore(before, start) {
			break
		}
		end = start
	}
	for at := 0; ascii.At(after, at) == ':' && (slotAt(after, at+1) || is(after, at+1, hexDigit) || ascii.At(after, at+1) == ':'); colons++ {
		if at++; slotAt(after, at) {
			at++
		} else {
			at = skip(after, at, hexDigit)
		}
	}
	return colons >= 2 || colons == 1 && s.forms&(formTime|formMAC) != 0
}

func mayFollowMonth(before []byte, orWeekday bool) bool {
	end := len(before)
	return ascii.HasSuffix(before, "\xfd ") || ascii.HasSuffix(before, "\xfd, ") || nameBefore(before, end, months) < end ||
		orWeekday && nameBefore(before, end, weekdays) < end
}

// mayTakeUnit reports whether a number could run on into what follows.
func mayTakeUnit(after []byte) bool {
	unitEnd, _ := withUnit(after, 0, 0)
	return unitEnd > 0 || ascii.HasPrefix(after, " \xfd") || ascii.At(after, 0) == ' ' && oneOf(months, after[1:skip(after, 1, letter)])
}

// Numbers that are not status codes.
const (
	reNoHTTPStatus = `(\-` + reUnsigned + `|[0-9]+\.[0-9]+|[0-9]{1,2}|[06-9][0-9]{2}|[0-9]{4,})`
	reNoStatus     = `[0-9]{4}([0-9]{2,})?`
	reNoExitStatus = `(\-` + reUnsigned + `|[0-9]+\.[0-9]+|[0-9]{4,})`
)

// withoutStatus gives the expression of a slot that takes numbers, less those
// that are status codes in this place.
func (s *slotType) withoutStatus(before, after []byte) (string, Fit) {
	numbers, fit := plainNumbers(before, after)
	switch {
	case numbers == reNumber:
		return s.expr, s.fit
	case s.forms == formNumber:
		return numbers, fit
	case s == &nameSlot, s == &anySlot:
		return reLetters + `(` + reJoin + `?` + reWord + `)*`, Subset
	case s.isValue():
		more := `(` + reJoin + `?` + reWord + `)*`
		return `([A-Za-z]` + more + reJoin + `?[0-9]|[0-9]+([A-Za-z]|` + reJoin + reWord + `))` + more, Subset
	case s == &wordsSlot:
		return s.expr, Subset
	}
	return "", Superset
}

// plainNumbers gives the numbers that are no status codes between two parts of
// a sketch. It asks isStatus with one code of each kind.
func plainNumbers(before, after []byte) (string, Fit) {
	const sqlState, exitCode, httpCode = "00000", "7", "599"
	shape := asShape(before)
	keeps := func(code string, after []byte) bool { return isStatus(shape, []byte(code), after) }

	// A slot just ahead could be the word, or one of the words, that announce a code.
	word, rest := wordBeforeValue(before)
	near := rest[max(0, len(rest)-len("? with  ")):]
	open := len(word) == 0 || endsFold(word, "code|status|with")
	afterWild := open && bytes.IndexByte(near, wildMark) >= 0
	afterID := open && bytes.IndexByte(near, idMark) >= 0 && !ascii.HasSuffix(before, "\xfe:")

	switch {
	case keeps(sqlState, after), afterWild && (len(word) > 0 || ascii.At(rest, len(rest)-1) == wildMark):
		return reNoStatus, Subset
	case keeps(exitCode, after):
		return reNoExitStatus, Exact
	case keeps(httpCode, []byte(" rows")):
		return reNoHTTPStatus, Exact
	case keeps(httpCode, after), keeps(httpCode, []byte(" from")) && slotAt(after, skip(after, 0, blank)),
		afterWild, afterID, mayPrecedeReason(after):
		return reNoHTTPStatus, Subset
	}
	return reNumber, Exact
}

// mayPrecedeReason reports whether text like "Bad Gateway" could follow.
func mayPrecedeReason(after []byte) bool {
	at := len(after) - len(bytes.TrimLeft(after, " ("))
	if !ascii.IsUpper(ascii.At(after, at)) {
		return ascii.At(after, at) == wildMark
	}
	if end := skip(after, at, letter); ascii.HasAt(after, end, " \xfd") {
		return true
	}
	for code := 100; code < 600; code++ {
		if isStatus(nil, strconv.AppendInt(nil, int64(code), 10), after) {
			return true
		}
	}
	return false
}
