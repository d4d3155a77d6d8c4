package investigate

import (
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// summarise fills in all that the census alone can tell.
func (r *run) summarise(window logs.Range) {
	a, summary := r.analysis, &r.pkg.Summary
	ranked := a.ranked()
	r.shown = ranked[:min(len(ranked), r.MaxEvidence)]
	if len(r.shown) == 1 && slices.Contains(ranked, a.opener) {
		r.shown = []*row{a.opener}
	}
	summary.Source, summary.Index, summary.Level = r.Source, r.Index, r.Level
	summary.Filters = r.Filters
	summary.Where = slices.Clone(summary.Where)
	summary.From, summary.To = window.From.UTC(), window.To.UTC()
	summary.DistinctPatterns, summary.QuietTotal = len(ranked), len(a.quiet)
	summary.ScannedDocs, summary.Fields, summary.Cost = a.census.Scanned, a.census.Fields, a.census.Cost
	summary.Baseline = a.chosen
	if !a.onset.IsZero() {
		summary.Onset = new(a.onset)
	}

	var matches logs.Tally
	matches.Merge(&a.census.Unassigned.Window)
	for _, row := range ranked {
		matches.Merge(&row.total.Window)
	}
	summary.TotalMatches, summary.OtherEvents = matches.Count, matches.Count
	summary.Timeline = a.timeline(&matches.Series)
	for i, row := range r.shown {
		r.pkg.Evidence = append(r.pkg.Evidence, r.evidenceOf(row, i+1))
		summary.OtherEvents -= row.total.Window.Count
	}
	for _, l := range varied(a.quiet, max(fewestQuiet, r.MaxEvidence/2)) {
		r.pkg.Quiet = append(r.pkg.Quiet, r.quietOf(l))
	}
	r.pkg.BudgetNote = r.pkg.budgetNote(nil)
}

func (r *run) evidenceOf(row *row, rank int) Evidence {
	services := row.services()
	return Evidence{
		Rank: rank, ID: row.Template.ID(), Pattern: row.Template.String(), Level: row.Level,
		Count: row.total.Window.Count, Accuracy: row.Accuracy, FirstSeen: row.first, LastSeen: row.last,
		Trend: row.trend, Factor: row.factor, Order: row.order, Opens: row == r.analysis.opener,
		BaselineCount: row.baselineCount, Histogram: r.histogram(&row.total.Window.Series),
		Services: services[:min(len(services), maxServices)], MoreServices: max(0, len(services)-maxServices),
		SharedFields: []SharedField{}, TraceIDs: []string{},
	}
}

func (r *run) quietOf(l *lull) Quiet {
	during := r.analysis.rangeOf(l.fall.span)
	quiet := Quiet{
		Service: l.tally.Service, WholeService: l.template == nil,
		Count: int64(l.fall.count), Expected: int64(math.Round(l.fall.expected)),
		Since: during.From.UTC(), Until: during.To.UTC(), Histogram: r.histogram(&l.tally.Window.Series),
	}
	if l.template != nil {
		quiet.ID, quiet.Pattern = l.template.ID(), l.template.String()
	}
	if l.companion != nil {
		quiet.Companion = shorten(l.companion.template.String(), maxTraceMessageChars)
	}
	return quiet
}

// timeline draws the matches at a round multiple of the window's step.
func (a *analysis) timeline(matches *logs.Series) Timeline {
	if a.frame == nil {
		return Timeline{Counts: []int64{}}
	}
	step := a.window.step
	for cells := a.window.len() + 1; cells > timelineBuckets; cells = (cells + 1) / 2 {
		step *= 2
	}
	counts := matches.Over(a.window.Range, step)
	return Timeline{
		Start: floor(a.window.From, step), StepMs: step.Milliseconds(), Counts: counts,
		HistogramStepMs: step.Milliseconds() * int64((len(counts)+histogramBuckets-1)/histogramBuckets),
	}
}

// histogram counts a series in buckets that each join several of the timeline's.
func (r *run) histogram(series *logs.Series) []int64 {
	timeline := &r.pkg.Summary.Timeline
	counts := []int64{}
	if timeline.StepMs == 0 {
		return counts
	}
	for part := range slices.Chunk(series.Over(r.analysis.window.Range, timeline.Step()), int(timeline.HistogramStepMs/timeline.StepMs)) {
		var sum int64
		for _, n := range part {
			sum += n
		}
		counts = append(counts, sum)
	}
	return counts
}
