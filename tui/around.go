package tui

import (
	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// around lists the lines before and after an event, at every level. It keeps the
// event's service and the scope's conditions on fields, until they are lifted.
type around struct {
	eventList
	anchor logs.Event
	// narrow and wide are the two scopes between which the screen switches.
	narrow, wide *scope
}

func (a *app) newAround(e logs.Event) *around {
	from := a.page().scope
	v := &around{anchor: e, wide: from.place()}
	v.narrow = from.branch(func(s *core.Scope) {
		*s = core.Scope{Source: s.Source, Index: s.Index, Where: s.Where, Service: e.Service}
	})
	v.init(a, "Context", v.narrow)
	v.crumb = "Around " + clock(e.Time, clockLayout(from.window)+millis)
	return v
}

func (v *around) load() {
	input := core.ContextInput{Scope: v.scope.Scope, Timestamp: core.FormatTime(v.anchor.Time), ID: v.anchor.ID, Lines: aroundLines}
	if !v.scope.cluster {
		input.WindowSeconds = reachSeconds // a sparse file may have nothing within the default minutes
	}
	command := core.Context.Command(v.app.session, input)
	input.Detail = wholeEvents()
	fetch(&v.page, core.Context, input, func(result *core.ContextResult) {
		v.replace(result.Events)
		v.read(result.Reading, doc.Counted(int64(result.Returned), "line"))
		v.answer.command = command
		v.list.Center(max(v.find(result.AnchorID), 0))
	})
}

func (v *around) layout(body widget.Rect) {
	v.list.Blank = v.blank("No line is near this moment")
	v.place(body, line{muted("all levels")}, widget.Column{Title: "Offset", Width: 8, Right: true}, func(i int) line {
		switch e := v.rows[i]; {
		case e.ID == v.anchor.ID:
			return line{(widget.Warning | widget.Bold).Of("this ►")}
		case e.Time.Before(v.anchor.Time):
			return line{muted("-" + elapsed(v.anchor.Time.Sub(e.Time)))}
		default:
			return line{muted(offset(v.anchor.Time, e.Time))}
		}
	})
}

func (v *around) bindings() []binding {
	label, other := "all services", v.wide
	if v.scope == v.wide {
		label, other = "this service", v.narrow
	}
	return append(v.eventList.bindings(), binding{
		keys: "o", help: "Show every service, or only the event's own", label: label, run: func() { v.scope = other; v.load() },
		lacks: func() string { return unless(len(v.narrow.filters()) > 0, "Every line is shown already.") },
	})
}
