// Package counts holds the screens that count events: by field, by pattern and by slot.
package counts

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// maxCrossed values are listed at each depth of a breakdown by two fields.
const maxCrossed = 20

// breakdown charts an aggregate: the events by a field's value, and the selected
// value's share of them over time.
type breakdown struct {
	screen.Page
	input  core.AggregateInput
	result *core.AggregateResult
	chart  screen.BarChart
	list   widget.Pane

	// part asks for the histogram of the value partOf.
	part   screen.Request
	partOf *logs.Group
	step   time.Duration
	// whole is the measure of all values over time.
	whole []float64
}

// NewBreakdown returns the breakdown of a scope's events, or of one template's among them.
func NewBreakdown(ui *screen.Context, in *screen.Scope, template string, input core.AggregateInput) screen.Screen {
	b := &breakdown{input: input}
	b.input.GroupBy = cmp.Or(input.GroupBy, string(logs.RoleService))
	b.Page = ui.NewPage("Breakdown", in, &b.list)
	b.Scoped, b.Pattern, b.Crumb = true, template, "By "+b.input.GroupBy
	return b
}

// PickBreakdown asks for a field, and opens the breakdown by it.
func PickBreakdown(ui *screen.Context, in *screen.Scope, template string) {
	dialog.PickField(ui, "Break down by", isCategory, func(field string) {
		ui.Push(NewBreakdown(ui, in, template, core.AggregateInput{GroupBy: query.JoinNames(field)}))
	})
}

// PickDurations asks for a field, and opens the 95th percentile of durations by it.
func PickDurations(ui *screen.Context, in *screen.Scope) {
	dialog.PickField(ui, "Durations by", isCategory, func(field string) {
		ui.Push(NewBreakdown(ui, in, "", core.AggregateInput{GroupBy: query.JoinNames(field), Metric: string(logs.P95), Sort: core.SortByMetric}))
	})
}

func (b *breakdown) Leave() {
	b.Page.Leave()
	b.part.Stop()
}

func (b *breakdown) Load() {
	input := b.input
	input.Scope, input.Limit = b.Events(), screen.MaxGroups
	if len(query.SplitNames(input.GroupBy)) > 1 {
		input.Limit = maxCrossed
	}
	if b.Scope.HasBaseline() {
		input.BaselineChoice = b.Scope.BaselineChoice
	}
	b.Histogram.Stop()
	if len(b.Scope.Earlier) > 0 {
		input.Interval = "" // a suggestion chose it for its own window
	}
	screen.Fetch(&b.Page, core.Aggregate, input, func(result *core.AggregateResult) {
		was := b.conditions()
		b.result, b.partOf = result, nil
		b.chart = screen.ChartOf(result)
		b.list.Cursor = 0
		for row := range b.chart.Groups {
			if slices.Equal(b.chart.Conditions(row), was) {
				b.list.Cursor = row
			}
		}
		b.Read(result.Reading, doc.Counted(result.Total, "event"), doc.Counted(int64(len(result.Groups)), "value"))
		b.LoadTimeline(result.Total, b.measure(), func(step time.Duration) { b.step, b.whole = step, b.Timeline.Whole })
	})
}

// loadPart asks for the selected value's events over the buckets of the whole.
func (b *breakdown) loadPart() {
	var group *logs.Group
	if b.list.Cursor < len(b.chart.Groups) {
		group = &b.chart.Groups[b.list.Cursor]
	}
	if group == b.partOf || b.Request.Running() || b.Histogram.Running() {
		return
	}
	b.part.Stop()
	t := &b.Timeline
	if b.partOf, t.Part, t.Legend, t.Ink = group, nil, nil, widget.Accent; group == nil || len(t.Whole) == 0 {
		return
	}
	t.Whole = b.whole
	input := b.measure()
	input.Scope, input.Interval = b.only().Scope, query.FormatDuration(b.step)
	input.Pattern = b.Events().Pattern
	if input.SetRange(b.Window()); b.Answer.Outgrown {
		input.To = query.FormatTime(t.To)
	}
	screen.RunOnRest(b.UI, &b.part, core.Aggregate, input, func(result *core.AggregateResult) { b.chartPart(group, screen.Plotted(result)) })
}

// measure asks for the statistic that is charted, or for counts.
func (b *breakdown) measure() core.AggregateInput {
	return core.AggregateInput{Metric: b.input.Metric, MetricField: b.input.MetricField}
}

// chartPart draws a value's count within that of all. A statistic of one value is
// no part of that of all, so it is drawn alone, on a scale that also fits the highest value.
func (b *breakdown) chartPart(group *logs.Group, part []float64) {
	t, name := &b.Timeline, show.Brief(cmp.Or(group.Key, "(empty)"), 40)
	if t.Part, t.Top = part, 0; b.result.Metric == "" {
		t.Legend = screen.Legend(t, name, "all values", screen.EventsIn(b.step, logs.Exact))
	} else if len(part) > 0 {
		t.Whole = part
		for _, g := range b.chart.Groups {
			t.Top = max(t.Top, b.result.Plotted(g.Count, g.Value))
		}
		t.Legend = screen.Legend(t, b.result.Metric+" of "+name, "", b.chart.Format)
	}
}

// conditions select the events of the selected row; there are none if it is no value.
func (b *breakdown) conditions() []query.Condition {
	if _, ok := widget.Chosen(&b.list, b.chart.Groups); !ok {
		return nil
	}
	return b.chart.Conditions(b.list.Cursor)
}

// only is the scope of the selected row.
func (b *breakdown) only() *screen.Scope {
	return b.Scope.Branch(func(s *query.Scope) {
		for _, condition := range b.conditions() {
			s.Where = append(s.Where, condition.String())
		}
	})
}

func (b *breakdown) Layout(body widget.Rect) {
	b.Timeline.Mark, b.Timeline.Label = b.Scope.Onset, "onset"
	if window := (logs.Range{From: b.Timeline.From, To: b.Timeline.To}); !window.Contains(b.Scope.Onset) {
		b.Timeline.Mark = time.Time{}
	}
	if rows := body.H - len(b.chart.Groups) - 5; len(b.Timeline.Whole) > 0 && rows > 4 {
		b.Timeline.Place(body.CutTop(min(rows, body.H*2/5)).Inset(1, 0))
	} else {
		b.PlaceTimeline(&body)
	}
	b.list.Title, b.list.Blank = doc.OneLine("Events by "+b.input.GroupBy), b.Blank(b.NoEvent())
	b.list.Note = show.Template(b.Pattern, widget.Muted).Truncate(body.W / 2)
	if b.result != nil && b.result.Value != nil {
		b.list.Note = line{show.Muted(b.result.Metric + " of " + b.result.MetricField + ": "), show.Strong(b.chart.Format(*b.result.Value))}
	}
	b.chart.Fill(&b.list, body.W-widget.Padding)
	b.list.Place(body)
	b.loadPart()
}

func (b *breakdown) Selected() screen.Subject {
	g, ok := widget.Chosen(&b.list, b.chart.Groups)
	if !ok {
		return screen.Subject{}
	}
	var texts []string
	var own query.Condition // the last, which keys such as + and - act on
	for _, own = range b.conditions() {
		texts = append(texts, own.String())
	}
	return screen.Subject{
		Kind: "value", Text: strings.Join(texts, " "),
		Note:  doc.Counted(g.Count, "event") + ", " + show.Share(g.Count, b.chart.Total) + " " + b.Pattern,
		Field: own.Field, Value: own.Value, Valued: true,
	}
}

func (b *breakdown) Bindings() []screen.Binding {
	ui, s := b.UI, b.Selected()
	return []screen.Binding{
		{Keys: "enter", Help: "Open the lines with this value", Label: "lines", Run: func() { ui.Push(events.NewLines(ui, b.only(), b.Pattern)) },
			Lacks: func() string { return screen.Unless(s.Valued, "Select a value first.") }},
		{Keys: "b", Help: "Break down by another field", Label: "field", Run: func() {
			dialog.PickField(ui, "Break down by", isCategory, func(field string) { b.groupBy(field) })
		}},
		{Keys: "space", Help: "Split each value by a second field, or no longer", Label: "split", Run: b.split},
		{Keys: "#", Help: "Chart a statistic of a field instead of the count", Label: "statistic", Run: b.pickMetric},
	}
}

func (b *breakdown) groupBy(fields ...string) {
	b.input.GroupBy, b.Crumb = query.JoinNames(fields...), "By "+strings.Join(fields, ", ")
	b.Load()
}

func (b *breakdown) split() {
	fields := query.SplitNames(b.input.GroupBy)
	if len(fields) > 1 {
		b.groupBy(fields[0])
		return
	}
	dialog.PickField(b.UI, "Then by", isCategory, func(field string) { b.groupBy(append(fields, field)...) })
}

func (b *breakdown) pickMetric() {
	set := func(metric, field string) {
		if b.input.Metric, b.input.MetricField, b.input.Sort = metric, field, ""; metric != "" {
			b.input.Sort = core.SortByMetric
		}
		b.Load()
	}
	choices := []widget.Choice{{Label: "count", Note: "of the events", Pick: func() { set("", "") }}}
	for _, metric := range []logs.Metric{logs.P50, logs.P90, logs.P95, logs.P99, logs.Avg, logs.Max, logs.Min, logs.Sum, logs.Cardinality} {
		fits := func(f logs.FieldType) bool {
			return metric == logs.Cardinality && f.Groupable || isNumeric(f.Type) || f.Path == string(logs.RoleDuration)
		}
		choices = append(choices, widget.Choice{Label: string(metric), Note: "of a field", Pick: func() {
			dialog.PickField(b.UI, string(metric)+" of", fits, func(field string) { set(string(metric), field) })
		}})
	}
	dialog.Pick(b.UI, "Statistic", choices)
}

func isCategory(f logs.FieldType) bool {
	return f.Groupable && !strings.HasPrefix(f.Type, "date") && f.Path != string(logs.RoleDuration)
}

func isNumeric(fieldType string) bool {
	return slices.ContainsFunc([]string{"number", "long", "integer", "short", "byte", "double", "float"}, func(name string) bool {
		return strings.Contains(fieldType, name)
	})
}

// BreakDown opens the breakdown by the selected field, or asks for a field.
func BreakDown(ui *screen.Context, s screen.Subject) {
	owner := ui.Owner()
	switch {
	case s.Field != "":
		ui.Push(NewBreakdown(ui, owner.Scope, owner.Pattern, core.AggregateInput{GroupBy: query.JoinNames(s.Field)}))
	case s.Scope != nil:
		PickBreakdown(ui, s.Scope, s.Pattern)
	default:
		PickBreakdown(ui, owner.Scope, owner.Pattern)
	}
}

type line = widget.Line
