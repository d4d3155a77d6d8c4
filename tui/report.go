package tui

import (
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/widget"
)

// report shows a result as the command line lays it out, for what is only read.
type report struct {
	page
	text widget.Pane
	// ask fetches the result; a report without it has its document from the start.
	ask      func()
	document *doc.Doc
	laidOut  cached[laidOutKey, []line]
}

type laidOutKey struct {
	document *doc.Doc
	cells    int
}

func (a *app) newReport(kind string, in *scope) *report {
	r := &report{document: &doc.Doc{}}
	r.text.Title, r.text.Prose = kind, true
	r.page = a.newPage(kind, in, &r.text)
	return r
}

// reportOn returns a report of an operation's result.
func reportOn[I any, O core.Result](a *app, kind string, op *core.Op[I, O], input I) *report {
	r := a.newReport(kind, a.owner().scope.place())
	r.ask = func() { fetch(&r.page, op, input, func(result O) { r.document = result.Document() }) }
	return r
}

func (a *app) newStatus() screen {
	in := a.owner().scope
	return reportOn(a, "Status", core.Status, core.Place{Source: in.Source, Index: in.Index})
}

func (a *app) newDoctor() screen {
	var place core.Place
	if a.lacksSource() == "" {
		place = core.Place{Source: a.owner().scope.Source, Index: a.owner().scope.Index}
	}
	return reportOn(a, "Doctor", core.Doctor, place)
}

func (a *app) newWarnings() screen {
	r := a.newReport("Warnings", a.page().scope)
	for _, warning := range a.page().answer.warnings {
		r.document.Line(doc.Alert, "▲ "+sentence(strings.ReplaceAll(warning.Code, "_", " ")))
		r.document.Line(doc.Plain, "  "+warning.Message)
	}
	return r
}

func (r *report) load() {
	if r.ask != nil {
		r.ask()
	}
}

func (r *report) layout(body widget.Rect) {
	cells := body.W - widget.Padding
	r.text.SetLines(r.laidOut.get(laidOutKey{r.document, cells}, func() []line { return documentLines(r.document, cells) }))
	r.text.Blank = r.blank("Nothing to show")
	r.text.Place(body)
}

// documentLines renders a document, and maps its tones to the theme's inks. The
// only escapes in the text are the tones, as a document drops any other.
func documentLines(d *doc.Doc, cells int) []line {
	inks := map[doc.Tone]widget.Style{
		doc.Strong: widget.Accent | widget.Bold, doc.Faint: widget.Muted, doc.Bad: widget.Error, doc.Good: widget.Success, doc.Alert: widget.Warning,
	}
	var lines []line
	ink := widget.Text
	for row := range strings.Lines(d.Text(doc.Terminal{Width: cells, Color: true})) {
		pieces := strings.Split(strings.TrimSuffix(row, "\n"), "\x1b[")
		text := line{ink.Of(pieces[0])}
		for _, piece := range pieces[1:] {
			tone, rest, _ := strings.Cut(piece, "m")
			ink = inks[doc.Tone(tone)]
			text = append(text, ink.Of(rest))
		}
		lines = append(lines, text.Wrap(cells, 2)...)
	}
	return lines
}
