package investigate

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// suggest offers the next queries that follow from the evidence, the most useful first.
func (r *run) suggest() {
	if r.Suggest == nil {
		return
	}
	proposals := []func() (Step, bool){
		r.widerWindow, r.eventsOfLead, r.linesAroundOnset, r.breakdown, r.firstTrace, r.linesOfSilence, r.leadingLines, r.firstWithValue, r.spreadOverServices, r.everyLevel,
	}
	if len(r.incidents) == 0 {
		proposals = []func() (Step, bool){r.nearestWindow, r.widerWindow, r.linesOfSilence, r.leadingLines, r.spreadOverServices, r.everyLevel}
	} else if r.incidents[0].head.kind == KindQuiet {
		proposals = slices.Insert(proposals, 1, r.linesOfSilence, r.courseOfSilence)
	}
	for _, propose := range proposals {
		step, ok := propose()
		if !ok || !r.runs(step) || len(r.pkg.Suggestions) == maxSuggestions {
			continue
		}
		if suggestion := r.Suggest(step); !slices.ContainsFunc(r.pkg.Suggestions, func(other Suggestion) bool { return bytes.Equal(other.Args, suggestion.Args) }) {
			r.pkg.Suggestions = append(r.pkg.Suggestions, suggestion)
		}
	}
}

// runs reports whether a step can be suggested. A query would not survive the redaction of a secret in it.
func (r *run) runs(step Step) bool {
	return r.Suggest != nil && !slices.ContainsFunc(append([]string{step.Template}, step.Where...), func(text string) bool { return redact.Text(text) != text })
}

// eventsOf lists the events that an incident's head is made of.
func (r *run) eventsOf(in *incident) (Step, bool) {
	c := in.head
	within := logs.Range{From: floor(c.since, time.Millisecond), To: c.until}
	switch ids := in.traceIDs(); {
	case c.kind == KindQuiet:
		step := c.step(fmt.Sprintf("Read the last that %s before going quiet", logged(c.service)), logs.Range{From: r.analysis.ranges[0].From, To: justAfter(c.since)})
		if step.OldestFirst = false; !step.Range.From.Before(c.since) {
			step.Range = r.analysis.baseline.Range
		}
		return step, true
	case c.kind == KindRestart:
		instance := selection{service: c.service, instance: c.instance}
		within.From = floor(in.since, time.Second).Add(-shortestMoment)
		return instance.step(fmt.Sprintf("Read what %s between its starts", logged(cmp.Or(c.instance, c.service))), within), true
	case c.located && len(ids) > 0:
		return Step{Title: "Follow trace " + ids[0], Kind: StepContext, Range: logs.Range{From: around(c.since).From, To: c.until.Add(traceReach)}, TraceID: ids[0]}, true
	case c.located:
		return Step{}, false
	case c.kind == KindSlow:
		return c.step(fmt.Sprintf("Read what %s that took %s or more", logged(c.service), doc.Millis(millis(c.slowerThan))), within), true
	}
	return c.step(fmt.Sprintf("Read the %s of %s", doc.Counted(int64(math.Round(r.analysis.eventsOf(c))), "event"), quoted(c.subject)), within), true
}

func (r *run) eventsOfLead() (Step, bool) { return r.eventsOf(r.incidents[0]) }

// wholeWindow is the window with absolute times, unless they would leave out events that have none.
func (r *run) wholeWindow() logs.Range {
	a := r.analysis
	if a.grid == nil || r.Range.Open() && a.traffic.sum(a.window.cells) < float64(totalTraffic(a.census).Window.Count) {
		return r.Range
	}
	return r.pkg.Summary.Window()
}

// nearestWindow moves an empty window, at its length, just far enough to be full of data.
func (r *run) nearestWindow() (Step, bool) {
	at := slices.IndexFunc(r.pkg.Warnings, func(w fault.Warning) bool { return !w.Nearest.IsZero() })
	if at < 0 || !r.Range.Bounded() {
		return Step{}, false
	}
	nearest, length := r.pkg.Warnings[at].Nearest, r.Range.Length()
	from := floor(nearest, time.Millisecond)
	if nearest.Before(r.Range.From) {
		from = justAfter(nearest).Add(-length)
	}
	return Step{Title: "Investigate the nearest time that has events", Kind: StepInvestigate, Range: logs.Range{From: from, To: from.Add(length)}, Level: r.Level}, true
}

// widerWindow looks further back if the change began before the window, or may have.
func (r *run) widerWindow() (Step, bool) {
	summary := &r.pkg.Summary
	onset := summary.Onset
	window := summary.Window()
	if onset == nil && summary.TotalMatches > 0 && summary.Baseline != nil && summary.Baseline.Origin == Previous {
		window.From = window.To.Add(-lookBack * min(window.Length(), math.MaxInt64/lookBack))
		return Step{Title: "Look further back for a change that began before the baseline", Kind: StepInvestigate, Range: window, Level: r.Level}, true
	}
	if onset == nil || !onset.Before(window.From) {
		return Step{}, false
	}
	window.From = floor(*onset, time.Minute).Add(-time.Minute)
	return Step{Title: "Investigate again from before the onset", Kind: StepInvestigate, Range: window, Level: r.Level}, true
}

func (r *run) linesAroundOnset() (Step, bool) {
	const after, linesBefore = 30 * time.Second, 15
	a := r.analysis
	onset, service, traffic := r.incidents[0].since, r.leadingService(), a.traffic
	if len(a.census.Traffic) == 0 || r.incidents[0].head.kind == KindQuiet {
		return Step{}, false
	}
	if own := a.load[service]; own != nil && service != "" {
		traffic = own
	}
	// Start so that the first page of a busy service reaches the onset.
	before, cell := after, max(a.cellAt(onset)-1, 0)
	if traffic[cell] > 0 {
		before = min(after, time.Duration(linesBefore/traffic[cell]*float64(a.ranges[cell].Length())))
	}
	return Step{
		Title: fmt.Sprintf("Read what %s around the onset", logged(service)), Kind: StepLogs, Service: service, OldestFirst: true,
		Range: logs.Range{From: floor(onset.Add(-before), time.Millisecond), To: floor(onset, time.Millisecond).Add(after)},
	}, true
}

func (r *run) leadingLines() (Step, bool) {
	if len(r.pkg.Evidence) == 0 {
		return Step{}, false
	}
	e := &r.pkg.Evidence[0]
	if len(r.incidents) > 0 && r.incidents[0].head.pattern == r.shown[0].Pattern {
		return Step{}, false // the lead's own events were offered
	}
	return Step{
		Title: fmt.Sprintf("Read the %s of %s", doc.Counted(e.Count, "event"), quoted(e.Pattern)),
		Kind:  StepLogs, Range: r.wholeWindow(), Level: r.Level, Template: e.Pattern, OldestFirst: true,
	}, true
}

// sharing gives the first lead's shared value, or else the best-ranked pattern's, and the service in which it stands out.
func (r *run) sharing() (shared SharedField, service string, ok bool) {
	if lead := r.pkg.Leads[0]; len(lead.SharedFields) > 0 && r.incidents[0].sharedIn != nil {
		return lead.SharedFields[0], r.incidents[0].sharedIn.service, true
	}
	for _, e := range r.pkg.Evidence {
		if len(e.SharedFields) > 0 && e.Trend != Steady {
			return e.SharedFields[0], strings.Join(first(e.Services, 1), ""), true
		}
	}
	return shared, "", false
}

func (r *run) breakdown() (Step, bool) {
	shared, service, ok := r.sharing()
	if c := r.incidents[0].sharedIn; c != nil && c.kind != KindError {
		step := c.step(fmt.Sprintf("Count those events by %s", shared.Field), logs.Range{From: floor(c.since, time.Millisecond), To: c.until})
		step.Kind, step.GroupBy = StepAggregate, shared.Field
		return step, ok
	}
	what := "what " + logged(service)
	if r.Level != "" {
		what += " at " + string(r.Level) + " or worse"
	}
	return Step{
		Title: fmt.Sprintf("Count %s by %s", what, shared.Field),
		Kind:  StepAggregate, Range: r.wholeWindow(), Level: r.Level, Service: service, GroupBy: shared.Field,
	}, ok
}

func (r *run) firstWithValue() (Step, bool) {
	shared, service, ok := r.sharing()
	return Step{
		Title: fmt.Sprintf("Read the first that %s with %s=%s", logged(service), shared.Field, shared.Value),
		Kind:  StepLogs, Range: r.wholeWindow(), Service: service, Field: shared.Field, Value: shared.Value, OldestFirst: true,
	}, ok
}

func (r *run) firstTrace() (Step, bool) {
	if len(r.pkg.Correlations) == 0 {
		return Step{}, false
	}
	c := &r.pkg.Correlations[0]
	step := Step{Title: "Follow trace " + c.TraceID, Kind: StepContext, Range: around(c.Sample[0].Time), TraceID: c.TraceID}
	if !step.Range.Open() {
		step.Range.To = step.Range.To.Add(time.Duration(c.DurationMs) * time.Millisecond)
	}
	return step, true
}

func (r *run) linesOfSilence() (Step, bool) {
	if len(r.quiet) == 0 {
		return Step{}, false
	}
	q := &r.pkg.Quiet[0]
	return Step{
		Title: fmt.Sprintf("Read what %s while %s was quiet", logged(q.Service), quoted(q.Pattern)),
		Kind:  StepLogs, Range: logs.Range{From: q.Since, To: q.Until}, Service: q.Service, OldestFirst: true,
	}, !q.WholeService && r.analysis.load[q.Service].sum(r.quiet[0].cells()) > 0
}

// courseOfSilence charts what went quiet from the baseline on, if that precedes the window closely.
func (r *run) courseOfSilence() (Step, bool) {
	a := r.analysis
	if len(r.quiet) == 0 || a.baseline.len() > 0 && !a.joined {
		return Step{}, false
	}
	q := &r.pkg.Quiet[0]
	what := quoted(q.Pattern)
	if q.WholeService {
		what = "what " + logged(q.Service)
	}
	return Step{
		Title: fmt.Sprintf("Count %s over time", what), Kind: StepAggregate, Range: a.rangeOf(cells{0, len(a.ranges)}),
		Service: q.Service, Template: q.Pattern, Interval: time.Duration(r.pkg.Summary.Timeline.HistogramStepMs) * time.Millisecond,
	}, true
}

func (r *run) spreadOverServices() (Step, bool) {
	summary := &r.pkg.Summary
	if summary.TotalMatches == 0 || len(r.analysis.census.Traffic) < 2 {
		return Step{}, false
	}
	step := Step{
		Title: fmt.Sprintf("Count the %s by service", doc.Counted(summary.TotalMatches, "event")),
		Kind:  StepAggregate, Range: r.wholeWindow(), Level: r.Level, GroupBy: string(logs.RoleService),
	}
	if step.Range.Bounded() {
		step.Title += " and over time"
		step.Interval = time.Duration(summary.Timeline.HistogramStepMs) * time.Millisecond
	}
	return step, true
}

func (r *run) everyLevel() (Step, bool) {
	all := totalTraffic(r.analysis.census).Window.Count
	if len(r.pkg.Suggestions) >= maxSuggestions/2 && len(r.incidents) > 0 || all == r.pkg.Summary.TotalMatches {
		return Step{}, false
	}
	return Step{Title: fmt.Sprintf("Investigate the %s at every level", doc.Counted(all, "event")), Kind: StepInvestigate, Range: r.wholeWindow()}, true
}
