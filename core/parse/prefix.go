package parse

import "bytes"

// unprefix takes off what tools put before each line of an application:
// kubectl's and Compose's names, a time, and the header of a CRI log.
func (p *Parser) unprefix(r *Record) {
	line := r.respaced(r.uncoloured(r.body))
	r.body = line
	var found [2]value
	if source, service, rest := kubectlPrefix(line); source != nil {
		r.source, r.Service, r.body = source, service, rest
		found[0] = value{start: int32(len("[pod/")), end: int32(len("[pod/") + max(0, len(source)-len(service)-1)), kind: word}
	} else if source, rest := composePrefix(line); source != nil && p.format.compose {
		r.source, r.Service, r.body = source, withoutReplica(source), rest
		found[0] = value{end: int32(len(source)), kind: word}
	} else if source != nil && p.survey != nil {
		p.survey.composed++
	}
	if p.unstamp(r) && hasAnyPrefix(r.body, "stdout ", "stderr ") && tokenEnd(r.body, 7) == 8 && (r.body[7] == 'F' || r.body[7] == 'P') {
		if r.body[7] == 'P' {
			r.flags |= partial
		}
		at := int32(len(line) - len(r.body))
		found[1], r.body = value{start: at, end: at + 6, kind: word}, r.body[min(9, len(r.body)):]
	}
	if r.source != nil {
		p.textRoles |= 1 << serviceRole
	}
	if found != [2]value{} {
		p.adoptParts(r, line, &parts{pod: found[0], stream: found[1]})
	}
}

// respaced undoes what a web page or a chat does to the spaces of a pasted line.
// A no-break space far into the line is the message's own.
func (r *Record) respaced(line []byte) []byte {
	const noBreak, headerBytes = "\u00a0", 40
	if head := line[:min(len(line), headerBytes)]; bytes.IndexByte(head, noBreak[0]) < 0 || !bytes.Contains(head, []byte(noBreak)) {
		return line
	}
	return r.keep(bytes.ReplaceAll(line, []byte(noBreak), []byte(" ")))
}

// unstamp takes off an RFC 3339 time with its zone.
func (p *Parser) unstamp(r *Record) bool {
	text := r.body
	if len(text) < 20 || text[10] != 'T' {
		return false
	}
	p.clock.Assumed = 0
	at, end := p.clock.Scan(text)
	if end == 0 || p.clock.Assumed != 0 || end < len(text) && text[end] != ' ' {
		return false
	}
	r.Time, r.body = at, text[min(end+1, len(text)):]
	r.flags |= stamped
	p.textRoles |= 1 << timeRole
	return true
}

// kubectlPrefix reads "[pod/NAME/CONTAINER] ".
func kubectlPrefix(text []byte) (source, container, rest []byte) {
	if !hasPrefix(text, "[pod/") {
		return nil, nil, nil
	}
	end := tokenEnd(text, 0)
	if text[end-1] != ']' {
		return nil, nil, nil
	}
	source = text[5 : end-1]
	return source, source[bytes.LastIndexByte(source, '/')+1:], text[min(end+1, len(text)):]
}

// composePrefix reads "web-1  | ".
func composePrefix(text []byte) (source, rest []byte) {
	if !isLower(peek(text, 0)) {
		return nil, nil
	}
	end := runEnd(text, 0, isName)
	bar := runEnd(text, end, isBlank)
	if bar == end || peek(text, bar) != '|' || bar+1 < len(text) && text[bar+1] != ' ' {
		return nil, nil
	}
	return text[:end], text[min(bar+2, len(text)):]
}

func withoutReplica(name []byte) []byte {
	if at := bytes.LastIndexAny(name, "-_"); at > 0 && every(name[at+1:], isDigit) {
		return name[:at]
	}
	return name
}
