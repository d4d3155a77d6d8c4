package counts

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// maxDifferences is the length of each list of a comparison.
const maxDifferences = 30

// comparison lists the values and patterns that set some events apart from others.
type comparison struct {
	screen.Page
	input  core.CompareInput
	result *core.CompareResult
	rows   []core.Difference
	list   widget.Pane
	// heading says which two groups are compared.
	heading []line
}

// NewComparison returns the comparison that input asks for.
func NewComparison(ui *screen.Context, input core.CompareInput) screen.Screen {
	c := &comparison{input: input}
	c.input.Limit, c.list.Title = maxDifferences, "What sets them apart"
	c.Page = ui.NewPage("Compare", ui.Page().Scope.Place(), &c.list)
	return c
}

// Compare opens the comparison of a selection with the other events. Without a
// selection, it compares the scope's filtered events with the rest, or its window with the baseline.
func Compare(ui *screen.Context, s screen.Subject) {
	owner := ui.Owner()
	input := core.CompareInput{Scope: owner.Scope.AnyLevel().Pinned()}
	switch {
	case s.Valued:
		input.Where = append(input.Where, query.Condition{Field: s.Field, Op: "=", Value: s.Value}.String())
	case s.Comparison != nil:
		input = *s.Comparison
	case s.Pattern != "":
		input.Pattern, input.Service = s.Pattern, cmp.Or(input.Service, query.JoinNames(s.Service))
	default:
		input.BaselineChoice = owner.Scope.BaselineChoice
	}
	ui.Push(NewComparison(ui, input))
}

func (c *comparison) Load() {
	screen.Fetch(&c.Page, core.Compare, c.input, func(result *core.CompareResult) {
		// A value says where to look, so the values come before the patterns.
		c.result, c.rows = result, slices.Concat(result.Values, result.Patterns, result.Rarer)
		c.Read(result.Reading, doc.Count(result.Selection.Total)+" against "+doc.Counted(result.Others.Total, "event"), string(result.Accuracy))
	})
}

// selection names the events that are compared with the others.
func (c *comparison) selection() line {
	in := c.input
	parts := []line{{show.Styled(widget.Slot, redact.Text(in.Select))}}
	if in.SelectFrom != "" {
		layout, stretch := show.ClockLayout(c.UI.Owner().Scope.Window), c.result.Selection.Range
		parts = append(parts, line{show.Plain(c.UI.Clock.At(stretch.From, layout) + "–" + cmp.Or(c.UI.Clock.At(stretch.To, layout), "the end"))})
	}
	if in.Level != "" && in.Level != query.AllLevels {
		parts = append(parts, line{show.Plain(in.Level + "+")})
	}
	for _, filter := range screen.Filters(in.Scope) {
		parts = append(parts, line{show.Styled(widget.Slot, redact.Text(filter))})
	}
	return show.Dotted(parts...)
}

func (c *comparison) describe(cells int) []line {
	if c.result == nil {
		return nil
	}
	others := line{show.Plain("the rest")}
	if c.result.Against == core.AgainstBaseline {
		others = line{show.Plain("the baseline, " + c.UI.Clock.Range(c.result.Others.Range))}
	}
	if having := c.result.Others.Having; len(having) > 0 {
		others = append(others, show.Muted(" that have "+strings.Join(having, ", ")))
	}
	side := func(ink widget.Style, name string, events int64, what line) line {
		return append(line{ink.Of("■ "), show.Muted(fmt.Sprintf("%-7s", name)), show.Strong(doc.Counted(events, "event") + "  ")}, what...).Truncate(cells)
	}
	return []line{side(widget.Warning, "these", c.result.Selection.Total, c.selection()), side(widget.Border, "others", c.result.Others.Total, others)}
}

func (c *comparison) Layout(body widget.Rect) {
	cells := body.W - widget.Padding
	c.heading = c.describe(cells)
	body.CutTop(len(c.heading))
	bar := widget.Clamp(cells/12, 5, 16)
	columns := widget.Columns{
		{Title: "These", Width: 5, Right: true}, {Width: bar},
		{Title: "Others", Width: 6, Right: true}, {Width: bar},
		{Title: "Value or pattern", Width: widget.Rest},
	}
	c.list.Header, c.list.Count, c.list.Blank = columns.Header(), len(c.rows), c.Blank("Nothing differs by more than chance")
	if c.result != nil && c.result.Selection.Total == 0 {
		c.list.Blank = c.Blank("No event is selected")
	}
	c.list.Row = func(i int) line {
		d, ink := c.rows[i], widget.Warning
		if d.Share < d.BackgroundShare {
			ink = widget.Quiet
		}
		what := line{show.Plain(d.Field + "="), show.Styled(widget.Slot|widget.Bold, d.Value)}
		if d.Field == "" {
			what = show.Pattern(d.Pattern, widget.Text, cells-columns.Fixed())
		}
		return columns.Row(line{(ink | widget.Bold).Of(doc.Percent(d.Share))}, line{ink.Of(glyph.Bar(d.Share, 1, bar))},
			line{show.Muted(doc.Percent(d.BackgroundShare))}, line{widget.Border.Of(glyph.Bar(d.BackgroundShare, 1, bar))}, what)
	}
	c.list.Place(body)
}

func (c *comparison) Draw(canvas *widget.Canvas) {
	c.DrawHeading(canvas, c.heading)
	c.Page.Draw(canvas)
}

// eventsOf is the scope of a row's events: those of the selection, or all where the selection has few.
func (c *comparison) eventsOf(d core.Difference) *screen.Scope {
	return c.Scope.Branch(func(s *query.Scope) {
		*s = c.input.Scope
		if d.Share < d.BackgroundShare {
			*s = query.Scope{Source: s.Source, Index: s.Index, Service: s.Service, From: s.From, To: s.To}
		} else {
			s.DQL, s.From, s.To = query.AndDQL(s.DQL, c.input.Select), cmp.Or(c.input.SelectFrom, s.From), cmp.Or(c.input.SelectTo, s.To)
		}
		if d.Field != "" {
			s.Where = append(slices.Clone(s.Where), query.Condition{Field: d.Field, Op: "=", Value: d.Value}.String())
		}
	})
}

func (c *comparison) Selected() screen.Subject {
	d, ok := widget.Chosen(&c.list, c.rows)
	if !ok {
		return screen.Subject{}
	}
	note := fmt.Sprintf("%s of %s, %s of the others", doc.Percent(d.Share), cmp.Or(c.selection().String(), "the window"), doc.Percent(d.BackgroundShare))
	s := screen.Subject{Kind: "pattern", Text: d.Pattern, Note: note, ID: d.PatternID, Pattern: d.Pattern, Scope: c.eventsOf(d)}
	if d.Field != "" {
		s.Kind, s.Text, s.Field, s.Value, s.Valued = "value", d.Label(), d.Field, d.Value, true
	}
	return s
}

func (c *comparison) Bindings() []screen.Binding {
	return []screen.Binding{{Keys: "enter", Help: "Open the lines with this value or pattern", Label: "lines", Run: func() { events.OpenLines(c.UI, c.Selected()) },
		Lacks: func() string { return screen.Unless(len(c.rows) > 0, "Nothing is selected.") }}}
}
