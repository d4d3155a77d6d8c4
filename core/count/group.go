package count

import (
	"cmp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// group counts some events, such as those of a pattern, by service and level.
type group struct {
	// last is the service that was asked for last; most patterns have only one.
	last     *serviceCount
	services []*serviceCount
	// byName is made once there are too many services to look through.
	byName map[string]*serviceCount
	// foldedFrom is the best rank among the services that were folded into the nameless one, or 0.
	foldedFrom int
	// tags stand for the group in sampled lines, whose pattern is not known until
	// mining ends. A group takes over the tags of those that are merged into it.
	tags []uint32
}

// serviceCount is one service's events in a group.
type serviceCount struct {
	name   string
	levels []levelCount
	// tag is the group's first, kept here to spare a look at its list.
	tag uint32
	// first and sample cover the window only. first has no length until it is set.
	first  Ref
	sample eventSample
	// firstLevel backs levels for the usual one level, so that counting touches less memory.
	firstLevel [1]levelCount
}

type levelCount struct {
	rank uint8
	logs.Periods
}

// sides says in which periods an event lies.
type sides struct{ window, baseline bool }

func (g *group) find(name string) *serviceCount {
	if g.byName != nil {
		return g.byName[name]
	}
	for _, s := range g.services {
		if s.name == name {
			return s
		}
	}
	return nil
}

func (g *group) service(name string) *serviceCount {
	if g.last == nil || g.last.name != name {
		g.last = g.findOrAdd(name)
	}
	return g.last
}

func (g *group) findOrAdd(name string) *serviceCount {
	const few = 6
	if s := g.find(name); s != nil {
		return s
	}
	s := &serviceCount{name: name}
	s.levels = s.firstLevel[:0]
	if g.services = append(g.services, s); g.byName != nil {
		g.byName[s.name] = s
	} else if len(g.services) > few {
		g.byName = map[string]*serviceCount{}
		for _, s := range g.services {
			g.byName[s.name] = s
		}
	}
	return s
}

// tag gives the group's first tag, and takes a new one if it has none.
func (g *group) tag(last *atomic.Uint32) uint32 {
	if len(g.tags) == 0 {
		g.tags = []uint32{last.Add(1)}
	}
	return g.tags[0]
}

func (g *group) merge(other *group) {
	g.tags = append(g.tags, other.tags...)
	for _, from := range other.services {
		g.service(from.name).merge(from)
	}
}

// fold merges some services into the nameless one.
func (g *group) fold(services []*serviceCount) {
	for _, s := range services {
		g.service("").merge(s)
		delete(g.byName, s.name)
	}
	g.services, g.last = slices.DeleteFunc(g.services, func(s *serviceCount) bool { return slices.Contains(services, s) }), nil
}

func (g *group) tallies() []logs.ServiceTally {
	tallies := make([]logs.ServiceTally, 0, len(g.services))
	for _, s := range g.services {
		for _, level := range s.levels {
			tallies = append(tallies, logs.ServiceTally{Service: s.name, Level: parse.Level(level.rank), Periods: level.Periods})
		}
	}
	slices.SortFunc(tallies, func(a, b logs.ServiceTally) int {
		return cmp.Or(strings.Compare(a.Service, b.Service), a.Level.Rank()-b.Level.Rank())
	})
	return tallies
}

func (g *group) pattern(template *pattern.Template) *logs.Pattern {
	p := &logs.Pattern{Template: template, Accuracy: logs.Exact, Services: g.tallies()}
	for i := range p.Services {
		if level := p.Services[i].Level; level.Rank() > p.Level.Rank() {
			p.Level = level
		}
	}
	return p
}

func (s *serviceCount) level(rank uint8) *logs.Periods {
	for i := range s.levels {
		if s.levels[i].rank == rank {
			return &s.levels[i].Periods
		}
	}
	s.levels = append(s.levels, levelCount{rank: rank})
	return &s.levels[len(s.levels)-1].Periods
}

// count adds an event, and estimates the bytes that it cost. A series is charged in full at its second event.
func (s *serviceCount) count(level uint8, at int64, in sides) (grown int) { //nolint:unparam // it is used, with +=
	const seriesBytes = 4 * logs.MaxBuckets
	periods := s.level(level)
	if periods.Window.Count+periods.Baseline.Count == 0 {
		grown = tallyBytes + len(s.name)
	}
	if in.window {
		if periods.Window.Add(at); periods.Window.Count == 2 {
			grown += seriesBytes
		}
	}
	if in.baseline {
		if periods.Baseline.Add(at); periods.Baseline.Count == 2 {
			grown += seriesBytes
		}
	}
	return grown
}

func (s *serviceCount) inWindow() (events int64) {
	for i := range s.levels {
		events += s.levels[i].Window.Count
	}
	return events
}

// offerFirst puts events without a time last, so that a first event has one if any has.
func (s *serviceCount) offerFirst(at Ref) {
	timeless := at.Time == logs.NoTime
	switch {
	case at.Length == 0:
	case s.first.Length == 0:
		s.first = at
	case timeless != (s.first.Time == logs.NoTime):
		if !timeless {
			s.first = at
		}
	case byTime(at, s.first) < 0:
		s.first = at
	}
}

func (s *serviceCount) merge(other *serviceCount) {
	for i := range other.levels {
		s.level(other.levels[i].rank).Merge(&other.levels[i].Periods)
	}
	s.offerFirst(other.first)
	s.sample.merge(&other.sample)
}

// Tallies counts by service and level, for a provider that gets its counts from a server. The zero value is empty.
type Tallies struct{ group group }

// Of gives the tally of a service at a level. It is valid until the next call.
func (t *Tallies) Of(service string, level logs.Level) *logs.Periods {
	return t.group.service(service).level(uint8(level.Rank()))
}

// Add merges tallies into those of the same service and level.
func (t *Tallies) Add(tallies []logs.ServiceTally) {
	for i := range tallies {
		t.Of(tallies[i].Service, tallies[i].Level).Merge(&tallies[i].Periods)
	}
}

// List gives the tallies by service and level.
func (t *Tallies) List() []logs.ServiceTally { return t.group.tallies() }
