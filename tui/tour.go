package tui

import (
	"fmt"

	"github.com/searchops-dev/searchops/tui/widget"
)

// tour leads through the console on whatever it shows. A step ends when the user
// has done what it asks.
type tour struct {
	// step counts from 1, and is 0 outside the tour.
	step int
}

type tourStep struct {
	words, key, action string
	done               func(*app) bool
}

func tourSteps() []tourStep {
	return []tourStep{
		{"What changed comes first: NEW, rising (↑) or QUIET. ▲ on the timeline is when it began.", "j", "next pattern",
			func(a *app) bool { o, is := a.top().(*overview); return is && o.patterns.Cursor > 0 }},
		{"The panes follow the pattern: Detail has what its events share, Traces the requests it hit.", "k", "back to the first",
			func(a *app) bool { o, is := a.top().(*overview); return !is || o.patterns.Cursor == 0 }},
		{"The count is of every event, not of a sample.", "enter", "read the pattern's lines", on[*lines]},
		{"These are the pattern's events. V shows the most common values in its slots.", "enter", "open one", on[*event]},
		{"On any field, + and - filter and b breaks the events down.", "t", "follow the request", on[*trace]},
		{"One request across its services. ✗ marks an error, ▲ a warning.", "esc", "retrace your steps to the overview",
			func(a *app) bool { return len(a.stack) == 1 }},
		{"Every screen shares one scope: / filters it, T sets its time, u undoes.", "z", "zoom to the onset",
			func(a *app) bool { return len(a.stack[0].base().scope.earlier) > 0 }},
		{"Suggested queries follow from the evidence.", "4", "then enter runs one", func(a *app) bool { return len(a.stack) > 1 }},
		{"p pins a finding, e exports a report, Y copies the command for an agent. That is the tour.", ":", "reaches every action",
			func(a *app) bool { return a.overlay != nil }},
	}
}

func (t *tour) advance(a *app) {
	if t.step > 0 && tourSteps()[t.step-1].done(a) {
		t.next()
	}
}

func (t *tour) next() { t.step = (t.step + 1) % (len(tourSteps()) + 1) }

func (t *tour) lines() []line {
	if t.step == 0 {
		return nil
	}
	steps := tourSteps()
	step := steps[t.step-1]
	text := line{(widget.Success | widget.Badge | widget.Bold).Of(fmt.Sprintf(" Tour %d/%d ", t.step, len(steps))), plain(" " + step.words + " ")}
	text = append(text, (widget.Success | widget.Bold).Of("Press "+step.key), widget.Success.Of(": "+step.action+"."))
	return []line{append(text, muted("  (> skips, X ends)"))}
}

func (t *tour) bindings(a *app) []binding {
	running := func() string { return unless(t.step > 0, "The tour is not running; the palette starts it.") }
	return []binding{
		{help: "Tour: start the guided tour", run: func() { a.popTo(1); t.step = 1 }, lacks: a.lacksSource},
		{keys: ">", help: "Tour: skip this step", run: t.next, lacks: running},
		{keys: "X", help: "Tour: end it", run: func() { t.step = 0 }, lacks: running},
	}
}
