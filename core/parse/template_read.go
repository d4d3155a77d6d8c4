package parse

import (
	"bytes"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/logs"
)

// parseDefined reads a text line by the first of the templates that it matches.
func (p *Parser) parseDefined(r *Record, text []byte, templates []*template, needs requirement) bool {
	if len(templates) == 0 {
		return false
	}
	// The time that the line starts with may have been taken for a runtime's.
	if r.stamp != nil && r.flags&(headed|reassembled) == 0 && r.writer.stream == nil && p.parseBy(r, r.stamp, templates, needs, true) {
		return true
	}
	return p.parseBy(r, text, templates, needs, false)
}

func (p *Parser) parseBy(r *Record, text []byte, templates []*template, needs requirement, timeFirst bool) bool {
	chars := charSet{math.MaxUint64, math.MaxUint64}
	if len(templates) > 4 {
		chars = charsOf(text)
	}
	p.scanned.start = -1
	for _, t := range templates {
		if !t.needs.within(chars) || timeFirst && !t.opensWithTime() || t.from > r.Offset {
			continue
		}
		l := p.matchTemplate(r, text, t)
		if l == nil || needs >= timeAtLeast && len(l.shape.fields[timeRole]) == 0 {
			continue
		}
		if p.survey != nil {
			p.survey.matched(t)
		}
		p.adoptDefined(r, l)
		if len(t.definition.blocks) > 0 && (p.format.blocks || p.format.unsampled) {
			r.flags |= block
		} else if t.definition.file.RepeatsHeader {
			r.flags |= repeating
		}
		return true
	}
	return false
}

// matchTemplate fills the record's next layer with the fields of a text, or gives nil.
func (p *Parser) matchTemplate(r *Record, text []byte, t *template) *layer {
	if r.depth == maxLayers {
		return nil
	}
	l := &r.layers[r.depth]
	l.values = slices.Grow(l.values[:0], len(t.names))[:len(t.names)]
	if m := (matcher{template: t, parser: p, text: text, values: l.values}); !m.from(0, 0) {
		return nil
	}
	if l.text, l.usual, l.shape = text, false, p.templateShapes[t]; l.shape == nil {
		l.shape = p.newShape(t.names, t.definition)
		p.templateShapes[t] = l.shape
	}
	return l
}

func (p *Parser) adoptDefined(r *Record, l *layer) {
	r.depth++
	named, sh := r.writer.service, l.shape
	if p.survey != nil && p.scanned.start >= 0 && p.scanned.length > 0 && len(sh.fields[timeRole]) > 0 {
		p.survey.compareTimes(r, p.scanned.time, p.scanned.assumed)
	}
	p.assignRoles(r, l)
	if named != nil {
		r.Service = named
	}
	r.afterHeader, r.form, r.flags = r.Message, leveled, r.flags|headed
	if len(sh.fields[timeRole]) > 0 {
		r.form = timed
	}
	if len(sh.fields[messageRole]) > 0 && sh.definition.message == nil {
		v := l.values[sh.fields[messageRole][0].index]
		r.Message, r.afterHeader = l.text[v.start:v.end], indented(l.text, int(v.start), int(v.end))
	}
	if status := statusAt(r.fieldOf(l, statusRole), 0); len(sh.fields[levelRole]) == 0 && status > 0 {
		r.Level, r.flags = statusRank(status), r.flags&^inferred|complete
		p.textRoles |= 1 << levelRole
	}
	if extra := slices.Index(sh.paths, "extra"); extra >= 0 {
		p.adoptPairs(r, l, extra)
	}
	if form := r.form; r.flags&complete == 0 && !p.nested(r, r.Message) {
		p.inferFromMessage(r)
	} else {
		r.form = form
	}
}

// indented gives text[start:end] with the blanks before it, but for the one that sets it off from its header.
func indented(text []byte, start, end int) []byte {
	if blanks := ascii.SkipBack(text, start, ascii.IsBlank); blanks < start {
		return text[blanks+1 : end]
	}
	return text[start:end]
}

// adoptPairs makes fields of the key=value pairs that follow the standard ones of an access log.
func (p *Parser) adoptPairs(r *Record, l *layer, extra int) {
	text := r.bytesOf(l, extra)
	start := 0
	for start < len(text) && !opensPair(text[start:]) {
		start = blanksEnd(text, ascii.NextBlank(text, start))
	}
	if start == len(text) || r.depth == maxLayers {
		return
	}
	pairs := p.split(r, text[start:])
	if pairs == nil { // logfmt needs two pairs
		if pairs = &r.layers[r.depth]; !p.leaves.pairs(text[start:], 1) {
			return
		}
		pairs.shape, pairs.values = p.shapeOf(p.leaves.names), append(pairs.values[:0], p.leaves.values...)
	}
	r.depth++
	v := &l.values[extra]
	if v.end = v.start + int32(len(bytes.TrimSpace(text[:start]))); start == 0 {
		v.kind = absent
	}
	for _, c := range pairs.shape.fields[traceRole] {
		if r.Trace == nil && r.takeTrace(r.bytesOf(pairs, c.index), word) {
			pairs.values[c.index].plays = true
			p.use(traceRole, c.path)
		}
	}
}

// readBlock reads an event of several lines again as a whole, by the blocks of its format.
func (p *Parser) readBlock(r *Record) bool {
	at := slices.IndexFunc(r.layers[:r.depth], func(l layer) bool { return l.shape.definition.isText() })
	first, depth := r.layers[at], r.depth
	values, whole := slices.Clone(first.values), r.keep(first.text, r.joined)
	r.depth, p.scanned.start = at, -1
	for _, t := range first.shape.definition.blocks {
		if l := p.matchTemplate(r, whole, t); l != nil {
			before := r.Time
			r.Time, r.rest = logs.NoTime, append(r.rest, r.joined...)
			if p.adoptDefined(r, l); r.Time == logs.NoTime {
				r.Time = before
			}
			return true
		}
	}
	r.layers[at].values, r.depth = values, depth
	return false
}

// takeDefinedTime reads a time by its format's own layout or zone.
func (p *Parser) takeDefinedTime(r *Record, l *layer, c *candidate, text []byte) bool {
	d, zone := l.shape.definition, p.clock.zone
	if d.file.UTC {
		zone = time.UTC
	}
	if c.partner >= 0 {
		text, l.values[c.partner].plays = r.keep(r.bytesOf(l, c.partner), space, text), true
	}
	if d.timeLayout == "" {
		return p.takeTime(r, r.keep(text, []byte("Z")), word) || p.takeTime(r, text, word)
	}
	at, err := time.ParseInLocation(d.timeLayout, string(text), zone)
	if err != nil {
		return false
	}
	if at.Year() == 0 { // the clock knows which year, and which day if that is missing too
		layout := "Jan 2 15:04:05.999999999"
		if !d.hasDate() {
			layout = layout[len("Jan 2 "):]
		}
		return p.takeTime(r, at.AppendFormat(nil, layout), word)
	}
	if at.Year() < firstYear || at.Year() > lastYear {
		return false
	}
	if r.Time, r.assumed = at.UnixNano(), 0; at.Location() == zone && !d.file.UTC && !d.hasZone() {
		r.assumed = AssumedZone
	}
	return true
}

// timeEnd finds the end of a time in the format's own layout, or gives -1.
func (d *definition) timeEnd(text []byte, at int) int {
	if ascii.IsDigit(d.timeLayout[0]) != ascii.IsDigit(ascii.At(text, at)) {
		return -1
	}
	end := at
	for range d.timeWords {
		end = ascii.NextBlank(text, blanksEnd(text, end))
	}
	if end-at > maxTime || !d.timeMarks.within(charsOf(text[at:end])) {
		return -1
	}
	_, err := time.Parse(d.timeLayout, string(text[at:end]))
	if failure, ok := errors.AsType[*time.ParseError](err); ok && strings.HasPrefix(failure.Message, ": extra text") {
		return end - len(failure.ValueElem)
	} else if err != nil {
		return -1
	}
	return end
}

// onlyMarks keeps the characters of a layout that every time has.
func onlyMarks(c rune) rune {
	if c == '/' || c == ':' {
		return c
	}
	return -1
}

func (d *definition) hasDate() bool { return strings.Contains(d.timeLayout, "2") }

func (d *definition) hasZone() bool {
	return strings.Contains(d.timeLayout, "07") || strings.Contains(d.timeLayout, "MST")
}
