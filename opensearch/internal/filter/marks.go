package filter

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// Marks are the ways in which the lines that a shipper stored whole were seen to
// write their level, such as `"level":30` or the INFO of a header. They let the server
// set the many ordinary lines aside. A line that has no mark is read.
type Marks struct {
	list []mark
	// phrases is set when marks are matched as phrases, and not by their words in any order.
	phrases bool
}

type mark struct {
	level logs.Level
	// shape is a regular expression for the line up to the end of the level.
	shape string
	// key is the name under which the level stands, if any; word is the level as
	// it is written, and next the word after it where that is always the same.
	key, word, next string
}

// Line is a stored line, with the level that the parser found in it.
type Line struct {
	Text  string
	Level logs.Level
}

// LearnMarks keeps the common marks of a sample that none of its lines contradicts.
func LearnMarks(lines []Line, message mapping.Field, phrases bool, refusals dsl.Refusals) Marks {
	marks := Marks{phrases: phrases}
	if message.Words == "" && (message.Whole == "" || refusals.Expensive) {
		return marks
	}
	seen, next := map[mark]int{}, map[mark]string{}
	for _, line := range lines {
		m, ok := findMark(line)
		if !ok || message.Words != "" && !phrases && ascii.IsDigit(m.word[0]) { // any line may hold that number
			continue
		}
		after := m.next
		if m.next = ""; message.Words != "" {
			m.shape = ""
		}
		if seen[m]++; seen[m] > 1 && next[m] != after {
			after = ""
		}
		next[m] = after
	}
	for _, m := range slices.SortedFunc(maps.Keys(seen), func(a, b mark) int {
		return cmp.Or(seen[b]-seen[a], strings.Compare(a.shape+a.key+a.word, b.shape+b.key+b.word))
	}) {
		if seen[m] >= minMarked && len(marks.list) < maxMarks && len(m.shape) < dsl.MaxRegexp/2 {
			m.next = next[m]
			marks.list = append(marks.list, m)
		}
	}
	for _, line := range lines {
		if level := marks.Level(line.Text); level != "" && level != line.Level {
			wrong := marks.matching(line.Text)
			marks.list = slices.DeleteFunc(marks.list, func(m mark) bool { return m.level == level && slices.Contains(wrong, m) })
		}
	}
	return marks
}

// findMark finds the first word of a line that spells its level.
func findMark(line Line) (m mark, ok bool) {
	text, key := line.Text, ""
	for start := 0; start < min(len(text), maxHeader) && line.Level != ""; {
		end := ascii.Skip(text, start, ascii.IsWord)
		word := text[start:end]
		if word == "" {
			start++
			continue
		}
		keyed := len(parse.FieldsFor(logs.RoleLevel, []string{key})) > 0 && strings.ContainsAny(text[max(start-3, 0):start], ":=")
		if logs.ParseLevel(word) == line.Level && (keyed || text[0] != '{') || keyed && ascii.All(word, ascii.IsDigit) {
			m = mark{level: line.Level, word: word, shape: shapeOf(text[:start]) + word + "([^0-9A-Za-z_].*)?"}
			if at := strings.LastIndex(text[:start], key); keyed {
				at -= len(text[:at]) - len(strings.TrimSuffix(text[:at], `"`))
				m.key, m.shape = key, shapeOf(text[:at])+dsl.Quote(text[at:end])+"([^0-9A-Za-z_].*)?"
			} else if following := dsl.Words(text[end:min(len(text), end+maxHeader)]); len(following) > 0 {
				m.next = following[0]
			}
			return m, true
		}
		key, start = word, end
	}
	return m, false
}

// shapeOf keeps the punctuation of a header, and lets its words and whatever it brackets or quotes vary.
func shapeOf(header string) string {
	var shape strings.Builder
	for at := 0; at < len(header); {
		c := header[at]
		closer := map[byte]string{'"': `"`, '[': "]"}[c]
		length := strings.Index(header[at+1:], closer)
		switch {
		case ascii.IsDigit(c):
			at = ascii.Skip(header, at, ascii.IsDigit)
			shape.WriteString("[0-9]+")
		case ascii.IsLetter(c) || c > 0x7f:
			at = ascii.Skip(header, at, func(c byte) bool { return ascii.IsLetter(c) || c > 0x7f })
			shape.WriteString("[^ -@[-`{-~]+") // Lucene 10 reads no range that starts with an escape
		case c == ' ':
			at = ascii.Skip(header, at, func(c byte) bool { return c == ' ' })
			shape.WriteString(" +")
		case closer != "" && length >= 0:
			at += length + 2
			shape.WriteString(`\` + string(c) + `[^\` + closer + `]*\` + closer)
		default:
			at++
			shape.WriteString(dsl.Quote(string(c)))
		}
	}
	return shape.String()
}

// words gives what a line must have, and rivals what it must not: the same way of writing a worse level.
func (ms Marks) words(m mark) (words string, rivals []string) {
	if !ms.phrases {
		m.key, m.next = "", ""
	}
	for _, worse := range logs.Levels[m.level.Rank():] {
		for _, word := range worse.Words() {
			rivals = append(rivals, strings.ToLower(strings.TrimSpace(m.key+" "+word)))
		}
	}
	return strings.ToLower(strings.TrimSpace(m.key + " " + m.word + " " + m.next)), rivals
}

// matching predicts the marks that the server finds in a line.
func (ms Marks) matching(text string) []mark {
	var sequence string
	has := func(words string) bool { return strings.Contains(sequence, " "+words+" ") }
	return slices.DeleteFunc(slices.Clone(ms.list), func(m mark) bool {
		if m.shape != "" {
			found, ok := findMark(Line{text, m.level})
			return !ok || found.shape != m.shape
		}
		if sequence == "" {
			sequence = " " + strings.Join(dsl.Words(text), " ") + " "
		}
		words, rivals := ms.words(m)
		return !has(words) || slices.ContainsFunc(rivals, has)
	})
}

// Level predicts the level at which the server puts a line by its marks; empty if it has none, or several.
func (ms Marks) Level(text string) logs.Level {
	found := ms.matching(text)
	if len(found) == 0 || slices.ContainsFunc(found, func(m mark) bool { return m.level != found[0].level }) {
		return ""
	}
	return found[0].level
}

// clause matches the lines that have marks of these levels only.
func (ms Marks) clause(message mapping.Field, levels []logs.Level) dsl.Object {
	var shapes []string
	var clauses []dsl.Object
	for _, m := range ms.list {
		switch {
		case !slices.Contains(levels, m.level):
		case m.shape != "":
			shapes = append(shapes, m.shape)
		default:
			clauses = append(clauses, ms.wordClause(message.Words, m))
		}
	}
	// Each regexp costs a pass over all the lines of the index.
	for _, alternatives := range dsl.Pack(shapes, dsl.MaxRegexp) {
		clauses = append(clauses, dsl.Regexp(message.Whole, alternatives, "NONE"))
	}
	return message.Within(dsl.Any(clauses...))
}

func (ms Marks) wordClause(field string, m mark) dsl.Object {
	words, rivals := ms.words(m)
	for _, other := range ms.list {
		if its, _ := ms.words(other); other.level != m.level && !slices.Contains(rivals, its) {
			rivals = append(rivals, its)
		}
	}
	var single []string
	var barred []dsl.Object
	for _, rival := range rivals {
		if strings.Contains(rival, " ") {
			barred = append(barred, dsl.Phrase(field, rival))
		} else {
			single = append(single, rival)
		}
	}
	return dsl.Without(dsl.Phrase(field, words), dsl.Any(append(barred, dsl.Terms(field, single...))...))
}
