package counts

import (
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const maxSlotValues = 100

// slots shows the most common values of each slot of a pattern.
type slots struct {
	screen.Page
	result        *core.SlotsResult
	names, values widget.Pane
	// of is the slot whose values are listed.
	of      int
	chart   screen.BarChart
	heading []line
}

// NewSlots returns the common values of a template's slots.
func NewSlots(ui *screen.Context, in *screen.Scope, template string) screen.Screen {
	s := &slots{result: &core.SlotsResult{}}
	s.names.Title, s.values.Title = "Slots", "Values"
	s.Page = ui.NewPage("Slot values", in, &s.names, &s.values)
	s.Scoped, s.Pattern = true, template
	return s
}

func (s *slots) Load() {
	screen.Fetch(&s.Page, core.Slots, core.SlotsInput{Scope: s.Events(), Limit: maxSlotValues}, func(result *core.SlotsResult) {
		s.result = result
		s.Read(result.Reading, doc.Counted(result.Total, "event"))
	})
}

func (s *slots) Layout(body widget.Rect) {
	s.heading = s.markedPattern(body.W - widget.Padding)
	body.CutTop(len(s.heading))
	all := s.result.Slots
	s.names.Blank = s.Blank("This pattern has no slots")
	if s.result.Total == 0 {
		s.names.Blank = s.Blank(s.NoEvent())
	}
	columns := widget.Columns{
		{Title: "Slot", Width: 2 + max(2, widget.Widest(all, 20, func(v core.SlotValues) string { return v.Name }))},
		{Title: "Values", Width: 8, Right: true},
		{Title: "Most common", Width: widget.Rest},
	}
	s.names.Header, s.names.Count = columns.Header(), len(all)
	s.names.Row = func(i int) line {
		distinct, common := doc.Count(int64(all[i].Distinct)), []line(nil)
		if all[i].MoreDistinct {
			distinct += "+"
		}
		for _, v := range all[i].Values[:min(len(all[i].Values), 3)] {
			common = append(common, line{show.Plain(v.Key), show.Muted(" " + show.Share(v.Count, s.result.Examined))})
		}
		return columns.Row(line{show.Styled(widget.Slot, "<"+all[i].Name+">")}, line{show.Plain(distinct)}, show.Dotted(common...))
	}
	if len(all) == 0 {
		s.Focus = 0
		s.names.Place(body)
		s.values.Place(widget.Rect{})
		return
	}
	s.names.Place(body.CutTop(min(len(all)+3, body.H/2)))
	s.placeValues(body, all[s.names.Cursor])
}

func (s *slots) placeValues(area widget.Rect, slot core.SlotValues) {
	if s.of != s.names.Cursor {
		s.of = s.names.Cursor
		s.values.Rewind()
	}
	s.chart = screen.BarChart{Name: "<" + slot.Name + ">", Groups: slot.Values, Total: s.result.Examined}
	rest := s.result.Examined
	for _, v := range slot.Values {
		rest -= v.Count
	}
	s.chart.AddRest("(other values)", rest)
	s.chart.Fill(&s.values, area.W-widget.Padding)
	s.values.Note = nil
	if s.result.Examined < s.result.Total {
		s.values.Note = line{widget.Warning.Of(fmt.Sprintf("in a sample of %s", doc.Counted(s.result.Examined, "event")))}
	}
	s.values.Place(area)
}

// markedPattern is the pattern, with the selected slot marked.
func (s *slots) markedPattern(cells int) []line {
	text, slot := show.Template(s.Pattern, widget.Bold), 0
	if last := len(text) - 1; last > 0 && text[last].Style != widget.Slot {
		text = append(text[:last], text[last:].Truncate(20)...) // what follows the last slot may be a whole stack trace
	}
	for i := range text {
		if text[i].Style == widget.Slot {
			if slot == s.names.Cursor {
				text[i].Style |= widget.Badge
			}
			slot++
		}
	}
	return text.WrapTo(cells, 0, 3)
}

func (s *slots) Draw(c *widget.Canvas) {
	s.DrawHeading(c, s.heading)
	s.Page.Draw(c)
}

func (s *slots) Selected() screen.Subject {
	g, ok := widget.Chosen(&s.values, s.chart.Groups)
	if !ok || len(s.result.Slots) == 0 {
		return screen.Subject{}
	}
	return screen.Subject{Kind: "value", Text: g.Key, Note: show.Share(g.Count, s.result.Examined) + " of " + s.Pattern}
}

func (s *slots) Bindings() []screen.Binding {
	open, label := func() { s.Focus = 1 }, "values"
	if s.Focus == 1 {
		open, label = s.openLines, "lines"
	}
	return []screen.Binding{{Keys: "enter", Help: "Go to the slot's values, or open the pattern's lines that contain the value", Label: label, Run: open,
		Lacks: func() string {
			return screen.Unless(s.Selected().Text != "" || s.Focus == 0 && s.names.Count > 0, "Select a value first.")
		}}}
}

func (s *slots) openLines() {
	// A phrase cannot hold a quote, so such a value is searched for piece by piece.
	words := `"` + strings.Join(strings.Split(s.Selected().Text, `"`), `" "`) + `"`
	s.UI.Push(events.NewLines(s.UI, s.Scope.Branch(func(in *query.Scope) { in.Query = strings.TrimSpace(in.Query + " " + words) }), s.Pattern))
}
