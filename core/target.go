package core

import (
	"context"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// target is a scope made concrete: a provider, absolute times and typed filters.
type target struct {
	source *session.Source
	logs.Provider
	// anyLevel is the scope's query without its level.
	anyLevel logs.Query
	level    logs.Level
	clock    query.Clock
	// scope is what the caller asked for.
	scope query.Scope
	// live is set by holdStill.
	live bool
}

// query selects the scope's events.
func (t *target) query() logs.Query {
	if t.level == "" {
		return t.anyLevel
	}
	return t.anyLevel.With(logs.MinLevel{Level: t.level})
}

// narrowed is the target with one more condition.
func (t *target) narrowed(filter logs.Filter) *target {
	narrow := *t
	narrow.anyLevel = t.anyLevel.With(filter)
	return &narrow
}

// holdStill makes a window of files that has no end, and its baseline, follow the present by strides.
// Between those, a count can go on from the one before, and reads only the new lines.
func (t *target) holdStill() {
	window := &t.anyLevel.Range
	if t.live = window.To.IsZero() && !window.From.IsZero(); !t.live {
		return
	}
	held := t.clock
	held.Now = held.Now.Truncate(logs.Range{From: window.From, To: held.Now}.Stride())
	if from, err := held.Time("from", t.scope.From); err == nil && window.From.Sub(from) == t.clock.Now.Sub(held.Now) { // as for "1h", and not for "today" or "10:15"
		window.From = from
	}
}

// resolve makes a scope concrete for one call; window is a cluster's default one.
func resolve(ctx context.Context, s *session.Session, scope query.Scope, window time.Duration) (*target, error) {
	filter, err := scope.Filter()
	if err != nil {
		return nil, err
	}
	src, provider, err := s.Provider(scope.Source)
	if err != nil {
		return nil, err
	}
	t := &target{source: src, Provider: provider, anyLevel: logs.Query{Filter: filter}, level: logs.ParseLevel(scope.Level), clock: s.Clock(src), scope: scope}
	if t.anyLevel.Range, err = t.clock.Window(scope, t.Traits(), window); err != nil {
		return nil, err
	}
	if t.anyLevel.Index, err = src.Index(scope.Index); err != nil {
		return nil, err
	}
	t.anyLevel.Filter = t.withoutTwins(ctx, filter)
	return t, nil
}

// Place names where logs are.
type Place struct {
	Source string `json:"source,omitempty" names:"true" max:"1000" help:"Configured source; a,b for several"`
	Index  string `json:"index,omitempty" max:"256" help:"Index pattern, or names of files"`
}
