// Package overview is the first screen: an evidence package.
package overview

import (
	"cmp"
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

// Screen shows an evidence package. Its panes follow the selected lead or pattern.
type Screen struct {
	screen.Page
	input core.InvestigateInput
	// evidence is empty until the first answer.
	evidence *investigate.Package
	// Saved is a saved package, shown in place of the first answer.
	Saved *investigate.Package

	leads, patterns, traces, detail, suggested, changes widget.Pane

	// onLeads is set while Leads had the focus later than Patterns.
	onLeads   bool
	findings  []finding
	order     int
	hideNoise bool
	// following is the lead or finding that the traces and the detail are of.
	following string
	traceRows []traceRow
	watch     watch
	// previewed are patterns to read while a cluster counts for the first time.
	previewed  []string
	previewing screen.Request
	excerpt    excerpt
	// pins is the area of the pins that came with a saved package.
	pins widget.Rect
	// strip holds the state changes where their pane has no room.
	strip     widget.Rect
	stripText line
}

// New returns the overview of a scope. Of input, only what is not in the scope counts.
func New(ui *screen.Context, in *screen.Scope, input core.InvestigateInput) *Screen {
	o := &Screen{input: input, evidence: &investigate.Package{}}
	o.leads.Title, o.patterns.Title, o.traces.Title, o.detail.Title = "Leads", "Patterns", "Traces", "Detail"
	o.suggested.Title, o.changes.Title = "Suggested queries", "State changes"
	o.detail.Prose = true
	o.Page = ui.NewPage("Overview", in, &o.leads, &o.patterns, &o.traces, &o.detail, &o.suggested, &o.changes)
	in.BaselineChoice = input.BaselineChoice
	o.Scoped, o.Focus = true, slices.Index(o.Panes, o.home())
	return o
}

// Load implements screen.Screen.
func (o *Screen) Load() {
	input := o.input
	input.Scope = o.Scope.Pinned()
	input.Level = o.Scope.Level // only investigate's own default gives way on logs without levels
	input.BaselineChoice = o.Scope.BaselineChoice
	if input.Live = o.Live; o.Live {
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
	before, resting := o.evidence.Leads, o.Focused() == o.home() && o.home().Cursor == 0
	o.evidence, o.Shown = evidence, o.Asked
	o.followLeads(before, resting)
	for _, l := range evidence.Leads {
		o.UI.Inks.Meet(append([]string{l.Service}, l.SeenIn...)...)
	}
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
	label := map[*widget.Pane]string{&o.leads: "events", &o.patterns: "lines", &o.traces: "trace", &o.detail: "lines", &o.suggested: "run", &o.changes: "history"}[o.Focused()]
	if f, _ := widget.Chosen(&o.patterns, o.findings); label == "lines" && f.isRest() && o.lead() == nil {
		label = "show all"
	}
	if l := o.lead(); l != nil && label == "events" && l.Next != nil && l.Next.Tool == core.Context.Tool {
		label = "request"
	}
	return []screen.Binding{
		{Keys: "enter", Help: "Open: the lead's events, the lines, the trace, the suggestion, the change", Label: label, Run: o.open,
			Lacks: func() string {
				return screen.Unless(o.Shown != 0 && o.Focused().Count > 0 && (o.Focused() != &o.leads || o.lead() != nil), "Nothing is selected.")
			}},
		{Keys: "space", Help: "Open the lines of a change that is part of the lead (↳)", Run: o.pickRelated,
			Lacks: func() string {
				return cmp.Or(o.UI.LacksSource(), screen.Unless(o.lead() != nil && len(o.lead().Related) > 0, "Select a lead that has related changes."))
			}},
		{Keys: "o", Help: "Sort by surprise, count, first event or service", Run: o.nextOrder},
		{Keys: "n", Help: "Hide or show steady noise", Run: func() { o.hideNoise = !o.hideNoise; o.list() }},
		{Keys: "f", Help: "Live mode: refresh, and flag leads and patterns as they appear", Run: o.toggleLive, Lacks: o.UI.LacksSource},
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
		if l := o.lead(); l != nil {
			o.openLead(l)
		} else {
			o.openFinding()
		}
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
	f, _ := widget.Chosen(&o.patterns, o.findings)
	s := o.subjectOf(f)
	if l := o.lead(); l != nil {
		s = o.leadSubject(l)
	} else if o.Focused() == &o.leads {
		return screen.Subject{}
	}
	if at := slices.IndexFunc(o.traceRows, func(row traceRow) bool { return row.own }); at >= 0 {
		s.Trace = o.traceRows[at].subject().Trace
	}
	return s
}
