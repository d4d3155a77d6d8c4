package parse

import (
	"bytes"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// Parser reads events from any number of files, for one goroutine.
type Parser struct {
	profile logs.Profile
	words   *levelWords
	// plain turns the shortcuts off, so that tests can hold them against the plain way.
	plain bool

	format *Format
	clock  Clock
	// loose is the format of a line that comes with no file.
	loose  *Format
	levels []knownLevel
	// surveyor learns formats, with its survey set.
	surveyor *Parser
	survey   *survey

	lines     lines
	records   [3]Record
	fragments []byte
	// gathered holds the offsets of lines ahead that are already part of an event.
	gathered   []int64
	leaves     leaves
	skeletons  skeletons
	headers    headerMemo
	shapes     map[string]*shape
	shapeBytes int

	paths       map[string][roleCount]bool
	newPaths    []string
	traceKeys   map[string]bool
	used        [roleCount][]string
	headerParts uint32
	textRoles   uint32
}

// NewParser returns a parser for which the profile's fields play their roles.
func NewParser(profile logs.Profile) *Parser {
	return &Parser{
		profile: profile, words: sharedLevelWords(), shapes: map[string]*shape{}, paths: map[string][roleCount]bool{}, traceKeys: map[string]bool{},
		headers: headerMemo{known: map[string]*closedHeader{}},
	}
}

func (p *Parser) begin(format *Format) {
	if p.format != format {
		p.format, p.clock, p.levels = format, format.clock, p.levels[:0]
		clear(p.headers.known)
	}
}

func (p *Parser) use(role int, path string) {
	if !slices.Contains(p.used[role], path) {
		p.used[role] = append(p.used[role], path)
	}
}

// Seen is what a parser has met.
type Seen struct {
	// Paths holds the fields. It is not all of them when Overflowed is set.
	Paths      []string
	Overflowed bool
	// Players holds the fields that played each role, and InText the roles that
	// were found in plain text.
	Players map[logs.Role][]string
	InText  []logs.Role
}

// News reports at least what the parser has met since it last did.
func (p *Parser) News() Seen {
	seen := Seen{Paths: p.newPaths, Overflowed: len(p.paths) == maxPaths, Players: map[logs.Role][]string{}}
	p.newPaths = nil
	for part, path := range headerShape.paths {
		if p.headerParts&(1<<part) != 0 {
			seen.Paths = append(seen.Paths, path)
		}
	}
	for i, role := range roles {
		seen.Players[role] = p.used[i]
		if p.textRoles&(1<<i) != 0 {
			seen.InText = append(seen.InText, role)
		}
	}
	return seen
}

// unwrap parses a line as far as a runtime's wrapper. Unless the line was one
// structured record, that leaves r.body for parseBody, once it is whole.
func (p *Parser) unwrap(r *Record, line []byte, f flags) {
	r.reset(line)
	r.flags = f
	if line[0] != '{' {
		p.unprefix(r)
		r.flags |= carried
		return
	}
	l := p.split(r, line)
	if l == nil || !l.shape.runtime {
		p.parse(r, line, l)
		return
	}
	p.adopt(r, l)
	r.form, r.body, r.source = bare, r.Message, r.Service
	r.flags |= stamped | carried
	if r.Level == infoRank { // what journald gives to all that a service prints
		r.Level, r.defaultLevel = 0, infoRank
	}
	ended := hasSuffix(r.body, "\n")
	if tag := l.shape.tag; tag >= 0 && hasPrefix(r.bytesOf(l, tag), "P") || p.format.endsLines && !ended {
		r.flags |= partial
	}
	if p.survey != nil && ended {
		p.survey.endedLines++
	}
}

// parseBody parses the line that the application wrote.
func (p *Parser) parseBody(r *Record) {
	r.body = tidy(r.uncoloured(r.body))
	text := r.body
	if indent := runEnd(text, 0, isBlank); p.format.json && opensObject(text[indent:]) {
		text = text[indent:]
	}
	var l *layer
	if opensObject(text) || opensPair(text) {
		l = p.split(r, text)
	}
	p.parse(r, text, l)
}

// parse reads the application's line, given its fields if it has any.
func (p *Parser) parse(r *Record, text []byte, l *layer) {
	if l != nil && (p.format.json && text[0] == '{' || p.isRecord(l)) {
		if p.adopt(r, l); l.shape.carrier || r.Level == 0 {
			p.look(r, l)
		}
		return
	}
	r.Message = text
	if l == nil && p.format.json && (opensObject(text) || string(text) == "{") && r.flags&stamped == 0 {
		r.form = broken
		return
	}
	r.flags |= owned
	if !p.parseHeader(r, text, timeOrLevel) {
		p.describe(r)
	}
}

// isRecord tells a log record from data that a program printed.
func (p *Parser) isRecord(l *layer) bool {
	if l.text[0] == '{' {
		return p.has(l, messageRole) && (p.has(l, timeRole) || p.has(l, levelRole))
	}
	return p.has(l, timeRole) || p.has(l, levelRole) || p.has(l, messageRole)
}

// look finds what a structured record leaves to its message: a whole line of
// an application, or at least its level.
func (p *Parser) look(r *Record, l *layer) {
	text := tidy(r.uncoloured(r.Message))
	needs := timeAndLevel
	if l.shape.carrier {
		r.Message, needs = text, timeAtLeast
	}
	level, hasMessage := r.Level, p.has(l, messageRole)
	switch {
	case hasMessage && p.nested(r, text):
	case hasMessage && p.parseHeader(r, text, needs):
		if r.form = structured; r.Level != level {
			r.flags |= inferred
		}
	case level == 0 && l.shape.status >= 0 && statusRank(r.bytesOf(l, l.shape.status)) > 0:
		r.Level = statusRank(r.bytesOf(l, l.shape.status))
		r.flags |= inferred
		p.use(levelRole, l.shape.paths[l.shape.status])
	case level == 0 && hasMessage:
		p.describe(r)
	}
}

// nested reads text as a record inside the one parsed so far, if it is one.
func (p *Parser) nested(r *Record, text []byte) bool {
	if !opensObject(text) && !opensPair(text) {
		return false
	}
	l := p.split(r, text)
	if l == nil || !p.has(l, messageRole) || !p.has(l, timeRole) && !p.has(l, levelRole) {
		return false
	}
	if p.adopt(r, l); l.shape.carrier || r.Level == 0 {
		p.look(r, l)
	}
	return true
}

// uncoloured gives text without the sequences that colour it on a terminal.
func (r *Record) uncoloured(text []byte) []byte {
	at := bytes.IndexByte(text, 0x1b)
	if at < 0 {
		return text
	}
	start := len(r.scratch)
	for ; at >= 0; at = bytes.IndexByte(text, 0x1b) {
		end := runEnd(text, at+2, func(c byte) bool { return isDigit(c) || c == ';' })
		if last := peek(text, end); peek(text, at+1) == '[' && (last == 'm' || last == 'K') {
			r.scratch, text = append(r.scratch, text[:at]...), text[end+1:]
		} else {
			r.scratch, text = append(r.scratch, text[:at+1]...), text[at+1:]
		}
	}
	r.scratch = append(r.scratch, text...)
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}
