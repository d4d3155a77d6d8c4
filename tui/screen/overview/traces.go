package overview

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// traceRow is a row of the Traces pane: a trace that was followed, one of its
// events, or an id alone.
type traceRow struct {
	id       string
	followed *investigate.Correlation
	event    *logs.Event
	// own is set when the selected lead or pattern is in the trace.
	own bool
}

func (r traceRow) subject() screen.Subject {
	ref := screen.TraceRef{ID: r.id}
	if r.followed != nil && len(r.followed.Sample) > 0 {
		ref.At, ref.Sample, ref.Events = r.followed.Sample[0].Time, r.followed.Sample, r.followed.Events
	}
	if r.event != nil {
		s := screen.EventSubject(*r.event)
		s.Trace = ref
		return s
	}
	return screen.Subject{Kind: "trace", Text: r.id, Trace: ref}
}

// follow points the other panes at the selected lead or pattern.
func (o *Screen) follow() {
	if focused := o.Focused(); focused == &o.leads || focused == &o.patterns {
		o.onLeads = focused == &o.leads
	}
	f, _ := widget.Chosen(&o.patterns, o.findings)
	id := f.id()
	switch l := o.lead(); {
	case l != nil:
		id = leadID(l)
		o.listTraces(l.PatternIDs, l.TraceIDs)
		if at := slices.IndexFunc(o.findings, func(f finding) bool { return f.belongsTo(l) }); at >= 0 && id != o.following {
			o.patterns.Cursor = at
		}
	case f.evidence != nil:
		o.listTraces([]string{f.evidence.ID}, f.evidence.TraceIDs)
	case f.quiet != nil:
		o.listTraces([]string{f.quiet.ID}, nil)
	default:
		o.listTraces(nil, nil)
	}
	if id != o.following {
		o.following = id
		o.traces.Rewind()
		o.detail.Rewind()
	}
}

// listTraces lists the selection's own traces and then those of the others, so
// that the first screen always says which requests were hit.
func (o *Screen) listTraces(patternIDs, ids []string) {
	o.traceRows = nil
	add := func(c *investigate.Correlation, own bool) {
		o.traceRows = append(o.traceRows, traceRow{id: c.TraceID, followed: c, own: own})
		for i := range c.Sample {
			o.traceRows = append(o.traceRows, traceRow{id: c.TraceID, followed: c, event: &c.Sample[i], own: own})
		}
	}
	all := o.evidence.Correlations
	for i, c := range all {
		if slices.Contains(patternIDs, c.PatternID) || slices.Contains(ids, c.TraceID) {
			add(&all[i], true)
		}
	}
	for _, id := range ids {
		if !slices.ContainsFunc(all, func(c investigate.Correlation) bool { return c.TraceID == id }) {
			o.traceRows = append(o.traceRows, traceRow{id: id, own: true})
		}
	}
	o.traces.Note = nil
	if len(o.traceRows) == 0 && len(all) > 0 {
		o.traces.Note = line{show.Muted("of other patterns")}
	}
	for i, c := range all {
		if !slices.ContainsFunc(o.traceRows, func(row traceRow) bool { return row.id == c.TraceID }) {
			add(&all[i], false)
		}
	}
}

func (o *Screen) fillTraces(cells int) {
	columns := widget.Columns{
		{Width: 7, Right: true},
		{Width: widget.When(cells >= 60, 5)},
		{Width: widget.Widest(o.traceRows, cells/3, func(r traceRow) string {
			if r.event == nil {
				return ""
			}
			return r.event.Service
		})},
		{Width: widget.Rest},
	}
	o.traces.Count, o.traces.Blank = len(o.traceRows), o.awaited("These events carry no trace or request id")
	if len(o.findings)+len(o.evidence.Leads) == 0 {
		o.traces.Blank = nil
	}
	o.traces.Row = func(i int) line {
		switch row := o.traceRows[i]; {
		case row.event != nil:
			e := row.event
			return columns.Row(line{show.Muted(show.Offset(row.followed.Sample[0].Time, e.Time))}, line{show.Level(e.Level)}, line{o.UI.Inks.Name(e.Service)}, flagged(e, cells < 60))
		case row.followed != nil:
			return o.traceHeading(row, cells)
		default:
			return line{widget.Accent.Of("◇ "), show.Styled(widget.Accent, row.id)}
		}
	}
}

func (o *Screen) traceHeading(row traceRow, cells int) line {
	c, ink := row.followed, widget.Accent|widget.Bold
	if !row.own {
		ink = widget.Muted
	}
	id := line{ink.Of("◆ "), show.Styled(ink, show.Brief(c.TraceID, max(9, min(cells-62, 36))))}
	size := line{show.Muted(doc.Counted(int64(c.Events), "event") + "  " + doc.Duration(time.Duration(c.DurationMs)*time.Millisecond))}
	if cells < 60 {
		return widget.Join(widget.Gap(1), id, o.UI.Inks.List(c.Services, " → "), size)
	}
	return widget.Join(widget.Gap(2), id, size, o.UI.Inks.List(c.Services, " → "))
}

// flagged is a message in its level's colour, with a sign where no column names the level.
func flagged(e *logs.Event, signed bool) line {
	if e.Level.Rank() < logs.Warn.Rank() {
		return line{show.Plain(show.RowText(show.Message(e)))}
	}
	text := line{show.Styled(show.LevelStyle(e.Level), show.RowText(show.Message(e)))}
	if signed {
		return append(line{show.LevelSign(e.Level), widget.Gap(1)}, text...)
	}
	return text
}
