// Package census runs plans: it counts a cluster's events by pattern, service and
// time, and decides the filters that a mapping cannot.
package census

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// Scope is a filter and its periods in one layout.
type Scope struct {
	read.Reader
	Filter logs.Filter
	Budget Budget

	*survey
	compiled *filter.Compiled
	// services matches the events that the filter's conditions on the service leave.
	// onlyServices is set when it has no other.
	services     dsl.Object
	onlyServices bool
	// empty is set when this scope's own survey found no event, so that nothing more need be asked.
	empty bool
}

// Need says what an operation must know of a scope beyond what its filter does.
type Need int

// The needs.
const (
	// Filtering needs nothing more.
	Filtering Need = iota
	// Levels is for grouping by level.
	Levels
	// Counts is for a census, which needs the levels and their numbers as they are now.
	Counts
)

// Surveys remembers what the last census learnt, for the calls that follow it. It is safe for concurrent use.
type Surveys struct {
	mu       sync.Mutex
	byLayout map[string]*survey
}

func (ss *Surveys) swap(l *mapping.Layout, fresh *survey) *survey {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	key := l.Index + " " + strings.Join(l.Indices, ",")
	for key, known := range ss.byLayout {
		if time.Now().After(known.expires) {
			delete(ss.byLayout, key)
		}
	}
	if fresh != nil {
		if ss.byLayout == nil {
			ss.byLayout = map[string]*survey{}
		}
		ss.byLayout[key] = fresh
	}
	return ss.byLayout[key]
}

// Open learns what the filter and the need call for, and compiles the filter.
func (ss *Surveys) Open(ctx context.Context, reader read.Reader, f logs.Filter, need Need, budget Budget) (*Scope, error) {
	s := &Scope{Reader: reader, Filter: f, Budget: budget}
	if err := s.narrowToServices(); err != nil {
		return nil, err
	}
	wants := s.wants(need)
	if known := ss.swap(s.Layout, nil); known != nil && need < Counts && len(wants.values) == 0 && mapping.Covers(known.periods, s.Periods) {
		s.survey = new(*known)
	} else if err := s.takeSurvey(ctx, wants); err != nil {
		return nil, err
	} else if need == Counts && dsl.IsEverything(s.services) {
		ss.swap(s.Layout, new(*s.survey))
	}
	if s.Budget = budget.forSize(s.docBytes); wants.joined && s.events <= s.Budget.Whole {
		s.split = s.services
	}
	if wants.levels {
		s.warnOfLevels()
	}
	s.warnOfStacks()
	var err error
	if s.compiled, err = s.compile(ctx); err != nil {
		return nil, err
	}
	if s.empty {
		s.compiled.Bounds, s.compiled.Doubtful = filter.Bounds{Sure: dsl.Nothing(), Possible: dsl.Nothing()}, dsl.Nothing()
	}
	s.Call.Warn(s.compiled.Warnings...)
	return s, nil
}

func (s *Scope) compiler() filter.Compiler {
	return filter.Compiler{Layout: s.Layout, Refusals: s.Call.Refusals, SecretCopies: s.Call.SecretCopies, Levels: s.levels, Values: s.values, InUse: s.inUse}
}

func (s *Scope) narrowToServices() error {
	conditions, _ := logs.And(s.Filter).(logs.All)
	onService := slices.DeleteFunc(slices.Clone(conditions), func(condition logs.Filter) bool {
		return slices.ContainsFunc(logs.Leaves(condition), func(leaf logs.Filter) bool {
			_, equals := leaf.(logs.Equals)
			return !equals || count.FieldsOf(leaf)[0] != string(logs.RoleService)
		})
	})
	compiled, err := filter.Compiler{Layout: s.Layout, Refusals: s.Call.Refusals}.Compile(onService)
	s.services, s.onlyServices = compiled.Possible, len(onService) == len(conditions)
	return err
}

// wants is what a survey must find out.
type wants struct {
	levels, fields bool
	// joined is set when the filter asks for events of several lines.
	joined bool
	values []mapping.Field
}

func (s *Scope) wants(need Need) wants {
	w := wants{levels: need >= Levels || slices.Contains(count.FieldsOf(s.Filter), string(logs.RoleLevel)), values: filter.Listed(s.Layout, s.Filter)}
	for _, leaf := range logs.Leaves(s.Filter) {
		switch f := leaf.(type) {
		case logs.Text:
			w.fields = len(s.Layout.Searchable()) > filter.MaxSearchedFields
		case logs.Matches:
			w.joined = w.joined || strings.Contains(f.Template.String(), "⏎")
		}
	}
	return w
}

func (s *Scope) takeSurvey(ctx context.Context, w wants) error {
	s.survey = &survey{periods: s.Periods, docBytes: usualDocBytes, split: dsl.Nothing(), expires: time.Now().Add(mapping.Lifetime)}
	var broken []string
	both, running := tasks.WithContext(ctx)
	if w.levels || w.fields || w.joined || len(w.values) > 0 {
		both.Go(func() error { return s.surveyValues(running, w) })
	}
	both.Go(func() (err error) {
		broken, err = s.servicesByLine(running)
		return err
	})
	if err := both.Wait(); err != nil || len(broken) == 0 {
		return err
	}
	return s.findSplit(ctx, broken)
}

// LevelClauses matches the events that the server knows to be at each of logs.Levels, and those whose level it does not know.
func (s *Scope) LevelClauses() (known []dsl.Object, unknown dsl.Object) {
	return dsl.Map(logs.Levels, func(level logs.Level) dsl.Object { return s.levels.Known(s.Layout, level) }), s.levelUnknown()
}

func (s *Scope) levelUnknown() dsl.Object {
	if s.levels.AllStated {
		return dsl.Nothing()
	}
	return dsl.Not(s.levels.Known(s.Layout, logs.Levels...))
}

// ofServices matches the events of some services, as a census names them.
func (s *Scope) ofServices(names ...string) dsl.Object {
	field := s.Layout.Role(logs.RoleService)
	if field.Group == "" {
		return dsl.Everything()
	}
	named := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	clause := dsl.Terms(field.Group, named...)
	if len(named) < len(names) {
		return dsl.Any(clause, dsl.Not(dsl.Exists(field.Group)))
	}
	return clause
}

// ReadAll reads the matches of a query that has about total.
func (s *Scope) ReadAll(ctx context.Context, query dsl.Object, total int64) ([]*read.Doc, error) {
	return s.All(ctx, query, total, s.docBytes)
}

// DrawSome reads an even sample of up to size matches, or of as many as fit in a reply, and counts them all.
func (s *Scope) DrawSome(ctx context.Context, query dsl.Object, size, seed int) (*read.Batch, error) {
	return s.Draw(ctx, read.Request{Query: query, Size: min(size, 3*read.PageSize(s.docBytes), dsl.MaxHits), Total: true}, seed)
}
