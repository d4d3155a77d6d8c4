package count

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

var errTooVaried = errors.New("too varied for the budget")

// countWhileMining gives each worker its own miners, which keep a group for each
// shape of message. It gives up with errTooVaried once those outgrow the budget.
func (e Engine) countWhileMining(ctx context.Context, request logs.CensusRequest, state *Counted, added Stream) (*counts, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	counters, err := scan(ctx, added, false, func() *counter {
		return newCounter(e.scopeOf(request, state.sampler), state, stop)
	})
	for _, c := range counters {
		c.patterns.flush()
		c.background.flush()
	}
	if err = cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	logs.Report(ctx, logs.Progress{Stage: "grouping"})
	if state.all == nil {
		state.all, counters = counters[0], counters[1:]
	}
	var draw *Draw
	var drawing tasks.Group
	if state.sampler != nil {
		drawing.Go(func() (err error) {
			draw, err = state.sampler.Draw(ctx, e.Stream)
			return err
		})
	}
	found, err := state.all.countsWith(counters)
	if err = cmp.Or(drawing.Wait(), err); err != nil {
		return nil, err
	}
	patterns, background := state.all.patterns.merged, state.all.background.merged
	found.draw, found.profiled = draw, state.profiles.Load() > 0
	// Merging the workers has freed what they had in common, which a later pass may take.
	if state.tallies.Store(e.Budget.TallyBytes - patterns.tallies - background.tallies); found.profiled {
		state.profiles.Store(e.Budget.ProfileBytes - patterns.profiles - background.profiles)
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

type weight struct{ tallies, profiles int64 }

func (w *weight) merge(dst, src *group) {
	for _, s := range src.services {
		w.profiles += int64(cap(s.sample.refs)) * refBytes
		for i := range s.levels {
			w.tallies += tallyBytes + 4*int64(cap(s.levels[i].Window.Series.Counts)+cap(s.levels[i].Baseline.Series.Counts))
		}
	}
	dst.merge(src)
}

// countsWith moves the events of other counters into c, and turns the shapes into patterns.
func (c *counter) countsWith(others []*counter) (*counts, error) {
	found := &counts{}
	var grouping tasks.Group
	grouping.Go(func() error {
		for _, other := range others {
			c.background.Merge(other.background.Miner)
		}
		c.background.merged = weight{}
		found.background, _ = c.background.Groups()
		return nil
	})
	grouping.Go(func() error {
		for _, other := range others {
			c.patterns.Merge(other.patterns.Miner)
			c.below.merge(&other.below)
			c.scanned += other.scanned
		}
		c.patterns.merged, found.scanned = weight{}, c.scanned
		c.patterns.merged.merge(&found.below, &c.below)
		var overflow *group
		if found.patterns, overflow = c.patterns.Groups(); overflow != nil {
			found.unassigned, found.crowded = *overflow, c.patterns.Crowded()
		}
		return nil
	})
	if err := grouping.Wait(); err != nil {
		return nil, err
	}
	for g := range found.disjoint {
		for _, s := range g.services {
			for i := range s.levels {
				found.traffic.service(s.name).level(0).Merge(&s.levels[i].Periods)
			}
		}
	}
	return found, nil
}
