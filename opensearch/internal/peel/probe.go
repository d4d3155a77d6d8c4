package peel

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// residueOf matches the events that must be read: those in no cell, and those
// that a cell would take by its words although they have other words too.
func (p *Part) residueOf(cells []*Cell) dsl.Object {
	var all, byWords []dsl.Object
	var worded []*Cell
	for _, cell := range cells {
		if all = append(all, cell.Clause); !cell.Whole {
			byWords, worded = append(byWords, cell.Clause), append(worded, cell)
		}
	}
	outside := dsl.Not(dsl.Any(all...))
	if len(worded) == 0 || p.Unprobed {
		return outside
	}
	suspect := lookAlikes(p.Layout.Role(logs.RoleMessage).Words, worded)
	if len(worded) < len(cells) {
		suspect = dsl.All(suspect, dsl.Any(byWords...))
	}
	return dsl.Any(outside, suspect)
}

// lookAlikes matches, among the events of the cells, those with a word that their
// cell does not explain. Asking cell by cell would walk the postings of every
// other cell's words each time; this walks each word's postings once.
func lookAlikes(field string, cells []*Cell) dsl.Object {
	owners := map[string][]int{}
	var hexOwners []int
	for i, cell := range cells {
		for word := range cell.vocabulary {
			owners[word] = append(owners[word], i)
		}
		if cell.hex {
			hexOwners = append(hexOwners, i)
		}
	}
	markers, marking := make([]dsl.Object, len(cells)), map[string]bool{}
	for i, cell := range cells {
		if word := cell.marker(owners); word != "" {
			markers[i], marking[word] = dsl.Terms(field, word), true
		} else {
			markers[i] = cell.Clause
		}
	}
	ownedBy := func(owners []int) dsl.Object {
		var clauses []dsl.Object
		for _, i := range owners {
			clauses = append(clauses, markers[i])
		}
		return dsl.Any(clauses...)
	}

	var vocabulary []string
	alike := map[string][]string{}
	for _, word := range slices.Sorted(maps.Keys(owners)) {
		if !probed(word) {
			continue
		}
		if vocabulary = append(vocabulary, word); hexWord(word) {
			owners[word] = slices.Compact(slices.Sorted(slices.Values(append(owners[word], hexOwners...))))
		}
		if len(owners[word]) < len(cells) && !marking[word] {
			key := fmt.Sprint(owners[word])
			alike[key] = append(alike[key], word)
		}
	}
	suspects := []dsl.Object{dsl.AtLeast(2, markers...)}
	for _, key := range slices.Sorted(maps.Keys(alike)) {
		suspects = append(suspects, dsl.Without(dsl.Terms(field, alike[key]...), ownedBy(owners[alike[key][0]])))
	}
	only := func(keep func(string) bool) []string {
		return slices.DeleteFunc(slices.Clone(vocabulary), func(word string) bool { return !keep(word) })
	}
	// An automaton over ASCII alone takes the server far less time to build, so the other words get their own.
	return dsl.Any(append(suspects,
		wordsBeyond(field, only(isASCII), "[ -/:-~]+&(.*[^a-f].*|.{1,3})"),
		wordsBeyond(field, only(func(word string) bool { return !isASCII(word) }), "[^0-9]*[^ -~][^0-9]*"),
		dsl.Without(wordsBeyond(field, only(hexWord), "[a-f]{4,}"), ownedBy(hexOwners)),
	)...)
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

// marker is a cheap stand-in for the cell: a word that it requires and no other cell knows, if there is one.
func (c *Cell) marker(owners map[string][]int) string {
	for _, word := range c.required {
		if first, _ := utf8.DecodeRuneInString(word); len(owners[word]) == 1 && !hexWord(word) && !unicode.Is(unicode.So, first) {
			return word
		}
	}
	return ""
}

// wordsBeyond matches the terms of a shape that are not among the sorted words.
// The complement is spelled out, since the ~ operator matches nothing on OpenSearch 3.
func wordsBeyond(field string, sorted []string, shape string) dsl.Object {
	room := maxRegexp - len(shape) - len("()&")
	var clauses []dsl.Object
	for _, expression := range pack(complement("", sorted, room), room) {
		clauses = append(clauses, dsl.Regexp(field, "("+expression+")&"+shape, "INTERSECTION"))
	}
	return dsl.Any(clauses...)
}

// complement gives alternatives, each at most room long, that together match
// the prefix followed by any text but one of the sorted tails.
func complement(prefix string, tails []string, room int) []string {
	if whole := prefix + "(" + notAmong(tails) + ")"; len(whole) <= room {
		return []string{whole}
	}
	ends, letters, branches := branch(tails)
	other := prefix + "([^" + strings.Join(letters, "") + "].*)"
	if !ends {
		other += "?"
	}
	alternatives := []string{other}
	for i, letter := range letters {
		alternatives = append(alternatives, complement(prefix+letter, branches[i], room)...)
	}
	return alternatives
}

// notAmong matches any text but one of the sorted tails.
func notAmong(tails []string) string {
	ends, letters, branches := branch(tails)
	if len(letters) == 0 {
		if ends {
			return ".+"
		}
		return ".*"
	}
	expression := "([^" + strings.Join(letters, "") + "].*"
	for i, letter := range letters {
		expression += "|" + letter + notAmong(branches[i])
	}
	if ends {
		return expression + ")"
	}
	return expression + ")?"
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

// pack joins alternatives into as few expressions of at most room bytes as it can in order.
func pack(alternatives []string, room int) []string {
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
