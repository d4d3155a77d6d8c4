package parse

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/logs"
)

func opensObject(text []byte) bool {
	return len(text) > 2 && text[0] == '{' && (text[1] == '"' || peek(text, runEnd(text, 1, isBlank)) == '"')
}

func opensPair(text []byte) bool {
	first := peek(text, 0)
	return (isLetter(first) || first == '_' || first == '@') && peek(text, keyChars.end(text, 0)) == '='
}

// split takes a JSON or logfmt line apart into the record's next layer, which
// the caller may then adopt. It gives nil for a line that is neither.
func (p *Parser) split(r *Record, text []byte) *layer {
	if r.depth == maxLayers {
		return nil
	}
	l := &r.layers[r.depth]
	l.text = text
	if r.flags&unescaped != 0 || bytes.IndexByte(text, '\\') < 0 {
		if sh, count := p.skeletons.guess(text, l.values[:cap(l.values)]); sh != nil {
			l.shape, l.values = sh, l.values[:count]
			return l
		}
	}
	if l.shape, l.values = p.skeletons.match(text, l.values[:0]); l.shape != nil {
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
	if whole && !p.plain {
		p.skeletons.learn(text, l.values, l.shape)
	}
	return l
}

// has reports whether a field of the layer can play the role in this file.
func (p *Parser) has(l *layer, role int) bool {
	return l.shape.sure&(1<<role) != 0 || l.shape.vagueFor[role]&^p.format.ordinary != 0
}

// adopt makes the layer part of the record. Its roles replace those of a wrapper.
func (p *Parser) adopt(r *Record, l *layer) {
	r.depth++
	r.form = structured
	if l.usual = l.shape.usual.format == p.format && p.adoptUsual(r, l); !l.usual {
		p.cast(r, l)
	}
}

// cast gives each role to the best of its players whose value suits it.
func (p *Parser) cast(r *Record, l *layer) {
	r.Message = l.text // a record with no message shows its fields
	sh, values := l.shape, l.values
	if p.survey != nil {
		p.survey.structured(l)
	}
	index, tried, roles := [roleCount]int{-1, -1, -1, -1, -1, -1}, 0, 0
	for i := range sh.players {
		pl := &sh.players[i]
		v := &values[pl.index]
		if index[pl.role] >= 0 || pl.role != messageRole && pl.vague&p.format.ordinary != 0 {
			continue
		}
		if tried++; v.kind == absent || pl.role == messageRole && pl.vague != 0 && v.kind == literal {
			continue
		}
		text := l.text[v.start:v.end]
		if v.escaped {
			text = r.unescape(text)
		}
		switch {
		case pl.role == messageRole && (len(text) > 0 || sh.status < 0): // a request with an empty message has none
			r.Message = text
		case len(text) == 0:
			continue
		case pl.role == serviceRole:
			r.Service = text
		case !p.play(r, pl.role, pl.path, text, v.kind):
			continue
		}
		if index[pl.role], v.plays, roles = pl.index, true, roles+1; !pl.used {
			pl.used = true
			p.use(pl.role, pl.path)
		}
	}
	if i := index[stackRole]; i >= 0 && i+1 < len(values) && sh.paths[i+1] == sh.paths[i] { // an array of frames
		r.Stack = bytes.Join(r.AppendValues(nil, sh.paths[i]), []byte("\n"))
		for j := i; j < len(values) && sh.paths[j] == sh.paths[i]; j++ {
			values[j].plays = true
		}
	}
	if index[messageRole] < 0 {
		r.describeRequest(l)
	}
	if tried == roles {
		p.remember(r, l, index)
	}
	if sh.bytesMessage {
		r.Message = r.journalBytes(l)
	}
	if r.Level == 0 {
		r.Level = sh.implied
	}
}

// play gives the record a role's value, unless the value does not suit the role.
func (p *Parser) play(r *Record, role int, path string, text []byte, k kind) bool {
	switch role {
	case timeRole:
		var at int64
		var ok bool
		if p.clock.Assumed = 0; k == literal {
			at, ok = ParseEpoch(text)
		} else {
			at, ok = p.clock.Parse(text)
		}
		if ok {
			p.setTime(r, at, text)
		}
		return ok
	case levelRole:
		rank := p.words.headerRank(text)
		if rank == 0 {
			rank = p.scaled(path, text)
		}
		if rank > 0 {
			r.Level = rank
		}
		return rank > 0
	case serviceRole:
		r.Service = text
	case traceRole:
		if hasPrefix(text, "projects/") { // Google Cloud's projects/P/traces/ID
			text = text[bytes.LastIndexByte(text, '/')+1:]
		}
		if isNullID(text) || k == literal && !isDigit(text[0]) || len(text) > maxTraceID {
			return false
		}
		r.Trace = text
	case stackRole:
		if k == literal {
			return false
		}
		r.Stack = text
	}
	return true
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

// scaled reads a level that is no plain word.
func (p *Parser) scaled(path string, text []byte) uint8 {
	if p.survey != nil {
		p.survey.level(path, text)
	}
	for i := range p.levels {
		if known := &p.levels[i]; known.text == string(text) && known.path == path {
			return known.rank
		}
	}
	number, _ := strconv.ParseFloat(string(text), 64)
	level := ScaleAmong(path, int64(number), p.format.levelNumbers[path]).Parse(string(text))
	if len(p.levels) < maxKnownLevels {
		p.levels = append(p.levels, knownLevel{path, string(text), uint8(level.Rank())})
	}
	return uint8(level.Rank())
}

type knownLevel struct {
	path, text string
	rank       uint8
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
