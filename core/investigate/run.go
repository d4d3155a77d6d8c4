package investigate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// run is one investigation under way.
type run struct {
	Request
	provider logs.Provider
	analysis *analysis
	// shown holds the rows of the package's evidence, in its order.
	shown []*row
	// described holds what is known of each shown row's events; nil if that failed.
	described []*logs.Description
	pkg       *Package
}

// Run investigates a window. Only a failure to count its events is an error:
// when a later stage fails, the package is incomplete and a warning says why.
// The caller redacts the package.
func Run(ctx context.Context, provider logs.Provider, request Request) (*Package, error) {
	request.MaxEvidence = min(cmp.Or(request.MaxEvidence, DefaultEvidence), MaxEvidence)
	r := &run{Request: request, provider: provider, pkg: emptyPackage()}
	baseline, err := r.plannedBaseline(ctx)
	if err != nil {
		return nil, err
	}
	census, err := r.count(ctx, baseline)
	if err != nil {
		return nil, err
	}
	r.cover(census.Coverage)
	window := closedWindow(r.Range, census)
	r.analysis = analyse(ctx, census, window, baseline, r.wantsQuiet(), r.locate)
	r.zoom(ctx)
	r.summarise(window)
	r.explain(ctx, baseline)
	r.preview()
	r.describe(ctx)
	r.preview()
	r.correlate(ctx)
	r.suggest()
	if err := ctx.Err(); fault.Is(err, fault.Interrupted) {
		return nil, err
	}
	return r.pkg, nil
}

func emptyPackage() *Package {
	return &Package{
		SchemaVersion: SchemaVersion, Notice: notice, Summary: Summary{Complete: true, Examined: Examined{Durations: []string{}, Missing: []string{}}}, Leads: []Lead{},
		Evidence: []Evidence{}, Quiet: []Quiet{}, Correlations: []Correlation{}, TraceIDs: []string{},
		StateChanges: []StateChange{}, Suggestions: []Suggestion{}, Warnings: []fault.Warning{},
	}
}

func (r *run) wantsQuiet() bool { return r.Level.Rank() < logs.Error.Rank() }

func (r *run) levelFilter() logs.Filter {
	if r.Level == "" {
		return nil
	}
	return logs.MinLevel{Level: r.Level}
}

// plannedBaseline is the given baseline or the period before the window; nil
// for a window without a start.
func (r *run) plannedBaseline(ctx context.Context) (*Baseline, error) {
	if r.Baseline != nil {
		return &Baseline{Range: *r.Baseline, Origin: Given}, nil
	}
	window := r.Range
	if !window.From.IsZero() && window.To.IsZero() {
		last, err := oneEvent(ctx, r.provider, r.Query, newest)
		if err != nil || last == nil {
			return nil, err
		}
		window.To = justAfter(last.Time)
	}
	if !window.Bounded() {
		return nil, nil
	}
	// Times before 1678 have no Unix nanoseconds, and no log is that old.
	from := later(window.From.Add(-window.Length()), time.Date(1700, time.January, 1, 0, 0, 0, 0, time.UTC))
	if !from.Before(window.From) {
		return nil, nil
	}
	return &Baseline{Range: logs.Range{From: from, To: window.From}, Origin: Previous}, nil
}

// count takes the census, and takes it again of all events if the default level
// found none because the logs state no levels.
func (r *run) count(ctx context.Context, baseline *Baseline) (*logs.Census, error) {
	request := logs.CensusRequest{Query: r.Query, Level: r.Level, Background: r.wantsQuiet()}
	if baseline != nil {
		request.Baseline = &baseline.Range
	}
	census, err := r.provider.Census(ctx, request)
	if err != nil || !r.LevelIsDefault || r.Level == "" || !mayLackLevels(census) {
		return census, err
	}
	if levelled, err := oneEvent(ctx, r.provider, r.With(logs.MinLevel{Level: logs.Trace}), newest); err != nil || levelled != nil {
		return census, err
	}
	r.Level, request.Level = "", ""
	r.warn(fault.Warn("all_levels", "No event states a level, so all events were investigated."))
	return r.provider.Census(ctx, request)
}

func mayLackLevels(census *logs.Census) bool {
	return len(census.Patterns) == 0 && census.Unassigned.Window.Count == 0 && windowTraffic(census).Count > 0 &&
		!slices.ContainsFunc(census.Background, func(p *logs.Pattern) bool { return p.Level != "" })
}

func windowTraffic(census *logs.Census) *logs.Tally {
	var all logs.Tally
	for i := range census.Traffic {
		all.Merge(&census.Traffic[i].Window)
	}
	return &all
}

// closedWindow closes the open ends of a window around its events.
func closedWindow(window logs.Range, census *logs.Census) logs.Range {
	all := windowTraffic(census)
	for _, p := range census.Patterns {
		for i := range p.Services {
			if tally := &p.Services[i].Window; len(tally.Series.Counts) > 0 {
				all.First, all.Last = min(all.First, tally.First), max(all.Last, tally.Last)
			}
		}
	}
	first, last := all.Span()
	if first.IsZero() {
		return window
	}
	if window.From.IsZero() {
		window.From = floor(first, time.Millisecond)
	}
	if window.To.IsZero() {
		window.To = justAfter(last)
	}
	return window
}

func justAfter(t time.Time) time.Time { return floor(t, time.Millisecond).Add(time.Millisecond) }

func (r *run) cover(coverage logs.Coverage) {
	r.warn(coverage.Warnings...)
	if coverage.Partial {
		r.pkg.Summary.Complete = false
	}
}

func (r *run) warn(warnings ...fault.Warning) {
	for _, warning := range warnings {
		if !slices.Contains(r.pkg.Warnings, warning) {
			r.pkg.Warnings = append(r.pkg.Warnings, warning)
		}
	}
}

// degrade records that a later stage failed, and what the package lacks for it.
func (r *run) degrade(lack string, err error) {
	r.cover(logs.Coverage{Partial: true, Warnings: []fault.Warning{
		fault.Warn("stage_failed", "The counts hold, but %s: %s", lack, fault.From(err).Message),
	}})
}

func (r *run) preview() {
	if r.Preview == nil {
		return
	}
	var duplicate Package
	if encoded, err := json.Marshal(r.pkg); err == nil && json.Unmarshal(encoded, &duplicate) == nil {
		r.Preview(&duplicate)
	}
}
