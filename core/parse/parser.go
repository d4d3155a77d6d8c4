package parse

import (
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// Parser reads events from any number of files, for one goroutine.
type Parser struct {
	// profile names the only field for some roles, and preferred the first.
	profile, preferred logs.Profile
	levelWords         knownWords
	words              *levelWords
	sort               Sorter
	// plain turns the shortcuts off, so that tests can hold them against the plain way.
	plain bool
	// unwrapped is set while the lines seem to be one writer's JSON records, with no runtime's wrapper.
	unwrapped bool

	format  *Format
	clock   Clock
	formats *Formats

	levels []knownLevel
	// surveyor learns formats, with its survey set.
	surveyor *Parser
	survey   *survey

	lines                lines
	records              [3]Record
	fragments, expansion []byte
	// upcoming is the document after the one that is being joined.
	upcoming []byte
	// gathered holds the offsets of lines ahead that are already part of an event.
	gathered       map[int64]bool
	leaves         leaves
	skeletons      skeletons
	patience       patience
	headers        headerCache
	shapes         map[string]*shape
	shapeBytes     int
	templateShapes map[*template]*shape
	scanned        scannedTime
	headerShape    *shape

	paths       map[string]bool
	newPaths    []string
	aptitudes   map[string]aptitude
	used        [roleCount][]string
	headerParts uint32
	textRoles   uint32
}

// NewParser returns a parser for which the profile's fields play their roles.
func NewParser(profile logs.Profile) *Parser {
	p := &Parser{
		profile: profile, words: sharedLevelWords(), shapes: map[string]*shape{}, templateShapes: map[*template]*shape{},
		gathered: map[int64]bool{}, paths: map[string]bool{}, aptitudes: map[string]aptitude{}, headers: headerCache{known: map[string]*closedHeader{}},
	}
	p.headerShape = p.newShape(partNames[:], nil)
	clear(p.aptitudes)
	clear(p.paths) // a part is a field only once a header has had it
	p.newPaths = nil
	return p
}

func (p *Parser) begin(format *Format) {
	if p.format == format {
		return
	}
	p.format, p.clock, p.levels = format, format.clock, p.levels[:0]
	p.unwrapped = format.json && !format.interleaved
	clear(p.headers.known)
	if formats := format.formats.orBuiltin(); formats != p.formats {
		p.formats = formats
		p.forgetShapes()
	}
}

func (p *Parser) use(role role, path string) {
	if !slices.Contains(p.used[role], path) {
		p.used[role] = append(p.used[role], path)
	}
}

// Seen is what a parser has met.
type Seen struct {
	// Paths holds the fields. It is not all of them when Overflowed is set.
	Paths      []string
	Overflowed bool
	// Fields holds the fields that played each role, and InText the roles that
	// were found in plain text.
	Fields map[logs.Role][]string
	InText []logs.Role
}

// News reports at least what the parser has met since it last did.
func (p *Parser) News() Seen {
	seen := Seen{Paths: p.newPaths, Overflowed: len(p.paths) == maxPaths, Fields: map[logs.Role][]string{}}
	p.newPaths = nil
	for part, path := range partNames {
		if p.headerParts&(1<<part) != 0 {
			seen.Paths = append(seen.Paths, path)
		}
	}
	for i := range eagerRoles {
		role := roles[i].name
		seen.Fields[role] = p.used[i]
		if p.textRoles&(1<<i) != 0 {
			seen.InText = append(seen.InText, role)
		}
	}
	return seen
}

// unwrap parses a line as far as a runtime's wrapper. Unless the line was one
// structured record, that leaves r.body for parseBody, once it is whole.
func (p *Parser) unwrap(r *Record, line []byte, f flags) {
	r.reset(p, line)
	r.flags = f
	if line[0] == '[' {
		line = p.firstIfAside(line)
	}
	if line[0] != '{' {
		p.stripPrefixes(r)
		r.flags |= carried
		return
	}
	l := p.split(r, line)
	if l != nil && l.shape.kind > 0 {
		r.form, r.flags = aside, r.flags|taken
		return
	}
	if l == nil || !l.shape.runtime {
		if l != nil && p.format.interleaved {
			r.writer = r.writerOf(l)
		}
		p.parse(r, line, l)
		return
	}
	p.adopt(r, l)
	r.form, r.body, r.writer = bare, r.Message, r.writerOf(l)
	r.flags |= stamped | carried
	if r.Level == infoRank { // what journald gives to all that a service prints
		r.Level, r.defaultLevel = 0, infoRank
	}
	ended := ascii.HasSuffix(r.body, "\n")
	if tag := l.shape.tag; tag >= 0 && ascii.HasPrefix(r.bytesOf(l, tag), "P") || p.format.endsLines && !ended {
		r.flags |= partial
	}
	if p.survey != nil && ended {
		p.survey.endedLines++
	}
}

func (r *Record) writerOf(l *layer) writer {
	w := writer{instance: r.fieldOf(l, instanceRole), stream: r.fieldOf(l, streamRole)}
	if l.shape.hasSure(serviceRole) {
		w.service = r.fieldOf(l, serviceRole)
	}
	return w
}

// parseBody parses the line that the application wrote.
func (p *Parser) parseBody(r *Record) {
	r.body = trimLine(r.uncoloured(r.body))
	text := r.body
	if indent := blanksEnd(text, 0); p.format.json && opensObject(text[indent:]) {
		text = text[indent:]
	}
	var l *layer
	pair := opensPair(text)
	if pair && p.parseKnown(r, text, timeOrLevel) { // a format may open as logfmt does
		r.flags |= owned
		return
	}
	if pair || opensObject(text) {
		l = p.split(r, text)
	}
	p.parse(r, text, l)
}

// parse reads the application's line, given its fields if it has any.
func (p *Parser) parse(r *Record, text []byte, l *layer) {
	if l != nil && (p.format.json && text[0] == '{' || p.isRecord(l)) {
		p.adopt(r, l)
		p.readMessage(r, l)
		return
	}
	r.Message, r.afterHeader = text, text
	if l == nil && p.format.json && (opensObject(text) || string(text) == "{") && r.flags&stamped == 0 {
		r.form = broken
		return
	}
	r.flags |= owned
	if !p.parseHeader(r, text, timeOrLevel) {
		p.inferFromMessage(r)
	}
}

// isRecord tells a log record from data that a program printed.
func (p *Parser) isRecord(l *layer) bool {
	if l.text[0] == '{' {
		return p.has(l, messageRole) && (p.has(l, timeRole) || p.has(l, levelRole))
	}
	return p.has(l, timeRole) || p.has(l, levelRole) || p.has(l, messageRole)
}

// readMessage finds what a structured record leaves to its message: a whole line of
// an application, or at least its level or its request id.
func (p *Parser) readMessage(r *Record, l *layer) {
	if r.Level > 0 && !l.shape.carrier && !p.format.relayed { // the usual record
		if r.Trace == nil && r.flags&complete == 0 && p.has(l, messageRole) {
			p.findTrace(r)
		}
		return
	}
	text := trimLine(r.uncoloured(r.Message))
	needs := timeAndLevel
	if l.shape.carrier {
		r.Message, r.afterHeader, needs = text, text, timeAtLeast
	}
	level, hasMessage := r.Level, (l.shape.carrier || p.has(l, messageRole)) && r.flags&complete == 0
	// A record that states its level is the application's own, unless its message opens as a header does.
	own := level > 0 && !l.shape.carrier
	opens := !own || p.format.relayed && mayOpenWithTime(text)
	switch {
	case hasMessage && opens && (p.nested(r, text) || p.parseHeader(r, text, needs)):
		if r.form = structured; level == 0 && r.flags&headed != 0 {
			r.flags |= inferred
		}
		if own && p.survey != nil {
			p.survey.relayed++
		}
	case level == 0 && r.flags&unsettledLevel == 0 && statusAt(r.fieldOf(l, statusRole), 0) > 0:
		r.Level = statusRank(statusAt(r.fieldOf(l, statusRole), 0))
		r.flags |= inferred
		p.use(levelRole, l.shape.fields[statusRole][0].path)
	case level == 0 && hasMessage:
		p.inferFromMessage(r)
	case hasMessage && r.Trace == nil:
		p.findTrace(r)
	}
}

// mayOpenWithTime is a quick look for a record, or for a time such as "2026-…", "[2026-…", "E0310" and "Mar 10".
func mayOpenWithTime(text []byte) bool {
	start := text[:min(len(text), len("[Tue Mar 10"))]
	return slices.ContainsFunc(start, ascii.IsDigit) || opensObject(text) || opensPair(text)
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
	p.adopt(r, l)
	p.readMessage(r, l)
	return true
}
