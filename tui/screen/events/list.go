// Package events holds the screens that list events, and the one that shows an event whole.
package events

import (
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// maxEventChars keeps whole all but the longest stack traces.
const maxEventChars = 50_000

// maxWrappedRows keeps one long message from filling a list.
const maxWrappedRows = 8

// maxContextBytes is as much of an event's fields as follows its message in a list.
const maxContextBytes = 300

// WholeEvents asks a list for all that the event screen shows, so that Enter costs no request.
func WholeEvents() core.Detail {
	return core.Detail{Fields: []string{core.AllFields}, MaxChars: maxEventChars}
}

// List is the part that the screens which list events share: the list, and
// on a tall screen a preview of the selected event.
type List struct {
	screen.Page
	Pane, preview widget.Pane
	Rows          []logs.Event
	// columns are measured as events come, as a layout must not read them all.
	columns []column
	// aboutSlowness is set while the events were chosen or ordered by their duration.
	aboutSlowness bool
	// template, if set, has the values in its slots stand out.
	template  *pattern.Template
	previewed widget.Cached[previewKey, []line]
}

type previewKey struct {
	id    string
	cells int
	clock show.Clock
}

// Init readies a list that is embedded in a screen of this kind.
func (l *List) Init(ui *screen.Context, kind string, in *screen.Scope) {
	l.Pane.Title, l.preview.Title, l.preview.Prose = kind, "Event", true
	l.Page = ui.NewPage(kind, in, &l.Pane)
}

func (l *List) add(events []logs.Event) {
	l.Rows = append(l.Rows, events...)
	for i := range events {
		l.UI.Inks.Meet(events[i].Service)
	}
	for i := range l.columns {
		l.columns[i].measure(events, l.Rows)
	}
}

// Replace shows other events, and keeps the selected one selected if it is among them.
func (l *List) Replace(events []logs.Event) {
	was, selected := widget.Chosen(&l.Pane, l.Rows)
	l.Rows, l.columns = nil, nil
	l.add(events)
	if at := l.find(was.ID); selected && at >= 0 {
		l.Pane.Shift(at)
	} else {
		l.Pane.Rewind()
	}
}

func (l *List) find(id string) int {
	return slices.IndexFunc(l.Rows, func(e logs.Event) bool { return e.ID == id })
}

// PlaceList lays out the list and its preview. marks, if set, fills a first column.
func (l *List) PlaceList(body widget.Rect, note widget.Line, mark widget.Column, marks func(i int) line) {
	l.placePreview(&body)
	cells := l.Room(&l.Pane, body)
	shown, shared := l.visibleColumns(cells, marks != nil)
	columns := widget.Columns{mark}
	for _, c := range shown {
		columns = append(columns, c.Column)
	}
	columns = append(columns, widget.Column{Title: "Message", Width: widget.Rest})
	l.Pane.Note = show.Dotted(append(shared, note)...)
	l.Pane.Header, l.Pane.Count, l.Pane.Rows = columns.Header(), len(l.Rows), nil
	l.Pane.Row = func(i int) line {
		row := make([]line, 1, len(columns))
		if marks != nil {
			row[0] = marks(i)
		}
		for _, c := range shown {
			row = append(row, line{c.cell(&l.Rows[i])})
		}
		return columns.Row(append(row, l.message(&l.Rows[i]))...)
	}
	if l.UI.Wrap {
		l.Pane.Rows = func(i int) []line {
			return l.Pane.Row(i).WrapTo(cells, min(columns.Fixed(), cells/4), maxWrappedRows)
		}
	}
	l.Pane.Place(body)
}

func (l *List) placePreview(body *widget.Rect) {
	e, selected := widget.Chosen(&l.Pane, l.Rows)
	l.Panes, l.Pane.Key = []*widget.Pane{&l.Pane}, ""
	if !selected || l.UI.Body.H < screen.TallBody {
		l.Focus = 0
		return
	}
	l.Panes, l.Pane.Key, l.preview.Key = append(l.Panes, &l.preview), "1", "2"
	area := body.CutBottom(max(widget.Clamp(body.H/4, 8, 14), body.H-max(len(l.Rows)+3, body.H/3)))
	cells := l.Room(&l.preview, area)
	l.preview.SetLines(l.previewed.Get(previewKey{e.ID, cells, l.UI.Clock}, func() []line {
		l.preview.Rewind()
		return previewLines(e, l.UI.Clock, cells)
	}))
	l.preview.Place(area)
}

// previewLines shows the message, then the fields in as many columns as fit, then the stack.
func previewLines(e logs.Event, clock show.Clock, cells int) []line {
	lines := append(show.Headline(&e, cells), nil)
	fields := fieldsOf(e, clock)
	across := max(cells/62, 1)
	down := (len(fields) + across - 1) / across
	name := widget.Widest(fields, cells/across/2, func(f eventField) string { return f.name })
	columns := widget.Columns{{Width: name}, {Width: cells/across - name - 4}}
	for row := range down {
		var text line
		for i := row; i < len(fields); i += down {
			text = append(text, columns.Row(line{show.Muted(fields[i].name)}, line{fields[i].span()})...)
		}
		text, _ = text.Split(cells)
		lines = append(lines, text)
	}
	if more := show.StackLines(&e, cells); more != nil {
		lines = append(append(lines, nil), more...)
	}
	return lines
}

func (l *List) message(e *logs.Event) line {
	var text line
	if len(l.UI.Pins.All) > 0 && l.UI.Pins.Has(screen.EventSubject(*e)) {
		text = line{show.PinMark()}
	}
	if exception, _ := show.LastException(e); exception != "" {
		headline := *e
		headline.Message, _, _ = strings.Cut(e.Message, "\n")
		text = append(append(text, show.MessageRow(l.template, &headline)...), show.Muted("  ↵ "), show.Styled(widget.Error, show.RowText(exception)))
	} else {
		text = append(text, show.MessageRow(l.template, e)...)
		if e.Stack != "" {
			text = append(text, show.Muted("  ↵ stack trace"))
		}
	}
	return append(text, show.Muted(show.RowText(besideMessage(e))))
}

// besideMessage gives what a structured line keeps beside its message, which alone may
// say no more than "request completed": the request, and then the other fields.
func besideMessage(e *logs.Event) string {
	var out strings.Builder
	told := e.Message + " " + e.Instance
	if e.Route != "" && !strings.Contains(e.Message, "/") {
		request := strings.TrimSpace(e.Route + " " + fieldValue(e, string(logs.RoleStatus)))
		out.WriteString("  " + request)
		told += " " + request
	}
	for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
		if value := e.Fields[name].Text; !strings.Contains(told, value) && out.Len() < maxContextBytes {
			out.WriteString("  " + name + "=" + show.RowText(value))
		}
	}
	return out.String()
}

// SelectWorst selects the first event of the worst level, if that is warn or worse.
func (l *List) SelectWorst() {
	for i := range l.Rows {
		if l.Rows[i].Level.Rank() > max(l.Rows[l.Pane.Cursor].Level.Rank(), logs.Info.Rank()) {
			l.Pane.Cursor = i
		}
	}
}

// Selected implements screen.Screen.
func (l *List) Selected() screen.Subject {
	var s screen.Subject
	if e, ok := widget.Chosen(&l.Pane, l.Rows); ok {
		s = screen.EventSubject(e)
	}
	if pattern := l.Events().Pattern; pattern != "" {
		s.Pattern, s.Scope = pattern, l.Scope
	}
	return s
}

// Bindings implements screen.Screen.
func (l *List) Bindings() []screen.Binding {
	return []screen.Binding{
		{Keys: "enter", Help: "Open the event", Label: "event", Run: l.open,
			Lacks: func() string { return screen.Unless(len(l.Rows) > 0, "Nothing is selected.") }},
		{Keys: "\\", Help: "Wrap long messages, or cut them", Label: "wrap", Run: func() { l.UI.Wrap = !l.UI.Wrap }},
		{Keys: "|", Help: "Add or remove a field's column", Label: "columns", Run: l.pickColumn},
	}
}

func (l *List) open() {
	e := NewEvent(l.UI, l.Scope, l.Rows[l.Pane.Cursor])
	e.list = l
	l.UI.Push(e)
}
