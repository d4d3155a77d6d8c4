// Package requests holds the screens that follow requests through services.
package requests

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const traceLines = 125

// Trace shows one request. Without spans it draws a bar for each service above the
// lines themselves: from the durations that they state, or else from its first line to its last.
type Trace struct {
	events.List
	ref        screen.TraceRef
	start, end time.Time
	stays      []stay
	bars       widget.Pane
	// spans is set for a request that has spans, and inferred for one whose lines state durations.
	spans    *spanView
	inferred *waterfall
	// cut says so when the trace has more events than are listed.
	cut line
}

// stay is one service's part in a trace.
type stay struct {
	service string
	events  []*logs.Event
	// after is the trace's line before the service's first, or that one if there is none.
	after *logs.Event
}

// NewTrace returns the screen of one request.
func NewTrace(ui *screen.Context, in *screen.Scope, ref screen.TraceRef) *Trace {
	t := &Trace{ref: ref}
	t.Init(ui, "Trace", in)
	t.Crumb, t.Pane.Title = "Trace "+show.Brief(ref.ID, 9), "Lines"
	t.bars.Title, t.bars.Prose = "Trace "+doc.OneLine(ref.ID), true
	return t
}

// PromptTrace asks for a trace id, and opens its request.
func PromptTrace(ui *screen.Context) {
	dialog.NewPrompt(ui, "Trace or request id", "", func(text string) {
		if id := strings.Trim(text, ` "'`); id != "" {
			OpenTrace(ui, screen.Subject{Trace: screen.TraceRef{ID: id}})
		}
	})
}

// Load implements screen.Screen.
func (t *Trace) Load() {
	if t.Scope.Saved {
		t.Shown = t.Asked
		t.show(t.ref.Sample, int64(t.ref.Events))
		return
	}
	input := core.ContextInput{Scope: t.Scope.Scope, TraceID: t.ref.ID, Lines: traceLines}
	switch {
	case !t.Scope.NeedsRange || input.From != "":
	case !t.ref.At.IsZero():
		input.Timestamp, input.WindowSeconds = query.FormatTime(t.ref.At), screen.ReachSeconds
	case t.UI.Owner().Scope.Window.Bounded():
		window := t.UI.Owner().Scope.Window
		input.SetRange(logs.Range{From: window.From.Add(-screen.ReachSeconds * time.Second), To: window.To.Add(screen.ReachSeconds * time.Second)})
	}
	command := core.Context.Command(t.UI.Session, input)
	input.Detail, input.Rows = events.WholeEvents(), maxWaterfallRows
	screen.Fetch(&t.Page, core.Context, input, func(result *core.ContextResult) {
		t.Read(result.Reading)
		t.Answer.Command = command
		t.show(result.Events, result.Total)
		t.spans, t.inferred = nil, nil
		switch w := result.Waterfall; {
		case w == nil:
		case w.Inferred:
			t.inferred = newWaterfall(w, t.UI.Inks)
		default:
			t.spans = newSpanView(&t.Page, t.ref, w)
			t.Answer.Totals = []string{"took " + doc.Millis(w.Ms), doc.Counted(int64(w.Spans), "span"), doc.Counted(int64(len(result.Services)), "service")}
		}
	})
}

// show selects the first of the worst events.
func (t *Trace) show(events []logs.Event, total int64) {
	t.Replace(events)
	t.SelectWorst()
	t.stays, t.start, t.end = nil, time.Time{}, time.Time{}
	for i := range t.Rows {
		e := &t.Rows[i]
		if e.Time.IsZero() {
			continue
		}
		if t.end = e.Time; t.start.IsZero() {
			t.start = e.Time
		}
		at := slices.IndexFunc(t.stays, func(s stay) bool { return s.service == e.Service })
		if at < 0 {
			at, t.stays = len(t.stays), append(t.stays, stay{service: e.Service, after: &t.Rows[max(i-1, 0)]})
		}
		t.stays[at].events = append(t.stays[at].events, e)
	}
	t.Answer.Totals = []string{doc.Counted(total, "event"), doc.Counted(int64(len(t.stays)), "service")}
	if t.end.After(t.start) {
		t.Answer.Totals = append(t.Answer.Totals, "lasted "+doc.Duration(t.end.Sub(t.start)))
	}
	t.Request.Took = 0 // it would read as the length of the trace
	t.cut = nil
	if int64(len(events)) < total {
		t.cut = line{widget.Warning.Of(fmt.Sprintf("only %d of %s", len(events), doc.Counted(total, "event")))}
	}
}

// Layout implements screen.Screen.
func (t *Trace) Layout(body widget.Rect) {
	if t.spans != nil {
		t.spans.layout(body)
		return
	}
	t.Pane.Blank = t.Blank("No event has this trace id")
	if t.Scope.Saved {
		t.Pane.Blank = []line{{show.Muted("The package holds only the id of this trace.")}}
	}
	if area := body.CutTop(widget.When(len(t.stays) > 0 && !t.Maximized, min(len(t.stays)+3, body.H/2))); t.inferred != nil {
		t.inferred.fill(&t.bars, area.W-widget.Padding)
		t.bars.Note = line{show.Muted("inferred from the lines")}
		if t.inferred.WholeSeconds {
			t.bars.Note = line{show.Muted("inferred; whole seconds show no order")}
		}
		t.bars.Place(area)
	} else {
		t.placeBars(area)
	}
	t.PlaceList(body, t.cut, widget.Column{Title: "Offset", Width: 8, Right: true}, func(i int) line { return line{show.Muted(show.Offset(t.start, t.Rows[i].Time))} })
}

func (t *Trace) placeBars(area widget.Rect) {
	cells := area.W - widget.Padding
	columns := widget.Columns{
		{Width: widget.Widest(t.stays, cells/4, func(s stay) string { return s.service })},
		{Width: 7, Right: true},
		{Width: widget.Rest},
	}
	track := max(cells-columns.Fixed(), 1)
	w := &t.bars
	w.Header, w.Note, w.Count = columns.Row(nil, nil, axis(doc.Duration(t.end.Sub(t.start)), track)), line{show.Muted(t.UI.Clock.At(t.start, show.FullTime))}, len(t.stays)
	w.Row = func(i int) line {
		s := t.stays[i]
		length := "1 line"
		if last := len(s.events) - 1; last > 0 {
			length = doc.Duration(s.events[last].Time.Sub(s.events[0].Time))
		}
		return columns.Row(line{t.UI.Inks.Name(s.service)}, line{show.Muted(length)}, t.track(s, track))
	}
	w.Place(area)
	// With more services than rows, the selected event's service is kept in sight.
	if e, ok := widget.Chosen(&t.Pane, t.Rows); ok {
		w.Center(slices.IndexFunc(t.stays, func(s stay) bool { return s.service == e.Service }))
		w.Place(area)
	}
}

// track draws a service's bar with a sign for each of its lines. Where lines
// share a cell, the selected one shows, or else the worst.
func (t *Trace) track(s stay, cells int) line {
	column := func(e *logs.Event) int {
		return widget.Clamp(int(float64(e.Time.Sub(t.start))/float64(max(t.end.Sub(t.start), 1))*float64(cells-1)), 0, cells-1)
	}
	ink := t.UI.Inks[s.service]
	track := slices.Repeat(line{widget.Gap(1)}, cells)
	for x := column(s.after); x < column(s.events[0]); x++ {
		track[x] = ink.Of("┄")
	}
	for x := column(s.events[0]); x <= column(s.events[len(s.events)-1]); x++ {
		track[x] = ink.Of("━")
	}
	for _, e := range slices.SortedStableFunc(slices.Values(s.events), func(a, b *logs.Event) int { return a.Level.Rank() - b.Level.Rank() }) {
		if track[column(e)] = show.LevelSign(e.Level); e.Level.Rank() < logs.Warn.Rank() {
			track[column(e)].Style = ink
		}
	}
	if t.Pane.Cursor < len(t.Rows) && slices.Contains(s.events, &t.Rows[t.Pane.Cursor]) {
		e := &t.Rows[t.Pane.Cursor]
		track[column(e)] = show.LevelSign(e.Level)
		track[column(e)].Style |= widget.Badge
	}
	return track
}

// Draw implements screen.Screen.
func (t *Trace) Draw(c *widget.Canvas) {
	if t.spans == nil && !t.Filled() {
		t.bars.Draw(c, false)
	}
	t.Page.Draw(c)
}

// Selected implements screen.Screen.
func (t *Trace) Selected() screen.Subject {
	if t.spans != nil {
		return t.spans.selected()
	}
	s := t.List.Selected()
	s.Trace = t.ref
	return s
}

// Bindings implements screen.Screen.
func (t *Trace) Bindings() []screen.Binding {
	if t.spans != nil {
		return t.spans.bindings()
	}
	return t.List.Bindings()
}

// OpenTrace opens the request of a selection.
func OpenTrace(ui *screen.Context, s screen.Subject) {
	ui.Push(NewTrace(ui, ui.Page().Scope.Place(), s.Trace))
}

type line = widget.Line
