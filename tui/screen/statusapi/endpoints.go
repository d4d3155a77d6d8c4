// Package statusapi holds the screens of status APIs: endpoints, snapshots and diffs.
package statusapi

import (
	"cmp"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/world"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/report"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// endpoints lists what can be read of the status APIs.
type endpoints struct {
	screen.Page
	all  []endpoint
	list widget.Pane
}

type endpoint struct {
	source string
	world.EndpointInfo
}

func (e endpoint) name() string { return e.source + "/" + e.ID }

// NewEndpoints returns the list of the configured endpoints.
func NewEndpoints(ui *screen.Context) screen.Screen {
	v := &endpoints{}
	v.list.Title = "Status APIs"
	v.Page = ui.NewPage("World", ui.Owner().Scope.Place(), &v.list)
	return v
}

func endpointsOf(result *world.SourcesResult) []endpoint {
	var all []endpoint
	for _, source := range result.Sources {
		for _, e := range source.Endpoints {
			all = append(all, endpoint{source.ID, e})
		}
	}
	return all
}

func (v *endpoints) Load() {
	screen.Fetch(&v.Page, world.SourcesOp, world.SourcesInput{}, func(result *world.SourcesResult) {
		v.all = endpointsOf(result)
		v.Answer.Totals, v.Answer.Warnings = []string{doc.Counted(int64(len(v.all)), "endpoint")}, result.Warnings
	})
}

func (v *endpoints) Layout(body widget.Rect) {
	columns := widget.Columns{
		{Title: "Endpoint", Width: max(8, widget.Widest(v.all, body.W/3, endpoint.name))},
		{Title: "About", Width: widget.Widest(v.all, body.W/2, func(e endpoint) string { return e.Description })},
		{Title: "Fields", Width: widget.Rest},
	}
	v.list.Header, v.list.Count, v.list.Blank = columns.Header(), len(v.all), v.Blank("No status API to read")
	v.list.Row = func(i int) line {
		e := v.all[i]
		return columns.Row(line{show.Strong(e.name())}, line{show.Plain(e.Description)}, line{show.Muted(strings.Join(e.Fields, ", "))})
	}
	v.list.Place(body)
}

func (v *endpoints) Bindings() []screen.Binding {
	ui := v.UI
	e, ok := widget.Chosen(&v.list, v.all)
	selected := func() string { return screen.Unless(ok, "Nothing is selected.") }
	open := func() { ui.Push(newSnapshots(ui, e.source, e.ID)) }
	return []screen.Binding{
		{Keys: "enter", Help: "Open the endpoint's history", Label: "history", Run: open, Lacks: selected},
		{Keys: "o", Help: "Read the endpoint now", Label: "read", Run: func() { readEndpoint(ui, e) }, Lacks: selected},
		{Keys: "n", Help: "Take a snapshot", Label: "snapshot", Run: func() { takeSnapshot(ui, e, open) }, Lacks: selected},
		{Keys: "H", Help: "Check that every endpoint answers", Label: "check", Lacks: selected,
			Run: func() { ui.Push(report.Of(ui, "World status", world.StatusOp, world.StatusInput{})) }},
	}
}

func readEndpoint(ui *screen.Context, e endpoint) {
	withParams(ui, e, "read", func(input world.ReadInput) { ui.Push(report.Of(ui, "Reading", world.ReadOp, input)) })
}

// takeSnapshot calls stored only if the user is still on the screen that asked.
func takeSnapshot(ui *screen.Context, e endpoint, stored func()) {
	from := ui.Top()
	withParams(ui, e, "store", func(input world.ReadInput) {
		screen.Do(ui, world.SnapshotOp, input, func(observation *world.Observation) {
			if ui.Confirm("Stored " + observation.ID); ui.Top() == from {
				stored()
			}
		})
	})
}

// withParams asks for an endpoint's parameters, if it has any.
func withParams(ui *screen.Context, e endpoint, action string, then func(world.ReadInput)) {
	input := world.ReadInput{Source: e.source, Endpoint: e.ID}
	if len(e.Params) == 0 {
		then(input)
		return
	}
	const unset = "(unset)"
	fields := make([]*dialog.Field, len(e.Params))
	for i, param := range e.Params {
		fields[i] = dialog.TextField(param.Name, param.DefaultText(), strings.TrimSpace(param.Description+" ("+param.Usage()+")"))
		if len(param.Values) > 0 {
			fields[i].Input, fields[i].Options = nil, param.Values
			if !param.Required {
				fields[i].Options = append([]string{unset}, param.Values...)
			}
		}
	}
	f := dialog.NewForm(ui, e.name(), action, fields...)
	f.Submit = func() {
		input.Params = op.Values{}
		for i, param := range e.Params {
			if value := cmp.Or(fields[i].Value(), unset); value != unset {
				input.Params[param.Name] = value
			}
		}
		f.Close()
		then(input)
	}
}

type line = widget.Line
