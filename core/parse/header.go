package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/stack"
)

// The parts of a text header that become fields.
const (
	host = iota
	pid
	thread
	logger
	caller
	pod
	stream
	client
	// extra is the whole of a header that has more than fits the other parts.
	extra
	partCount
)

var partNames = [partCount]string{"host", "pid", "thread", "logger", "caller", "pod", "stream", "client", "extra"}

type parts [partCount]value

// header guesses at what a logging library puts before the message, in a line that
// no format defines. It looks for a time among the first few elements, then for a level,
// then takes the threads, loggers and ids around them. Words of prose stop it.
type header struct {
	p    *Parser
	text []byte
	// at is where the message starts, as far as is known.
	at    int
	parts parts
	// closed is set once a logger or a caller has ended the header with a colon or a dash.
	closed bool
	// overflowed is set when an element found no part to go in.
	overflowed bool
	// cacheable is set when the parser may remember the header.
	cacheable bool

	time           int64
	timeText       []byte
	level          uint8
	service, trace []byte
}

// requirement is what a text must have for its start to count as a header.
type requirement uint8

const (
	timeOrLevel  requirement = iota // a line of a log
	timeOrLabel                     // the message of a syslog line
	timeAtLeast                     // a line that a shipper put in a field
	timeAndLevel                    // the message of a record, which is rarely a whole line
)

// parseHeader reads a text line into the record, if it has a header.
func (p *Parser) parseHeader(r *Record, text []byte, needs requirement) bool {
	indent := blanksEnd(text, 0)
	if indent > 4 || indent == len(text) || text[0] == '\t' || !ascii.IsDigit(text[0]) && stack.IsPart(text) {
		return false
	}
	f := p.format
	if known := p.parseKnown(r, text, needs); known || text[0] == '"' {
		return known
	}
	if indent > 2 && needs == timeOrLevel { // more often part of a message, unless it has a whole header
		needs = timeAndLevel
	}
	h := header{p: p, text: text}
	// rsyslog's own time was taken for a runtime's, and a time further on is the program's.
	if r.stamp != nil && needs == timeOrLevel && r.writer.stream == nil && bytes.Contains(text[:min(len(text), maxSyslogTag)], []byte("]: ")) {
		if h.syslog() && h.parts[host].kind != absent && h.service != nil {
			h.fill(r, leveled)
			return true
		}
		h = header{p: p, text: text}
	}
	hasTime := h.findTime(indent)
	if hasTime {
		h.afterTime()
	}
	if sure := hasTime && (h.level > 0 || h.service != nil); !sure && !f.unsampled && !f.undefined && p.parseDefined(r, text, p.formats.templates, needs) {
		return true
	}
	if hasTime {
		if p.survey != nil {
			p.survey.compareTimes(r, h.time, p.clock.Assumed)
		}
		if h.level == 0 && h.service == nil && (needs == timeAndLevel || needs == timeOrLabel && !h.repeatsTime(r.Time)) {
			return false
		}
		p.setTime(r, h.time, h.timeText)
		p.textRoles |= 1 << timeRole
		h.fill(r, timed)
		return true
	}
	h = header{p: p, text: text, at: indent}
	switch {
	case needs > timeOrLabel, indent > 0 && !ascii.IsUpper(ascii.At(text, indent+1)):
		return false
	case r.flags&stamped != 0 && needs == timeOrLevel: // the time came first, and was taken for a runtime's
		h.afterTime()
	case h.priority(indent) > indent: // a syslog packet with no time
		if h.at = h.priority(indent); ascii.HasAt(text, h.at, "- ") {
			h.at++
			h.syslog()
		}
	case h.findLevel(false):
		h.afterLevel()
	}
	switch {
	case h.level > 0 || h.service != nil:
		h.fill(r, leveled)
	case indent == 0 && h.at > 0 && needs == timeOrLevel:
		h.fill(r, bare)
	default:
		return false
	}
	return true
}

// parseKnown tries the templates that the file is known to follow, or all if nothing is known of it.
func (p *Parser) parseKnown(r *Record, text []byte, needs requirement) bool {
	return p.parseDefined(r, text, p.format.templates, needs) || p.format.unsampled && p.parseDefined(r, text, p.formats.templates, needs)
}

func (h *header) fill(r *Record, f form) {
	p := h.p
	start := blanksEnd(h.text, h.at)
	r.Message, r.afterHeader = h.text[start:], indented(h.text, start, len(h.text))
	if rest, tabbed := afterSyslogTab(r.Message); tabbed && h.service != nil {
		r.afterHeader = r.keep([]byte("\t"), rest)
	}
	r.flags |= headed
	if h.level > 0 {
		r.Level, r.flags = h.level, r.flags&^inferred
		p.textRoles |= 1 << levelRole
	}
	if h.service != nil && r.writer.service == nil {
		r.Service = h.service
		p.textRoles |= 1 << serviceRole
	}
	if h.trace != nil {
		r.Trace = h.trace
		p.textRoles |= 1 << traceRole
	}
	if h.overflowed {
		h.set(extra, 0, len(trimLine(h.text[:h.at])))
	}
	p.adoptParts(r, h.text, &h.parts)
	relayed := (h.service != nil || h.parts[host].kind != absent) && r.depth < maxLayers && len(r.Message) > 0
	if p.nested(r, r.Message) || relayed && p.parseRelayed(r) {
		f = max(f, leveled)
	} else {
		p.inferFromMessage(r)
	}
	r.form = f
}

// parseRelayed reads the header of a program's own line inside syslog's. A word in lower case is
// far more often prose, so only a format can take it.
func (p *Parser) parseRelayed(r *Record) bool {
	if ascii.IsLower(r.Message[0]) {
		return p.parseKnown(r, r.Message, timeAtLeast)
	}
	return p.parseHeader(r, r.Message, timeOrLabel)
}

// adoptParts makes the parts of a header fields of the record.
func (p *Parser) adoptParts(r *Record, text []byte, found *parts) {
	if r.depth == maxLayers {
		return
	}
	l := &r.layers[r.depth]
	r.depth++
	l.shape, l.text, l.usual, l.values = p.headerShape, text, false, append(l.values[:0], found[:]...)
	for i := range found {
		if found[i].kind != absent {
			p.headerParts |= 1 << i
		}
	}
	if len(p.profile) == 0 {
		return
	}
	for _, role := range [...]role{serviceRole, traceRole} {
		for i := range l.shape.fields[role] {
			c := &l.shape.fields[role][i]
			l.values[c.index].plays = p.assign(r, l, role, c)
		}
	}
}

// inferFromMessage takes the level and the trace id from the message where the header has none.
func (p *Parser) inferFromMessage(r *Record) {
	if r.Level == 0 {
		p.inferLevel(r)
	}
	if ascii.HasPrefix(r.Message, "Started ") && r.Time == logs.NoTime { // Rails dates a request at the end of its first line
		_, text, _ := bytes.Cut(r.Message, []byte(" at "))
		p.takeTime(r, text, word)
	} else if r.Time == logs.NoTime && r.flags&owned != 0 && ascii.HasSuffix(r.Message, `Z"}`) { // and so does winston's simple format
		const key = `"timestamp":"`
		if at := bytes.LastIndex(r.Message, []byte(key)); at > 0 && p.takeTime(r, r.Message[at+len(key):len(r.Message)-2], word) && ascii.HasSuffix(r.Message[:at], " {") {
			r.Message = r.Message[:at-2]
		}
	}
	if r.Trace == nil {
		p.findTrace(r)
	}
}

func (p *Parser) findTrace(r *Record) {
	if r.Trace = p.traceIn(r.Message); r.Trace != nil {
		r.flags |= traceInText
		p.textRoles |= 1 << traceRole
	}
}

func (h *header) set(part, start, end int) {
	switch {
	case start >= end || string(h.text[start:end]) == "-":
	case h.parts[part].kind == absent:
		h.parts[part] = value{start: int32(start), end: int32(end), kind: word}
	default:
		h.overflowed = true
	}
}

// afterTime reads the rest of a header.
func (h *header) afterTime() {
	switch h.cacheable = h.repeatable(); {
	case h.cacheable && h.readCached():
	case h.syslog():
	case h.level > 0 || h.findLevel(true):
		h.afterLevel()
	default:
		h.columns()
		h.afterLevel()
	}
}

// afterLevel takes the elements between the level and the message.
func (h *header) afterLevel() {
	if h.level > 0 && ascii.HasPrefix(h.text[h.at:], " in ") { // Flask's "ERROR in module: "
		if e := h.element(h.at + 4); e.colon && e.next < len(h.text) {
			h.place(e)
			h.at, h.closed = e.next, true
		}
	}
	h.takeElements(0)
}

// takeElements goes on after so many elements were taken.
func (h *header) takeElements(taken int) {
	for ; taken < 8; taken++ {
		wasClosed := h.closed
		at := h.skipMarks(h.at)
		if h.at = at; at == len(h.text) {
			return
		}
		e := h.element(at)
		if h.skipMarks(e.next) == len(h.text) || !h.takeElement(e) {
			return
		}
		if h.at = e.next; h.closed && !wasClosed {
			h.addToCache(taken + 1)
		}
	}
}

// isHeaderGroup decides for a group in brackets, with which many messages start too.
func (h *header) isHeaderGroup(e element) bool {
	content, opening := h.text[e.start:e.end], h.text[e.start-1]
	named := h.parts[logger].kind != absent
	switch {
	case ascii.HasPrefix(content, `"`), isProgress(content), e.colon && ascii.IsDigit(ascii.At(h.text, e.next)) && bytes.Count(content, []byte(":")) >= 2: // or "[::1]:53"
		return false
	case isID(content), h.level > 0 && isCaller(content):
		return true
	case h.level == 0:
		return isNumeric(content)
	case opening == '(' && ascii.All(content, ascii.IsDigit) && (e.colon || h.delimited(e)):
		return true
	case opening == '(' && ascii.HasAt(h.text, h.at-2, "] ") && (string(content) == "main" || bytes.IndexByte(content, '-') > 0 && ascii.IsDigit(content[len(content)-1])):
		return true // JBoss's "[stderr] (default task-1)"
	case opening == '{', opening == '(' && !named && !ascii.HasPrefix(h.text[e.next:], " ["):
		return false
	case h.closed:
		return h.delimited(e)
	default:
		return !named || h.parts[thread].kind == absent || h.delimited(e) || e.colon
	}
}

// takeElement takes an element after the level if it is surely not the message.
func (h *header) takeElement(e element) bool {
	content := h.text[e.start:e.end]
	switch {
	case e.grouped:
		if !h.isHeaderGroup(e) {
			return false
		}
		h.place(e)
		h.closed = h.closed || ascii.HasPrefix(h.text[e.next:], " - ") && bytes.IndexByte(content, '@') > 0 // ZooKeeper's "[thread:Class@line] - "
		return true
	case len(content) == 0:
		return false
	case isCaller(content), h.inColumns(e), h.closed && h.betweenBars(e) && (isNumeric(content) || isQualified(content) && isLoggerName(content)):
		h.place(e)
	case h.closed:
		return false
	case h.isProcess(e):
		h.place(e)
		return true
	case !h.takeLogger(e):
		return false
	}
	h.closed = h.closed || (e.colon || h.delimited(e)) && !isNumeric(content)
	return true
}

// takeLogger takes a word as the logger if its form tells, or the file's habit.
func (h *header) takeLogger(e element) bool {
	content, rest, format := h.text[e.start:e.end], h.text[e.next:], h.p.format
	if named := h.parts[logger]; named.kind != absent && named.start > 0 && h.text[named.start-1] != '[' || !isLoggerName(content) {
		return false
	}
	switch {
	case h.level > 0 && h.isLogger(e):
	case e.colon || h.delimited(e) || h.level > 0 && ascii.HasPrefix(rest, "  "):
		if h.p.survey != nil {
			h.p.survey.loggers[string(content)]++
		}
		if !format.namesLoggers {
			return false
		}
	case h.level > 0 && (ascii.IsLower(content[0]) || isQualified(content)):
		if next := ascii.At(rest, 1); h.p.survey != nil && (ascii.IsUpper(next) || next >= 0x80 || isQualified(content)) {
			h.p.survey.withBareLogger++
		}
		if h.closed = format.bareLoggers; !h.closed {
			return false
		}
	default:
		return false
	}
	h.set(logger, e.start, e.end)
	return true
}

// columns takes the short cells of a header that has no level and is set in columns.
func (h *header) columns() {
	for ascii.At(h.text, h.at) == '|' {
		e := h.element(h.at + 1)
		if ascii.At(h.text, e.next) != '|' || e.grouped {
			return
		}
		h.place(e)
		h.at = e.next
	}
}
