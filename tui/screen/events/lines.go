package events

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const (
	firstPageLines = 200
	laterPageLines = 500
	// maxGaps bounds the warnings of a list that is followed for hours.
	maxGaps = 50
	// maxLines bounds a list of lines. Following drops the oldest tenth when it is reached.
	maxLines = 200_000
	// followEvery is how often arriving lines reach the screen.
	followEvery = 50 * time.Millisecond
)

// Lines lists the events of a scope, a page at a time or as they arrive.
type Lines struct {
	List
	Order string
	// FromWorst has the selection start on the worst event of the first page.
	FromWorst bool
	total     int64
	// next asks for the page after the last; it has no cursor when there is none.
	next core.LogsInput
}

// NewLines returns the list of a scope's events, or of one template's among them.
func NewLines(ui *screen.Context, in *screen.Scope, template string) *Lines {
	l := &Lines{Order: core.OldestFirst}
	l.Init(ui, "Lines", in)
	l.Scoped, l.Pattern, l.Crumb = true, template, cmp.Or(template, l.Crumb)
	if template = cmp.Or(template, in.Pattern); template != "" {
		l.template, _ = pattern.Parse(template) // the request reports a bad one
	}
	return l
}

// Load implements screen.Screen.
func (l *Lines) Load() {
	l.Histogram.Stop()
	l.next.Cursor = ""
	if l.Live {
		l.follow()
		return
	}
	input := core.LogsInput{Scope: l.Events(), Order: l.Order, Limit: firstPageLines, Detail: WholeEvents()}
	screen.Fetch(&l.Page, core.Logs, input, func(result *core.LogsResult) {
		l.Replace(result.Events)
		if l.FromWorst {
			l.SelectWorst()
			l.FromWorst = false
		}
		l.Read(result.Reading, doc.Counted(result.Total, "event"))
		l.total, l.next = result.Total, input
		l.next.Limit, l.next.Cursor = laterPageLines, result.NextCursor
		l.Answer.Command = core.Logs.Command(l.UI.Session, core.LogsInput{Scope: l.Events(), Order: l.Order})
		l.Answer.Result = l.loaded(result)
		l.LoadTimeline(result.Total, core.AggregateInput{}, func(step time.Duration) {
			l.Timeline.Part, l.Timeline.Ink = l.Timeline.Whole, widget.Accent
			l.Timeline.Legend = screen.Legend(&l.Timeline, "these lines", "", screen.EventsIn(step, logs.Exact))
		})
	})
}

// loaded is a result with every line that is in the list, for an export.
func (l *Lines) loaded(last *core.LogsResult) *core.LogsResult {
	all := *last
	all.Events, all.Returned = l.Rows, len(l.Rows)
	return &all
}

// more asks for the next page once the selection is within two screens of the end.
func (l *Lines) more() {
	near := l.Pane.Cursor+2*l.Pane.Page() >= len(l.Rows)
	if !near || l.next.Cursor == "" || len(l.Rows) >= maxLines || l.Request.Running() || l.Request.Failure != nil {
		return
	}
	screen.Run(l.UI, &l.Request, core.Logs, l.next, func(result *core.LogsResult) {
		l.add(result.Events)
		l.next.Cursor, l.Answer.Result = result.NextCursor, l.loaded(result)
		if !result.Complete {
			l.Answer.Partial, l.Answer.Warnings = true, result.Warnings
		}
	})
}

// Layout implements screen.Screen.
func (l *Lines) Layout(body widget.Rect) {
	l.Timeline.Mark, l.Timeline.Selected = time.Time{}, true
	if e, ok := widget.Chosen(&l.Pane, l.Rows); ok && !e.Time.IsZero() {
		l.Timeline.Mark, l.Timeline.Label = e.Time, l.Time(e.Time)
	}
	l.PlaceTimeline(&body)
	l.Pane.Blank = l.Blank(l.NoEvent())
	if l.Order == core.SlowestFirst {
		l.Pane.Blank = l.Blank("No event of this scope has a duration")
	}
	note := line{show.Muted(l.Order + " first")}
	switch {
	case l.Live:
		note = line{widget.Success.Of("following")}
		if dropped := l.total - int64(len(l.Rows)); dropped > 0 {
			note = show.Dotted(note, line{widget.Warning.Of("the oldest " + doc.Count(dropped) + " were dropped")})
		}
		if l.Request.Running() {
			l.Pane.Blank = []line{{show.Muted("Waiting for lines…")}}
		}
	case l.next.Cursor != "" && len(l.Rows) >= maxLines:
		note = line{widget.Warning.Of("the list is full: narrow the scope to see the rest")}
	case l.next.Cursor != "":
		note = show.Dotted(note, line{show.Muted(doc.Count(int64(len(l.Rows))) + " of " + doc.Count(l.total) + " loaded")})
	}
	l.aboutSlowness = l.Order == core.SlowestFirst || l.onlySlow()
	l.PlaceList(body, note, widget.Column{}, nil)
	l.more()
}

// Bindings implements screen.Screen.
func (l *Lines) Bindings() []screen.Binding {
	return append(l.List.Bindings(),
		screen.Binding{Keys: "f", Help: "Follow: show lines as they arrive", Label: "follow", Run: l.toggleFollow},
		screen.Binding{Keys: "o", Help: "Oldest or newest first", Run: l.reverse},
		screen.Binding{Keys: "O", Help: "Slowest first, or by time again", Label: screen.LabelIf(l.hasDurations() && l.Order != core.SlowestFirst, "slowest"), Run: l.toggleSlowest},
		screen.Binding{Keys: "r", Help: "Ask again for a page that failed", Run: l.Request.Stop,
			Lacks: func() string {
				return screen.Unless(l.Request.Failure != nil && l.next.Cursor != "", "No page failed.")
			}},
	)
}

func (l *Lines) reverse() { l.toggleOrder(core.OldestFirst) }

func (l *Lines) toggleSlowest() { l.toggleOrder(core.SlowestFirst) }

// toggleOrder lists the events in an order, or the newest first if they are in that order.
func (l *Lines) toggleOrder(order string) {
	if l.Order == order {
		order = core.NewestFirst
	}
	l.Order, l.Live, l.Shown = order, false, 0
	l.Replace(nil)
	l.Load()
}

// onlySlow reports whether a filter of the scope asks about durations.
func (l *Lines) onlySlow() bool {
	return strings.Contains(l.Scope.DQL+strings.Join(l.Scope.Where, " "), string(logs.RoleDuration))
}

func (l *Lines) hasDurations() bool { return l.columns != nil && l.columns[durationColumn].Width > 0 }

// NewSlowest returns the events of a scope that have a duration, the slowest first.
func NewSlowest(ui *screen.Context, in *screen.Scope) screen.Screen {
	l := NewLines(ui, in, "")
	l.Order, l.Crumb = core.SlowestFirst, "Slowest"
	return l
}

// Selected implements screen.Screen. Among the slowest, it compares the events down
// to the selected one, or the slowest tenth if that is more, with the faster ones.
func (l *Lines) Selected() screen.Subject {
	s := l.List.Selected()
	s.Comparison = &core.CompareInput{Scope: l.Events()}
	if l.onlySlow() || l.Order != core.SlowestFirst || len(l.Rows) == 0 {
		return s
	}
	if last := l.Rows[min(max(l.Pane.Cursor, int(l.total/10)), len(l.Rows)-1)]; last.DurationMs != nil {
		s.Comparison.Select = fmt.Sprintf("%s >= %s", logs.RoleDuration, strconv.FormatFloat(*last.DurationMs, 'f', -1, 64))
	}
	return s
}

// toggleFollow leaves the lines in place when it stops, so that they can be read.
func (l *Lines) toggleFollow() {
	if l.Live = !l.Live; !l.Live {
		l.Request.Stop()
		return
	}
	if l.Scope.To != "" {
		l.Scope.Change(l.Scope.EndingNow)
		return
	}
	l.Load()
}

func (l *Lines) follow() {
	input := core.LogsInput{Scope: l.Events(), Limit: firstPageLines, Detail: WholeEvents()}
	input.From, input.To = l.Scope.From, ""
	l.Replace(nil)
	l.Order, l.total, l.Shown, l.Timeline.Whole = core.OldestFirst, 0, 0, nil
	l.Request.Took = 0
	l.Answer = screen.Answer{Endless: true, Command: core.Logs.Command(l.UI.Session, core.LogsInput{Scope: input.Scope}) + " --follow"}
	session := l.UI.Session
	screen.Start(l.UI, &l.Request, func(ctx context.Context, early func(screen.Reply)) (struct{}, error) {
		box := mailbox{deliver: func(events []logs.Event) { early(func() { l.arrive(events) }) }}
		defer box.flush()
		ctx = logs.WithWarnings(ctx, func(gap fault.Warning) {
			redact.Value(&gap)
			early(func() {
				// The latest gap goes first, where the banner shows it.
				l.Answer.Partial, l.Answer.Warnings = true, append([]fault.Warning{gap}, l.Answer.Warnings[:min(len(l.Answer.Warnings), maxGaps-1)]...)
			})
		})
		return struct{}{}, core.Follow(ctx, session, input, box.put)
	}, func(struct{}) {
		l.Live = false
		l.UI.Tell("The input has ended.")
	}, func() {})
}

// arrive adds lines. The selection stays where it is, unless it was on the last line.
func (l *Lines) arrive(events []logs.Event) {
	atEnd := l.Pane.Cursor >= len(l.Rows)-1 && l.UI.Top().Base() == &l.Page
	l.add(events)
	if over := len(l.Rows) - maxLines; over > 0 {
		drop := over + maxLines/10
		clear(l.Rows[:drop])
		l.Rows = l.Rows[drop:]
		l.Pane.Shift(max(l.Pane.Cursor-drop, 0))
	}
	if atEnd {
		l.Pane.Cursor = len(l.Rows) - 1
	}
	l.total, l.Shown = l.total+int64(len(events)), l.Asked
	l.Answer.Totals = []string{doc.Counted(l.total, "event")}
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

// OpenLines lists a pattern's events from its first, or those of something that
// went quiet from its last.
func OpenLines(ui *screen.Context, s screen.Subject) {
	l := NewLines(ui, s.Scope, s.Pattern)
	if s.Kind == "quiet" {
		l.Order = core.NewestFirst
	}
	ui.Push(l)
}
