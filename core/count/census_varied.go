package count

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// mineThenCount gives the same counts as countWhileMining in bounded memory. One
// pass finds the templates and ranks the services; a second counts into one set
// of tallies for all workers.
func (e Engine) mineThenCount(ctx context.Context, request logs.CensusRequest) (*counts, error) {
	shared, err := e.mine(ctx, request)
	if err != nil {
		return nil, err
	}
	sampler := e.samplerFor(request)
	for i, g := range slices.Concat(shared.patterns, shared.background) {
		g.Value.tags = []uint32{uint32(i + 1)}
	}
	patterns, background := setOf(shared.patterns), setOf(shared.background)
	matchers, err := scan(ctx, e.Stream, false, func() *matcher {
		return &matcher{censusScope: e.scopeOf(request, sampler), shared: shared, patterns: patterns, background: background}
	})
	if err != nil {
		return nil, err
	}
	for _, m := range matchers {
		m.flush()
	}
	if sampler != nil {
		shared.draw, err = sampler.Draw(ctx, e.Stream)
	}
	return shared.counts, err
}

func setOf(groups []pattern.Group[group]) *pattern.Set {
	templates := make([]*pattern.Template, len(groups))
	for i, g := range groups {
		templates[i] = g.Template
	}
	return pattern.NewSet(templates)
}

// activity counts a service's events at the requested level, and all.
type activity struct{ matching, all int64 }

// miningWorker is one worker's part of mine.
type miningWorker struct {
	censusScope
	patterns, background *pattern.Miner[struct{}]
	services             *table[activity]
}

// mine gives empty counts for the templates and services of a request.
func (e Engine) mine(ctx context.Context, request logs.CensusRequest) (*sharedCounts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	services := newSharedTable(e.Budget.ValueBytes, func() { stop(tooManyValues("the service field")) }, func(dst, src *activity) int {
		dst.matching, dst.all = dst.matching+src.matching, dst.all+src.all
		return 0
	})
	nothing := func(_, _ *struct{}) {}
	workers, err := scan(ctx, e.Stream, false, func() *miningWorker {
		return &miningWorker{e.scopeOf(request, nil), pattern.NewMiner(nothing), pattern.NewMiner(nothing), services.local()}
	})
	for i, w := range workers {
		if w.services.flush(); i > 0 {
			workers[0].patterns.Merge(w.patterns)
			workers[0].background.Merge(w.background)
		}
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	c := &sharedCounts{
		counts: &counts{patterns: emptyGroups(workers[0].patterns), background: emptyGroups(workers[0].background), crowded: workers[0].patterns.Crowded()},
		ranks:  map[string]int{}, maxPairs: e.Budget.Pairs, perPattern: e.Budget.Services,
	}
	c.names = slices.SortedFunc(maps.Keys(services.values), func(a, b string) int {
		x, y := services.values[a], services.values[b]
		return cmp.Or(cmp.Compare(y.matching, x.matching), cmp.Compare(y.all, x.all), strings.Compare(a, b))
	})
	if c.folded = len(c.names) > e.Budget.Services; c.folded {
		c.names = slices.Clone(c.names[:e.Budget.Services])
	}
	for rank, name := range c.names {
		c.ranks[name] = rank
	}
	return c, nil
}

func (w *miningWorker) Add(r *parse.Record, _ int32) {
	if _, counted := w.place(r); !counted {
		return
	}
	a := w.services.at(r.Service)
	if a.all++; r.Level >= w.level {
		a.matching++
		w.patterns.Add(r.Text())
	} else if w.minesBelow {
		w.background.Add(r.Text())
	}
}

func emptyGroups(miner *pattern.Miner[struct{}]) []pattern.Group[group] {
	mined, _ := miner.Groups()
	groups := make([]pattern.Group[group], len(mined))
	for i, g := range mined {
		groups[i] = pattern.Group[group]{Template: g.Template, Value: &group{}}
	}
	return groups
}

// sharedCounts counts the events of all workers by pattern and service. A pattern
// keeps its perPattern best-ranked services apart, and that number falls until the
// pairs fit. A service that was folded can never return, so every order of events ends alike.
type sharedCounts struct {
	// names holds the services that may be kept apart, by rank.
	names []string
	ranks map[string]int

	mu sync.Mutex
	*counts
	pairs, maxPairs, perPattern int
}

// matched is an event whose pattern is known.
type matched struct {
	// group is nil for an event that counts as traffic only.
	group *group
	at    Ref
	in    sides
	level uint8
	// rank is len(names) for a service that has none.
	rank int
}

func (c *sharedCounts) add(event matched) {
	var service string
	if event.rank < len(c.names) {
		service = c.names[event.rank]
	}
	c.scanned++
	c.traffic.service(service).count(0, event.at.Time, event.in)
	if event.group == nil {
		return
	}
	s := event.group.find(service)
	if s == nil {
		s = c.admit(event.group, service, event.rank)
	}
	if s.count(event.level, event.at.Time, event.in); event.in.window {
		s.offerFirst(event.at)
	}
}

// admit gives the count for a service that is new to the group.
func (c *sharedCounts) admit(g *group, service string, rank int) *serviceCount {
	if len(service) == 0 || g == &c.unassigned || g.foldedFrom > 0 && rank >= g.foldedFrom {
		return g.service("")
	}
	g.service(service)
	c.pairs++
	c.trim(g)
	for c.pairs > c.maxPairs && c.perPattern > 1 {
		c.perPattern = c.perPattern * 3 / 4
		for _, other := range slices.Concat(c.patterns, c.background) {
			c.trim(other.Value)
		}
	}
	if s := g.find(service); s != nil {
		return s
	}
	return g.service("")
}

func (c *sharedCounts) trim(g *group) {
	if len(g.services) <= c.perPattern {
		return
	}
	named := slices.DeleteFunc(slices.Clone(g.services), func(s *serviceCount) bool { return s.name == "" })
	if len(named) <= c.perPattern {
		return
	}
	slices.SortFunc(named, func(a, b *serviceCount) int { return c.ranks[a.name] - c.ranks[b.name] })
	named = named[c.perPattern:]
	g.fold(named)
	g.foldedFrom, c.pairs, c.folded = c.ranks[named[0].name], c.pairs-len(named), true
}

// matcher finds the patterns of one worker's events, and hands them to the shared counts in batches.
type matcher struct {
	censusScope
	shared               *sharedCounts
	patterns, background *pattern.Set
	batch                []matched
}

func (m *matcher) Add(r *parse.Record, input int32) {
	in, counted := m.place(r)
	if !counted {
		return
	}
	c := m.shared
	event := matched{at: RefOf(r, input), in: in, level: r.Level, rank: len(c.names)}
	if rank, ranked := c.ranks[string(r.Service)]; ranked {
		event.rank = rank
	} else {
		r.Service = nil
	}
	var tag uint32
	if r.Level >= m.level {
		event.group = &c.unassigned
		if i := m.patterns.Find(r.Text()); i >= 0 {
			event.group, tag = c.patterns[i].Value, uint32(i+1)
		}
	} else if m.minesBelow {
		if i := m.background.Find(r.Text()); i >= 0 {
			event.group, tag = c.background[i].Value, uint32(len(c.patterns)+i+1)
		}
	}
	if m.feed != nil && (r.Level >= m.level || m.minesBelow) {
		m.feed.Add(r, event.at, tag)
	}
	if m.batch = append(m.batch, event); len(m.batch) == flushEvery {
		m.flush()
	}
}

func (m *matcher) flush() {
	m.shared.mu.Lock()
	defer m.shared.mu.Unlock()
	for _, event := range m.batch {
		m.shared.add(event)
	}
	m.batch = m.batch[:0]
}
