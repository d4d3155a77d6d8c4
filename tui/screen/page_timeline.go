package screen

import (
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// PlaceTimeline puts the timeline at the top of the body. Its rows are kept free
// while it loads, so that the panes do not jump when it comes.
func (p *Page) PlaceTimeline(body *widget.Rect) {
	rows := 0
	switch {
	case len(p.Timeline.Whole) == 0 && !p.Histogram.Running():
	case body.H >= TallBody:
		rows = body.H/7 + 1
	case body.H >= 21:
		rows = 4
	case body.H >= 18:
		rows = 3
	case body.H >= 12:
		rows = 2
	}
	p.Timeline.Zone = p.UI.Clock.Zone
	p.Timeline.Place(body.CutTop(rows).Inset(1, 0))
}

// LoadTimeline charts the screen's events over the whole window, as the overview does,
// and not just from the first of them to the last. measure names the statistic, if any.
func (p *Page) LoadTimeline(events int64, measure core.AggregateInput, done func(step time.Duration)) {
	if p.Timeline.Whole = nil; events == 0 {
		return
	}
	show := func(result *core.AggregateResult) {
		if buckets := result.Histogram; len(buckets) > 1 {
			step := buckets[1].Time.Sub(buckets[0].Time)
			p.Timeline.Whole, p.Timeline.From, p.Timeline.To = Plotted(result), buckets[0].Time, buckets[len(buckets)-1].Time.Add(step)
			done(step)
		}
	}
	open, window := measure, p.Scope.Window
	open.Scope, open.Interval = p.Events(), core.AutoInterval
	if !window.Bounded() {
		Run(p.UI, &p.Histogram, core.Aggregate, open, show)
		return
	}
	input := open
	input.SetRange(window)
	input.Interval = query.FormatDuration(logs.StepFor(window))
	Run(p.UI, &p.Histogram, core.Aggregate, input, func(result *core.AggregateResult) {
		if result.Total >= events || open.To != "" {
			show(result)
			return
		}
		// The others have no time, or were written after the window was read.
		open.From = input.From
		Run(p.UI, &p.Histogram, core.Aggregate, open, func(later *core.AggregateResult) {
			if p.Answer.Outgrown = later.Total > result.Total; p.Answer.Outgrown {
				result = later
			}
			show(result)
		})
	})
}

// Plotted gives an aggregate's statistic over time, or its counts if it has none.
func Plotted(result *core.AggregateResult) []float64 {
	values := make([]float64, len(result.Histogram))
	for i, bucket := range result.Histogram {
		values[i] = result.Plotted(bucket.Count, bucket.Value)
	}
	return values
}

// Legend names a timeline's part and its whole, and gives its scale.
func Legend(t *widget.Timeline, part, whole string, peak func(float64) string) widget.Line {
	if len(t.Whole) == 0 {
		return nil
	}
	key := func(ink widget.Style, name string) line {
		if name == "" {
			return nil
		}
		return line{ink.Of("■ "), show.Muted(name)}
	}
	return widget.Join(widget.Gap(3), key(t.Ink, part), key(t.WholeInk(), whole), line{show.Muted("peak " + peak(slices.Max(t.Whole)))})
}

// EventsIn writes the peak of a timeline that counts events.
func EventsIn(step time.Duration, accuracy logs.Accuracy) func(float64) string {
	return func(count float64) string {
		return show.Count(int64(math.Round(count)), accuracy) + " in " + query.FormatDuration(step)
	}
}
