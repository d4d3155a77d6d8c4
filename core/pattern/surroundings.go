package pattern

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Words that introduce a place, in the last part of their name.
const (
	personWords = "user|username|login|logname|ruser|account|customer|owner|member|author|sender|recipient"
	nounWords   = "name|id|host|hostname|rhost|server|node|pod|container|namespace|tenant|client|peer|queue|topic|table|column|index|" +
		"bucket|database|db|file|directory|folder|key|group|region|zone|city|country|device|interface|package|project|repository|branch|tag|label|" +
		"driver|module|plugin|volume|image|schema|domain|role|job|task|flag|bean"
	// outcomeWords introduce what happened, so each value is a message of its own.
	outcomeWords = "msg|message|event|error|err|exception|reason|cause|status|state|result|outcome|level|severity|action|op|operation|success|ok|code"
)

// surroundings is what the text around a place in a template says about it.
type surroundings struct {
	// names is how many different ones make it variable.
	names int
	// assigned is the value of a field, and enclosed text in quotes or brackets.
	assigned, enclosed, quoted bool
	person, outcome            bool
	// opening is the start of the message, where a capital letter marks no name.
	opening bool
	// labelled follows a noun, so even an identifier there is a name.
	labelled bool
	// cause is a place after the colon of "failed: ", and opensCause the first one after such a colon.
	cause, opensCause bool
	// fixed places never vary: a key, a verb, a line of a stack trace.
	fixed bool
}

// anchors is how many fixed words a template needs for a slot with these fillers.
func (s surroundings) anchors(fillers [][]token) int {
	if s.assigned || s.names < namesInProse || len(fillers) >= namesWhenUnsure || isBoolean(fillers[0]) && isBoolean(fillers[1]) {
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
		if ascii.IsUpper(word[i]) && !ascii.IsUpper(word[i-1]) {
			return word[i:]
		}
	}
	return word[start:]
}

func surroundingsOf(before, after []token) surroundings {
	word, joint := introduction(before)
	last := lastPart(word)
	s := surroundings{names: namesInProse, person: equalsFold(last, personWords) || equalsFold(word, personWords)}
	if n := len(before); n > 0 && len(after) > 0 {
		s.enclosed = oneOf(`""|''|[]`, before[n-1].text+after[0].text) || before[n-1].class == classQuote && after[0].text == `\`
	}
	s.quoted, s.opening = s.enclosed && after[0].text != "]", len(before) == 0
	s.assigned = joint == "=" || joint == ":" && (s.quoted || len(before) > 1 && before[len(before)-2].class == classQuote)
	s.outcome = joint != "" && equalsFold(last, outcomeWords)
	s.cause = joint != "=" && (joint == ":" || !s.enclosed) && inCause(before, after)
	s.opensCause = s.cause && followsColon(before)
	namesThing := s.person || equalsFold(last, nounWords)
	switch {
	case s.outcome, s.opensCause && !namesThing:
		s.outcome, s.assigned, s.names = true, false, namesWhenUnsure
	case s.opensCause:
		// In "cannot load user: x" the colon may lead to the user or to the cause.
		s.outcome, s.assigned = true, false
	case s.assigned, s.person:
		s.names = namesWhenAssigned
	case joint == ":" && equalsFold(last, nounWords):
		s.names, s.labelled = namesWhenAssigned, true
	case equalsFold(last, nounWords):
		s.names, s.labelled = namesWhenIntroduced, true
	case s.quoted, hasFrames(after):
		s.names = namesWhenIntroduced
	case !isEnglish(before) && !isEnglish(after):
		s.names = namesWhenUnsure
	}
	isKey := len(after) > 0 && after[0].text == "=" || s.quoted && word == "" && len(after) > 1 && after[1].text == ":"
	isKey = isKey || s.opensCause && colonAt(after, 0) // the pq of "failed: pq: too many connections"
	s.fixed = isKey || joint == "" && precedesVerb(before, word) || inFrames(before, after)
	return s
}

// isEnglish reports a sentence in which the vocabulary can tell names from other
// words. Short words such as "die" and "a" belong to many languages.
func isEnglish(tokens []token) bool {
	return slices.ContainsFunc(tokens, func(t token) bool { return t.isWord() && len(t.text) > 3 && isCommon(t.text) })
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

// lastLine gives the tokens after the last line break.
func lastLine(tokens []token) []token {
	for i := len(tokens) - 1; i >= 0; i-- {
		if tokens[i].class == classNewline {
			return tokens[i+1:]
		}
	}
	return tokens
}

// colonAt reports the ": " that leads from a message to its cause.
func colonAt(tokens []token, i int) bool {
	return i >= 0 && i+1 < len(tokens) && tokens[i].text == ":" && tokens[i+1].class == classSpace
}

// followsColon allows for the quote with which a cause may open.
func followsColon(before []token) bool {
	n := len(before)
	return colonAt(before, n-2) || colonAt(before, n-3) && oneOf(`"|'`, before[n-1].text)
}

// inCause reports a place after a colon in a stack trace, or after the colon
// that follows a word such as "failed". The fields of a dump in braces are no causes.
func inCause(before, after []token) bool {
	line := lastLine(before)
	trouble := len(line) < len(before) && hasFrames(after)
	cause := false
	for i := range line {
		switch t := &line[i]; {
		case t.text == "{":
			return false
		case t.isWord():
			trouble = trouble || reportsTrouble(t.text)
		case colonAt(line, i):
			cause = cause || trouble || hasFrames(after)
		}
	}
	return cause
}

// inFrames reports a place below the first line of a stack trace, but not in an exception's message.
func inFrames(before, after []token) bool {
	line := lastLine(before)
	if len(line) == len(before) {
		return false
	}
	for i := range line {
		if colonAt(line, i) {
			return false
		}
	}
	return hasFrames(slices.Concat(before, []token{{filler: filler{text: "x.y"}, class: classWord}}, after))
}
