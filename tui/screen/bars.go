package screen

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// BarChart counts events by value.
type BarChart struct {
	Name   string
	Groups []logs.Group
	// rest holds the rows, after the groups, that stand for no single value.
	rest  []logs.Group
	Total int64
	// metric names the groups' values, which the bars then show in place of the counts.
	metric string
	// Format writes a value of that statistic.
	Format func(float64) string
	// baseline has the same groups over an earlier period, if one was asked for.
	baseline []logs.Group
	// thenBy is the field by which each value is split. Groups then has each value's parts
	// right after it, and wholeOf gives the place of a part's value.
	thenBy  string
	wholeOf map[int]int
}

// Conditions select the events of a row of Groups.
func (b BarChart) Conditions(row int) []query.Condition {
	own := query.Condition{Field: b.Name, Op: "=", Value: b.Groups[row].Key}
	whole, isPart := b.wholeOf[row]
	if !isPart {
		return []query.Condition{own}
	}
	own.Field = b.thenBy
	return append(b.Conditions(whole), own)
}

// flatten puts each group's parts right after it.
func flatten(groups []logs.Group) (rows []logs.Group, wholeOf map[int]int) {
	wholeOf = map[int]int{}
	for _, group := range groups {
		whole := len(rows)
		rows = append(rows, group)
		for _, part := range group.Groups {
			wholeOf[len(rows)] = whole
			rows = append(rows, part)
		}
	}
	return rows, wholeOf
}

// ChartOf charts the groups of an aggregate.
func ChartOf(result *core.AggregateResult) BarChart {
	chart := BarChart{Name: result.GroupBy, thenBy: result.ThenBy, Total: result.Total, metric: result.Metric}
	chart.Groups, chart.wholeOf = flatten(result.Groups)
	chart.Format = func(value float64) string { return result.MetricText(&value) }
	if result.Baseline != nil {
		chart.baseline, _ = flatten(result.Baseline.Groups)
	}
	chart.AddRest("(other values)", result.OtherEvents)
	chart.AddRest("(no value)", result.Missing)
	return chart
}

// Fill makes the chart the rows of a pane.
func (b BarChart) Fill(pane *widget.Pane, cells int) {
	rows, title := slices.Concat(b.Groups, b.rest), b.Name
	if b.thenBy != "" {
		title += " / " + b.thenBy
	}
	for part := range b.wholeOf {
		rows[part].Key = "· " + cmp.Or(rows[part].Key, "(empty)")
	}
	measure := func(g logs.Group) float64 {
		switch {
		case b.metric == "":
			return float64(g.Count)
		case g.Value == nil:
			return 0
		}
		return *g.Value
	}
	value := func(g logs.Group) string {
		if g.Value == nil {
			return ""
		}
		return b.Format(*g.Value)
	}
	usual := func(g logs.Group) string {
		if b.metric == "" {
			return doc.Count(g.Count)
		}
		return value(g)
	}
	most := 0.0
	for _, g := range rows {
		most = max(most, measure(g))
	}
	columns := widget.Columns{
		{Title: doc.OneLine(title), Width: max(widget.Widest(rows, cells/2, func(g logs.Group) string { return g.Key }), min(widget.Width(title), cells/3), 7)},
		{Title: "Events", Width: max(len(doc.Count(b.Total)), 6), Right: true},
		{Title: "Share", Width: 5, Right: true},
		{Title: b.metric, Width: max(widget.Widest(rows, 20, value), len(b.metric)), Right: true},
		{Title: "Baseline", Width: widget.When(b.baseline != nil, max(widget.Widest(b.baseline, 20, usual), len("Baseline"))), Right: true},
		{Width: widget.Rest},
	}
	pane.Header, pane.Count = columns.Header(), len(rows)
	pane.Row = func(i int) line {
		g, text, ink := rows[i], widget.Text, widget.Accent
		if i >= len(b.Groups) {
			text, ink = widget.Muted, widget.Border
		}
		var before line
		if i < len(b.baseline) {
			before = line{show.Muted(usual(b.baseline[i]))}
		}
		return columns.Row(line{show.Styled(text, cmp.Or(g.Key, "(empty)"))}, line{text.Of(doc.Count(g.Count))}, line{show.Muted(show.Share(g.Count, b.Total))},
			line{text.Of(value(g))}, before, line{ink.Of(glyph.Bar(measure(g), most, min(cells-columns.Fixed(), 80)))})
	}
}

// AddRest adds a faint row for events that belong to no listed value.
func (b *BarChart) AddRest(label string, count int64) {
	if count > 0 {
		b.rest = append(b.rest, logs.Group{Key: label, Count: count})
	}
}

type line = widget.Line
