package tui

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/tui/widget"
)

// lines lists the events of a scope, a page at a time or as they arrive.
type lines struct {
	eventList
	order string
	total int64
	// next asks for the page after the last; it has no cursor when there is none.
	next core.LogsInput
}

func (a *app) newLines(in *scope, template string) *lines {
	l := &lines{order: core.OldestFirst}
	l.init(a, "Lines", in)
	l.scoped, l.pattern, l.crumb = true, template, cmp.Or(template, l.crumb)
	if template = cmp.Or(template, in.Pattern); template != "" {
		l.template, _ = pattern.Parse(template) // the request reports a bad one
	}
	return l
}

func (l *lines) load() {
	l.histogram.stop()
	l.next.Cursor = ""
	if l.live {
		l.follow()
		return
	}
	input := core.LogsInput{Scope: l.events(), Order: l.order, Limit: firstPageLines, Detail: wholeEvents()}
	fetch(&l.page, core.Logs, input, func(result *core.LogsResult) {
		l.replace(result.Events)
		l.read(result.Reading, doc.Counted(result.Total, "event"))
		l.total, l.next = result.Total, input
		l.next.Limit, l.next.Cursor = laterPageLines, result.NextCursor
		l.answer.command = core.Logs.Command(l.app.session, core.LogsInput{Scope: l.events(), Order: l.order})
		l.answer.result = l.loaded(result)
		l.loadTimeline(result.Total, func(step time.Duration) {
			l.timeline.Part, l.timeline.Ink = l.timeline.Counts, widget.Accent
			l.timeline.Legend = legend(&l.timeline, step, logs.Exact, "these lines", "")
		})
	})
}

// loaded is a result with every line that is in the list, for an export.
func (l *lines) loaded(last *core.LogsResult) *core.LogsResult {
	all := *last
	all.Events, all.Returned = l.rows, len(l.rows)
	return &all
}

// more asks for the next page once the selection is within two screens of the end.
func (l *lines) more() {
	near := l.list.Cursor+2*l.list.Page() >= len(l.rows)
	if !near || l.next.Cursor == "" || len(l.rows) >= maxLines || l.request.running() || l.request.failure != nil {
		return
	}
	run(l.app, &l.request, core.Logs, l.next, func(result *core.LogsResult) {
		l.add(result.Events)
		l.next.Cursor, l.answer.result = result.NextCursor, l.loaded(result)
		if !result.Complete {
			l.answer.partial, l.answer.warnings = true, result.Warnings
		}
	})
}

func (l *lines) layout(body widget.Rect) {
	l.timeline.Mark, l.timeline.Selected = time.Time{}, true
	if e, ok := chosen(&l.list, l.rows); ok && !e.Time.IsZero() {
		l.timeline.Mark, l.timeline.Label = e.Time, clock(e.Time, clockLayout(l.scope.window))
	}
	l.placeTimeline(&body)
	l.list.Blank = l.blank(l.noEvent())
	note := line{muted(l.order + " first")}
	switch {
	case l.live:
		note = line{widget.Success.Of("following")}
		if l.request.running() {
			l.list.Blank = []line{{muted("Waiting for lines…")}}
		}
	case l.next.Cursor != "" && len(l.rows) >= maxLines:
		note = line{widget.Warning.Of("the list is full: narrow the scope to see the rest")}
	case l.next.Cursor != "":
		note = dotted(note, line{muted(doc.Count(int64(len(l.rows))) + " of " + doc.Count(l.total) + " loaded")})
	}
	l.place(body, note, widget.Column{}, nil)
	l.more()
}

func (l *lines) bindings() []binding {
	return append(l.eventList.bindings(),
		binding{keys: "f", help: "Follow: show lines as they arrive", label: "follow", run: l.toggleFollow},
		binding{keys: "o", help: "Oldest or newest first", run: l.reverse},
		binding{keys: "r", help: "Ask again for a page that failed", run: l.request.stop,
			lacks: func() string { return unless(l.request.failure != nil && l.next.Cursor != "", "No page failed.") }},
	)
}

func (l *lines) reverse() {
	l.order = map[string]string{core.OldestFirst: core.NewestFirst, core.NewestFirst: core.OldestFirst}[l.order]
	l.live, l.shown = false, 0
	l.replace(nil)
	l.load()
}

// toggleFollow leaves the lines in place when it stops, so that they can be read.
func (l *lines) toggleFollow() {
	if l.live = !l.live; !l.live {
		l.request.stop()
		return
	}
	if l.scope.To != "" {
		l.scope.change(l.scope.endingNow)
		return
	}
	l.load()
}

func (l *lines) follow() {
	input := core.LogsInput{Scope: l.events(), Limit: firstPageLines, Detail: wholeEvents()}
	input.From, input.To = l.scope.From, ""
	l.replace(nil)
	l.order, l.total, l.shown, l.timeline.Counts = core.OldestFirst, 0, 0, nil
	l.request.took = 0
	l.answer = answer{endless: true, command: core.Logs.Command(l.app.session, core.LogsInput{Scope: input.Scope}) + " --follow"}
	session := l.app.session
	start(l.app, &l.request, func(ctx context.Context, early func(reply)) (struct{}, error) {
		box := mailbox{deliver: func(events []logs.Event) { early(func() { l.arrive(events) }) }}
		defer box.flush()
		return struct{}{}, core.Follow(ctx, session, input, box.put)
	}, func(struct{}) {
		l.live = false
		l.app.tell("The input has ended.")
	}, func() {})
}

// arrive adds lines. The selection stays where it is, unless it was on the last line.
func (l *lines) arrive(events []logs.Event) {
	atEnd := l.list.Cursor >= len(l.rows)-1 && l.app.top().base() == &l.page
	l.add(events)
	if over := len(l.rows) - maxLines; over > 0 {
		drop := over + maxLines/10
		clear(l.rows[:drop])
		l.rows = l.rows[drop:]
		l.list.Shift(max(l.list.Cursor-drop, 0))
	}
	if atEnd {
		l.list.Cursor = len(l.rows) - 1
	}
	l.total, l.shown = l.total+int64(len(events)), l.asked
	l.answer.totals = []string{doc.Counted(l.total, "event")}
}

// mailbox gathers events, so that the model gets a few messages a second at any rate.
type mailbox struct {
	deliver func([]logs.Event)

	mutex   sync.Mutex
	waiting []logs.Event
}

func (m *mailbox) put(events []logs.Event) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.waiting) == 0 {
		time.AfterFunc(followEvery, m.flush)
	}
	m.waiting = append(m.waiting, events...)
	return nil
}

// flush holds the lock while it delivers, which keeps the order and slows a source that outruns the screen.
func (m *mailbox) flush() {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if len(m.waiting) > 0 {
		m.deliver(m.waiting)
		m.waiting = nil
	}
}
