package tui

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// breakdown charts an aggregate: the events by a field's value, and the selected
// value's share of them over time.
type breakdown struct {
	page
	input  core.AggregateInput
	result *core.AggregateResult
	chart  barChart
	list   widget.Pane

	// part asks for the histogram of the value partOf.
	part   request
	partOf *logs.Group
	step   time.Duration
}

func (a *app) newBreakdown(in *scope, template string, input core.AggregateInput) *breakdown {
	b := &breakdown{input: input}
	b.input.GroupBy = cmp.Or(input.GroupBy, string(logs.RoleService))
	b.page = a.newPage("Breakdown", in, &b.list)
	b.scoped, b.pattern, b.crumb = true, template, "By "+b.input.GroupBy
	return b
}

func (a *app) pickBreakdown(in *scope, template string) {
	a.pickField("Break down by", isCategory, func(field string) {
		a.push(a.newBreakdown(in, template, core.AggregateInput{GroupBy: field}))
	})
}

func (b *breakdown) leave() {
	b.page.leave()
	b.part.stop()
}

func (b *breakdown) load() {
	input := b.input
	input.Scope, input.Limit = b.events(), maxGroups
	b.histogram.stop()
	if len(b.scope.earlier) > 0 {
		input.Interval = "" // a suggestion chose it for its own window
	}
	fetch(&b.page, core.Aggregate, input, func(result *core.AggregateResult) {
		was, _ := chosen(&b.list, b.chart.groups)
		b.result, b.partOf = result, nil
		b.chart = chartOf(result)
		b.list.Cursor = max(0, slices.IndexFunc(result.Groups, func(g logs.Group) bool { return g.Key == was.Key }))
		b.read(result.Reading, doc.Counted(result.Total, "event"), doc.Counted(int64(len(result.Groups)), "value"))
		b.loadTimeline(result.Total, func(step time.Duration) { b.step = step })
	})
}

// loadPart asks for the selected value's events over the buckets of the whole.
func (b *breakdown) loadPart() {
	var group *logs.Group
	if b.list.Cursor < len(b.chart.groups) {
		group = &b.chart.groups[b.list.Cursor]
	}
	if group == b.partOf || b.request.running() || b.histogram.running() {
		return
	}
	b.part.stop()
	if b.partOf, b.timeline.Part, b.timeline.Legend, b.timeline.Ink = group, nil, nil, widget.Accent; group == nil || len(b.timeline.Counts) == 0 {
		return
	}
	b.timeline.Legend = legend(&b.timeline, b.step, logs.Exact, brief(cmp.Or(group.Key, "(empty)"), 40), "all values")
	input := core.AggregateInput{Scope: b.only(group.Key).Scope, Interval: core.FormatSpan(b.step)}
	input.Pattern = b.events().Pattern
	if input.SetRange(b.window()); b.answer.outgrown {
		input.To = core.FormatTime(b.timeline.To)
	}
	runOnRest(b.app, &b.part, core.Aggregate, input, func(result *core.AggregateResult) { b.timeline.Part = bucketCounts(result) })
}

func (b *breakdown) only(value string) *scope {
	return b.scope.branch(func(s *core.Scope) {
		s.Where = append(s.Where, core.Condition{Field: b.chart.name, Op: "=", Value: value}.String())
	})
}

func (b *breakdown) layout(body widget.Rect) {
	b.timeline.Mark, b.timeline.Label = b.scope.onset, "onset"
	if window := (logs.Range{From: b.timeline.From, To: b.timeline.To}); !window.Contains(b.scope.onset) {
		b.timeline.Mark = time.Time{}
	}
	if rows := body.H - len(b.chart.groups) - 5; len(b.timeline.Counts) > 0 && rows > 4 {
		b.timeline.Place(body.CutTop(min(rows, body.H*2/5)).Inset(1, 0))
	} else {
		b.placeTimeline(&body)
	}
	b.list.Title, b.list.Blank = doc.OneLine("Events by "+b.input.GroupBy), b.blank(b.noEvent())
	b.list.Note = templateLine(b.pattern, widget.Muted).Truncate(body.W / 2)
	if b.result != nil && b.result.Value != nil {
		b.list.Note = line{muted(b.result.Metric + " of " + b.result.MetricField + ": "), strong(doc.Number(*b.result.Value))}
	}
	b.chart.fill(&b.list, body.W-widget.Padding)
	b.list.Place(body)
	b.loadPart()
}

func (b *breakdown) selected() subject {
	g, ok := chosen(&b.list, b.chart.groups)
	if !ok {
		return subject{}
	}
	return subject{
		kind: "value", text: core.Condition{Field: b.chart.name, Op: "=", Value: g.Key}.String(),
		note:  doc.Counted(g.Count, "event") + ", " + share(g.Count, b.chart.total) + " " + b.pattern,
		field: b.chart.name, value: g.Key, valued: true,
	}
}

func (b *breakdown) bindings() []binding {
	a, s := b.app, b.selected()
	return []binding{
		{keys: "enter", help: "Open the lines with this value", label: "lines", run: func() { a.push(a.newLines(b.only(s.value), b.pattern)) },
			lacks: func() string { return unless(s.valued, "Select a value first.") }},
		{keys: "b", help: "Break down by another field", label: "field", run: func() {
			a.pickField("Break down by", isCategory, func(field string) {
				b.input.GroupBy, b.crumb = field, "By "+field
				b.load()
			})
		}},
		{keys: "#", help: "Chart a statistic of a field instead of the count", label: "statistic", run: b.pickMetric},
	}
}

func (b *breakdown) pickMetric() {
	set := func(metric, field string) {
		b.input.Metric, b.input.MetricField = metric, field
		b.load()
	}
	choices := []widget.Choice{{Label: "count", Note: "of the events", Pick: func() { set("", "") }}}
	for _, metric := range []logs.Metric{logs.Avg, logs.Max, logs.Min, logs.Sum, logs.Cardinality} {
		fits := func(f logs.FieldType) bool {
			return metric == logs.Cardinality && f.Groupable || isNumeric(f.Type)
		}
		choices = append(choices, widget.Choice{Label: string(metric), Note: "of a field", Pick: func() {
			b.app.pickField(string(metric)+" of", fits, func(field string) { set(string(metric), field) })
		}})
	}
	b.app.pick("Statistic", choices)
}

func isCategory(f logs.FieldType) bool { return f.Groupable && !strings.HasPrefix(f.Type, "date") }

func isNumeric(fieldType string) bool {
	return slices.ContainsFunc([]string{"number", "long", "integer", "short", "byte", "double", "float"}, func(name string) bool {
		return strings.Contains(fieldType, name)
	})
}
