package pattern

import (
	"bytes"
	"strings"
)

// Fit says how a regular expression relates to Match.
type Fit int

// The fits. They hold for messages of up to 32 KiB, and so for every keyword.
const (
	// Exact accepts the same messages as Match.
	Exact Fit = iota
	// Subset accepts only messages that Match accepts, but may miss some.
	Subset
	// Superset accepts every message that Match accepts, and maybe others.
	Superset
)

const (
	reEdge  = "[ \t\r\n]*"
	reSpace = "[ \t\r]+"
)

// Regexp gives an expression for whole messages, without anchors, that Lucene
// and RE2 (with the s flag) read alike. It is exact where it can be, and else
// a subset where it can be.
func (t *Template) Regexp() (expr string, fit Fit) {
	sketch, starts := sketchOf(t.pieces)
	if t.freeform != nil || bytes.ContainsAny(sketch, "\n\x1b") || hasLongRun(sketch) {
		return t.looseRegexp(), Superset
	}
	var out strings.Builder
	for i, p := range t.pieces {
		expr, pieceFit := literalRegexp(p.literal)
		if p.slot != nil {
			expr, pieceFit = p.slot.regexpBetween(sketch[:starts[i]], sketch[starts[i]+1:])
		}
		if fit = max(fit, pieceFit); fit == Superset || besideNumber(t.pieces, i) {
			return t.looseRegexp(), Superset
		}
		out.WriteString(expr)
	}
	return reEdge + out.String() + reEdge, fit
}

func literalRegexp(literal string) (string, Fit) {
	var s scanner
	s.read([]byte(literal))
	for _, v := range s.values {
		// The space in a typed "5 ms" stands for no other blank, and an address or a time may run on into a slot.
		if bytes.IndexByte(s.text(v), ' ') >= 0 || v.forms&(formURL|formIPv6|formMAC|formTime) != 0 {
			return "", Superset
		}
	}
	return strings.ReplaceAll(quoteRegexp(literal), " ", reSpace), Exact
}

// looseRegexp asks only for the literals, in their order. It stops where a
// line may end, since the lines of a stack trace are not in the message's order.
func (t *Template) looseRegexp() string {
	var out strings.Builder
	out.WriteString(".*")
	for _, p := range t.printed {
		line, _, ends := strings.Cut(p.literal, "\n")
		for _, literal := range strings.FieldsFunc(line, standsForOthers) {
			out.WriteString(quoteRegexp(literal) + ".*")
		}
		if ends || p.slot != nil && p.slot.many {
			break
		}
	}
	return out.String()
}

func quoteRegexp(literal string) string {
	var out strings.Builder
	for _, r := range literal {
		if strings.ContainsRune(`\.+*?()|[]{}^$"<>@#&~`, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}
