package pattern

import (
	"bytes"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/route"
)

// To the scanner the path of a request is one value, like any other path. A
// template may still spell out its route, as in /api/cart/<num>. Those pieces
// are then folded into one slot that takes only the paths of that route.

// isRequestPath reports a path after its method, as in `GET /a`, `GET "/a"` and
// `method=GET path=/a`, before it, as in `/a [GET]`, or under a key for one.
func isRequestPath(before, after []byte) bool {
	word, rest := wordBeforeValue(before)
	if len(word) == len(before)-len(rest) || !is(before, len(before)-1, blank) && !oneOf(`"|'|=`, before[len(before)-1:]) {
		return false
	}
	if equalsFold(word, "path") {
		word, _ = wordBeforeValue(rest)
	}
	return route.IsMethod(word) || equalsFold(word, "uri|url|route|endpoint") ||
		ascii.HasPrefix(after, " [") && route.IsMethod(after[2:skip(after, 2, letter)])
}

// segmentAt reads the value with which the segment at path[at] starts. Its
// forms are 0 if the segment is a word.
func segmentAt(path []byte, at int) (end int, forms form) {
	end = at
	for end < len(path) && path[end] != '/' && path[end] != '?' {
		end++
	}
	slot, length := route.Slot(path[at:end])
	switch slot {
	case "":
		return end, 0
	case "<num>":
		if forms = formNumber; length >= 8 {
			forms |= formHex
		}
	case "<uuid>":
		forms = formUUID
	case "<hex>":
		forms = formHex
	case "<email>":
		forms = formEmail
	}
	return at + length, forms | formID
}

// matchRoute reports whether a path is of the route. It tells found, which may
// be nil, where the path fills each slot.
func matchRoute(pieces []piece, path []byte, found func(start, end int)) bool {
	at := 0
	for _, p := range pieces {
		end := len(path)
		switch {
		case p.slot == nil:
			if !ascii.HasAt(path, at, p.literal) {
				return false
			}
			at += len(p.literal)
			continue
		case p.slot == &querySlot:
			if at < end && path[at] != '?' {
				return false
			}
		case ascii.At(path, at-1) != '/':
			return false
		case p.slot.forms == formPath:
			if at == end || path[at] == '?' {
				return false
			}
		default:
			var forms form
			if end, forms = segmentAt(path, at); forms&p.slot.forms == 0 {
				return false
			}
		}
		if found != nil {
			found(at, end)
		}
		at = end
	}
	return at == len(path)
}

// routePart describes a slot within a route. Only this slot and wider ones take its example.
type routePart struct {
	example, expr string
	fit           Fit
}

const reHexID = `(` + reHex + `{7,}[0-9]` + reHex + `*|` + reHex + `*[0-9]` + reHex + `{7,})`

var routeParts = map[string]routePart{
	"num":   {"9041726", `[0-9]+`, Exact},
	"uuid":  {"123e4567-e89b-12d3-a456-426614174000", reUUID, Exact},
	"hex":   {"0123abcd", reHexID, Subset},
	"email": {"a@b.io", reMailbox + `\@` + reMailbox, Subset},
	"id":    {"q-9041726", `([0-9]+|` + reUUID + `|` + reHexID + `|[A-Za-z]+[\-_][0-9]+)`, Subset},
	"path":  {"q~q/q~q", reWord + rePathTail, Subset},
	"query": {"?q", querySlot.expr, Exact},
}

func inRoute(slot *slotType) bool { return slot != nil && routeParts[slot.name].expr != "" }

func examplePath(pieces []piece) (path string) {
	for _, p := range pieces {
		if path += p.literal; p.slot != nil {
			path += routeParts[p.slot.name].example
		}
	}
	return path
}

// routeSlot gives the slot for the paths of a route, or nil if the pieces are none.
func routeSlot(pieces []piece) *slotType {
	slot := &slotType{name: "path", forms: formPath, route: pieces}
	for i, p := range pieces {
		if slot.expr += quoteRegexp(p.literal); p.slot == nil {
			continue
		}
		// A slot for the rest comes last, and after at least one segment.
		if p.slot.forms == formPath && (i+1 < len(pieces) || slot.expr == "/") {
			return nil
		}
		part := routeParts[p.slot.name]
		slot.expr, slot.fit = slot.expr+part.expr, max(slot.fit, part.fit)
	}
	example := []byte(strings.TrimSuffix(examplePath(pieces), routeParts[querySlot.name].example))
	if pathEnd(example, 0) < len(example) || !matchRoute(pieces, example, nil) {
		return nil
	}
	return slot
}

// foldRoutes puts one slot in the place of each path that has slots within it.
func foldRoutes(pieces []piece) []piece {
	var folded []piece
	for rest := pieces; len(rest) > 0; {
		before, slot, after := cutRoute(rest)
		if slot == nil || before == "" && len(folded) > 0 {
			folded, rest = append(folded, rest[0]), rest[1:]
			continue
		}
		folded, rest = append(appendLiteral(folded, before), piece{slot: slot}), after
	}
	return folded
}

// cutRoute finds a route that starts in the first piece and goes on past it.
func cutRoute(pieces []piece) (before string, slot *slotType, after []piece) {
	if len(pieces) < 2 || !inRoute(pieces[1].slot) || !strings.Contains(pieces[0].literal, "/") {
		return "", nil, nil
	}
	var s scanner
	opening := pieces[0].literal
	if s.read([]byte(opening + "0")); ascii.At(s.shape, len(s.shape)-1) != valueMark {
		return "", nil, nil
	}
	last := s.values[len(s.values)-1]
	if last.forms&formPath == 0 || s.src[last.start] != '/' {
		return "", nil, nil
	}
	inside := []piece{{literal: opening[last.start:]}}
	for after = pieces[1:]; len(after) > 0 && inRoute(after[0].slot); {
		if inside, after = append(inside, after[0]), after[1:]; len(after) == 0 || after[0].slot != nil {
			continue
		}
		literal := after[0].literal
		end := pathRest([]byte("0"+literal), 0) - 1
		inside, after = appendLiteral(inside, literal[:end]), slices.Concat(appendLiteral(nil, literal[end:]), after[1:])
	}
	if len(after) > 0 && after[0].slot != nil {
		return "", nil, nil
	}
	return opening[:last.start], routeSlot(inside), after
}

// appendRoute adds the route of a path, with a valueMark for each value, and the forms of those.
func appendRoute(key []byte, values []form, path []byte) (_ []byte, _ []form, hasQuery bool) {
	path, _, hasQuery = bytes.Cut(path, []byte("?"))
	for at := 0; at < len(path); {
		key = append(key, path[at])
		if at++; path[at-1] != '/' {
			continue
		}
		if end, forms := segmentAt(path, at); forms != 0 {
			key, values, at = append(key, valueMark), append(values, forms), end
		} else {
			key, at = append(key, path[at:end]...), end
		}
	}
	return key, values, hasQuery
}
