package record

import (
	"bytes"

	"github.com/searchops-dev/searchops/core/logs"
)

// traceIn finds "trace_id=ID" or `"traceId": "ID"` under any name of a trace id.
func (p *Parser) traceIn(text []byte) []byte {
	for _, mark := range [...]byte{'=', ':'} {
		for at := 0; ; {
			found := bytes.IndexByte(text[at:], mark)
			if found < 0 {
				break
			}
			at += found + 1
			end := at - 1
			if peek(text, end-1) == '"' {
				end--
			}
			if peek(text, end-1)|0x20 != 'd' || peek(text, end-2)|0x20 != 'i' {
				continue
			}
			start := end
			for isName(peek(text, start-1)) {
				start--
			}
			from := runEnd(text, at, func(c byte) bool { return c == ' ' || c == '"' })
			if id := text[from:runEnd(text, from, func(c byte) bool { return isName(c) && c != '.' })]; len(id) >= 4 && p.namesTrace(text[start:end]) && !isNullID(id) {
				return id
			}
		}
	}
	return nil
}

func (p *Parser) namesTrace(key []byte) bool {
	is, known := p.traceKeys[string(key)]
	if !known {
		is = string(key) == p.profile[logs.RoleTraceID] || len(logs.Players(logs.RoleTraceID, []string{string(key)})) > 0
		if len(p.traceKeys) < maxPaths {
			p.traceKeys[string(key)] = is
		}
	}
	return is
}

// isNullID knows what libraries write outside any trace.
func isNullID(id []byte) bool {
	return every(id, func(c byte) bool { return c == '0' || c == '-' }) || string(id) == "null" || string(id) == "None"
}

func isID(text []byte) bool { return idIn(text) != nil }

// idIn finds the trace or request id that a group starts with, or has after a
// comma: "req-UUID user", "app,TRACE,SPAN", "TRACE-SPAN".
func idIn(text []byte) []byte {
	if len(text) < 16 {
		return nil
	}
	start := bytes.IndexByte(text, ',') + 1
	if start == 0 && hasPrefix(text, "req-") {
		if start = 4; len(text) >= 40 && isUUID(text[4:40]) {
			return text[:40]
		}
	}
	if len(text) >= start+36 && isUUID(text[start:start+36]) {
		return text[start : start+36]
	}
	if end := runEnd(text, start, isHex); (end-start == 32 || end-start == 16 && start > 0) && !isAlnum(peek(text, end)) {
		return text[start:end]
	}
	return nil
}

func isUUID(text []byte) bool {
	return text[8] == '-' && text[13] == '-' && text[23] == '-' && every(text, func(c byte) bool { return isHex(c) || c == '-' })
}
