package tui

import (
	"fmt"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/show"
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
	done               func(*screen.Context) bool
}

func tourSteps() []tourStep {
	return []tourStep{
		{"Leads say what changed. The timeline and the panes follow the selected one.", "enter", "read its events",
			func(ui *screen.Context) bool { return len(ui.Stack) > 1 }},
		{"These are the lead's events. d shows what sets them apart from the others.", "enter", "open one", on[*events.Event]},
		{"On any field, + and - filter and b breaks the events down.", "t", "follow the request", on[*requests.Trace]},
		{"One request across its services. ✗ marks an error, ▲ a warning.", "esc", "retrace your steps to the overview",
			func(ui *screen.Context) bool { return len(ui.Stack) == 1 }},
		{"Patterns are the detail behind the leads: NEW, rising (↑), QUIET or steady. Every event is counted.", "2", "go there",
			func(ui *screen.Context) bool { return ui.Page().Focus > 0 }},
		{"Every screen shares one scope: / filters it, T sets its time, u undoes.", "z", "zoom to the onset",
			func(ui *screen.Context) bool { return len(ui.Stack[0].Base().Scope.Earlier) > 0 }},
		{"Suggested queries follow from the evidence.", "5", "then enter runs one", func(ui *screen.Context) bool { return len(ui.Stack) > 1 }},
		{"p pins a finding, e exports a report, Y copies the command for an agent. That is the tour.", ":", "reaches every action",
			func(ui *screen.Context) bool { return ui.Overlay != nil }},
	}
}

func (t *tour) advance(a *app) {
	if t.step > 0 && tourSteps()[t.step-1].done(a.Context) {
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
	text := line{(widget.Success | widget.Badge | widget.Bold).Of(fmt.Sprintf(" Tour %d/%d ", t.step, len(steps))), show.Plain(" " + step.words + " ")}
	text = append(text, (widget.Success | widget.Bold).Of("Press "+step.key), widget.Success.Of(": "+step.action+"."))
	return []line{append(text, show.Muted("  (> skips, X ends)"))}
}

func (t *tour) bindings(a *app) []screen.Binding {
	running := func() string { return screen.Unless(t.step > 0, "The tour is not running; the palette starts it.") }
	return []screen.Binding{
		{Help: "Tour: start the guided tour", Run: func() { a.PopTo(1); t.step = 1 }, Lacks: a.LacksSource},
		{Keys: ">", Help: "Tour: skip this step", Run: t.next, Lacks: running},
		{Keys: "X", Help: "Tour: end it", Run: func() { t.step = 0 }, Lacks: running},
	}
}
