package events

import (
	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const aroundLines = 100

// around lists the lines before and after an event, at every level. It keeps the
// event's service and the scope's conditions on fields, until they are lifted.
type around struct {
	List
	anchor logs.Event
	// narrow and wide are the two scopes between which the screen switches.
	narrow, wide *screen.Scope
}

// NewAround returns the lines before and after an event.
func NewAround(ui *screen.Context, e logs.Event) screen.Screen {
	from := ui.Page().Scope
	v := &around{anchor: e, wide: from.Place()}
	v.narrow = from.Branch(func(s *query.Scope) {
		*s = query.Scope{Source: s.Source, Index: s.Index, Where: s.Where, Service: query.JoinNames(e.Service)}
	})
	v.Init(ui, "Context", v.narrow)
	v.Crumb = "Around " + ui.Clock.At(e.Time, show.ClockLayout(from.Window)+show.Millis)
	return v
}

func (v *around) Load() {
	input := core.ContextInput{Scope: v.Scope.Scope, Timestamp: query.FormatTime(v.anchor.Time), ID: v.anchor.ID, Lines: aroundLines}
	if !v.Scope.NeedsRange {
		input.WindowSeconds = screen.ReachSeconds // a sparse file may have nothing within the default minutes
	}
	command := core.Context.Command(v.UI.Session, input)
	input.Detail = WholeEvents()
	screen.Fetch(&v.Page, core.Context, input, func(result *core.ContextResult) {
		v.Replace(result.Events)
		v.Read(result.Reading, doc.Counted(int64(result.Returned), "line"))
		v.Answer.Command = command
		v.Pane.Center(max(v.find(result.AnchorID), 0))
	})
}

func (v *around) Layout(body widget.Rect) {
	v.Pane.Blank = v.Blank("No line is near this moment")
	v.PlaceList(body, line{show.Muted("all levels")}, widget.Column{Title: "Offset", Width: 8, Right: true}, func(i int) line {
		switch e := v.Rows[i]; {
		case e.ID == v.anchor.ID:
			return line{(widget.Warning | widget.Bold).Of("this ►")}
		case e.Time.Before(v.anchor.Time):
			return line{show.Muted("-" + doc.Duration(v.anchor.Time.Sub(e.Time)))}
		default:
			return line{show.Muted(show.Offset(v.anchor.Time, e.Time))}
		}
	})
}

func (v *around) Bindings() []screen.Binding {
	label, other := "all services", v.wide
	if v.Scope == v.wide {
		label, other = "this service", v.narrow
	}
	return append(v.List.Bindings(), screen.Binding{
		Keys: "o", Help: "Show every service, or only the event's own", Label: label, Run: func() { v.Scope = other; v.Load() },
		Lacks: func() string { return screen.Unless(len(v.narrow.Filters()) > 0, "Every line is shown already.") },
	})
}

type line = widget.Line
