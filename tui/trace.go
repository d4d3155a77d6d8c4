package tui

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// trace shows one request as a waterfall: a bar for each service from its first
// line to its last, above the lines themselves.
type trace struct {
	eventList
	ref        traceRef
	start, end time.Time
	stays      []stay
	waterfall  widget.Pane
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

func (a *app) newTrace(in *scope, ref traceRef) *trace {
	t := &trace{ref: ref}
	t.init(a, "Trace", in)
	t.crumb, t.list.Title = "Trace "+brief(ref.id, 9), "Lines"
	t.waterfall.Title, t.waterfall.Prose = "Trace "+doc.OneLine(ref.id), true
	return t
}

func (a *app) promptTrace() {
	a.prompt("Trace or request id", "", func(text string) {
		if id := strings.Trim(text, ` "'`); id != "" {
			a.openTrace(subject{trace: traceRef{id: id}})
		}
	})
}

func (t *trace) load() {
	if t.scope.saved {
		t.shown = t.asked
		t.show(t.ref.sample, int64(t.ref.events))
		return
	}
	input := core.ContextInput{Scope: t.scope.Scope, TraceID: t.ref.id, Lines: traceLines}
	switch {
	case !t.scope.cluster || input.From != "":
	case !t.ref.at.IsZero():
		input.Timestamp, input.WindowSeconds = core.FormatTime(t.ref.at), reachSeconds
	case t.app.owner().scope.window.Bounded():
		window := t.app.owner().scope.window
		input.SetRange(logs.Range{From: window.From.Add(-reachSeconds * time.Second), To: window.To.Add(reachSeconds * time.Second)})
	}
	command := core.Context.Command(t.app.session, input)
	input.Detail = wholeEvents()
	fetch(&t.page, core.Context, input, func(result *core.ContextResult) {
		t.read(result.Reading)
		t.answer.command = command
		t.show(result.Events, result.Total)
	})
}

// show selects the first of the worst events.
func (t *trace) show(events []logs.Event, total int64) {
	t.replace(events)
	t.stays, t.start, t.end = nil, time.Time{}, time.Time{}
	for i := range t.rows {
		e := &t.rows[i]
		if e.Level.Rank() > max(t.rows[t.list.Cursor].Level.Rank(), logs.Info.Rank()) {
			t.list.Cursor = i
		}
		if e.Time.IsZero() {
			continue
		}
		if t.end = e.Time; t.start.IsZero() {
			t.start = e.Time
		}
		at := slices.IndexFunc(t.stays, func(s stay) bool { return s.service == e.Service })
		if at < 0 {
			at, t.stays = len(t.stays), append(t.stays, stay{service: e.Service, after: &t.rows[max(i-1, 0)]})
		}
		t.stays[at].events = append(t.stays[at].events, e)
	}
	t.answer.totals = []string{doc.Counted(total, "event"), doc.Counted(int64(len(t.stays)), "service")}
	if t.end.After(t.start) {
		t.answer.totals = append(t.answer.totals, "lasted "+elapsed(t.end.Sub(t.start)))
	}
	t.request.took = 0 // it would read as the length of the trace
	t.cut = nil
	if int64(len(events)) < total {
		t.cut = line{widget.Warning.Of(fmt.Sprintf("only %d of %s", len(events), doc.Counted(total, "event")))}
	}
}

func (t *trace) layout(body widget.Rect) {
	t.list.Blank = t.blank("No event has this trace id")
	if t.scope.saved {
		t.list.Blank = []line{{muted("The package holds only the id of this trace.")}}
	}
	t.placeWaterfall(body.CutTop(when(len(t.stays) > 0 && !t.maximized, min(len(t.stays)+3, body.H/2))))
	t.place(body, t.cut, widget.Column{Title: "Offset", Width: 8, Right: true}, func(i int) line { return line{muted(offset(t.start, t.rows[i].Time))} })
}

func (t *trace) placeWaterfall(area widget.Rect) {
	cells := area.W - widget.Padding
	columns := widget.Columns{
		{Width: widget.Widest(t.stays, cells/4, func(s stay) string { return s.service })},
		{Width: 7, Right: true},
		{Width: widget.Rest},
	}
	track := max(cells-columns.Fixed(), 1)
	whole := elapsed(t.end.Sub(t.start))
	axis := line{muted("0"), widget.Border.Of(" " + strings.Repeat("·", max(track-len(whole)-3, 0)) + " "), muted(whole)}
	w := &t.waterfall
	w.Header, w.Note, w.Count = columns.Row(nil, nil, axis), line{muted(clock(t.start, fullTime))}, len(t.stays)
	w.Row = func(i int) line {
		s := t.stays[i]
		length := "1 line"
		if last := len(s.events) - 1; last > 0 {
			length = elapsed(s.events[last].Time.Sub(s.events[0].Time))
		}
		return columns.Row(line{t.app.services.name(s.service)}, line{muted(length)}, t.track(s, track))
	}
	w.Place(area)
	// With more services than rows, the selected event's service is kept in sight.
	if e, ok := chosen(&t.list, t.rows); ok {
		w.Center(slices.IndexFunc(t.stays, func(s stay) bool { return s.service == e.Service }))
		w.Place(area)
	}
}

// track draws a service's bar with a sign for each of its lines. Where lines
// share a cell, the selected one shows, or else the worst.
func (t *trace) track(s stay, cells int) line {
	column := func(e *logs.Event) int {
		return widget.Clamp(int(float64(e.Time.Sub(t.start))/float64(max(t.end.Sub(t.start), 1))*float64(cells-1)), 0, cells-1)
	}
	ink := t.app.services[s.service]
	track := slices.Repeat(line{widget.Gap(1)}, cells)
	for x := column(s.after); x < column(s.events[0]); x++ {
		track[x] = ink.Of("┄")
	}
	for x := column(s.events[0]); x <= column(s.events[len(s.events)-1]); x++ {
		track[x] = ink.Of("━")
	}
	for _, e := range slices.SortedStableFunc(slices.Values(s.events), func(a, b *logs.Event) int { return a.Level.Rank() - b.Level.Rank() }) {
		if track[column(e)] = levelSign(e.Level); e.Level.Rank() < logs.Warn.Rank() {
			track[column(e)].Style = ink
		}
	}
	if t.list.Cursor < len(t.rows) && slices.Contains(s.events, &t.rows[t.list.Cursor]) {
		e := &t.rows[t.list.Cursor]
		track[column(e)] = levelSign(e.Level)
		track[column(e)].Style |= widget.Badge
	}
	return track
}

func (t *trace) draw(c *widget.Canvas) {
	if !t.filled() {
		t.waterfall.Draw(c, false)
	}
	t.page.draw(c)
}

func (t *trace) selected() subject {
	s := t.eventList.selected()
	s.trace = t.ref
	return s
}
