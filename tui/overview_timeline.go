package tui

import (
	"time"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/widget"
)

// fillTimeline draws all matches with the selected pattern's share in colour.
// Lines that went quiet are not among the matches, and get the timeline to themselves.
func (o *overview) fillTimeline() {
	source, t := &o.evidence.Summary.Timeline, &o.timeline
	step, wide := source.Step(), time.Duration(source.HistogramStepMs)*time.Millisecond
	t.Counts, t.Part, t.Mark = source.Counts, nil, time.Time{}
	part, whole := "", "all matches"
	switch f, _ := chosen(&o.patterns, o.findings); {
	case f.evidence != nil:
		t.Part, t.Ink, part = spread(f.evidence, source), f.ink()&^widget.Bold, "this pattern"
	case f.quiet != nil && len(f.quiet.Histogram) > 0:
		t.Counts, t.Part, t.Ink, step = f.quiet.Histogram, f.quiet.Histogram, widget.Quiet, wide
		part, whole = "the lines that went quiet", ""
	}
	t.Legend = legend(t, step, part, whole)
	t.From, t.To = source.Start, source.Start.Add(step*time.Duration(len(t.Counts)))
	if onset := o.evidence.Summary.Onset; onset != nil {
		t.Mark, t.Label = *onset, "onset "+clock(*onset, clockLayout(o.scope.window))
		if onset.Before(t.From) {
			t.Label += ", before this window"
		}
	}
}

// spread divides a pattern's coarse histogram among the timeline's buckets in
// which it can have events, in proportion to their totals.
func spread(e *investigate.Evidence, timeline *investigate.Timeline) []int64 {
	if timeline.Step() <= 0 || timeline.HistogramStepMs < timeline.StepMs {
		return nil
	}
	per := int(timeline.HistogramStepMs / timeline.StepMs)
	first, last := int(e.FirstSeen.Sub(timeline.Start)/timeline.Step()), int(e.LastSeen.Sub(timeline.Start)/timeline.Step())
	part := make([]int64, len(timeline.Counts))
	for b, count := range e.Histogram {
		from, to := max(b*per, first, 0), min((b+1)*per, last+1, len(part))
		var total int64
		for i := from; i < to; i++ {
			total += timeline.Counts[i]
		}
		for i := from; i < to && total > 0; i++ {
			part[i] = (timeline.Counts[i]*count + total - 1) / total
		}
	}
	return part
}
