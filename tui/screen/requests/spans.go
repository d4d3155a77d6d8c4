package requests

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// spanView is the Trace screen of a request that has spans: the waterfall with the
// log lines in place, above the selected row in full.
type spanView struct {
	*waterfall
	page         *screen.Page
	ref          screen.TraceRef
	tree, detail widget.Pane
}

func newSpanView(page *screen.Page, ref screen.TraceRef, of *trace.Waterfall) *spanView {
	v := &spanView{waterfall: newWaterfall(of, page.UI.Inks), page: page, ref: ref}
	v.tree.Key, v.tree.Title, v.tree.Cursor = "1", doc.OneLine(cmp.Or(of.Route, "Request")), v.start()
	v.detail.Key, v.detail.Title, v.detail.Prose = "2", "Detail", true
	return v
}

// row is the selected one, by its index among all rows.
func (v *spanView) row() (int, *trace.Row) {
	i, ok := widget.Chosen(&v.tree, v.shown)
	if !ok {
		return 0, &trace.Row{}
	}
	return i, &v.Rows[i]
}

func (v *spanView) layout(body widget.Rect) {
	v.page.Panes = []*widget.Pane{&v.tree, &v.detail}
	below := body.CutBottom(max(widget.Clamp(body.H/4, 5, 10), min(body.H-len(v.Rows)-3, body.H/2)))
	v.fill(&v.tree, v.page.Room(&v.tree, body))
	var notes []line
	if v.Typical != nil {
		notes = append(notes, line{show.Muted("usually " + doc.Millis(v.Typical.Ms))})
	}
	if v.criticalOnly {
		notes = append(notes, line{widget.Accent.Of("critical path only")})
	}
	if v.HiddenRows > 0 {
		notes = append(notes, line{widget.Warning.Of(doc.Counted(int64(v.HiddenRows), "lesser row") + " left out")})
	}
	v.tree.Note = show.Dotted(notes...)
	v.tree.Place(body)

	_, r := v.row()
	cells := v.page.Room(&v.detail, below)
	lines := v.describe(r, cells)
	if v.Typical != nil && len(v.Typical.Missing) > 0 {
		lines = append(lines, line{widget.Quiet.Of("Only the typical request has "), show.Plain(strings.Join(v.Typical.Missing, ", "))}.Wrap(cells, 2)...)
	}
	v.detail.SetLines(lines)
	v.detail.Note = line{show.Muted(v.page.UI.Clock.At(v.timeOf(r), show.FullTime))}
	v.detail.Place(below)
}

func (v *spanView) timeOf(r *trace.Row) time.Time {
	return v.Start.Add(time.Duration(r.AtMs * float64(time.Millisecond)))
}

func (v *spanView) selected() screen.Subject {
	_, r := v.row()
	if r.Event != nil {
		s := screen.EventSubject(*r.Event)
		s.Trace = v.ref
		return s
	}
	note := fmt.Sprintf("%s %s took %s, %s of it its own", r.Service, r.Name, doc.Millis(r.Ms), doc.Millis(r.OwnMs+r.GapMs))
	if r.Error != "" {
		note += ": " + r.Error
	}
	return screen.Subject{Kind: "trace", Text: v.ref.ID, Note: note, Service: r.Service, Trace: v.ref}
}

func (v *spanView) bindings() []screen.Binding {
	ui := v.page.UI
	i, r := v.row()
	// relist keeps the selected row selected, or else goes to the nearest above it.
	relist := func() {
		v.list()
		at, found := slices.BinarySearch(v.shown, i)
		v.tree.Cursor = max(at-widget.When(!found, 1), 0)
	}
	open, label := func() { ui.Push(events.NewAround(ui, logs.Event{Time: v.timeOf(r), Service: r.Service})) }, "lines"
	if r.Event != nil {
		open, label = func() { ui.Push(events.NewEvent(ui, v.page.Scope, *r.Event)) }, "event"
	}
	return []screen.Binding{
		{Keys: "enter", Help: "Open the line, or what the span's service logged around it", Label: label, Run: open},
		{Keys: "o", Help: "Open a typical request of the same route", Label: "typical", Essential: true,
			Run: func() {
				OpenTrace(ui, screen.Subject{Trace: screen.TraceRef{ID: v.Typical.TraceID, At: v.Typical.Start}})
			},
			Lacks: func() string { return screen.Unless(v.Typical != nil, "No other request of this route was found.") }},
		{Keys: "f", Help: "Show only the critical path, or all", Label: "critical path", Run: func() { v.criticalOnly = !v.criticalOnly; relist() }},
		{Keys: "space", Help: "Hide or show the span's children", Label: "fold", Run: func() { v.collapsed[i] = !v.collapsed[i]; relist() },
			Lacks: func() string { return screen.Unless(v.hasChildren(i), "This row has no children.") }},
	}
}
