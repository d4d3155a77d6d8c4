package count

import (
	"context"
	"errors"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/tasks"
)

var errTooVaried = errors.New("too varied for the budget")

// countWhileMining gives each worker its own miners, which keep a group for each
// shape of message. It gives up with errTooVaried once those outgrow the budget.
func (e Engine) countWhileMining(ctx context.Context, request logs.CensusRequest, state *Counted, added Stream) (*counts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	counters, err := scan(ctx, added, false, func() *counter {
		c := &counter{censusScope: e.scopeOf(request, state.sampler), shared: state, stop: stop}
		c.patterns, c.background = pattern.NewMiner(c.merged[0].merge), pattern.NewMiner(c.merged[1].merge)
		return c
	})
	if err != nil {
		return nil, err
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	if state.all == nil {
		state.all, counters = counters[0], counters[1:]
	}
	found, err := state.all.countsWith(counters)
	if err != nil {
		return nil, err
	}
	merged := &state.all.merged
	found.sampler, found.profiled = state.sampler, state.profiles.Load() > 0
	// Merging the workers has freed what they had in common, which a later pass may take.
	if state.tallies.Store(e.Budget.TallyBytes - merged[0].tallies - merged[1].tallies); found.profiled {
		state.profiles.Store(e.Budget.ProfileBytes - merged[0].profiles - merged[1].profiles)
	}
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

// counter is one worker's part of countWhileMining.
type counter struct {
	censusScope
	shared *Counted
	stop   context.CancelCauseFunc
	// unprofiled is set once the allowance for profiles has run out.
	unprofiled bool

	patterns, background *pattern.Miner[group]
	// below holds the events below the level, whether or not they are mined too.
	below group
	// recent spares most looks into the services of below.
	recent  [256]*serviceCount
	scanned int64
	// merged is the bytes of the groups that each miner has merged. After countsWith, that is all of them.
	merged [2]weight
}

type weight struct{ tallies, profiles int64 }

func (w *weight) merge(dst, src *group) {
	dst.merge(src)
	for _, s := range src.services {
		w.profiles += int64(cap(s.sample.refs)) * refBytes
		for i := range s.levels {
			w.tallies += tallyBytes + 4*int64(cap(s.levels[i].Window.Series.Counts)+cap(s.levels[i].Baseline.Series.Counts))
		}
	}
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
		c.stop(errTooVaried)
	}
	sampled := mined != nil && c.feed != nil
	if !sampled && !in.window {
		return
	}
	hash := eventHash(r)
	if sampled {
		if len(mined.tags) == 0 {
			mined.tags = []uint32{c.shared.tags.Add(1)}
		}
		if s.fed == nil {
			s.fed = c.feed.service(r.Service)
		}
		c.feed.add(r, s.fed, input, hash, mined.tags[0])
	}
	if !in.window {
		return
	}
	if r.Time <= s.first.Time || s.first.Time == logs.NoTime || s.first.Length == 0 {
		s.offerFirst(RefOf(r, input))
	}
	if room := cap(s.sample.refs); !c.unprofiled && s.sample.admits(hash) {
		if s.sample.offer(hashedRefOf(r, input, hash)); cap(s.sample.refs) > room {
			c.unprofiled = c.shared.profiles.Add(int64(room-cap(s.sample.refs))*refBytes) <= 0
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

// countsWith moves the events of other counters into c, and turns the shapes into patterns.
func (c *counter) countsWith(others []*counter) (*counts, error) {
	found := &counts{}
	var grouping tasks.Group
	grouping.Go(func() error {
		for _, other := range others {
			c.background.Merge(other.background)
		}
		c.merged[1] = weight{}
		found.background, _ = c.background.Groups()
		return nil
	})
	grouping.Go(func() error {
		for _, other := range others {
			c.patterns.Merge(other.patterns)
			c.below.merge(&other.below)
			c.scanned += other.scanned
		}
		c.merged[0], found.scanned = weight{}, c.scanned
		c.merged[0].merge(&found.below, &c.below)
		var overflow *group
		if found.patterns, overflow = c.patterns.Groups(); overflow != nil {
			found.unassigned, found.roomy = *overflow, !c.patterns.Crowded()
		}
		return nil
	})
	if err := grouping.Wait(); err != nil {
		return nil, err
	}
	for g := range found.disjoint {
		for _, s := range g.services {
			for i := range s.levels {
				found.traffic.service([]byte(s.name)).level(0).Merge(&s.levels[i].Periods)
			}
		}
	}
	return found, nil
}
