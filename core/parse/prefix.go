package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// prefixKind is a way to name the writer before each line that only the habit of a file can tell from a message.
type prefixKind uint8

const (
	noPrefix      prefixKind = iota
	composePrefix            // "web-1  | "
	sternPrefix              // "[NAMESPACE ]POD CONTAINER "
	logcliPrefix             // `TIME {app="web"} `
	prefixKinds
)

// stripPrefixes takes off what tools put before each line of an application:
// the name of its container, a time, and the header of a CRI log.
func (p *Parser) stripPrefixes(r *Record) {
	line := r.respaced(r.uncoloured(r.body))
	r.body = line
	var found parts
	if p.stripWriter(r); r.writer.instance != nil {
		start := int32(cap(line) - cap(r.writer.instance))
		found[pod] = value{start: start, end: start + int32(len(r.writer.instance)), kind: word}
	}
	if p.stripTime(r) && ascii.HasAnyPrefix(r.body, "stdout ", "stderr ") && ascii.NextBlank(r.body, 7) == 8 && (r.body[7] == 'F' || r.body[7] == 'P') {
		if r.body[7] == 'P' {
			r.flags |= partial
		}
		at := int32(len(line) - len(r.body))
		found[stream], r.writer.stream, r.body = value{start: at, end: at + 6, kind: word}, r.body[:6], r.body[min(9, len(r.body)):]
	} else if r.flags&stamped != 0 && ascii.At(r.body, 0) == '{' {
		p.stripLabels(r)
	}
	if r.Service = r.writer.service; r.Service != nil {
		p.textRoles |= 1 << serviceRole
	}
	if found[pod].kind != absent || found[stream].kind != absent {
		p.adoptParts(r, line, &found)
	}
}

// stripWriter takes off the name that kubectl, Compose or stern gives a line's writer.
func (p *Parser) stripWriter(r *Record) {
	line := r.body
	if w, rest := kubectlName(line); w.instance != nil {
		r.writer, r.body = w, rest
		return
	}
	var w writer
	var rest []byte
	switch p.format.prefix {
	case composePrefix:
		w, rest = composeName(line)
	case sternPrefix:
		w, rest = sternName(line)
	default:
		if p.survey != nil {
			p.survey.prefix(line)
		}
	}
	if w.instance != nil {
		r.writer, r.body = w, rest
	}
}

// respaced undoes what a web page or a chat does to the spaces of a pasted line.
// A no-break space far into the line is the message's own.
func (r *Record) respaced(line []byte) []byte {
	const noBreak, headerBytes = "\u00a0", 40
	if head := line[:min(len(line), headerBytes)]; bytes.IndexByte(head, noBreak[0]) < 0 || !bytes.Contains(head, []byte(noBreak)) {
		return line
	}
	return r.keep(bytes.ReplaceAll(line, []byte(noBreak), space))
}

// stripTime takes off an RFC 3339 time with its zone.
func (p *Parser) stripTime(r *Record) bool {
	text := r.body
	if len(text) < 20 || text[10] != 'T' {
		return false
	}
	p.clock.Assumed = 0
	at, end := p.clock.Scan(text)
	if end == 0 || p.clock.Assumed != 0 || end < len(text) && text[end] != ' ' {
		return false
	}
	r.Time, r.body, r.stamp = at, text[min(end+1, len(text)):], text
	r.flags |= stamped
	p.textRoles |= 1 << timeRole
	return true
}

// stripLabels takes off the labels that Loki's logcli puts after the time: `{app="web", pod="web-1"} `.
func (p *Parser) stripLabels(r *Record) {
	end := bytes.Index(r.body, []byte(`"} `)) + 1
	if ascii.HasPrefix(r.body, "{} ") && p.format.prefix == logcliPrefix {
		r.body = r.body[blanksEnd(r.body, 2):]
		return
	} else if ascii.HasPrefix(r.body, "{} ") && p.survey != nil {
		p.survey.prefixes[logcliPrefix]++
	}
	if end == 0 || !opensPair(r.body[1:]) || r.depth == maxLayers {
		return
	}
	l := &r.layers[r.depth]
	if l.text, l.usual = r.keep(bytes.ReplaceAll(r.body[1:end], []byte(`", `), []byte(`" `))), false; !p.leaves.pairs(l.text, 1) {
		return
	}
	l.shape, l.values = p.shapeOf(p.leaves.names), append(l.values[:0], p.leaves.values...)
	r.depth++
	r.writer.service, r.body = r.fieldOf(l, serviceRole), r.body[blanksEnd(r.body, end+1):]
	r.defaultLevel = p.words.rank(r.fieldOf(l, levelRole))
}

// kubectlName reads "[pod/NAME/CONTAINER] ".
func kubectlName(text []byte) (w writer, rest []byte) {
	if !ascii.HasPrefix(text, "[pod/") {
		return writer{}, nil
	}
	end := ascii.NextBlank(text, 0)
	name, container, found := bytes.Cut(text[len("[pod/"):max(len("[pod/"), end-1)], []byte("/"))
	if text[end-1] != ']' || !found {
		return writer{}, nil
	}
	return writer{instance: name, service: container}, text[min(end+1, len(text)):]
}

// composeName reads "web-1  | ".
func composeName(text []byte) (w writer, rest []byte) {
	end := nameChars.end(text, 0)
	bar := blanksEnd(text, end)
	if !ascii.IsLower(ascii.At(text, 0)) || bar == end || ascii.At(text, bar) != '|' || bar+1 < len(text) && text[bar+1] != ' ' {
		return writer{}, nil
	}
	return writer{instance: text[:end], service: withoutReplica(text[:end])}, text[min(bar+2, len(text)):]
}

// sternName reads "POD CONTAINER ", which may follow a namespace. The pod must be named as a replica is.
func sternName(text []byte) (w writer, rest []byte) {
	if ascii.HasAnyPrefix(text, "+ ", "- ") { // "+ POD › CONTAINER" is stern's own notice, and no part of the container's events
		if end := bytes.Index(text, []byte(" › ")); end > 2 {
			return writer{instance: text[bytes.LastIndexByte(text[:end], ' ')+1 : end]}, text
		}
	}
	isLabel := func(c byte) bool { return ascii.IsLower(c) || ascii.IsDigit(c) || c == '-' }
	for start, tries := 0, 0; tries < 2 && ascii.IsLower(ascii.At(text, start)); tries++ {
		end := ascii.Skip(text, start, isLabel)
		if ascii.At(text, end) != ' ' {
			break
		}
		name, last := text[start:end], ascii.Skip(text, end+1, isLabel)
		generated := len(withoutReplica(name)) < len(name) || ascii.At(name, len(name)-6) == '-' && ascii.All(name[len(name)-5:], isPodChar)
		if generated && ascii.IsLower(ascii.At(text, end+1)) && (last == len(text) || text[last] == ' ') {
			return writer{instance: name, service: text[end+1 : last]}, text[min(last+1, len(text)):]
		}
		start = end + 1
	}
	return writer{}, nil
}
