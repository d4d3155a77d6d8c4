package tui

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/widget"
)

// census lists patterns by frequency.
type census struct {
	page
	result *core.PatternsResult
	list   widget.Pane
}

func (a *app) newCensus(in *scope) *census {
	c := &census{result: &core.PatternsResult{}}
	c.list.Title = "Patterns by frequency"
	c.page = a.newPage("All patterns", in, &c.list)
	c.scoped = true
	return c
}

func (c *census) load() {
	fetch(&c.page, core.Patterns, core.PatternsInput{Scope: c.events(), Limit: maxPatterns}, func(result *core.PatternsResult) {
		was, _ := chosen(&c.list, c.result.Patterns)
		c.result = result
		for _, p := range result.Patterns {
			c.app.services.meet(p.Services...)
		}
		c.list.Cursor = max(0, slices.IndexFunc(result.Patterns, func(p core.PatternCount) bool { return p.ID == was.ID }))
		c.read(result.Reading, doc.Counted(result.Total, "event"), doc.Counted(int64(result.DistinctPatterns), "pattern"))
	})
}

func (c *census) layout(body widget.Rect) {
	patterns, cells := c.result.Patterns, body.W-widget.Padding
	service := func(p core.PatternCount) string { return append(p.Services[:len(p.Services):len(p.Services)], "")[0] }
	columns := widget.Columns{
		{Title: "Events", Width: max(6, len(doc.Count(c.result.Total))+1), Right: true},
		{Title: "Share", Width: when(cells >= 100, 5), Right: true},
		{Width: when(cells >= 100, 12)},
		{Title: "Level", Width: 5},
		{Title: "Service", Width: widget.Widest(patterns, cells/7+1, service)},
		{Title: "Pattern", Width: widget.Rest},
	}
	c.list.Header, c.list.Count, c.list.Blank, c.list.Note = columns.Header(), len(patterns), c.blank(c.noEvent()), nil
	if c.result.OtherEvents > 0 {
		c.list.Note = line{muted(doc.Counted(c.result.OtherEvents, "event") + " in other patterns")}
	}
	c.list.Row = func(i int) line {
		p := patterns[i]
		return columns.Row(line{plain(countText(p.Count, p.Accuracy))}, line{muted(share(p.Count, c.result.Total))},
			line{widget.Accent.Of(widget.Bar(float64(p.Count), float64(patterns[0].Count), 12))},
			line{levelName(p.Level)}, line{c.app.services.name(service(p))}, templateLine(p.Pattern, widget.Text))
	}
	c.list.Place(body)
}

func (c *census) selected() subject {
	p, ok := chosen(&c.list, c.result.Patterns)
	if !ok {
		return subject{}
	}
	s := eventSubject(p.Sample)
	s.kind, s.text, s.note, s.pattern, s.scope = "pattern", p.Pattern, doc.Counted(p.Count, "event"), p.Pattern, c.scope
	return s
}

func (c *census) bindings() []binding {
	return []binding{{keys: "enter", help: "Open the pattern's lines", label: "lines", run: func() { c.app.openLines(c.selected()) },
		lacks: func() string { return unless(c.list.Count > 0, "Nothing is selected.") }}}
}
