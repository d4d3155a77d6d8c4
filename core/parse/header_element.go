package parse

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/stack"
)

// element is a word of a header, or a group in brackets.
type element struct {
	// start and end enclose it without brackets, padding or a closing colon.
	start, end, next int
	grouped, colon   bool
}

func (h *header) element(at int) element {
	text := h.text
	if end := groupEnd(text, at); end > 0 {
		e := element{start: blanksEnd(text, at+1), end: end, next: end + 1, grouped: true}
		for e.end > e.start && text[e.end-1] == ' ' {
			e.end--
		}
		if e.colon = ascii.At(text, e.next) == ':'; e.colon {
			e.next++
		}
		return e
	}
	end := at
	for ; end+8 <= len(text); end += 8 { // loggers are long
		w := binary.LittleEndian.Uint64(text[end:])
		blanks := (w - ascii.Ones*0x21) &^ w & ascii.HighBits
		if stops := blanks | matching(w, '|') | matching(w|ascii.Ones*0x06, '['|0x06); stops != 0 {
			end += bits.TrailingZeros64(stops) / 8
			break
		}
	}
	for depth := 0; end < len(text); end++ {
		c := text[end]
		if classes[c]&wordStops == 0 {
			continue
		}
		if c == '[' {
			depth++
		} else if depth--; c != ']' || depth < 0 {
			break
		}
	}
	e := element{start: at, end: end, next: end}
	if end > at+1 && (text[end-1] == ':' || text[end-1] == ',') {
		e.end, e.colon = end-1, text[end-1] == ':'
	}
	return e
}

// groupEnd finds the bracket that closes the one at the offset, or gives 0.
func groupEnd(text []byte, at int) int {
	opening := ascii.At(text, at)
	closing := opening + 2
	if opening == '(' {
		closing = ')'
	} else if opening != '[' && opening != '<' && (opening != '{' || !isName(ascii.At(text, at+1)) && ascii.At(text, at+1) != '/' && ascii.At(text, at+1) != '}') {
		return 0
	}
	text = text[:min(len(text), at+maxGroup)]
	length := bytes.IndexByte(text[at:], closing)
	if length < 0 {
		return 0
	} else if bytes.IndexByte(text[at+1:at+length], opening) < 0 {
		return at + length
	}
	for depth := 0; at < len(text); at++ {
		switch text[at] {
		case opening:
			depth++
		case closing:
			if depth--; depth == 0 {
				return at
			}
		}
	}
	return 0
}

// skipMarks skips the blanks and the punctuation between elements.
func (h *header) skipMarks(at int) int {
	for at < len(h.text) {
		switch h.text[at] {
		case ' ', '\t', '|', ']', ',', ')':
			at++
		case '-', ':', '>':
			end := ascii.Skip(h.text, at, func(c byte) bool { return c == '-' || c == ':' || c == '>' })
			if next := ascii.At(h.text, end); end-at > 3 || !ascii.IsBlank(next) && next != '[' {
				return at
			}
			at = end
		default:
			return at
		}
	}
	return at
}

// delimited reports whether more than a space sets the element off from what follows.
func (h *header) delimited(e element) bool {
	rest := h.text[e.next:]
	blanks := ascii.Skip(rest, 0, func(c byte) bool { return c == ' ' })
	mark := ascii.At(rest, blanks)
	return mark == '|' || mark == '\t' || mark == ']' || blanks > 0 && ascii.HasAnyPrefix(rest[blanks:], "- ", "-- ", ": ")
}

// inColumns reports whether the element is a cell between tabs or bars, with
// more than structured fields after it.
func (h *header) inColumns(e element) bool {
	mark := ascii.At(h.text, e.next)
	return (mark == '\t' || mark == '|') && ascii.At(h.text, e.start-1) == mark && ascii.At(h.text, e.next+1) != '{'
}

// betweenBars reports whether the element is a padded cell of its own: "| a.b.C   |".
func (h *header) betweenBars(e element) bool {
	return ascii.HasAt(h.text, e.start-2, "| ") && ascii.At(h.text, blanksEnd(h.text, e.next)) == '|'
}

// isProcess knows a pid or a connection number by what surrounds it.
func (h *header) isProcess(e element) bool {
	content := h.text[e.start:e.end]
	if !isNumeric(content) {
		return false
	}
	if ascii.HasAnyPrefix(h.text[e.next:], " ---", " [") || content[0] == '*' || bytes.IndexByte(content, '#') >= 0 {
		return true
	}
	next := h.element(h.skipMarks(e.next))
	return isCaller(h.text[next.start:next.end])
}

// isLogger knows the name of a logger after the level without help from other lines.
func (h *header) isLogger(e element) bool {
	content, rest := h.text[e.start:e.end], h.text[e.next:]
	switch {
	case h.delimited(e):
		return isQualified(content) || h.parts[thread].kind != absent
	case e.colon:
		return isQualified(content) && !isFileOrHost(content)
	default:
		dots := bytes.Count(content, []byte("."))
		return dots >= 1 && stack.IsPart(rest[min(1, len(rest)):]) && ascii.IsLower(content[0]) || dots >= 2 && ascii.At(rest, blanksEnd(rest, 0)) == '[' || dots >= 3 && ascii.HasAnyPrefix(content, "org.", "com.") && h.parts[thread].kind != absent
	}
}

// place files an element under the part that it looks like.
func (h *header) place(e element) {
	content := h.text[e.start:e.end]
	switch {
	case len(content) == 0:
	case ascii.HasPrefix(content, "client "):
		h.set(client, e.start+7, e.end)
	case ascii.HasPrefix(content, "pid "):
		h.set(pid, e.start+4, digitsEnd(h.text, e.start+4))
	case isNumeric(content) && bytes.ContainsAny(content, ".-"):
	case isNumeric(content):
		if start := ascii.Skip(h.text, e.start, func(c byte) bool { return c == '#' }); h.parts[pid].kind == absent {
			h.set(pid, start, digitsEnd(h.text, start))
		} else if ascii.All(content, ascii.IsDigit) {
			h.set(thread, e.start, e.end)
		}
	case isID(content):
		if id := idIn(content); h.trace == nil && usableID(id) {
			h.trace = id
		}
	case isCaller(content):
		h.set(caller, e.start, e.end)
	case e.grouped && (!isLoggerName(content) || bytes.IndexByte(content, '.') <= 0):
		if id := h.p.traceIn(content); id != nil {
			h.trace = id
		} else {
			h.overflowed = h.overflowed || h.parts[thread].kind != absent
			h.parts[thread].kind = absent // of Spring's "[application] [thread]", the last
			h.set(thread, e.start, e.end)
		}
	case isLoggerName(content):
		h.set(logger, e.start, e.end)
	default:
		h.overflowed = true
	}
}

// isProse knows an ordinary word: letters, with a capital at most in front.
func isProse(text []byte) bool {
	return len(text) > 0 && (text[0] >= 0x80 || ascii.IsLetter(text[0]) && ascii.Skip(text, 1, ascii.IsLower) == len(text))
}

// isNumeric knows "123", "123#4", "*5" and Erlang's "0.123.0".
func isNumeric(text []byte) bool {
	return ascii.IsDigit(ascii.At(text, len(text)-1)) && ascii.All(text, func(c byte) bool { return ascii.IsDigit(c) || c == '#' || c == '*' || c == '.' || c == '-' }) && bytes.Count(text, []byte(".")) < 3
}

// isCaller knows a place in the source: "server.go:123", "app.db:query:12".
func isCaller(text []byte) bool {
	colon := len(text) - 1
	for ascii.IsDigit(ascii.At(text, colon)) {
		colon--
	}
	if colon < 3 || colon == len(text)-1 || text[colon] != ':' || bytes.IndexByte(text, ' ') >= 0 {
		return false
	}
	place := text[:colon]
	switch string(place[bytes.LastIndexByte(place, '.')+1:]) {
	case "go", "py", "java", "scala", "kt", "rb", "rs", "js", "ts", "c", "cc", "cpp", "h", "cs", "php", "ex", "lua", "swift":
		return true
	default:
		module, function, found := bytes.Cut(place, []byte(":"))
		return found && !ascii.IsDigit(place[0]) && bytes.IndexByte(place, '-') < 0 && nameChars.end(module, 0) == len(module) &&
			len(function) > 0 && (nameChars.end(function, 0) == len(function) || function[0] == '<' && ascii.HasSuffix(function, ">"))
	}
}

func isLoggerName(text []byte) bool {
	return (ascii.IsLetter(text[0]) || text[0] == '_' || text[0] == '.') && loggerChars.end(text, 0) == len(text) &&
		(!stack.IsException(text) || ascii.IsLower(ascii.At(text, bytes.LastIndexByte(text, '.')+1))) // a method may be named after one
}

// isFileOrHost knows the names with a point that open a message, as in "config.yaml: no such file".
func isFileOrHost(text []byte) bool {
	switch string(text[bytes.LastIndexByte(text, '.')+1:]) {
	case "yaml", "yml", "json", "toml", "xml", "ini", "conf", "csv", "txt", "pem", "sock", "com", "org", "local", "internal":
		return true
	default:
		return false
	}
}

// isProgress knows "3/5".
func isProgress(text []byte) bool {
	slash := digitsEnd(text, 0)
	return slash > 0 && ascii.At(text, slash) == '/' && digitsEnd(text, slash+1) == len(text)
}

// isQualified knows a name with a package: "a.b.Class", "crate::module".
func isQualified(text []byte) bool {
	return bytes.IndexByte(text, '/') < 0 && (bytes.IndexByte(text, '.') >= 0 || bytes.Contains(text, []byte("::")))
}
