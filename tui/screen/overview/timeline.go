package overview

import (
	"time"

	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// fillTimeline draws all matches with the selected pattern's share in colour.
// Lines that went quiet are not among the matches, and get the timeline to themselves.
func (o *Screen) fillTimeline() {
	source, t := &o.evidence.Summary.Timeline, &o.Timeline
	step := source.Step()
	t.Counts, t.Part, t.Mark = source.Counts, nil, time.Time{}
	part, whole, accuracy := "", "all matches", logs.Exact
	switch f, _ := widget.Chosen(&o.Patterns, o.findings); {
	case f.evidence != nil:
		t.Part, t.Ink, part = spread(f.evidence, source), f.ink()&^widget.Bold, "this pattern"
	case f.quiet != nil && len(f.quiet.Histogram) > 0:
		t.Counts, t.Ink = spreadQuiet(f.quiet, source), widget.Quiet
		t.Part, part, whole, accuracy = t.Counts, "the lines that went quiet", "", logs.Estimated
	}
	t.Legend = screen.Legend(t, step, accuracy, part, whole)
	t.From, t.To = source.Start, source.Start.Add(step*time.Duration(len(t.Counts)))
	if onset := o.evidence.Summary.Onset; onset != nil {
		t.Mark, t.Label = *onset, "onset "+show.Clock(*onset, show.ClockLayout(o.Scope.Window))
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

// spreadQuiet divides the coarse histogram of what went quiet evenly among the
// timeline's buckets, but for those in which it is known to have been silent.
func spreadQuiet(q *investigate.Quiet, timeline *investigate.Timeline) []int64 {
	step := timeline.Step()
	if step <= 0 || timeline.HistogramStepMs < timeline.StepMs {
		return nil
	}
	per := int(timeline.HistogramStepMs / timeline.StepMs)
	counts := make([]int64, len(timeline.Counts))
	for b, count := range q.Histogram {
		var heard []int
		for i := b * per; i < min((b+1)*per, len(counts)); i++ {
			if start := timeline.Start.Add(step * time.Duration(i)); q.Count > 0 || start.Before(q.Since) || start.Add(step).After(q.Until) {
				heard = append(heard, i)
			}
		}
		for _, i := range heard {
			counts[i] = (count + int64(len(heard)) - 1) / int64(len(heard))
		}
	}
	return counts
}
