package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
)

// findLevel looks for the level among the next elements, and takes those before it.
func (h *header) findLevel(afterTime bool) bool {
	before, at := h.parts, h.at
	if afterTime {
		if at = h.skipMarks(at); ascii.At(h.text, at) == ':' {
			at++
		}
	}
	for count, words, numbers := 0, 0, 0; count < 7 && at < len(h.text); count++ {
		e := h.element(at)
		content := h.text[e.start:e.end]
		if rank, end := h.levelOf(e, count == 0 && afterTime); rank > 0 && (words == 0 || ascii.IsUpper(ascii.At(h.text, end-1))) && (string(content) != "ALERT" || count == 0 || !e.colon) {
			h.takeLevel(e, rank, end)
			return true
		}
		if afterTime && !e.grouped && len(content) > 0 && h.initial(e, count == 0, numbers >= 2) {
			return true
		}
		switch {
		case e.grouped:
		case !afterTime, len(content) == 0, content[0] == '"', content[0] == '{':
			count = 7
		case ascii.All(content, ascii.IsDigit):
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
	h.parts, h.trace, h.overflowed = before, nil, false
	return false
}

// initial takes a level of one letter, where what surrounds it shows that it is one.
func (h *header) initial(e element, first, afterTwoNumbers bool) bool {
	letter, rest := h.text[e.start], h.text[e.start+1:]
	rank := initialRank(letter)
	switch {
	case first && ascii.HasPrefix(rest, " | ") && capnslogRank(letter) > 0: // etcd
		rank, h.at = capnslogRank(letter), e.start+1
	case rank == 0:
	case first && ascii.HasPrefix(rest, " ") && ascii.IsLower(ascii.At(rest, 1)) && h.element(e.next+1).colon && ascii.At(h.text, h.at) == ']': // "[time] I name: "
		h.at = e.next
	case first && ascii.HasPrefix(rest, "! "): // Telegraf
		h.at = e.start + 2
	case first && ascii.HasPrefix(rest, " ") && ascii.HasPrefix(rest[ascii.Skip(rest, ascii.Skip(rest, 1, ascii.IsUpper), ascii.IsBlank):], "["): // MongoDB
		h.at = ascii.Skip(h.text, e.start+2, ascii.IsUpper)
		h.set(logger, e.start+2, h.at)
	case first && ascii.HasPrefix(rest, "/"), afterTwoNumbers && e.end == e.start+1: // Android
		h.at = min(e.start+2, e.end)
		if end := bytes.Index(h.text[h.at:], []byte(": ")); end > 0 && end < 64 {
			h.set(logger, blanksEnd(h.text, h.at), ascii.Skip(h.text[:h.at+end], h.at, func(c byte) bool { return c != '(' }))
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
	switch mark := ascii.At(h.text, end); {
	case e.grouped && !ascii.IsUpper(h.text[end-1]): // a thread named "config" or "alert" before the real level
		next := h.element(h.skipMarks(e.next))
		if rank, end := h.levelOf(next, false); rank > 0 && ascii.IsUpper(h.text[end-1]) {
			h.level, h.at = rank, next.next
		}
	case e.grouped || end == e.end:
	case mark == ':': // Python's "ERROR:name:message"
		h.at = end + 1
		if nameEnd := ascii.Skip(h.text, h.at, isName); ascii.At(h.text, nameEnd) == ':' {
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
	if end = ascii.Skip(text, e.start, ascii.IsAlnum); e.grouped && ascii.At(text, end) == '_' { // Apache's "[proxy_http:error]"
		if module := nameChars.end(text, end); ascii.At(text, module) == ':' {
			end = module
		}
	}
	name, mark := text[e.start:end], ascii.At(text, end)
	rank = h.p.words.headerRank(name)
	if rank == 0 && (mark == ':' && e.grouped || mark == '.' && e.colon) { // "[core:error]", "production.ERROR:"
		if name = text[end+1:]; e.grouped || ascii.IsUpper(ascii.At(name, 1)) {
			return h.p.words.rank(bytes.TrimRight(name, "12345678")), e.end
		}
	}
	if rank == 0 && e.grouped && ascii.IsUpper(ascii.At(text, e.end-1)) { // "[Server thread/WARN]"
		if slash := bytes.LastIndexByte(text[e.start:], '/'); slash > 0 {
			return h.p.words.rank(text[e.start+slash+1:]), e.end
		}
	}
	if rank == 0 {
		return 0, 0
	}
	common := h.p.words.rank(name) > 0
	capitals := !ascii.IsLower(name[1])
	switch {
	case end < e.end && capitals && (mark == '/' || mark == '[' || mark == ':' || mark == ' ') && (common || mark == '['):
	case end < e.end:
		return 0, 0
	case e.grouped && h.text[e.start-1] != '(', capitals && (common || len(name) > 3 && !e.colon && name[0] != 'S' && name[0] != 'C'):
	case (e.colon || h.delimited(e) || ascii.HasPrefix(h.text[e.next:], "  ")) && string(name) != "System" && name[0]|0x20 != 'c', capitals && (e.colon || ascii.HasPrefix(h.text[e.next:], " [")):
	case expected && (string(name) == "info" || string(name) == "debug" || string(name) == "warn"):
	default:
		return 0, 0
	}
	return rank, end
}
