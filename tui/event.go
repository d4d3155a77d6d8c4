package tui

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// event shows one event whole: its message, its stack trace and every field.
type event struct {
	page
	shownEvent logs.Event
	fields     []eventField
	// list, if set, is where the event was picked; stepping moves its selection too.
	list *eventList

	table, text widget.Pane
	wrappedText cached[previewKey, []line]

	// usual shows, where there is room, how the selected field's values divide the scope's events.
	usual    widget.Pane
	usualOf  string
	counting request
	counts   *core.AggregateResult
}

func (a *app) newEvent(in *scope, e logs.Event) *event {
	v := &event{}
	v.table.Title, v.text.Title, v.text.Prose = "Fields", "Message", true
	v.page = a.newPage("Event", in, &v.text, &v.table)
	v.focus = 1
	v.set(e)
	v.table.Cursor = slices.IndexFunc(v.fields, func(f eventField) bool { return f.filter != "" })
	return v
}

func (v *event) set(e logs.Event) {
	v.shownEvent, v.fields = e, fieldsOf(e)
	v.crumb = strings.TrimSpace("Event " + clock(e.Time, clockLayout(v.scope.window)+millis))
	v.text.Rewind()
}

func (v *event) load() { v.usualOf = "" }

func (v *event) leave() { v.counting.stop() }

func (v *event) layout(body widget.Rect) {
	e := v.shownEvent
	v.text.Note = dotted(line{levelName(e.Level)}, line{v.app.services.name(e.Service)}, line{muted(clock(e.Time, fullTime))})
	cells := v.room(&v.text, body)
	v.text.SetLines(v.wrappedText.get(previewKey{e.ID, cells}, func() []line {
		return messageLines(e.Message, e.Stack, cells)
	}))
	v.text.Place(body.CutTop(min(v.text.Count+2, max(body.H/2, body.H-len(v.fields)-2))))

	v.placeUsual(body.CutRight(when(body.W >= wideScreen && !v.maximized && v.app.lacksSource() == "", body.W/2)))
	columns := widget.Columns{{Width: widget.Widest(v.fields, body.W*2/5, func(f eventField) string { return f.name })}, {Width: widget.Rest}}
	v.table.Count = len(v.fields)
	v.table.Row = func(i int) line { return columns.Row(line{muted(v.fields[i].name)}, line{v.fields[i].span()}) }
	v.table.Place(body)
}

func (v *event) placeUsual(area widget.Rect) {
	f, _ := chosen(&v.table, v.fields)
	if area.Empty() || f.filter == string(logs.RoleTraceID) {
		f.filter = ""
	}
	if f.filter != v.usualOf {
		v.counting.stop()
		if v.usualOf, v.counts = f.filter, nil; f.filter != "" {
			input := core.AggregateInput{Scope: v.app.owner().events(), GroupBy: f.filter}
			runOnRest(v.app, &v.counting, core.Aggregate, input, func(result *core.AggregateResult) { v.counts = result })
		}
	}
	p := &v.usual
	p.Title, p.Prose, p.Count, p.Blank, p.Note = "Common values", true, 0, nil, line{muted("in " + brief(v.app.owner().crumb, area.W/2))}
	switch {
	case v.counts != nil:
		chartOf(v.counts).fill(p, area.W-widget.Padding)
	case v.counting.failure != nil:
		p.Blank = []line{{muted(v.counting.failure.Message)}}
	case f.filter == "":
		p.Blank = []line{{muted("Events are not counted by this field")}}
	}
	p.Place(area)
}

func (v *event) draw(c *widget.Canvas) {
	if !v.filled() {
		v.usual.Draw(c, false)
	}
	v.page.draw(c)
}

func (v *event) selected() subject {
	s := eventSubject(v.shownEvent)
	if v.list != nil {
		s.pattern, s.scope = v.list.events().Pattern, v.list.scope
	}
	if f, ok := chosen(&v.table, v.fields); ok && v.focused() == &v.table {
		s.field, s.value, s.valued = f.filter, f.value, f.filter != ""
	} else if v.shownEvent.Stack != "" {
		s.text = v.shownEvent.Message + "\n" + v.shownEvent.Stack
	}
	return s
}

func (v *event) bindings() []binding {
	step := func(by int) func() {
		return func() {
			v.list.list.Count = len(v.list.rows)
			v.list.list.Move(by)
			if e, ok := chosen(&v.list.list, v.list.rows); ok {
				v.set(e)
			}
		}
	}
	listed := func() string { return unless(v.list != nil, "This event is not from a list.") }
	f, _ := chosen(&v.table, v.fields)
	return []binding{
		{keys: "enter", help: "Copy the field's value", run: func() { v.app.copy(cmp.Or(f.filter, "the value"), f.value) }},
		{keys: "n J", help: "Next event of the list", run: step(1), lacks: listed},
		{keys: "N K", help: "Previous event of the list", run: step(-1), lacks: listed},
	}
}

// eventField is one row of an event's fields. filter is the name by which a
// scope knows it, and empty for what cannot be filtered on.
type eventField struct {
	name, value, filter string
	ink                 widget.Style
}

func (f eventField) span() widget.Span { return styled(f.ink, rowText(f.value)) }

func fieldsOf(e logs.Event) []eventField {
	role := func(r logs.Role, value string, ink widget.Style) eventField {
		return eventField{string(r), value, string(r), ink}
	}
	fields := slices.DeleteFunc([]eventField{
		{name: string(logs.RoleTimestamp), value: clock(e.Time, fullTime)},
		role(logs.RoleLevel, string(e.Level), levelStyle(e.Level)),
		role(logs.RoleService, e.Service, widget.Text),
		role(logs.RoleTraceID, e.TraceID, widget.Accent),
	}, func(f eventField) bool { return f.value == "" })
	for _, path := range slices.Sorted(maps.Keys(e.Fields)) {
		fields = append(fields, eventField{name: path, value: e.Fields[path].Text, filter: path})
	}
	if e.Index != "" {
		fields = append(fields, eventField{name: "(index)", value: e.Index, ink: widget.Muted})
	}
	return append(fields, eventField{name: "(id)", value: e.ID, ink: widget.Muted})
}
