package parse

import (
	"encoding/binary"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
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
}

// readUsual is unwrapRaw for a JSON record that has no escapes and the structure of an earlier one.
func (p *Parser) readUsual(r *Record, line []byte) bool {
	if len(line) < 2 || line[0] != '{' || line[len(line)-1] != '}' || !p.unwrapped || p.patience.rest > 0 {
		return false
	}
	l := &r.layers[0]
	sh, count := p.skeletons.predict(line, l.values[:cap(l.values)])
	if sh == nil || sh.runtime || sh.kind > 0 {
		p.unwrapped = sh == nil || !sh.runtime
		return false
	}
	p.patience.hit()
	r.reset(p, line)
	l.shape, l.text, l.values, r.flags = sh, line, l.values[:count], unescaped
	p.adopt(r, l)
	p.readMessage(r, l)
	return true
}

// adoptUsual is adopt for a line in which the best field of each role has an
// ordinary value. If it gives up, it has done nothing that adopt would not do.
func (p *Parser) adoptUsual(r *Record, l *layer) bool {
	u, text, values := &l.shape.usual, l.text, l.values
	if i := u.index[levelRole]; i >= 0 {
		v := &values[i]
		if !v.ordinary() || !p.takeLevel(r, l.shape.definition, l.shape.paths[i], text[v.start:v.end]) {
			return false
		}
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
	return binary.LittleEndian.Uint64(id)&^(ascii.Ones*('0'^'-')) == ascii.Ones*('0'&'-')
}

func (v *value) ordinary() bool { return v.kind != absent && !v.escaped && v.start < v.end }

// remember makes the fields of a line that adopt has just read the usual ones.
func (p *Parser) remember(l *layer, index [eagerRoles]int) {
	u := &l.shape.usual
	if p.plain || p.survey != nil || index[messageRole] < 0 || index[stackRole] >= 0 || l.shape.bytesMessage || l.shape.definition != nil && (l.shape.definition.level > 0 || l.shape.definition.readsTime()) {
		return
	}
	if u.format != p.format {
		u.format, u.index = p.format, index
		u.vagueService = slices.ContainsFunc(l.shape.fields[serviceRole], func(c candidate) bool { return c.vague && c.index == index[serviceRole] })
	}
}
