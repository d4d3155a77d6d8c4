package pattern

import (
	"bytes"
	"math"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Bytes with a meaning in a shape. UTF-8 has no use for the first three.
const (
	valueMark = 0xFF // a value
	restMark  = 0xFE // the rest of a long message
	wordMark  = 0xFD // an unfamiliar word, in the shape of a family
	escape    = 0x1B // a terminal escape sequence
)

// value is a piece of a message that its form shows to be variable.
type value struct {
	start, end int32
	forms      form
}

// scanner reduces a message to its shape: valid UTF-8 with a valueMark for each
// value, and one space or newline for each run of blanks. Mining and matching
// both go through it, which is what makes them agree.
type scanner struct {
	shape  []byte
	values []value
	// src is the text that values refer to: the message, or its digest.
	src []byte
	// copied is how much of src the shape accounts for.
	copied int
	// run counts the values since the last word; the first is at shape[runStart].
	run, runStart int
	hasRoute      bool
	digest        []byte
	loose         loose
}

func (s *scanner) text(v value) []byte { return s.src[v.start:v.end] }

// example gives the end of a value's text, and nothing for a number.
func (s *scanner) example(v value) []byte {
	if v.forms&formNumber != 0 {
		return nil
	}
	return s.src[max(v.start, v.end-maxExample):v.end]
}

// scan reads the whole message.
func (s *scanner) scan(message []byte) { s.readUpTo(s.textOf(message), math.MaxInt) }

// scanShort gives the shape that a miner keeps: a long one ends in a restMark.
// It does not read the rest, which is most of the bytes in logs that dump objects.
func (s *scanner) scanShort(message []byte) {
	// A list or a date that is read later takes back less than this of the shape.
	const unsettled = 48
	text := s.textOf(message)
	whole := s.readUpTo(text, maxShape+2*unsettled)
	cut := s.cutPoint()
	if !whole && cut > len(s.shape)-unsettled {
		s.read(text)
		cut = s.cutPoint()
	}
	if cut < len(s.shape) {
		s.values = s.values[:bytes.Count(s.shape[:cut], []byte{valueMark})]
		s.shape = append(s.shape[:cut], restMark)
	}
}

// cutPoint gives where a long shape is cut, or its length. The place depends
// only on what precedes it, so no shape is the beginning of a shortened one.
func (s *scanner) cutPoint() int {
	for at := maxShape; at < len(s.shape); at++ {
		afterValue := s.shape[at-1] == valueMark || s.shape[at-2] == valueMark && is(s.shape, at-1, connector)
		if utf8.RuneStart(s.shape[at]) && !afterValue && !tokenBefore(s.shape, at) {
			return at
		}
	}
	return len(s.shape)
}

// textOf gives what a message's shape is made from: the message, or the digest of its stack trace.
func (s *scanner) textOf(message []byte) []byte {
	message = trimBlanks(message[:min(len(message), maxMessage)])
	if bytes.IndexByte(message, '\n') >= 0 {
		var isTrace bool
		if s.digest, isTrace = appendDigest(s.digest[:0], message); isTrace {
			return s.digest
		}
	}
	return message
}

func trimBlanks(s []byte) []byte {
	s = s[skip(s, 0, blank):]
	return s[:skipBack(s, len(s), blank)]
}

func (s *scanner) read(src []byte) { s.readUpTo(src, math.MaxInt) }

// readUpTo stops once the shape is longer than limit, and reports whether it read all.
func (s *scanner) readUpTo(src []byte, limit int) (whole bool) {
	s.shape, s.values, s.src, s.copied, s.run = s.shape[:0], s.values[:0], src, 0, 0
	s.hasRoute = false
	for at := 0; at < len(src); {
		if len(s.shape) > limit {
			return false
		}
		floor := at
		if at = skipProse(src, at); at >= len(src) {
			break
		}
		start := at
		for start > floor && charsOf[src[start-1]]&letter != 0 {
			start--
		}
		switch {
		case start < at || wordAt(src, at):
			at = s.token(start)
		case charsOf[src[at]]&blank != 0:
			at = s.blanks(at)
		default:
			at = s.punctuation(at)
		}
	}
	s.copyTo(len(src))
	return true
}

func (s *scanner) copyTo(end int) {
	s.shape = append(s.shape, s.src[s.copied:end]...)
	s.copied = end
}

// replace puts other text in the shape for src[start:end].
func (s *scanner) replace(start, end int, with string) int {
	s.copyTo(start)
	s.shape, s.copied = append(s.shape, with...), end
	return end
}

func (s *scanner) blanks(at int) int {
	start, end := max(s.copied, skipBack(s.src, at, blank)), skip(s.src, at, blank)
	if bytes.IndexByte(s.src[start:end], '\n') >= 0 {
		return s.replace(start, end, "\n")
	}
	return s.replace(start, end, " ")
}

// punctuation reads what starts with neither a word character nor a blank.
func (s *scanner) punctuation(at int) int {
	src := s.src
	switch c := src[at]; c {
	case '/', '.', '~', '\\':
		if end := pathEnd(src, at); end > at {
			return s.path(at, end)
		}
	case '-':
		if is(src, at+1, digit) && !wordBefore(src, at) && !is(src, at-1, connector) {
			if end, seen := tokenEnd(src, at+1); seen&^(digit|dot) == 0 && numberEnd(src, at+1) == end {
				end, forms := withUnit(src, end, formNumber)
				return s.emit(at, end, forms)
			}
		}
	case ':':
		if ascii.At(src, at+1) == ':' && !tokenBefore(src, at) {
			if end, forms := colonValue(src, at); forms != 0 {
				return s.emit(at, end, forms)
			}
		}
	case escape:
		return s.replace(at, escapeEnd(src, at), "\x1b")
	default:
		if c >= utf8.RuneSelf {
			r, size := utf8.DecodeRune(src[at:])
			if r == utf8.RuneError {
				return s.replace(at, at+size, string(utf8.RuneError))
			}
			return at + size
		}
	}
	return at + 1
}

// path records a path. The first that belongs to a request is the message's route.
func (s *scanner) path(start, end int) int {
	s.copyTo(start)
	if s.hasRoute || s.src[start] != '/' || !isRequestPath(s.shape, s.src[end:]) {
		return s.emit(start, end, formPath)
	}
	s.hasRoute = true
	return s.emit(start, end, formPath|formRoute)
}

// route gives the path of the message's request, or nil.
func (s *scanner) route() []byte {
	if s.hasRoute {
		for _, v := range s.values {
			if v.forms&formRoute != 0 {
				return s.text(v)
			}
		}
	}
	return nil
}

// escapeEnd gives the end of the control sequence, such as a colour, at s[at].
func escapeEnd[S ascii.Text](s S, at int) int {
	if ascii.At(s, at+1) != '[' {
		return at + 1
	}
	end := at + 2
	for is(s, end, digit) || ascii.At(s, end) == ';' {
		end++
	}
	if !is(s, end, letter) {
		return at + 1
	}
	return end + 1
}

// token reads a word or a value, and gives its end.
func (s *scanner) token(start int) int {
	src := s.src
	end, seen := tokenEnd(src, start)
	if ascii.At(src, end) == ':' {
		if longer, forms := pastColon(src, start, end, seen); forms != 0 {
			return s.emit(start, longer, forms)
		}
	}
	forms := formsOf(src[start:end], seen)
	switch {
	case forms == 0:
		return end
	case forms&formNumber != 0:
		return s.number(start, end, forms)
	case forms&formTerm != 0:
		if s.copyTo(start); namesFrame(s.shape) {
			return end
		}
	}
	return s.emit(start, end, forms)
}

// number reads a number in its context: a date, a quantity or a status code.
func (s *scanner) number(start, end int, forms form) int {
	s.copyTo(start)
	if end-start <= 2 {
		if longer, named := writtenDateEnd(s.shape, s.src, end); longer > 0 {
			s.shape = s.shape[:skipDateNames(s.shape, len(s.shape), named)]
			s.copied = skipDateNames(s.src, start, named)
			return s.emit(s.copied, longer, formTimestamp)
		}
	}
	if longer, quantity := withUnit(s.src, end, forms); longer > end {
		return s.emit(start, longer, quantity)
	}
	if end-start <= longestStatus && isStatus(s.shape, s.src[start:end], s.src[end:]) {
		return end
	}
	return s.emit(start, end, forms)
}

// emit records a value. A long run of values becomes one, so that lists of any
// length have few shapes.
func (s *scanner) emit(start, end int, forms form) int {
	s.copyTo(start)
	s.copied = end
	if forms&formNumber != 0 || !leadsToSecret(s.src, start, end) {
		forms |= formPublic
	}
	if s.run == 0 || !endsInList(s.shape) {
		s.run, s.runStart = 0, len(s.shape)
	}
	if s.run++; s.run <= maxRun {
		s.shape = append(s.shape, valueMark)
		s.values = append(s.values, value{int32(start), int32(end), forms})
		return end
	}
	if s.run == maxRun+1 {
		s.values = s.values[:len(s.values)-maxRun+1]
	}
	s.shape = s.shape[:s.runStart+1]
	list := &s.values[len(s.values)-1]
	list.end, list.forms = int32(end), formList|forms&formPublic
	return end
}

// endsInList reports whether only a list's separator follows the last value.
func endsInList(shape []byte) bool {
	end := len(shape)
	if c := ascii.At(shape, end-1); c == ' ' || c == '\n' {
		end--
	}
	if c := ascii.At(shape, end-1); c == ',' || c == ';' || c == '|' || c == ':' {
		end--
	}
	return ascii.At(shape, end-1) == valueMark
}
