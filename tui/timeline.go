package tui

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// placeTimeline puts the timeline at the top of the body. Its rows are kept free
// while it loads, so that the panes do not jump when it comes.
func (p *page) placeTimeline(body *widget.Rect) {
	rows := 0
	switch {
	case len(p.timeline.Counts) == 0 && !p.histogram.running():
	case body.H >= tallBody:
		rows = body.H/7 + 1
	case body.H >= 18:
		rows = 3
	case body.H >= 12:
		rows = 2
	}
	p.timeline.Place(body.CutTop(rows).Inset(1, 0))
}

// loadTimeline counts the screen's events over the whole window, as the overview
// does, and not just from the first of them to the last.
func (p *page) loadTimeline(events int64, done func(step time.Duration)) {
	if p.timeline.Counts = nil; events == 0 {
		return
	}
	show := func(result *core.AggregateResult) {
		if buckets := result.Histogram; len(buckets) > 1 {
			step := buckets[1].Time.Sub(buckets[0].Time)
			p.timeline.Counts, p.timeline.From, p.timeline.To = bucketCounts(result), buckets[0].Time, buckets[len(buckets)-1].Time.Add(step)
			done(step)
		}
	}
	open, window := core.AggregateInput{Scope: p.events(), Interval: core.AutoInterval}, p.scope.window
	if !window.Bounded() {
		run(p.app, &p.histogram, core.Aggregate, open, show)
		return
	}
	input := open
	input.SetRange(window)
	input.Interval = core.FormatSpan(logs.StepFor(window))
	run(p.app, &p.histogram, core.Aggregate, input, func(result *core.AggregateResult) {
		if result.Total >= events || open.To != "" {
			show(result)
			return
		}
		// The others have no time, or were written after the window was read.
		open.From = input.From
		run(p.app, &p.histogram, core.Aggregate, open, func(later *core.AggregateResult) {
			if p.answer.outgrown = later.Total > result.Total; p.answer.outgrown {
				result = later
			}
			show(result)
		})
	})
}

func bucketCounts(result *core.AggregateResult) []int64 {
	counts := make([]int64, len(result.Histogram))
	for i, bucket := range result.Histogram {
		counts[i] = bucket.Count
	}
	return counts
}

// legend names a timeline's part and its whole, and gives its scale.
func legend(t *widget.Timeline, step time.Duration, accuracy logs.Accuracy, part, whole string) line {
	if len(t.Counts) == 0 {
		return nil
	}
	key := func(ink widget.Style, name string) line {
		if name == "" {
			return nil
		}
		return line{ink.Of("■ "), muted(name)}
	}
	peak := line{muted("peak " + countText(slices.Max(t.Counts), accuracy) + " in " + core.FormatSpan(step))}
	return widget.Join(widget.Gap(3), key(t.Ink, part), key(widget.Border, whole), peak)
}
