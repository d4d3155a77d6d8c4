package events

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Event shows one event whole: its message, its stack trace and every field.
type Event struct {
	screen.Page
	shownEvent logs.Event
	fields     []eventField
	// list, if set, is where the event was picked; stepping moves its selection too.
	list *List

	table, text widget.Pane
	wrappedText widget.Cached[previewKey, []line]

	// usual shows, where there is room, how the selected field's values divide the scope's events.
	usual    widget.Pane
	usualOf  string
	counting screen.Request
	counts   *core.AggregateResult
}

// NewEvent returns the screen of one event.
func NewEvent(ui *screen.Context, in *screen.Scope, e logs.Event) *Event {
	v := &Event{}
	v.table.Title, v.text.Title, v.text.Prose = "Fields", "Message", true
	v.Page = ui.NewPage("Event", in, &v.text, &v.table)
	v.Focus = 1
	v.set(e)
	v.table.Cursor = slices.IndexFunc(v.fields, func(f eventField) bool { return f.filter != "" })
	return v
}

func (v *Event) set(e logs.Event) {
	v.shownEvent, v.fields = e, fieldsOf(e, v.UI.Clock)
	v.text.Rewind()
}

// Load implements screen.Screen.
func (v *Event) Load() { v.usualOf = "" }

// Leave implements screen.Screen.
func (v *Event) Leave() { v.counting.Stop() }

// Layout implements screen.Screen.
func (v *Event) Layout(body widget.Rect) {
	e := v.shownEvent
	v.fields = fieldsOf(e, v.UI.Clock)
	v.Crumb = strings.TrimSpace("Event " + v.UI.Clock.At(e.Time, show.ClockLayout(v.Scope.Window)+show.Millis))
	v.text.Note = show.Dotted(line{show.Level(e.Level)}, line{v.UI.Inks.Name(e.Service)}, line{show.Muted(v.UI.Clock.At(e.Time, show.FullTime))})
	cells := v.Room(&v.text, body)
	v.text.SetLines(v.wrappedText.Get(previewKey{id: e.ID, cells: cells}, func() []line {
		return append(show.Headline(&e, cells), show.StackLines(&e, cells)...)
	}))
	v.text.Place(body.CutTop(min(v.text.Count+2, max(body.H/2, body.H-len(v.fields)-2))))

	v.placeUsual(body.CutRight(widget.When(body.W >= screen.WideScreen && !v.Maximized && v.UI.LacksSource() == "", body.W/2)))
	columns := widget.Columns{{Width: widget.Widest(v.fields, body.W*2/5, func(f eventField) string { return f.name })}, {Width: widget.Rest}}
	v.table.Count = len(v.fields)
	v.table.Row = func(i int) line {
		f := v.fields[i]
		value := line{f.span()}
		if over := value.Width() + columns.Fixed() + widget.Padding - body.W; over > 0 && f.name == idField {
			_, end := value.Split(over + 1) // the file's name and the line are at the end
			value = append(line{widget.Muted.Of("…")}, end...)
		}
		return columns.Row(line{show.Muted(f.name)}, value)
	}
	v.table.Place(body)
}

func (v *Event) placeUsual(area widget.Rect) {
	f, _ := widget.Chosen(&v.table, v.fields)
	if area.Empty() || f.filter == string(logs.RoleTraceID) {
		f.filter = ""
	}
	if f.filter != v.usualOf {
		v.counting.Stop()
		if v.usualOf, v.counts = f.filter, nil; f.filter != "" {
			input := core.AggregateInput{Scope: v.UI.Owner().Events(), GroupBy: query.JoinNames(f.filter)}
			screen.RunOnRest(v.UI, &v.counting, core.Aggregate, input, func(result *core.AggregateResult) { v.counts = result })
		}
	}
	p := &v.usual
	p.Title, p.Prose, p.Count, p.Blank, p.Note = "Common values", true, 0, nil, line{show.Muted("in " + show.Brief(v.UI.Owner().Crumb, area.W/2))}
	switch {
	case v.counts != nil:
		screen.ChartOf(v.counts).Fill(p, area.W-widget.Padding)
	case v.counting.Failure != nil:
		p.Blank = []line{{show.Muted(v.counting.Failure.Message)}}
	case f.filter == "":
		p.Blank = []line{{show.Muted("Events are not counted by this field")}}
	}
	p.Place(area)
}

// Draw implements screen.Screen.
func (v *Event) Draw(c *widget.Canvas) {
	if !v.Filled() {
		v.usual.Draw(c, false)
	}
	v.Page.Draw(c)
}

// Selected implements screen.Screen.
func (v *Event) Selected() screen.Subject {
	s := screen.EventSubject(v.shownEvent)
	if v.list != nil {
		s.Pattern, s.Scope = v.list.Events().Pattern, v.list.Scope
	}
	if f, ok := widget.Chosen(&v.table, v.fields); ok && v.Focused() == &v.table {
		s.Field, s.Value, s.Valued = f.filter, f.value, f.filter != ""
	} else if v.shownEvent.Stack != "" {
		s.Text = v.shownEvent.Text()
	}
	return s
}

// Bindings implements screen.Screen.
func (v *Event) Bindings() []screen.Binding {
	step := func(by int) func() {
		return func() {
			v.list.Pane.Count = len(v.list.Rows)
			v.list.Pane.Move(by)
			if e, ok := widget.Chosen(&v.list.Pane, v.list.Rows); ok {
				v.set(e)
			}
		}
	}
	listed := func() string { return screen.Unless(v.list != nil, "This event is not from a list.") }
	f, _ := widget.Chosen(&v.table, v.fields)
	return []screen.Binding{
		{Keys: "enter", Help: "Copy the field's value", Run: func() { v.UI.Copy(cmp.Or(f.filter, "the value"), f.value) }},
		{Keys: "|", Help: "Show the field as a column of lists, or no longer", Label: "column", Run: func() { toggleColumn(v.UI, f.filter) },
			Lacks: func() string { return screen.Unless(f.filter != "", "This field cannot be a column.") }},
		{Keys: "n J", Help: "Next event of the list", Run: step(1), Lacks: listed},
		{Keys: "N K", Help: "Previous event of the list", Run: step(-1), Lacks: listed},
	}
}

const idField = "(id)"

// eventField is one row of an event's fields. filter is the name by which a
// scope knows it, and empty for what cannot be filtered on.
type eventField struct {
	name, value, filter string
	ink                 widget.Style
}

func (f eventField) span() widget.Span { return show.Styled(f.ink, show.RowText(f.value)) }

func fieldsOf(e logs.Event, clock show.Clock) []eventField {
	role := func(r logs.Role, value string, ink widget.Style) eventField {
		return eventField{string(r), value, string(r), ink}
	}
	fields := slices.DeleteFunc([]eventField{
		{name: string(logs.RoleTimestamp), value: clock.At(e.Time, show.FullTime)},
		role(logs.RoleLevel, string(e.Level), show.LevelStyle(e.Level)),
		role(logs.RoleService, e.Service, widget.Text),
		role(logs.RoleTraceID, e.TraceID, widget.Accent),
	}, func(f eventField) bool { return f.value == "" })
	fields = append(fields, derivedFields(e)...)
	for _, path := range slices.Sorted(maps.Keys(e.Fields)) {
		fields = append(fields, eventField{name: path, value: e.Fields[path].Text, filter: path})
	}
	if e.Source != "" {
		fields = append(fields, eventField{name: "(source)", value: e.Source, ink: widget.Muted})
	}
	if e.Index != "" {
		fields = append(fields, eventField{name: "(index)", value: e.Index, ink: widget.Muted})
	}
	return append(fields, eventField{name: idField, value: e.ID, ink: widget.Muted})
}

// derivedFields lists the roles that no field of the event spells out, such as an
// instance that was read from a file's name.
func derivedFields(e logs.Event) []eventField {
	spelt := map[string]bool{"": true}
	for _, value := range e.Fields {
		spelt[value.Text] = true
	}
	var fields []eventField
	for _, role := range optionalRoles {
		if value := fieldValue(&e, string(role)); !spelt[value] {
			fields = append(fields, eventField{name: string(role), value: value, filter: string(role)})
		}
	}
	return fields
}
