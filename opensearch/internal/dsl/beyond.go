package dsl

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// Shape is a kind of term, as the server and as Go tell it.
type Shape struct {
	Regexp string
	Holds  func(term string) bool
}

// TermsBeyond matches the terms of a shape that are not among the sorted words.
// The complement is spelled out, since the ~ operator matches nothing on
// OpenSearch 3: such a term either leaves the words' trie or stops short in it.
func TermsBeyond(field string, sorted []string, shape Shape) Object {
	sorted = slices.DeleteFunc(slices.Clone(sorted), func(word string) bool { return !shape.Holds(word) })
	clauses := []Object{Terms(field, slices.DeleteFunc(beginnings(sorted), func(term string) bool { return !shape.Holds(term) })...)}
	for _, expression := range departures(sorted, MaxRegexp-len("&"+shape.Regexp)) {
		clauses = append(clauses, Regexp(field, expression+"&"+shape.Regexp, "INTERSECTION"))
	}
	return Any(clauses...)
}

// beginnings lists those of the sorted words that are not words themselves.
func beginnings(sorted []string) (found []string) {
	for _, word := range sorted {
		for end := range word {
			if _, isWord := slices.BinarySearch(sorted, word[:end]); end > 0 && !isWord {
				found = append(found, word[:end])
			}
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// departures gives expressions of at most room bytes that together match any text that no word starts with.
func departures(sorted []string, room int) (expressions []string) {
	room -= len("().*")
	for _, alternatives := range Pack(walk("", sorted, room), room) {
		expressions = append(expressions, "("+alternatives+").*")
	}
	return expressions
}

// walk spells the trie below a prefix, in one piece if that fits and else branch by branch.
func walk(prefix string, tails []string, room int) []string {
	if whole := prefix + leaving(tails); len(whole) <= room {
		return []string{whole}
	}
	letters, branches := branch(tails)
	pieces := []string{prefix + "[^" + strings.Join(letters, "") + "]"}
	for i, letter := range letters {
		pieces = append(pieces, walk(prefix+letter, branches[i], room)...)
	}
	return pieces
}

// leaving matches a text up to the first letter with which no tail goes on.
func leaving(tails []string) string {
	letters, branches := branch(tails)
	if len(letters) == 0 {
		return "."
	}
	expression := "([^" + strings.Join(letters, "") + "]"
	for i, letter := range letters {
		expression += "|" + letter + leaving(branches[i])
	}
	return expression + ")"
}

// branch splits sorted tails by their first letter, which it quotes.
func branch(tails []string) (letters []string, branches [][]string) {
	for _, tail := range tails {
		_, size := utf8.DecodeRuneInString(tail)
		if size == 0 {
			continue
		}
		if letter := Quote(tail[:size]); len(letters) == 0 || letters[len(letters)-1] != letter {
			letters, branches = append(letters, letter), append(branches, nil)
		}
		branches[len(branches)-1] = append(branches[len(branches)-1], tail[size:])
	}
	return letters, branches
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
