package parse

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/route"
)

// Route is a request's method, if known, and its path with slots for ids: "GET /api/cart/<num>".
func (r *Record) Route() []byte {
	method, target := r.request()
	if target == nil {
		return nil
	}
	start := len(r.scratch)
	if method != nil {
		r.scratch = append(append(r.scratch, method...), ' ')
	}
	r.scratch = route.Append(r.scratch, target)
	return r.scratch[start:len(r.scratch):len(r.scratch)]
}

// request finds the method and the path or URL in the fields, else in the message.
func (r *Record) request() (method, target []byte) {
	if method = r.field(methodRole); !route.IsMethod(method) {
		method = nil
	}
	for _, role := range [...]role{routeRole, targetRole} {
		for l, c := range r.candidates(role) {
			text := r.bytesOf(l, c.index)
			if method, target, _ := requestIn(text); target != nil {
				return method, target
			}
			// Without more of a request beside it, a path is as likely that of a file.
			if isTarget(text) && (method != nil || role == routeRole && text[0] == '/' || r.statusField() > 0) {
				return method, text
			}
		}
	}
	if found := r.mentions(); found.target != nil || r.flags&owned == 0 {
		return found.method, found.target
	}
	for _, rest := range r.pairs(methodRole) {
		if method = rest[:ascii.Skip(rest, 0, ascii.IsUpper)]; !route.IsMethod(method) {
			continue
		}
		for _, rest := range r.pairs(targetRole) {
			if isTarget(rest) {
				return method, rest[:targetEnd(rest, 0)]
			}
		}
		break
	}
	return nil, nil
}

func isTarget(text []byte) bool { return ascii.HasAnyPrefix(text, "/", "http://", "https://") }

func targetEnd(text []byte, at int) int {
	end := ascii.Skip(text, at, func(c byte) bool { return c > ' ' && c != '"' && c != '\'' })
	return max(at+1, ascii.SkipBack(text, end, func(c byte) bool {
		return c == ',' || c == ':' || c == '.' || c == ')' || c == ']' || c == '}' && bytes.IndexByte(text[at:end], '{') < 0
	}))
}

// requestIn finds `GET /path`, `GET "/path"` or Flask's `/path [GET]`, and gives the text after it.
func requestIn(text []byte) (method, target, rest []byte) {
	if bytes.IndexByte(text, '/') < 0 {
		return nil, nil, nil
	}
	for at := 0; at < len(text); at++ {
		if !ascii.IsUpper(text[at]) {
			continue
		}
		start := at
		if at = ascii.Skip(text, at, ascii.IsUpper); !route.IsMethod(text[start:at]) || ascii.IsWord(ascii.At(text, start-1)) {
			continue
		}
		from := ascii.Skip(text, at, func(c byte) bool { return c == ' ' || c == '"' || c == '\'' })
		if from > at && isTarget(text[from:]) {
			end := targetEnd(text, from)
			return text[start:at], text[from:end], text[end:]
		}
		if ascii.HasAt(text, start-2, " [") && ascii.At(text, at) == ']' {
			if before := text[bytes.LastIndexByte(text[:start-2], ' ')+1 : start-2]; isTarget(before) {
				return text[start:at], before, text[at+1:]
			}
		}
	}
	return nil, nil, nil
}

// Status is the HTTP status of a request, or 0.
func (r *Record) Status() int {
	if status := r.statusField(); status > 0 {
		return status
	}
	if status := statusAfter(r.mentions().afterTarget); status > 0 {
		return status
	}
	if ascii.HasPrefix(r.Message, "Completed ") { // Rails and Spring
		return statusAt(r.Message, len("Completed "))
	}
	for _, rest := range r.pairs(statusRole) {
		if status := statusAt(rest, 0); status > 0 {
			return status
		}
	}
	return 0
}

func (r *Record) statusField() int {
	for l, c := range r.candidates(statusRole) {
		if status := statusAt(r.bytesOf(l, c.index), 0); status > 0 {
			return status
		}
	}
	return 0
}

// statusAfter reads a status that follows a request with only marks and a few telling words between.
func statusAfter(text []byte) int {
	for at := 0; at < len(text); {
		at = ascii.Skip(text, at, func(c byte) bool { return !ascii.IsAlnum(c) })
		end := ascii.Skip(text, at, func(c byte) bool { return ascii.IsWord(c) || c == '/' || c == '.' })
		switch word := text[at:end]; string(word) {
		case "status", "Status", "code", "responded", "returned", "completed", "finished", "failed", "with", "HTTP":
		default:
			if !ascii.HasPrefix(word, "HTTP/") {
				return statusAt(text, at)
			}
		}
		at = end
	}
	return 0
}

// statusAt reads three digits from 100 to 599 that are no part of a longer value.
func statusAt(text []byte, at int) int {
	next := ascii.At(text, at+3)
	if digitsEnd(text, at) != at+3 || text[at] < '1' || text[at] > '5' || ascii.IsLetter(next) || next == '.' && ascii.IsDigit(ascii.At(text, at+4)) || ascii.HasAt(text, at+3, " ms") {
		return 0
	}
	return int(text[at]-'0')*100 + int(text[at+1]-'0')*10 + int(text[at+2]-'0')
}

// statusRank is the level of a request that states none: a 5xx is an error.
func statusRank(status int) uint8 {
	switch {
	case status == 0:
		return 0
	case status >= 500:
		return errorRank
	default:
		return infoRank
	}
}

// describeRequest gives a record that has no message the one that it would have in
// a text access log. A 5xx is an error even if the server logs every request as info.
func (r *Record) describeRequest(l *layer) {
	status, method, target := r.fieldOf(l, statusRole), r.fieldOf(l, methodRole), r.fieldOf(l, targetRole)
	rank := statusRank(statusAt(status, 0))
	if target == nil {
		target = r.fieldOf(l, routeRole)
	}
	if l.shape.definition.isText() && status != nil && target == nil {
		target = dash
	}
	if target == nil || rank == 0 && !route.IsMethod(method) && !l.shape.definition.isText() {
		return
	}
	if method != nil && !bytes.HasPrefix(target, method) { // nginx's "request" has the method already
		target = r.keep(method, space, target)
	}
	if r.Message = r.keep(quote, target, quote); status != nil {
		r.Message = r.keep(r.Message, space, status)
	}
	if r.flags |= complete; r.Level > 0 && rank == errorRank {
		r.Level = max(r.Level, errorRank)
	}
}
