package core

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/trace"
)

const (
	maxTraceSpans = 100_000
	// maxProblemEvents is the number of events that are given whole beside a waterfall, which shows their first words.
	maxProblemEvents = 2
	maxRowChars      = 160
	// typicalReach is how far to each side of a request a typical one is looked for.
	typicalReach = 15 * time.Minute
)

// tracePage is where a cursor stands in a trace's events: so many past a position of the provider.
// A page that was cut to fit a budget ends where the provider has no position.
type tracePage struct {
	position string
	skip     int
}

// searchOfTrace is the search whose cursors those of a trace are.
func searchOfTrace(in ContextInput) LogsInput {
	return LogsInput{Scope: in.Scope, Order: "trace " + in.TraceID, Cursor: in.Cursor}
}

func (p tracePage) cursor(in ContextInput, window logs.Range) string {
	return cursorAt(searchOfTrace(in), window, strconv.Itoa(p.skip)+"."+p.position)
}

// resumeTrace gives the input its cursor's window.
func resumeTrace(in *ContextInput) (tracePage, error) {
	search := searchOfTrace(*in)
	text, err := resume(&search)
	skipped, position, _ := strings.Cut(text, ".")
	skip, _ := strconv.Atoi(skipped)
	in.Scope = search.Scope
	return tracePage{position, min(max(skip, 0), maxPageEvents)}, err
}

// traceReading is what a source holds of one trace.
type traceReading struct {
	lines *logs.Page
	spans *logs.SpanPage
}

func (r *ContextResult) readTrace(ctx context.Context, t *target, in ContextInput, at tracePage) error {
	found, err := findTrace(ctx, t, in, at)
	if err == nil && found.lines.Total+found.spans.Total == 0 && t.Traits().NeedsRange && in.From+in.To+in.Timestamp == "" {
		t.anyLevel.Range.From = t.anyLevel.Range.To.Add(-query.MaxWindow)
		found, err = findTrace(ctx, t, in, at)
	}
	if err != nil {
		return err
	}
	events, spans := found.lines.Events[min(at.skip, len(found.lines.Events)):], found.spans.Spans
	if len(spans) > 0 {
		// That a source holds only spans is no news beside a waterfall.
		found.lines.Warnings = slices.DeleteFunc(found.lines.Warnings, func(w fault.Warning) bool { return w.Code == "only_spans" })
	}
	r.Total = found.lines.Total
	r.Reading = t.narrowed(logs.Text{Phrase: in.TraceID}).reading(ctx, found.lines.Coverage, found.lines.Total+found.spans.Total)
	if r.cover(found.spans.Coverage); r.Total == 0 && len(spans) == 0 {
		r.Warn(fault.Warn("trace_not_found", "No event or span in this scope has the trace id, and no message names it."))
	}
	if in.Cursor == "" {
		r.draw(ctx, t, in, found)
	}
	if len(spans) == 0 {
		r.Events = append(r.Events, events...)
		r.cursorAfter = func(kept int) string { return tracePage{at.position, at.skip + kept}.cursor(in, t.anyLevel.Range) }
		if r.Truncated = found.lines.NextCursor != ""; r.Truncated {
			r.NextCursor = tracePage{position: found.lines.NextCursor}.cursor(in, t.anyLevel.Range)
		}
		return nil
	}
	for _, event := range events {
		if event.Level.Rank() >= logs.Warn.Rank() && len(r.Events) < maxProblemEvents {
			r.Events = append(r.Events, event)
		}
	}
	if r.Truncated = int64(len(r.Events)) < r.Total; r.Truncated {
		r.NextCursor = tracePage{}.cursor(in, t.anyLevel.Range)
	}
	return nil
}

// findTrace reads a page of a trace's events and, unless it goes on from a cursor, its spans.
func findTrace(ctx context.Context, t *target, in ContextInput, at tracePage) (found traceReading, err error) {
	found.spans = &logs.SpanPage{}
	if reader, has := t.Provider.(logs.SpanReader); has && in.Cursor == "" {
		search := logs.SpanSearch{Index: t.anyLevel.Index, Range: t.anyLevel.Range, TraceIDs: []string{strings.ToLower(in.TraceID)}, Limit: maxTraceSpans}
		if found.spans, err = reader.Spans(ctx, search); err != nil {
			return found, err
		}
	}
	request := logs.Search{
		Query: t.query().With(logs.Equals{Field: string(logs.RoleTraceID), Value: in.TraceID}), OldestFirst: true, Cursor: at.position,
		Limit: min(max(in.Lines*traceLinesFactor, minTraceEvents, at.skip+1), maxPageEvents), WithFields: len(in.Fields) > 0,
	}
	if found.spans.Total > 0 {
		request.Limit = maxPageEvents
	}
	if found.lines, err = t.Search(ctx, request); err != nil || found.lines.Total > 0 {
		return found, err
	}
	// Logs without a trace field name their requests in the text.
	request.Query = t.query().With(logs.Text{Phrase: in.TraceID})
	found.lines, err = t.Search(ctx, request)
	return found, err
}

// draw makes the waterfall, where the trace allows one.
func (r *ContextResult) draw(ctx context.Context, t *target, in ContextInput, found traceReading) {
	spans, events := found.spans.Spans, found.lines.Events
	if len(spans) == 0 && found.lines.NextCursor != "" {
		return // the outermost service logs last, so a part of the lines would give a wrong tree
	}
	var others []logs.Request
	if len(spans) > 0 {
		start := time.Unix(0, spans[0].Start).UTC()
		near := logs.Range{From: start.Add(-typicalReach), To: start.Add(typicalReach)}
		census, err := t.Census(ctx, logs.CensusRequest{Query: logs.Query{Index: t.anyLevel.Index, Range: near}, Level: logs.Fatal, Sample: true})
		if err != nil {
			r.Warn(fault.Warn("no_typical_request", "No typical request could be read to compare with: %s", fault.From(err).Message))
		} else {
			others = census.Sample.Requests
		}
	}
	if r.Waterfall = trace.Draw(spans, events, others, in.Rows); r.Waterfall == nil {
		return
	}
	seen := map[string]bool{}
	for i := range spans {
		if !seen[spans[i].Service] {
			seen[spans[i].Service] = true
			r.addService(shorten(spans[i].Service, maxValueChars))
		}
	}
	trimWaterfall(r.Waterfall, in.Detail)
	if hidden := r.Waterfall.HiddenRows; hidden > 0 {
		r.Warn(fault.Warn("rows_hidden", "%s of least weight left out; raise rows (--rows) to see them.", doc.Counted(int64(hidden), "row")))
	}
	if int64(len(spans)) < found.spans.Total || len(spans) > 0 && int64(len(events)) < found.lines.Total {
		r.cover(logs.Coverage{Partial: true, Warnings: []fault.Warning{fault.Warn("trace_cut",
			"The waterfall is drawn from the first %s and the first %s.",
			someOf(len(spans), found.spans.Total, "span"), someOf(len(events), found.lines.Total, "event"))}})
	}
}

func trimWaterfall(w *trace.Waterfall, detail Detail) {
	w.Route = shorten(w.Route, maxRowChars)
	if w.Typical != nil {
		w.Typical.TraceID = shorten(w.Typical.TraceID, maxValueChars)
		for i, name := range w.Typical.Missing {
			w.Typical.Missing[i] = shorten(name, maxRowChars)
		}
	}
	for i := range w.Rows {
		row := &w.Rows[i]
		for _, text := range []*string{&row.Service, &row.Name, &row.Peer, &row.Error, &row.Line} {
			*text = shorten(*text, min(detail.MaxChars, maxRowChars))
		}
		if row.Event != nil {
			event := []logs.Event{*row.Event}
			detail.trim(event)
			row.Event = &event[0]
		}
	}
}

// drawWaterfall writes a waterfall as a table.
func drawWaterfall(d *doc.Doc, w *trace.Waterfall) {
	took := cmp.Or(w.Route, "The request") + " took " + doc.Millis(w.Ms)
	if w.Failed {
		took += " and failed"
	}
	if w.Typical != nil {
		took += "; a typical one takes " + doc.Millis(w.Typical.Ms) + " (trace " + w.Typical.TraceID + ")"
	}
	d.Line(doc.Strong, took+".")
	if w.Typical != nil && len(w.Typical.Missing) > 0 {
		d.Line(doc.Alert, "The typical one also calls "+strings.Join(w.Typical.Missing, ", ")+".")
	}
	if w.Inferred {
		d.Line(doc.Faint, "There are no spans; the tree is guessed from the durations in the lines.")
	}
	if w.WholeSeconds {
		d.Line(doc.Faint, "Some times are whole seconds, so the order of the rows is not known, and one may have been called by another beside it.")
	}
	millis := func(ms float64) string {
		if ms == 0 {
			return ""
		}
		return doc.Millis(ms)
	}
	rows := make([][]string, len(w.Rows))
	for i, row := range w.Rows {
		mark := string(row.Level)
		if row.Failed {
			mark = "failed"
		} else if row.Critical {
			mark = "*"
		}
		at := "+" + doc.Millis(row.AtMs)
		if row.AtMs < 0 {
			at = "-" + doc.Millis(-row.AtMs)
		}
		rows[i] = []string{mark, at, millis(row.Ms), millis(row.UsualMs), millis(row.OwnMs), millis(row.GapMs), rowText(row)}
	}
	d.Table([]doc.Column{
		{Tones: map[string]doc.Tone{"failed": doc.Bad, string(logs.Warn): doc.Alert, string(logs.Error): doc.Bad, string(logs.Fatal): doc.Bad}},
		{Name: "At", Right: true}, {Name: "Took", Right: true}, {Name: "Usual", Right: true}, {Name: "Own", Right: true}, {Name: "Gap", Right: true},
		{Name: "Span or line (* is on the critical path)"},
	}, rows)
}

func rowText(row trace.Row) string {
	const maxIndent = 20
	parts := []string{row.Service, row.Name, row.Line}
	note := func(set bool, text string) {
		if set {
			parts = append(parts, text)
		}
	}
	note(row.Peer != "", "→ "+row.Peer)
	note(row.Count > 0, "×"+strconv.Itoa(row.Count))
	note(row.TotalMs > 0, "("+doc.Millis(row.TotalMs)+" in all)")
	note(row.UsualCount > 0, "(usually ×"+strconv.Itoa(row.UsualCount)+")")
	note(row.New, "(not in the typical request)")
	note(row.Async, "(not waited for)")
	note(row.Orphan, "(parent missing)")
	note(row.SkewMs != 0, "(clock off by "+doc.Millis(max(row.SkewMs, -row.SkewMs))+")")
	note(row.Status != 0, strconv.Itoa(row.Status))
	note(row.Error != strconv.Itoa(row.Status), row.Error)
	return strings.Repeat("· ", min(row.Depth, maxIndent)) + strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " ")
}
