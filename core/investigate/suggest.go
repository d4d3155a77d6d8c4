package investigate

import (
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
		r.widerWindow, r.linesAroundOnset, r.leadingLines, r.breakdown, r.firstTrace, r.linesOfLull, r.firstWithValue, r.spreadOverServices, r.everyLevel,
	}
	if len(r.shown) == 0 || !r.shown[0].changed() {
		proposals = []func() (Step, bool){
			r.nearestWindow, r.widerWindow, r.linesOfLull, r.courseOfLull, r.firstTrace, r.leadingLines, r.breakdown, r.spreadOverServices, r.everyLevel,
		}
	}
	for _, propose := range proposals {
		// A query would not survive the redaction of a secret in it.
		if step, ok := propose(); ok && len(r.pkg.Suggestions) < maxSuggestions && redact.Text(step.Template) == step.Template {
			r.pkg.Suggestions = append(r.pkg.Suggestions, r.Suggest(step))
		}
	}
}

// wholeWindow is the window with absolute times, unless they would leave out events that have none.
func (r *run) wholeWindow() logs.Range {
	traffic := windowTraffic(r.analysis.census)
	if r.analysis.frame == nil || r.Range.Open() && r.analysis.traffic.all.sum(r.analysis.window.span) < float64(traffic.Count) {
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
	onset, summary := r.analysis.onset, &r.pkg.Summary
	window := summary.Window()
	if onset.IsZero() && summary.TotalMatches > 0 && summary.Baseline != nil && summary.Baseline.Origin == Previous {
		window.From = window.To.Add(-lookBack * min(window.Length(), math.MaxInt64/lookBack))
		return Step{Title: "Look further back for a change that began before the baseline", Kind: StepInvestigate, Range: window, Level: r.Level}, true
	}
	if onset.IsZero() || !onset.Before(window.From) {
		return Step{}, false
	}
	window.From = floor(onset, time.Minute).Add(-time.Minute)
	return Step{Title: "Investigate again from before the onset", Kind: StepInvestigate, Range: window, Level: r.Level}, true
}

func (r *run) linesAroundOnset() (Step, bool) {
	const after, linesBefore = 30 * time.Second, 15
	a := r.analysis
	if a.opener == nil {
		return Step{}, false
	}
	service, traffic := r.openingService(), a.traffic.all
	if own, ok := a.traffic.byService[service]; ok && service != "" {
		traffic = own
	}
	// Start so that the first page of a busy service reaches the onset.
	before, cell := after, max(a.cellAt(a.onset)-1, 0)
	if traffic[cell] > 0 {
		before = min(after, time.Duration(linesBefore/traffic[cell]*float64(a.cells[cell].Length())))
	}
	return Step{
		Title: fmt.Sprintf("Read what %s around the onset", logged(service)), Kind: StepLogs, Service: service, OldestFirst: true,
		Range: logs.Range{From: floor(a.onset.Add(-before), time.Millisecond), To: floor(a.onset, time.Millisecond).Add(after)},
	}, true
}

// openingService is the service in which the opening pattern changed first.
func (r *run) openingService() string {
	a := r.analysis
	for i := range a.opener.Services {
		if first, _ := a.opener.Services[i].Window.Span(); first.Equal(a.onset) {
			return a.opener.Services[i].Service
		}
	}
	if services := a.opener.services(); len(services) == 1 {
		return services[0]
	}
	return ""
}

func (r *run) leadingLines() (Step, bool) {
	if len(r.pkg.Evidence) == 0 {
		return Step{}, false
	}
	e := &r.pkg.Evidence[0]
	return Step{
		Title: fmt.Sprintf("Read the %s of %s", doc.Counted(e.Count, "event"), quoted(e.Pattern)),
		Kind:  StepLogs, Range: r.wholeWindow(), Level: r.Level, Template: e.Pattern, OldestFirst: true,
	}, true
}

// sharing gives the best-ranked pattern's shared value, and the service in which it stands out.
func (r *run) sharing() (shared SharedField, service string, ok bool) {
	for _, e := range r.pkg.Evidence {
		if len(e.SharedFields) > 0 {
			return e.SharedFields[0], strings.Join(first(e.Services, 1), ""), true
		}
	}
	return shared, "", false
}

func (r *run) breakdown() (Step, bool) {
	shared, service, ok := r.sharing()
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
	if c.InText {
		step = Step{Title: "Read the lines that mention " + c.TraceID, Kind: StepLogs, Range: step.Range, Phrase: c.TraceID, OldestFirst: true}
	}
	return step, true
}

func (r *run) linesOfLull() (Step, bool) {
	if len(r.pkg.Quiet) == 0 {
		return Step{}, false
	}
	a, l, q := r.analysis, r.analysis.quiet[0], &r.pkg.Quiet[0]
	if service := a.traffic.byService[q.Service]; !q.WholeService && service != nil && service.sum(l.fall.span) > 0 {
		return Step{
			Title: fmt.Sprintf("Read what %s while %s was quiet", logged(q.Service), quoted(q.Pattern)),
			Kind:  StepLogs, Range: logs.Range{From: q.Since, To: q.Until}, Service: q.Service, OldestFirst: true,
		}, true
	}
	before := a.rangeOf(l.fall.ref)
	if before.To.After(q.Since) {
		return Step{Title: fmt.Sprintf("Read what %s in the baseline", logged(q.Service)), Kind: StepLogs, Range: before, Service: q.Service}, true
	}
	return Step{
		Title: fmt.Sprintf("Read the last that %s before going quiet", logged(q.Service)),
		Kind:  StepLogs, Range: logs.Range{From: before.From, To: q.Since}, Service: q.Service,
	}, true
}

// courseOfLull charts what went quiet from the baseline on, if that precedes the window closely.
func (r *run) courseOfLull() (Step, bool) {
	a := r.analysis
	if len(a.quiet) == 0 || a.baseline.len() > 0 && !a.adjacent {
		return Step{}, false
	}
	q := &r.pkg.Quiet[0]
	what := quoted(q.Pattern)
	if q.WholeService {
		what = "what " + logged(q.Service)
	}
	return Step{
		Title: fmt.Sprintf("Count %s over time", what), Kind: StepAggregate, Range: a.rangeOf(span{0, len(a.cells)}),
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
	all := windowTraffic(r.analysis.census).Count
	if len(r.pkg.Suggestions) >= maxSuggestions/2 && !r.analysis.onset.IsZero() || all == r.pkg.Summary.TotalMatches {
		return Step{}, false
	}
	return Step{Title: fmt.Sprintf("Investigate the %s at every level", doc.Counted(all, "event")), Kind: StepInvestigate, Range: r.wholeWindow()}, true
}
