package record

import "bytes"

// unprefix takes off what tools put before each line of an application:
// kubectl's and Compose's names, a time, and the header of a CRI log.
func (p *Parser) unprefix(r *Record) {
	text := r.uncoloured(r.body)
	if source, service, rest := kubectlPrefix(text); source != nil {
		r.source, r.Service, text = source, service, rest
		p.textRoles |= 1 << serviceRole
	} else if source, rest := composePrefix(text); source != nil && p.survey != nil && !p.format.compose {
		p.survey.composed++
	} else if source != nil && p.format.compose {
		r.source, r.Service, text = source, withoutReplica(source), rest
		p.textRoles |= 1 << serviceRole
	}
	r.body = text
	if len(text) < 20 || text[10] != 'T' {
		return
	}
	p.clock.Assumed = 0
	at, end := p.clock.Scan(text)
	if end == 0 || p.clock.Assumed != 0 || end < len(text) && text[end] != ' ' {
		return
	}
	r.Time, r.body = at, text[min(end+1, len(text)):]
	r.flags |= stamped
	p.textRoles |= 1 << timeRole
	if rest := r.body; len(rest) >= 8 && hasAnyPrefix(rest, "stdout ", "stderr ") && (len(rest) == 8 || rest[8] == ' ') {
		switch rest[7] {
		case 'P':
			r.flags |= partial
			fallthrough
		case 'F':
			r.body = rest[min(9, len(rest)):]
			p.adoptParts(r, rest, &parts{stream: {end: 6, kind: word}})
		}
	}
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
