package parse

import "bytes"

// findLevel looks for the level among the next elements, and takes those before it.
func (h *header) findLevel(afterTime bool) bool {
	before, at := h.parts, h.at
	if afterTime {
		if at = h.skipMarks(at); peek(h.text, at) == ':' {
			at++
		}
	}
	for count, words, numbers := 0, 0, 0; count < 7 && at < len(h.text); count++ {
		e := h.element(at)
		content := h.text[e.start:e.end]
		if rank, end := h.levelOf(e, count == 0 && afterTime); rank > 0 && (words == 0 || isUpper(peek(h.text, end-1))) {
			h.takeLevel(e, rank, end)
			return true
		}
		if afterTime && !e.grouped && len(content) > 0 && h.initial(e, count == 0, numbers == 2) {
			return true
		}
		switch {
		case e.grouped:
		case !afterTime, len(content) == 0, content[0] == '"', content[0] == '{':
			count = 7
		case every(content, isDigit):
			numbers++
		case !h.p.format.leveled:
			count = 7
		case isProse(content):
			if words++; words > 2 || words == 2 && !h.delimited(e) {
				count = 7
			}
		}
		h.place(e)
		at = h.skipMarks(e.next)
	}
	h.parts, h.trace, h.spilled = before, nil, false
	return false
}

// initial takes a level of one letter, where what surrounds it shows that it is one.
func (h *header) initial(e element, first, afterTwoNumbers bool) bool {
	letter, rest := h.text[e.start], h.text[e.start+1:]
	rank := initialRank(letter)
	switch {
	case first && hasPrefix(rest, " | ") && capnslogRank(letter) > 0: // etcd
		rank, h.at = capnslogRank(letter), e.start+1
	case rank == 0:
	case first && hasPrefix(rest, "! "): // Telegraf
		h.at = e.start + 2
	case first && hasPrefix(rest, " ") && hasPrefix(rest[runEnd(rest, runEnd(rest, 1, isUpper), isBlank):], "["): // MongoDB
		h.at = runEnd(h.text, e.start+2, isUpper)
		h.set(logger, e.start+2, h.at)
	case first && hasPrefix(rest, "/"), afterTwoNumbers && e.end == e.start+1: // Android
		h.at = min(e.start+2, e.end)
		if end := bytes.Index(h.text[h.at:], []byte(": ")); end > 0 && end < 64 {
			h.set(logger, runEnd(h.text, h.at, isBlank), runEnd(h.text[:h.at+end], h.at, func(c byte) bool { return c != '(' }))
			h.at += end + 1
		}
	default:
		rank = 0
	}
	h.level = rank
	return rank > 0
}

func (h *header) takeLevel(e element, rank uint8, end int) {
	h.level, h.at = rank, e.next
	switch mark := peek(h.text, end); {
	case e.grouped && !isUpper(h.text[end-1]): // a thread named "config" or "alert" before the real level
		next := h.element(h.skipMarks(e.next))
		if rank, end := h.levelOf(next, false); rank > 0 && isUpper(h.text[end-1]) {
			h.level, h.at = rank, next.next
		}
	case e.grouped || end == e.end:
	case mark == ':': // Python's "ERROR:name:message"
		h.at = end + 1
		if nameEnd := runEnd(h.text, h.at, isName); peek(h.text, nameEnd) == ':' {
			h.set(logger, h.at, nameEnd)
			h.at = nameEnd + 1
		}
	case mark == '[':
		h.at = end
	}
}

// levelOf reads an element as a level, and gives the end of the level's word.
// Other than in capitals, a level must be set off from the prose around it.
func (h *header) levelOf(e element, expected bool) (rank uint8, end int) {
	text := h.text[:e.end]
	if end = runEnd(text, e.start, isAlnum); e.grouped && peek(text, end) == '_' { // Apache's "[proxy_http:error]"
		if module := nameChars.end(text, end); peek(text, module) == ':' {
			end = module
		}
	}
	name, mark := text[e.start:end], peek(text, end)
	rank = h.p.words.headerRank(name)
	if rank == 0 && (mark == ':' && e.grouped || mark == '.' && e.colon) { // "[core:error]", "production.ERROR:"
		if name = text[end+1:]; e.grouped || isUpper(peek(name, 1)) {
			return h.p.words.rank(bytes.TrimRight(name, "12345678")), e.end
		}
	}
	if rank == 0 && e.grouped && isUpper(peek(text, e.end-1)) { // "[Server thread/WARN]"
		if slash := bytes.LastIndexByte(text[e.start:], '/'); slash > 0 {
			return h.p.words.rank(text[e.start+slash+1:]), e.end
		}
	}
	if rank == 0 {
		return 0, 0
	}
	common := h.p.words.rank(name) > 0
	capitals := !isLower(name[1])
	switch {
	case end < e.end && capitals && (mark == '/' || mark == '[' || mark == ':' || mark == ' ') && (common || mark == '['):
	case end < e.end:
		return 0, 0
	case e.grouped && h.text[e.start-1] != '(', capitals && (common || len(name) > 3 && !e.colon && name[0] != 'S' && name[0] != 'C'):
	case (e.colon || h.delimited(e) || hasPrefix(h.text[e.next:], "  ")) && string(name) != "System" && name[0]|0x20 != 'c', capitals && (e.colon || hasPrefix(h.text[e.next:], " [")):
	case expected && (string(name) == "info" || string(name) == "debug" || string(name) == "warn"):
	default:
		return 0, 0
	}
	return rank, end
}
