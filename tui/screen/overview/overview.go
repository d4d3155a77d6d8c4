// Package overview is the first screen: an evidence package.
package overview

import (
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/requests"
	"github.com/searchops-dev/searchops/tui/screen/statusapi"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Screen shows an evidence package. Its panes follow the selected pattern.
type Screen struct {
	screen.Page
	input core.InvestigateInput
	// evidence is empty until the first answer.
	evidence *investigate.Package
	// Saved is a saved package, shown in place of the first answer.
	Saved *investigate.Package

	Patterns, traces, detail, suggested, changes widget.Pane

	findings  []finding
	order     int
	hideNoise bool
	// following is the finding that the traces and the detail are of.
	following string
	traceRows []traceRow
	watch     watch
	// previewed are patterns to read while a cluster counts for the first time.
	previewed  []string
	previewing screen.Request
	excerpt    excerpt
	// strip holds the state changes where their pane has no room.
	strip     widget.Rect
	stripText line
}

// New returns the overview of a scope. Of input, only what is not in the scope counts.
func New(ui *screen.Context, in *screen.Scope, input core.InvestigateInput) *Screen {
	o := &Screen{input: input, evidence: &investigate.Package{}}
	o.Patterns.Title, o.traces.Title, o.detail.Title = "Patterns", "Traces", "Detail"
	o.suggested.Title, o.changes.Title = "Suggested queries", "State changes"
	o.detail.Prose = true
	o.Page = ui.NewPage("Overview", in, &o.Patterns, &o.traces, &o.detail, &o.suggested, &o.changes)
	o.Scoped = true
	return o
}

// Load implements screen.Screen.
func (o *Screen) Load() {
	input := o.input
	input.Scope = o.Scope.Pinned()
	input.Level = o.Scope.Level // only investigate's own default gives way on logs without levels
	if o.Live {
		// A pattern's first event ranks it last where there is no baseline.
		input.MaxEvidence = investigate.MaxEvidence
	}
	session := o.UI.Session
	if saved := o.Saved; saved != nil {
		if !o.Scope.Saved {
			o.Saved = nil
		}
		o.show(saved, input)
		o.Answer.Saved = true
		return
	}
	if o.previewed = nil; o.Shown == 0 && o.Scope.Remote {
		screen.Ask(o.UI, &o.previewing, func(ctx context.Context, _ func(screen.Reply)) ([]string, error) {
			return core.RecentPatterns(ctx, session, input.Scope)
		},
			func(templates []string) { o.previewed = templates })
	}
	// A refresh keeps the whole old answer on screen rather than part of the new one.
	staged := o.Shown != o.Asked
	screen.Ask(o.UI, &o.Request, func(ctx context.Context, early func(screen.Reply)) (*investigate.Package, error) {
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

// Leave implements screen.Screen.
func (o *Screen) Leave() {
	o.Page.Leave()
	o.previewing.Stop()
	o.excerpt.request.Stop()
}

// preview shows an early stage, which cannot be exported and says so if the rest never comes.
func (o *Screen) preview(part *investigate.Package) {
	o.take(part)
	o.Answer.Result, o.Answer.Command = nil, ""
}

func (o *Screen) show(evidence *investigate.Package, input core.InvestigateInput) {
	o.take(evidence)
	o.Answer.Result, o.Answer.Name = evidence, core.Investigate.Path
	if !o.Scope.Saved {
		input.From, input.To = o.Events().From, o.Events().To
		o.Answer.Command = core.Investigate.Command(o.UI.Session, input)
	}
}

func (o *Screen) take(evidence *investigate.Package) {
	o.watch.compare(o.evidence, evidence, o.Live && o.Shown == o.Asked)
	o.evidence, o.Shown = evidence, o.Asked
	o.Answer.Saved = false
	summary := &evidence.Summary
	accuracy := logs.Exact
	for _, e := range evidence.Evidence {
		o.UI.Inks.Meet(e.Services...)
		if e.Accuracy != logs.Exact && accuracy != logs.Estimated {
			accuracy = e.Accuracy
		}
	}
	for _, q := range evidence.Quiet {
		o.UI.Inks.Meet(q.Service)
	}
	for _, c := range evidence.Correlations {
		o.UI.Inks.Meet(c.Services...)
	}
	o.Read(core.Reading{Index: summary.Index, Range: summary.Window(), Complete: summary.Complete, Warnings: evidence.Warnings},
		doc.Counted(summary.TotalMatches, "event"), doc.Counted(int64(summary.DistinctPatterns), "pattern"), string(accuracy))
	o.Scope.Onset = time.Time{}
	if summary.Onset != nil {
		o.Scope.Onset = *summary.Onset
	}
	if o.Scope.Level == "" {
		o.Scope.ChosenLevel = string(summary.Level)
	}
	o.list()
	o.announce()
}

// Layout implements screen.Screen.
func (o *Screen) Layout(body widget.Rect) {
	o.Panes = []*widget.Pane{&o.Patterns, &o.traces, &o.detail, &o.suggested}
	changed := len(o.evidence.StateChanges) > 0
	if changed {
		o.Panes = append(o.Panes, &o.changes)
	}
	o.Focus = min(o.Focus, len(o.Panes)-1)
	o.follow()
	o.fillTimeline()
	o.PlaceTimeline(&body)

	var beside widget.Rect
	tall, wide := body.H >= screen.TallBody-8, body.W >= screen.WideScreen
	o.placeStrip(body.CutTop(widget.When(changed && !wide, 1)).Inset(1, 0))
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
	if o.Answer.Result != nil && len(o.evidence.TraceIDs)+len(o.evidence.Correlations) == 0 {
		spare := left.CutRight(left.W / 3)
		body.X, body.W = spare.X, body.W+spare.W
	}

	o.fillPatterns(o.Room(&o.Patterns, top), top.H >= 10 || o.Maximized)
	o.fillTraces(o.Room(&o.traces, left))
	o.fillDetail(o.Room(&o.detail, body), body.H-2)
	o.fillSuggestions(o.Room(&o.suggested, bottom))
	o.fillChanges()
	o.Patterns.Place(top)
	o.traces.Place(left)
	o.detail.Place(body)
	o.suggested.Place(bottom)
	o.changes.Place(beside)
}

// awaited is what a pane says while its stage has yet to come, or came empty.
func (o *Screen) awaited(nothing string) []line {
	switch {
	case o.Answer.Result != nil:
		return []line{{show.Muted(nothing)}}
	case o.Request.Running():
		return []line{{show.Muted("…")}}
	}
	return nil
}

// Bindings implements screen.Screen.
func (o *Screen) Bindings() []screen.Binding {
	label := map[*widget.Pane]string{&o.Patterns: "lines", &o.traces: "trace", &o.detail: "lines", &o.suggested: "run", &o.changes: "history"}[o.Focused()]
	if f, _ := widget.Chosen(&o.Patterns, o.findings); label == "lines" && f.isRest() {
		label = "show all"
	}
	return []screen.Binding{
		{Keys: "enter", Help: "Open: the lines, the trace, the suggestion, the change", Label: label, Run: o.open,
			Lacks: func() string { return screen.Unless(o.Shown != 0 && o.Focused().Count > 0, "Nothing is selected.") }},
		{Keys: "o", Help: "Sort by surprise, count, first event or service", Run: o.nextOrder},
		{Keys: "n", Help: "Hide or show steady noise", Run: func() { o.hideNoise = !o.hideNoise; o.list() }},
		{Keys: "f", Help: "Live mode: refresh, and flag patterns as they appear", Run: o.toggleLive, Lacks: o.UI.LacksSource},
	}
}

func (o *Screen) open() {
	o.excerpt.postpone()
	switch o.Focused() {
	case &o.traces:
		requests.OpenTrace(o.UI, o.Selected())
	case &o.suggested:
		o.runSuggestion(o.evidence.Suggestions[o.suggested.Cursor])
	case &o.changes:
		statusapi.OpenChange(o.UI, o.evidence.StateChanges[o.changes.Cursor])
	default:
		o.openFinding()
	}
}

// Selected implements screen.Screen.
func (o *Screen) Selected() screen.Subject {
	switch o.Focused() {
	case &o.traces:
		row, _ := widget.Chosen(&o.traces, o.traceRows)
		return row.subject()
	case &o.suggested:
		suggestion, _ := widget.Chosen(&o.suggested, o.evidence.Suggestions)
		return screen.Subject{Kind: "command", Text: suggestion.Command}
	case &o.changes:
		if change, ok := widget.Chosen(&o.changes, o.evidence.StateChanges); ok {
			return screen.Subject{Kind: "state change", Text: changeRow(change).String()}
		}
		return screen.Subject{}
	}
	f, _ := widget.Chosen(&o.Patterns, o.findings)
	s := o.subjectOf(f)
	if at := slices.IndexFunc(o.traceRows, func(row traceRow) bool { return row.own }); at >= 0 {
		s.Trace = o.traceRows[at].subject().Trace
	}
	return s
}
