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
	// from is the offset in its file before which no line follows it.
	from int64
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
