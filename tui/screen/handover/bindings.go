// Package handover passes findings on: copies, pins, reports and saved packages.
package handover

import (
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Bindings copy, pin and export what the top screen shows.
func Bindings(ui *screen.Context) []screen.Binding {
	p, s := ui.Page(), ui.Top().Selected()
	selected := func() string { return screen.Unless(s.Text != "", "Nothing is selected.") }
	return []screen.Binding{
		{Keys: "y", Help: "Copy the selection", Label: "copy", Run: func() { ui.Copy("the "+s.Kind, s.Text) }, Lacks: selected},
		{Keys: "C", Help: "Copy the trace id", Run: func() { ui.Copy("the trace id", s.Trace.ID) },
			Lacks: func() string { return screen.Unless(s.Trace.ID != "", "The selection has no trace id.") }},
		{Keys: "Y", Help: "Copy the headless command for this view", Run: func() { ui.Copy("the command", p.Answer.Command) },
			Lacks: func() string { return screen.Unless(p.Answer.Command != "", "No command gives this view.") }},
		{Keys: "p", Help: "Pin the selection for the report, or unpin it", Label: "pin", Run: func() { togglePin(ui, s) }, Lacks: selected},
		{Keys: "P", Help: "Pinned findings", Run: func() { ui.Visit(newPinboard(ui)) }},
		{Keys: "e", Help: "Export as JSON or as a Markdown report", Label: "export", Run: func() { pickExport(ui) },
			Lacks: func() string {
				return screen.Unless(p.Answer.Result != nil || ui.Stack[0].Base().Answer.Result != nil, "There is no finished answer to export yet.")
			}},
	}
}

type line = widget.Line
