// Package habits holds what the user keeps from one run to the next: muted patterns and saved views.
package habits

import (
	"cmp"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

type line = widget.Line

// Bindings open the mutes and the views.
func Bindings(ui *screen.Context) []screen.Binding {
	return []screen.Binding{
		{Keys: "F", Help: "Views: open a saved one, or save this scope", Run: func() { pickView(ui) }},
		{Help: "Views: save this scope under a name", Run: func() { promptView(ui) }, Lacks: ui.LacksSource},
		{Help: "Muted patterns: list and unmute them", Run: func() { ui.Visit(NewMutes(ui)) }, Lacks: ui.LacksSource},
	}
}

// Mute leaves the selected pattern out of the source's answers from now on.
func Mute(ui *screen.Context, s screen.Subject) {
	input := core.MuteInput{Source: ui.Owner().Scope.Source, ID: s.ID, Pattern: s.Pattern}
	screen.Do(ui, core.MutesAdd, input, func(*core.MutesResult) {
		ui.Confirm("Muted on this source. It comes back if it becomes a lead.")
		ui.Refresh()
	})
}

// mutes lists the muted patterns of a source.
type mutes struct {
	screen.Page
	all  []prefs.Mute
	list widget.Pane
}

// NewMutes returns the list of the source's muted patterns.
func NewMutes(ui *screen.Context) screen.Screen {
	m := &mutes{}
	m.list.Title = "Muted patterns"
	m.Page = ui.NewPage("Mutes", ui.Owner().Scope.Place(), &m.list)
	return m
}

func (m *mutes) Load() {
	screen.Fetch(&m.Page, core.MutesList, core.MutesListInput{Source: m.Scope.Source}, func(result *core.MutesResult) {
		m.all, m.Answer.Totals = result.Mutes, []string{doc.Counted(int64(len(result.Mutes)), "pattern")}
	})
}

func (m *mutes) Layout(body widget.Rect) {
	columns := widget.Columns{{Title: "Muted on", Width: len(time.DateOnly)}, {Title: "Pattern", Width: widget.Rest}}
	m.list.Header, m.list.Count, m.list.Blank = columns.Header(), len(m.all), m.Blank("Nothing is muted; N mutes the selected pattern")
	m.list.Row = func(i int) line {
		mute := m.all[i]
		return columns.Row(line{show.Muted(m.UI.Clock.At(mute.Since, time.DateOnly))},
			show.Pattern(cmp.Or(mute.Pattern, mute.ID), widget.Text, body.W-widget.Padding-columns.Fixed()))
	}
	m.list.Place(body)
}

func (m *mutes) Bindings() []screen.Binding {
	mute, ok := widget.Chosen(&m.list, m.all)
	selected := func() string { return screen.Unless(ok, "Nothing is selected.") }
	unmute := func() {
		screen.Do(m.UI, core.MutesRemove, core.MuteInput{Source: m.Scope.Source, ID: mute.ID}, func(*core.MutesResult) {
			m.UI.Confirm("No longer muted.")
			m.UI.Refresh()
			m.Load()
		})
	}
	return []screen.Binding{
		{Keys: "N delete", Help: "Unmute the pattern", Label: "unmute", Essential: true, Run: unmute, Lacks: selected},
		{Keys: "enter", Help: "Open the pattern's lines", Label: "lines", Run: func() { m.UI.Push(events.NewLines(m.UI, m.UI.Owner().Scope, mute.Pattern)) },
			Lacks: func() string {
				return cmp.Or(selected(), screen.Unless(mute.Pattern != "", "This pattern was muted by its id alone."))
			}},
	}
}
