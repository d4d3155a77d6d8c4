package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// mapping lists the fields of the source, under the roles that some of them play.
type mapping struct {
	page
	result        *core.MappingResult
	roles, fields widget.Pane
	match         string
}

func (a *app) newMapping() screen {
	m := &mapping{result: &core.MappingResult{}}
	m.roles.Title, m.fields.Title, m.roles.Prose = "Roles", "Fields", true
	m.page = a.newPage("Mapping", a.owner().scope.place(), &m.fields)
	return m
}

func (m *mapping) load() {
	input := core.MappingInput{Place: core.Place{Source: m.scope.Source, Index: m.scope.Index}, Match: m.match, Limit: maxFields}
	fetch(&m.page, core.Mapping, input, func(result *core.MappingResult) {
		m.result = result
		m.read(result.Reading, doc.Counted(int64(result.Total), "field"))
	})
}

func (m *mapping) layout(body widget.Rect) {
	fields, bound := m.result.Mapping, m.result.Fields
	name := max(16, widget.Widest(fields, body.W/2, func(f logs.FieldType) string { return f.Path }))
	roles := widget.Columns{{Width: 9}, {Width: name}, {Width: widget.Rest}}
	m.roles.Count = len(logs.Roles)
	m.roles.Row = func(i int) line {
		binding := bound[logs.Roles[i]]
		origin := line{widget.Success.Of("✓ " + string(binding.Origin))}
		if binding.Origin == logs.ByConvention {
			origin = line{widget.Warning.Of("? assumed by convention")}
		}
		return roles.Row(line{widget.Accent.Of(string(logs.Roles[i]))}, line{plain(binding.Name)}, origin)
	}
	m.roles.Place(body.CutTop(when(len(bound) > 0 && body.H >= 16 && !m.maximized, len(logs.Roles)+2)))

	columns := widget.Columns{
		{Title: "Field", Width: name},
		{Title: "Type", Width: max(4, widget.Widest(fields, 20, func(f logs.FieldType) string { return f.Type }))},
		{Title: "Groupable", Width: 9},
		{Title: "Role", Width: widget.Rest},
	}
	m.fields.Header, m.fields.Count, m.fields.Blank, m.fields.Note = columns.Header(), len(fields), m.blank("No field matches"), nil
	if m.match != "" {
		m.fields.Note = line{muted("with "), styled(widget.Slot, m.match)}
	}
	m.fields.Row = func(i int) line {
		f, groupable, role := fields[i], muted("no"), line(nil)
		if f.Groupable {
			groupable = plain("yes")
		}
		if at := slices.IndexFunc(logs.Roles, func(r logs.Role) bool { return bound[r].Name == f.Path }); at >= 0 {
			role = line{widget.Accent.Of(string(logs.Roles[at]))}
		}
		return columns.Row(line{plain(f.Path)}, line{muted(f.Type)}, line{groupable}, role)
	}
	m.fields.Place(body)
}

func (m *mapping) draw(c *widget.Canvas) {
	m.roles.Draw(c, false)
	m.page.draw(c)
}

func (m *mapping) selected() subject {
	f, _ := chosen(&m.fields, m.result.Mapping)
	return subject{kind: "field", text: f.Path, note: f.Type, field: f.Path}
}

func (m *mapping) bindings() []binding {
	f, _ := chosen(&m.fields, m.result.Mapping)
	return []binding{
		{keys: "enter", help: "Break down by the field", run: func() { m.app.breakDown(m.selected()) },
			lacks: func() string { return unless(f.Groupable, "Events cannot be grouped by this field.") }},
		{keys: "/", help: "Find fields by name", label: "find", run: func() {
			m.app.prompt("Fields whose name contains", m.match, func(text string) { m.match = text; m.load() })
		}},
	}
}
