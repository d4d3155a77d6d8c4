package counts

import (
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const maxPatterns = 1000

// patterns lists patterns by frequency.
type patterns struct {
	screen.Page
	result *core.PatternsResult
	list   widget.Pane
}

// NewPatterns returns the list of a scope's patterns.
func NewPatterns(ui *screen.Context, in *screen.Scope) screen.Screen {
	c := &patterns{result: &core.PatternsResult{}}
	c.list.Title = "Patterns by frequency"
	c.Page = ui.NewPage("All patterns", in, &c.list)
	c.Scoped = true
	return c
}

func (c *patterns) Load() {
	screen.Fetch(&c.Page, core.Patterns, core.PatternsInput{Scope: c.Events(), Limit: maxPatterns}, func(result *core.PatternsResult) {
		was, _ := widget.Chosen(&c.list, c.result.Patterns)
		c.result = result
		for _, p := range result.Patterns {
			c.UI.Inks.Meet(p.Services...)
		}
		c.list.Cursor = max(0, slices.IndexFunc(result.Patterns, func(p core.PatternCount) bool { return p.ID == was.ID }))
		c.Read(result.Reading, doc.Counted(result.Total, "event"), doc.Counted(int64(result.DistinctPatterns), "pattern"))
	})
}

func (c *patterns) Layout(body widget.Rect) {
	patterns, cells := c.result.Patterns, body.W-widget.Padding
	service := func(p core.PatternCount) string { return append(p.Services[:len(p.Services):len(p.Services)], "")[0] }
	columns := widget.Columns{
		{Title: "Events", Width: max(6, len(doc.Count(c.result.Total))+1), Right: true},
		{Title: "Share", Width: widget.When(cells >= 100, 5), Right: true},
		{Width: widget.When(cells >= 100, 12)},
		{Title: "Level", Width: 5},
		{Title: "Service", Width: widget.Widest(patterns, cells/7+1, service)},
		{Title: "Pattern", Width: widget.Rest},
	}
	c.list.Header, c.list.Count, c.list.Blank, c.list.Note = columns.Header(), len(patterns), c.Blank(c.NoEvent()), nil
	if c.result.OtherEvents > 0 {
		c.list.Note = line{show.Muted(doc.Counted(c.result.OtherEvents, "event") + " in other patterns")}
	}
	if muted := c.result.Muted; muted != nil {
		c.list.Note = show.Dotted(c.list.Note, line{show.Muted(doc.Counted(int64(muted.Patterns), "pattern") + " muted")})
	}
	c.list.Row = func(i int) line {
		p := patterns[i]
		return columns.Row(line{show.Plain(show.Count(p.Count, p.Accuracy))}, line{show.Muted(show.Share(p.Count, c.result.Total))},
			line{widget.Accent.Of(glyph.Bar(float64(p.Count), float64(patterns[0].Count), 12))},
			line{show.Level(p.Level)}, line{c.UI.Inks.Name(service(p))}, show.Pattern(p.Pattern, widget.Text, cells-columns.Fixed()))
	}
	c.list.Place(body)
}

func (c *patterns) Selected() screen.Subject {
	p, ok := widget.Chosen(&c.list, c.result.Patterns)
	if !ok {
		return screen.Subject{}
	}
	s := screen.EventSubject(p.Sample)
	s.Kind, s.Text, s.Note, s.Pattern, s.Scope = "pattern", p.Pattern, doc.Counted(p.Count, "event"), p.Pattern, c.Scope
	s.ID = p.ID
	return s
}

func (c *patterns) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "enter", Help: "Open the pattern's lines", Label: "lines", Run: func() { events.OpenLines(c.UI, c.Selected()) },
		Lacks: func() string { return screen.Unless(c.list.Count > 0, "Nothing is selected.") }}}
}
