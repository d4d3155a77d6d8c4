package parse

import (
	"bytes"
	"strconv"
	"time"
)

// priority reads the "<34>" or "<34>1 " that opens a syslog packet.
func (h *header) priority(at int) int {
	end := digitsEnd(h.text, at+1)
	if h.text[at] != '<' || end == at+1 || end > at+4 || peek(h.text, end) != '>' {
		return at
	}
	number, _ := strconv.Atoi(string(h.text[at+1 : end]))
	h.level = uint8(Syslog.Level(int64(number % 8)).Rank())
	if hasPrefix(h.text[end:], ">1 ") {
		return end + 3
	}
	return end + 1
}

// syslog reads " host program[pid]: " after the time, or the longer header of RFC 5424.
func (h *header) syslog() bool {
	text := h.text
	start := runEnd(text, h.at, isBlank)
	if !isAlnum(peek(text, start)) {
		return false
	}
	end := tokenEnd(text, start)
	if h.p.words.rank(text[start:end]) > 0 {
		return false
	}
	if text[0] == '<' && bytes.Contains(text[:min(len(text), 7)], []byte(">1 ")) {
		return h.rfc5424(start, end)
	}
	tag := runEnd(text, end, isBlank)
	if text[end-1] == ':' { // no host
		tag, end = start, start
	}
	tagEnd := runEnd(text, tag, func(c byte) bool { return isName(c) || c == '/' || c == '@' || c == '(' || c == ')' })
	if h.p.format.syslog && peek(text, tagEnd) == ' ' { // "Google Chrome[12]:", "syslogd 1.4.1:"
		tagEnd = runEnd(text[:min(len(text), tag+40)], tagEnd, func(c byte) bool { return isName(c) || c == ' ' })
	}
	pidEnd, colon := tagEnd, tagEnd
	if peek(text, tagEnd) == '[' {
		pidEnd = runEnd(text, tagEnd+1, isName)
		if colon = pidEnd + 1; hasPrefix(text[min(colon, len(text)):], " (") { // macOS names a subsystem
			colon = groupEnd(text, colon+1) + 1
		}
	}
	classic := isLetter(peek(h.timeText, 0)) && len(h.timeText) == len(time.Stamp)
	sure := pidEnd > tagEnd+1 && end > start && isDigit(text[pidEnd-1]) || pidEnd > tagEnd+1 && end == start && h.timeText == nil || classic && end > start
	if tagEnd == tag || peek(text, colon) != ':' || colon+1 < len(text) && text[colon+1] != ' ' || !sure && !h.p.format.syslog {
		if !h.p.format.syslog || end == start || !classic {
			return false
		}
		h.set(host, start, end)
		h.at = end
		return true
	}
	if h.p.survey != nil && end > start {
		h.p.survey.syslogged++
	}
	h.set(host, start, end)
	h.set(pid, tagEnd+1, pidEnd)
	h.service, h.at = text[tag:tagEnd], colon+1
	if at := bytes.IndexByte(h.service, '('); at > 0 { // "sshd(pam_unix)"
		h.service = h.service[:at]
	}
	return true
}

func (h *header) rfc5424(start, end int) bool {
	h.set(host, start, end)
	for field := range 3 { // the application, its pid, and a message type
		start = runEnd(h.text, end, isBlank)
		if end = tokenEnd(h.text, start); field == 0 && end-start > 1 {
			h.service = h.text[start:end]
		} else if field == 1 {
			h.set(pid, start, end)
		}
	}
	if h.at = runEnd(h.text, end, isBlank); peek(h.text, h.at) == '-' {
		h.at++
	}
	for peek(h.text, h.at) == '[' && groupEnd(h.text, h.at) > 0 {
		h.at = groupEnd(h.text, h.at) + 1
	}
	if hasPrefix(h.text[h.at:], " \uFEFF") {
		h.at += 4
	}
	return true
}

// access reads `] "GET /path HTTP/1.1" 200 12 "referer" "agent"` after the time.
// The request and its status are the message.
func (h *header) access() bool {
	text := h.text
	if !hasPrefix(text[h.at:], `] "`) {
		return false
	}
	request := h.at + 3
	end, _ := stringEnd(text, request)
	if end < 0 || peek(text, end+1) != ' ' {
		return false
	}
	code := tokenEnd(text, end+2)
	rank := statusRank(text[end+2 : code])
	if rank == 0 {
		return false
	}
	h.parts, h.spilled, h.level, h.at, h.cutAt = parts{}, false, rank, request-1, code
	if opening := bytes.LastIndex(text[:request], []byte(" [")); opening > 0 {
		first := 0
		if end := tokenEnd(text, 0); bytes.Count(text[:opening], []byte(" ")) == 3 && bytes.Count(text[:end], []byte(":")) == 1 { // Apache's "vhost:port"
			h.set(host, 0, end)
			first = end + 1
		}
		h.set(client, first, tokenEnd(text, first))
		h.set(user, bytes.LastIndexByte(text[:opening], ' ')+1, opening)
	}
	h.request(request, end)
	h.set(status, end+2, code)
	at := digitsEnd(text, code+1)
	h.set(size, code+1, at)
	if peek(text, at) == '-' {
		at++
	}
	for _, part := range [...]int{referer, agent} {
		if peek(text, at) == ' ' && peek(text, at+1) == '"' {
			if end, _ := stringEnd(text, at+2); end > 0 {
				h.set(part, at+2, end)
				at = end + 1
			}
		}
	}
	h.set(extra, runEnd(text, at, isBlank), len(text))
	return true
}

// request reads "GET /path?query HTTP/1.1".
func (h *header) request(start, end int) {
	if verb := runEnd(h.text[:end], start, isUpper); peek(h.text[:end], verb) == ' ' {
		h.set(method, start, verb)
		h.set(path, verb+1, runEnd(h.text[:end], verb+1, func(c byte) bool { return c != ' ' && c != '?' }))
	}
}

// haproxy reads `] frontend backend/server 0/0/1/2/3 200 12 … "GET /path HTTP/1.1"`
// after the time, and gives it the message of any other access log.
func (h *header) haproxy() bool {
	text := h.text
	if !hasPrefix(text[h.at:], "] ") || !hasSuffix(text, `"`) {
		return false
	}
	ends := [6]int{h.at + 1}
	for i := 1; i < len(ends); i++ {
		ends[i] = tokenEnd(text, min(len(text), ends[i-1]+1))
	}
	request := bytes.LastIndex(text, []byte(` "`)) + 1
	if request <= ends[5] || request+1 == len(text) || bytes.Count(text[ends[2]:ends[3]], []byte("/")) != 4 || statusRank(text[ends[3]+1:ends[4]]) == 0 {
		return false
	}
	h.parts, h.spilled, h.level, h.at, h.suffix = parts{}, false, statusRank(text[ends[3]+1:ends[4]]), request, text[ends[3]:ends[4]]
	h.set(client, 0, bytes.LastIndexByte(text[:tokenEnd(text, 0)], ':'))
	h.set(upstream, ends[1]+1, ends[2])
	h.set(status, ends[3]+1, ends[4])
	h.set(size, ends[4]+1, ends[5])
	h.set(extra, ends[2]+1, request-1)
	h.request(request+1, len(text)-1)
	return true
}

// gin reads the status in " | 500 | 1.2ms | 10.0.0.1 | GET /path", which stays in the message.
func (h *header) gin() bool {
	rest := h.text[h.at:]
	if !hasPrefix(rest, " | ") || len(rest) < 8 || !hasPrefix(rest[6:], " |") || statusRank(rest[3:6]) == 0 {
		return false
	}
	h.set(status, h.at+3, h.at+6)
	h.level, h.at = statusRank(rest[3:6]), h.at+3
	return true
}

// redis reads the mark that stands for the level in "12:M 02 Jan 2006 15:04:05.000 # ".
func (h *header) redis() bool {
	digits := digitsEnd(h.text, 0)
	mark := bytes.IndexByte([]byte("-.*#"), peek(h.text, h.at+1))
	if digits == 0 || peek(h.text, digits) != ':' || !isUpper(peek(h.text, digits+1)) || mark < 0 || peek(h.text, h.at+2) != ' ' {
		return false
	}
	h.set(pid, 0, digits)
	h.level, h.at = [...]uint8{debugRank, debugRank, infoRank, warnRank}[mark], h.at+3
	return true
}
