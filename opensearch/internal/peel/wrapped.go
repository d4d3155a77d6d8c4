package peel

import (
	"slices"

	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// lineCell serves wrapped events where there is only a keyword. It mines the
// stored lines, and counts by a regexp for the commonest of their templates.
// It gives nil if that could take the events of another group.
func (r *run) lineCell(p *Part, witnesses []*witness) *Cell {
	miner := pattern.NewMiner(func(dst, src *[]*witness) { *dst = append(*dst, *src...) })
	for _, w := range witnesses {
		shape := miner.Add([]byte(w.message))
		*shape = append(*shape, w)
	}
	lines, _ := miner.Groups()
	if len(lines) == 0 {
		return nil
	}
	line := slices.MaxFunc(lines, func(a, b pattern.Group[[]*witness]) int { return len(*a.Value) - len(*b.Value) })
	group, clause := witnesses[0].group, WholeMatch(p.Layout, line.Template)
	own := shared(literalWords(group.Template), *line.Value, (*witness).messageWords)
	literals, level := literalWords(line.Template), (*line.Value)[0].Level()
	// With the level in a slot, the regexp would take the same message at any other level.
	anyLevel := r.Class != nil && level != "" && !slices.ContainsFunc(level.Words(), func(word string) bool { return literals[word] })
	if dsl.IsNothing(clause) || anyLevel || len(own) == 0 || !literals.hasAll(own) ||
		slices.ContainsFunc(p.witnesses, func(w *witness) bool { return w.group != group && line.Template.Match([]byte(w.message)) }) {
		return nil
	}
	witnesses = slices.DeleteFunc(slices.Clone(witnesses), func(w *witness) bool { return !line.Template.Match([]byte(w.message)) })
	return &Cell{Part: p, Group: group, Clause: clause, Whole: true, template: line.Template, witnesses: witnesses}
}
