package peel

import (
	"cmp"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// fit says how well the cell serves the group that its witnesses have come to be in.
func (c *Cell) fit() logs.Accuracy {
	group := c.witnesses[0].group
	switch {
	case group.Template == nil || slices.ContainsFunc(c.witnesses, func(w *witness) bool { return w.group != group }):
		return logs.Estimated
	case c.Whole && (group.Template.String() == c.template.String() || group.Template.Covers(c.template)):
		return logs.Exact
	}
	return logs.Matched
}

// stable reports whether every cell is as good as when it was made.
func (p *Part) stable() bool {
	return !slices.ContainsFunc(p.Cells, func(c *Cell) bool { return c.fit() == logs.Estimated || c.Whole && c.fit() != logs.Exact })
}

// Worse gives the less trustworthy of two accuracies.
func Worse(a, b logs.Accuracy) logs.Accuracy {
	order := []logs.Accuracy{logs.Exact, logs.Matched, logs.Estimated}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}

// conclude leaves each group the rows of the last remainder, since the cells
// hold the other sampled events, and says how far its count can be trusted.
func (r *run) conclude(groups []*Group) {
	for _, p := range r.Parts {
		for _, row := range p.rows {
			row.counted = true
		}
		p.Read = int64(len(p.rows))
		switch {
		case len(p.Cells) == 0:
			p.Unread = dsl.Nothing()
		case p.Read < p.Remainder || p.Read > fewIDs:
			p.Unread = dsl.Not(p.residue)
		default:
			p.Unread = dsl.Not(documents(p.rows))
		}
		for _, cell := range p.Cells {
			cell.Group = cell.witnesses[0].group
			cell.Group.Cells = append(cell.Group.Cells, cell)
		}
	}
	for _, group := range groups {
		group.Rows = slices.DeleteFunc(group.Rows, func(row *Row) bool { return !row.counted })
		group.Accuracy = logs.Exact
		for _, p := range r.Parts {
			group.Accuracy = Worse(group.Accuracy, p.accuracy(group, r.Class != nil))
		}
	}
}

// accuracy is Exact only if no event of the group can be in another's cell, and
// no other event in the group's own.
func (p *Part) accuracy(group *Group, classed bool) logs.Accuracy {
	if p.Read < p.Remainder {
		return logs.Estimated
	}
	unseenStack := hides(p.Layout, math.MaxInt)
	accuracy, known, worded := logs.Exact, wordSet{}, false
	for _, cell := range p.Cells {
		switch {
		case cell.fit() == logs.Estimated, !cell.Whole && p.Unprobed:
			return logs.Estimated
		case !cell.Whole && cell.Group == group, cell.Whole && (cell.fit() != logs.Exact || classed), unseenStack:
			accuracy = logs.Matched
		}
		worded = worded || !cell.Whole
		if !cell.Whole {
			for word := range cell.vocabulary {
				known[word] = true
			}
		}
	}
	if worded && !p.standsOut(group, known) {
		return logs.Matched
	}
	return accuracy
}

// standsOut reports whether each event of the group has a word in its message
// that sends it to the remainder if a cell of words takes it.
func (p *Part) standsOut(group *Group, known wordSet) bool {
	if group.Template == nil {
		return false
	}
	return slices.ContainsFunc(Chunks(group.Template), func(chunk string) bool {
		return slices.ContainsFunc(Words(chunk), func(word string) bool { return probed(word) && !hexWord(word) && !known[word] })
	})
}

func documents(rows []*Row) dsl.Object {
	refs := make([]dsl.Ref, len(rows))
	for i, row := range rows {
		refs[i] = row.Ref()
	}
	slices.SortFunc(refs, func(a, b dsl.Ref) int { return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID)) })
	return dsl.Documents(refs)
}

// Select matches the events of the wanted classes in a job of one part. Events
// that the budget left unread go with the majority of those that were read.
func (r *Result) Select(p *Part, wanted func(class int) bool) dsl.Object {
	var rows [2][]*Row
	var cells [2][]dsl.Object
	for _, group := range r.Groups {
		side := 0
		if wanted(group.Class) {
			side = 1
		}
		rows[side] = append(rows[side], group.Rows...)
		for _, cell := range group.Cells {
			cells[side] = append(cells[side], cell.Clause)
		}
	}
	held := func(side int) dsl.Object {
		return dsl.Any(dsl.All(p.Scope, dsl.Any(cells[side]...), p.Unread), documents(rows[side]))
	}
	if len(rows[1]) > len(rows[0]) && (len(rows[1]) > fewIDs || p.Read < p.Remainder) {
		return dsl.Without(p.Scope, held(0))
	}
	return held(1)
}
