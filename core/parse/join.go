package parse

import (
	"bytes"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// ending describes the last line of the open event.
type ending struct {
	time     int64
	indented bool
	// traceback is set from the first line of Python's or Node's until the exception that ends it.
	traceback bool
	// inTrace is set once the event has a line of a stack trace.
	inTrace bool
}

func (e *ending) follow(line []byte) {
	e.indented = isBlank(line[0])
	e.traceback = e.traceback && e.indented || opensTraceback(line) || opensNodeCrash(line)
	e.inTrace = e.inTrace || e.traceback || isFrame(line) || opensCrash(line)
}

// startsEvent reports whether join refuses the line after any event, and the
// line needs no time from one.
func (p *Parser) startsEvent(r *Record, afterIndented bool) bool {
	return (!p.format.timed || r.Time != logs.NoTime) && !p.mayJoin(r, afterIndented)
}

// mayJoin is false for a line that join refuses after any event.
func (p *Parser) mayJoin(r *Record, afterIndented bool) bool {
	if r.form != bare {
		return r.form == leveled && p.format.multiline && r.Time == logs.NoTime
	}
	return p.format.headed || afterIndented || continuesObject(r.body) || mayContinueTrace(r.body)
}

// join adds a line to the open event if it belongs there.
func (p *Parser) join(open, next *Record, tail *ending) bool {
	if next.form > leveled || len(open.joined) > maxJoined || !bytes.Equal(open.source, next.source) {
		return false
	}
	if next.form == leveled {
		return p.format.multiline && next.Time == logs.NoTime && p.joinSecondLine(open, next)
	}
	if !p.continues(open, next, tail) {
		return false
	}
	open.joined, open.End = append(append(open.joined, '\n'), next.body...), next.End
	if tail.follow(next.body); next.Time != logs.NoTime {
		tail.time = next.Time
	}
	return true
}

func (p *Parser) continues(open, next *Record, tail *ending) bool {
	line := next.body
	prompt := next.Time == logs.NoTime || tail.time == logs.NoTime || next.Time-tail.time < sameWrite
	text := open.flags&owned != 0
	switch {
	case isFrame(line), open.form == broken && continuesObject(line):
		return true
	case open.flags&complete != 0:
		return false
	case isBlank(line[0]):
		return text
	case tail.traceback && tail.indented:
		return true
	case opensCrash(line): // like an uncaught traceback, it must not hide behind a mild level
		return text && prompt && open.Level >= errorRank && !tail.inTrace
	case isPythonWarning(line):
		return false
	case opensTraceback(line):
		return text && prompt && (tail.inTrace || open.Level >= warnRank || open.Level == 0 && open.form == timed)
	case next.Time == logs.NoTime && p.format.multiline && text && (open.form == timed || open.flags&stamped != 0 || p.format.headed && tail.inTrace),
		p.format.headed && open.form == timed && prompt:
		return true
	case continuesTrace(line):
		return text || hasPrefix(line, "Caused by")
	case isCall(line), line[0] == '}':
		return tail.inTrace
	default:
		return text && prompt && !tail.inTrace && open.Level >= warnRank && !isHeadline(open.Message) && isHeadline(line)
	}
}

// joinSecondLine reads java.util.logging's two lines: the time, class and
// method, then the level and the message.
func (p *Parser) joinSecondLine(open, next *Record) bool {
	class, method, _ := bytes.Cut(open.Message, []byte(" "))
	// A class with no package is taken for one only after a date that opens with the month's name.
	isClass := bytes.IndexByte(class, '.') >= 0 || isUpper(open.body[0]) && open.Service == nil && len(method) > 0
	if open.form != timed || open.Level != 0 && open.flags&inferred == 0 || len(open.joined) > 0 || !isClass || bytes.IndexByte(method, ' ') >= 0 {
		return false
	}
	open.Level, open.Message, open.End = next.Level, open.keep(next.Message), next.End
	open.flags &^= inferred
	p.textRoles |= 1 << levelRole
	return true
}

// attach puts the joined lines after the message, or after the stack where the
// record has fields.
func (p *Parser) attach(r *Record) {
	if r.form == broken && p.mend(r) {
		return
	}
	target := &r.Message
	if r.form == structured {
		target = &r.Stack
	}
	start := len(r.scratch)
	r.scratch = append(append(r.scratch, *target...), r.joined...)
	if *target = r.scratch[start:]; len(*target) == len(r.joined) {
		*target = bytes.TrimLeft(*target, "\n \t")
	}
	if r.Level == 0 && r.form != broken && hasTrace(r.joined) {
		r.Level = errorRank
		r.flags |= inferred
	}
}

// mend reads a JSON record that is spread over lines, as OpenSearch writes one with a stack trace.
func (p *Parser) mend(r *Record) bool {
	r.flags &^= unescaped
	l := p.split(r, slices.Concat(r.body, bytes.ReplaceAll(r.joined, []byte("\n"), []byte(" "))))
	if l == nil {
		return false
	}
	before := r.Time
	r.Time = logs.NoTime
	if p.parse(r, l.text, l); r.Time == logs.NoTime {
		r.Time = before
	}
	return true
}

func continuesObject(line []byte) bool {
	return isBlank(line[0]) || line[0] == '"' || line[0] == '}' || line[0] == ']'
}
