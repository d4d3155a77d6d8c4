package tui

import (
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/tui/widget"
)

// slots shows the most common values of each slot of a pattern.
type slots struct {
	page
	result        *core.SlotsResult
	names, values widget.Pane
	// of is the slot whose values are listed.
	of      int
	chart   barChart
	heading []line
}

func (a *app) newSlots(in *scope, template string) *slots {
	s := &slots{result: &core.SlotsResult{}}
	s.names.Title, s.values.Title = "Slots", "Values"
	s.page = a.newPage("Slot values", in, &s.names, &s.values)
	s.scoped, s.pattern = true, template
	return s
}

func (s *slots) load() {
	fetch(&s.page, core.Slots, core.SlotsInput{Scope: s.events(), Limit: maxSlotValues}, func(result *core.SlotsResult) {
		s.result = result
		s.read(result.Reading, doc.Counted(result.Total, "event"))
	})
}

func (s *slots) layout(body widget.Rect) {
	s.heading = s.markedPattern(body.W - widget.Padding)
	body.CutTop(len(s.heading))
	all := s.result.Slots
	s.names.Blank = s.blank("This pattern has no slots")
	if s.result.Total == 0 {
		s.names.Blank = s.blank(s.noEvent())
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
			common = append(common, line{plain(v.Key), muted(" " + share(v.Count, s.result.Examined))})
		}
		return columns.Row(line{styled(widget.Slot, "<"+all[i].Name+">")}, line{plain(distinct)}, dotted(common...))
	}
	if len(all) == 0 {
		s.focus = 0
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
	s.chart = barChart{name: "<" + slot.Name + ">", groups: slot.Values, total: s.result.Examined}
	rest := s.result.Examined
	for _, v := range slot.Values {
		rest -= v.Count
	}
	s.chart.addRest("(other values)", rest)
	s.chart.fill(&s.values, area.W-widget.Padding)
	s.values.Note = nil
	if s.result.Examined < s.result.Total {
		s.values.Note = line{widget.Warning.Of(fmt.Sprintf("in a sample of %s", doc.Counted(s.result.Examined, "event")))}
	}
	s.values.Place(area)
}

// markedPattern is the pattern, with the selected slot marked.
func (s *slots) markedPattern(cells int) []line {
	text, slot := templateLine(s.pattern, widget.Bold), 0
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
	rows := text.Wrap(cells, 0)
	return rows[:min(len(rows), 3)]
}

func (s *slots) draw(c *widget.Canvas) {
	if !s.filled() {
		for i, row := range s.heading {
			c.Print(s.app.chrome.body.Inset(widget.Padding/2, 0).Row(i), row)
		}
	}
	s.page.draw(c)
}

func (s *slots) selected() subject {
	g, ok := chosen(&s.values, s.chart.groups)
	if !ok || len(s.result.Slots) == 0 {
		return subject{}
	}
	return subject{kind: "value", text: g.Key, note: share(g.Count, s.result.Examined) + " of " + s.pattern}
}

func (s *slots) bindings() []binding {
	open, label := func() { s.focus = 1 }, "values"
	if s.focus == 1 {
		open, label = s.openLines, "lines"
	}
	return []binding{{keys: "enter", help: "Go to the slot's values, or open the pattern's lines that contain the value", label: label, run: open,
		lacks: func() string {
			return unless(s.selected().text != "" || s.focus == 0 && s.names.Count > 0, "Select a value first.")
		}}}
}

func (s *slots) openLines() {
	// A phrase cannot hold a quote, so such a value is searched for piece by piece.
	words := `"` + strings.Join(strings.Split(s.selected().text, `"`), `" "`) + `"`
	s.app.push(s.app.newLines(s.scope.branch(func(in *core.Scope) { in.Query = strings.TrimSpace(in.Query + " " + words) }), s.pattern))
}
