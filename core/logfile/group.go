package logfile

import (
	"cmp"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// group counts some events by service.
type group struct {
	level  uint8
	shares []*share
	// byService is made once there are too many shares to look through.
	byService map[string]*share
	// foldedFrom is the best rank among the services that a ledger folded, or 0.
	foldedFrom int
	// tags name the group in sampled lines: its own first, then those of the groups merged into it.
	tags []uint32
}

// share is one service's events in a group.
type share struct {
	Service string
	// levels has a tally for each level met; in traffic, one for all.
	levels []logs.ServiceTally
	// first and sample cover the window only. first has no length until it is set.
	first  ref
	sample least[ref]
}

func (g *group) find(service []byte) *share {
	if g.byService != nil {
		return g.byService[string(service)]
	}
	for _, s := range g.shares {
		if s.Service == string(service) {
			return s
		}
	}
	return nil
}

// shareCache spares a group with many services most looks into its map.
type shareCache [256]*share

func (c *shareCache) share(g *group, service []byte) *share {
	slot := &c[0]
	if n := len(service); n > 0 {
		slot = &c[byte(n)*31+service[0]*7+service[n/2]*3+service[n-1]]
	}
	if *slot == nil || (*slot).Service != string(service) {
		*slot = g.share(service)
	}
	return *slot
}

func (g *group) share(service []byte) *share {
	const few = 6
	if s := g.find(service); s != nil {
		return s
	}
	s := &share{Service: string(service)}
	if g.shares = append(g.shares, s); g.byService != nil {
		g.byService[s.Service] = s
	} else if len(g.shares) > few {
		g.byService = map[string]*share{}
		for _, s := range g.shares {
			g.byService[s.Service] = s
		}
	}
	return s
}

// shareFor also notes the event's level.
func (g *group) shareFor(r *parse.Record) *share {
	g.level = max(g.level, r.Level)
	return g.share(r.Service)
}

func (s *share) at(level logs.Level) *logs.ServiceTally {
	for i := range s.levels {
		if s.levels[i].Level == level {
			return &s.levels[i]
		}
	}
	s.levels = append(s.levels, logs.ServiceTally{Service: s.Service, Level: level})
	return &s.levels[len(s.levels)-1]
}

func (s *share) count(level uint8, at int64, in sides) *logs.ServiceTally {
	tally := s.at(parse.Level(level))
	if in.window {
		tally.Window.Add(at)
	}
	if in.baseline {
		tally.Baseline.Add(at)
	}
	return tally
}

func (s *share) inWindow() (events int64) {
	for i := range s.levels {
		events += s.levels[i].Window.Count
	}
	return events
}

// growth estimates the bytes that the event counted last has cost. A series is charged in full at its second event.
func growth(s *logs.ServiceTally, in sides) (bytes int) {
	const shareBytes, seriesBytes = 256, 4 * logs.MaxBuckets
	if max(s.Window.Count, s.Baseline.Count) == 1 {
		bytes = shareBytes + len(s.Service)
	}
	if in.window && s.Window.Count == 2 || in.baseline && s.Baseline.Count == 2 {
		bytes += seriesBytes
	}
	return bytes
}

// offerFirst puts events without a time last, so that a first event has one if any has.
func (s *share) offerFirst(at ref) {
	timeless := at.time == logs.NoTime
	switch {
	case at.length == 0:
	case s.first.length == 0:
		s.first = at
	case timeless != (s.first.time == logs.NoTime):
		if !timeless {
			s.first = at
		}
	case byTime(at, s.first) < 0:
		s.first = at
	}
}

func (s *share) merge(other *share) {
	for i := range other.levels {
		s.at(other.levels[i].Level).Merge(&other.levels[i].Periods)
	}
	s.offerFirst(other.first)
	for _, at := range other.sample {
		s.sample.offer(at, sampleSize, byLot)
	}
}

func (g *group) merge(other *group) {
	g.level, g.tags = max(g.level, other.level), append(g.tags, other.tags...)
	for _, from := range other.shares {
		g.share([]byte(from.Service)).merge(from)
	}
}

// fold merges the shares of some services into that of no service.
func (g *group) fold(services []*share) {
	for _, s := range services {
		g.share(nil).merge(s)
		delete(g.byService, s.Service)
	}
	g.shares = slices.DeleteFunc(g.shares, func(s *share) bool { return slices.Contains(services, s) })
}

func (g *group) pattern(template *pattern.Template) *logs.Pattern {
	p := &logs.Pattern{Template: template, Level: parse.Level(g.level), Accuracy: logs.Exact, Services: make([]logs.ServiceTally, 0, len(g.shares))}
	for _, s := range g.shares {
		p.Services = append(p.Services, s.levels...)
	}
	slices.SortFunc(p.Services, func(a, b logs.ServiceTally) int {
		return cmp.Or(strings.Compare(a.Service, b.Service), a.Level.Rank()-b.Level.Rank())
	})
	return p
}
