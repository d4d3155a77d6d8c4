package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// overview shows an evidence package. Its panes follow the selected pattern.
type overview struct {
	page
	input core.InvestigateInput
	// evidence is empty until the first answer.
	evidence *investigate.Package
	// handed is a saved package, shown in place of the first answer.
	handed *investigate.Package

	patterns, traces, detail, suggested, changes widget.Pane

	findings  []finding
	order     int
	hideNoise bool
	// following is the finding that the traces and the detail are of.
	following string
	traceRows []traceRow
	watch     watch
}

func (a *app) newOverview(in *scope, input core.InvestigateInput) *overview {
	o := &overview{input: input, evidence: &investigate.Package{}}
	o.patterns.Title, o.traces.Title, o.detail.Title = "Patterns", "Traces", "Detail"
	o.suggested.Title, o.changes.Title = "Suggested queries", "State changes"
	o.detail.Prose = true
	o.page = a.newPage("Overview", in, &o.patterns, &o.traces, &o.detail, &o.suggested, &o.changes)
	o.scoped = true
	return o
}

func (o *overview) load() {
	input := o.input
	input.Scope = o.scope.pinned()
	input.Level = o.scope.Level // only investigate's own default gives way on logs without levels
	session := o.app.session
	if saved := o.handed; saved != nil {
		if !o.scope.saved {
			o.handed = nil
		}
		o.show(saved, input)
		return
	}
	// A refresh keeps the whole old answer on screen rather than part of the new one.
	staged := o.shown != o.asked
	ask(o.app, &o.request, func(ctx context.Context, early func(reply)) (*investigate.Package, error) {
		staging := input
		if staged {
			staging.Preview = func(part *investigate.Package) { early(func() { o.preview(part) }) }
		}
		return core.Investigate.Run(ctx, session, staging)
	}, func(evidence *investigate.Package) {
		o.show(evidence, input)
		o.watchOpenPipe()
	})
}

// preview shows an early stage, which cannot be exported and says so if the rest never comes.
func (o *overview) preview(part *investigate.Package) {
	o.take(part)
	o.answer.result, o.answer.command = nil, ""
}

func (o *overview) show(evidence *investigate.Package, input core.InvestigateInput) {
	o.take(evidence)
	o.answer.result, o.answer.name = evidence, core.Investigate.Path
	if !o.scope.saved {
		input.From, input.To = o.events().From, o.events().To
		o.answer.command = core.Investigate.Command(o.app.session, input)
	}
}

func (o *overview) take(evidence *investigate.Package) {
	o.watch.compare(o.evidence, evidence, o.live && !o.outdated())
	o.evidence, o.shown = evidence, o.asked
	summary := &evidence.Summary
	accuracy := logs.Exact
	for _, e := range evidence.Evidence {
		o.app.services.meet(e.Services...)
		if e.Accuracy != logs.Exact && accuracy != logs.Estimated {
			accuracy = e.Accuracy
		}
	}
	for _, q := range evidence.Quiet {
		o.app.services.meet(q.Service)
	}
	for _, c := range evidence.Correlations {
		o.app.services.meet(c.Services...)
	}
	o.read(core.Reading{Index: summary.Index, Range: summary.Window(), Complete: summary.Complete, Warnings: evidence.Warnings},
		doc.Counted(summary.TotalMatches, "event"), doc.Counted(int64(summary.DistinctPatterns), "pattern"), string(accuracy))
	o.scope.onset = time.Time{}
	if summary.Onset != nil {
		o.scope.onset = *summary.Onset
	}
	if o.scope.Level == "" {
		o.scope.level = string(summary.Level)
	}
	o.list()
	o.announce()
}

func (o *overview) layout(body widget.Rect) {
	o.panes = []*widget.Pane{&o.patterns, &o.traces, &o.detail, &o.suggested}
	changed := len(o.evidence.StateChanges) > 0
	if changed {
		o.panes = append(o.panes, &o.changes)
	}
	o.focus = min(o.focus, len(o.panes)-1)
	o.follow()
	o.fillTimeline()
	o.placeTimeline(&body)

	var beside widget.Rect
	tall, wide := body.H >= tallBody-8, body.W >= wideScreen
	body.CutTop(when(changed && !wide, 1)) // draw puts the first change here
	bottom := body.CutBottom(2 + widget.Clamp(len(o.evidence.Suggestions), 1, max(body.H/8, 2)))
	if changed && wide {
		beside = bottom.CutRight(bottom.W * 2 / 5)
	}
	top := body.CutTop(body.H * 3 / 5)
	if tall {
		spare := max(0, top.H-max(len(o.findings)+3, 9))
		top.H, body.Y, body.H = top.H-spare, body.Y-spare, body.H+spare
	}
	left := body.CutLeft(body.W / 2)

	o.fillPatterns(o.room(&o.patterns, top), top.H >= 10 || o.maximized)
	o.fillTraces(o.room(&o.traces, left))
	o.fillDetail(o.room(&o.detail, body))
	o.fillSuggestions(o.room(&o.suggested, bottom))
	o.fillChanges()
	o.patterns.Place(top)
	o.traces.Place(left)
	o.detail.Place(body)
	o.suggested.Place(bottom)
	o.changes.Place(beside)
}

func (o *overview) draw(c *widget.Canvas) {
	if changes := o.evidence.StateChanges; len(changes) > 0 && o.changes.Area().Empty() && !o.filled() {
		strip := o.patterns.Area().Inset(1, 0)
		strip.Y--
		strip = c.PrintRight(strip, keyHint(" "+o.changes.Key, doc.Counted(int64(len(changes)), "state change")))
		c.Print(strip, changeLine(changes[0]))
	}
	o.page.draw(c)
}

// fillTimeline draws all matches with the selected pattern's share in colour.
// Lines that went quiet are not among the matches, and get the timeline to themselves.
func (o *overview) fillTimeline() {
	source, t := &o.evidence.Summary.Timeline, &o.timeline
	step, wide := source.Step(), time.Duration(source.HistogramStepMs)*time.Millisecond
	t.Counts, t.Part, t.Mark = source.Counts, nil, time.Time{}
	part, whole := "", "all matches"
	switch f, _ := chosen(&o.patterns, o.findings); {
	case f.evidence != nil:
		t.Part, t.Ink, part = spread(f.evidence, source), f.ink()&^widget.Bold, "this pattern"
	case f.quiet != nil && len(f.quiet.Histogram) > 0:
		t.Counts, t.Part, t.Ink, step = f.quiet.Histogram, f.quiet.Histogram, widget.Quiet, wide
		part, whole = "the lines that went quiet", ""
	}
	t.Legend = legend(t, step, part, whole)
	t.From, t.To = source.Start, source.Start.Add(step*time.Duration(len(t.Counts)))
	if onset := o.evidence.Summary.Onset; onset != nil {
		t.Mark, t.Label = *onset, "onset "+clock(*onset, clockLayout(o.scope.window))
		if onset.Before(t.From) {
			t.Label += ", before this window"
		}
	}
}

// spread divides a pattern's coarse histogram among the timeline's buckets in
// which it can have events, in proportion to their totals.
func spread(e *investigate.Evidence, timeline *investigate.Timeline) []int64 {
	if timeline.StepMs <= 0 || timeline.HistogramStepMs < timeline.StepMs {
		return nil
	}
	per := int(timeline.HistogramStepMs / timeline.StepMs)
	first, last := int(e.FirstSeen.Sub(timeline.Start)/timeline.Step()), int(e.LastSeen.Sub(timeline.Start)/timeline.Step())
	part := make([]int64, len(timeline.Counts))
	for b, count := range e.Histogram {
		from, to := max(b*per, first), min((b+1)*per, last+1, len(part))
		var total int64
		for i := from; i < to; i++ {
			total += timeline.Counts[i]
		}
		for i := from; i < to && total > 0; i++ {
			part[i] = (timeline.Counts[i]*count + total - 1) / total
		}
	}
	return part
}

func (o *overview) fillSuggestions(cells int) {
	suggestions := o.evidence.Suggestions
	columns := widget.Columns{
		{Width: widget.Widest(suggestions, cells, func(s investigate.Suggestion) string { return s.Title })},
		{Width: widget.Rest},
	}
	o.suggested.Count, o.suggested.Blank = len(suggestions), o.awaited("Nothing to suggest")
	o.suggested.Row = func(i int) line {
		if cells-columns.Fixed() < 50 {
			return line{plain(suggestions[i].Title)}
		}
		return columns.Row(line{plain(suggestions[i].Title)}, line{muted(suggestions[i].Command)})
	}
}

func (o *overview) fillChanges() {
	changes := o.evidence.StateChanges
	o.changes.Count, o.changes.Row = len(changes), func(i int) line { return changeLine(changes[i]) }
}

func changeLine(change investigate.StateChange) line {
	return line{
		(widget.Warning | widget.Bold).Of("Δ "), plain(change.Field), widget.Gap(1),
		styled(widget.Error, cmp.Or(change.Before, "(absent)")), muted(" → "), styled(widget.Success, cmp.Or(change.After, "(absent)")),
		muted("  " + change.Source + "/" + change.Endpoint),
	}
}

// awaited is what a pane says while its stage has yet to come, or came empty.
func (o *overview) awaited(nothing string) []line {
	switch {
	case o.answer.result != nil:
		return []line{{muted(nothing)}}
	case o.request.running():
		return []line{{muted("…")}}
	}
	return nil
}

func (o *overview) bindings() []binding {
	label := map[*widget.Pane]string{&o.patterns: "lines", &o.traces: "trace", &o.detail: "lines", &o.suggested: "run", &o.changes: "history"}[o.focused()]
	if f, _ := chosen(&o.patterns, o.findings); label == "lines" && f.isRest() {
		label = "show all"
	}
	return []binding{
		{keys: "enter", help: "Open the pattern's lines, the trace, the suggestion or the state change", label: label, run: o.open,
			lacks: func() string { return unless(o.focused().Count > 0, "Nothing is selected.") }},
		{keys: "o", help: "Sort by surprise, count, first event or service", run: o.nextOrder},
		{keys: "n", help: "Hide or show steady noise", run: func() { o.hideNoise = !o.hideNoise; o.list() }},
		{keys: "f", help: "Live mode: refresh, and flag patterns as they appear", run: o.toggleLive, lacks: o.app.lacksSource},
	}
}

func (o *overview) open() {
	switch o.focused() {
	case &o.traces:
		o.app.openTrace(o.selected())
	case &o.suggested:
		o.runSuggestion(o.evidence.Suggestions[o.suggested.Cursor])
	case &o.changes:
		o.openChange(o.evidence.StateChanges[o.changes.Cursor])
	default:
		o.openFinding()
	}
}

func (o *overview) selected() subject {
	switch o.focused() {
	case &o.traces:
		row, _ := chosen(&o.traces, o.traceRows)
		return row.subject()
	case &o.suggested:
		suggestion, _ := chosen(&o.suggested, o.evidence.Suggestions)
		return subject{kind: "command", text: suggestion.Command}
	case &o.changes:
		if change, ok := chosen(&o.changes, o.evidence.StateChanges); ok {
			return subject{kind: "state change", text: changeLine(change).String()}
		}
		return subject{}
	}
	f, _ := chosen(&o.patterns, o.findings)
	s := o.subjectOf(f)
	if at := slices.IndexFunc(o.traceRows, func(row traceRow) bool { return row.own }); at >= 0 {
		s.trace = o.traceRows[at].subject().trace
	}
	return s
}

// openChange shows the same comparison in the endpoint's history.
func (o *overview) openChange(change investigate.StateChange) {
	s := o.app.newSnapshots(change.Source, change.Endpoint)
	s.wanted, s.against = change.SnapshotAt, core.FreshRead
	o.app.push(s)
}

// runSuggestion opens the screen of the suggested operation, on a scope of its own.
func (o *overview) runSuggestion(suggestion investigate.Suggestion) {
	a := o.app
	if o.scope.saved {
		a.copy("the command, as its source cannot be reached from here", suggestion.Command)
		return
	}
	branch := func(of core.Scope) *scope {
		of.Source = o.scope.Source
		return o.scope.branch(func(s *core.Scope) { *s = of })
	}
	var next screen
	var err error
	switch suggestion.Tool {
	case core.Logs.Tool:
		next, err = decoded(core.Logs, suggestion, func(in core.LogsInput) screen {
			l := a.newLines(branch(in.Scope), "")
			l.order = cmp.Or(in.Order, core.NewestFirst)
			return l
		})
	case core.Context.Tool:
		next, err = decoded(core.Context, suggestion, func(in core.ContextInput) screen { return a.newTrace(branch(in.Scope), traceRef{id: in.TraceID}) })
	case core.Aggregate.Tool:
		next, err = decoded(core.Aggregate, suggestion, func(in core.AggregateInput) screen { return a.newBreakdown(branch(in.Scope), "", in) })
	case core.Investigate.Tool:
		next, err = decoded(core.Investigate, suggestion, func(in core.InvestigateInput) screen { return a.newOverview(branch(in.Scope), in) })
	default:
		err = fault.New(fault.Unsupported, "the console cannot run %s", suggestion.Tool).WithHint("Press y to copy the command.")
	}
	if err != nil {
		a.complain(err)
		return
	}
	next.base().crumb = suggestion.Title
	a.push(next)
}

func decoded[I any, O core.Result](op *core.Op[I, O], suggestion investigate.Suggestion, open func(I) screen) (screen, error) {
	input, err := op.Decode(suggestion.Args)
	if err != nil {
		return nil, err
	}
	return open(input), nil
}
