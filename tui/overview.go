package tui

import (
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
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
	// glimpsed are patterns to read while a cluster counts for the first time.
	glimpsed []string
	glimpse  request
	excerpt  excerpt
	// strip holds the state changes where their pane has no room.
	strip     widget.Rect
	stripText line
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
	if o.live {
		// A pattern's first event ranks it last where there is no baseline.
		input.MaxEvidence = investigate.MaxEvidence
	}
	session := o.app.session
	if saved := o.handed; saved != nil {
		if !o.scope.saved {
			o.handed = nil
		}
		o.show(saved, input)
		o.answer.handed = true
		return
	}
	if o.glimpsed = nil; o.shown == 0 && o.scope.cluster {
		ask(o.app, &o.glimpse, func(ctx context.Context, _ func(reply)) ([]string, error) {
			return core.Glimpse(ctx, session, input.Scope)
		},
			func(templates []string) { o.glimpsed = templates })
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

func (o *overview) leave() {
	o.page.leave()
	o.glimpse.stop()
	o.excerpt.request.stop()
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
	o.watch.compare(o.evidence, evidence, o.live && o.shown == o.asked)
	o.evidence, o.shown = evidence, o.asked
	o.answer.handed = false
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
	o.placeStrip(body.CutTop(when(changed && !wide, 1)).Inset(1, 0))
	bottom := body.CutBottom(2 + widget.Clamp(len(o.evidence.Suggestions), 1, max(body.H/8, 2)))
	if changed && wide {
		beside = bottom.CutRight(bottom.W * 2 / 5)
	}
	top := body.CutTop(body.H * 3 / 5)
	if tall && len(o.findings) > 0 {
		spare := max(0, top.H-max(len(o.findings)+3, 9))
		top.H, body.Y, body.H = top.H-spare, body.Y-spare, body.H+spare
	}
	left := body.CutLeft(body.W / 2)
	if o.answer.result != nil && len(o.evidence.TraceIDs)+len(o.evidence.Correlations) == 0 {
		spare := left.CutRight(left.W / 3)
		body.X, body.W = spare.X, body.W+spare.W
	}

	o.fillPatterns(o.room(&o.patterns, top), top.H >= 10 || o.maximized)
	o.fillTraces(o.room(&o.traces, left))
	o.fillDetail(o.room(&o.detail, body), body.H-2)
	o.fillSuggestions(o.room(&o.suggested, bottom))
	o.fillChanges()
	o.patterns.Place(top)
	o.traces.Place(left)
	o.detail.Place(body)
	o.suggested.Place(bottom)
	o.changes.Place(beside)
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
		{keys: "enter", help: "Open: the lines, the trace, the suggestion, the change", label: label, run: o.open,
			lacks: func() string { return unless(o.shown != 0 && o.focused().Count > 0, "Nothing is selected.") }},
		{keys: "o", help: "Sort by surprise, count, first event or service", run: o.nextOrder},
		{keys: "n", help: "Hide or show steady noise", run: func() { o.hideNoise = !o.hideNoise; o.list() }},
		{keys: "f", help: "Live mode: refresh, and flag patterns as they appear", run: o.toggleLive, lacks: o.app.lacksSource},
	}
}

func (o *overview) open() {
	o.excerpt.postpone()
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
			return subject{kind: "state change", text: changeRow(change).String()}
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
