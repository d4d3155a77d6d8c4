package tui

import (
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/widget"
)

// blank is what an empty pane says: that it is loading, why it failed, or that
// there is nothing, with the reasons that the answer gave.
func (p *page) blank(nothing string) []line {
	switch failure := p.request.failure; {
	case p.shown == 0 && p.scoped && p.scope.lacksIndex():
		return []line{{strong("Which index holds the logs?")}, nil, keyHint("I", "pick one")}
	case p.shown == 0 && failure != nil:
		return append(failureLines(failure), nil, p.waysOutOfFailure())
	case p.shown == 0 && p.request.running():
		return []line{p.app.activity(&p.request), progressBar(&p.request, 30), keyHint("esc", "cancel")}
	}
	lines := []line{{widget.Bold.Of("∅ " + nothing)}}
	for _, warning := range p.answer.warnings {
		lines = append(lines, nil, line{widget.Warning.Of(doc.OneLine(warning.Message))})
	}
	return append(lines, nil, p.waysOutOfNothing())
}

// noEvent names the level, as it is the one filter that the user may not have set.
func (p *page) noEvent() string {
	if least := p.scope.least(); least != "" && len(p.answer.warnings) == 0 {
		return "No event at " + string(least) + " or worse matches this scope"
	}
	return "No event matches this scope"
}

// waysOutOfFailure gives the console's keys, as a failure's own hint speaks of the command line.
func (p *page) waysOutOfFailure() line {
	s, failed := p.scope, p.scoped && p.request.failure.Code != fault.Interrupted
	return dotted(keyHint("r", "try again"),
		hintIf(failed && len(s.earlier) > 0, "u", "undo"),
		hintIf(failed && s.cluster, "I", "another index"),
		hintIf(failed, "S", "another source"))
}

func (p *page) waysOutOfNothing() line {
	if !p.scoped || p.scope.saved {
		return nil
	}
	s, explained := p.scope, len(p.answer.warnings) > 0
	return dotted(hintIf(!p.nearestData().IsZero() && p.window().Bounded(), "J", "jump there"),
		hintIf(!explained && s.least() != "", "L", "lower the level"),
		hintIf(len(s.filters()) > 0, "x", "clear the filters"),
		hintIf(len(s.earlier) > 0, "u", "undo"))
}

func hintIf(useful bool, key, label string) line {
	if !useful {
		return nil
	}
	return keyHint(key, label)
}
