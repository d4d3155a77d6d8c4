package parse

import (
	"bytes"
)

// writer tells apart those whose lines interleave in one input. It is empty where nothing does.
type writer struct{ instance, service, stream []byte }

func (w *writer) equals(other *writer) bool {
	return bytes.Equal(w.instance, other.instance) && bytes.Equal(w.service, other.service) && bytes.Equal(w.stream, other.stream)
}

// mark is a text that each of the writer's lines has.
func (w *writer) mark() []byte {
	switch {
	case len(w.instance) > 0:
		return w.instance
	case len(w.service) > 0:
		return w.service
	default:
		return w.stream
	}
}

// gather joins to an event the lines that continue it beyond those of other
// writers. The scan passes over them when it gets there.
func (p *Parser) gather(open *Record, tail *ending) {
	if open.form == structured && open.Level < warnRank && !tail.inTrace && !open.InTrace() {
		return
	}
	for more := &p.records[2]; p.nextOf(open, more) && more.flags&partial == 0; {
		if more.flags&carried != 0 {
			p.parseBody(more)
		}
		if len(more.body) == 0 || !p.join(open, more, tail) {
			return
		}
		p.gathered[more.Offset] = true
	}
}

// nextOf unwraps the next line of the event's writer that is not blank, if it follows closely.
func (p *Parser) nextOf(open, more *Record) bool {
	ahead, mark := p.lines.peek(open.End, maxInterruption+maxFragment), open.writer.mark()
	for at := 0; len(mark) > 0; {
		found := bytes.Index(ahead[at:], mark)
		if found < 0 {
			return false
		}
		start, length := bytes.LastIndexByte(ahead[:at+found], '\n')+1, bytes.IndexByte(ahead[at+found:], '\n')+1
		if length == 0 && len(ahead) < maxInterruption+maxFragment {
			length = len(ahead) - at - found
		}
		if start >= maxInterruption || length == 0 {
			return false
		}
		at += found + length
		if !p.unwrapRaw(more, bytes.TrimSuffix(ahead[start:at], newline), 0) || !more.writer.equals(&open.writer) {
			continue
		}
		if more.Offset, more.End = open.End+int64(start), open.End+int64(at); len(trimLine(more.body)) > 0 || open.flags&partial != 0 {
			return true
		}
	}
	return false
}

// wasGathered reports whether an earlier event has taken the line, and forgets it.
func (p *Parser) wasGathered(r *Record) bool {
	taken := p.gathered[r.Offset]
	delete(p.gathered, r.Offset)
	return taken
}

// reassemble appends the rest of a line that the runtime split. Lines of the
// container's other stream may stand between the fragments.
func (p *Parser) reassemble(r *Record) {
	p.fragments = append(p.fragments[:0], r.body...)
	for more, ahead := &p.records[2], false; ; {
		if !ahead {
			if !p.readWrapper(more) {
				break
			}
			if ahead = more.flags&stamped == 0 || !more.writer.equals(&r.writer); ahead {
				p.lines.unread()
			}
		}
		if ahead {
			if !p.nextOf(r, more) || more.flags&stamped == 0 {
				break
			}
			p.gathered[more.Offset] = true
		}
		if r.End = more.End; len(p.fragments)+len(more.body) > MaxLine {
			r.flags |= cut
		} else if len(r.rest) < maxWritten {
			r.rest = append(append(r.rest, more.Raw...), '\n')
		}
		p.fragments = append(p.fragments, more.body[:min(len(more.body), max(0, MaxLine-len(p.fragments)))]...)
		if more.flags&partial == 0 {
			break
		}
	}
	r.body = r.keep(p.fragments)
	r.flags = r.flags&^unescaped | reassembled
}
