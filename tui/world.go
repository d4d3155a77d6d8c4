package tui

import (
	"cmp"
	"context"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/world"
	"github.com/searchops-dev/searchops/tui/widget"
)

// endpoints lists what can be read of the status APIs.
type endpoints struct {
	page
	all  []endpoint
	list widget.Pane
}

type endpoint struct {
	source string
	core.WorldEndpoint
}

func (e endpoint) name() string { return e.source + "/" + e.ID }

func (a *app) newEndpoints() screen {
	v := &endpoints{}
	v.list.Title = "Status APIs"
	v.page = a.newPage("World", a.owner().scope.place(), &v.list)
	return v
}

func endpointsOf(result *core.WorldSourcesResult) []endpoint {
	var all []endpoint
	for _, source := range result.Sources {
		for _, e := range source.Endpoints {
			all = append(all, endpoint{source.ID, e})
		}
	}
	return all
}

func (v *endpoints) load() {
	fetch(&v.page, core.WorldSources, core.WorldSourcesInput{}, func(result *core.WorldSourcesResult) {
		v.all = endpointsOf(result)
		v.answer.totals, v.answer.warnings = []string{doc.Counted(int64(len(v.all)), "endpoint")}, result.Warnings
	})
}

func (v *endpoints) layout(body widget.Rect) {
	columns := widget.Columns{
		{Title: "Endpoint", Width: max(8, widget.Widest(v.all, body.W/3, endpoint.name))},
		{Title: "About", Width: widget.Widest(v.all, body.W/2, func(e endpoint) string { return e.Description })},
		{Title: "Fields", Width: widget.Rest},
	}
	v.list.Header, v.list.Count, v.list.Blank = columns.Header(), len(v.all), v.blank("No status API to read")
	v.list.Row = func(i int) line {
		e := v.all[i]
		return columns.Row(line{strong(e.name())}, line{plain(e.Description)}, line{muted(strings.Join(e.Fields, ", "))})
	}
	v.list.Place(body)
}

func (v *endpoints) bindings() []binding {
	a := v.app
	e, ok := chosen(&v.list, v.all)
	selected := func() string { return unless(ok, "Nothing is selected.") }
	open := func() { a.push(a.newSnapshots(e.source, e.ID)) }
	return []binding{
		{keys: "enter", help: "Open the endpoint's history", label: "history", run: open, lacks: selected},
		{keys: "o", help: "Read the endpoint now", label: "read", run: func() { a.readEndpoint(e) }, lacks: selected},
		{keys: "n", help: "Take a snapshot", label: "snapshot", run: func() { a.takeSnapshot(e, open) }, lacks: selected},
		{keys: "H", help: "Check that every endpoint answers", label: "check", lacks: selected,
			run: func() { a.push(reportOn(a, "World status", core.WorldStatus, core.WorldStatusInput{})) }},
	}
}

func (a *app) readEndpoint(e endpoint) {
	a.withParams(e, "read", func(input core.WorldReadInput) { a.push(reportOn(a, "Reading", core.WorldRead, input)) })
}

// takeSnapshot calls stored only if the user is still on the screen that asked.
func (a *app) takeSnapshot(e endpoint, stored func()) {
	from, session := a.top(), a.session
	a.withParams(e, "store", func(input core.WorldReadInput) {
		attempt(a, func(ctx context.Context) (*world.Observation, error) {
			return core.WorldSnapshot.Run(ctx, session, input)
		},
			func(observation *world.Observation) {
				if a.confirm("Stored " + observation.ID); a.top() == from {
					stored()
				}
			})
	})
}

// withParams asks for an endpoint's parameters, if it has any.
func (a *app) withParams(e endpoint, action string, then func(core.WorldReadInput)) {
	input := core.WorldReadInput{Source: e.source, Endpoint: e.ID}
	if len(e.Params) == 0 {
		then(input)
		return
	}
	const unset = "(unset)"
	fields := make([]*field, len(e.Params))
	for i, param := range e.Params {
		fields[i] = textField(param.Name, param.DefaultText(), strings.TrimSpace(param.Description+" ("+param.Usage()+")"))
		if len(param.Values) > 0 {
			fields[i].input, fields[i].options = nil, param.Values
			if !param.Required {
				fields[i].options = append([]string{unset}, param.Values...)
			}
		}
	}
	f := a.fill(e.name(), action, fields...)
	f.submit = func() {
		input.Params = core.Values{}
		for i, param := range e.Params {
			if value := cmp.Or(fields[i].value(), unset); value != unset {
				input.Params[param.Name] = value
			}
		}
		f.close()
		then(input)
	}
}
