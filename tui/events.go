package tui

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

// wholeEvents asks a list for all that the event screen shows, so that Enter costs no request.
func wholeEvents() core.Detail {
	return core.Detail{Fields: []string{core.AllFields}, MaxChars: maxEventChars}
}

// eventList is the part that the screens which list events share: the list, and
// on a tall screen a preview of the selected event.
type eventList struct {
	page
	list, preview widget.Pane
	rows          []logs.Event
	// These are kept up as events come, as a layout must not read them all.
	serviceWidth                               int
	timed, leveled, mixedLevels, mixedServices bool
	// template, if set, has the values in its slots stand out.
	template  *pattern.Template
	previewed cached[previewKey, []line]
}

type previewKey struct {
	id    string
	cells int
}

func (l *eventList) init(a *app, kind string, in *scope) {
	l.list.Title, l.preview.Title, l.preview.Prose = kind, "Event", true
	l.page = a.newPage(kind, in, &l.list)
}

func (l *eventList) add(events []logs.Event) {
	l.rows = append(l.rows, events...)
	for i := range events {
		l.serviceWidth = max(l.serviceWidth, widget.Width(events[i].Service))
		l.app.services.meet(events[i].Service)
		l.timed, l.leveled = l.timed || !events[i].Time.IsZero(), l.leveled || events[i].Level != ""
		l.mixedLevels = l.mixedLevels || events[i].Level != l.rows[0].Level
		l.mixedServices = l.mixedServices || events[i].Service != l.rows[0].Service
	}
}

// replace shows other events, and keeps the selected one selected if it is among them.
func (l *eventList) replace(events []logs.Event) {
	was, selected := chosen(&l.list, l.rows)
	l.rows, l.serviceWidth, l.mixedLevels, l.mixedServices = nil, 0, false, false
	l.add(events)
	if at := l.find(was.ID); selected && at >= 0 {
		l.list.Shift(at)
	} else {
		l.list.Rewind()
	}
}

func (l *eventList) find(id string) int {
	return slices.IndexFunc(l.rows, func(e logs.Event) bool { return e.ID == id })
}

// place lays out the list and its preview. marks, if set, fills a first column.
// On a narrow screen, what all rows share moves to the frame to leave room for the message.
func (l *eventList) place(body widget.Rect, note line, mark widget.Column, marks func(i int) line) {
	l.placePreview(&body)
	cells := l.room(&l.list, body)
	narrow := cells < 100
	layout := clockLayout(l.scope.window) + millis
	columns := widget.Columns{
		mark,
		{Title: "Time", Width: when(l.timed && (marks == nil || !narrow), len(layout))},
		{Title: "Level", Width: when(l.leveled, 5)},
		{Title: "Service", Width: when(l.serviceWidth > 0, widget.Clamp(l.serviceWidth, 7, cells/7+1))},
		{Title: "Message", Width: widget.Rest},
	}
	if narrow && len(l.rows) > 0 && !l.mixedServices {
		columns[3].Width, note = 0, dotted(line{l.app.services.name(l.rows[0].Service)}.Truncate(20), note)
	}
	if narrow && len(l.rows) > 0 && !l.mixedLevels {
		columns[2].Width, note = 0, dotted(line{levelName(l.rows[0].Level)}, note)
	}
	l.list.Note = note
	l.list.Header, l.list.Count = columns.Header(), len(l.rows)
	l.list.Row = func(i int) line {
		e := &l.rows[i]
		var first line
		if marks != nil {
			first = marks(i)
		}
		return columns.Row(first, line{muted(clock(e.Time, layout))}, line{levelName(e.Level)}, line{l.app.services.name(e.Service)}, l.message(e))
	}
	l.list.Place(body)
}

func (l *eventList) placePreview(body *widget.Rect) {
	e, selected := chosen(&l.list, l.rows)
	l.panes, l.list.Key = []*widget.Pane{&l.list}, ""
	if !selected || l.app.chrome.body.H < tallBody {
		l.focus = 0
		return
	}
	l.panes, l.list.Key, l.preview.Key = append(l.panes, &l.preview), "1", "2"
	area := body.CutBottom(max(widget.Clamp(body.H/4, 8, 14), body.H-max(len(l.rows)+3, body.H/3)))
	cells := l.room(&l.preview, area)
	l.preview.SetLines(l.previewed.get(previewKey{e.ID, cells}, func() []line {
		l.preview.Rewind()
		return previewLines(e, cells)
	}))
	l.preview.Place(area)
}

// previewLines shows the message, then the fields in as many columns as fit, then the stack.
func previewLines(e logs.Event, cells int) []line {
	first, rest, _ := strings.Cut(e.Message, "\n")
	lines := append(line{strong(first)}.Wrap(cells, 0), nil)
	fields := fieldsOf(e)
	across := max(cells/62, 1)
	down := (len(fields) + across - 1) / across
	name := widget.Widest(fields, cells/across/2, func(f eventField) string { return f.name })
	columns := widget.Columns{{Width: name}, {Width: cells/across - name - 4}}
	for row := range down {
		var text line
		for i := row; i < len(fields); i += down {
			text = append(text, columns.Row(line{muted(fields[i].name)}, line{fields[i].span()})...)
		}
		text, _ = text.Split(cells)
		lines = append(lines, text)
	}
	if more := stackLines(rest+"\n"+e.Stack, cells); more != nil {
		lines = append(append(lines, nil), more...)
	}
	return lines
}

func (l *eventList) message(e *logs.Event) line {
	var text line
	if len(l.app.pins.all) > 0 && l.app.pins.has(eventSubject(*e)) {
		text = line{pinMark()}
	}
	text = append(text, messageRow(l.template, e)...)
	if e.Stack != "" {
		text = append(text, muted("  ↵ stack trace"))
	}
	return text
}

func (l *eventList) selected() subject {
	var s subject
	if e, ok := chosen(&l.list, l.rows); ok {
		s = eventSubject(e)
	}
	if pattern := l.events().Pattern; pattern != "" {
		s.pattern, s.scope = pattern, l.scope
	}
	return s
}

func (l *eventList) bindings() []binding {
	return []binding{{keys: "enter", help: "Open the event", label: "event", run: l.open,
		lacks: func() string { return unless(len(l.rows) > 0, "Nothing is selected.") }}}
}

func (l *eventList) open() {
	e := l.app.newEvent(l.scope, l.rows[l.list.Cursor])
	e.list = l
	l.app.push(e)
}
