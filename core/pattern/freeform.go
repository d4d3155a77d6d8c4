package pattern

import (
	"regexp"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// splitsToken reports a slot that stands for a part of what the scanner reads
// as one token or value. Only typed templates have those.
func splitsToken(pieces []piece) bool {
	var s scanner
	for i, p := range pieces {
		if p.slot == &querySlot { // it is part of no route
			return true
		}
		if !fillsToken(p.slot) {
			continue
		}
		before, after := neighbourText(pieces, i, -1), neighbourText(pieces, i, 1)
		if tokenBefore(before, len(before)) || tokenGoesOn(after, 0) || ascii.HasSuffix(before, "://") {
			return true
		}
		if p.slot != &textSlot && ascii.HasSuffix(before, "/") && !ascii.HasSuffix(before, "</") {
			return true
		}
		if unitEnd, _ := withUnit(after, 0, 0); unitEnd > 0 && p.slot.isValue() && p.slot.forms == formNumber {
			return true
		}
		s.read(before)
		if ascii.HasSuffix(s.shape, "\xff") && s.values[len(s.values)-1].forms&(formPath|formURL) != 0 {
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
