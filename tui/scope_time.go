package tui

import (
	"cmp"
	"strings"
	"time"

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
		{keys: "J", help: "Jump from an empty window to the nearest data", run: a.jumpToData,
			lacks: func() string {
				return cmp.Or(bounded(), unless(!a.owner().nearestData().IsZero(), "This window is not empty, or no data is near."))
			}},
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

// nearestData is the time that the warning about an empty window names, or zero.
func (p *page) nearestData() time.Time {
	for _, warning := range p.answer.warnings {
		if !warning.Nearest.IsZero() {
			return warning.Nearest
		}
	}
	return time.Time{}
}

// jumpToData moves the window, at its length, just far enough to be full of data.
func (a *app) jumpToData() {
	p := a.owner()
	at, r := p.nearestData(), p.window()
	from := at.Truncate(grain(r))
	if at.Before(r.From) {
		from = from.Add(grain(r) - r.Length())
	}
	a.setRange(logs.Range{From: from, To: from.Add(r.Length())})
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
