package logfile

import (
	"context"
	"hash/crc32"
	"math"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/record"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Census reads every event once and counts it exactly.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	counters, err := scan(ctx, s, false, func() *counter { return p.newCounter(request) })
	if err != nil {
		return nil, err
	}
	all := counters[0]
	for _, c := range counters[1:] {
		all.merge(c)
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	var more []string
	if request.Level != "" {
		more = append(more, string(logs.RoleLevel))
	}
	census := &logs.Census{Coverage: s.coverage(request.Query, more...), Scanned: all.scanned}
	d := &describer{snapshot: s, groups: map[*logs.Pattern]*group{}, others: []*group{&all.rest}}
	var traffic group
	traffic.merge(&all.rest)
	groups, overflow := all.patterns.Groups()
	for _, g := range groups {
		census.Patterns = append(census.Patterns, g.Value.pattern(g.Template))
		d.groups[census.Patterns[len(census.Patterns)-1]] = g.Value
		d.others = append(d.others, g.Value)
		traffic.merge(g.Value)
	}
	if overflow != nil {
		census.Unassigned = overflow.pattern(nil).Total()
		census.Warnings = append(census.Warnings, fault.Warn("too_many_patterns",
			"%d events are counted but have no pattern, because the messages are too varied; narrow the time range or add a filter.", census.Unassigned.Window.Count))
		d.others = append(d.others, overflow)
		traffic.merge(overflow)
	}
	background, _ := all.background.Groups()
	for _, g := range background {
		census.Background = append(census.Background, g.Value.pattern(g.Template))
	}
	census.Traffic, census.Describe = traffic.pattern(nil).Services, d.describe
	return census, ctx.Err()
}

// counter is one worker's part of a census.
type counter struct {
	selection
	baseline period
	level    uint8
	mineRest bool
	checksum *crc32.Table

	patterns, background *pattern.Miner[group]
	// rest holds the events below the level, whether or not they are mined too.
	rest    group
	scanned int64
}

func (p *Provider) newCounter(request logs.CensusRequest) *counter {
	c := &counter{
		selection: p.selectionOf(request.Query), baseline: never, level: uint8(request.Level.Rank()), mineRest: request.Background,
		patterns: pattern.NewMiner((*group).merge), background: pattern.NewMiner((*group).merge),
		checksum: crc32.MakeTable(crc32.Castagnoli),
	}
	if request.Baseline != nil {
		c.baseline = periodOf(*request.Baseline)
	}
	return c
}

func (c *counter) skips(ch *chunk) bool {
	return !c.period.touches(ch) && !c.baseline.touches(ch) || !mayHold(c.filter, ch)
}

func (c *counter) add(r *record.Record, file int32) {
	inWindow, inBaseline := c.period.contains(r.Time), c.baseline.contains(r.Time)
	if !inWindow && !inBaseline || c.filter != nil && !c.holds(r) {
		return
	}
	c.scanned++
	g := &c.rest
	if r.Level >= c.level {
		g = c.patterns.Add(r.Text())
	} else if c.mineRest {
		c.background.Add(r.Text()).count(r, inWindow, inBaseline)
	}
	if share := g.count(r, inWindow, inBaseline); inWindow {
		lot := c.lot(r)
		if r.Time <= share.first.time || share.first.time == logs.NoTime || len(share.sample) < sampleSize || lot <= share.sample[0].lot {
			at := refOf(r, file)
			at.lot = lot
			share.keep(at)
		}
	}
}

// lot comes from the event itself, so line endings and blank lines do not change
// a sample. A trace id or a fine time spares reading the whole line.
func (c *counter) lot(r *record.Record) uint32 {
	key := uint64(len(r.Raw))
	switch {
	case len(r.Trace) >= 16:
		key += hashEnds(r.Trace)
	case r.Time != logs.NoTime && r.Time%1e9 != 0:
		key += hashEnds(r.Raw)
	default:
		key += uint64(crc32.Checksum(r.Raw, c.checksum))
	}
	return uint32(mix(key, uint64(r.Time)) >> 32)
}

func (c *counter) merge(other *counter) {
	c.patterns.Merge(other.patterns)
	c.background.Merge(other.background)
	c.rest.merge(&other.rest)
	c.scanned += other.scanned
}

// group counts some events by service.
type group struct {
	level  uint8
	shares []*share
	// byService is made once there are too many shares to look through.
	byService map[string]*share
}

// share is one service's events in a group.
type share struct {
	logs.ServiceTally
	// first is set once sample is not empty. Both cover the window only.
	first  ref
	sample least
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

func (g *group) share(service []byte) *share {
	const few = 6
	if s := g.find(service); s != nil {
		return s
	}
	s := &share{ServiceTally: logs.ServiceTally{Service: string(service)}}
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

func (g *group) count(r *record.Record, inWindow, inBaseline bool) *share {
	g.level = max(g.level, r.Level)
	s := g.share(r.Service)
	if inWindow {
		s.Window.Add(r.Time)
	}
	if inBaseline {
		s.Baseline.Add(r.Time)
	}
	return s
}

// keep offers an event to the sample. Keeping those with the least lots makes
// the sample even, whatever the order, and lets samples be merged.
func (s *share) keep(at ref) {
	if len(s.sample) == 0 || earlier(at, s.first) {
		s.first = at
	}
	s.sample.offer(at, sampleSize, byLot)
}

// earlier puts events without a time last, so that a first event has one if any has.
func earlier(a, b ref) bool {
	for _, r := range []*ref{&a, &b} {
		if r.time == logs.NoTime {
			r.time = math.MaxInt64
		}
	}
	return byTime(a, b) < 0
}

func (g *group) merge(other *group) {
	g.level = max(g.level, other.level)
	for _, from := range other.shares {
		to := g.share([]byte(from.Service))
		to.Merge(&from.Periods)
		if len(from.sample) > 0 && (len(to.sample) == 0 || earlier(from.first, to.first)) {
			to.first = from.first
		}
		for _, at := range from.sample {
			to.sample.offer(at, sampleSize, byLot)
		}
	}
}

func (g *group) pattern(template *pattern.Template) *logs.Pattern {
	p := &logs.Pattern{Template: template, Level: record.Level(g.level), Accuracy: logs.Exact}
	for _, s := range g.shares {
		p.Services = append(p.Services, s.ServiceTally)
	}
	slices.SortFunc(p.Services, func(a, b logs.ServiceTally) int { return strings.Compare(a.Service, b.Service) })
	return p
}
