package peel

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// inOrder asks for the longest runs of the template's words that every witness
// has, so that the same words in another order fall outside the cell.
func (c *Cell) inOrder(field string) dsl.Object {
	var runs []string
	for _, part := range c.template.Parts() {
		if part.Slot {
			continue
		}
		// A word at either end may be glued to a slot's value.
		words := slices.DeleteFunc(Words(part.Text), func(word string) bool { return !slices.Contains(c.required, word) })
		run := strings.Join(words, " ")
		if len(words) > 1 && !slices.ContainsFunc(c.witnesses, func(w *witness) bool { return !w.hasRuns(run) }) {
			runs = append(runs, run)
		}
	}
	slices.SortStableFunc(runs, func(a, b string) int { return len(b) - len(a) })
	c.runs = runs[:min(len(runs), maxRuns)]
	var clauses []dsl.Object
	for _, run := range c.runs {
		clauses = append(clauses, dsl.Phrase(field, run))
	}
	return dsl.All(clauses...)
}

func (w *witness) hasRuns(runs ...string) bool {
	if w.sequence == "" && len(runs) > 0 {
		w.sequence = " " + strings.Join(Words(w.message), " ") + " "
	}
	return !slices.ContainsFunc(runs, func(run string) bool { return !strings.Contains(w.sequence, " "+run+" ") })
}
