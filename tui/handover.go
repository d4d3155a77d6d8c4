package tui

import (
	"context"

	"github.com/searchops-dev/searchops/core/doc"
)

func (a *app) handOverBindings() []binding {
	p, s := a.page(), a.top().selected()
	selected := func() string { return unless(s.text != "", "Nothing is selected.") }
	return []binding{
		{keys: "y", help: "Copy the selection", label: "copy", run: func() { a.copy("the "+s.kind, s.text) }, lacks: selected},
		{keys: "C", help: "Copy the trace id", run: func() { a.copy("the trace id", s.trace.id) },
			lacks: func() string { return unless(s.trace.id != "", "The selection has no trace id.") }},
		{keys: "Y", help: "Copy the headless command for this view", run: func() { a.copy("the command", p.answer.command) },
			lacks: func() string { return unless(p.answer.command != "", "No command gives this view.") }},
		{keys: "p", help: "Pin the selection for the report, or unpin it", label: "pin", run: func() { a.togglePin(s) }, lacks: selected},
		{keys: "P", help: "Pinned findings", run: func() { a.visit(a.newPinboard()) }},
		{keys: "e", help: "Export as JSON or as a Markdown report", label: "export", run: a.pickExport,
			lacks: func() string { return unless(len(a.exports()) > 0, "There is no finished answer to export yet.") }},
	}
}

// copy puts text on the clipboard as it is shown, so that pasting it cannot act on a terminal.
func (a *app) copy(what, text string) {
	clipboard := a.clipboard
	attempt(a, func(ctx context.Context) (struct{}, error) { return struct{}{}, clipboard(ctx, doc.Lines(text)) },
		func(struct{}) { a.confirm("Copied " + what + ": " + brief(text, 200)) })
}
