package plan

import (
	"fmt"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// The shapes of the terms that are probed for, which together are all those
// without a digit. An automaton over ASCII alone takes the server far less time to build.
var (
	hexWords   = dsl.Shape{Regexp: "[a-f]{4,}", Holds: hexWord}
	asciiWords = dsl.Shape{Regexp: "([a-f]{1,3}|[a-f]*[ -/:-`g-~][ -/:-~]*)", Holds: func(term string) bool { return dsl.IsASCII(term) && !hexWord(term) }}
	otherWords = dsl.Shape{Regexp: "[^0-9]*[^ -~][^0-9]*", Holds: func(term string) bool { return !dsl.IsASCII(term) }}
)

func queries(clauses []*Clause) dsl.Object {
	return dsl.Any(dsl.Map(clauses, func(c *Clause) dsl.Object { return c.Query })...)
}

func (in Input) remainder(clauses []*Clause) dsl.Object {
	parts := []dsl.Object{dsl.Not(queries(clauses))}
	if in.LevelUnknown != nil && !slices.ContainsFunc(clauses, func(c *Clause) bool { return c.levelUnknown }) {
		parts = append(parts, in.LevelUnknown)
	}
	for field, f := range in.Fields {
		worded := slices.DeleteFunc(slices.Clone(clauses), func(c *Clause) bool { return c.tests[field].vocabulary == nil })
		if len(worded) == 0 {
			continue
		}
		suspects := newProbe(f.Words, worded, field).lookAlikes()
		if len(worded) < len(clauses) {
			suspects = dsl.All(suspects, queries(worded))
		}
		parts = append(parts, suspects)
	}
	return dsl.Any(parts...)
}

// probe finds, among the events that some clauses take by the words of one field,
// those with a word that their clause does not explain.
type probe struct {
	path  string
	tests []*test
	// markers has, for each test, a clause that all its events match and others rarely:
	// a word that no other test knows, or else its whole clause.
	markers []dsl.Object
	marking wordSet
	// vocabulary lists the probed words that some test knows, sorted.
	vocabulary []string
}

func newProbe(path string, clauses []*Clause, field int) *probe {
	p, owners := &probe{path: path, marking: wordSet{}}, map[string]int{}
	for _, c := range clauses {
		p.tests = append(p.tests, c.tests[field])
		for word := range c.tests[field].vocabulary {
			owners[word]++
		}
	}
	for i, t := range p.tests {
		p.markers = append(p.markers, clauses[i].Query)
		if at := slices.IndexFunc(t.required, func(word string) bool {
			first, _ := utf8.DecodeRuneInString(word)
			return owners[word] == 1 && !hexWord(word) && !unicode.Is(unicode.So, first)
		}); at >= 0 {
			p.markers[i], p.marking[t.required[at]] = dsl.Terms(path, t.required[at]), true
		}
	}
	for i, c := range clauses {
		if field == 0 {
			c.marker = p.markers[i]
		}
	}
	p.vocabulary = slices.DeleteFunc(slices.Sorted(maps.Keys(owners)), func(word string) bool { return !probed(word) })
	return p
}

// lookAlikes matches a word that another clause knows, or one that none knows.
func (p *probe) lookAlikes() dsl.Object {
	ids := dsl.TermsBeyond(p.path, p.vocabulary, hexWords)
	unknown := dsl.Any(wordsBeyond(p.path, p.vocabulary), dsl.Without(ids, p.marked(func(t *test) bool { return t.hex })))
	return dsl.Any(p.misplaced(), unknown)
}

// wordsBeyond matches the probed words, other than those that look like an id, that are not among the sorted ones.
func wordsBeyond(path string, sorted []string) dsl.Object {
	return dsl.Any(dsl.TermsBeyond(path, sorted, asciiWords), dsl.TermsBeyond(path, sorted, otherWords))
}

// misplaced matches the events with the own words of two tests, or with a word that several
// know and the marker of none of them. Asking test by test would walk each word's postings many times.
func (p *probe) misplaced() dsl.Object {
	// Words that the same tests know share a clause.
	var alike [][]string
	var owners []dsl.Object
	at, own := map[string]int{}, make([][]string, len(p.tests))
	for _, word := range p.vocabulary {
		knows := func(t *test) bool { return t.vocabulary[word] || t.hex && hexWord(word) }
		var knowing []int
		for i, t := range p.tests {
			if knows(t) {
				knowing = append(knowing, i)
			}
		}
		if p.marking[word] || len(knowing) == len(p.tests) {
			continue
		} else if len(knowing) == 1 {
			own[knowing[0]] = append(own[knowing[0]], word)
			continue
		}
		key := fmt.Sprint(knowing)
		if _, known := at[key]; !known {
			at[key], alike, owners = len(alike), append(alike, nil), append(owners, p.marked(knows))
		}
		alike[at[key]] = append(alike[at[key]], word)
	}
	var signs []dsl.Object
	for i, words := range own {
		signs = append(signs, dsl.Any(p.markers[i], dsl.Terms(p.path, words...)))
	}
	suspects := []dsl.Object{dsl.AtLeast(2, signs...)}
	for i, words := range alike {
		suspects = append(suspects, dsl.Without(dsl.Terms(p.path, words...), owners[i]))
	}
	return dsl.Any(suspects...)
}

func (p *probe) marked(pick func(*test) bool) dsl.Object {
	var markers []dsl.Object
	for i, t := range p.tests {
		if pick(t) {
			markers = append(markers, p.markers[i])
		}
	}
	return dsl.Any(markers...)
}
