package events

import (
	"maps"
	"slices"
	"strconv"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// narrowList is the width below which a list gives up columns for the message.
const narrowList = 100

// column is one part of an event in a list, with what is known of its values so far.
type column struct {
	widget.Column
	// field is set for a column that the user chose.
	field string
	cell  func(*logs.Event) widget.Span
	// mixed is set once two events differ in it.
	mixed bool
}

// The columns that every list has, by their place in List.columns.
const (
	timeColumn = iota
	sourceColumn
	levelColumn
	serviceColumn
	instanceColumn
	durationColumn
	chosenColumns
)

// measure takes in events that were just added to all.
func (c *column) measure(added, all []logs.Event) {
	if len(all) == 0 {
		return
	}
	first := c.cell(&all[0]).Text
	for i := range added {
		text := c.cell(&added[i]).Text
		c.Width, c.mixed = max(c.Width, widget.Width(text)), c.mixed || text != first
	}
}

// updateColumns makes the columns anew when the events were replaced or the user chose others.
func (l *List) updateColumns() {
	if l.columns == nil {
		took := func(e *logs.Event) widget.Span {
			if e.DurationMs == nil {
				return widget.Span{}
			}
			return widget.Warning.Of(doc.Millis(*e.DurationMs))
		}
		l.columns = []column{
			timeColumn: {Column: widget.Column{Title: "Time"}, cell: func(e *logs.Event) widget.Span {
				return widget.Muted.Of(l.UI.Clock.At(e.Time, show.ClockLayout(l.Scope.Window)+show.Millis))
			}},
			sourceColumn:   {Column: widget.Column{Title: "Source"}, cell: func(e *logs.Event) widget.Span { return show.Muted(e.Source) }},
			levelColumn:    {Column: widget.Column{Title: "Level"}, cell: func(e *logs.Event) widget.Span { return show.Level(e.Level) }},
			serviceColumn:  {Column: widget.Column{Title: "Service"}, cell: func(e *logs.Event) widget.Span { return l.UI.Inks.Name(e.Service) }},
			instanceColumn: {Column: widget.Column{Title: "Instance"}, cell: func(e *logs.Event) widget.Span { return show.Plain(e.Instance) }},
			durationColumn: {Column: widget.Column{Title: "Took", Right: true}, cell: took},
		}
		for i := range l.columns {
			l.columns[i].measure(l.Rows, l.Rows)
		}
	}
	if slices.EqualFunc(l.columns[chosenColumns:], l.UI.Columns, func(c column, field string) bool { return c.field == field }) {
		return
	}
	l.columns = l.columns[:chosenColumns]
	for _, field := range l.UI.Columns {
		c := column{Column: widget.Column{Title: doc.OneLine(field)}, field: field}
		c.cell = func(e *logs.Event) widget.Span { return show.Styled(widget.Slot, show.RowText(fieldValue(e, field))) }
		c.measure(l.Rows, l.Rows)
		l.columns = append(l.columns, c)
	}
}

// visibleColumns gives the columns that are worth their room, and the values that
// all rows share, which stand in the frame instead.
func (l *List) visibleColumns(cells int, hasOffsets bool) (shown []column, shared []line) {
	l.updateColumns()
	narrow := cells < narrowList
	for i, c := range l.columns {
		limit := cells/7 + 1
		switch {
		case i >= chosenColumns:
			limit = cells / 4
		case c.Width == 0, i == timeColumn && narrow && hasOffsets, i == durationColumn && narrow && !l.aboutSlowness:
			continue
		case i == timeColumn, i == durationColumn:
			limit = c.Width
		case !c.mixed && (narrow || i == sourceColumn || i == instanceColumn):
			shared = append(shared, line{c.cell(&l.Rows[0])}.Truncate(20))
			continue
		case i == instanceColumn && narrow && l.columns[serviceColumn].mixed && !l.aboutSlowness:
			continue
		}
		c.Width = max(min(c.Width, limit), min(widget.Width(c.Title), max(limit, len("Service"))))
		shown = append(shown, c)
	}
	return shown, shared
}

// pickColumn offers the chosen columns to remove, then the fields of the events in the list.
func (l *List) pickColumn() {
	examples := map[string]string{}
	for _, e := range l.Rows[:min(len(l.Rows), laterPageLines)] {
		for _, f := range fieldsOf(e, l.UI.Clock) {
			if f.filter != "" && examples[f.filter] == "" {
				examples[f.filter] = f.value
			}
		}
	}
	delete(examples, string(logs.RoleLevel))
	delete(examples, string(logs.RoleService))
	toggle := func(field string) { toggleColumn(l.UI, field) }
	var choices []widget.Choice
	for _, field := range l.UI.Columns {
		choices = append(choices, dialog.Named(field, "✓ shown; remove it", toggle))
		delete(examples, field)
	}
	for _, field := range slices.Sorted(maps.Keys(examples)) {
		choices = append(choices, dialog.Named(field, show.Brief(examples[field], 30), toggle))
	}
	dialog.Pick(l.UI, "Columns", choices).Other = func(typed string) widget.Choice { return dialog.Named(typed, "as typed", toggle) }
}

func toggleColumn(ui *screen.Context, field string) {
	if at := slices.Index(ui.Columns, field); at >= 0 {
		ui.Columns = slices.Delete(ui.Columns, at, at+1)
		ui.Tell("Lists no longer show " + field + ".")
		return
	}
	ui.Columns = append(ui.Columns, field)
	ui.Tell("Lists show " + field + ".")
}

// optionalRoles are those that an event can hold without a field of that name.
var optionalRoles = []logs.Role{logs.RoleInstance, logs.RoleVersion, logs.RoleRoute, logs.RoleStatus, logs.RoleDuration}

// fieldValue is an event's value for a field or a role, or "".
func fieldValue(e *logs.Event, name string) string {
	if value, found := e.Fields[name]; found {
		return value.Text
	}
	switch role := logs.Role(name); {
	case role == logs.RoleTraceID:
		return e.TraceID
	case role == logs.RoleError:
		return e.Error
	case role == logs.RoleInstance:
		return e.Instance
	case role == logs.RoleVersion:
		return e.Version
	case role == logs.RoleRoute:
		return e.Route
	case role == logs.RoleStatus && e.Status != 0:
		return strconv.Itoa(e.Status)
	case role == logs.RoleDuration && e.DurationMs != nil:
		return strconv.FormatFloat(*e.DurationMs, 'f', -1, 64)
	}
	return ""
}
