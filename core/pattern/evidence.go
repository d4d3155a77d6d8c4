package pattern

import (
	"net/http" //nolint:depguard // only for the names of statuses
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Whether the words seen in one place are names or make different messages is
// decided from how many there are, what they look like, and what introduces
// them. Counts of events play no part.

// partOfName reports a word that may be one of several in a name.
func (t *token) partOfName() bool {
	return t.isWord() && !isProtected(t.text) && !isAlarming(t.text) && !isCoded(t.text) && (!isCommon(t.text) || ascii.IsUpper(t.text[0]))
}

// isProtected reports an exception's name or a status code.
func isProtected[S ascii.Text](word S) bool { return is(word, 0, digit) || isNamed(word) }

// isCoded reports an identifier from source code: camelCase or CAPITALS.
func isCoded(word string) bool {
	_, size := utf8.DecodeRuneInString(word)
	return strings.ContainsFunc(word[size:], unicode.IsUpper)
}

// isQualified reports the full name of a class or a job, but not of a constant.
func isQualified(word string) bool {
	return strings.Count(word, ".") >= 2 && strings.ContainsFunc(word[strings.LastIndexByte(word, '.'):], unicode.IsLower)
}

// isPackage reports the name of an application, such as com.example.shop.
func isPackage(word string) bool {
	name, _, _ := strings.Cut(word, "/")
	return (ascii.HasPrefix(name, "com.") || ascii.HasPrefix(name, "org.")) && !isCoded(name)
}

// isRandom reports letters whose case changes too often for camelCase: an id that
// happens to hold no digit.
func isRandom(word string) bool {
	capitals, humps := 0, 0
	for i := 1; i < len(word); i++ {
		if ascii.IsUpper(word[i]) {
			if capitals++; is(word, i-1, letter) && !ascii.IsUpper(word[i-1]) {
				humps++
			}
		}
	}
	return len(word) >= 12 && humps >= 2 && 4*capitals > len(word)
}

func isBoolean(filler []token) bool {
	return len(filler) == 1 && equalsFold(filler[0].text, "true|false|null|nil|none")
}

// isOddCode reports a number that stands where a status would, but is none that HTTP defines.
func isOddCode(word string) bool {
	code, err := strconv.Atoi(word)
	return err == nil && code >= 100 && http.StatusText(code) == ""
}

// fillerCounts counts the fillers of one place by kind.
type fillerCounts struct {
	// names look like nothing else; strong ones are known to be names.
	names, strong int
	common, coded int
	// telling fillers would be missed: an exception, a status, "failed".
	telling int
	// errorCodes are telling too, within a cause.
	errorCodes int
	// oddCodes are the telling ones that are likelier to be plain numbers.
	oddCodes           int
	booleans, capitals int
	// values holds the forms of a value that was seen there.
	values       form
	value, many  bool
	punctuated   bool
	hexadecimals int
}

func (l *learner) count(fillers [][]token) (c fillerCounts) {
	for _, f := range fillers {
		t := &f[0]
		c.many = c.many || len(f) > 1 || t.many()
		c.punctuated = c.punctuated || slices.ContainsFunc(f, func(t token) bool { return t.class&^wordsSlot.accepts != 0 })
		switch {
		case slices.ContainsFunc(f, func(t token) bool { return t.isWord() && (isProtected(t.text) || isAlarming(t.text)) }):
			if c.telling++; len(f) == 1 && isOddCode(t.text) {
				c.oddCodes++
			}
		case len(f) == 1 && t.slot != nil, l.people[keyOf(f)], len(f) == 1 && t.isWord() && (isPackage(t.text) || isRandom(t.text)):
			c.names, c.strong = c.names+1, c.strong+1
		case len(f) == 1 && t.class == classValue:
			c.value, c.values = true, t.forms
		case isBoolean(f):
			c.booleans++
		case !slices.ContainsFunc(f, func(t token) bool { return t.isWord() && !isCommon(t.text) }) && (len(f) == 1 || !ascii.IsUpper(ascii.At(t.text, 0))):
			c.common++
		case len(f) == 1 && isCoded(t.text) && !isQualified(t.text):
			c.coded++
		default:
			if c.names++; ascii.IsUpper(ascii.At(t.text, 0)) {
				c.capitals++
			}
		}
		if t.isWord() && isErrorCode(t.text) {
			c.errorCodes++
		}
		if len(f) == 1 && t.isWord() && skip(t.text, 0, hexLetter) == len(t.text) {
			c.hexadecimals++
		}
	}
	return c
}

// slotFor gives the slot for a place with these different fillers, or nil if
// they belong to different messages.
func (l *learner) slotFor(s surroundings, fillers [][]token) *slotType {
	c := l.count(fillers)
	switch {
	case !c.varies(s, len(fillers)):
		return nil
	case c.punctuated, c.many && s.enclosed:
		return &textSlot
	case c.many:
		return &wordsSlot
	}
	return &nameSlot
}

func (c fillerCounts) varies(s surroundings, n int) bool {
	switch {
	case s.cause && (c.errorCodes > 0 || c.many && !s.person), s.opensCause && c.telling > c.oddCodes:
		return false
	case n >= crowd && 2*(c.names+c.coded) > n && (!s.outcome || !c.many):
		return !s.fixed || !c.many && c.telling == 0
	case c.oddCodes >= namesWhenUnsure && 2*c.oddCodes > n && !c.many:
		return true
	case s.fixed, c.telling > 0, s.outcome && (c.many || c.names < n):
		return false
	case c.many && s.enclosed:
		return s.assigned || c.names >= namesInProse && 2*c.names > n || c.strong > 0
	case s.assigned && !c.many, c.booleans == n, c.value && c.hexadecimals == n-1 && c.values&formNumber == 0:
		return true
	case c.value && c.values&(formNumber|formUUID|formHex|formDuration|formSize|formTerm) == 0 && c.names+c.booleans == n-1 && !c.many:
		return true // a name among hosts, paths or ids
	}
	if c.value {
		c.names++
	}
	switch {
	case c.strong > 0 && c.names == n, s.quoted && n >= s.names:
		return true
	case s.labelled:
		c.names, c.coded = c.names+c.coded, 0
	case s.opening:
		c.names, c.coded = c.names-c.capitals, c.coded+c.capitals
	}
	return c.names >= s.names && 2*c.names >= n || c.names+c.coded >= namesWhenUnsure && 2*(c.names+c.coded) > n
}

// notePeople remembers users, which then need no more evidence elsewhere.
func (l *learner) notePeople(fillers [][]token) {
	for _, f := range fillers {
		if f[0].isWord() && !isCommon(f[0].text) {
			l.people[keyOf(f)] = true
		}
	}
}
