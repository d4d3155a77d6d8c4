package dsl

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// TermsBeyond matches the terms of a shape that are not among the sorted words.
// The complement is spelled out, since the ~ operator matches nothing on
// OpenSearch 3: such a term either leaves the words' trie or stops short in it.
func TermsBeyond(field string, sorted []string, shape string) Object {
	var clauses []Object
	for _, expression := range beyond(sorted, MaxRegexp-len("&"+shape)) {
		clauses = append(clauses, Regexp(field, expression+"&"+shape, "INTERSECTION"))
	}
	return Any(clauses...)
}

// beyond gives expressions of at most room bytes that together match any text but the sorted words.
func beyond(sorted []string, room int) (expressions []string) {
	room -= len("().*")
	leave, stop := walk("", sorted, room)
	for _, alternatives := range Pack(leave, room) {
		expressions = append(expressions, "("+alternatives+").*")
	}
	for _, alternatives := range Pack(stop, room) {
		expressions = append(expressions, "("+alternatives+")")
	}
	return expressions
}

// walk spells the trie below a prefix, in one piece if that fits and else branch by branch.
func walk(prefix string, tails []string, room int) (leave, stop []string) {
	if whole := prefix + leaving(tails); len(whole) <= room {
		if short, ok := stopping(tails); ok && prefix+short != "" {
			stop = []string{prefix + short}
		}
		return []string{whole}, stop
	}
	ends, letters, branches := branch(tails)
	if leave = []string{prefix + "[^" + strings.Join(letters, "") + "]"}; !ends && prefix != "" {
		stop = []string{prefix}
	}
	for i, letter := range letters {
		leaves, stops := walk(prefix+letter, branches[i], room)
		leave, stop = append(leave, leaves...), append(stop, stops...)
	}
	return leave, stop
}

// leaving matches a text up to the first letter with which no tail goes on.
func leaving(tails []string) string {
	_, letters, branches := branch(tails)
	if len(letters) == 0 {
		return "."
	}
	expression := "([^" + strings.Join(letters, "") + "]"
	for i, letter := range letters {
		expression += "|" + letter + leaving(branches[i])
	}
	return expression + ")"
}

// stopping matches the beginnings of tails that are not tails themselves, if there are any.
func stopping(tails []string) (expression string, ok bool) {
	ends, letters, branches := branch(tails)
	var further []string
	for i, letter := range letters {
		if short, ok := stopping(branches[i]); ok {
			further = append(further, letter+short)
		}
	}
	switch {
	case len(further) == 0:
		return "", !ends
	case ends:
		return "(" + strings.Join(further, "|") + ")", true
	}
	return "(" + strings.Join(further, "|") + ")?", true
}

// branch splits sorted tails by their first letter, which it escapes. ends reports an empty one.
func branch(tails []string) (ends bool, letters []string, branches [][]string) {
	for _, tail := range tails {
		first, size := utf8.DecodeRuneInString(tail)
		if size == 0 {
			ends = true
			continue
		}
		letter := string(first)
		if first < utf8.RuneSelf && !unicode.IsLetter(first) && !unicode.IsDigit(first) {
			letter = `\` + letter
		}
		if len(letters) == 0 || letters[len(letters)-1] != letter {
			letters, branches = append(letters, letter), append(branches, nil)
		}
		branches[len(branches)-1] = append(branches[len(branches)-1], tail[size:])
	}
	return ends, letters, branches
}

// Pack joins alternatives into as few expressions of at most room bytes as it can in order.
func Pack(alternatives []string, room int) []string {
	var packed []string
	for _, alternative := range alternatives {
		if last := len(packed) - 1; last >= 0 && len(packed[last])+1+len(alternative) <= room {
			packed[last] += "|" + alternative
		} else {
			packed = append(packed, alternative)
		}
	}
	return packed
}
