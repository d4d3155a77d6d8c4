package peel

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// stackCondition is what a cell asks of the stack fields, for the server and for a witness.
type stackCondition struct {
	clause dsl.Object
	holds  func(*witness) bool
	// blind is set when the events have a stack and the clause cannot tell it from another.
	blind bool
}

func hasStack(l *layout.Layout) dsl.Object {
	var clauses []dsl.Object
	for _, stack := range l.Stacks {
		clauses = append(clauses, stack.Exists())
	}
	return dsl.Any(clauses...)
}

// hides reports a field in which the server may not see a stack of this length.
func hides(l *layout.Layout, length int) bool {
	return slices.ContainsFunc(l.Stacks, func(f layout.Field) bool {
		return !f.Searchable() || f.Words == "" && f.Type != "wildcard" && length > UsualIgnoreAbove
	})
}

func (w *witness) mayHideStack() bool { return hides(w.Part.Layout, len(w.stack)) }

func (c *Cell) stackTest(literals wordSet, frugal bool) stackCondition {
	l := c.Part.Layout
	if !slices.ContainsFunc(c.witnesses, func(w *witness) bool { return w.stack != "" }) {
		return stackCondition{clause: dsl.Not(hasStack(l)), holds: func(w *witness) bool { return w.stack == "" || w.mayHideStack() }}
	}
	words := shared(literals, c.witnesses, (*witness).wordsOfStack)
	pieces := slices.DeleteFunc(slices.Clone(c.template.Literals()), func(piece string) bool {
		return len(piece) <= len("at") || len(piece) > MaxWildcard || slices.ContainsFunc(c.witnesses, func(w *witness) bool { return !strings.Contains(w.stack, piece) })
	})
	pieces = pieces[:min(len(pieces), maxStackScans)]
	var clauses []dsl.Object
	for _, stack := range l.Stacks {
		switch {
		case stack.Words != "" && len(words) > 0:
			clauses = append(clauses, stack.Within(dsl.AllWords(stack.Words, strings.Join(words, " "))))
		case stack.Whole != "" && len(pieces) > 0 && !frugal:
			var all []dsl.Object
			for _, piece := range pieces {
				all = append(all, dsl.Contains(stack.Whole, piece))
			}
			clauses = append(clauses, stack.Within(dsl.All(all...)))
		default:
			return stackCondition{clause: dsl.Everything(), holds: func(*witness) bool { return true }, blind: true}
		}
	}
	return stackCondition{clause: dsl.Any(clauses...), holds: func(w *witness) bool { return w.stack != "" && w.wordsOfStack().hasAll(words) }}
}
