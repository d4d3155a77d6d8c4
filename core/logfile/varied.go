package logfile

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

// countVaried gives the same counts as count in bounded memory, and no samples.
// One pass finds the templates and ranks the services; a second counts into one
// ledger for all workers.
func (s *snapshot) countVaried(ctx context.Context, request logs.CensusRequest) (*counts, error) {
	l, err := s.prospect(ctx, request)
	if err != nil {
		return nil, err
	}
	patterns, background := setOf(l.patterns), setOf(l.background)
	l.sampler = s.samplerFor(request)
	for i, g := range slices.Concat(l.patterns, l.background) {
		g.Value.tags = []uint32{uint32(i + 1)}
	}
	clerks, err := scan(ctx, s, false, func() *clerk {
		return &clerk{sieve: s.sieveOf(request).feeding(l.sampler), ledger: l, patterns: patterns, background: background}
	})
	if err != nil {
		return nil, err
	}
	for _, c := range clerks {
		c.flush()
	}
	return l.counts, nil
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

// prospector is one worker's part of prospect.
type prospector struct {
	sieve
	patterns, background *pattern.Miner[struct{}]
	services             *table[activity]
}

// prospect gives an empty ledger for the templates and services of a request.
func (s *snapshot) prospect(ctx context.Context, request logs.CensusRequest) (*ledger, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	services := newSharedTable(s.budget.valueBytes, func() { stop(tooManyValues("the service field")) }, func(dst, src *activity) int {
		dst.matching, dst.all = dst.matching+src.matching, dst.all+src.all
		return 0
	})
	nothing := func(_, _ *struct{}) {}
	workers, err := scan(ctx, s, false, func() *prospector {
		return &prospector{s.sieveOf(request), pattern.NewMiner(nothing), pattern.NewMiner(nothing), services.local()}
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
	l := &ledger{
		counts: &counts{patterns: emptyGroups(workers[0].patterns), background: emptyGroups(workers[0].background)},
		ranks:  map[string]int{}, maxPairs: s.budget.pairs, perPattern: s.budget.services,
	}
	l.names = slices.SortedFunc(maps.Keys(services.values), func(a, b string) int {
		x, y := services.values[a], services.values[b]
		return cmp.Or(cmp.Compare(y.matching, x.matching), cmp.Compare(y.all, x.all), strings.Compare(a, b))
	})
	if l.folded = len(l.names) > s.budget.services; l.folded {
		l.names = slices.Clone(l.names[:s.budget.services])
	}
	for rank, name := range l.names {
		l.ranks[name] = rank
	}
	return l, nil
}

func (p *prospector) add(r *parse.Record, _ int32) {
	if _, counted := p.sift(r); !counted {
		return
	}
	a := p.services.at(r.Service)
	if a.all++; r.Level >= p.level {
		a.matching++
		p.patterns.Add(r.Text())
	} else if p.mineRest {
		p.background.Add(r.Text())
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

// ledger counts events by pattern and service. A pattern keeps its perPattern
// best-ranked services apart, and that number falls until the pairs fit. A service
// that was folded can never return, so every order of events ends alike.
type ledger struct {
	// names holds the services that may be kept apart, by rank.
	names []string
	ranks map[string]int

	mu sync.Mutex
	*counts
	pairs, maxPairs, perPattern int
}

// entry is an event on its way into the ledger.
type entry struct {
	// group is nil for an event that counts as traffic only.
	group *group
	at    ref
	in    sides
	level uint8
	// rank is len(names) for a service that has none.
	rank int
}

func (l *ledger) enter(e entry) {
	var service []byte
	if e.rank < len(l.names) {
		service = []byte(l.names[e.rank])
	}
	l.scanned++
	l.traffic.share(service).count(0, e.at.time, e.in)
	if e.group == nil {
		return
	}
	s := e.group.find(service)
	if s == nil {
		s = l.admit(e.group, service, e.rank)
	}
	e.group.level = max(e.group.level, e.level)
	if s.count(e.level, e.at.time, e.in); e.in.window {
		s.offerFirst(e.at)
	}
}

// admit gives the share for a service that the group has none for.
func (l *ledger) admit(g *group, service []byte, rank int) *share {
	if len(service) == 0 || g == &l.unassigned || g.foldedFrom > 0 && rank >= g.foldedFrom {
		return g.share(nil)
	}
	g.share(service)
	l.pairs++
	l.trim(g)
	for l.pairs > l.maxPairs && l.perPattern > 1 {
		l.perPattern = l.perPattern * 3 / 4
		for _, other := range slices.Concat(l.patterns, l.background) {
			l.trim(other.Value)
		}
	}
	if s := g.find(service); s != nil {
		return s
	}
	return g.share(nil)
}

func (l *ledger) trim(g *group) {
	if len(g.shares) <= l.perPattern {
		return
	}
	named := slices.DeleteFunc(slices.Clone(g.shares), func(s *share) bool { return s.Service == "" })
	if len(named) <= l.perPattern {
		return
	}
	slices.SortFunc(named, func(a, b *share) int { return l.ranks[a.Service] - l.ranks[b.Service] })
	named = named[l.perPattern:]
	g.fold(named)
	g.foldedFrom, l.pairs, l.folded = l.ranks[named[0].Service], l.pairs-len(named), true
}

// clerk is one worker's part of filling a ledger.
type clerk struct {
	sieve
	ledger               *ledger
	patterns, background *pattern.Set
	entries              []entry
}

func (c *clerk) add(r *parse.Record, file int32) {
	in, counted := c.sift(r)
	if !counted {
		return
	}
	l := c.ledger
	e := entry{at: refOf(r, file), in: in, level: r.Level, rank: len(l.names)}
	if rank, ranked := l.ranks[string(r.Service)]; ranked {
		e.rank = rank
	}
	if r.Level >= c.level {
		e.group = &l.unassigned
		if i := c.patterns.Find(r.Text()); i >= 0 {
			e.group = l.patterns[i].Value
		}
	} else if c.mineRest {
		if i := c.background.Find(r.Text()); i >= 0 {
			e.group = l.background[i].Value
		}
	}
	if c.feed != nil && (r.Level >= c.level || c.mineRest) {
		var tag uint32
		if e.group != nil && len(e.group.tags) > 0 {
			tag = e.group.tags[0]
		}
		if e.rank == len(l.names) {
			r.Service = nil
		}
		c.feed.Add(r, drawn(r, file, tag))
	}
	if c.entries = append(c.entries, e); len(c.entries) == flushEvery {
		c.flush()
	}
}

func (c *clerk) flush() {
	c.ledger.mu.Lock()
	defer c.ledger.mu.Unlock()
	for _, e := range c.entries {
		c.ledger.enter(e)
	}
	c.entries = c.entries[:0]
}
