// Package census counts a cluster's events by pattern, service and time.
package census

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Periods lists the window, and the baseline if there is one.
func Periods(request logs.CensusRequest) []logs.Range {
	if request.Baseline == nil {
		return []logs.Range{request.Range}
	}
	return []logs.Range{request.Range, *request.Baseline}
}

type taker struct {
	request   logs.CensusRequest
	readLimit int64
	periods   []logs.Range
	call      *rest.Call
	scopes    []*compile.Scope
	levels    map[*layout.Layout]*compile.Levels

	// mu guards the tallies, which several replies add to.
	mu      sync.Mutex
	traffic services
}

// stratum is the events at the requested level, or those below it, by pattern.
type stratum struct {
	entries    map[*peel.Group]*entry
	byPattern  map[*logs.Pattern]*entry
	patterns   []*logs.Pattern
	unassigned logs.Periods
	scanned    int64
}

// entry is a pattern while it is being counted.
type entry struct {
	*peel.Group
	level    logs.Level
	services services
}

// Take runs a census over scopes that were compiled for the request's Periods.
// The caller fills in the coverage.
func Take(ctx context.Context, call *rest.Call, scopes []*compile.Scope, request logs.CensusRequest) (*logs.Census, error) {
	return take(ctx, call, scopes, request, readLimit)
}

func take(ctx context.Context, call *rest.Call, scopes []*compile.Scope, request logs.CensusRequest, readLimit int64) (*logs.Census, error) {
	t := &taker{
		request: request, readLimit: readLimit, periods: Periods(request), call: call, scopes: scopes,
		levels: map[*layout.Layout]*compile.Levels{}, traffic: services{},
	}
	problems, background := new(stratum), new(stratum)
	running, ctx := tasks.WithContext(ctx)
	running.Go(func() error {
		if err := t.surveyLevels(ctx); err != nil {
			return err
		}
		if request.Background && request.Level != "" {
			running.Go(func() error { return t.count(ctx, background, true) })
		}
		return t.count(ctx, problems, false)
	})
	for _, scope := range scopes {
		for period := range t.periods {
			running.Go(func() error { return t.countTraffic(ctx, scope, period) })
		}
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	if call.Coverage(nil).Partial {
		for _, pattern := range slices.Concat(problems.patterns, background.patterns) {
			pattern.Accuracy = logs.Estimated
		}
	}
	cost := call.Cost()
	return &logs.Census{
		Patterns: problems.patterns, Unassigned: problems.unassigned, Background: background.patterns, Traffic: t.traffic.list(),
		Scanned: problems.scanned + background.scanned, Cost: &cost,
		Describe: func(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
			return t.describe(ctx, problems, patterns, profiles)
		},
	}, nil
}

func (t *taker) surveyLevels(ctx context.Context) error {
	running, ctx := tasks.WithContext(ctx)
	for _, scope := range t.scopes {
		running.Go(func() error {
			levels, err := scope.Levels(ctx)
			t.mu.Lock()
			defer t.mu.Unlock()
			t.levels[scope.Layout] = levels
			return err
		})
	}
	return running.Wait()
}

func (t *taker) atLevel(level logs.Level) bool { return level.Rank() >= t.request.Level.Rank() }

// candidates matches the events that are, or by their text may be, at the requested level.
func (t *taker) candidates(l *layout.Layout) dsl.Object {
	if t.request.Level == "" {
		return dsl.Everything()
	}
	wanted := compile.AtLeast(t.request.Level)
	return dsl.Any(t.levels[l].Stated(wanted...), t.levels[l].Doubtful(wanted...))
}

// job describes the events at the requested level, or those below. Where only
// its text tells an event's level, the events of the other side are class 1.
func (t *taker) job(below bool) peel.Job {
	job := peel.Job{Periods: t.periods, Rough: below, ReadLimit: t.readLimit}
	if below {
		job.ReadLimit = backgroundReadLimit
	}
	wanted := compile.AtLeast(t.request.Level)
	for _, scope := range t.scopes {
		levels, clause := t.levels[scope.Layout], t.candidates(scope.Layout)
		expected := levels.Count(wanted...)
		if below {
			clause, expected = dsl.Not(levels.Stated(wanted...)), levels.Count(logs.Levels...)-expected
		}
		if query := dsl.All(scope.Query(), clause); !dsl.IsNothing(query) {
			job.Parts = append(job.Parts, &peel.Part{Layout: scope.Layout, Scope: query, Expected: layout.Volume{Events: expected, Shards: levels.Shards}})
		}
		if t.request.Level == "" || dsl.IsNothing(levels.Doubtful(wanted...)) {
			continue
		}
		job.Class = func(doc *layout.Doc) int {
			if t.atLevel(doc.Level) == below {
				return 1
			}
			return 0
		}
	}
	return job
}

func (t *taker) count(ctx context.Context, s *stratum, below bool) error {
	job := t.job(below)
	result, err := peel.Run(ctx, t.call, job)
	if err != nil {
		return err
	}
	s.scanned, s.entries, s.byPattern = result.Scanned, map[*peel.Group]*entry{}, map[*logs.Pattern]*entry{}
	for _, group := range result.Groups {
		if group.Class == 0 {
			s.entries[group] = &entry{Group: group, services: services{}}
		}
	}
	if err := t.addRows(ctx, s, result.Groups, job.Parts); err != nil {
		return err
	}
	if !below {
		t.warnOfGaps(result.Groups, job.Parts)
	}
	logs.Report(ctx, logs.Progress{Stage: "counting patterns"})
	running, ctx := tasks.WithContext(ctx)
	for _, part := range job.Parts {
		for _, c := range t.countings(part, below) {
			running.Go(func() error { return c.run(ctx, s) })
		}
	}
	if err := running.Wait(); err != nil {
		return err
	}
	for _, group := range result.Groups {
		e := s.entries[group]
		if e == nil || len(e.services) == 0 {
			continue
		}
		pattern := &logs.Pattern{Template: group.Template, Level: e.level, Accuracy: e.Accuracy, Services: e.services.list()}
		if total := pattern.Total(); group.Template == nil {
			s.unassigned.Merge(&total)
		} else {
			s.patterns, s.byPattern[pattern] = append(s.patterns, pattern), e
		}
	}
	return nil
}

func (e *entry) raise(level logs.Level) {
	if level.Rank() > e.level.Rank() {
		e.level = level
	}
}

// services holds tallies by service name.
type services map[string]*logs.Periods

func (s services) of(name string) *logs.Periods {
	if s[name] == nil {
		s[name] = new(logs.Periods)
	}
	return s[name]
}

func (s services) list() []logs.ServiceTally {
	var list []logs.ServiceTally
	for _, name := range slices.Sorted(maps.Keys(s)) {
		list = append(list, logs.ServiceTally{Service: name, Periods: *s[name]})
	}
	return list
}
