package peel

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// The shapes of the terms that are probed for, which together are all those
// without a digit. An automaton over ASCII alone takes the server far less time to build.
const (
	hexWords   = "[a-f]{4,}"
	asciiWords = "([a-f]{1,3}|[a-f]*[ -/:-`g-~][ -/:-~]*)"
	otherWords = "[^0-9]*[^ -~][^0-9]*"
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
	if len(worded) == 0 {
		return outside
	}
	field := p.Layout.Role(logs.RoleMessage).Words
	owners := mark(field, worded)
	if p.Unprobed {
		return outside
	}
	suspect := lookAlikes(field, worded, slices.Sorted(maps.Keys(owners)))
	if len(worded) < len(cells) {
		suspect = dsl.All(suspect, dsl.Any(byWords...))
	}
	return dsl.Any(outside, suspect)
}

// lookAlikes matches, among the events of the cells, those with a word that their
// cell does not explain: one that another cell has, or one that none has.
func lookAlikes(field string, cells []*Cell, known []string) dsl.Object {
	vocabulary := slices.DeleteFunc(known, func(word string) bool { return !probed(word) })
	only := func(keep func(string) bool) []string {
		return slices.DeleteFunc(slices.Clone(vocabulary), func(word string) bool { return !keep(word) })
	}
	return dsl.Any(
		misplaced(field, cells, vocabulary),
		wordsBeyond(field, only(isASCII), asciiWords),
		wordsBeyond(field, only(func(word string) bool { return !isASCII(word) }), otherWords),
		dsl.Without(wordsBeyond(field, only(hexWord), hexWords), marking(cells, func(c *Cell) bool { return c.hex })),
	)
}

// misplaced matches the events with a known word whose marker is not that of a
// cell which knows it. Asking cell by cell would walk each word's postings many times.
func misplaced(field string, cells []*Cell, vocabulary []string) dsl.Object {
	var markers []dsl.Object
	for _, cell := range cells {
		markers = append(markers, cell.Marker)
	}
	// Words that the same cells know share a clause.
	var alike [][]string
	var owners []dsl.Object
	at := map[string]int{}
	for _, word := range vocabulary {
		knows := func(c *Cell) bool { return c.vocabulary[word] || c.hex && hexWord(word) }
		if !slices.ContainsFunc(cells, func(c *Cell) bool { return !knows(c) }) || slices.ContainsFunc(cells, func(c *Cell) bool { return c.markedBy == word }) {
			continue
		}
		key := ""
		for i, cell := range cells {
			if knows(cell) {
				key += strconv.Itoa(i) + " "
			}
		}
		if _, known := at[key]; !known {
			at[key], alike, owners = len(alike), append(alike, nil), append(owners, marking(cells, knows))
		}
		alike[at[key]] = append(alike[at[key]], word)
	}
	suspects := []dsl.Object{dsl.AtLeast(2, markers...)}
	for i, words := range alike {
		suspects = append(suspects, dsl.Without(dsl.Terms(field, words...), owners[i]))
	}
	return dsl.Any(suspects...)
}

func marking(cells []*Cell, pick func(*Cell) bool) dsl.Object {
	var markers []dsl.Object
	for _, cell := range cells {
		if pick(cell) {
			markers = append(markers, cell.Marker)
		}
	}
	return dsl.Any(markers...)
}

func isASCII(word string) bool {
	return !strings.ContainsFunc(word, func(r rune) bool { return r > unicode.MaxASCII })
}

// mark gives each cell its marker: a word that it requires and no other cell
// knows, or else its clause. It counts the cells that know each word.
func mark(field string, cells []*Cell) map[string]int {
	owners := map[string]int{}
	for _, cell := range cells {
		for word := range cell.vocabulary {
			owners[word]++
		}
	}
	for _, cell := range cells {
		cell.Marker, cell.markedBy = cell.Clause, ""
		if at := slices.IndexFunc(cell.required, func(word string) bool {
			first, _ := utf8.DecodeRuneInString(word)
			return owners[word] == 1 && !hexWord(word) && !unicode.Is(unicode.So, first)
		}); at >= 0 {
			cell.Marker, cell.markedBy = dsl.Terms(field, cell.required[at]), cell.required[at]
		}
	}
	return owners
}
