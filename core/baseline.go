package core

import (
	"context"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
)

// The values of an input's Baseline: where the period to compare with lies. It is as long as the window.
const (
	BaselinePrevious  = "previous"
	BaselineYesterday = "yesterday"
	BaselineLastWeek  = "last-week"
)

// baseline reads the period that a call asks to compare with, by name or by its ends; nil for none.
func (t *target) baseline(ctx context.Context, choice query.BaselineChoice) (*logs.Range, error) {
	period, err := baselineEnds(t.clock, choice)
	switch {
	case err != nil, choice.Baseline == "" && period.Open():
		return nil, err
	case period.Open():
		return t.earlier(ctx, choice.Baseline)
	case t.Traits().NeedsRange:
		period, err = t.clock.Bound(baselinePrefix, period, 0)
	}
	return &period, err
}

// baselinePrefix starts the names of the flags for a baseline's ends.
const baselinePrefix = "baseline-"

// baselineEnds reads the ends of a baseline. They are open if it has a name instead, or if there is none.
func baselineEnds(clock query.Clock, choice query.BaselineChoice) (logs.Range, error) {
	period, err := clock.Range(baselinePrefix, choice.BaselineFrom, choice.BaselineTo)
	switch {
	case err != nil, period.Open():
	case choice.Baseline != "":
		err = fault.Invalid("the baseline is given both by name and by its ends").WithHint("Give baseline, or baselineFrom (--baseline-from) and baselineTo (--baseline-to).")
	case !period.Bounded():
		err = fault.Invalid("a baseline needs both ends").WithHint("Give baselineFrom (--baseline-from) and baselineTo (--baseline-to), or neither.")
	}
	return period, err
}

func needsStart(name string) error {
	return fault.Invalid("the baseline %s needs a window with a start", name).WithHint("Give from (--from). Without it, the window is all that the files hold.")
}

// earlier moves the window back. A window of files that has no end ends with their last event.
func (t *target) earlier(ctx context.Context, name string) (*logs.Range, error) {
	if t.anyLevel.Range.From.IsZero() {
		return nil, needsStart(name)
	}
	window, err := t.extent(ctx, logs.Query{Index: t.anyLevel.Index, Range: t.anyLevel.Range})
	if err != nil {
		return nil, err
	}
	if window.To.IsZero() {
		return nil, fault.Invalid("no event lies after from (%s), so the window has no length", query.FormatTime(window.From)).WithHint("Give an earlier from, or give to (--to).")
	}
	if t.live {
		window = window.InStrides()
	}
	// A day back is the same time on the clock, also across a change to summer time.
	start := window.From.In(t.clock.Zone)
	switch name {
	case BaselineYesterday:
		start = start.AddDate(0, 0, -1)
	case BaselineLastWeek:
		start = start.AddDate(0, 0, -7)
	default:
		start = start.Add(-window.Length())
	}
	return &logs.Range{From: start.UTC(), To: start.Add(window.Length()).UTC()}, nil
}

// rangeWords writes a range for a line of text.
func rangeWords(r logs.Range) string {
	var words []string
	if !r.From.IsZero() {
		words = append(words, "from "+doc.Time(r.From))
	}
	if !r.To.IsZero() {
		words = append(words, "to "+doc.Time(r.To))
	}
	return strings.Join(words, "  ")
}
