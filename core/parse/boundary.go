package parse

import "io"

// Boundary finds an offset after from at which an event starts whatever came
// before, and gives -1 if there is none before limit. Scanning the spans between
// boundaries one by one gives the same events as scanning them all at once.
func (p *Parser) Boundary(src io.ReaderAt, format *Format, from, limit int64) (int64, error) {
	p.begin(format)
	p.lines.reset(src, from, limit, 2<<10)
	if p.lines.read(); p.lines.offset() == limit { // the rest of a line
		return -1, nil
	}
	p.lines.end = limit + maxInterruption + MaxLine + 1 // enough to see all of any line that starts in time
	// A line that follows a split one may be its end, and the first line's forerunner is unknown.
	r, whole, indented := &p.records[0], 0, false
	// Where sources interleave, a candidate stands once each has gone on with an event of its own.
	candidate, started := int64(-1), map[string]bool{}
	for p.readWrapper(r) && (r.Offset < limit || candidate >= 0) {
		if candidate >= 0 && r.Offset > candidate+maxInterruption {
			break
		}
		if r.flags&partial != 0 {
			whole = 0
			continue
		}
		if r.flags&carried != 0 {
			if p.parseBody(r); len(r.body) == 0 {
				continue
			}
		}
		if candidate < 0 && whole >= 2 && p.startsEvent(r, indented) {
			if candidate = r.Offset; !format.interleaved {
				break
			}
			clear(started)
		}
		if candidate >= 0 && !started[string(r.source)] {
			if started[string(r.source)] = true; r.source != nil && p.mayJoin(r, true) {
				candidate = -1
			}
		}
		whole, indented = whole+1, isBlank(r.body[0])
	}
	return candidate, p.lines.err
}
