package logfile

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Census counts every event exactly: in one pass, unless the log is too varied for that.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	found, err := s.count(ctx, request)
	if errors.Is(err, errTooVaried) {
		found, err = s.countVaried(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	var more []string
	if request.Level != "" {
		more = append(more, string(logs.RoleLevel))
	}
	census := &logs.Census{Coverage: s.coverage(request.Query, more...), Scanned: found.scanned, Traffic: found.traffic.pattern(nil).Services}
	d := &describer{snapshot: s, request: request, counts: found, groups: map[*logs.Pattern]*group{}}
	for _, g := range found.patterns {
		census.Patterns = append(census.Patterns, g.Value.pattern(g.Template))
		d.groups[census.Patterns[len(census.Patterns)-1]] = g.Value
	}
	for _, g := range found.background {
		census.Background = append(census.Background, g.Value.pattern(g.Template))
	}
	if request.Sample {
		census.Warnings = slices.DeleteFunc(census.Warnings, func(w fault.Warning) bool { return w.Code == "only_spans" })
		census.Sample = s.sample(found, slices.Concat(census.Patterns, census.Background))
	}
	found.background, census.Describe = nil, d.describe
	if len(found.unassigned.shares) > 0 {
		census.Unassigned = found.unassigned.pattern(nil).Total()
		census.Warnings = append(census.Warnings, fault.Warn("too_many_patterns",
			"%d events are counted but have no pattern, because the messages are too varied; narrow the time range or add a filter.", census.Unassigned.Window.Count))
	}
	if found.folded {
		census.Warnings = append(census.Warnings, fault.Warn("too_many_services",
			"There are too many services to count each pattern by each, so the least active are counted together and not named; add a filter, or name another service field in a profile."))
	}
	return census, ctx.Err()
}

// counts is the outcome of a census.
type counts struct {
	patterns, background []pattern.Group[group]
	// unassigned holds the events at the level that have no pattern, rest those
	// below the level, and traffic all.
	unassigned, rest, traffic group
	scanned                   int64
	sampler                   *count.Sampler[ref]
	// sampled is set when the shares of patterns, unassigned and rest have their samples.
	sampled bool
	// folded is set when some services are counted as none.
	folded bool
}

// sieve is a census request as one worker applies it.
type sieve struct {
	selection
	baseline period
	level    uint8
	mineRest bool
	feed     *count.Feed[ref]
}

// sides says in which periods an event lies.
type sides struct{ window, baseline bool }

func (p *Provider) sieveOf(request logs.CensusRequest) sieve {
	s := sieve{selection: p.selectionOf(request.Query), baseline: never, level: uint8(request.Level.Rank()), mineRest: request.Background}
	if request.Baseline != nil {
		s.baseline = periodOf(*request.Baseline)
	}
	return s
}

func (s *sieve) skips(c *chunk) bool {
	return !s.period.touches(c) && !s.baseline.touches(c) || !mayHold(s.filter, c)
}

func (s *sieve) sift(r *parse.Record) (in sides, counted bool) {
	in = sides{s.period.contains(r.Time), s.baseline.contains(r.Time)}
	return in, (in.window || in.baseline) && (s.filter == nil || s.holds(r))
}

var errTooVaried = errors.New("too varied to count in one pass")

// count mines, counts and samples in one pass, in which each worker has its own
// tallies. It gives up with errTooVaried once those outgrow their budget.
func (s *snapshot) count(ctx context.Context, request logs.CensusRequest) (*counts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	left := &allowance{stop: stop}
	left.tallies.Store(s.budget.tallyBytes)
	left.samples.Store(s.budget.sampleBytes)
	sampler := s.samplerFor(request)
	counters, err := scan(ctx, s, false, func() *counter {
		return &counter{sieve: s.sieveOf(request).feeding(sampler), left: left, patterns: pattern.NewMiner((*group).merge), background: pattern.NewMiner((*group).merge)}
	})
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		return nil, err
	}
	all := counters[0]
	for _, c := range counters[1:] {
		all.patterns.Merge(c.patterns)
		all.background.Merge(c.background)
		all.rest.merge(&c.rest)
		all.scanned += c.scanned
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	found := &counts{sampler: sampler, rest: all.rest, scanned: all.scanned, sampled: left.samples.Load() > 0}
	var overflow *group
	if found.patterns, overflow = all.patterns.Groups(); overflow != nil {
		found.unassigned = *overflow
	}
	found.background, _ = all.background.Groups()
	for g := range found.disjoint {
		for _, from := range g.shares {
			for i := range from.levels {
				found.traffic.share([]byte(from.Service)).at("").Merge(&from.levels[i].Periods)
			}
		}
	}
	pairs := 0
	for _, g := range slices.Concat(found.patterns, found.background) {
		pairs += len(g.Value.shares)
	}
	// Whether a pass fits its budget depends on the workers, so it must not stand where countVaried would fold.
	if len(found.traffic.shares) > s.budget.services || pairs > s.budget.pairs {
		return nil, errTooVaried
	}
	return found, nil
}

// disjoint visits groups that between them hold each event once.
func (c *counts) disjoint(yield func(*group) bool) {
	for _, g := range c.patterns {
		if !yield(g.Value) {
			return
		}
	}
	_ = yield(&c.unassigned) && yield(&c.rest)
}

// allowance is the bytes that the workers of a pass may still take.
type allowance struct {
	tallies, samples atomic.Int64
	tags             atomic.Uint32
	stop             context.CancelCauseFunc
}

// counter is one worker's part of count.
type counter struct {
	sieve
	left *allowance
	// unsampled is set once the allowance for samples has run out.
	unsampled bool

	patterns, background *pattern.Miner[group]
	// rest holds the events below the level, whether or not they are mined too.
	rest       group
	restShares shareCache
	scanned    int64
}

func (c *counter) add(r *parse.Record, file int32) {
	in, counted := c.sift(r)
	if !counted {
		return
	}
	c.scanned++
	var s *share
	var g *group
	if r.Level >= c.level {
		g = c.patterns.Add(r.Text())
		s = g.shareFor(r)
	} else if s = c.restShares.share(&c.rest, r.Service); c.mineRest {
		g = c.background.Add(r.Text())
		c.count(g.shareFor(r), r, in)
	}
	c.count(s, r, in)
	if g != nil && c.feed != nil {
		if len(g.tags) == 0 {
			g.tags = []uint32{c.left.tags.Add(1)}
		}
		c.feed.Add(r, drawn(r, file, g.tags[0]))
	}
	if !in.window {
		return
	}
	if r.Time <= s.first.time || s.first.time == logs.NoTime || s.first.length == 0 {
		s.offerFirst(refOf(r, file))
	}
	if lot := lotOf(r); !c.unsampled && mayEnter(s.sample, lot) {
		room := cap(s.sample)
		if s.sample.offer(drawn(r, file, lot), sampleSize, byLot); cap(s.sample) > room {
			c.unsampled = c.left.samples.Add(int64(room-cap(s.sample))*refBytes) <= 0
		}
	}
}

func (c *counter) count(s *share, r *parse.Record, in sides) {
	if grown := growth(s.count(r.Level, r.Time, in), in); grown > 0 && c.left.tallies.Add(-int64(grown)) < 0 {
		c.left.stop(errTooVaried)
	}
}

func (p *Provider) samplerFor(request logs.CensusRequest) *count.Sampler[ref] {
	if !request.Sample {
		return nil
	}
	return count.NewSampler(count.DefaultSampleBudget, byTime)
}

func (s sieve) feeding(sampler *count.Sampler[ref]) sieve {
	if sampler != nil {
		s.feed = sampler.Feed()
	}
	return s
}

func (s *sieve) skipsSpans(c *chunk) bool {
	return s.feed == nil || !s.period.touches(c) && !s.baseline.touches(c)
}

func (s *sieve) wantsSpan(traceID []byte, start int64) bool {
	return s.feed != nil && (s.period.contains(start) || s.baseline.contains(start)) && s.feed.WantsTrace(traceID)
}

func (s *sieve) addSpan(span *logs.Span) { s.feed.AddSpan(span) }

// sample takes the patterns of found, and then those of its background.
func (s *snapshot) sample(found *counts, patterns []*logs.Pattern) *logs.Sample {
	byTag := map[uint32]*logs.Pattern{}
	for i, g := range slices.Concat(found.patterns, found.background) {
		for _, tag := range g.Value.tags {
			byTag[tag] = patterns[i]
		}
	}
	sample, refs := found.sampler.Sample(func(at ref) *logs.Pattern { return byTag[at.lot] })
	found.sampler = nil
	sample.Read = func(ctx context.Context, lines []*logs.Line) ([]logs.Event, error) {
		wanted := make([]ref, len(lines))
		for i, line := range lines {
			wanted[i] = refs[line.Key]
		}
		return s.events(ctx, parse.NewParser(s.options.Profile), wanted, pageBytes/max(1, len(wanted)), true)
	}
	return sample
}
