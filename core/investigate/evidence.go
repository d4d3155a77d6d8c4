package investigate

import (
	"cmp"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// summarise fills in all that the census alone can tell.
func (r *run) summarise(window logs.Range) {
	a, summary := r.analysis, &r.pkg.Summary
	if len(r.incidents) > 0 {
		summary.Onset = new(r.incidents[0].since)
		if r.baseline == nil {
			r.baseline = a.beforeOnset(*summary.Onset)
		}
	}
	ranked := r.rank()
	r.shown = r.unmuted(ranked)
	if opener := slices.IndexFunc(r.shown, func(w *row) bool { return w.opens }); opener >= r.MaxEvidence {
		r.shown[r.MaxEvidence-1] = r.shown[opener]
	}
	r.shown = first(r.shown, r.MaxEvidence)
	quiet := a.quietRows(r.leadingService())
	r.quiet = varied(quiet, max(fewestQuiet, r.MaxEvidence/2))
	summary.Source, summary.Index, summary.Level = r.Source, r.Index, r.Level
	summary.Filters = r.Filters
	summary.Where = slices.Clone(summary.Where)
	summary.From, summary.To = window.From.UTC(), window.To.UTC()
	summary.DistinctPatterns, summary.QuietTotal = len(ranked), len(quiet)
	summary.ScannedDocs, summary.Fields, summary.Cost = a.census.Scanned, a.census.Fields, a.census.Cost
	summary.Baseline = r.baseline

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
	for _, c := range r.quiet {
		r.pkg.Quiet = append(r.pkg.Quiet, r.quietOf(c))
	}
	r.pkg.BudgetNote = r.pkg.budgetNote(nil)
}

// unmuted leaves out the muted rows, unless they are part of a lead, and counts them.
func (r *run) unmuted(rows []*row) []*row {
	return slices.DeleteFunc(slices.Clone(rows), func(w *row) bool {
		muted := w.lead == 0 && r.Muted != nil && r.Muted(w.Template)
		if muted {
			r.pkg.Muted = cmp.Or(r.pkg.Muted, &Muted{})
			r.pkg.Muted.Patterns++
			r.pkg.Muted.Events += w.total.Window.Count
		}
		return muted
	})
}

func (r *run) leadingService() string {
	if len(r.incidents) == 0 {
		return ""
	}
	return r.incidents[0].head.service
}

func (r *run) evidenceOf(row *row, rank int) Evidence {
	services := row.services()
	return Evidence{
		Rank: rank, ID: row.Template.ID(), Pattern: row.Template.String(), Level: row.Level,
		Count: row.total.Window.Count, Accuracy: row.Accuracy, FirstSeen: row.first, LastSeen: row.last,
		Trend: row.trend, Factor: row.factor, Order: row.order, Opens: row.opens,
		BaselineCount: row.baselineCount, Histogram: r.histogram(&row.total.Window.Series),
		Services: services[:min(len(services), maxServices)], MoreServices: max(0, len(services)-maxServices),
		SharedFields: []SharedField{}, TraceIDs: []string{},
	}
}

func (r *run) quietOf(c *change) Quiet {
	a := r.analysis
	during := a.rangeOf(c.cells())
	var series logs.Series
	series.Step = a.window.step
	for cell := a.window.from; cell < a.window.to; cell++ {
		series.Add(a.ranges[cell].From.UnixNano(), uint32(c.series.Counts[cell]))
	}
	quiet := Quiet{
		Service: c.service, WholeService: c.pattern == nil, Count: int64(c.Count), Expected: int64(math.Round(c.Expected)),
		Since: during.From.UTC(), Until: during.To.UTC(), Histogram: r.histogram(&series),
	}
	if c.pattern != nil {
		quiet.ID, quiet.Pattern = c.pattern.Template.ID(), c.pattern.Template.String()
	}
	if c.companion != nil {
		quiet.Companion = shorten(c.companion.pattern.Template.String(), maxTraceMessageChars)
	}
	return quiet
}

// timeline draws the matches at a round multiple of the window's step.
func (a *analysis) timeline(matches *logs.Series) Timeline {
	if a.grid == nil {
		return Timeline{Counts: []int64{}}
	}
	step := a.window.step
	for buckets := a.window.len() + 3; buckets > timelineBuckets; buckets = (buckets + 1) / 2 {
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
