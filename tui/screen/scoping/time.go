package scoping

import (
	"cmp"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// TimeBindings move and resize the scope's window.
func TimeBindings(ui *screen.Context) []screen.Binding {
	bounded := func() string {
		return cmp.Or(ui.LacksSource(), screen.Unless(ui.Owner().Window().Bounded(), "The window is not known yet, or no event has a time."))
	}
	shift := func(halves time.Duration) func() {
		return func() {
			r := ui.Owner().Window()
			by := (r.Length() / 2 * halves).Round(grain(r))
			setRange(ui, logs.Range{From: r.From.Add(by), To: r.To.Add(by)})
		}
	}
	return []screen.Binding{
		{Keys: "z", Help: "Zoom to the onset", Label: screen.LabelIf(len(ui.Stack) == 1, "zoom to onset"), Run: func() { zoomToOnset(ui) },
			Lacks: func() string {
				return cmp.Or(bounded(), screen.Unless(!ui.Owner().Scope.Onset.IsZero(), "No onset was found in this window."))
			}},
		{Keys: "Z", Help: "Zoom out", Run: func() { zoomOut(ui) }, Lacks: bounded},
		{Keys: "v", Help: "Pick a stretch of the timeline, to zoom to or compare", Run: func() { PickStretch(ui, -1) }, Lacks: func() string { return LacksTimeline(ui) }},
		{Keys: "[", Help: "Shift the window earlier", Run: shift(-1), Lacks: bounded},
		{Keys: "]", Help: "Shift the window later", Run: shift(1), Lacks: bounded},
		{Keys: "@", Help: "Baseline: compare with the time before, yesterday or last week", Run: func() { pickBaseline(ui) }, Lacks: bounded},
		{Keys: "U", Help: "Show times in UTC or in local time", Run: func() { toggleLocalTime(ui) }},
		{Keys: "J", Help: "Jump from an empty window to the nearest data", Run: func() { jumpToData(ui) },
			Lacks: func() string {
				return cmp.Or(bounded(), screen.Unless(!ui.Owner().NearestData().IsZero(), "This window is not empty, or no data is near."))
			}},
	}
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

func setRange(ui *screen.Context, r logs.Range) {
	ui.ChangeScope(func(s *query.Scope) { s.SetRange(r) })
	in := ui.Page().Scope
	in.Window, in.Stale = r, false
}

// zoomToOnset shows a sixth of the window, with a third of that before the onset.
func zoomToOnset(ui *screen.Context) {
	p := ui.Owner()
	length := max(p.Window().Length()/6, time.Second)
	unit := grain(logs.Range{To: time.Time{}.Add(length)})
	from := p.Scope.Onset.Add(-length / 3).Truncate(unit)
	setRange(ui, logs.Range{From: from, To: from.Add(length.Round(unit))})
}

func zoomOut(ui *screen.Context) {
	r := ui.Owner().Window()
	unit := grain(r)
	setRange(ui, logs.Range{From: r.From.Add(-r.Length()).Truncate(unit), To: r.To.Add(r.Length()).Round(unit)})
}

// jumpToData moves the window, at its length, just far enough to be full of data.
func jumpToData(ui *screen.Context) {
	p := ui.Owner()
	at, r := p.NearestData(), p.Window()
	from := at.Truncate(grain(r))
	if at.Before(r.From) {
		from = from.Add(grain(r) - r.Length())
	}
	setRange(ui, logs.Range{From: from, To: from.Add(r.Length())})
}

// pickTime offers spans that end now for a cluster. Files are often from another
// day, so theirs end with their last event.
func pickTime(ui *screen.Context) {
	p := ui.Owner()
	set := func(from, to string) func() {
		return func() { ui.ChangeScope(func(s *query.Scope) { s.From, s.To = from, to }) }
	}
	var choices []widget.Choice
	end := lastEvent(ui)
	if !p.Scope.NeedsRange {
		choices = append(choices, widget.Choice{Label: "Everything", Pick: set("", "")})
	}
	const day = 24 * time.Hour
	for _, length := range []time.Duration{5 * time.Minute, 15 * time.Minute, time.Hour, 3 * time.Hour, 12 * time.Hour, day, 7 * day} {
		span := query.FormatDuration(length)
		choice := widget.Choice{Label: "Last " + span, Note: "up to now", Pick: set(span, "")}
		if !p.Scope.NeedsRange && !end.IsZero() {
			choice.Note, choice.Pick = "of the log", set(query.FormatTime(end.Add(-length)), "")
		}
		choices = append(choices, choice)
	}
	choices = append(choices,
		widget.Choice{Label: "Today", Pick: set("today", "")},
		widget.Choice{Label: "Yesterday", Pick: set("yesterday", "today")},
		widget.Choice{Label: "A range of your own…", Note: "or type it: 2h..1h", Pick: func() { promptRange(ui) }},
	)
	dialog.Pick(ui, "Time", choices).Other = func(typed string) widget.Choice {
		return widget.Choice{Label: typed, Note: "FROM or FROM..TO", Pick: set(splitRange(typed))}
	}
}

// lastEvent is where the first window of a file ended.
func lastEvent(ui *screen.Context) time.Time {
	s := ui.Stack[0].Base().Scope
	for _, state := range append(s.Earlier[:len(s.Earlier):len(s.Earlier)], s.ScopeState) {
		if state.Source == s.Source && !state.Window.To.IsZero() {
			return state.Window.To
		}
	}
	return time.Time{}
}

func splitRange(text string) (from, to string) {
	from, to, _ = strings.Cut(text, "..")
	return strings.TrimSpace(from), strings.TrimSpace(to)
}

func promptRange(ui *screen.Context) {
	text := ""
	if r := ui.Owner().Window(); r.Bounded() {
		text = query.FormatTime(r.From.Truncate(time.Second)) + " .. " + query.FormatTime(r.To.Add(time.Second-1).Truncate(time.Second))
	}
	p := dialog.NewPrompt(ui, "Time range", text, func(text string) {
		ui.ChangeScope(func(s *query.Scope) { s.From, s.To = splitRange(text) })
	})
	p.History = "time"
	p.Explain = func(string) line {
		return line{show.Muted("FROM .. TO, each like 2h, now-15m, 2026-03-10T10:15:00Z or epoch seconds")}
	}
}

func pickBaseline(ui *screen.Context) {
	choice := func(label, name, note string) widget.Choice {
		return widget.Choice{Label: label, Note: note, Pick: func() {
			ui.PopTo(ui.OwnerDepth())
			ui.Page().Scope.SetBaseline(name)
		}}
	}
	dialog.Pick(ui, "Baseline", []widget.Choice{
		choice("Automatic", "", "whichever earlier period has data"),
		choice("Before", core.BaselinePrevious, "the equally long period before the window"),
		choice("Yesterday", core.BaselineYesterday, "the same hours a day before"),
		choice("Last week", core.BaselineLastWeek, "the same hours a week before"),
	})
}

func toggleLocalTime(ui *screen.Context) {
	if ui.Clock.Zone == nil {
		ui.Clock.Zone = ui.Local
	} else {
		ui.Clock.Zone = nil
	}
	ui.Tell("Times are in " + ui.Clock.At(ui.Session.Now(), "MST (-07:00)") + ". Reports and copied commands keep UTC.")
}
