package parse

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/searchops-dev/searchops/core/logs"
)

// traceIn finds "trace_id=ID" or `"traceId": "ID"` under any name of a trace id.
func (p *Parser) traceIn(text []byte) []byte {
	const lower = lowBits * 0x20
	for at := 0; at+8 <= len(text); at += 7 {
		w := binary.LittleEndian.Uint64(text[at:]) | lower
		for found := matching(w, 'i') & (matching(w, 'd') >> 8); found != 0; found &= found - 1 {
			if id := p.traceAfter(text, at+bits.TrailingZeros64(found)/8+2); id != nil {
				return id
			}
		}
	}
	return nil
}

// traceAfter gives the value of the key that ends at the offset, if that names a trace id.
func (p *Parser) traceAfter(text []byte, end int) []byte {
	mark := end
	if peek(text, mark) == '"' {
		mark++
	}
	if c := peek(text, mark); c != '=' && c != ':' {
		return nil
	}
	start := end
	for isName(peek(text, start-1)) {
		start--
	}
	from := runEnd(text, mark+1, func(c byte) bool { return c == ' ' || c == '"' })
	id := text[from:runEnd(text, from, func(c byte) bool { return isName(c) && c != '.' })]
	if len(id) < 5 || !p.namesTrace(text[start:end]) || isNullID(id) {
		return nil
	}
	return id
}

func (p *Parser) namesTrace(key []byte) bool {
	is, known := p.traceKeys[string(key)]
	if !known {
		is = string(key) == p.profile[logs.RoleTraceID] || len(Players(logs.RoleTraceID, []string{string(key)})) > 0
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
	if len(text) < 20 {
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
