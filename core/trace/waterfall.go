package trace

import (
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Waterfall is a request laid out for reading: its spans as an indented list, with
// its log lines in place. Times are in milliseconds, and AtMs counts from Start.
type Waterfall struct {
	Route string    `json:"route"`
	Start time.Time `json:"start"`
	// Ms is the duration of the root, and SpanMs reaches to the end of the last span, waited for or not.
	Ms     float64 `json:"ms"`
	SpanMs float64 `json:"-"`
	Failed bool    `json:"failed,omitempty"`
	// Inferred is set when there are no spans, and the rows were guessed from the durations in lines.
	Inferred bool `json:"inferred,omitempty"`
	// WholeSeconds is set when some of those lines tell only the second. A row then lies within the one above
	// it, but may have been called by a sibling, and its start and own time are not known.
	WholeSeconds bool `json:"wholeSeconds,omitempty"`
	Spans        int  `json:"spans"`
	// HiddenRows counts the rows that a larger limit would add.
	HiddenRows int `json:"hiddenRows,omitempty"`
	// Typical is nil when no other request of the route was found.
	Typical *Typical `json:"typical,omitempty"`
	Rows    []Row    `json:"rows"`
}

// Row is a span, or else a log line. A call and the span that answered it share one row.
type Row struct {
	Depth   int    `json:"depth"`
	Service string `json:"service,omitempty"`
	// Name is the operation of a span.
	Name string `json:"name,omitempty"`
	// Peer is what a call went to, if that left no span.
	Peer string  `json:"peer,omitempty"`
	AtMs float64 `json:"atMs"`
	Ms   float64 `json:"ms,omitempty"`
	// OwnMs is the part of Ms spent in no child, and GapMs the part between the caller and the callee.
	OwnMs float64 `json:"ownMs,omitempty"`
	GapMs float64 `json:"gapMs,omitempty"`
	// UsualMs is Ms in the typical request, and New is set if that has no such row.
	UsualMs float64 `json:"usualMs,omitempty"`
	New     bool    `json:"new,omitempty"`
	// Count is set where siblings that are alike were folded. The row is then the
	// longest span or the first line of them, and TotalMs adds up all their durations.
	Count   int     `json:"count,omitempty"`
	TotalMs float64 `json:"totalMs,omitempty"`
	// UsualCount is set where the typical request has another number of them.
	UsualCount int `json:"usualCount,omitempty"`
	// Critical is set on the critical path: the request would have ended sooner had this row.
	Critical bool   `json:"critical,omitempty"`
	Failed   bool   `json:"failed,omitempty"`
	Status   int    `json:"status,omitempty"`
	Error    string `json:"error,omitempty"`
	Async    bool   `json:"async,omitempty"`
	// Orphan is set when the span's parent is missing.
	Orphan bool `json:"orphan,omitempty"`
	// SkewMs is how far the span and its descendants were moved to fit into the call.
	SkewMs float64 `json:"skewMs,omitempty"`

	Level logs.Level `json:"level,omitempty"`
	// Line is the message of a log line, with its cause.
	Line string `json:"line,omitempty"`

	// Event is set on a line, and Span on a span, for a front end that shows more of them.
	Event *logs.Event `json:"-"`
	Span  *logs.Span  `json:"-"`
}

// Draw lays a request out in at most limit rows. Failures and the lines at warn or
// worse are kept first, then the rows that account for most time. Other requests,
// if any, are searched for a typical one. It gives nil when there is nothing to draw.
func Draw(spans []logs.Span, events []logs.Event, others []logs.Request, limit int) *Waterfall {
	lines, inferred := linesOf(events), len(spans) == 0
	coarse := CoarseIn(logs.Request{Lines: lines})
	if inferred {
		all := inferVisits(lines, coarse)
		if len(all) < 2 || !slices.ContainsFunc(all, func(v visit) bool { return v.timed }) {
			return nil
		}
		all.coverChildren()
		spans, lines, events = all.spans(), nil, nil
	}
	t := Build(logs.Request{Spans: spans, Lines: lines})
	root := &t.Nodes[t.Root()]
	start, end := root.From(), root.To()
	for i := range t.Nodes {
		start, end = min(start, t.Nodes[i].From()), max(end, t.Nodes[i].To())
	}
	w := &Waterfall{
		Route: t.Route(), Start: time.Unix(0, start).UTC(), Ms: Millis(root.Duration), SpanMs: Millis(time.Duration(end - start)),
		Failed: Failing(root.Span), Inferred: inferred, WholeSeconds: inferred && coarse.Any(), Spans: len(t.Nodes),
	}
	rows := fold(t, events, start)
	if typical, among := findTypical(t, others); typical != nil {
		w.Typical = compare(rows, typical, among)
	}
	w.Rows = choose(rows, limit)
	for i := range w.Rows {
		if inferred {
			w.Rows[i].SkewMs = 0 // a rounded time is no wrong clock
		}
	}
	w.HiddenRows = len(rows) - len(w.Rows)
	return w
}

func linesOf(events []logs.Event) []logs.Line {
	lines := make([]logs.Line, len(events))
	for i := range events {
		e := &events[i]
		lines[i] = logs.Line{Duration: logs.NoDuration, Level: e.Level, Service: e.Service, Instance: e.Instance, Route: e.Route, TraceID: e.TraceID, SpanID: e.SpanID, Status: e.Status}
		if !e.Time.IsZero() {
			lines[i].Time = e.Time.UnixNano()
			if e.DurationMs != nil {
				lines[i].Duration = time.Duration(*e.DurationMs * float64(time.Millisecond))
			}
		}
	}
	return lines
}

// Millis gives a duration in milliseconds, to three digits or to a whole number, but no finer than 10 µs.
func Millis(d time.Duration) float64 {
	ms, scale := float64(d)/float64(time.Millisecond), 1.0
	for scale < 100 && math.Abs(ms)*scale < 100 {
		scale *= 10
	}
	return math.Round(ms*scale) / scale
}
