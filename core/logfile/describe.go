package logfile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
)

// describer rereads a few events of a census.
type describer struct {
	*snapshot
	request logs.CensusRequest
	counts  *counts
	groups  map[*logs.Pattern]*group
}

func (d *describer) describe(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	draws := make([]draw, len(patterns))
	for i, p := range patterns {
		if d.groups[p] == nil {
			return nil, fault.New(fault.Internal, "a pattern to describe is not from this census")
		}
		draws[i] = d.drawFor(d.groups[p])
	}
	if profiles && !d.counts.sampled {
		if err := d.redraw(ctx, patterns, draws); err != nil {
			return nil, err
		}
	}
	descriptions := make([]logs.Description, len(patterns))
	most := pageBytes / max(1, len(patterns)*(1+exampleCount))
	var next atomic.Int64
	workers, ctx := tasks.WithContext(ctx)
	for range min(d.workers, len(patterns)) {
		workers.Go(func() (err error) {
			parser := parse.NewParser(d.options.Profile)
			for i := next.Add(1) - 1; i < int64(len(patterns)) && err == nil; i = next.Add(1) - 1 {
				if profiles && d.counts.sampled {
					draws[i].drawFrom(d.counts, d.groups[patterns[i]])
				}
				descriptions[i], err = d.read(ctx, parser, &draws[i], most)
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return descriptions, nil
}

// drawFor gives an empty draw with the group's first event and busiest service.
func (d *describer) drawFor(g *group) draw {
	var all, busiest share
	for _, s := range g.shares {
		all.offerFirst(s.first)
		if (s.Service != "" || !d.counts.folded) && cmp.Or(cmp.Compare(s.inWindow(), busiest.inWindow()), strings.Compare(busiest.Service, s.Service)) > 0 {
			busiest = *s
		}
	}
	return draw{first: all.first, service: busiest.Service}
}

func (d *describer) read(ctx context.Context, parser *parse.Parser, from *draw, most int) (description logs.Description, err error) {
	if from.first.length == 0 {
		return description, nil
	}
	slices.SortFunc(from.examples, byTime)
	events, err := d.events(ctx, parser, append([]ref{from.first}, from.examples...), most, false)
	if err != nil {
		return description, err
	}
	if description.First = events[0]; len(from.inside) == 0 {
		return description, nil
	}
	description.Examples = events[1:]
	found := profile{}
	for side, sample := range [...]least[ref]{from.inside, from.outside} {
		slices.SortFunc(sample, byLot)
		for i, at := range sample {
			if err := d.reread(ctx, parser, at, func(r *parse.Record) { found.add(r, side, i) }); err != nil {
				return description, err
			}
		}
	}
	found.trim(len(from.inside), len(from.outside))
	description.Inside, description.Outside = found.side(0, len(from.inside)), found.side(1, len(from.outside))
	return description, nil
}
