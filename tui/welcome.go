package tui

import "github.com/searchops-dev/searchops/tui/widget"

// welcome is the first screen when there is no source to investigate.
type welcome struct {
	page
	choices []widget.Choice
	list    widget.Pane
	above   widget.Rect
	below   widget.Rect
}

func (a *app) newWelcome() *welcome {
	w := &welcome{}
	w.list.Title = "Where are the logs?"
	w.page = a.newPage("Welcome", &scope{scopeState: scopeState{version: 1}, versions: 1}, &w.list)
	return w
}

func (w *welcome) load() { w.choices = w.app.sourceChoices() }

func (w *welcome) greeting() []line {
	calm, storm := "▁▁▂▁▁▁▂▁▁▂▁▁▁▂▁▁", "▅▇█▇██▇███▇█████"
	return []line{
		{widget.Border.Of(calm), widget.Warning.Of("▃"), widget.Error.Of(storm)},
		nil,
		{(widget.Accent | widget.Bold).Of("s e a r c h o p s")},
		{muted("What broke, when it started, what is new,")},
		{muted("what the failures share, and which requests were hit.")},
	}
}

func (w *welcome) layout(body widget.Rect) {
	columns := widget.Columns{{Width: widget.Widest(w.choices, 30, func(c widget.Choice) string { return c.Label })}, {Width: widget.Rest}}
	w.list.Count = len(w.choices)
	w.list.Row = func(i int) line { return columns.Row(line{strong(w.choices[i].Label)}, line{muted(w.choices[i].Note)}) }
	greeting := len(w.greeting()) + 2
	area := body.Center(74, greeting+len(w.choices)+5)
	w.above = area.CutTop(when(area.H >= greeting+7, greeting))
	w.below = area.CutBottom(when(area.H >= 10, 3))
	w.list.Place(area)
}

func (w *welcome) draw(c *widget.Canvas) {
	if !w.filled() {
		c.PrintCentered(w.above, w.greeting())
		c.PrintCentered(w.below, []line{{muted("From a shell: "), plain("searchops app.log"), muted("  or  "), plain("kubectl logs api | searchops")}})
	}
	w.page.draw(c)
}

func (w *welcome) bindings() []binding {
	return []binding{{keys: "enter", help: "Choose", label: "choose", run: func() { w.choices[w.list.Cursor].Pick() }}}
}
