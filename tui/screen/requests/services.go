package requests

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/trace"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const maxCalls = 2000

// services lists who calls whom, beside the baseline.
type services struct {
	screen.Page
	result *core.ServicesResult
	list   widget.Pane
}

// NewServices returns the calls between services in the window of a scope. It follows
// whole requests, so of the scope's filters it keeps only the service.
func NewServices(ui *screen.Context) screen.Screen {
	v := &services{result: &core.ServicesResult{}}
	v.list.Title = "Calls between services"
	v.Page = ui.NewPage("Services", ui.Owner().Scope.Branch(func(s *query.Scope) {
		*s = query.Scope{Source: s.Source, Index: s.Index, Service: s.Service, From: s.From, To: s.To}
	}), &v.list)
	v.Scoped = true
	return v
}

func (v *services) Load() {
	input := core.ServicesInput{Scope: v.Events(), BaselineChoice: v.Scope.BaselineChoice, Limit: maxCalls}
	screen.Fetch(&v.Page, core.Services, input, func(result *core.ServicesResult) {
		was, selected := widget.Chosen(&v.list, v.result.Calls)
		v.result = result
		for _, call := range result.Calls {
			v.UI.Inks.Meet(call.Caller, call.Callee)
		}
		v.list.Cursor = deepestChange(result.Calls)
		if at := slices.IndexFunc(result.Calls, func(e trace.Edge) bool { return e.Caller == was.Caller && e.Callee == was.Callee }); selected && at >= 0 {
			v.list.Cursor = at
		}
		v.Read(result.Reading, fmt.Sprintf("%d of %d changed", result.Changed, result.Total), doc.Counted(int64(result.Requests), "request"), string(result.Accuracy))
	})
}

// deepestChange finds the changed call that is furthest from the outside, as its callers only pass the change on.
func deepestChange(calls []trace.Edge) (at int) {
	for i, call := range calls {
		if len(call.Changes) > 0 && (len(calls[at].Changes) == 0 || call.Depth > calls[at].Depth) {
			at = i
		}
	}
	return at
}

func (v *services) name(e trace.Edge) line {
	caller := show.Muted("outside")
	if e.Caller != "" {
		caller = v.UI.Inks.Name(e.Caller)
	}
	arrow := " → "
	if e.Inferred {
		arrow = " ⇢ "
	}
	return line{widget.Gap(min(e.Depth, 4)), caller, widget.Muted.Of(arrow), v.UI.Inks.Name(e.Callee)}
}

// measures gives the rate, the failures, p50 and p95.
func measures(t *trace.Traffic) [4]string {
	switch {
	case t == nil:
		return [4]string{}
	case t.Calls == 0:
		return [4]string{"none"}
	}
	duration := func(ms *float64) string {
		if ms == nil {
			return ""
		}
		return millis(*ms)
	}
	return [4]string{strconv.FormatFloat(t.PerSecond, 'f', widget.When(t.PerSecond < 100, 1)+widget.When(t.PerSecond < 1, 1), 64),
		show.Share(t.Failures, t.Calls), duration(t.P50Ms), duration(t.P95Ms)}
}

// showsIn names, for each of the measures, the changes that show in it.
var showsIn = [4][]string{{"new", "stopped", "more", "fewer"}, {"failing"}, {"slower"}, {"slower"}}

func changeInk(e trace.Edge) widget.Style {
	switch {
	case len(e.Changes) == 0:
		return widget.Text
	case slices.Contains(e.Changes, "failing"):
		return widget.Error | widget.Bold
	}
	return widget.Warning | widget.Bold
}

// Layout puts the baseline's measures beside the window's. Where that leaves no room
// for the names, they stand under those of the changed calls and the selected one.
func (v *services) Layout(body widget.Rect) {
	calls, cells := v.result.Calls, body.W-widget.Padding
	beside := cells >= 110 && v.result.Baseline != nil
	changes := func(e trace.Edge) string { return strings.Join(e.Changes, " ") }
	columns := widget.Columns{{Title: "Call"}, {Title: "Change", Width: widget.When(v.result.Changed > 0, max(6, widget.Widest(calls, cells/8, changes)))}}
	for _, title := range []string{"Per s", "Failed", "p50", "p95"} {
		columns = append(columns, widget.Column{Title: title, Width: 6, Right: true}, widget.Column{Title: "was", Width: widget.When(beside, 6)})
	}
	columns[0].Width = max(len("baseline"), widget.Widest(calls, cells-columns.Fixed(), func(e trace.Edge) string { return v.name(e).String() }))
	v.list.Header, v.list.Count, v.list.Blank, v.list.Note = columns.Header(), len(calls), v.Blank("No call between services was found"), nil
	if b := v.result.Baseline; b != nil {
		v.list.Note = line{show.Muted("against " + v.UI.Clock.Range(b.Range))}
	}
	v.list.Rows = func(i int) []line {
		e := calls[i]
		now, was := measures(&e.Traffic), measures(e.Baseline)
		row, under := []line{v.name(e), {changeInk(e).Of(changes(e))}}, []line{{widget.Gap(min(e.Depth, 4) + 2), show.Muted("was")}, nil}
		for m := range now {
			ink := widget.Text
			if slices.ContainsFunc(e.Changes, func(change string) bool { return slices.Contains(showsIn[m], change) }) {
				ink = changeInk(e)
			}
			row, under = append(row, line{ink.Of(now[m])}, line{show.Muted(was[m])}), append(under, line{show.Muted(was[m])}, nil)
		}
		if beside || e.Baseline == nil || len(e.Changes) == 0 && i != v.list.Cursor {
			return []line{columns.Row(row...)}
		}
		return []line{columns.Row(row...), columns.Row(under...)}
	}
	v.list.Place(body)
}

func (v *services) Selected() screen.Subject {
	e, ok := widget.Chosen(&v.list, v.result.Calls)
	if !ok {
		return screen.Subject{}
	}
	words := func(m [4]string) string {
		return fmt.Sprintf("%s per second, %s failed, p95 %s", m[0], cmp.Or(m[1], "none"), cmp.Or(m[3], "unknown"))
	}
	note := words(measures(&e.Traffic))
	if e.Baseline != nil {
		note += "; was " + words(measures(e.Baseline))
	}
	return screen.Subject{Kind: "call", Text: strings.TrimSpace(v.name(e).String()), Note: note, Service: e.Callee, Trace: screen.TraceRef{ID: e.TraceID}}
}

func (v *services) Bindings() []screen.Binding {
	s := v.Selected()
	lines := func() {
		v.UI.Push(events.NewLines(v.UI, v.Scope.Branch(func(in *query.Scope) { in.Service = query.JoinNames(s.Service) }), ""))
	}
	return []screen.Binding{
		{Keys: "enter", Help: "Open a request that made this call: one that failed, or a slow one", Label: "request", Run: func() { OpenTrace(v.UI, s) },
			Lacks: func() string { return screen.Unless(s.Trace.ID != "", "No request of the window made this call.") }},
		{Keys: "o", Help: "Open the lines of the service that is called", Label: "lines", Run: lines,
			Lacks: func() string { return screen.Unless(s.Service != "", "Nothing is selected.") }},
	}
}
