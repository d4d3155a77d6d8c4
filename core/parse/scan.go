package parse

import (
	"io"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// Span is a part of an input that starts with an event: at offset 0, at a
// Boundary, or at a Record's Offset.
type Span struct {
	Source     io.ReaderAt
	Format     *Format
	Start, End int64
	// Time is given to lines that have none, until one has. It may be logs.NoTime.
	Time int64
	// Line is the number that its first line gets.
	Line int
	// Aside, if set, is given the records that are set aside, of which only Raw, Offset and End hold.
	Aside func(r *Record, kind int)
}

// Note counts the events of one kind in a span, and places the first like Record.Line.
type Note struct {
	Count int64
	Line  int
}

func (n *Note) add(line int) {
	if n.Count++; n.Count == 1 {
		n.Line = line
	}
}

// Notes says what a scan met besides its events.
type Notes struct {
	Lines int
	// Broken lines are JSON that does not parse; Cut ones exceed MaxLine.
	Broken, Cut Note
	// Inferred events take their level from their text.
	Inferred, NoLevel, NoTime Note
	// Borrowed counts the structured records that took the time of the event before.
	Borrowed Note
	// Unsettled events give their level as a number on a scale that the file does not show.
	Unsettled Note
	Assumed   Assumption
}

// Scan visits each event of a span in order, until visit returns false.
func (p *Parser) Scan(span Span, visit func(*Record) bool) (Notes, error) {
	p.begin(span.Format)
	p.lines.reset(span.Source, span.Start, span.End, blockBytes)
	p.lines.count = span.Line
	clear(p.gathered)
	var notes Notes
	var tail ending
	open, next, isOpen, lastTime := &p.records[0], &p.records[1], false, span.Time
	for p.read(next) {
		if next.flags&cut != 0 {
			notes.Cut.add(next.Line)
		}
		if isOpen && p.format.interleaved && !open.writer.equals(&next.writer) {
			p.gather(open, &tail)
		} else if isOpen && next.flags&taken == 0 && p.join(open, next, &tail) {
			continue
		}
		if isOpen && !p.emit(open, &notes, visit) {
			return notes, nil
		}
		if next.flags&taken != 0 {
			if isOpen = false; next.form == aside && span.Aside != nil {
				span.Aside(next, next.layers[0].shape.kind)
			}
			continue
		}
		lastTime = p.fillTime(next, lastTime, &notes)
		open, next, isOpen, p.lines.pinned = next, open, true, true
		tail = ending{time: open.Time}
	}
	if isOpen && p.lines.err == nil {
		open.Unfinished = open.flags&(owned|partial) != 0 || tail.inTrace
		p.emit(open, &notes, visit)
	}
	notes.Lines = p.lines.count
	return notes, p.lines.err
}

// fillTime gives a line that states no time the last one that was stated, and returns that.
func (p *Parser) fillTime(r *Record, last int64, notes *Notes) int64 {
	switch {
	case r.Time != logs.NoTime:
		return r.Time
	case !p.format.timed:
	case last != logs.NoTime:
		if r.Time = last; r.form == structured {
			notes.Borrowed.add(r.Line)
		}
	case r.InTrace():
		r.Time = p.format.firstTime
	}
	return last
}

// finish completes an event that no more lines will join.
func (p *Parser) finish(r *Record) {
	if len(r.joined) > 0 {
		p.attach(r)
	}
	if r.Level == 0 {
		r.Level = r.defaultLevel
	}
	if len(r.Service) == 0 {
		r.Service = p.format.service
	}
}

func (p *Parser) emit(r *Record, notes *Notes, visit func(*Record) bool) bool {
	p.finish(r)
	switch {
	case r.form == broken:
		notes.Broken.add(r.Line)
	case r.flags&unsettledLevel != 0:
		notes.Unsettled.add(r.Line)
	case r.Level == 0:
		notes.NoLevel.add(r.Line)
	case r.flags&inferred != 0:
		notes.Inferred.add(r.Line)
	}
	if r.Time == logs.NoTime {
		notes.NoTime.add(r.Line)
	}
	notes.Assumed |= r.assumed
	return visit(r)
}

// read parses the next line that is not blank.
func (p *Parser) read(r *Record) bool {
	// A time alone on its line, as in Oracle's alert log, is that of the text below it.
	aloneTime, aloneOffset, aloneLine := int64(logs.NoTime), int64(0), 0
	for p.readWrapper(r) {
		if len(p.gathered) > 0 && p.wasGathered(r) {
			r.flags |= taken
			return true
		}
		if r.flags&partial != 0 {
			p.reassemble(r)
		}
		if r.flags&carried == 0 {
			return true
		}
		if len(trimLine(r.body)) > 0 {
			p.parseBody(r)
		}
		if len(trimLine(r.body)) == 0 {
			if aloneTime = logs.NoTime; r.stamp != nil && r.depth == 0 {
				aloneTime, aloneOffset, aloneLine = r.Time, r.Offset, r.Line
			}
			continue
		}
		if aloneTime != logs.NoTime && r.Time == logs.NoTime && r.form <= leveled {
			r.Time, r.Offset, r.Line, r.form = aloneTime, aloneOffset, aloneLine, timed
		}
		return true
	}
	return false
}

func (p *Parser) readWrapper(r *Record) bool {
	for {
		raw, ok := p.lines.read()
		if !ok {
			return false
		}
		var f flags
		if p.lines.cut {
			f = cut
		} else if p.lines.unescaped() {
			f = unescaped
		}
		if f == unescaped && p.readUsual(r, raw) || p.unwrapRaw(r, raw, f) {
			r.Offset, r.End, r.Line = p.lines.start, p.lines.offset(), p.lines.count-1
			return true
		}
	}
}

// unwrapRaw is unwrap for a line as it was read. It is false for one that is blank or a remark.
func (p *Parser) unwrapRaw(r *Record, raw []byte, f flags) bool {
	line := trimLine(raw)
	if len(line) == 0 || p.format.isRemark(line) {
		return false
	}
	p.unwrap(r, line, f)
	if r.flags&partial != 0 { // the blanks at its end are in the middle of the whole line
		p.unwrap(r, append([]byte(nil), withTrailingBlanks(raw, line)...), f)
	}
	return true
}

// withTrailingBlanks gives line, a part of raw, with the spaces that followed it.
func withTrailingBlanks(raw, line []byte) []byte {
	if line[0] == '{' {
		return line
	}
	rest := raw[cap(raw)-cap(line):]
	return rest[:ascii.Skip(rest, len(line), ascii.IsBlank)]
}
