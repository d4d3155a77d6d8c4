package parse

import (
	"bytes"
	"cmp"

	"github.com/searchops-dev/searchops/core/logs"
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
	user
	method
	path
	status
	size
	referer
	agent
	upstream
	// extra is what an access log has after its standard fields, or the whole of
	// a header that has more than fits the other parts.
	extra
	partCount
)

var headerShape = shape{paths: []string{"host", "pid", "thread", "logger", "caller", "pod", "stream", "client", "user", "method", "path", "status", "bytes", "referer", "agent", "upstream", "extra"}}

type parts [partCount]value

// header reads what a logging library puts before the message. No layout is
// built in: it looks for a time among the first few elements, then for a level,
// then takes the threads, loggers and ids around them. Words of prose stop it.
type header struct {
	p    *Parser
	text []byte
	// at is where the message starts, as far as is known, and cutAt where it ends if not with the line.
	at, cutAt int
	// suffix belongs after the message, but stands elsewhere.
	suffix []byte
	parts  parts
	// closed is set once a logger or a caller has ended the header with a colon or a dash.
	closed bool
	// spilled is set when an element found no part to go in.
	spilled bool
	// memorable is set when the parser may remember the header.
	memorable bool

	time           int64
	timeText       []byte
	level          uint8
	service, trace []byte
}

// evidence is what a text must have for its start to count as a header.
type evidence uint8

const (
	timeOrLevel  evidence = iota // a line of a log
	timeOrLabel                  // the message of a syslog line
	timeAtLeast                  // a line that a shipper put in a field
	timeAndLevel                 // the message of a record, which is rarely a whole line
)

// parseHeader reads a text line into the record, if it has a header.
func (p *Parser) parseHeader(r *Record, text []byte, needs evidence) bool {
	indent := runEnd(text, 0, isBlank)
	if indent > 2 || indent == len(text) || text[0] == '\t' || !isDigit(text[0]) && isTraceLine(text) {
		return false
	}
	h := header{p: p, text: text}
	if h.findTime(indent) {
		if h.afterTime(); (needs == timeAndLevel || needs == timeOrLabel) && h.level == 0 && h.service == nil {
			return false
		}
		p.setTime(r, h.time, h.timeText)
		p.textRoles |= 1 << timeRole
		h.fill(r, timed)
		return true
	}
	h = header{p: p, text: text, at: indent}
	switch {
	case needs > timeOrLabel, indent > 0 && !isUpper(peek(text, indent+1)):
		return false
	case r.flags&stamped != 0 && needs == timeOrLevel: // the time came first, and was taken for a runtime's
		h.afterTime()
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

func (h *header) fill(r *Record, f form) {
	p := h.p
	r.Message = h.text[runEnd(h.text, h.at, isBlank):cmp.Or(h.cutAt, len(h.text))]
	if h.cutAt > 0 {
		r.flags |= complete
	}
	if h.suffix != nil {
		r.Message = r.keep(r.Message, h.suffix)
	}
	if h.level > 0 {
		r.Level = h.level
		p.textRoles |= 1 << levelRole
	}
	if h.service != nil && r.source == nil {
		r.Service = h.service
		p.textRoles |= 1 << serviceRole
	}
	if h.trace != nil {
		r.Trace = h.trace
		p.textRoles |= 1 << traceRole
	}
	if h.spilled {
		h.set(extra, 0, len(tidy(h.text[:h.at])))
	}
	p.adoptParts(r, h.text, &h.parts)
	relayed := h.service != nil && r.depth < maxLayers && len(r.Message) > 0 && !isLower(r.Message[0])
	if p.nested(r, r.Message) || relayed && p.parseHeader(r, r.Message, timeOrLabel) {
		f = max(f, leveled)
	} else {
		p.describe(r)
	}
	r.form = f
}

// adoptParts makes the parts of a header fields of the record.
func (p *Parser) adoptParts(r *Record, text []byte, found *parts) {
	if r.depth == maxLayers {
		return
	}
	l := &r.layers[r.depth]
	r.depth++
	l.shape, l.text, l.usual, l.values = &headerShape, text, false, append(l.values[:0], found[:]...)
	for i := range found {
		if found[i].kind != absent {
			p.headerParts |= 1 << i
		}
	}
	if len(p.profile) == 0 {
		return
	}
	for i, name := range headerShape.paths {
		for _, role := range [...]int{serviceRole, traceRole} {
			if v := &l.values[i]; v.kind != absent && p.profile[roles[role]] == name {
				v.plays = p.play(r, role, name, r.bytesOf(l, i), word)
			}
		}
	}
}

// describe takes the level and the trace id from the message where the header has none.
func (p *Parser) describe(r *Record) {
	if r.Level == 0 {
		p.infer(r)
	}
	if hasPrefix(r.Message, "Started ") && r.Time == logs.NoTime { // Rails dates a request at the end of its first line
		_, text, _ := bytes.Cut(r.Message, []byte(" at "))
		p.play(r, timeRole, "", text, word)
	} else if r.Time == logs.NoTime && r.flags&owned != 0 && hasSuffix(r.Message, `Z"}`) { // and so does winston's simple format
		const key = `"timestamp":"`
		if at := bytes.LastIndex(r.Message, []byte(key)); at > 0 && p.play(r, timeRole, "", r.Message[at+len(key):len(r.Message)-2], word) && hasSuffix(r.Message[:at], " {") {
			r.Message = r.Message[:at-2]
		}
	}
	if r.Trace == nil {
		if r.Trace = p.traceIn(r.Message); r.Trace != nil {
			p.textRoles |= 1 << traceRole
		}
	}
}

func (h *header) set(part, start, end int) {
	switch {
	case start >= end || string(h.text[start:end]) == "-":
	case h.parts[part].kind == absent:
		h.parts[part] = value{start: int32(start), end: int32(end), kind: word}
	default:
		h.spilled = true
	}
}

// afterTime reads the rest of a header.
func (h *header) afterTime() {
	switch h.memorable = h.repeatable(); {
	case h.memorable && h.recall():
	case h.access(), h.haproxy(), h.gin(), h.syslog(), h.redis():
	case h.level > 0 || h.findLevel(true):
		h.afterLevel()
	default:
		h.columns()
		h.afterLevel()
	}
}

// afterLevel takes the elements between the level and the message.
func (h *header) afterLevel() {
	if h.level > 0 && hasPrefix(h.text[h.at:], " in ") { // Flask's "ERROR in module: "
		if e := h.element(h.at + 4); e.colon && e.next < len(h.text) {
			h.place(e)
			h.at, h.closed = e.next, true
		}
	}
	h.decorations(0)
}

// decorations goes on after so many elements were taken.
func (h *header) decorations(taken int) {
	for ; taken < 8; taken++ {
		wasClosed := h.closed
		at := h.skipMarks(h.at)
		if h.at = at; at == len(h.text) {
			return
		}
		e := h.element(at)
		if h.skipMarks(e.next) == len(h.text) || !h.decorates(e) {
			return
		}
		if h.at = e.next; h.closed && !wasClosed {
			h.remember(taken + 1)
		}
	}
}

// groupDecorates decides for a group in brackets, with which many messages start too.
func (h *header) groupDecorates(e element) bool {
	content, opening := h.text[e.start:e.end], h.text[e.start-1]
	named := h.parts[logger].kind != absent
	switch {
	case hasPrefix(content, `"`):
		return false
	case isID(content), h.level > 0 && isCaller(content):
		return true
	case h.level == 0:
		return isNumeric(content)
	case opening == '(' && every(content, isDigit) && h.delimited(e):
		return true
	case opening == '{', opening == '(' && !named && !hasPrefix(h.text[e.next:], " ["):
		return false
	case h.closed:
		return h.delimited(e)
	default:
		return !named || h.parts[thread].kind == absent || h.delimited(e) || e.colon
	}
}

// decorates takes an element after the level if it is surely not the message.
func (h *header) decorates(e element) bool {
	content := h.text[e.start:e.end]
	switch {
	case e.grouped:
		if !h.groupDecorates(e) {
			return false
		}
		h.place(e)
		return true
	case len(content) == 0:
		return false
	case isCaller(content), h.inColumns(e):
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
	case e.colon || h.delimited(e) || h.level > 0 && hasPrefix(rest, "  "):
		if h.p.survey != nil {
			h.p.survey.logger(content)
		}
		if !format.namesLoggers {
			return false
		}
	case h.level > 0 && (isLower(content[0]) || isQualified(content)):
		if next := peek(rest, 1); h.p.survey != nil && (isUpper(next) || next >= 0x80 || isQualified(content)) {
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
	for peek(h.text, h.at) == '|' {
		e := h.element(h.at + 1)
		if peek(h.text, e.next) != '|' || e.grouped {
			return
		}
		h.place(e)
		h.at = e.next
	}
}
