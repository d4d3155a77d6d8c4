package parse

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/stack"
)

func opensObject(text []byte) bool {
	return len(text) > 2 && text[0] == '{' && (text[1] == '"' || ascii.At(text, blanksEnd(text, 1)) == '"')
}

func opensPair(text []byte) bool {
	first := ascii.At(text, 0)
	return (ascii.IsLetter(first) || first == '_' || first == '@') && ascii.At(text, keyChars.end(text, 0)) == '='
}

// split takes a JSON or logfmt line apart into the record's next layer, which
// the caller may then adopt. It gives nil for a line that is neither.
func (p *Parser) split(r *Record, text []byte) *layer {
	if r.depth == maxLayers {
		return nil
	}
	l := &r.layers[r.depth]
	l.text, l.usual = text, false
	resting := p.patience.rest > 0
	if resting {
		p.patience.rest--
	} else if p.skeletons.fill(l, r.flags&unescaped != 0) {
		p.patience.hit()
		return l
	}
	var whole bool
	switch {
	case text[0] != '{':
		whole = p.leaves.logfmt(text)
	case r.flags&cut == 0:
		whole = p.leaves.json(text)
	default: // most likely cut within its longest string; keep what stands before
		l.text = slices.Concat(bytes.TrimRight(text, `\`), []byte(`"}`))
		p.leaves.json(l.text)
	}
	if len(p.leaves.values) == 0 || !whole && (r.flags&cut == 0 || text[0] != '{') {
		return nil
	}
	l.shape, l.values = p.shapeOf(p.leaves.names), append(l.values[:0], p.leaves.values...)
	if whole && !p.plain && !resting {
		p.patience.miss()
		p.skeletons.learn(text, l.values, l.shape)
	}
	return l
}

// counts reports whether a candidate can play its role in this file.
func (p *Parser) counts(c *candidate) bool {
	return !c.vague || p.format.trustsVague || slices.Contains(p.format.vagueFields, c.path)
}

// has reports whether a field of the layer can play the role in this file.
func (p *Parser) has(l *layer, role role) bool {
	for i := range l.shape.fields[role] {
		if p.counts(&l.shape.fields[role][i]) {
			return true
		}
	}
	return false
}

// adopt makes the layer part of the record. Its roles replace those of a wrapper.
func (p *Parser) adopt(r *Record, l *layer) {
	r.depth++
	r.form = structured
	if l.usual = l.shape.usual.format == p.format && p.adoptUsual(r, l); !l.usual {
		p.assignRoles(r, l)
	}
	r.afterHeader = r.Message
}

// assignRoles gives each role that is read from every line to the best field whose value suits it.
func (p *Parser) assignRoles(r *Record, l *layer) {
	r.Message = nil
	if p.survey != nil {
		p.survey.structured(r, l)
	}
	var index [eagerRoles]int
	firstChoices := true
	for role := range eagerRoles {
		index[role] = -1
		for i := range l.shape.fields[role] {
			c := &l.shape.fields[role][i]
			if role != messageRole && !p.counts(c) || role == errorRole && l.values[c.index].plays {
				continue
			}
			if !p.assign(r, l, role, c) {
				firstChoices = false
				continue
			}
			firstChoices = firstChoices && !c.repeated && c.partner < 0
			if index[role], l.values[c.index].plays = c.index, true; !c.used {
				c.used = true
				p.use(role, c.path)
			}
			break
		}
	}
	if d := l.shape.definition; d != nil && d.message != nil {
		r.Message = d.message.expand(r, l)
	} else if index[messageRole] < 0 {
		r.Message = l.text // a record with no message shows its fields, unless they tell of a request
		r.describeRequest(l)
	} else if firstChoices {
		p.remember(l, index)
	}
	if l.shape.bytesMessage {
		r.Message = r.journalBytes(l)
	}
	if d := l.shape.definition; d != nil && index[levelRole] < 0 && d.level > 0 {
		r.Level = d.level
	}
}

// assign gives the record a field's value for a role, unless the value does not suit the role.
func (p *Parser) assign(r *Record, l *layer, role role, c *candidate) bool {
	k := l.values[c.index].kind
	if k == absent {
		return false
	}
	text := r.bytesOf(l, c.index)
	if c.repeated && (role == stackRole || role == messageRole && !l.shape.bytesMessage) {
		text = r.joinArray(l, c.index)
	}
	switch {
	case role == messageRole:
		if c.vague && k == literal || len(text) == 0 && len(l.shape.fields[statusRole]) > 0 { // a request with an empty message has none
			return false
		}
		r.Message = text
		return true
	case len(text) == 0:
		return false
	case role == timeRole:
		return p.assignTime(r, l, c, text)
	case role == levelRole:
		for i := c.index + 1; i < len(l.values) && l.shape.paths[i] == c.path && p.words.rank(text) == 0; i++ { // a list of tags
			text = r.bytesOf(l, i)
		}
		return p.takeLevel(r, l.shape.definition, c.path, text)
	case role == serviceRole:
		if c.vague && namesCode(text) {
			return false
		}
		r.Service = text
		return true
	case role == traceRole:
		return r.takeTrace(text, k)
	case role == stackRole:
		if k == literal || c.path == "exception" && bytes.IndexByte(text, '\n') < 0 { // that is a cause
			return false
		}
		r.Stack = text
		return true
	default:
		return r.takeError(text, k)
	}
}

// namesCode knows a logger or a source file, which is no service: "app.db", "src/cart.go:7", "app::db".
func namesCode(name []byte) bool { return bytes.ContainsAny(name, "./:") }

// joinArray gives the elements of an array as lines.
func (r *Record) joinArray(l *layer, first int) []byte {
	var lines [][]byte
	for i := first; i < len(l.values) && l.shape.paths[i] == l.shape.paths[first]; i++ {
		lines, l.values[i].plays = append(lines, r.bytesOf(l, i)), true
	}
	return bytes.Join(lines, newline)
}

func (p *Parser) assignTime(r *Record, l *layer, c *candidate, text []byte) bool {
	if d := l.shape.definition; d != nil && d.readsTime() {
		return p.takeDefinedTime(r, l, c, text)
	}
	if seen := &p.scanned; l.shape.definition.isText() && c.partner < 0 && seen.start == int(l.values[c.index].start) && seen.length == len(text) {
		p.clock.Assumed = seen.assumed
		p.setTime(r, seen.time, text)
		return true
	}
	if c.partner >= 0 && p.takeSplitTime(r, text, r.bytesOf(l, c.partner)) {
		l.values[c.partner].plays = true
		return true
	}
	return p.takeTime(r, text, l.values[c.index].kind)
}

func (p *Parser) takeTime(r *Record, text []byte, k kind) bool {
	var at int64
	var ok bool
	if p.clock.Assumed = 0; k == literal {
		at, ok = Epoch(text)
	} else {
		at, ok = p.clock.Parse(text)
	}
	if ok {
		p.setTime(r, at, text)
	}
	return ok
}

// setTime prefers the application's time to a wrapper's, if it leaves nothing to assume.
func (p *Parser) setTime(r *Record, at int64, text []byte) {
	if r.Time == logs.NoTime || p.clock.Assumed == 0 {
		r.Time, r.assumed = at, p.clock.Assumed
		if p.survey != nil {
			p.survey.times = append(p.survey.times, bytes.Clone(text))
		}
	}
}

// takeError takes a cause, unless the message already tells it. A stack trace in it becomes the stack.
func (r *Record) takeError(text []byte, k kind) bool {
	if k == literal || isPlaceholder(text) {
		return false
	}
	if first, rest, more := bytes.Cut(text, newline); more && r.Stack == nil && stack.HasFrame(rest) {
		if r.Stack = text; stack.IsHeadline(first) || stack.OpensTraceback(first) {
			return true
		}
		text, r.Stack = first, rest
	}
	if !bytes.Contains(r.Message, text) {
		r.Error = text
	}
	return true
}

// isPlaceholder knows what libraries write where they have no value.
func isPlaceholder(text []byte) bool {
	if len(text) > len("undefined") {
		return false
	}
	for _, word := range [...]string{"", "-", "null", "<null>", "(null)", "nil", "<nil>", "none", "n/a", "unknown", "undefined", "false", "true"} {
		if ascii.EqualFold(text, word) {
			return true
		}
	}
	return false
}

// journalBytes decodes a message that journald wrote as numbers because it holds
// control characters, usually colours.
func (r *Record) journalBytes(l *layer) []byte {
	r.flags &^= unescaped
	start := len(r.scratch)
	for i, path := range l.shape.paths {
		if v := &l.values[i]; path == "MESSAGE" {
			v.plays = true
			if c, err := strconv.ParseUint(string(l.text[v.start:v.end]), 10, 8); err == nil {
				r.scratch = append(r.scratch, byte(c))
			} else {
				r.scratch = append(r.scratch, l.text[v.start:v.end]...)
			}
		}
	}
	return r.uncoloured(r.scratch[start:])
}
