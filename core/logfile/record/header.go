package record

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
	partCount
)

var headerShape = shape{paths: []string{"host", "pid", "thread", "logger", "caller", "pod", "stream", "client", "user", "method", "path", "status", "bytes", "referer", "agent"}}

type parts [partCount]value

// header reads what a logging library puts before the message. No layout is
// built in: it looks for a time among the first few elements, then for a level,
// then takes the threads, loggers and ids around them. Words of prose stop it.
type header struct {
	p    *Parser
	text []byte
	// at is where the message starts, as far as is known, and cutAt where it ends if not with the line.
	at, cutAt int
	parts     parts
	// closed is set once a logger or a caller has ended the header with a colon or a dash.
	closed bool

	time           int64
	timeText       []byte
	level          uint8
	service, trace []byte
}

// parseHeader reads a text line into the record, if it has a header.
func (p *Parser) parseHeader(r *Record, text []byte, needsTime bool) bool {
	indent := runEnd(text, 0, isBlank)
	if indent > 2 || indent == len(text) || text[0] == '\t' || !isDigit(text[0]) && isTraceLine(text) {
		return false
	}
	h := header{p: p, text: text}
	if h.findTime(indent) {
		p.setTime(r, h.time, h.timeText)
		p.textRoles |= 1 << timeRole
		h.afterTime()
		h.fill(r, timed)
		return true
	}
	h = header{p: p, text: text, at: indent}
	switch {
	case needsTime, indent > 0 && !isUpper(peek(text, indent+1)):
		return false
	case r.flags&stamped != 0: // the time came first, and was taken for a runtime's
		h.afterTime()
	case h.findLevel(false):
		h.afterLevel()
	}
	if h.level > 0 || h.service != nil {
		h.fill(r, leveled)
	} else if indent == 0 && h.at > 0 {
		h.fill(r, bare)
	} else {
		return false
	}
	return true
}

func isTraceLine(text []byte) bool {
	return isHeadline(text) || continuesTrace(text) || isFrame(text) || opensCrash(text)
}

func (h *header) fill(r *Record, f form) {
	p := h.p
	r.Message = h.text[runEnd(h.text, h.at, isBlank):cmp.Or(h.cutAt, len(h.text))]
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
	p.adoptParts(r, h.text, &h.parts)
	if p.nested(r, r.Message) {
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
	}
	if r.Trace == nil {
		if r.Trace = p.traceIn(r.Message); r.Trace != nil {
			p.textRoles |= 1 << traceRole
		}
	}
}

// traceIn finds "trace_id=ID" or `"traceId": "ID"` under any name of a trace id.
func (p *Parser) traceIn(text []byte) []byte {
	for _, mark := range [...]byte{'=', ':'} {
		for at := 0; ; {
			found := bytes.IndexByte(text[at:], mark)
			if found < 0 {
				break
			}
			at += found + 1
			end := at - 1
			if peek(text, end-1) == '"' {
				end--
			}
			if peek(text, end-1)|0x20 != 'd' || peek(text, end-2)|0x20 != 'i' {
				continue
			}
			start := end
			for isName(peek(text, start-1)) {
				start--
			}
			from := runEnd(text, at, func(c byte) bool { return c == ' ' || c == '"' })
			if id := text[from:runEnd(text, from, func(c byte) bool { return isName(c) && c != '.' })]; len(id) >= 4 && p.namesTrace(text[start:end]) && !isNullID(id) {
				return id
			}
		}
	}
	return nil
}

func (p *Parser) namesTrace(key []byte) bool {
	is, known := p.traceKeys[string(key)]
	if !known {
		is = string(key) == p.profile[logs.RoleTraceID] || len(logs.Players(logs.RoleTraceID, []string{string(key)})) > 0
		if len(p.traceKeys) < maxPaths {
			p.traceKeys[string(key)] = is
		}
	}
	return is
}

// isNullID knows what libraries write outside any trace.
func isNullID(id []byte) bool {
	return every(id, func(c byte) bool { return c == '0' || c == '-' }) || string(id) == "null" || string(id) == "None"
}

func (h *header) set(part, start, end int) {
	if h.parts[part].kind == absent && start < end && string(h.text[start:end]) != "-" {
		h.parts[part] = value{start: int32(start), end: int32(end), kind: word}
	}
}

// findTime looks for a time among the first elements of the line.
func (h *header) findTime(at int) bool {
	text, indented := h.text, at > 0
	at = h.priority(at)
	var epoch element
	for count, words := 0, 0; count < 7 && at < len(text); count++ {
		start := at
		switch c := text[at]; {
		case c == '[' || c == '(':
			start++
		case count == 0 && initialRank(c) > 0 && digitsEnd(text, at+1)-at >= 5: // klog
			h.level, start = initialRank(c), at+1
		}
		if h.timeAt(start) {
			h.confirm(text[epoch.start:epoch.end])
			return true
		}
		e := h.element(at)
		content := text[e.start:e.end]
		switch {
		case h.levelBeforeTime(&e, count == 0):
		case indented && count == 0, e.grouped && len(content) > 80:
			return false
		case epoch.end == 0 && isEpoch(content) && (count == 0 || h.p.format.epochs):
			if epoch = e; h.p.survey != nil {
				h.p.survey.epochs++
			}
		case !e.grouped && isProse(content) && (count > 0 || !e.colon && !hasPrefix(text[e.next:], " - ") || isUpper(content[0])):
			if words++; count == 0 || words > 2 || !isDigit(text[0]) && (words > 1 || h.level > 0 && !isDigit(peek(text, e.next+1))) {
				count = 7
			}
		case e.grouped || e.colon || h.delimited(e):
			h.place(e)
		}
		at = h.skipMarks(e.next)
	}
	if epoch.end == 0 {
		return false
	}
	*h = header{p: h.p, text: text, at: epoch.end, timeText: text[epoch.start:epoch.end]}
	h.time, _ = logs.ParseEpoch(h.timeText)
	h.p.clock.Assumed = 0
	return true
}

// levelBeforeTime takes a level, and moves the element's end to where a time
// in the same word or group would start.
func (h *header) levelBeforeTime(e *element, first bool) bool {
	if rank, end := h.levelOf(*e, first); rank > 0 && h.level == 0 {
		if h.level = rank; end < e.end && (isBlank(h.text[end]) || h.text[end] == '[') {
			e.next = end
		}
		return true
	}
	if !first || initialRank(peek(h.text, e.start)) == 0 {
		return false
	}
	if e.grouped && peek(h.text, e.start+1) == ' ' { // Tornado
		h.level, e.next = initialRank(h.text[e.start]), e.start+2
		return true
	}
	return hasPrefix(h.text[e.start+1:], ", [") // Ruby, which repeats it in full
}

// confirm corrects the zone and year of a spelled time by a count of seconds
// that stood before it, if that is the same moment.
func (h *header) confirm(epoch []byte) {
	if at, ok := logs.ParseEpoch(epoch); ok && h.p.clock.Assumed != 0 && at/1e9%900 == h.time/1e9%900 {
		h.time, h.p.clock.Assumed = at/1e9*1e9+h.time%1e9, 0
	}
}

func (h *header) timeAt(start int) bool {
	if c := peek(h.text, start); !isDigit(c) && !isUpper(c) {
		return false
	}
	h.p.clock.Assumed = 0
	at, length := h.p.clock.Scan(h.text[start:])
	if next := peek(h.text, start+length); length == 0 || isAlnum(next) {
		return false
	}
	h.time, h.timeText, h.at = at, h.text[start:start+length], start+length
	return true
}

// isEpoch accepts seconds or milliseconds from 2001 to 2033: other long numbers are ids.
func isEpoch(text []byte) bool {
	digits := digitsEnd(text, 0)
	return (digits == 10 || digits == 13) && text[0] == '1' &&
		(digits == len(text) || text[digits] == '.' && every(text[digits+1:], isDigit))
}

// afterTime reads the rest of a header.
func (h *header) afterTime() {
	switch {
	case h.access(), h.gin(), h.syslog(), h.redis():
	case h.level > 0 || h.findLevel(true):
		h.afterLevel()
	default:
		h.columns()
		h.afterLevel()
	}
}

// findLevel looks for the level among the next elements, and takes those before it.
func (h *header) findLevel(afterTime bool) bool {
	before, at := h.parts, h.at
	if afterTime {
		at = h.skipMarks(at)
	}
	for count, words, numbers := 0, 0, 0; count < 7 && at < len(h.text); count++ {
		e := h.element(at)
		content := h.text[e.start:e.end]
		if rank, end := h.levelOf(e, count == 0 && afterTime); rank > 0 && (words == 0 || isUpper(peek(h.text, end-1))) {
			h.takeLevel(e, rank, end)
			return true
		}
		if afterTime && !e.grouped && (len(content) == 1 && numbers == 2 || peek(content, 1) == '/' && count == 0) && initialRank(content[0]) > 0 {
			h.level, h.at = initialRank(content[0]), e.start+min(2, len(content)) // Android
			if end := bytes.Index(h.text[h.at:], []byte(": ")); end > 0 && end < 64 {
				h.set(logger, runEnd(h.text, h.at, isBlank), runEnd(h.text[:h.at+end], h.at, func(c byte) bool { return c != '(' }))
				h.at += end + 1
			}
			return true
		}
		switch {
		case e.grouped:
		case !afterTime, len(content) == 0, content[0] == '"', content[0] == '{':
			count = 7
		case every(content, isDigit):
			numbers++
		case !h.p.format.leveled:
			count = 7
		case isProse(content):
			if words++; words > 2 || words == 2 && !h.delimited(e) {
				count = 7
			}
		}
		h.place(e)
		at = h.skipMarks(e.next)
	}
	h.parts, h.trace = before, nil
	return false
}

func (h *header) takeLevel(e element, rank uint8, end int) {
	h.level, h.at = rank, e.next
	switch mark := peek(h.text, end); {
	case e.grouped && !isUpper(h.text[end-1]): // a thread named "config" or "alert" before the real level
		next := h.element(h.skipMarks(e.next))
		if rank, end := h.levelOf(next, false); rank > 0 && isUpper(h.text[end-1]) {
			h.level, h.at = rank, next.next
		}
	case e.grouped || end == e.end:
	case mark == ':': // Python's "ERROR:name:message"
		h.at = end + 1
		if nameEnd := runEnd(h.text, h.at, isName); peek(h.text, nameEnd) == ':' {
			h.set(logger, h.at, nameEnd)
			h.at = nameEnd + 1
		}
	case mark == '[':
		h.at = end
	}
}

// afterLevel takes the elements between the level and the message.
func (h *header) afterLevel() {
	for range 8 {
		at := h.skipMarks(h.at)
		if h.at = at; at == len(h.text) {
			return
		}
		e := h.element(at)
		if h.skipMarks(e.next) == len(h.text) || !h.decorates(e) {
			return
		}
		h.at = e.next
	}
}

// decorates takes an element after the level if it is surely not the message.
func (h *header) decorates(e element) bool {
	content, rest := h.text[e.start:e.end], h.text[e.next:]
	named := h.parts[logger].kind != absent
	closed := e.colon || h.delimited(e)
	switch {
	case e.grouped:
		if h.level == 0 && !isNumeric(content) && !isID(content) || h.text[e.start-1] == '(' && !named || h.text[e.start-1] == '{' ||
			h.closed && !h.delimited(e) && !isID(content) && !isCaller(content) {
			return false
		}
	case len(content) == 0 || h.closed && !isCaller(content) && !h.inColumns(e):
		return false
	case isCaller(content), h.isProcess(e), h.inColumns(e):
	case named && h.parts[logger].start > 0 && h.text[h.parts[logger].start-1] != '[' || !isLoggerName(content):
		return false
	case h.level > 0 && h.isLogger(e):
		h.set(logger, e.start, e.end)
	case closed || h.level > 0 && hasPrefix(rest, "  "):
		if h.p.survey != nil {
			h.p.survey.logger(content)
		}
		if !h.p.format.namesLoggers {
			return false
		}
		h.set(logger, e.start, e.end)
	default:
		return false
	}
	h.place(e)
	h.closed = h.closed || !e.grouped && closed && !isNumeric(content) || hasPrefix(rest, " - ") && !e.grouped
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
