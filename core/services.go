package core

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/trace"
)

// Services measures the calls between services.
var Services = op.New(op.About{
	Path: "services", Tool: "searchops_services", ReadsLogs: true, Timeout: investigateTimeout,
	Summary: "Show who calls whom, with rate, failures and durations beside the baseline",
	Details: "From spans, or else from lines that share a request id. service keeps its calls in and out; no other filter applies. A cluster defaults to the last 15 minutes.",
	Examples: []string{
		"searchops services logs/ spans.json",
		"searchops services --index 'logs-*,otel-v1-apm-span-*' --service checkout --baseline yesterday",
	},
}, listServices)

// ServicesInput asks for the service graph.
type ServicesInput struct {
	query.Scope
	query.BaselineChoice
	Limit int `json:"limit,omitempty" default:"60" min:"1" max:"2000" shrink:"true" help:"Calls to list"`
}

// FirstHalf is the origin of a baseline that is the first half of the data, as nothing came before and nothing changed.
const FirstHalf investigate.BaselineOrigin = "first-half"

// ServicesResult lists pairs of a caller and a callee. Its range is the window that they were measured in.
type ServicesResult struct {
	// Total counts the pairs, and Changed those that differ from the baseline.
	Total     int  `json:"total"`
	Changed   int  `json:"changed"`
	Returned  int  `json:"returned"`
	Truncated bool `json:"truncated"`
	// Requests counts those that were followed, in both periods. Accuracy is estimated if they are a sample, or one was cut.
	Requests int                   `json:"requests"`
	Accuracy logs.Accuracy         `json:"accuracy"`
	Baseline *investigate.Baseline `json:"baseline"`
	// Calls has callers before their callees. Past the limit, the changed and then the busiest are kept.
	Calls []trace.Edge `json:"calls"`
	Reading
}

func listServices(ctx context.Context, s *session.Session, in ServicesInput) (*ServicesResult, error) {
	if in.Query+in.DQL+in.Pattern != "" || len(in.Where) > 0 || logs.ParseLevel(in.Level) != "" {
		return nil, fault.Invalid("services follows whole requests, so it cannot select lines").WithHint("Leave out level, query, where, dql and pattern.")
	}
	wanted := query.SplitNames(in.Service)
	in.Service = ""
	t, err := resolve(ctx, s, in.Scope, session.InvestigateWindow)
	if err != nil {
		return nil, err
	}
	census, baseline, err := sampleRequests(ctx, t, in)
	if err != nil {
		return nil, err
	}
	sample := census.Sample
	result := &ServicesResult{Requests: len(sample.Requests), Accuracy: logs.Exact, Baseline: baseline, Calls: []trace.Edge{}}
	if sample.RequestShare < 1 {
		result.Accuracy = logs.Estimated
	}
	// A census leaves out events that have neither a time nor a level, so an empty one is explained as a search for ids.
	found := windowTotal(census) + int64(len(sample.Lines)+len(sample.Requests))
	result.Reading = t.narrowed(logs.Exists{Field: string(logs.RoleTraceID)}).reading(ctx, census.Coverage, found)
	if warnings := investigate.WarnOfCut(sample); len(warnings) > 0 {
		result.Accuracy = logs.Estimated
		result.cover(logs.Coverage{Partial: true, Warnings: warnings})
	}
	if len(sample.Requests) == 0 {
		result.Warn(fault.Warn("no_requests", "There are no spans, and no line has a trace or request id. Name the span files or the span index too, or the id's field as trace_id_field in a profile."))
		return result, nil
	}
	var before *logs.Range
	if baseline != nil {
		before = &baseline.Range
	}
	result.list(trace.Graph(sample, t.anyLevel.Range, before), wanted, in.Limit)
	return result, nil
}

// sampleRequests reads the requests of the window and of a baseline. It leaves the
// target with a bounded window if there are any, which starts later if the baseline is a part of it.
func sampleRequests(ctx context.Context, t *target, in ServicesInput) (census *logs.Census, baseline *investigate.Baseline, err error) {
	read := func(period *logs.Range) (*logs.Census, error) {
		return t.Census(ctx, logs.CensusRequest{Query: t.anyLevel, Baseline: period, Level: logs.Warn, Background: true, Sample: true})
	}
	asked, window := t.anyLevel, &t.anyLevel.Range
	if !window.Bounded() {
		if census, err = read(nil); err != nil || len(census.Sample.Requests) == 0 {
			return census, nil, err
		}
		held := trace.Held(census.Sample.Requests, logs.Range{})
		window.From, window.To = cmp.Or(window.From, held.From), cmp.Or(window.To, held.To)
	}
	baseline = &investigate.Baseline{Origin: investigate.Given}
	if in.BaselineFrom+in.BaselineTo == "" && (in.Baseline == "" || in.Baseline == BaselinePrevious) {
		in.Baseline, baseline.Origin = BaselinePrevious, investigate.Previous
	}
	period, err := t.baseline(ctx, in.BaselineChoice)
	if err != nil {
		return nil, nil, err
	}
	if baseline.Range = *period; baseline.Origin == investigate.Given || !asked.Range.From.IsZero() {
		if census, err = read(period); err != nil || len(census.Sample.Requests) == 0 {
			return census, nil, err
		}
	}
	if within := trace.Held(census.Sample.Requests, *period); !within.Open() {
		// A source that is younger than the baseline must not look as if it had been idle.
		if within.Length() < period.Length()/2 {
			baseline.Range = within
		}
		return census, baseline, nil
	}
	if baseline.Origin == investigate.Given {
		census.Warnings = append(census.Warnings, fault.Warn("empty_baseline", "The baseline holds no requests, so nothing is compared."))
		return census, nil, nil
	}
	baseline, err = splitWindow(ctx, t, asked, trace.Held(census.Sample.Requests, *window))
	return census, baseline, err
}

// splitWindow takes the baseline from the start of what the window holds: up to the
// onset that an investigation finds, or else the first half.
func splitWindow(ctx context.Context, t *target, asked logs.Query, held logs.Range) (*investigate.Baseline, error) {
	if held.Length() < 2*time.Second {
		return nil, nil
	}
	evidence, err := investigate.Run(ctx, t.Provider, investigate.Request{Query: asked, Level: logs.Warn, LevelIsDefault: true, MaxEvidence: 1})
	if err != nil {
		return nil, err
	}
	baseline := &investigate.Baseline{Range: logs.Range{From: held.From, To: held.From.Add(held.Length() / 2)}, Origin: FirstHalf}
	if onset := evidence.Summary.Onset; onset != nil && onset.After(held.From) && onset.Before(held.To) {
		baseline.To, baseline.Origin = *onset, investigate.BeforeOnset
	}
	t.anyLevel.Range.From = baseline.To
	return baseline, nil
}

// list keeps the calls of the wanted services, up to the limit.
func (r *ServicesResult) list(edges []trace.Edge, wanted []string, limit int) {
	var order []int
	for i, edge := range edges {
		isEnd := func(name string) bool {
			return strings.EqualFold(name, edge.Caller) || strings.EqualFold(name, edge.Callee)
		}
		if len(wanted) == 0 || slices.ContainsFunc(wanted, isEnd) {
			order, r.Changed = append(order, i), r.Changed+min(1, len(edge.Changes))
		}
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(min(1, len(edges[b].Changes)), min(1, len(edges[a].Changes))), cmp.Compare(edges[b].Calls, edges[a].Calls))
	})
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), limit)])) {
		edge := edges[i]
		edge.Caller, edge.Callee, edge.TraceID = shorten(edge.Caller, maxValueChars), shorten(edge.Callee, maxValueChars), shorten(edge.TraceID, maxValueChars)
		r.Calls = append(r.Calls, edge)
	}
	r.Total, r.Returned, r.Truncated = len(order), len(r.Calls), len(r.Calls) < len(order)
	if len(order) == 0 && len(edges) > 0 {
		r.Warn(fault.Warn("unknown_service", "No call goes to or from %s. Leave out service to see them all.", shorten(strings.Join(wanted, ", "), maxValueChars)))
	}
	if slices.ContainsFunc(r.Calls, func(edge trace.Edge) bool { return edge.Inferred }) {
		r.Warn(fault.Warn("calls_inferred", "Calls marked as inferred have no spans. They are guessed from the order and durations of the lines that share a request id."))
	}
}

// Document lists the calls, each measure with the baseline's after it.
func (r *ServicesResult) Document() *doc.Doc {
	measures := func(t *trace.Traffic) []string {
		if t.Calls == 0 {
			return []string{"0", "", "", ""}
		}
		cells := []string{doc.Number(t.PerSecond), doc.Percent(float64(t.Failures) / float64(t.Calls)), "", ""}
		if t.P50Ms != nil {
			cells[2], cells[3] = doc.Millis(*t.P50Ms), doc.Millis(*t.P95Ms)
		}
		return cells
	}
	rows := make([][]string, len(r.Calls))
	for i, edge := range r.Calls {
		cells := measures(&edge.Traffic)
		if edge.Baseline != nil {
			for c, usual := range measures(edge.Baseline) {
				if usual != "" {
					cells[c] += " (" + usual + ")"
				}
			}
		}
		arrow := " → "
		if edge.Inferred {
			arrow = " ⇢ "
		}
		rows[i] = slices.Concat([]string{cmp.Or(edge.Caller, "(outside)") + arrow + edge.Callee}, cells, []string{strings.Join(edge.Changes, ", ")})
	}
	title := someOf(r.Returned, int64(r.Total), "call") + " between services, " + doc.Count(int64(r.Changed)) + " changed"
	if r.Accuracy == logs.Estimated {
		title += " (estimated)"
	}
	return r.document(title, func(d *doc.Doc) {
		if r.Baseline != nil {
			d.Line(doc.Faint, "In brackets: the baseline ("+string(r.Baseline.Origin)+")  "+rangeWords(r.Baseline.Range))
		}
		d.Table([]doc.Column{
			{Name: "Call"}, {Name: "Per second", Right: true}, {Name: "Failed", Right: true}, {Name: "p50", Right: true}, {Name: "p95", Right: true}, {Name: "Changed"},
		}, rows)
	})
}
