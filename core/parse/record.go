// Package parse turns the lines of a log into events. It decides the format of
// each line by itself, joins the lines of one event, and allocates nothing for
// a line that resembles an earlier one.
package parse

import (
	"bytes"
	"iter"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// Record is one event. It and its bytes are valid only during the visit.
type Record struct {
	// Offset and End enclose the event's lines in the input.
	Offset, End int64
	// Line counts the lines before the event, from where the scan began.
	Line int
	// Time is in Unix nanoseconds, or logs.NoTime.
	Time int64
	// Level is a logs.Level's Rank.
	Level                          uint8
	Service, Trace, Message, Stack []byte
	// Error is the cause that a structured record keeps beside its message.
	Error []byte
	// Raw is the event's first line.
	Raw []byte
	// Unfinished is set for the last event of a span if later lines could well belong to it.
	Unfinished bool

	parser *Parser
	// body is the line as the application wrote it, and afterHeader what follows its header, with its indentation.
	// stamp is the line from a leading time on that was taken for a runtime's.
	body, afterHeader, stamp []byte
	mentioned                mentions
	writer                   writer
	form                     form
	flags                    flags
	// defaultLevel is a wrapper's, which says nothing of the line inside.
	defaultLevel uint8
	assumed      Assumption

	depth  int
	layers [maxLayers]layer
	// scratch holds unescaped values. It only grows within a line, so slices of it stay valid.
	scratch []byte
	// joined holds what the lines after the first said, and rest those lines as they were written, where that is more.
	joined, rest []byte
	// text and written hold the results of Text and Written.
	text, written []byte
}

// form says what opens the line that the application wrote.
type form uint8

const (
	bare       form = iota // nothing that starts an event for sure
	leveled                // a level
	timed                  // a header with a time
	structured             // JSON or logfmt
	broken                 // JSON that does not parse
	aside                  // a record that is no event, and counts as taken
)

type flags uint16

const (
	stamped        flags = 1 << iota // a runtime or a prefix gave the line its time
	partial                          // the runtime split the line, and more of it follows
	cut                              // the line was longer than MaxLine
	unescaped                        // the line has no backslash
	inferred                         // the level comes from the message
	carried                          // the body is inside a wrapper and still to be parsed
	owned                            // the body is text that the lines after it may continue
	complete                         // the line is a request in an access log, which no other line continues
	headed                           // the application's line has a header
	block                            // the line opens an event whose format spans lines
	reassembled                      // the body was put together from fragments
	traceInText                      // the trace id comes from the message
	taken                            // an earlier event has gathered the line
	unsettledLevel                   // the level is a number on a scale that is not known
	ordinary                         // the line is known to be no part of a stack trace
	repeating                        // the format puts the same header before each line of an event
)

// layer is the fields of one wrapper, header or structured line.
type layer struct {
	shape  *shape
	text   []byte
	values []value
	// usual is set when the roles went to the shape's usual values, which are then not marked.
	usual bool
}

// value is where a field's value stands in the text of its layer.
type value struct {
	start, end int32
	kind       kind
	escaped    bool
	// plays is set when the value gave the record one of its roles.
	plays bool
}

type kind uint8

const (
	absent  kind = iota // null, or a part that a header lacks
	quoted              // a string, without its quotes
	literal             // a JSON number, true or false
	word                // text that ends at a blank
	opaque              // JSON nested too deep, or stray words in logfmt
)

func (r *Record) reset(p *Parser, line []byte) {
	r.mentioned.known = false
	r.parser, r.Time, r.Level, r.Unfinished = p, logs.NoTime, 0, false
	r.Service, r.Trace, r.Message, r.Stack, r.Error = nil, nil, nil, nil, nil
	r.Raw, r.body, r.afterHeader, r.stamp = line, line, nil, nil
	r.writer = writer{}
	r.form, r.flags, r.defaultLevel, r.assumed, r.depth = bare, 0, 0, 0, 0
	r.scratch, r.joined, r.rest = r.scratch[:0], r.joined[:0], r.rest[:0]
}

// Text is what patterns are made from, as in a logs.Event.
func (r *Record) Text() []byte {
	if len(r.Stack) == 0 && len(r.Error) == 0 {
		return r.Message
	}
	r.text = logs.AppendText(r.text[:0], r.Message, r.Error, r.Stack)
	return r.text
}

// Field is a leaf of a record under its dotted path. An array repeats the path.
type Field struct {
	Path  string
	Value []byte
	// Literal is set for a JSON number or boolean, and Plays for the field of a role.
	Literal, Plays bool
}

// Fields visits every field, from the outermost wrapper inwards.
func (r *Record) Fields() iter.Seq[Field] {
	return func(yield func(Field) bool) {
		for i := range r.layers[:r.depth] {
			l := &r.layers[i]
			for j, v := range l.values {
				plays := v.plays || l.usual && slices.Contains(l.shape.usual.index[:], j)
				if v.kind != absent && !r.repeatsWrapper(i, j) && !yield(Field{l.shape.paths[j], r.bytesOf(l, j), v.kind == literal, plays}) {
					return
				}
			}
		}
	}
}

// repeatsWrapper reports whether a layer outside has the same field with the same value,
// as when a shipper keeps a line beside the fields that it parsed from it.
func (r *Record) repeatsWrapper(depth, index int) bool {
	inner := &r.layers[depth]
	for i := range r.layers[:depth] {
		l := &r.layers[i]
		if len(l.values)*len(inner.values) > maxFields { // too wide to compare
			continue
		}
		for j, path := range l.shape.paths {
			if path == inner.shape.paths[index] && l.values[j].kind != absent && bytes.Equal(r.bytesOf(l, j), r.bytesOf(inner, index)) {
				return true
			}
		}
	}
	return false
}

// named gives the first value of a field.
func (r *Record) named(path string) []byte {
	for i := range r.layers[:r.depth] {
		l := &r.layers[i]
		if at := slices.Index(l.shape.paths, path); at >= 0 && l.values[at].kind != absent {
			return r.bytesOf(l, at)
		}
	}
	return nil
}

func (r *Record) bytesOf(l *layer, i int) []byte {
	v := &l.values[i]
	if v.escaped {
		return r.unescape(l.text[v.start:v.end])
	}
	return l.text[v.start:v.end]
}

// keep joins texts in memory that lives as long as the record.
func (r *Record) keep(texts ...[]byte) []byte {
	start := len(r.scratch)
	for _, text := range texts {
		r.scratch = append(r.scratch, text...)
	}
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}
