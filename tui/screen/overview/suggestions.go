package overview

import (
	"cmp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// fillSuggestions puts the first in the title's row when the pane is folded to that.
func (o *Screen) fillSuggestions(cells int, folded bool) {
	suggestions := o.evidence.Suggestions
	o.suggested.Note = nil
	if folded && len(suggestions) > 0 {
		o.suggested.Note = line{show.Muted(suggestions[0].Title)}.Truncate(cells - len(o.suggested.Title) - 8)
	}
	columns := widget.Columns{
		{Width: widget.Widest(suggestions, cells, func(s investigate.Suggestion) string { return s.Title })},
		{Width: widget.Rest},
	}
	const usefulCommand = 60
	o.suggested.Count, o.suggested.Blank = len(suggestions), o.awaited("Nothing to suggest")
	o.suggested.Row = func(i int) line {
		if cells-columns.Fixed() < usefulCommand {
			return line{show.Plain(suggestions[i].Title)}
		}
		return columns.Row(line{show.Plain(suggestions[i].Title)}, line{show.Muted(suggestions[i].Command)})
	}
}

// runSuggestion opens the screen of the suggested operation, on a scope of its own.
func (o *Screen) runSuggestion(suggestion investigate.Suggestion) {
	ui := o.UI
	if o.Scope.Saved {
		ui.Copy("the command, as its source cannot be reached from here", suggestion.Command)
		return
	}
	var next screen.Screen
	var err error
	switch suggestion.Tool {
	case core.Logs.Tool:
		next, err = decoded(core.Logs, suggestion, func(in core.LogsInput) screen.Screen {
			l := events.NewLines(ui, o.branch(in.Scope), "")
			l.Order = cmp.Or(in.Order, core.NewestFirst)
			l.FromWorst = l.Order == core.OldestFirst
			return l
		})
	case core.Context.Tool:
		next, err = decoded(core.Context, suggestion, func(in core.ContextInput) screen.Screen {
			return requests.NewTrace(ui, o.branch(in.Scope), screen.TraceRef{ID: in.TraceID})
		})
	case core.Aggregate.Tool:
		next, err = decoded(core.Aggregate, suggestion, func(in core.AggregateInput) screen.Screen { return counts.NewBreakdown(ui, o.branch(in.Scope), "", in) })
	case core.Compare.Tool:
		next, err = decoded(core.Compare, suggestion, func(in core.CompareInput) screen.Screen {
			in.Source = o.Scope.Source
			return counts.NewComparison(ui, in)
		})
	case core.Services.Tool:
		next = requests.NewServices(ui)
	case core.Investigate.Tool:
		next, err = decoded(core.Investigate, suggestion, func(in core.InvestigateInput) screen.Screen { return New(ui, o.branch(in.Scope), in) })
	default:
		err = fault.New(fault.Unsupported, "the console cannot run %s", suggestion.Tool).WithHint("Press y to copy the command.")
	}
	if err != nil {
		ui.Complain(err)
		return
	}
	next.Base().Crumb = suggestion.Title
	ui.Push(next)
}

func decoded[I any, O op.Result](operation *op.Op[I, O], suggestion investigate.Suggestion, open func(I) screen.Screen) (screen.Screen, error) {
	input, err := operation.Decode(suggestion.Args)
	if err != nil {
		return nil, err
	}
	return open(input), nil
}

// branch gives a suggestion's scope a life of its own, on the overview's source.
func (o *Screen) branch(of query.Scope) *screen.Scope {
	of.Source = o.Scope.Source
	return o.Scope.Branch(func(s *query.Scope) { *s = of })
}
