package screen

import (
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Blank is what an empty pane says: that it is loading, why it failed, or that
// there is nothing, with the reasons that the answer gave.
func (p *Page) Blank(nothing string) []widget.Line {
	switch failure := p.Request.Failure; {
	case p.Shown == 0 && p.Scoped && p.Scope.LacksIndex():
		return []line{{show.Strong("Which index holds the logs?")}, nil, show.KeyHint("I", "pick one")}
	case p.Shown == 0 && failure != nil:
		return append(show.Failure(failure), nil, p.waysOutOfFailure())
	case p.Shown == 0 && p.Request.Running():
		return []line{p.UI.Activity(&p.Request), progressBar(&p.Request, 30), show.KeyHint("esc", "cancel")}
	}
	lines := []line{{widget.Bold.Of("∅ " + nothing)}}
	for _, warning := range p.Answer.Warnings {
		lines = append(lines, nil, line{widget.Warning.Of(doc.OneLine(warning.Message))})
	}
	return append(lines, nil, p.waysOutOfNothing())
}

// NoEvent names the level, as it is the one filter that the user may not have set.
func (p *Page) NoEvent() string {
	if least := p.Scope.Least(); least != "" && len(p.Answer.Warnings) == 0 {
		return "No event at " + string(least) + " or worse matches this scope"
	}
	return "No event matches this scope"
}

// waysOutOfFailure gives the console's keys, as a failure's own hint speaks of the command line.
func (p *Page) waysOutOfFailure() line {
	s, failed := p.Scope, p.Scoped && p.Request.Failure.Code != fault.Interrupted
	return show.Dotted(show.KeyHint("r", "try again"),
		hintIf(failed && len(s.Earlier) > 0, "u", "undo"),
		hintIf(failed && s.NeedsIndex, "I", "another index"),
		hintIf(failed, "S", "another source"))
}

func (p *Page) waysOutOfNothing() line {
	if !p.Scoped || p.Scope.Saved {
		return nil
	}
	s, explained := p.Scope, len(p.Answer.Warnings) > 0
	return show.Dotted(hintIf(!p.NearestData().IsZero() && p.Window().Bounded(), "J", "jump there"),
		hintIf(!explained && s.Least() != "", "L", "lower the level"),
		hintIf(len(s.Filters()) > 0, "x", "clear the filters"),
		hintIf(len(s.Earlier) > 0, "u", "undo"))
}

func hintIf(useful bool, key, label string) line {
	if !useful {
		return nil
	}
	return show.KeyHint(key, label)
}
