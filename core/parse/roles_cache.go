package parse

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// usual remembers which values of a shape played the roles when the best field
// of each did, so that the next line need not go through the candidates again.
type usual struct {
	// format is the one for which this holds; nil before the first such line.
	format *Format
	// index is -1 for a role with no field.
	index [eagerRoles]int
	// vagueService is set when the field for the service may hold a logger instead.
	vagueService bool
	// levels holds values of the level's field that were seen.
	levels levelCache
}

// levelCache finds a short spelling without a branch that depends on which it is.
type levelCache [32]struct {
	word uint64
	rank uint8
}

// locate gives the word 0 for a value that is too long, or too near the end of its memory.
func (*levelCache) locate(value []byte) (slot int, word uint64) {
	if len(value) > 7 || cap(value) < 8 {
		return 0, 0
	}
	word = binary.LittleEndian.Uint64(value[:8])&(1<<(8*uint(len(value)))-1) | uint64(len(value))<<56
	return int(word * 0x9E3779B97F4A7C15 >> 59), word
}

// adoptUsual is adopt for a line in which the best field of each role has an
// ordinary value. If it gives up, it has done nothing that adopt would not do.
func (p *Parser) adoptUsual(r *Record, l *layer) bool {
	u, text, values := &l.shape.usual, l.text, l.values
	if i := u.index[levelRole]; i >= 0 {
		v := &values[i]
		slot, word := u.levels.locate(text[v.start:v.end])
		rank := u.levels[slot].rank
		if word == 0 || u.levels[slot].word != word {
			if rank = p.words.rank(text[v.start:v.end]); rank == 0 {
				return false
			}
		}
		r.Level, r.flags = rank, r.flags&^(unsettledLevel|inferred)
	}
	if i := u.index[serviceRole]; i >= 0 {
		v := &values[i]
		if !v.ordinary() || u.vagueService && namesCode(text[v.start:v.end]) {
			return false
		}
		r.Service = text[v.start:v.end]
	}
	if i := u.index[traceRole]; i >= 0 {
		v := &values[i]
		if id := text[v.start:v.end]; v.kind != literal && v.ordinary() && len(id) > len("undefined") && len(id) < 55 && id[0] != 'p' && id[0] != 'R' && !mayBeNull(id) {
			r.Trace = id
		} else if !v.ordinary() || !r.takeTrace(id, v.kind) {
			return false
		}
	}
	if v := &values[u.index[messageRole]]; v.kind == absent || v.kind == literal || v.start == v.end {
		return false
	} else if r.Message = text[v.start:v.end]; v.escaped {
		r.Message = r.unescape(r.Message)
	}
	if i := u.index[timeRole]; i >= 0 {
		v := &values[i]
		if v.kind == quoted && !v.escaped && r.Time == logs.NoTime {
			p.clock.Assumed = 0
			at, ok := p.clock.Parse(text[v.start:v.end])
			if !ok {
				return false
			}
			r.Time, r.assumed = at, p.clock.Assumed
		} else if v.kind == absent || v.escaped || !p.takeTime(r, text[v.start:v.end], v.kind) {
			return false
		}
	}
	i := u.index[errorRole]
	return i < 0 || values[i].kind != absent && r.takeError(r.bytesOf(l, i), values[i].kind)
}

// mayBeNull is true when the first eight bytes could each be "0" or "-". It has
// no branch on a single byte, which for a random id would be hard to predict.
func mayBeNull(id []byte) bool {
	return binary.LittleEndian.Uint64(id)&^(lowBits*('0'^'-')) == lowBits*('0'&'-')
}

func (v *value) ordinary() bool { return v.kind != absent && !v.escaped && v.start < v.end }

// remember makes the fields of a line that adopt has just read the usual ones.
func (p *Parser) remember(r *Record, l *layer, index [eagerRoles]int) {
	u := &l.shape.usual
	if p.plain || p.survey != nil || index[messageRole] < 0 || index[stackRole] >= 0 || l.shape.bytesMessage || l.shape.definition != nil && (l.shape.definition.level > 0 || l.shape.definition.readsTime() || len(l.shape.definition.levels) > 0) {
		return
	}
	if u.format != p.format {
		u.format, u.index, u.levels = p.format, index, levelCache{}
		u.vagueService = slices.ContainsFunc(l.shape.fields[serviceRole], func(c candidate) bool { return c.vague && c.index == index[serviceRole] })
	}
	if i := index[levelRole]; i >= 0 {
		slot, word := u.levels.locate(l.text[l.values[i].start:l.values[i].end])
		u.levels[slot].word, u.levels[slot].rank = word, r.Level
	}
}

// readUsual is read for the line that fills most large files: a JSON record of
// a known shape, with no escapes and nothing around it. For any other line it
// gives up and consumes nothing.
func (p *Parser) readUsual(r *Record) bool {
	in, l := &p.lines, &r.layers[0]
	rest := in.buf[in.at:]
	end := bytes.IndexByte(rest, '\n')
	start := in.offset()
	if end <= 0 || end > MaxLine || rest[0] != '{' || in.backslash < start+int64(end) || in.replay || !p.format.json || p.format.interleaved {
		return false
	}
	line := rest[:end]
	if line[end-1] == '\r' {
		line = line[:end-1]
	}
	sh, count := p.skeletons.predict(line, l.values[:cap(l.values)])
	if sh == nil || sh.usual.format != p.format || sh.runtime {
		return false
	}
	r.reset(p, line)
	if l.shape, l.text, l.values, l.usual = sh, line, l.values[:count], true; !p.adoptUsual(r, l) {
		return false
	}
	r.depth, r.form, r.flags, r.afterHeader = 1, structured, unescaped, r.Message
	r.Offset, r.End, r.Line = start, start+int64(end)+1, in.count
	in.at, in.count = in.at+end+1, in.count+1
	if p.needsMessageRead(r, l) {
		p.readMessage(r, l)
	}
	return true
}
