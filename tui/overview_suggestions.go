package tui

import (
	"cmp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (o *overview) fillSuggestions(cells int) {
	suggestions := o.evidence.Suggestions
	columns := widget.Columns{
		{Width: widget.Widest(suggestions, cells, func(s investigate.Suggestion) string { return s.Title })},
		{Width: widget.Rest},
	}
	const usefulCommand = 60
	o.suggested.Count, o.suggested.Blank = len(suggestions), o.awaited("Nothing to suggest")
	o.suggested.Row = func(i int) line {
		if cells-columns.Fixed() < usefulCommand {
			return line{plain(suggestions[i].Title)}
		}
		return columns.Row(line{plain(suggestions[i].Title)}, line{muted(suggestions[i].Command)})
	}
}

// runSuggestion opens the screen of the suggested operation, on a scope of its own.
func (o *overview) runSuggestion(suggestion investigate.Suggestion) {
	a := o.app
	if o.scope.saved {
		a.copy("the command, as its source cannot be reached from here", suggestion.Command)
		return
	}
	branch := func(of core.Scope) *scope {
		of.Source = o.scope.Source
		return o.scope.branch(func(s *core.Scope) { *s = of })
	}
	var next screen
	var err error
	switch suggestion.Tool {
	case core.Logs.Tool:
		next, err = decoded(core.Logs, suggestion, func(in core.LogsInput) screen {
			l := a.newLines(branch(in.Scope), "")
			l.order = cmp.Or(in.Order, core.NewestFirst)
			return l
		})
	case core.Context.Tool:
		next, err = decoded(core.Context, suggestion, func(in core.ContextInput) screen { return a.newTrace(branch(in.Scope), traceRef{id: in.TraceID}) })
	case core.Aggregate.Tool:
		next, err = decoded(core.Aggregate, suggestion, func(in core.AggregateInput) screen { return a.newBreakdown(branch(in.Scope), "", in) })
	case core.Investigate.Tool:
		next, err = decoded(core.Investigate, suggestion, func(in core.InvestigateInput) screen { return a.newOverview(branch(in.Scope), in) })
	default:
		err = fault.New(fault.Unsupported, "the console cannot run %s", suggestion.Tool).WithHint("Press y to copy the command.")
	}
	if err != nil {
		a.complain(err)
		return
	}
	next.base().crumb = suggestion.Title
	a.push(next)
}

func decoded[I any, O core.Result](op *core.Op[I, O], suggestion investigate.Suggestion, open func(I) screen) (screen, error) {
	input, err := op.Decode(suggestion.Args)
	if err != nil {
		return nil, err
	}
	return open(input), nil
}
