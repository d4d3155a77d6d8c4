package parse

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/searchops-dev/searchops/core/ascii"
)

// takeTrace takes the value of a field as the trace or request id.
func (r *Record) takeTrace(id []byte, k kind) bool {
	switch {
	case ascii.HasPrefix(id, "projects/"): // Google Cloud's projects/P/traces/ID
		id = id[bytes.LastIndexByte(id, '/')+1:]
	case ascii.HasPrefix(id, "Root="): // AWS X-Ray
		id = id[len("Root="):nameChars.end(id, len("Root="))]
	case len(id) == len("00-")+32+len("-")+16+len("-01") && ascii.HasPrefix(id, "00-"): // W3C's traceparent
		id = id[3:35]
	}
	if !usableID(id) || k == literal && !ascii.IsDigit(id[0]) {
		return false
	}
	r.Trace = id
	return true
}

// usableID rules out what libraries write outside any trace, and a stack in a field named "trace".
func usableID(id []byte) bool {
	return len(id) <= maxTraceID && !isPlaceholder(id) && !ascii.All(id, func(c byte) bool { return c == '0' || c == '-' || c == ' ' })
}

// traceIn finds a request's id in text: "trace_id=ID" or `"traceId": "ID"` under any name
// of a trace id, "trace=ID", "req=ID", or a word such as "req-7f3a9c". A bare UUID is
// not taken for one, as it more often names an order or a machine.
func (p *Parser) traceIn(text []byte) []byte {
	const capitals = ascii.Ones * 0x5F
	for at, last := 0, len(text)-8; at <= last+2 && last >= 0; at += 7 {
		at = min(at, last) // the shortest id leaves the end of its key within the last word
		w := binary.LittleEndian.Uint64(text[at:]) & capitals
		// Each has a zero byte at the last two characters of "…id", "req" or "trace=".
		next, e := w>>8, w^ascii.Ones*'E'
		id, req, trace := (w^ascii.Ones*'I')|(next^ascii.Ones*'D'), e|(next^ascii.Ones*'Q'), e|(next^ascii.Ones*'='&capitals)
		for found := ((id - ascii.Ones) | (req - ascii.Ones) | (trace - ascii.Ones)) & ascii.HighBits; found != 0; found &= found - 1 {
			end := at + bits.TrailingZeros64(found)/8 + 2
			if ascii.At(text, end-1) == '=' {
				end--
			}
			if id := p.traceAfter(text, end); id != nil {
				return id
			}
		}
	}
	return nil
}

// traceAfter gives the value of the key that ends at the offset, if that names a trace id.
func (p *Parser) traceAfter(text []byte, end int) []byte {
	mark := end
	if c := ascii.At(text, mark); c == '"' || c == '\'' {
		mark++
	}
	c := ascii.At(text, mark)
	if c != '=' && c != ':' && c != '-' && c != '_' {
		return nil
	}
	start := ascii.SkipBack(text[max(0, end-maxKey):], min(end, maxKey), isName) + max(0, end-maxKey)
	key, from := text[start:end], ascii.Skip(text, mark+1, func(c byte) bool { return c == ' ' || c == '"' || c == '\'' })
	switch {
	case c == '-' || c == '_':
		if string(key) != "req" || ascii.EqualFold(text[end+1:min(len(text), end+3)], "id") {
			return nil
		}
		from = start
	case ascii.EqualFold(key, "id") && start > 0: // "request id: ID"
		if before := text[:start-1]; !ascii.HasSuffix(before, "equest") && !ascii.HasSuffix(before, "race") && !ascii.HasSuffix(before, "orrelation") {
			return nil
		}
	case string(key) != "req" && !namesTransaction(key) && p.aptitudeOfKey(key).rank[traceRole] == 0:
		return nil
	}
	id := text[from:ascii.Skip(text, from, func(c byte) bool { return isName(c) && c != '.' })]
	named := ascii.Lower(text[end-1]) == 'd' && c == '=' && len(id) >= 5
	if len(id) < 4 || from == start && len(id) < 8 || !named && !bytes.ContainsAny(id, "0123456789") || !usableID(id) {
		return nil
	}
	return id
}

// namesTransaction knows the id of a transaction, which in a message is the nearest thing to that
// of a request. As a field it is left alone: there it is often a payment's, or a span's.
func namesTransaction(key []byte) bool {
	stem := bytes.TrimRight(key[:max(0, len(key)-len("id"))], "._-")
	return ascii.EqualFold(stem, "txn") || ascii.EqualFold(stem, "transaction")
}

func isID(text []byte) bool { return idIn(text) != nil }

// idIn finds the trace or request id that a group in a header starts with, or has after
// a comma: "req-UUID user", "app,TRACE,SPAN", "TRACE-SPAN".
func idIn(text []byte) []byte {
	if len(text) < 16 {
		return nil
	}
	start := bytes.IndexByte(text, ',') + 1
	if start == 0 && ascii.HasPrefix(text, "req-") {
		if start = 4; len(text) >= 40 && ascii.IsUUID(text[4:40]) {
			return text[:40]
		}
	}
	if len(text) >= start+36 && ascii.IsUUID(text[start:start+36]) {
		return text[start : start+36]
	}
	end := ascii.Skip(text, start, ascii.IsHex)
	// Sixteen digits that start with "0000" are the address of a thread.
	if short := end-start == 16 && (start > 0 || end == len(text) && !ascii.HasPrefix(text, "0000")); (short || end-start == 32) && !ascii.IsAlnum(ascii.At(text, end)) {
		return text[start:end]
	}
	return nil
}
