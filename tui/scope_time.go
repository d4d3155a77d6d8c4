package tui

import (
	"cmp"
	"strings"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

func (a *app) timeBindings() []binding {
	bounded := func() string {
		return cmp.Or(a.lacksSource(), unless(a.owner().window().Bounded(), "The window is not known yet, or no event has a time."))
	}
	shift := func(halves time.Duration) func() {
		return func() {
			r := a.owner().window()
			by := (r.Length() / 2 * halves).Round(grain(r))
			a.setRange(logs.Range{From: r.From.Add(by), To: r.To.Add(by)})
		}
	}
	return []binding{
		{keys: "z", help: "Zoom to the onset", label: labelIf(len(a.stack) == 1, "zoom to onset"), run: a.zoomToOnset,
			lacks: func() string {
				return cmp.Or(bounded(), unless(!a.owner().scope.onset.IsZero(), "No onset was found in this window."))
			}},
		{keys: "Z", help: "Zoom out", run: a.zoomOut, lacks: bounded},
		{keys: "v", help: "Pick a span on the timeline", run: func() { a.pickSpan(-1) }, lacks: a.lacksTimeline},
		{keys: "[", help: "Shift the window earlier", run: shift(-1), lacks: bounded},
		{keys: "]", help: "Shift the window later", run: shift(1), lacks: bounded},
	}
}

// window is the scope's, or for a file with open ends what the timeline shows.
func (p *page) window() logs.Range {
	if p.scope.window.Bounded() {
		return p.scope.window
	}
	return logs.Range{From: p.timeline.From, To: p.timeline.To}
}

// grain is the unit to which the ends of a window of this length are rounded.
func grain(r logs.Range) time.Duration {
	switch {
	case r.Length() >= 5*time.Minute:
		return time.Minute
	case r.Length() >= 10*time.Second:
		return time.Second
	}
	return time.Millisecond
}

func (a *app) setRange(r logs.Range) {
	a.changeScope(func(s *core.Scope) { s.SetRange(r) })
	in := a.page().scope
	in.window, in.stale = r, false
}

// zoomToOnset shows a sixth of the window, with a third of that before the onset.
func (a *app) zoomToOnset() {
	p := a.owner()
	length := max(p.window().Length()/6, time.Second)
	unit := grain(logs.Range{To: time.Time{}.Add(length)})
	from := p.scope.onset.Add(-length / 3).Truncate(unit)
	a.setRange(logs.Range{From: from, To: from.Add(length.Round(unit))})
}

func (a *app) zoomOut() {
	r := a.owner().window()
	unit := grain(r)
	a.setRange(logs.Range{From: r.From.Add(-r.Length()).Truncate(unit), To: r.To.Add(r.Length()).Round(unit)})
}

// pickTime offers spans that end now for a cluster. Files are often from another
// day, so theirs end with their last event.
func (a *app) pickTime() {
	p := a.owner()
	set := func(from, to string) func() {
		return func() { a.changeScope(func(s *core.Scope) { s.From, s.To = from, to }) }
	}
	var choices []widget.Choice
	end := a.lastEvent()
	if !p.scope.cluster {
		choices = append(choices, widget.Choice{Label: "Everything", Pick: set("", "")})
	}
	const day = 24 * time.Hour
	for _, length := range []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 12 * time.Hour, day, 7 * day} {
		span := core.FormatSpan(length)
		choice := widget.Choice{Label: "Last " + span, Note: "up to now", Pick: set(span, "")}
		if !p.scope.cluster && !end.IsZero() {
			choice.Note, choice.Pick = "of the log", set(core.FormatTime(end.Add(-length)), "")
		}
		choices = append(choices, choice)
	}
	choices = append(choices,
		widget.Choice{Label: "Today", Pick: set("today", "")},
		widget.Choice{Label: "Yesterday", Pick: set("yesterday", "today")},
		widget.Choice{Label: "A range of your own…", Note: "or type it: 2h..1h", Pick: a.promptRange},
	)
	a.pick("Time", choices).Other = func(typed string) widget.Choice {
		return widget.Choice{Label: typed, Note: "FROM or FROM..TO", Pick: set(splitRange(typed))}
	}
}

// lastEvent is where the first window of a file ended.
func (a *app) lastEvent() time.Time {
	s := a.stack[0].base().scope
	for _, state := range append(s.earlier[:len(s.earlier):len(s.earlier)], s.scopeState) {
		if state.Source == s.Source && !state.window.To.IsZero() {
			return state.window.To
		}
	}
	return time.Time{}
}

func splitRange(text string) (from, to string) {
	from, to, _ = strings.Cut(text, "..")
	return strings.TrimSpace(from), strings.TrimSpace(to)
}

func (a *app) promptRange() {
	text := ""
	if r := a.owner().window(); r.Bounded() {
		text = core.FormatTime(r.From.Truncate(time.Second)) + " .. " + core.FormatTime(r.To.Add(time.Second-1).Truncate(time.Second))
	}
	p := a.prompt("Time range", text, func(text string) {
		a.changeScope(func(s *core.Scope) { s.From, s.To = splitRange(text) })
	})
	p.history = "time"
	p.explain = func(string) line {
		return line{muted("FROM .. TO, each like 2h, now-15m, 2026-03-10T10:15:00Z or epoch seconds")}
	}
}

func (a *app) lacksTimeline() string {
	return cmp.Or(a.lacksSource(), unless(a.page().scoped && !a.page().timeline.Area().Empty(), "This screen shows no timeline."))
}

// spanPicker picks columns of the timeline, by keys or by dragging.
type spanPicker struct {
	app      *app
	timeline *widget.Timeline
	// anchored is set once the span's first end is fixed.
	anchored bool
}

// pickSpan starts at a column that was clicked, or with -1 at the timeline's mark.
func (a *app) pickSpan(column int) {
	t := &a.page().timeline
	a.overlay = &spanPicker{app: a, timeline: t, anchored: column >= 0}
	switch {
	case column >= 0:
	case t.Mark.IsZero():
		column = t.Area().W / 2
	default:
		column = t.Column(t.Mark)
	}
	t.Picking, t.Anchor, t.Cursor = true, column, column
}

func (s *spanPicker) bindings() []binding {
	move := func(by int) func() { return func() { s.moveTo(s.timeline.Cursor + by) } }
	next := "set the start"
	if s.anchored {
		next = "zoom"
	}
	return []binding{
		{keys: "enter v space", help: "Set the start; then zoom to the span", label: next, run: s.next},
		{keys: "left h", help: "Earlier", label: "earlier", run: move(-1)},
		{keys: "right l", help: "Later", label: "later", run: move(1)},
		{keys: "H shift+left", help: "Much earlier", run: move(-10)},
		{keys: "L shift+right", help: "Much later", label: "far", run: move(10)},
		{keys: "esc q", help: "Cancel", label: "cancel", run: s.close},
	}
}

func (s *spanPicker) moveTo(column int) {
	s.timeline.Cursor = column
	if !s.anchored {
		s.timeline.Anchor = column
	}
}

func (s *spanPicker) next() {
	if !s.anchored {
		s.anchored = true
		return
	}
	s.close()
	from, to := s.timeline.Picked()
	s.app.setRange(logs.Range{From: from, To: to})
}

func (s *spanPicker) close() { s.timeline.Picking, s.app.overlay = false, nil }

func (s *spanPicker) typed(tea.KeyMsg) {}

func (s *spanPicker) mouse(msg tea.MouseMsg) {
	area := s.timeline.Area()
	s.moveTo(widget.Clamp(msg.X-area.X, 0, area.W-1))
	switch {
	case clicked(msg) && !area.Contains(msg.X, msg.Y):
		s.close()
	case msg.Action == tea.MouseActionRelease && (!s.anchored || s.timeline.Cursor != s.timeline.Anchor):
		s.next()
	}
}

func (s *spanPicker) place(widget.Rect) {
	if s.timeline.Area().Empty() {
		s.close()
	}
}

func (s *spanPicker) draw(c *widget.Canvas) {
	from, to := s.timeline.Picked()
	c.PrintRight(s.app.chrome.footer, line{(widget.Accent | widget.Badge).Of(" " + rangeText(logs.Range{From: from, To: to}) + " ")})
}
