package parse

import (
	"bytes"
	"slices"
)

// gather joins to an event the lines that continue it beyond those of other
// containers. The scan passes over them when it gets there.
func (p *Parser) gather(open *Record, tail *ending) {
	for more := &p.records[2]; len(open.source) > 0 && p.nextOf(open, more) && p.join(open, more, tail); {
		p.gathered = append(p.gathered, more.Offset)
	}
}

// nextOf parses the next line from the event's source, if it follows closely and is whole.
func (p *Parser) nextOf(open, more *Record) bool {
	ahead := p.lines.peek(open.End, 2*maxInterruption)
	for at := 0; ; {
		found := bytes.Index(ahead[at:], open.source)
		if found < 0 {
			return false
		}
		start, length := bytes.LastIndexByte(ahead[:at+found], '\n')+1, bytes.IndexByte(ahead[at+found:], '\n')+1
		if length == 0 && len(ahead) < 2*maxInterruption {
			length = len(ahead) - at - found
		}
		if start >= maxInterruption || length == 0 {
			return false
		}
		at += found + length
		line := tidy(ahead[start:at])
		if len(line) == 0 {
			continue
		}
		if p.unwrap(more, line, 0); !bytes.Equal(more.source, open.source) {
			continue
		} else if more.flags&partial != 0 || more.flags&carried == 0 {
			return false
		}
		if p.parseBody(more); len(more.body) > 0 {
			more.Offset, more.End = open.End+int64(start), open.End+int64(at)
			return true
		}
	}
}

// wasGathered reports whether an earlier event has taken the line, and forgets it.
func (p *Parser) wasGathered(r *Record) bool {
	taken := slices.Contains(p.gathered, r.Offset)
	p.gathered = slices.DeleteFunc(p.gathered, func(offset int64) bool { return offset < r.End })
	return taken
}
