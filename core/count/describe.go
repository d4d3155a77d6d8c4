package count

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
)

const refBytes = 32

func hashedRefOf(r *parse.Record, input int32, hash uint32) Ref {
	at := RefOf(r, input)
	at.hash = hash
	return at
}

func byHash(a, b Ref) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	return byTime(a, b)
}

// eventSample gathers the events for one side of a profile: those with the least hashes.
// It holds a few more than are wanted, and drops those at one go, which costs less than a heap.
type eventSample struct {
	refs []Ref
	// above is a hash from which on no event is wanted, or 0.
	above uint32
}

func (s *eventSample) admits(hash uint32) bool { return s.above == 0 || hash < s.above }

func (s *eventSample) offer(events ...Ref) {
	const room = 256
	if wanted := min(room, len(s.refs)+len(events)); wanted > cap(s.refs) {
		s.refs = append(make([]Ref, 0, min(room, max(wanted, 4*cap(s.refs)))), s.refs...)
	}
	for _, at := range events {
		if !s.admits(at.hash) {
			continue
		}
		if s.refs = append(s.refs, at); len(s.refs) == room {
			s.refs, s.above = leastByHash(s.refs, profileEvents, func(at *Ref) *Ref { return at })
			s.above++
		}
	}
}

// merge is offer for the events of another sample. An empty one shares their memory: with
// no room left in it, either makes a copy before it changes.
func (s *eventSample) merge(other *eventSample) {
	if len(s.refs) > 0 {
		s.offer(other.refs...)
		return
	}
	other.refs = slices.Clip(other.refs)
	*s = *other
}

// chosen gives the events by hash.
func (s *eventSample) chosen() []Ref {
	return slices.SortedFunc(slices.Values(s.refs), byHash)[:min(len(s.refs), profileEvents)]
}

// selected is the events that describe one pattern.
type selected struct {
	first Ref
	// service is the pattern's busiest.
	service string
	// examples come from all services and leave out first.
	examples least[Ref]
	// inside is the pattern's events in service, and outside the other events there.
	inside, outside eventSample
}

func (s *selected) offerExamples(events ...Ref) {
	for _, at := range events {
		if byTime(at, s.first) != 0 {
			s.examples.offer(at, exampleCount, byHash)
		}
	}
}

// describer reads a few events of a census again.
type describer struct {
	Engine
	request logs.CensusRequest
	counts  *counts
	groups  map[*logs.Pattern]*group
}

func (d *describer) describe(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	all := make([]selected, len(patterns))
	for i, p := range patterns {
		if d.groups[p] == nil {
			return nil, fault.New(fault.Internal, "a pattern to describe is not from this census")
		}
		all[i] = d.begin(d.groups[p])
	}
	if profiles && !d.counts.profiled {
		if err := d.selectByPass(ctx, patterns, all); err != nil {
			return nil, err
		}
	}
	descriptions := make([]logs.Description, len(patterns))
	workers, ctx := tasks.WithContext(ctx)
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for i, p := range patterns {
		workers.Go(func() (err error) {
			if profiles && d.counts.profiled {
				d.selectFromCounts(d.groups[p], &all[i])
			}
			descriptions[i], err = d.read(ctx, &all[i], pageBytes/(len(patterns)*(1+exampleCount)))
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return descriptions, nil
}

// rare implements logs.Census.Rare from a sample that took every event.
func (d *describer) rare(ctx context.Context, p *logs.Pattern, service string) ([]logs.Event, error) {
	if d.groups[p] == nil || !d.counts.profiled {
		return nil, nil
	}
	s := d.groups[p].find(service)
	if s == nil || s.inWindow() > profileEvents {
		return nil, nil
	}
	return d.events(ctx, slices.SortedFunc(slices.Values(s.sample.refs), byTime), pageBytes/profileEvents, true)
}

// begin gives a selection with only the group's first event and busiest service.
func (d *describer) begin(g *group) selected {
	var all, busiest serviceCount
	for _, s := range g.services {
		all.offerFirst(s.first)
		if (s.name != "" || !d.counts.folded) && cmp.Or(cmp.Compare(s.inWindow(), busiest.inWindow()), strings.Compare(busiest.name, s.name)) > 0 {
			busiest = *s
		}
	}
	return selected{first: all.first, service: busiest.name}
}

// selectFromCounts uses the samples that the census kept.
func (d *describer) selectFromCounts(g *group, into *selected) {
	for _, s := range g.services {
		into.offerExamples(s.sample.refs...)
	}
	for other := range d.counts.disjoint {
		if s := other.find(into.service); s != nil && other == g {
			into.inside.offer(s.sample.refs...)
		} else if s != nil {
			into.outside.offer(s.sample.refs...)
		}
	}
}

// selectByPass finds the same events as selectFromCounts, for a census that had no room for samples.
func (d *describer) selectByPass(ctx context.Context, patterns []*logs.Pattern, all []selected) error {
	templates := make([]*pattern.Template, len(patterns))
	byService := map[string][]int{}
	for i, p := range patterns {
		templates[i] = p.Template
		byService[all[i].service] = append(byService[all[i].service], i)
	}
	set := pattern.NewSet(templates)
	selectors, err := scan(ctx, d.Stream, false, func() *selector {
		return &selector{Select(d.request.Query, d.Zone), uint8(d.request.Level.Rank()), set, byService, d.counts.folded, slices.Clone(all)}
	})
	for _, s := range selectors {
		for i := range all {
			all[i].offerExamples(s.all[i].examples...)
			all[i].inside.offer(s.all[i].inside.refs...)
			all[i].outside.offer(s.all[i].outside.refs...)
		}
	}
	return err
}

// selector is one worker's part of selectByPass.
type selector struct {
	Selection
	level     uint8
	templates *pattern.Set
	byService map[string][]int
	// folded makes a selection with no service one for all.
	folded bool
	all    []selected
}

func (s *selector) Add(r *parse.Record, input int32) {
	if !s.Takes(r) {
		return
	}
	at, own := hashedRefOf(r, input, eventHash(r)), -1
	if r.Level >= s.level {
		if own = s.templates.Find(r.Text()); own >= 0 {
			s.all[own].offerExamples(at)
		}
	}
	s.offer(s.byService[string(r.Service)], at, own)
	if s.folded && len(r.Service) > 0 {
		s.offer(s.byService[""], at, own)
	}
}

func (s *selector) offer(selections []int, at Ref, own int) {
	for _, i := range selections {
		sample := &s.all[i].outside
		if i == own {
			sample = &s.all[i].inside
		}
		sample.offer(at)
	}
}

func (d *describer) read(ctx context.Context, from *selected, most int) (description logs.Description, err error) {
	if from.first.Length == 0 {
		return description, nil
	}
	examples := from.examples
	slices.SortFunc(examples, byTime)
	events, err := d.events(ctx, append([]Ref{from.first}, examples...), most, false)
	if err != nil {
		return description, err
	}
	inside, outside := from.inside.chosen(), from.outside.chosen()
	if description.First = events[0]; len(inside) == 0 {
		return description, nil
	}
	description.Examples = events[1:]
	found := profile{}
	for side, sample := range [...][]Ref{inside, outside} {
		err := d.Stream.Read(ctx, sample, func(i int, r *parse.Record) {
			var pairs []string
			for field := range r.Fields() {
				switch _, isPair := redact.PairOf(field.Path); {
				case field.Plays || slices.Contains(pairs, field.Path):
				case isPair:
					pairs = append(pairs, field.Path)
					for _, value := range valuesOf(field.Path)(r) {
						found.add(side, i, field.Path, value)
					}
				default:
					found.add(side, i, field.Path, field.Value)
				}
			}
		})
		if err != nil {
			return description, err
		}
	}
	description.Inside, description.Outside = found.result(len(inside), len(outside))
	return description, nil
}
