package parse

import (
	"bytes"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/stack"
)

// continuesTrace decides for a line with a header or a record of its own, which only a stack trace can tie to another.
func (p *Parser) continuesTrace(open, next *Record, line []byte, tail *ending) bool {
	near := tail.inTrace && tail.sinceTrace < maxInsideTrace
	if !near && !mayContinueTrace(line) && !isTabbed(next) || !closeInTime(tail.time, next.Time) || open.flags&complete != 0 || open.form == broken ||
		next.Error != nil || next.Stack != nil || bytes.IndexByte(line, '\n') >= 0 {
		return false
	}
	// A shipper leaves a line without a header as it is, and a logger gives each line the same header.
	plain := next.flags&headed == 0 && (next.Level == 0 || next.flags&inferred != 0)
	joins := false
	switch {
	case len(line) == 0:
		joins = near
	case stack.IsFrame(line):
		joins = open.Stack == nil
	case isTabbed(next), string(line) == "Stack trace:" && open.Level >= warnRank:
		joins = true
	case ascii.IsBlank(line[0]), tail.traceback && tail.indented, stack.Continues(line), stack.IsCall(line), line[0] == '}':
		joins = near || tail.inTrace && stack.Continues(line)
	case stack.OpensTraceback(line):
		joins = tail.chained || announcesTraceback(open, tail) || repeatsHeader(open, next)
	case stack.OpensCrash(line) && !stack.IsHeadline(line):
		joins = plain && continuesWithCrash(open, line, tail)
	case stack.IsHeadline(line) && !tail.inTrace:
		joins = announcesException(open, tail) && open.Stack == nil && (plain || p.frameFollows(next))
	case near && tail.hasFrames && open.flags&headed != 0: // the rest of an exception's message
		joins = plain || repeatsHeader(open, next)
	}
	return joins && sameOrigin(open, next)
}

// joinUnderHeader adds a line whose format repeats the header of an event, if it has that of the open one.
func joinUnderHeader(open, next *Record) bool {
	header := next.repeatedHeader()
	if header == nil || !bytes.Equal(header, open.repeatedHeader()) || !open.writer.equals(&next.writer) || len(open.joined) > maxJoined || len(open.rest) > maxWritten {
		return false
	}
	if line := trimLine(next.afterHeader); len(line) > 0 {
		open.joined = append(append(open.joined, '\n'), line...)
	}
	open.extend(next)
	return true
}

// repeatedHeader gives what stands before the message, or nil if its time is so coarse that two events may share it.
func (r *Record) repeatedHeader() []byte {
	const microseconds = 6
	l := &r.layers[slices.IndexFunc(r.layers[:r.depth], func(l layer) bool { return l.shape.definition.isText() })]
	at := r.fieldOf(l, timeRole)
	if fraction := bytes.LastIndexAny(at, ".,") + 1; fraction == 0 || digitsEnd(at, fraction)-fraction < microseconds {
		return nil
	}
	return bytes.TrimSpace(bytes.TrimSuffix(l.text, r.fieldOf(l, messageRole)))
}

// isTabbed knows a line that a program began with a tab, and to which syslog gave a header of its own.
func isTabbed(r *Record) bool {
	if r.flags&headed == 0 {
		return false
	}
	_, tabbed := afterSyslogTab(r.Message)
	return tabbed
}

// repeatsHeader knows a logger that puts an event's own time before each of its lines, but its request only before the first.
func repeatsHeader(open, next *Record) bool {
	return next.flags&headed != 0 && next.Time == open.Time && next.Time%1e9 != 0 && open.Level >= warnRank &&
		open.Trace != nil && (next.Trace == nil || next.flags&traceInText != 0)
}

// frameFollows looks for a frame in the line after next, without parsing it.
func (p *Parser) frameFollows(next *Record) bool {
	line := p.upcoming
	if !p.format.unsampled {
		var ahead [maxHeadline]byte
		n, _ := p.lines.src.ReadAt(ahead[:], next.End) // also beyond the span, so that an event reads the same alone
		line = ahead[:n]
		for len(line) > 0 && len(trimLine(firstLine(line))) == 0 {
			_, line, _ = bytes.Cut(line, newline)
		}
		line = firstLine(line)
	}
	return bytes.Contains(line, []byte("\tat ")) || bytes.Contains(line, []byte(`\tat `)) || bytes.Contains(line, []byte("  at ")) || bytes.Contains(line, []byte("#011at "))
}

// sameOrigin reports whether nothing tells the writers of two lines apart.
func sameOrigin(open, next *Record) bool {
	if next.flags&(headed|inferred) == headed && next.Level > 0 && open.flags&inferred == 0 && next.Level != open.Level {
		return false
	}
	return !differ(open.Service, next.Service) && (next.flags&traceInText != 0 || !differ(open.Trace, next.Trace)) && !differ(open.statedInstance(), next.statedInstance()) &&
		!differ(open.field(streamRole), next.field(streamRole)) && !differ(open.named("pid"), next.named("pid"))
}

func differ(a, b []byte) bool { return a != nil && b != nil && !bytes.Equal(a, b) }

// mayRepeatLogger reports whether what a line says may start with a part of its header.
func mayRepeatLogger(r *Record) bool {
	first := ascii.At(r.afterHeader, 0)
	return r.flags&headed != 0 && (first == '[' || first == '(' || ascii.IsLower(first))
}

// withoutSharedStart gives what a line says after its header, and after the logger and the
// label of the open event where the header was not seen to include them.
func withoutSharedStart(open, next *Record, padding int) []byte {
	line := trimLine(next.afterHeader)
	if next.flags&headed == 0 {
		return line
	}
	line = line[min(padding, blanksEnd(line, 0)):]
	strip := func(start []byte) {
		if rest, found := bytes.CutPrefix(line, start); found && len(start) > 0 && (len(rest) == 0 || rest[0] == ' ') {
			line = rest[min(1, len(rest)):]
		}
	}
	if mayRepeatLogger(next) {
		strip(open.named("logger"))
		if end := groupEnd(line, 0); end > 0 && bytes.Contains(open.body, line[:end+1]) {
			strip(line[:end+1])
		}
	}
	return line
}
