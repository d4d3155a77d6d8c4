package parse

import (
	"bytes"
	"io"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// history is what Boundary knows of the last lines of one writer.
type history struct {
	// lines counts the whole lines in a row, and sinceTrace those since one that may be part of a trace.
	lines, sinceTrace int
	time              int64
	indented, split   bool
	// cleared is set once the writer has started an event after the candidate.
	cleared bool
}

// Boundary finds an offset after from at which an event starts whatever came
// before, and gives -1 if there is none before limit. Scanning the spans between
// boundaries one by one gives the same events as scanning them all at once.
func (p *Parser) Boundary(src io.ReaderAt, format *Format, from, limit int64) (int64, error) {
	p.begin(format)
	start := from
	if format.interleaved { // an event that began this much earlier may still go on
		start = max(0, from-maxInterruption)
	}
	p.lines.reset(src, start, limit, 2<<10)
	if p.lines.read(); p.lines.offset() == limit { // the rest of a line
		return -1, nil
	}
	p.lines.end = limit + maxInterruption + MaxLine + 1 // enough to see all of any line that starts in time
	candidate, writers := int64(-1), map[string]*history{}
	for r := &p.records[0]; p.readWrapper(r) && (r.Offset < limit || candidate >= 0); {
		if candidate >= 0 && r.Offset > candidate+maxInterruption {
			break
		}
		key := string(bytes.Join([][]byte{r.writer.instance, r.writer.service, r.writer.stream}, newline))
		if writers[key] == nil {
			writers[key] = &history{time: logs.NoTime}
		}
		h := writers[key]
		starts, blank := p.startsEvent(r, h)
		switch {
		case blank:
		case candidate < 0 && starts && r.Offset > from:
			if candidate = r.Offset; !format.interleaved {
				return candidate, p.lines.err
			}
			for _, other := range writers {
				other.cleared = other == h
			}
		case candidate >= 0 && !h.cleared && !starts: // where writers interleave, each must go on with an event of its own
			candidate = -1
		default:
			h.cleared = true
		}
	}
	return candidate, p.lines.err
}

// startsEvent reports whether join refuses the line after any lines that end as the
// history says, and the line needs no time from them. It adds the line to the history.
func (p *Parser) startsEvent(r *Record, h *history) (starts, blank bool) {
	// A line that follows a split one is its end, and the forerunner of a writer's first line is unknown.
	wasSplit := h.split
	if h.split = r.flags&partial != 0; h.split || wasSplit {
		h.lines, h.sinceTrace = 0, 0
		return false, false
	}
	if r.form == aside {
		return true, false
	}
	if r.flags&carried != 0 {
		if p.parseBody(r); len(r.body) == 0 {
			return false, true
		}
	}
	afterHeader := trimLine(r.afterHeader)
	inTrace := mayContinueTrace(afterHeader) || mayContinueTrace(afterHeader[blanksEnd(afterHeader, 0):]) || r.flags&headed != 0 && hidesTrace(afterHeader) || isTabbed(r)
	near := h.sinceTrace <= maxInsideTrace
	var mayJoin bool
	switch {
	case r.flags&repeating != 0 && (r.Time == h.time || h.time == logs.NoTime):
		mayJoin = true
	case r.form == bare:
		mayJoin = p.format.headed || p.format.blocks || h.indented || continuesObject(r.body) || inTrace || near
	case r.form == leveled && (r.Time == logs.NoTime && p.format.multiline || p.format.headed || p.format.blocks):
		mayJoin = true
	default:
		mayJoin = r.form != broken && (inTrace || near) && closeInTime(h.time, r.Time)
	}
	starts = h.lines >= 2 && !mayJoin && (!p.format.timed || r.Time != logs.NoTime)
	if h.lines, h.sinceTrace, h.time, h.indented = h.lines+1, h.sinceTrace+1, r.Time, ascii.IsBlank(ascii.At(r.body, 0)); inTrace {
		h.sinceTrace = 0
	}
	return starts, false
}

// hidesTrace reports whether a line of a trace follows a logger or a label that withoutSharedStart may take off.
func hidesTrace(afterHeader []byte) bool {
	afterHeader = afterHeader[blanksEnd(afterHeader, 0):]
	for _, rest := range [...][]byte{afterHeader, afterHeader[min(len(afterHeader), ascii.NextBlank(afterHeader, 0)+1):]} {
		if end := groupEnd(rest, 0); mayContinueTrace(rest) || end > 0 && mayContinueTrace(rest[min(len(rest), end+2):]) {
			return true
		}
	}
	return false
}
