package sources

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// mapping lists the fields of the source, under the roles that some of them play.
type mapping struct {
	screen.Page
	result        *core.MappingResult
	roles, fields widget.Pane
	match         string
}

// NewMapping returns the list of the source's fields.
func NewMapping(ui *screen.Context) screen.Screen {
	m := &mapping{result: &core.MappingResult{}}
	m.roles.Title, m.fields.Title, m.roles.Prose = "Roles", "Fields", true
	m.Page = ui.NewPage("Mapping", ui.Owner().Scope.Place(), &m.fields)
	return m
}

func (m *mapping) Load() {
	input := core.MappingInput{Place: core.Place{Source: m.Scope.Source, Index: m.Scope.Index}, Match: m.match, Limit: screen.MaxFields}
	screen.Fetch(&m.Page, core.Mapping, input, func(result *core.MappingResult) {
		m.result = result
		m.Read(result.Reading, doc.Counted(int64(result.Total), "field"))
	})
}

func (m *mapping) Layout(body widget.Rect) {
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
		return roles.Row(line{widget.Accent.Of(string(logs.Roles[i]))}, line{show.Plain(binding.Name)}, origin)
	}
	m.roles.Place(body.CutTop(widget.When(len(bound) > 0 && body.H >= 16 && !m.Maximized, len(logs.Roles)+2)))

	columns := widget.Columns{
		{Title: "Field", Width: name},
		{Title: "Type", Width: max(4, widget.Widest(fields, 20, func(f logs.FieldType) string { return f.Type }))},
		{Title: "Groupable", Width: 9},
		{Title: "Role", Width: widget.Rest},
	}
	m.fields.Header, m.fields.Count, m.fields.Blank, m.fields.Note = columns.Header(), len(fields), m.Blank("No field matches"), nil
	if m.match != "" {
		m.fields.Note = line{show.Muted("with "), show.Styled(widget.Slot, m.match)}
	}
	m.fields.Row = func(i int) line {
		f, groupable, role := fields[i], show.Muted("no"), line(nil)
		if f.Groupable {
			groupable = show.Plain("yes")
		}
		if at := slices.IndexFunc(logs.Roles, func(r logs.Role) bool { return bound[r].Name == f.Path }); at >= 0 {
			role = line{widget.Accent.Of(string(logs.Roles[at]))}
		}
		return columns.Row(line{show.Plain(f.Path)}, line{show.Muted(f.Type)}, line{groupable}, role)
	}
	m.fields.Place(body)
}

func (m *mapping) Draw(c *widget.Canvas) {
	m.roles.Draw(c, false)
	m.Page.Draw(c)
}

func (m *mapping) Selected() screen.Subject {
	f, _ := widget.Chosen(&m.fields, m.result.Mapping)
	return screen.Subject{Kind: "field", Text: f.Path, Note: f.Type, Field: f.Path}
}

func (m *mapping) Bindings() []screen.Binding {
	f, _ := widget.Chosen(&m.fields, m.result.Mapping)
	return []screen.Binding{
		{Keys: "enter", Help: "Break down by the field", Run: func() { counts.BreakDown(m.UI, m.Selected()) },
			Lacks: func() string { return screen.Unless(f.Groupable, "Events cannot be grouped by this field.") }},
		{Keys: "/", Help: "Find fields by name", Label: "find", Run: func() {
			dialog.NewPrompt(m.UI, "Fields whose name contains", m.match, func(text string) { m.match = text; m.Load() })
		}},
	}
}
