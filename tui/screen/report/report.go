// Package report shows a result as the command line lays it out.
package report

import (
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Screen shows a result as the command line lays it out, for what is only read.
type Screen struct {
	screen.Page
	text widget.Pane
	// ask fetches the result; a report without it has its document from the start.
	ask      func()
	document *doc.Doc
	laidOut  widget.Cached[laidOutKey, []line]
}

type laidOutKey struct {
	document *doc.Doc
	cells    int
}

func newReport(ui *screen.Context, kind string, in *screen.Scope) *Screen {
	r := &Screen{document: &doc.Doc{}}
	r.text.Title, r.text.Prose = kind, true
	r.Page = ui.NewPage(kind, in, &r.text)
	return r
}

// Of returns a report of an operation's result.
func Of[I any, O op.Result](ui *screen.Context, kind string, operation *op.Op[I, O], input I) *Screen {
	r := newReport(ui, kind, ui.Owner().Scope.Place())
	r.ask = func() { screen.Fetch(&r.Page, operation, input, func(result O) { r.document = result.Document() }) }
	return r
}

// NewStatus returns the health of the source.
func NewStatus(ui *screen.Context) screen.Screen {
	in := ui.Owner().Scope
	return Of(ui, "Status", core.Status, core.Place{Source: in.Source, Index: in.Index})
}

// NewDoctor returns the checks of the configuration and the source.
func NewDoctor(ui *screen.Context) screen.Screen {
	var place core.Place
	if ui.LacksSource() == "" {
		place = core.Place{Source: ui.Owner().Scope.Source, Index: ui.Owner().Scope.Index}
	}
	return Of(ui, "Doctor", core.Doctor, place)
}

// NewWarnings returns the warnings of the top screen's answer in full.
func NewWarnings(ui *screen.Context) screen.Screen {
	r := newReport(ui, "Warnings", ui.Page().Scope)
	for _, warning := range ui.Page().Answer.Warnings {
		r.document.Line(doc.Alert, "▲ "+show.Sentence(strings.ReplaceAll(warning.Code, "_", " ")))
		r.document.Line(doc.Plain, "  "+warning.Message)
	}
	return r
}

// Load implements screen.Screen.
func (r *Screen) Load() {
	if r.ask != nil {
		r.ask()
	}
}

// Layout implements screen.Screen.
func (r *Screen) Layout(body widget.Rect) {
	cells := body.W - widget.Padding
	r.text.SetLines(r.laidOut.Get(laidOutKey{r.document, cells}, func() []line { return documentLines(r.document, cells) }))
	r.text.Blank = r.Blank("Nothing to show")
	r.text.Place(body)
}

// documentLines lays a document out, and maps its tones to the theme's inks.
func documentLines(d *doc.Doc, cells int) []line {
	inks := map[doc.Tone]widget.Style{
		doc.Strong: widget.Accent | widget.Bold, doc.Faint: widget.Muted, doc.Bad: widget.Error, doc.Good: widget.Success, doc.Alert: widget.Warning,
	}
	var lines []line
	for _, row := range d.Rows(cells) {
		var text line
		for _, piece := range row {
			text = append(text, inks[piece.Tone].Of(piece.Text))
		}
		lines = append(lines, text.Wrap(cells, 2)...)
	}
	return lines
}

type line = widget.Line
