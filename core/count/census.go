package count

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Census counts every event exactly. It mines and counts in one pass, unless the
// events are too varied for that to fit the budget.
func (e Engine) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	census, _, err := e.Recount(ctx, request, nil, e.Stream)
	return census, err
}

// Counted is the state of a census, from which a later one can go on.
type Counted struct {
	all     *counter
	sampler *Sampler
	// tallies and profiles are the bytes that it may still take, and tags the last tag given out.
	tallies, profiles atomic.Int64
	tags              atomic.Uint32
}

// Recount is Census for a stream that has grown since an earlier one with the same request.
// It uses up earlier, and scans only added: the events that are new. With no earlier state that
// is all of them. The state that it gives is nil when the events are too varied to keep one.
func (e Engine) Recount(ctx context.Context, request logs.CensusRequest, earlier *Counted, added Stream) (*logs.Census, *Counted, error) {
	state := earlier
	if state == nil {
		state = &Counted{sampler: e.samplerFor(request)}
		state.tallies.Store(e.Budget.TallyBytes)
		state.profiles.Store(e.Budget.ProfileBytes)
	}
	found, err := e.countWhileMining(ctx, request, state, added)
	if errors.Is(err, errTooVaried) {
		state = nil
		found, err = e.mineThenCount(ctx, request)
	}
	if err != nil {
		return nil, nil, err
	}
	return e.report(request, found), state, ctx.Err()
}

// counts is what a census found.
type counts struct {
	patterns, background []pattern.Group[group]
	// unassigned holds the events at the level that have no pattern, below those
	// below the level, and traffic all.
	unassigned, below, traffic group
	scanned                    int64
	// draw is nil unless a sample was asked for.
	draw *Draw
	// profiled is set when the services of patterns, unassigned and below have their samples.
	profiled bool
	// crowded is set when events may lack their pattern for want of memory.
	crowded bool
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
	if found.draw != nil {
		census.Sample = e.sample(found, byTag)
	}
	found.background, found.draw, census.Describe, census.Rare = nil, nil, d.describe, d.rare
	if n := census.Unassigned.Window.Count; n > 0 {
		census.Warnings = append(census.Warnings, WarnOfNoPattern(n, found.crowded))
	}
	if found.folded {
		census.Warnings = append(census.Warnings, fault.Warn("too_many_services",
			"There are too many services to count each pattern by each, so the least active are counted together and not named; add a filter, or name another service field in a profile."))
	}
	return census
}

// WarnOfNoPattern explains the events that a miner left without a pattern, given whether it was Crowded.
func WarnOfNoPattern(events int64, crowded bool) fault.Warning {
	if crowded {
		return fault.Warn("too_many_patterns", "The count includes %s with no pattern, because the messages are too varied; narrow the time range or add a filter.", doc.Counted(events, "event"))
	}
	return fault.Warn("no_pattern", "The count includes %s with no pattern, as when a message is only a secret and leaves no words to match; `searchops logs` lists every event.", doc.Counted(events, "event"))
}

func (e Engine) sample(found *counts, byTag map[uint32]*logs.Pattern) *logs.Sample {
	sample, refs := found.draw.Sample(func(tag uint32) *logs.Pattern { return byTag[tag] })
	for i := 0; found.folded && i < len(sample.Lines); i++ { // they were sampled as one service
		if line := &sample.Lines[i]; found.traffic.find(line.Service) == nil {
			line.Service = ""
		}
	}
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
	budget := e.Budget.Sample
	if request.Level != "" && !request.Background { // problems alone show no durations or paths, only what they share
		budget = SampleBudget{budget.WholeLines / 4, budget.Lines / 10, budget.WholeRequests / 10, budget.Requests / 20}
	}
	return NewSampler(budget)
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
