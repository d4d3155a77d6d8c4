package investigate

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// run is one investigation under way.
type run struct {
	Request
	provider logs.Provider
	analysis *analysis
	// baseline is the one that was used; nil for none.
	baseline *Baseline
	// incidents holds those of the package's leads, in their order.
	incidents []*incident
	marks     []Mark
	cache     eventCache
	// shown and quiet hold the rows of the package's evidence and quiet sections, in their order.
	shown []*row
	quiet []*change
	// described holds what is known of each shown row's events; nil if that failed.
	described []*logs.Description

	// mu guards the package's warnings and completeness while stages overlap.
	mu  sync.Mutex
	pkg *Package
}

// Run investigates a window. Only a failure to count its events is an error:
// when a later stage fails, the package is incomplete and a warning says why.
// The caller redacts the package.
func Run(ctx context.Context, provider logs.Provider, request Request) (*Package, error) {
	request.MaxEvidence = min(cmp.Or(request.MaxEvidence, DefaultEvidence), MaxEvidence)
	r := &run{Request: request, provider: provider, pkg: emptyPackage()}
	planned, err := r.plannedBaseline(ctx)
	if err != nil {
		return nil, err
	}
	census, err := r.count(ctx, planned)
	if err != nil {
		return nil, err
	}
	if wider := r.widened(ctx, planned, census); wider != nil {
		planned = wider
		if census, err = r.count(ctx, wider); err != nil {
			return nil, err
		}
	}
	r.cover(census.Coverage)
	ofCensus := len(r.pkg.Warnings)
	window := closedWindow(r.Range, census)
	r.baseline = usable(planned, census)
	if r.analyse(census, window); r.analysis.runsOnIntoBaseline() {
		r.baseline = nil
		r.analyse(census, window)
	}
	r.zoom(ctx)
	if err := r.findIncidents(ctx); err != nil {
		return nil, err
	}
	r.summarise(window)
	r.explain(ctx, planned)
	r.tell(ctx)
	r.preview()
	if err := r.detail(ctx); err != nil {
		return nil, err
	}
	r.suggest()
	if err := ctx.Err(); fault.Is(err, fault.Interrupted) {
		return nil, err
	}
	// Stages that overlap warn in any order.
	slices.SortFunc(r.pkg.Warnings[ofCensus:], func(x, y fault.Warning) int {
		return cmp.Or(cmp.Compare(x.Code, y.Code), cmp.Compare(x.Message, y.Message))
	})
	return r.pkg, nil
}

// detail describes the patterns and follows requests, at the same time where the leads name those.
func (r *run) detail(ctx context.Context) error {
	var following tasks.Group
	var correlations []Correlation
	follow := func() error {
		correlations = r.correlate(ctx)
		return nil
	}
	if r.analysis.comparable() {
		following.Go(follow)
	}
	r.describe(ctx)
	if r.preview(); !r.analysis.comparable() {
		following.Go(follow)
	}
	err := following.Wait()
	r.pkg.Correlations = append(r.pkg.Correlations, correlations...)
	return err
}

func (r *run) analyse(census *logs.Census, window logs.Range) {
	var baseline *logs.Range
	if r.baseline != nil {
		baseline = &r.baseline.Range
	}
	mildest := r.Level
	if r.LevelIsDefault {
		mildest = ""
	}
	r.analysis = newAnalysis(census, window, baseline, mildest)
	r.analysis.filters = r.Filters
}

func emptyPackage() *Package {
	return &Package{
		SchemaVersion: SchemaVersion, Notice: notice, Summary: Summary{Complete: true, Examined: Examined{Durations: []string{}, Missing: []string{}}}, Leads: []Lead{},
		Evidence: []Evidence{}, Quiet: []Quiet{}, Correlations: []Correlation{}, TraceIDs: []string{},
		StateChanges: []StateChange{}, Suggestions: []Suggestion{}, Warnings: []fault.Warning{},
	}
}

func (r *run) wantsQuiet() bool { return r.Level.Rank() < logs.Error.Rank() }

// count takes the census, and takes it again of all events if the default level
// found none because the logs state no levels.
func (r *run) count(ctx context.Context, baseline *Baseline) (*logs.Census, error) {
	request := logs.CensusRequest{Query: r.Query, Level: r.Level, Background: r.wantsQuiet(), Sample: true}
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
	return len(census.Patterns) == 0 && census.Unassigned.Window.Count == 0 && totalTraffic(census).Window.Count > 0 &&
		!slices.ContainsFunc(census.Background, func(p *logs.Pattern) bool { return p.Level != "" })
}

// closedWindow closes the open ends of a window around its events.
func closedWindow(window logs.Range, census *logs.Census) logs.Range {
	all := &totalTraffic(census).Window
	for _, p := range census.Patterns {
		for i := range p.Services {
			if tally := &p.Services[i].Window; len(tally.Series.Counts) > 0 {
				all.First, all.Last = min(all.First, tally.First), max(all.Last, tally.Last)
			}
		}
	}
	if census.Sample != nil {
		for _, request := range census.Sample.Requests {
			for i := range request.Spans {
				if start := request.Spans[i].Start; len(census.Traffic) == 0 && window.Contains(instant(start)) {
					all.Add(start)
				}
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
	r.mu.Lock()
	defer r.mu.Unlock()
	r.pkg.Summary.Complete = r.pkg.Summary.Complete && !coverage.Partial
}

func (r *run) warn(warnings ...fault.Warning) {
	r.mu.Lock()
	defer r.mu.Unlock()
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
	r.mu.Lock()
	encoded, err := json.Marshal(r.pkg)
	r.mu.Unlock()
	var duplicate Package
	if err == nil && json.Unmarshal(encoded, &duplicate) == nil {
		r.Preview(&duplicate)
	}
}
