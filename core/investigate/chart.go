package investigate

import (
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
)

// chartOf draws a change's own measure over the window: percentiles for a duration, else its count.
func (r *run) chartOf(c *change) *Chart {
	a, timeline := r.analysis, &r.pkg.Summary.Timeline
	step := timeline.Step() * time.Duration((len(timeline.Counts)+chartPoints-1)/chartPoints)
	points := int((a.window.To.Sub(timeline.Start)-1)/step) + 1
	pointOf := func(cell int) int {
		middle := a.ranges[cell].From.Add(a.ranges[cell].Length() / 2)
		return min(points-1, int(middle.Sub(timeline.Start)/step))
	}
	chart := &Chart{Start: timeline.Start, StepMs: step.Milliseconds(), Unit: UnitEvents}
	if c.timings == nil {
		counts := make([]float64, points)
		for cell := a.window.from; cell < len(c.series.Counts); cell++ {
			counts[pointOf(cell)] += c.series.Counts[cell] * a.eventsOf(c) / max(1, c.Count)
		}
		for i := range counts {
			counts[i] = roundTo(counts[i], 0)
		}
		chart.Lines = []ChartLine{{Name: "events", Values: counts}}
		return chart
	}
	durations := make([][]float64, points)
	for _, timing := range c.timings {
		if timing.Cell >= a.window.from {
			durations[pointOf(timing.Cell)] = append(durations[pointOf(timing.Cell)], timing.Duration)
		}
	}
	median, tail := make([]float64, points), make([]float64, points)
	// The 95th percentile would hide one slow request in twenty.
	name, share := "p95", 0.95
	if c.slowShare > 0 && c.slowShare < 0.1 {
		name, share = "p99", 0.99
	}
	for i, own := range durations {
		slices.Sort(own)
		median[i], tail[i] = significant(detect.Quantile(own, 0.5)), significant(detect.Quantile(own, share))
	}
	chart.Unit, chart.Lines = UnitMs, []ChartLine{{Name: "p50", Values: median}, {Name: name, Values: tail}}
	return chart
}
