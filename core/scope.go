package core

import (
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Place names where logs are.
type Place struct {
	Source string `json:"source,omitempty" max:"200" help:"Name of a configured source; omit for the default one"`
	Index  string `json:"index,omitempty" max:"256" help:"Index, alias, data stream or wildcard pattern; defaults to the source's own"`
}

// Scope selects events. Every operation on events takes the same one.
type Scope struct {
	Source  string   `json:"source,omitempty" max:"200" help:"Name of a configured source; omit for the default one"`
	Index   string   `json:"index,omitempty" max:"256" help:"Index, alias, data stream or wildcard pattern; defaults to the source's own"`
	Service string   `json:"service,omitempty" max:"512" help:"Only this service"`
	Level   string   `json:"level,omitempty" enum:"all,trace,debug,info,warn,error,fatal" help:"Only this level and worse"`
	Query   string   `json:"query,omitempty" max:"8192" help:"Words, \"phrases\" and -exclusions to find in the message; pasted log text needs no escaping"`
	Where   []string `json:"where,omitempty" max:"32" help:"Conditions that must all hold: field=value, or with !=, >=, <=, > or <"`
	Pattern string   `json:"pattern,omitempty" max:"16384" help:"Only events of this template, as investigate and patterns give it"`
	From    string   `json:"from,omitempty" max:"64" help:"Start, inclusive: now-15m, 15m, an ISO time or epoch"`
	To      string   `json:"to,omitempty" max:"64" help:"End, exclusive, written like from"`
}

// AllLevels is the level that lifts an operation's default one.
const AllLevels = "all"

// normalize accepts every spelling of a level, such as WARNING.
func (scope *Scope) normalize() {
	if level := logs.ParseLevel(strings.TrimSpace(scope.Level)); level != "" {
		scope.Level = string(level)
	}
}

// SetRange pins the scope to absolute times.
func (scope *Scope) SetRange(r logs.Range) {
	scope.From, scope.To = FormatTime(r.From), FormatTime(r.To)
}

// Window is what a scope's times come to at present, without asking its source.
// An end that is open or cannot be read is zero.
func (s *Session) Window(scope Scope) logs.Range {
	src, err := s.source(scope.Source)
	if err != nil {
		return logs.Range{}
	}
	_, window, err := s.readWindow(src, scope, InvestigateWindow)
	if err != nil {
		return logs.Range{}
	}
	return window
}

// readWindow reads the clock once. A cluster's window is bounded, and as long
// as window where the scope does not say.
func (s *Session) readWindow(src *source, scope Scope, window time.Duration) (clock, logs.Range, error) {
	c := clock{now: s.Now().UTC().Truncate(time.Millisecond), zone: src.config.Location}
	r, err := c.readRange("", scope.From, scope.To)
	if err == nil && src.isCluster() {
		r, err = c.bound("", r, window)
	}
	return c, r, err
}

// filter holds every condition of the scope but the level.
func (scope *Scope) filter() (logs.Filter, error) {
	var filters []logs.Filter
	if scope.Service != "" {
		filters = append(filters, logs.Equals{Field: string(logs.RoleService), Value: scope.Service})
	}
	for _, text := range scope.Where {
		condition, err := ParseCondition(text)
		if err != nil {
			return nil, err
		}
		filter, err := condition.filter()
		if err != nil {
			return nil, err
		}
		filters = append(filters, filter)
	}
	words, err := parseWords(scope.Query)
	if err != nil {
		return nil, err
	}
	filters = append(filters, words)
	if scope.Pattern != "" {
		template, err := pattern.Parse(scope.Pattern)
		if err != nil {
			return nil, err
		}
		filters = append(filters, logs.Matches{Template: template})
	}
	return logs.And(filters...), nil
}

// target is a scope made concrete: a provider, absolute times and typed filters.
type target struct {
	*source
	logs.Provider
	// anyLevel is the scope's query without its level.
	anyLevel logs.Query
	level    logs.Level
	clock    clock
}

// query selects the scope's events.
func (t *target) query() logs.Query {
	if t.level == "" {
		return t.anyLevel
	}
	return t.anyLevel.With(logs.MinLevel{Level: t.level})
}

// resolve makes a scope concrete for one call; window is a cluster's default one.
func (s *Session) resolve(scope Scope, window time.Duration) (*target, error) {
	filter, err := scope.filter()
	if err != nil {
		return nil, err
	}
	src, err := s.source(scope.Source)
	if err != nil {
		return nil, err
	}
	t := &target{source: src, anyLevel: logs.Query{Filter: filter}, level: logs.ParseLevel(scope.Level)}
	if t.clock, t.anyLevel.Range, err = s.readWindow(src, scope, window); err != nil {
		return nil, err
	}
	if t.anyLevel.Index, err = src.index(scope.Index); err != nil {
		return nil, err
	}
	t.Provider, err = src.connect()
	return t, err
}
