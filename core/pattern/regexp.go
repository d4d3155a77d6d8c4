package pattern

import (
	"bytes"
	"regexp"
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
		if fit = max(fit, pieceFit); fit == Superset {
			return t.looseRegexp(), Superset
		}
		out.WriteString(expr)
	}
	return reEdge + out.String() + reEdge, fit
}

func literalRegexp(literal string) (string, Fit) {
	var s scanner
	s.read([]byte(literal), true)
	for _, v := range s.values {
		if bytes.IndexByte(s.text(v), ' ') >= 0 {
			return "", Superset // the space in a typed "5 ms" stands for no other blank
		}
	}
	return strings.ReplaceAll(quoteRegexp(literal), " ", reSpace), Exact
}

// looseRegexp asks only for the literals, in their order.
func (t *Template) looseRegexp() string {
	var out strings.Builder
	out.WriteString(".*")
	for _, literal := range t.Literals() {
		out.WriteString(quoteRegexp(literal) + ".*")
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

// splitsToken reports a slot that stands for a part of what the scanner reads
// as one token or value. Only typed templates have those.
func splitsToken(pieces []piece) bool {
	var s scanner
	for i, p := range pieces {
		if !fillsToken(p.slot) {
			continue
		}
		before, after := neighbourText(pieces, i, -1), neighbourText(pieces, i, 1)
		if tokenBefore(before, len(before)) || tokenGoesOn(after, 0) || hasSuffix(before, "://") {
			return true
		}
		if p.slot != &textSlot && hasSuffix(before, "/") && !hasSuffix(before, "</") {
			return true
		}
		if unitEnd, _ := withUnit(after, 0, 0); unitEnd > 0 && p.slot.isValue() && p.slot.forms == formNumber {
			return true
		}
		s.read(before, true)
		if hasSuffix(s.shape, "\xff") && s.values[len(s.values)-1].forms&(formPath|formURL) != 0 {
			return true
		}
	}
	return false
}

// fillsToken reports the slots that mining never puts against a word.
func fillsToken(slot *slotType) bool {
	return slot == &textSlot || slot != nil && slot.forms&^(formPath|formURL|formIPv6|formTimestamp|formList) != 0
}

// neighbourText gives the literal on one side of a slot, with a digit for a slot that comes next.
func neighbourText(pieces []piece, i, step int) []byte {
	var literal []byte
	if i += step; i >= 0 && i < len(pieces) && pieces[i].slot == nil {
		literal = []byte(pieces[i].literal)
		i += step
	}
	switch {
	case i < 0 || i >= len(pieces) || !fillsToken(pieces[i].slot):
		return literal
	case step < 0:
		return append([]byte{'0'}, literal...)
	}
	return append(literal, '0')
}

func compileFreeform(pieces []piece) (*regexp.Regexp, error) {
	var expr strings.Builder
	for _, p := range pieces {
		switch {
		case p.slot == nil:
			expr.WriteString(regexp.QuoteMeta(p.literal))
		case p.slot.fit == Exact:
			expr.WriteString("(" + strings.ReplaceAll(p.slot.expr, "(", "(?:") + ")")
		case p.slot.many:
			expr.WriteString("(.+?)")
		default:
			expr.WriteString("([^ \n]+?)")
		}
	}
	return regexp.Compile("(?s)^" + expr.String() + "$")
}
