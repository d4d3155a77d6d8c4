package pattern

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Whether the words seen in one place are names or make different messages is
// decided from how many there are, what they look like, and what introduces
// them. Counts of events play no part.

// How many different names it takes to make a place variable.
const (
	namesWhenAssigned   = 2  // user=ann
	namesWhenIntroduced = 3  // queue orders
	namesInProse        = 4  // sent to ann
	namesWhenCoded      = 12 // onCreate, TASK_ABORT
)

// Words that introduce a place, in the last part of their name.
const (
	personWords = "user|username|login|logname|ruser|account|customer|owner|member|author|sender|recipient"
	nounWords   = "name|id|host|hostname|rhost|server|node|pod|container|namespace|tenant|client|peer|queue|topic|table|column|index|" +
		"bucket|database|db|file|directory|folder|key|group|region|zone|city|country|device|interface|package|project|repository|branch|tag|label"
	// outcomeWords introduce what happened, so each value is a message of its own.
	outcomeWords = "msg|message|event|error|err|exception|reason|cause|status|state|result|outcome|level|severity|action|op|operation|success|ok|code"
)

// setting is what surrounds a place in a template.
type setting struct {
	// names is how many different ones make it variable.
	names int
	// assigned is the value of a field, and enclosed text in quotes or brackets.
	assigned, enclosed bool
	person, outcome    bool
	// labelled follows a noun and a colon, so even an identifier there is a name.
	labelled bool
	// fixed places never vary: a key, a verb, a line of a stack trace.
	fixed bool
}

// anchors is how many fixed words a template needs for a slot with so many fillers.
func (s setting) anchors(fillers int) int {
	if s.assigned || s.names < namesInProse || fillers >= namesWhenCoded {
		return 1
	}
	return 2
}

// introduction gives the word before a place, and the = or : between the two.
func introduction(before []token) (word, joint string) {
	for i := len(before) - 1; i >= max(0, len(before)-7); i-- {
		switch t := &before[i]; {
		case t.isWord(), t.class == classValue:
			return t.text, joint
		case t.text == "=" || t.text == ":" || t.text == "：":
			joint = strings.Replace(t.text, "：", ":", 1)
		case !oneOf(` |"|'|[|(|\`, t.text):
			return "", ""
		}
	}
	return "", ""
}

// lastPart gives Name for userName, user_Name and user.Name.
func lastPart(word string) string {
	start := skipBack(word, len(word), letter)
	for i := len(word) - 1; i > start; i-- {
		if isUpper(word[i]) && !isUpper(word[i-1]) {
			return word[i:]
		}
	}
	return word[start:]
}

func settingOf(before, after []token) setting {
	word, joint := introduction(before)
	last := lastPart(word)
	s := setting{names: namesInProse, person: equalsFold(last, personWords) || equalsFold(word, personWords)}
	if n := len(before); n > 0 && len(after) > 0 {
		s.enclosed = oneOf(`""|''|[]`, before[n-1].text+after[0].text) || before[n-1].class == classQuote && after[0].text == `\`
	}
	inQuotes := s.enclosed && after[0].text != "]"
	s.assigned = joint == "=" || joint == ":" && (inQuotes || len(before) > 1 && before[len(before)-2].class == classQuote)
	s.outcome = joint != "" && equalsFold(last, outcomeWords)
	switch {
	case s.outcome:
		s.assigned = false
	case s.assigned, s.person:
		s.names = namesWhenAssigned
	case joint == ":" && equalsFold(last, nounWords):
		s.names, s.labelled = namesWhenAssigned, true
	case inQuotes, equalsFold(last, nounWords), hasFrames(after):
		s.names = namesWhenIntroduced
	}
	isKey := len(after) > 0 && after[0].text == "=" || inQuotes && joint == "" && len(after) > 1 && after[1].text == ":" && !s.person
	s.fixed = isKey || joint == "" && precedesVerb(before, word) || inFrames(before, after)
	return s
}

func precedesVerb(before []token, word string) bool {
	if word == "to" && len(before) > 2 {
		earlier, _ := introduction(before[:len(before)-2])
		return equalsFold(earlier, "failed|unable|trying|attempting|going|about|ready|starting|need|needs")
	}
	return equalsFold(word, "cannot|not|t|will|must|should|could")
}

// hasFrames reports the lines that appendDigest makes of frames.
func hasFrames(tokens []token) bool {
	for i := range max(0, len(tokens)-2) {
		if tokens[i].class == classNewline && (oneOf("at|in", tokens[i+1].text) && tokens[i+2].class == classSpace || isGoFrame(tokens[i+1:])) {
			return true
		}
	}
	return len(tokens) > 1 && tokens[len(tokens)-2].class == classNewline && isGoFrame(tokens[len(tokens)-1:])
}

// isGoFrame finds main.run and db.(*Pool).Get alone on a line.
func isGoFrame(line []token) bool {
	if len(line) > 2 && line[1].text == "." && line[2].text == "(" {
		return true
	}
	return line[0].isWord() && strings.Contains(line[0].text, ".") && (len(line) == 1 || line[1].class == classNewline)
}

// inFrames reports a place below the first line of a stack trace.
func inFrames(before, after []token) bool {
	if !slices.ContainsFunc(before, func(t token) bool { return t.class == classNewline }) {
		return false
	}
	return hasFrames(slices.Concat(before, []token{{filler: filler{text: "x.y"}, class: classWord}}, after))
}

// partOfName reports a word that may be one of several in a name.
func (t *token) partOfName() bool {
	return t.isWord() && !isProtected(t.text) && !isAlarming(t.text) && !isCoded(t.text) && (!isCommon(t.text) || isUpper(t.text[0]))
}

// isProtected reports an exception's name or a status code.
func isProtected[S text](word S) bool { return is(word, 0, digit) || isNamed(word) }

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
	return (hasAt(name, 0, "com.") || hasAt(name, 0, "org.")) && !isCoded(name)
}

// census counts the fillers of one place by kind.
type census struct {
	// names look like nothing else; strong ones are known to be names.
	names, strong int
	common, coded int
	// telling fillers would be missed: an exception, a status, "failed".
	telling  int
	booleans int
	signs    int
	// values holds the forms of a value that was seen there.
	values       form
	value, many  bool
	punctuated   bool
	hexadecimals int
}

func (b *board) count(fillers [][]token) (c census) {
	for _, f := range fillers {
		t := &f[0]
		c.many = c.many || len(f) > 1 || t.many()
		c.punctuated = c.punctuated || slices.ContainsFunc(f, func(t token) bool { return t.class&^wordsSlot.accepts != 0 })
		switch {
		case slices.ContainsFunc(f, func(t token) bool { return t.isWord() && (isProtected(t.text) || isAlarming(t.text)) }):
			c.telling++
		case len(f) == 1 && t.slot != nil, b.people[keyOf(f)], len(f) == 1 && isPackage(t.text):
			c.names, c.strong = c.names+1, c.strong+1
		case len(f) == 1 && t.class == classValue:
			c.value, c.values = true, t.forms
		case len(f) == 1 && equalsFold(t.text, "true|false|null|nil|none"):
			c.booleans++
		case !slices.ContainsFunc(f, func(t token) bool { return t.isWord() && !isCommon(t.text) }) && (len(f) == 1 || !isUpper(byteAt(t.text, 0))):
			c.common++
		case len(f) == 1 && isCoded(t.text) && !isQualified(t.text):
			c.coded++
		default:
			if c.names++; !wordAt(t.text, 0) {
				c.signs++
			}
		}
		if len(f) == 1 && t.isWord() && skip(t.text, 0, hexLetter) == len(t.text) {
			c.hexadecimals++
		}
	}
	return c
}

// slotFor gives the slot for a place with these different fillers, or nil if
// they belong to different messages.
func (b *board) slotFor(s setting, fillers [][]token) *slotType {
	c := b.count(fillers)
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

func (c census) varies(s setting, n int) bool {
	switch {
	case n >= crowd && 2*(c.names+c.coded) > n && (!s.outcome || !c.many):
		return !s.fixed || !c.many && c.telling == 0
	case s.fixed, c.telling > 0, s.outcome && (c.many || c.names < n):
		return false
	case c.many && s.enclosed:
		return s.assigned || c.names >= namesInProse && 2*c.names > n || c.strong > 0
	case s.assigned && !c.many, c.booleans == n, c.value && c.hexadecimals == n-1 && c.values&formNumber == 0:
		return true
	case c.value && c.values&(formNumber|formUUID|formHex|formDuration|formSize|formTerm) == 0 && c.names+c.booleans == n-1 && !c.many:
		return true // a name among hosts, paths or ids
	case c.strong > 0 && c.names == n:
		return true
	case 2*c.signs > n:
		return c.names > namesInProse
	}
	if c.value {
		c.names++
	}
	if s.labelled {
		c.names, c.coded = c.names+c.coded, 0
	}
	return c.names >= s.names && 2*c.names >= n || c.names+c.coded >= namesWhenCoded && 2*(c.names+c.coded) > n
}

// notePeople remembers users, which then need no more evidence elsewhere.
func (b *board) notePeople(fillers [][]token) {
	for _, f := range fillers {
		if f[0].isWord() && !isCommon(f[0].text) {
			b.people[keyOf(f)] = true
		}
	}
}
