package parse

import (
	"bytes"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/stack"
)

// ending describes the last lines of the open event.
type ending struct {
	time int64
	// known is set once the rest describes the event's first line, which most events never need.
	known bool
	// padding counts the blanks with which the event's header is padded, which are no indentation.
	padding  int
	indented bool
	// flush is set after a frame that has lost its indentation.
	flush bool
	// traceback is set from the first line of Python's or Node's until the exception that ends it.
	traceback bool
	// inTrace is set once the event has a line of a stack trace, and hasFrames once that is a frame.
	inTrace, hasFrames bool
	// chained is set after a line that announces one more traceback.
	chained bool
	// sinceTrace counts the lines since the last that was plainly part of a trace.
	sinceTrace int
}

func (e *ending) begin(open *Record) {
	e.known, e.sinceTrace = true, maxInsideTrace
	line := trimLine(open.afterHeader)
	if open.flags&headed != 0 && !stack.IsFrame(line) {
		e.padding = blanksEnd(line, 0)
	}
	if line = firstLine(line[e.padding:]); len(line) > 0 {
		e.follow(line)
	}
}

func (e *ending) follow(line []byte) {
	if !e.inTrace && stack.IsOrdinary(line) {
		e.indented, e.chained, e.sinceTrace = false, false, e.sinceTrace+1
		return
	}
	isFrame := stack.IsFrame(line)
	// Some exports lose the indentation: there, the line after a frame is its source.
	e.indented = ascii.IsBlank(line[0]) || isFrame || e.flush && !stack.IsHeadline(line)
	e.flush = isFrame && !ascii.IsBlank(line[0])
	e.traceback = e.traceback && e.indented || stack.OpensTraceback(line) || stack.OpensNodeCrash(line)
	e.inTrace, e.hasFrames = e.inTrace || e.traceback || isFrame || stack.OpensCrash(line), e.hasFrames || isFrame
	e.chained = ascii.HasSuffix(line, " exception occurred:") || ascii.HasSuffix(line, " following exception:")
	if e.sinceTrace++; isFrame || stack.IsPart(line) {
		e.sinceTrace = 0
	}
}

// InTrace reports whether the event's first line looks like a line of a stack trace or a crash.
func (r *Record) InTrace() bool {
	line := firstLine(trimLine(r.afterHeader))
	return len(line) > 0 && (ascii.IsBlank(line[0]) && (r.flags&headed == 0 || r.flags&repeating != 0) || mayContinueTrace(line))
}

// mayContinueTrace reports whether a line can be part of a stack trace, whatever came before it.
func mayContinueTrace(line []byte) bool {
	return !stack.IsOrdinary(line) && (stack.IsPart(line) || stack.IsCall(line) || ascii.At(line, 0) == '}')
}

func continuesObject(line []byte) bool {
	return ascii.IsBlank(line[0]) || line[0] == '"' || line[0] == '}' || line[0] == ']'
}

// closeInTime reports whether a line came soon enough after another to be from the same write.
// A time in whole seconds, as syslog's is, may differ by one.
func closeInTime(before, after int64) bool {
	gap := max(after-before, before-after)
	return before == logs.NoTime || after == logs.NoTime || gap < int64(TraceGap) || gap <= int64(time.Second) && after%int64(time.Second) == 0
}

// join adds a line to the open event if it belongs there.
func (p *Parser) join(open, next *Record, tail *ending) bool {
	if open.flags&next.flags&repeating != 0 && next.Time == tail.time && joinUnderHeader(open, next) {
		return true
	}
	if next.form > leveled && (differ(open.Service, next.Service) || !closeInTime(tail.time, next.Time)) {
		return false
	}
	if next.form > leveled && !tail.known && (isRoutine(next) || next.flags&complete != 0 || !mayRepeatLogger(next) && next.isOrdinary() && open.isOrdinary()) {
		return false
	}
	if open.flags&block != 0 && next.form == leveled && (next.flags&block == 0 && next.Time == logs.NoTime || next.flags&block != 0 && len(open.joined) == 0) {
		next.form = bare // the block's second line could also be its first
	}
	if next.form == leveled && p.format.multiline && (next.Time == logs.NoTime || p.format.headed) && open.writer.equals(&next.writer) && p.joinSecondLine(open, next) {
		return true
	}
	if next.form == broken || len(open.joined) > maxJoined || len(open.rest) > maxWritten || !open.writer.equals(&next.writer) {
		return false
	}
	if !tail.known {
		tail.begin(open)
	}
	line, joins := next.body, false
	switch {
	case next.form == bare:
		joins = p.continues(open, next, tail)
	case next.form == leveled && p.format.headed && next.Time == logs.NoTime && open.form == timed:
		joins = len(open.joined) > 0 && next.Level > 0 && !tail.inTrace && open.Level >= next.Level // a label in a report of many lines
	default:
		line = withoutSharedStart(open, next, tail.padding)
		joins = p.continuesTrace(open, next, line, tail)
	}
	if !joins {
		return false
	}
	if len(line) > 0 {
		open.joined = append(append(open.joined, '\n'), line...)
		tail.follow(line)
	} else {
		tail.sinceTrace++
	}
	if open.extend(next); next.Time != logs.NoTime {
		tail.time = next.Time
	}
	return true
}

// isRoutine turns most lines away cheaply: they state a mild level and do not start as a line of a trace would.
func isRoutine(r *Record) bool {
	first := ascii.At(r.afterHeader, 0)
	return r.Level > 0 && r.Level < warnRank && r.flags&inferred == 0 && first > ' ' && first != 'T' && first != 'g' && first != '['
}

// extend notes that another line is part of the event.
func (r *Record) extend(next *Record) {
	r.End = max(r.End, next.End)
	if next.form != bare || len(next.Raw) != len(next.body) { // otherwise it is whole among the joined lines
		r.rest = append(append(append(append(r.rest, next.Raw...), '\n'), next.rest...), '\n')
	}
}

// continues decides for a line that has no header of its own.
func (p *Parser) continues(open, next *Record, tail *ending) bool {
	line, soon, text := next.body, closeInTime(tail.time, next.Time) || p.stampedTogether(open, next), open.flags&owned != 0
	switch {
	case stack.IsFrame(line), open.form == broken && continuesObject(line), open.flags&block != 0:
		return true
	case open.flags&complete != 0:
		return false
	case ascii.IsBlank(line[0]):
		return text
	case tail.traceback && tail.indented:
		return true
	case open.form == bare && len(open.joined) == 0 && ascii.HasSuffix(open.body, ":") && stack.OpensCrash(open.body): // "Unhandled exception:"
		return text && soon
	case stack.OpensCrash(line):
		return text && soon && continuesWithCrash(open, line, tail)
	case stack.IsWarning(line), open.Level > 0 && open.Level < warnRank && !tail.inTrace && stack.TellsOfCrash(line):
		return false
	case stack.OpensTraceback(line):
		return text && soon && (tail.chained || tail.inTrace && open.form == timed || announcesTraceback(open, tail))
	case next.Time == logs.NoTime && p.format.multiline && text && (open.form == timed || open.flags&stamped != 0 || tail.inTrace),
		open.form == timed && soon && (p.format.headed || tail.inTrace && tail.sinceTrace < maxInsideTrace):
		return true
	case stack.Continues(line):
		return text || ascii.HasPrefix(line, "Caused by")
	case stack.IsCall(line), line[0] == '}':
		return tail.inTrace
	case line[0] == '#': // the JVM's report of its own crash
		return tail.inTrace && ascii.At(open.body, 0) == '#' && tail.sinceTrace < maxInsideTrace
	default:
		return text && soon && stack.IsHeadline(line) && announcesException(open, tail)
	}
}

// stampedTogether goes by the runtime's time of the open event, which is later than
// the program's own if its output was buffered.
func (p *Parser) stampedTogether(open, next *Record) bool {
	stamp := open.stamp
	if stamp == nil && open.depth > 0 && open.layers[0].shape.runtime {
		stamp = open.fieldOf(&open.layers[0], timeRole)
	}
	at, length := p.clock.Scan(stamp)
	return length > 0 && closeInTime(at, next.Time)
}

// continuesWithCrash lets an error be followed by the panic or exception that it reports, and
// one crash tell itself in two lines. Any other crash is an event, so that it cannot be overlooked.
func continuesWithCrash(open *Record, line []byte, tail *ending) bool {
	if tail.inTrace {
		return !tail.hasFrames && open.flags&headed == 0 && !bytes.HasPrefix(open.afterHeader, line[:min(len(line), 4)])
	}
	return open.Level >= errorRank && (ascii.HasAnyPrefix(line, "panic: ", "Exception in thread ") || stack.IsHeadline(line))
}

// announcesTraceback is false for a mild line, behind which an uncaught exception must not hide.
func announcesTraceback(open *Record, tail *ending) bool {
	return !tail.inTrace && (open.Level >= warnRank || open.Level == 0 && open.flags&headed != 0)
}

func announcesException(open *Record, tail *ending) bool {
	return !tail.inTrace && open.Level >= warnRank && !stack.IsHeadline(open.Message)
}

// joinSecondLine reads java.util.logging's two lines: the time, class and
// method, then the level and the message.
func (p *Parser) joinSecondLine(open, next *Record) bool {
	class, method, _ := bytes.Cut(open.Message, space)
	// A class with no package is taken for one only after a date that opens with the month's name.
	isClass := bytes.IndexByte(class, '.') >= 0 || ascii.IsUpper(ascii.At(open.body, 0)) && open.Service == nil && len(method) > 0
	if open.form != timed || open.Level != 0 && open.flags&inferred == 0 || len(open.joined) > 0 || !isClass || bytes.IndexByte(method, ' ') >= 0 {
		return false
	}
	open.Level, open.Message = next.Level, open.keep(next.Message)
	open.extend(next)
	open.flags &^= inferred
	p.textRoles |= 1 << levelRole
	return true
}

// attach puts the joined lines after the message, or after the stack where the
// record has fields.
func (p *Parser) attach(r *Record) {
	if r.form == broken && p.parseSpreadObject(r) || r.flags&block != 0 && p.readBlock(r) {
		return
	}
	target := &r.Message
	if r.form == structured {
		target = &r.Stack
	}
	start := len(r.scratch)
	r.scratch = append(append(r.scratch, trimLine(*target)...), r.joined...)
	if *target = r.scratch[start:]; len(*target) == len(r.joined) {
		if *target = (*target)[1:]; len(r.Message) == 0 || target == &r.Message {
			*target = (*target)[blanksEnd(*target, 0):]
		}
	}
	if r.Level == 0 && r.form != broken && stack.HasFrame(r.joined) {
		r.Level = errorRank
		r.flags |= inferred
	}
}

// parseSpreadObject reads a JSON record that is spread over lines, as OpenSearch writes one with a stack trace.
func (p *Parser) parseSpreadObject(r *Record) bool {
	r.flags &^= unescaped
	l := p.split(r, slices.Concat(r.body, bytes.ReplaceAll(r.joined, newline, space)))
	if l == nil {
		return false
	}
	before := r.Time
	r.Time, r.rest = logs.NoTime, append(r.rest, l.text...)
	if p.parse(r, l.text, l); r.Time == logs.NoTime {
		r.Time = before
	}
	return true
}

// isOrdinary is asked of a line twice: beside the one before it, and beside the one after.
func (r *Record) isOrdinary() bool {
	if r.flags&ordinary == 0 && stack.IsOrdinary(r.afterHeader) {
		r.flags |= ordinary
	}
	return r.flags&ordinary != 0
}
