package parse

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// shape is the fields of a line, and those among them that can play each role.
type shape struct {
	paths []string
	// fields holds the candidates for each role, best first.
	fields [roleCount][]candidate
	// definition is the format that the line follows, if it is a known one.
	definition *definition
	// carrier is set when the message may be a whole line with a header of its own.
	carrier bool
	// runtime is set for a container runtime's wrapper, which has a record for
	// each line of an event. tag is the index of its mark for a split line, or -1.
	runtime bool
	tag     int
	// bytesMessage is set when journald wrote the message as an array of bytes.
	bytesMessage bool
	// kind is above 0 for a record that is set aside.
	kind  int
	usual usual
}

// candidate is a field that can play a role.
type candidate struct {
	index int
	path  string
	rank  uint16
	vague bool
	// repeated is set when the field is an array.
	repeated bool
	// partner is the index of the field that holds the rest of a time, or -1.
	partner int
	// unit is that of a duration, where the field's name or its format tells.
	unit time.Duration
	used bool
}

// shapeOf gives the shape for the NUL-terminated paths of a structured line.
func (p *Parser) shapeOf(names []byte) *shape {
	if sh := p.shapes[string(names)]; sh != nil {
		return sh
	}
	if p.shapeBytes += len(names) + shapeBytes; p.shapeBytes > maxShapeBytes {
		p.forgetShapes()
	}
	key := string(names)
	paths := strings.Split(key, "\x00")
	paths = paths[:len(paths)-1]
	for i, path := range paths {
		paths[i] = strings.TrimPrefix(path, "_source.") // a search hit
	}
	known := len(p.newPaths)
	sh := p.newShape(paths, p.formats.forRecord(paths))
	sh.recogniseWrapper()
	if sh.kind = p.kindOf(paths); sh.kind > 0 { // its fields are those of no event
		for _, path := range p.newPaths[known:] {
			delete(p.paths, path)
		}
		p.newPaths = p.newPaths[:known]
	}
	p.shapes[key] = sh
	return sh
}

func (p *Parser) forgetShapes() {
	clear(p.shapes)
	clear(p.templateShapes)
	p.skeletons, p.shapeBytes = skeletons{}, 0
}

func (p *Parser) newShape(paths []string, d *definition) *shape {
	sh := &shape{paths: paths, definition: d, tag: -1}
	for i, path := range paths {
		if i > 0 && paths[i-1] == path {
			continue
		}
		p.notePath(path)
		a := p.aptitude(path)
		if d == nil && a.rank == (aptitude{}).rank {
			continue
		}
		for role := range roleCount {
			c := candidate{index: i, path: path, rank: a.rank[role], vague: a.vague&(1<<role) != 0, partner: -1}
			if named, listed := d.fieldFor(role); listed && p.profile[roles[role].name] == "" {
				if c.rank, c.vague = 0, false; named == path {
					c.rank = 1
				}
			}
			if c.vague && d.isText() { // its author chose the names
				c.rank = 0
			}
			if c.rank > 0 && !slices.ContainsFunc(sh.fields[role], func(o candidate) bool { return o.path == path }) {
				c.repeated = i+1 < len(paths) && paths[i+1] == path
				sh.fields[role] = append(sh.fields[role], c)
			}
		}
	}
	for role := range roleCount {
		slices.SortStableFunc(sh.fields[role], func(a, b candidate) int { return cmp.Compare(a.rank, b.rank) })
	}
	sh.refine()
	return sh
}

// refine settles what a field means by the company it keeps.
func (sh *shape) refine() {
	for i := range sh.fields[timeRole] {
		c := &sh.fields[timeRole][i]
		c.partner = partnerOf(sh.paths, c.index)
	}
	for i := range sh.fields[durationRole] {
		c := &sh.fields[durationRole][i]
		if c.unit, _ = DurationUnit(c.path); sh.definition != nil && sh.definition.unit > 0 {
			c.unit = sh.definition.unit
		}
	}
	if len(sh.fields[messageRole]) == 0 && len(sh.fields[targetRole]) > 0 { // an access log's host is the one that was asked for
		sh.fields[instanceRole] = slices.DeleteFunc(sh.fields[instanceRole], func(c candidate) bool { return c.path == "host" })
	}
}

// aptitude is aptitudeOf with the profile's say. A field that the profile names is the only
// one for its role; one that a cluster's mapping suggests is merely the first.
func (p *Parser) aptitude(path string) aptitude {
	a, known := p.aptitudes[path]
	if known {
		return a
	}
	a = aptitudeOf(path)
	for role := range roleCount {
		switch named := p.profile[roles[role].name]; {
		case named == path, named == "" && p.preferred[roles[role].name] == path && path != "":
			a.rank[role], a.vague = 1, a.vague&^(1<<role)
		case named != "":
			a.rank[role] = 0
		case a.rank[role] > 0:
			a.rank[role]++
		}
	}
	if len(p.aptitudes) < maxPaths {
		p.aptitudes[strings.Clone(path)] = a
	}
	return a
}

// aptitudeOfKey is aptitude for a key in the text of a line.
func (p *Parser) aptitudeOfKey(key []byte) aptitude {
	if a, known := p.aptitudes[string(key)]; known {
		return a
	}
	return p.aptitude(string(key))
}

func (p *Parser) notePath(path string) {
	if !p.paths[path] && len(p.paths) < maxPaths {
		path = strings.Clone(path)
		p.paths[path], p.newPaths = true, append(p.newPaths, path)
	}
}

// recogniseWrapper marks the records that hold a line of another program.
func (sh *shape) recogniseWrapper() {
	if len(sh.fields[messageRole]) == 0 {
		return
	}
	message := sh.fields[messageRole][0]
	sh.tag = max(slices.Index(sh.paths, "_p"), slices.Index(sh.paths, "logtag"))
	sh.carrier = Carries(message.path)
	sh.runtime = slices.Contains(sh.paths, "stream") && !sh.hasSure(levelRole) && (message.path == "log" || sh.tag >= 0) ||
		message.path == "MESSAGE" && slices.Contains(sh.paths, "_STREAM_ID")
	sh.bytesMessage = message.path == "MESSAGE" && message.repeated
}

// hasSure reports whether a field that is not vague can play the role.
func (sh *shape) hasSure(role role) bool {
	return slices.ContainsFunc(sh.fields[role], func(c candidate) bool { return !c.vague })
}
