package count

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Census counts every event exactly. It mines and counts in one pass, unless the
// events are too varied for that to fit the budget.
func (e Engine) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	found, err := e.countWhileMining(ctx, request)
	if errors.Is(err, errTooVaried) {
		found, err = e.mineThenCount(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	return e.report(request, found), ctx.Err()
}

// counts is what a census found.
type counts struct {
	patterns, background []pattern.Group[group]
	// unassigned holds the events at the level that have no pattern, below those
	// below the level, and traffic all.
	unassigned, below, traffic group
	scanned                    int64
	sampler                    *Sampler
	// profiled is set when the services of patterns, unassigned and below have their samples.
	profiled bool
	// folded is set when some services are counted as none.
	folded bool
}

// disjoint visits groups that between them hold each event once.
func (c *counts) disjoint(yield func(*group) bool) {
	for _, g := range c.patterns {
		if !yield(g.Value) {
			return
		}
	}
	_ = yield(&c.unassigned) && yield(&c.below)
}

func (e Engine) report(request logs.CensusRequest, found *counts) *logs.Census {
	census := &logs.Census{Scanned: found.scanned, Traffic: found.traffic.tallies(), Unassigned: found.unassigned.pattern(nil).Total()}
	d := &describer{Engine: e, request: request, counts: found, groups: map[*logs.Pattern]*group{}}
	byTag := map[uint32]*logs.Pattern{}
	for i, g := range slices.Concat(found.patterns, found.background) {
		p := g.Value.pattern(g.Template)
		if i < len(found.patterns) {
			census.Patterns, d.groups[p] = append(census.Patterns, p), g.Value
		} else {
			census.Background = append(census.Background, p)
		}
		for _, tag := range g.Value.tags {
			byTag[tag] = p
		}
	}
	if found.sampler != nil {
		census.Sample = e.sample(found.sampler, byTag)
	}
	found.background, found.sampler, census.Describe = nil, nil, d.describe
	if len(found.unassigned.services) > 0 {
		census.Warnings = append(census.Warnings, fault.Warn("too_many_patterns",
			"%d events are counted but have no pattern, because the messages are too varied; narrow the time range or add a filter.", census.Unassigned.Window.Count))
	}
	if found.folded {
		census.Warnings = append(census.Warnings, fault.Warn("too_many_services",
			"There are too many services to count each pattern by each, so the least active are counted together and not named; add a filter, or name another service field in a profile."))
	}
	return census
}

func (e Engine) sample(sampler *Sampler, byTag map[uint32]*logs.Pattern) *logs.Sample {
	sample, refs := sampler.Sample(func(tag uint32) *logs.Pattern { return byTag[tag] })
	sample.Read = func(ctx context.Context, lines []*logs.Line) ([]logs.Event, error) {
		wanted := make([]Ref, len(lines))
		for i, line := range lines {
			wanted[i] = refs[line.Key]
		}
		return e.events(ctx, wanted, pageBytes/max(1, len(wanted)), true)
	}
	return sample
}

func (e Engine) samplerFor(request logs.CensusRequest) *Sampler {
	if !request.Sample {
		return nil
	}
	return NewSampler(e.Budget.Sample)
}

// censusScope is a census request as one goroutine applies it.
type censusScope struct {
	Selection
	baseline   period
	level      uint8
	minesBelow bool
	// feed is nil unless the pass takes the sample.
	feed *Feed
}

func (e Engine) scopeOf(request logs.CensusRequest, sampler *Sampler) censusScope {
	s := censusScope{Selection: Select(request.Query, e.Zone), baseline: never, level: uint8(request.Level.Rank()), minesBelow: request.Background}
	if request.Baseline != nil {
		s.baseline = periodOf(*request.Baseline)
	}
	if sampler != nil {
		s.feed = sampler.Feed()
	}
	return s
}

func (s *censusScope) place(r *parse.Record) (in sides, counted bool) {
	in = sides{s.period.contains(r.Time), s.baseline.contains(r.Time)}
	return in, (in.window || in.baseline) && (s.filter == nil || s.holds(r))
}

func (s *censusScope) Wants() (events, spans bool) { return true, s.feed != nil }
func (s *censusScope) Skips(b *Block) bool         { return !s.touches(b) || !b.mayHold(s.filter) }
func (s *censusScope) SkipsSpans(b *Block) bool    { return !s.touches(b) }
func (s *censusScope) touches(b *Block) bool       { return s.period.touches(b) || s.baseline.touches(b) }

// The filter does not apply to spans, so that a request keeps its callers and callees.
func (s *censusScope) takesSpan(start int64) bool {
	return s.feed != nil && (s.period.contains(start) || s.baseline.contains(start))
}

func (s *censusScope) WantsSpan(traceID []byte, start int64) bool {
	return s.takesSpan(start) && s.feed.WantsTrace(traceID)
}

func (s *censusScope) AddSpan(span *logs.Span) {
	if s.takesSpan(span.Start) {
		s.feed.AddSpan(span)
	}
}

var errTooVaried = errors.New("too varied for the budget")

// countWhileMining gives each worker its own miners, which keep a group for each
// shape of message. It gives up with errTooVaried once those outgrow the budget.
func (e Engine) countWhileMining(ctx context.Context, request logs.CensusRequest) (*counts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	shared, sampler := &allowance{stop: stop}, e.samplerFor(request)
	shared.tallies.Store(e.Budget.TallyBytes)
	shared.profiles.Store(e.Budget.ProfileBytes)
	counters, err := scan(ctx, e.Stream, false, func() *counter {
		return &counter{censusScope: e.scopeOf(request, sampler), shared: shared, patterns: pattern.NewMiner((*group).merge), background: pattern.NewMiner((*group).merge)}
	})
	if err != nil {
		return nil, err
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	all := counters[0]
	for _, c := range counters[1:] {
		all.merge(c)
	}
	found := all.counts()
	found.sampler, found.profiled = sampler, shared.profiles.Load() > 0
	pairs := 0
	for _, g := range slices.Concat(found.patterns, found.background) {
		pairs += len(g.Value.services)
	}
	// Whether a pass fits its budget depends on the workers, so it must not stand where mineThenCount would fold.
	if len(found.traffic.services) > e.Budget.Services || pairs > e.Budget.Pairs {
		return nil, errTooVaried
	}
	return found, nil
}

// allowance is the bytes that the workers of a pass may still take, and the last tag that they gave out.
type allowance struct {
	tallies, profiles atomic.Int64
	tags              atomic.Uint32
	stop              context.CancelCauseFunc
}

// counter is one worker's part of countWhileMining.
type counter struct {
	censusScope
	shared *allowance
	// unprofiled is set once the allowance for profiles has run out.
	unprofiled bool

	patterns, background *pattern.Miner[group]
	// below holds the events below the level, whether or not they are mined too.
	below group
	// recent spares most looks into the services of below.
	recent  [256]*serviceCount
	scanned int64
}

func (c *counter) Add(r *parse.Record, input int32) {
	in, counted := c.place(r)
	if !counted {
		return
	}
	c.scanned++
	var mined *group
	var s *serviceCount
	grown := 0
	if r.Level >= c.level {
		mined = c.patterns.Add(r.Text())
		s = mined.service(r.Service)
	} else if s = c.serviceBelow(r.Service); c.minesBelow {
		mined = c.background.Add(r.Text())
		grown = mined.service(r.Service).count(r.Level, r.Time, in)
	}
	if grown += s.count(r.Level, r.Time, in); grown > 0 && c.shared.tallies.Add(-int64(grown)) < 0 {
		c.shared.stop(errTooVaried)
	}
	at := hashedRef{RefOf(r, input), EventHash(r)}
	if mined != nil && c.feed != nil {
		if len(mined.tags) == 0 {
			mined.tags = []uint32{c.shared.tags.Add(1)}
		}
		c.feed.add(r, at, mined.tags[0])
	}
	if !in.window {
		return
	}
	if r.Time <= s.first.Time || s.first.Time == logs.NoTime || s.first.Length == 0 {
		s.offerFirst(at.Ref)
	}
	if room := cap(s.sample); !c.unprofiled && s.sample.admits(at.hash) {
		if s.sample.offer(at); cap(s.sample) > room {
			c.unprofiled = c.shared.profiles.Add(int64(room-cap(s.sample))*hashedRefBytes) <= 0
		}
	}
}

func (c *counter) serviceBelow(name []byte) *serviceCount {
	slot := &c.recent[slotOf(name)]
	if *slot == nil || (*slot).name != string(name) {
		*slot = c.below.service(name)
	}
	return *slot
}

// slotOf spreads the names of services over a small cache, at less cost than a map.
func slotOf(name []byte) byte {
	n := len(name)
	if n == 0 {
		return 0
	}
	return byte(n)*31 + name[0]*7 + name[n/2]*3 + name[n-1]
}

// merge moves other's events into c.
func (c *counter) merge(other *counter) {
	c.patterns.Merge(other.patterns)
	c.background.Merge(other.background)
	c.below.merge(&other.below)
	c.scanned += other.scanned
}

// counts turns the shapes into patterns.
func (c *counter) counts() *counts {
	found := &counts{below: c.below, scanned: c.scanned}
	var overflow *group
	if found.patterns, overflow = c.patterns.Groups(); overflow != nil {
		found.unassigned = *overflow
	}
	found.background, _ = c.background.Groups()
	for g := range found.disjoint {
		for _, s := range g.services {
			for i := range s.levels {
				found.traffic.service([]byte(s.name)).level(0).Merge(&s.levels[i].Periods)
			}
		}
	}
	return found
}
