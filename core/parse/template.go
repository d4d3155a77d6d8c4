package parse

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// template is the layout of a line in a format's definition: literal text,
// fields written %{name} or %{name:type}, and optional parts between %( and %).
// A space stands for any run of blanks, and two for a run of at least two. docs/formats.md is the reference.
type template struct {
	steps []step
	// names holds the fields, in the order of their values.
	names      []string
	definition *definition
	// needs holds the characters that each matching line has.
	needs charSet
}

// opensWithTime reports whether a line may start with its time.
func (t *template) opensWithTime() bool {
	return t.steps[0].kind == timeStep || t.steps[0].kind == optionalStep && len(t.steps) > 1 && t.steps[1].kind == timeStep
}

// charSet is a set of ASCII characters, in which some stand for others too.
type charSet [2]uint64

func charsOf[T ascii.Text](text T) charSet {
	var low, high uint64
	for i := range len(text) {
		bit, upper := uint64(1)<<(text[i]%64), -uint64(text[i]>>6&1)
		low, high = low|bit&^upper, high|bit&upper
	}
	return charSet{low, high}
}

func (s charSet) within(other charSet) bool { return s[0]&^other[0]|s[1]&^other[1] == 0 }

type step struct {
	kind    stepKind
	literal string
	// field is the index of the value that the step fills, or -1.
	field int
	// wide is set for blanks of which there must be two or more.
	wide bool
	// skip is the step after an optional part.
	skip int
}

type stepKind uint8

const (
	literalStep stepKind = iota
	blanksStep
	optionalStep
	wordStep    // up to the next literal, without blanks
	textStep    // up to the next literal
	tagsStep    // the same, but no further than a level or a word that opens a message
	quotedStep  // up to the closing quote
	requestStep // quoted `GET /path HTTP/1.1`, which also fills the two values after it: method and path
	idStep      // a name with a digit in it
	intStep
	numberStep
	decimalStep
	statusStep
	timeStep
	levelStep
	letterStep // a level of one letter
	jsonStep   // an object that ends the line
)

var stepKinds = map[string]stepKind{
	"word": wordStep, "text": textStep, "tags": tagsStep, "id": idStep, "int": intStep, "number": numberStep, "decimal": decimalStep, "status": statusStep, "time": timeStep, "level": levelStep,
	"letter": letterStep, "json": jsonStep,
}

// defaultKinds gives the type of a field that is written without one. Any other is a word.
var defaultKinds = map[string]stepKind{
	"timestamp": timeStep, "level": levelStep, "message": textStep, "extra": textStep, "status": statusStep, "pid": intStep,
}

func compileTemplate(text string, d *definition) (*template, error) {
	t := &template{definition: d}
	var open []int
	var required string
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "%{"):
			field, after, closed := strings.Cut(rest[2:], "}")
			if !closed {
				return nil, errors.New("a %{ is not closed with }")
			}
			if err := t.addField(field, strings.HasSuffix(text[:len(text)-len(rest)], `"`) && strings.HasPrefix(after, `"`)); err != nil {
				return nil, err
			}
			rest = after
		case strings.HasPrefix(rest, "%("):
			open, t.steps, rest = append(open, len(t.steps)), append(t.steps, step{kind: optionalStep, field: -1}), rest[2:]
		case strings.HasPrefix(rest, "%)"):
			if len(open) == 0 {
				return nil, errors.New("a %) has no %( before it")
			}
			t.steps[open[len(open)-1]].skip, open, rest = len(t.steps), open[:len(open)-1], rest[2:]
		case rest[0] == ' ':
			t.steps, rest = append(t.steps, step{kind: blanksStep, field: -1, wide: strings.HasPrefix(rest, "  ")}), strings.TrimLeft(rest, " ")
		default:
			rest = strings.Replace(rest[:min(2, len(rest))], "%%", "%", 1) + rest[min(2, len(rest)):]
			end := 1 + strings.IndexAny(rest[1:]+" ", " %")
			if len(open) == 0 {
				required += rest[:end]
			}
			t.steps, rest = append(t.steps, step{kind: literalStep, literal: rest[:end], field: -1}), rest[end:]
		}
	}
	if len(t.steps) == 0 {
		return nil, errors.New("it is empty")
	}
	if len(open) > 0 {
		return nil, errors.New("a %( is not closed with %)")
	}
	t.needs = charsOf(required)
	return t, nil
}

func (t *template) addField(field string, inQuotes bool) error {
	name, typeName, typed := strings.Cut(field, ":")
	kind, known := stepKinds[typeName]
	switch {
	case name == "" || keyChars.end([]byte(name), 0) < len(name):
		return fmt.Errorf("%%{%s} needs a name of letters, digits and ._-", field)
	case typed && !known:
		return fmt.Errorf("%%{%s} has an unknown type; the types are word, text, tags, id, int, number, decimal, status, time, level, letter and json", field)
	case typed:
	case inQuotes && name == "request":
		kind = requestStep
	case inQuotes && name != "timestamp" && name != "level":
		kind = quotedStep
	default:
		if kind, known = defaultKinds[name]; !known {
			kind = wordStep
		}
	}
	s := step{kind: kind, field: -1}
	if name != "_" {
		s.field, t.names = len(t.names), append(t.names, name)
	}
	if t.steps = append(t.steps, s); kind == requestStep {
		t.names = append(t.names, "method", "path")
	}
	return nil
}

// matcher holds one attempt to match a line against a template.
type matcher struct {
	*template
	parser *Parser
	text   []byte
	values []value
	// retries bounds the work on a line that nearly matches in many ways.
	retries int
}

// from matches the steps from i on against the text from at on.
func (m *matcher) from(i, at int) bool {
	for ; i < len(m.steps); i++ {
		s, end := &m.steps[i], -1
		switch s.kind {
		case literalStep:
			if ascii.HasAt(m.text, at, s.literal) {
				end = at + len(s.literal)
			}
		case blanksStep:
			if end = blanksEnd(m.text, at); end == at && (at < len(m.text) || !m.onlyTextAfter(i)) || s.wide && end == at+1 {
				end = -1
			}
		case optionalStep:
			if m.from(i+1, at) {
				return true
			}
			for _, inside := range m.steps[i:s.skip] {
				m.set(&inside, 0, 0)
			}
			i, end = s.skip-1, at
			if m.retries++; m.retries > maxRetries {
				return false
			}
		case wordStep, textStep, tagsStep:
			return m.open(i, at)
		default:
			if end = m.typedEnd(s.kind, at); end >= 0 {
				m.set(s, at, end)
			}
		}
		if end < 0 {
			return false
		}
		at = end
	}
	return at == len(m.text)
}

// onlyTextAfter reports whether the template ends with one text field after step i. A line with
// an empty message has lost the blank before it.
func (m *matcher) onlyTextAfter(i int) bool {
	return i+2 == len(m.steps) && m.steps[i+1].kind == textStep
}

// open matches a field that only the next step can end: at the first place from which the rest matches.
func (m *matcher) open(i, at int) bool {
	s, limit := &m.steps[i], len(m.text)
	if s.kind == wordStep {
		limit = ascii.Skip(m.text, at, func(c byte) bool { return c > ' ' })
	} else if s.kind == tagsStep {
		limit = m.tagsEnd(at)
	}
	if i+1 == len(m.steps) {
		m.set(s, at, limit)
		return limit == len(m.text) && (limit > at || s.kind == textStep)
	}
	for end := at; end <= limit; end++ {
		if end = m.nextStop(i+1, end, limit); end < 0 {
			return false
		}
		if m.from(i+1, end) {
			m.set(s, at, end)
			return true
		}
		if m.retries++; m.retries > maxRetries {
			return false
		}
	}
	return false
}

// tagsEnd finds the first word that is a level, or letters and a colon, as in "nginx[7]:" or "failed:".
func (m *matcher) tagsEnd(at int) int {
	text := m.text[:min(len(m.text), at+maxGroup)]
	for at < len(text) {
		end := ascii.NextBlank(text, at)
		if word := text[at:end]; m.parser.words.rank(bytes.Trim(word, "[]<>:")) > 0 || ascii.IsLetter(text[at]) && text[end-1] == ':' {
			break
		}
		at = blanksEnd(text, end)
	}
	return at
}

// nextStop finds the first offset from at to limit at which step i may match, or gives -1.
func (m *matcher) nextStop(i, at, limit int) int {
	if i == len(m.steps) {
		return limit
	}
	switch s := &m.steps[i]; s.kind {
	case literalStep:
		if found := bytes.Index(m.text[at:min(len(m.text), limit+len(s.literal))], []byte(s.literal)); found >= 0 {
			return at + found
		}
		return -1
	case blanksStep:
		return ascii.NextBlank(m.text[:limit], at)
	case optionalStep:
		with, without := m.nextStop(i+1, at, limit), m.nextStop(s.skip, at, limit)
		if with < 0 || without >= 0 && without < with {
			return without
		}
		return with
	default:
		return at
	}
}

// typedEnd gives the end of a value whose type tells where it ends, or -1.
func (m *matcher) typedEnd(kind stepKind, at int) int {
	text, end := m.text, at
	switch kind {
	case quotedStep, requestStep:
		end, _ = stringEnd(text, at)
		return end
	case jsonStep:
		if end = len(text); !opensObject(text[at:]) {
			return -1
		}
	case letterStep:
		if end++; at == len(text) || m.definition.levelOf(text[at:end]) == 0 && initialRank(text[at]) == 0 {
			return -1
		}
	case timeStep:
		if m.definition.timeLayout != "" {
			return m.definition.timeEnd(text, at)
		}
		seen := &m.parser.scanned
		if seen.start != at {
			_, seen.length = m.parser.clock.Scan(text[at:])
			seen.start = at
		}
		if end += seen.length; seen.length == 0 {
			end = ascii.Skip(text, at, func(c byte) bool { return ascii.IsDigit(c) || c == '.' })
			if _, ok := ParseEpoch(text[at:end]); !ok {
				return -1
			}
		}
	case idStep:
		if end = nameChars.end(text, at); !bytes.ContainsAny(text[at:end], "0123456789") {
			return -1
		}
	case levelStep:
		if end = ascii.Skip(text, at, ascii.IsAlnum); end == at { // a mark, such as "#" or "**"
			end = ascii.Skip(text, at, func(c byte) bool { return c == text[at] })
		}
		if m.definition.levelOf(text[at:end]) == 0 && m.parser.words.headerRank(text[at:end]) == 0 {
			return -1
		}
	default:
		if ascii.At(text, at) == '-' || ascii.At(text, at) == '+' {
			end++
		}
		digits := end
		if end = digitsEnd(text, end); (kind == numberStep || kind == decimalStep) && ascii.At(text, end) == '.' {
			end = digitsEnd(text, end+1)
		} else if kind == decimalStep {
			return -1
		}
		if kind == statusStep && end-digits != 3 && end-digits > 1 {
			return -1
		}
	}
	if end == at {
		return -1
	}
	return end
}

// set fills a step's value. Nothing, or a lone dash, is no value.
func (m *matcher) set(s *step, start, end int) {
	if s.field < 0 {
		return
	}
	put := func(field, start, end int) {
		if m.values[field] = (value{start: int32(start), end: int32(end), kind: word}); start == end || end == start+1 && m.text[start] == '-' && s.kind != levelStep {
			m.values[field].kind = absent
		}
	}
	if put(s.field, start, end); s.kind != requestStep {
		return
	}
	request := m.text[:end]
	if verb := ascii.Skip(request, start, ascii.IsUpper); ascii.At(request, verb) == ' ' {
		put(s.field+1, start, verb)
		put(s.field+2, verb+1, ascii.Skip(request, verb+1, func(c byte) bool { return c != ' ' && c != '?' }))
	} else {
		put(s.field+1, 0, 0)
		put(s.field+2, 0, 0)
	}
	m.values[s.field].plays = true // it is the message
}

// expand writes out a template with the values of a layer's fields. An optional part is left out if one of its fields is.
func (t *template) expand(r *Record, l *layer) []byte {
	valueOf := func(s step) []byte {
		for i, path := range l.shape.paths {
			if path == t.names[s.field] && l.values[i].kind != absent {
				return r.bytesOf(l, i)
			}
		}
		return nil
	}
	out := r.parser.expansion[:0]
	for i := 0; i < len(t.steps); i++ {
		switch s := t.steps[i]; {
		case s.kind == optionalStep:
			for _, inside := range t.steps[i:s.skip] {
				if inside.field >= 0 && len(valueOf(inside)) == 0 {
					i = s.skip - 1
				}
			}
		case s.kind == blanksStep:
			out = append(out, ' ')
		case s.field >= 0:
			out = append(out, valueOf(s)...)
		default:
			out = append(out, s.literal...)
		}
	}
	r.parser.expansion = out
	return r.keep(bytes.TrimSpace(out))
}
