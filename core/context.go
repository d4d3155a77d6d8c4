package core

import (
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/trace"
)

// Context lists what else happened in a trace or around a moment.
var Context = op.New(op.About{
	Path: "context", Tool: "searchops_context", ReadsLogs: true, Timeout: callTimeout,
	Summary: "Follow a trace, or list the lines around a moment",
	Details: "Give traceId or timestamp. With spans, a trace is a waterfall beside a typical request. Its events come oldest first, four times lines (50 to 500) to a page.",
	Examples: []string{
		"searchops context --trace-id 7a795c17e0d94f6b --from 2h",
		"searchops context app.log --timestamp 2026-03-10T10:15:34.782Z --service cache --lines 10",
	},
}, listContext)

// ContextInput names a trace or a moment.
type ContextInput struct {
	query.Scope
	TraceID       string `json:"traceId,omitempty" max:"512" help:"Trace or request id"`
	Timestamp     string `json:"timestamp,omitempty" max:"64" help:"The moment; with traceId, a moment in the trace"`
	ID            string `json:"id,omitempty" max:"4096" help:"Id of the event at timestamp, when several share that time"`
	Lines         int    `json:"lines,omitempty" default:"20" min:"1" max:"200" help:"Events on each side of the moment"`
	WindowSeconds int    `json:"windowSeconds,omitempty" default:"300" min:"1" max:"3600" help:"How far to look on each side of the moment"`
	Rows          int    `json:"rows,omitempty" default:"30" min:"1" max:"10000" shrink:"true" help:"Rows of a waterfall"`
	Cursor        string `json:"cursor,omitempty" max:"8192" help:"nextCursor, for more events of a trace"`
	Detail
}

// ContextResult holds events, oldest first.
type ContextResult struct {
	TraceID   string    `json:"traceId,omitempty"`
	Timestamp time.Time `json:"timestamp,omitzero"`
	// AnchorID is the event at the moment, or else the first one after it.
	AnchorID string `json:"anchorId,omitempty"`
	// Total counts the events of the trace, or of the window around the moment.
	Total     int64 `json:"total"`
	Returned  int   `json:"returned"`
	Truncated bool  `json:"truncated"`
	// NextCursor is set when a trace has more events.
	NextCursor string `json:"nextCursor,omitempty" redact:"-"`
	// Services lists those of the spans and the events, in order of appearance.
	Services []string `json:"services"`
	// Waterfall is set on the first page of a trace that has spans, or lines with durations from several services.
	Waterfall *trace.Waterfall `json:"waterfall,omitempty"`
	// Events holds, beside a waterfall of spans, only the first few at warn or worse; NextCursor then lists all.
	Events []logs.Event `json:"events"`
	Reading

	// cursorAfter gives the cursor that goes on after so many of a trace's Events.
	cursorAfter func(kept int) string
}

func listContext(ctx context.Context, s *session.Session, in ContextInput) (*ContextResult, error) {
	if in.TraceID == "" && in.Timestamp == "" {
		return nil, fault.Invalid("context needs traceId (--trace-id) or timestamp").WithHint("Take either from an event that logs or investigate gave.")
	}
	page, err := resumeTrace(&in)
	if err != nil {
		return nil, err
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	result := &ContextResult{TraceID: in.TraceID, Services: []string{}, Events: []logs.Event{}}
	if result.Timestamp, err = t.clock.Time("timestamp", in.Timestamp); err != nil {
		return nil, err
	}
	if in.Timestamp != "" && (in.TraceID == "" || in.From+in.To == "") {
		if t.anyLevel.Range, err = windowAround(result.Timestamp, in, t.anyLevel.Range); err != nil {
			return nil, err
		}
	}
	if in.TraceID != "" {
		err = result.readTrace(ctx, t, in, page)
	} else {
		err = result.readAround(ctx, t, in)
	}
	if err != nil {
		return nil, err
	}
	result.Warn(in.trim(result.Events)...)
	result.Returned = len(result.Events)
	for _, event := range result.Events {
		result.addService(event.Service)
	}
	return result, nil
}

func (r *ContextResult) addService(name string) {
	if name != "" && len(r.Services) < maxPageEvents && !slices.Contains(r.Services, name) {
		r.Services = append(r.Services, name)
	}
}

// windowAround reaches to both sides of a moment, within the ends that the caller gave.
func windowAround(at time.Time, in ContextInput, scope logs.Range) (logs.Range, error) {
	reach := time.Duration(in.WindowSeconds) * time.Second
	r := logs.Range{From: at.Add(-reach), To: at.Add(reach)}
	if in.From != "" && scope.From.After(r.From) {
		r.From = scope.From
	}
	if in.To != "" && scope.To.Before(r.To) {
		r.To = scope.To
	}
	if !r.Contains(at) {
		return r, fault.Invalid("timestamp (%s) lies outside from and to", query.FormatTime(at)).WithHint("Leave out from and to; windowSeconds (--window-seconds) says how far to look.")
	}
	return r, nil
}

func (r *ContextResult) readAround(ctx context.Context, t *target, in ContextInput) error {
	window := t.anyLevel.Range
	side := func(part logs.Range, limit int, oldestFirst bool) (*logs.Page, error) {
		if !part.From.Before(part.To) {
			return &logs.Page{}, nil
		}
		return t.Search(ctx, logs.Search{Query: t.query().During(part), Limit: limit, OldestFirst: oldestFirst, WithFields: len(in.Fields) > 0})
	}
	earlier, err := side(logs.Range{From: window.From, To: r.Timestamp}, in.Lines, false)
	if err != nil {
		return err
	}
	later, err := side(logs.Range{From: r.Timestamp, To: window.To}, in.Lines+1, true)
	if err != nil {
		return err
	}
	isAnchor := func(event logs.Event) bool { return event.ID == in.ID }
	if in.ID != "" && len(later.Events) > 0 && !isAnchor(later.Events[0]) && later.NextCursor != "" {
		// The anchor stands somewhere among the events that share its time.
		if later, err = side(logs.Range{From: r.Timestamp, To: window.To}, maxPageEvents, true); err != nil {
			return err
		}
	}
	r.Total = earlier.Total + later.Total
	r.Reading = t.reading(ctx, later.Coverage, r.Total)
	r.cover(earlier.Coverage)

	slices.Reverse(earlier.Events)
	all := slices.Concat(earlier.Events, later.Events)
	anchor := slices.IndexFunc(all, isAnchor)
	if anchor < 0 {
		anchor = len(earlier.Events)
		if in.ID != "" {
			r.Warn(fault.Warn("event_not_found", "No event with that id is near the timestamp in this scope; the lines around the timestamp are shown."))
		}
	}
	if anchor < len(all) {
		r.AnchorID = all[anchor].ID
	}
	r.Events = append(r.Events, all[max(0, anchor-in.Lines):min(len(all), anchor+1+in.Lines)]...)
	r.Truncated = int64(len(r.Events)) < r.Total
	return nil
}

// Fit drops the events that lie farthest from the anchor, or from the start of a trace's page.
func (r *ContextResult) Fit(limit int) {
	if r.Waterfall != nil && !r.Waterfall.Inferred {
		return // its rows are what is large, and they are lowered by asking again
	}
	anchor := max(0, slices.IndexFunc(r.Events, func(event logs.Event) bool { return event.ID == r.AnchorID }))
	for all, reach := r.Events, len(r.Events); reach > 0 && !op.Fits(r, limit); {
		reach = reach * 3 / 4
		r.Events = all[max(0, anchor-reach):min(len(all), anchor+1+reach)]
		r.Returned, r.Truncated = len(r.Events), true
		hint := "lower maxChars to get more of them"
		if r.cursorAfter != nil {
			r.NextCursor, hint = r.cursorAfter(len(r.Events)), "pass nextCursor as cursor for the rest of the trace"
		}
		r.Warn(fault.Warn(op.ResultCut, "Events were left out so that the result fits a model's context; %s.", hint))
	}
}

// Document draws the waterfall, if any, and lists the events with the anchor marked.
func (r *ContextResult) Document() *doc.Doc {
	title := someOf(r.Returned, r.Total, "event")
	switch {
	case r.TraceID == "":
		title += " around " + doc.Time(r.Timestamp)
	case r.Waterfall != nil && !r.Waterfall.Inferred:
		title = doc.Counted(int64(r.Waterfall.Spans), "span") + " and " + doc.Counted(r.Total, "event") + " in trace " + r.TraceID
	default:
		title += " in trace " + r.TraceID
	}
	return r.document(title, func(d *doc.Doc) {
		if r.Waterfall != nil {
			drawWaterfall(d, r.Waterfall)
		}
		eventTable(d, r.Events, r.AnchorID)
		if r.NextCursor != "" {
			d.Line(doc.Faint, "For more of the trace's events, add:")
			d.Code("--cursor " + r.NextCursor)
		}
	})
}
