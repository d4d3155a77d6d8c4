package parse

import (
	"bytes"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/ascii"
)

// maxSyslogTag is how far into a line a host and a program's tag are looked for.
const maxSyslogTag = 96

// priority reads the "<34>" or "<34>1 " that opens a syslog packet.
func (h *header) priority(at int) int {
	end := digitsEnd(h.text, at+1)
	if h.text[at] != '<' || end == at+1 || end > at+4 || ascii.At(h.text, end) != '>' {
		return at
	}
	number, _ := strconv.Atoi(string(h.text[at+1 : end]))
	h.level = uint8(Syslog.Level(int64(number % 8)).Rank())
	if ascii.HasPrefix(h.text[end:], ">1 ") {
		return end + 3
	}
	return end + 1
}

// syslog reads " host program[pid]: " after the time, or the longer header of RFC 5424.
func (h *header) syslog() bool {
	text := h.text
	start := blanksEnd(text, h.at)
	end := ascii.NextBlank(text, start)
	if text[0] == '<' && bytes.Contains(text[:min(len(text), 7)], []byte(">1 ")) {
		return h.rfc5424(start, end)
	}
	if !ascii.IsAlnum(ascii.At(text, start)) || h.p.words.rank(text[start:end]) > 0 {
		return false
	}
	tag := blanksEnd(text, end)
	if text[end-1] == ':' { // no host
		tag, end = start, start
	}
	tagEnd := ascii.Skip(text, tag, func(c byte) bool {
		return isName(c) || c == '/' || c == '@' || c == '(' || c == ')' || c == '<' || c == '>'
	})
	classic := ascii.IsLetter(ascii.At(h.timeText, 0)) && (len(h.timeText) == len(time.Stamp) || len(h.timeText) == len("Jan 2 15:04:05"))
	if (h.p.format.syslog || classic) && ascii.At(text, tagEnd) == ' ' { // "Google Chrome[12]:", "syslogd 1.4.1:"
		last := ascii.Skip(text[:min(len(text), tag+40)], tagEnd, func(c byte) bool { return isName(c) || c == ' ' })
		if ascii.At(text, last) == '[' || h.p.format.syslog && ascii.IsDigit(text[last-1]) {
			tagEnd = last
		}
	}
	pidEnd, colon := tagEnd, tagEnd
	if ascii.At(text, tagEnd) == '[' {
		pidEnd = ascii.Skip(text, tagEnd+1, isName)
		if colon = pidEnd + 1; ascii.HasPrefix(text[min(colon, len(text)):], " (") { // macOS names a subsystem
			colon = groupEnd(text, colon+1) + 1
		}
	}
	sure := pidEnd > tagEnd+1 && end > start && ascii.IsDigit(text[pidEnd-1]) || pidEnd > tagEnd+1 && end == start && h.timeText == nil || end > start && (classic || hasNoPID(text[tag:tagEnd]))
	noColon := classic && end > start && pidEnd > tagEnd+1 && ascii.HasAt(text, pidEnd, "] ") && colon == pidEnd+1 // ProFTPD
	if noColon {
		colon--
	}
	if tagEnd == tag || ascii.At(text, colon) != ':' && !noColon || colon+1 < len(text) && text[colon+1] != ' ' || !sure && !h.p.format.syslog {
		if packet := text[0] == '<' && !ascii.IsUpper(text[start]); !h.p.format.syslog && !packet || end == start || !classic {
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
	if h.at = colon + 1; !ascii.All(text[tag:tagEnd], ascii.IsDigit) { // a router numbers its messages there
		h.service = trimLine(text[tag:tagEnd])
	}
	if at := bytes.IndexByte(h.service, '('); at > 0 { // "sshd(pam_unix)"
		h.service = h.service[:at]
	}
	return true
}

// hasNoPID knows the programs that fill a file such as kern.log and give syslog no process id.
func hasNoPID(tag []byte) bool {
	switch string(tag) {
	case "kernel", "rsyslogd", "sudo", "su", "systemd":
		return true
	default:
		return false
	}
}

func (h *header) rfc5424(start, end int) bool {
	h.set(host, start, end)
	for field := range 3 { // the application, its pid, and a message type
		start = blanksEnd(h.text, end)
		if end = ascii.NextBlank(h.text, start); field == 0 && end-start > 1 {
			h.service = h.text[start:end]
		} else if field == 1 {
			h.set(pid, start, end)
		}
	}
	if h.at = blanksEnd(h.text, end); ascii.At(h.text, h.at) == '-' {
		h.at++
	}
	for inData := ascii.At(h.text, h.at) == '['; inData && h.at < len(h.text); h.at++ { // [id name="value"][…]
		if end, _ := stringEnd(h.text, h.at+1); h.text[h.at] == '"' && end > 0 {
			h.at = end
		}
		inData = h.text[h.at] != ']' || ascii.At(h.text, h.at+1) == '['
	}
	if ascii.HasPrefix(h.text[h.at:], " \uFEFF") {
		h.at += 4
	}
	return true
}

// afterSyslogTab takes off a tab as rsyslog writes it, and the "[7-2] " with which PostgreSQL numbers the lines of a message.
func afterSyslogTab(message []byte) (rest []byte, found bool) {
	if ascii.At(message, 0) == '[' {
		if end := ascii.Skip(message, 1, func(c byte) bool { return ascii.IsDigit(c) || c == '-' }); ascii.HasAt(message, end, "] ") {
			message = message[end+2:]
		}
	}
	return bytes.CutPrefix(message, []byte("#011"))
}
