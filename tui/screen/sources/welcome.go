package sources

import (
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// welcome is the first screen when there is no source to investigate.
type welcome struct {
	screen.Page
	choices []widget.Choice
	list    widget.Pane
	above   widget.Rect
	below   widget.Rect
}

// NewWelcome returns the screen that offers ways to get a source.
func NewWelcome(ui *screen.Context) screen.Screen {
	w := &welcome{}
	w.list.Title = "Where are the logs?"
	w.Page = ui.NewPage("Welcome", screen.EmptyScope(), &w.list)
	return w
}

func (w *welcome) Load() { w.choices = sourceChoices(w.UI) }

func (w *welcome) greeting() []line {
	calm, storm := "▁▁▂▁▁▁▂▁▁▂▁▁▁▂▁▁", "▅▇█▇██▇███▇█████"
	return []line{
		{widget.Border.Of(calm), widget.Warning.Of("▃"), widget.Error.Of(storm)},
		nil,
		{(widget.Accent | widget.Bold).Of("s e a r c h o p s")},
		{show.Muted("What broke, when it started, what is new,")},
		{show.Muted("what the failures share, and which requests were hit.")},
	}
}

func (w *welcome) Layout(body widget.Rect) {
	columns := widget.Columns{{Width: widget.Widest(w.choices, 30, func(c widget.Choice) string { return c.Label })}, {Width: widget.Rest}}
	w.list.Count = len(w.choices)
	w.list.Row = func(i int) line {
		return columns.Row(line{show.Strong(w.choices[i].Label)}, line{show.Muted(w.choices[i].Note)})
	}
	greeting := len(w.greeting()) + 2
	area := body.Center(74, greeting+len(w.choices)+5)
	w.above = area.CutTop(widget.When(area.H >= greeting+7, greeting))
	w.below = area.CutBottom(widget.When(area.H >= 10, 3))
	w.list.Place(area)
}

func (w *welcome) Draw(c *widget.Canvas) {
	if !w.Filled() {
		c.PrintCentered(w.above, w.greeting())
		c.PrintCentered(w.below, []line{{show.Muted("From a shell: "), show.Plain("searchops app.log"), show.Muted("  or  "), show.Plain("kubectl logs api | searchops")}})
	}
	w.Page.Draw(c)
}

func (w *welcome) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "enter", Help: "Choose", Label: "choose", Run: func() { w.choices[w.list.Cursor].Pick() }}}
}
