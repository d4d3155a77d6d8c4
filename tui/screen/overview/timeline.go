package overview

import (
	"cmp"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/doc/glyph"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// fillTimeline draws the selected lead's own measure, or the selected pattern, with
// the onset and the restarts and releases.
func (o *Screen) fillTimeline() {
	t, l := &o.Timeline, o.lead()
	t.Mark, t.End, t.WholeWarns = time.Time{}, time.Time{}, false
	if l != nil && l.Chart != nil && len(l.Chart.Lines) > 0 {
		o.chartLead(l)
	} else {
		o.chartPattern()
	}
	if onset := o.evidence.Summary.Onset; onset != nil {
		t.Mark, t.Label = *onset, "onset "+o.Time(*onset)
	}
	if l != nil && l != &o.evidence.Leads[0] {
		t.Mark, t.Label = l.Since, "since "+o.Time(l.Since)
	}
	if t.Mark.Before(t.From) {
		t.Label += ", before this window"
	}
	if l != nil && l.Until != nil {
		t.End, t.EndLabel = *l.Until, "over "+o.Time(*l.Until)
	}
	o.flagMarks()
}

// chartLead draws a lead's lowest measure in front of its highest: p50 in front of p95.
func (o *Screen) chartLead(l *investigate.Lead) {
	t, step := &o.Timeline, time.Duration(l.Chart.StepMs)*time.Millisecond
	bySum := func(a, b investigate.ChartLine) int { return cmp.Compare(sum(a.Values), sum(b.Values)) }
	lines := slices.SortedStableFunc(slices.Values(l.Chart.Lines), bySum)
	low, high := lines[0], lines[len(lines)-1]
	t.Whole, t.Part, t.Ink = high.Values, low.Values, kindInk(l.Kind)
	t.From, t.To = l.Chart.Start, l.Chart.Start.Add(step*time.Duration(len(t.Whole)))
	peak := func(value float64) string { return measure(value, l.Chart.Unit) }
	if l.Chart.Unit == investigate.UnitEvents {
		peak = screen.EventsIn(step, l.Accuracy)
	}
	switch {
	case len(lines) == 1:
		low.Name, high.Name = low.Name+" of this lead", ""
	case l.Chart.Unit == investigate.UnitMs:
		// When few requests are slow, only the higher percentile moves, so it must not be faint.
		t.Ink, t.WholeWarns = widget.Accent, true
	}
	t.Legend = screen.Legend(t, low.Name, high.Name, peak)
}

func sum(values []float64) (total float64) {
	for _, value := range values {
		total += value
	}
	return total
}

// chartPattern draws all matches with the selected pattern's share in colour.
// Lines that went quiet are not among the matches, and get the timeline to themselves.
func (o *Screen) chartPattern() {
	source, t := &o.evidence.Summary.Timeline, &o.Timeline
	t.Whole, t.Part = glyph.Resample(source.Counts, len(source.Counts)), nil
	part, whole, accuracy := "", "all matches", logs.Exact
	switch f, _ := widget.Chosen(&o.patterns, o.findings); {
	case o.lead() != nil && !f.belongsTo(o.lead()):
	case f.evidence != nil:
		t.Part, t.Ink, part = spread(f.evidence, source), f.ink()&^widget.Bold, "this pattern"
	case f.quiet != nil && len(f.quiet.Histogram) > 0:
		t.Whole, t.Ink = spreadQuiet(f.quiet, source), widget.Quiet
		t.Part, part, whole, accuracy = t.Whole, "the lines that went quiet", "", logs.Estimated
	}
	t.Legend = screen.Legend(t, part, whole, screen.EventsIn(source.Step(), accuracy))
	t.From, t.To = source.Start, source.Start.Add(source.Step()*time.Duration(len(t.Whole)))
}

// flagMarks puts a sign on the timeline for each restart and release, and names the signs.
func (o *Screen) flagMarks() {
	t := &o.Timeline
	t.Flags = nil
	for _, kind := range []struct {
		investigate.MarkKind
		sign string
	}{{investigate.MarkRestart, "↻"}, {investigate.MarkRelease, "Δ"}} {
		sign, before := (widget.Slot | widget.Bold).Of(kind.sign), len(t.Flags)
		for _, m := range o.evidence.Marks {
			if m.Kind == kind.MarkKind {
				t.Flags = append(t.Flags, widget.Flag{At: m.At, Sign: sign})
			}
		}
		if n := len(t.Flags) - before; n > 0 {
			t.Legend = widget.Join(widget.Gap(3), t.Legend, line{sign, show.Muted(" " + doc.Counted(int64(n), string(kind.MarkKind)))})
		}
	}
}

// spread divides a pattern's coarse histogram among the timeline's buckets in
// which it can have events, in proportion to their totals.
func spread(e *investigate.Evidence, timeline *investigate.Timeline) []float64 {
	if timeline.Step() <= 0 || timeline.HistogramStepMs < timeline.StepMs {
		return nil
	}
	per := int(timeline.HistogramStepMs / timeline.StepMs)
	first, last := int(e.FirstSeen.Sub(timeline.Start)/timeline.Step()), int(e.LastSeen.Sub(timeline.Start)/timeline.Step())
	part := make([]float64, len(timeline.Counts))
	for b, count := range e.Histogram {
		from, to := max(b*per, first, 0), min((b+1)*per, last+1, len(part))
		var total int64
		for i := from; i < to; i++ {
			total += timeline.Counts[i]
		}
		for i := from; i < to && total > 0; i++ {
			part[i] = float64(timeline.Counts[i]) * float64(count) / float64(total)
		}
	}
	return part
}

// spreadQuiet divides the coarse histogram of what went quiet evenly among the
// timeline's buckets, but for those in which it is known to have been silent.
func spreadQuiet(q *investigate.Quiet, timeline *investigate.Timeline) []float64 {
	step := timeline.Step()
	if step <= 0 || timeline.HistogramStepMs < timeline.StepMs {
		return nil
	}
	per := int(timeline.HistogramStepMs / timeline.StepMs)
	counts := make([]float64, len(timeline.Counts))
	for b, count := range q.Histogram {
		var heard []int
		for i := b * per; i < min((b+1)*per, len(counts)); i++ {
			if start := timeline.Start.Add(step * time.Duration(i)); q.Count > 0 || start.Before(q.Since) || start.Add(step).After(q.Until) {
				heard = append(heard, i)
			}
		}
		for _, i := range heard {
			counts[i] = float64(count) / float64(len(heard))
		}
	}
	return counts
}
