package logfile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logfile/record"
	"github.com/searchops-dev/searchops/core/logs"
)

// describer rereads the few events that a census kept references to.
type describer struct {
	*snapshot
	groups map[*logs.Pattern]*group
	// others holds every group, so that each event of the window is in exactly one.
	others []*group
}

// label is one value of one field.
type label struct{ path, value string }

// inspection is one worker's part of describe. Samples overlap, so it remembers what it read.
type inspection struct {
	*describer
	parser *record.Parser
	labels map[ref][]label
}

func (d *describer) describe(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	if slices.ContainsFunc(patterns, func(p *logs.Pattern) bool { return d.groups[p] == nil }) {
		return nil, fault.New(fault.Internal, "a pattern to describe is not from this census")
	}
	descriptions := make([]logs.Description, len(patterns))
	var next atomic.Int64
	workers, ctx := errgroup.WithContext(ctx)
	for range min(d.workers, len(patterns)) {
		workers.Go(func() error {
			in := &inspection{d, record.NewParser(d.options.Profile), map[ref][]label{}}
			for i := next.Add(1) - 1; i < int64(len(patterns)); i = next.Add(1) - 1 {
				if err := cmp.Or(ctx.Err(), in.fill(ctx, &descriptions[i], d.groups[patterns[i]], profiles)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	return descriptions, nil
}

func (in *inspection) fill(ctx context.Context, description *logs.Description, g *group, profiles bool) error {
	shares := slices.DeleteFunc(slices.Clone(g.shares), func(s *share) bool { return s.Window.Count == 0 })
	if len(shares) == 0 {
		return nil
	}
	first := shares[0].first
	var examples least
	for _, s := range shares {
		if earlier(s.first, first) {
			first = s.first
		}
	}
	for _, s := range shares {
		for _, at := range s.sample {
			if profiles && at != first {
				examples.offer(at, exampleCount, byLot)
			}
		}
	}
	slices.SortFunc(examples, byTime)
	events, err := in.events(ctx, in.parser, append([]ref{first}, examples...), false)
	if err != nil {
		return err
	}
	if description.First = events[0]; !profiles {
		return nil
	}
	description.Examples = events[1:]
	busiest := slices.MinFunc(shares, func(a, b *share) int {
		return cmp.Or(cmp.Compare(b.Window.Count, a.Window.Count), strings.Compare(a.Service, b.Service))
	})
	if description.Inside, err = in.profile(ctx, busiest.sample); err != nil {
		return err
	}
	description.Outside, err = in.profile(ctx, in.outside(g, busiest.Service))
	return err
}

// outside samples a service's events that are not in the group.
func (in *inspection) outside(g *group, service string) (sample least) {
	for _, other := range in.others {
		if s := other.find([]byte(service)); s != nil && other != g {
			for _, at := range s.sample {
				sample.offer(at, sampleSize, byLot)
			}
		}
	}
	return sample
}

func (in *inspection) profile(ctx context.Context, sample []ref) (logs.FieldProfile, error) {
	profile := logs.FieldProfile{Events: int64(len(sample)), Values: map[string]map[string]int64{}}
	for _, at := range sample {
		labels, known := in.labels[at]
		if !known {
			if err := in.reread(ctx, in.parser, at, func(r *record.Record) { labels = labelsOf(r) }); err != nil {
				return profile, err
			}
			in.labels[at] = labels
		}
		for _, l := range labels {
			if profile.Values[l.path] == nil {
				profile.Values[l.path] = map[string]int64{}
			}
			profile.Values[l.path][l.value]++
		}
	}
	return profile, nil
}

// labelsOf gives each short value once, also where an array repeats it.
func labelsOf(r *record.Record) (labels []label) {
	for field := range r.Fields() {
		if !field.Plays && len(field.Value) > 0 && len(field.Value) <= maxProfiledValue {
			labels = append(labels, label{field.Path, text(field.Value)})
		}
	}
	slices.SortFunc(labels, func(a, b label) int {
		return cmp.Or(strings.Compare(a.path, b.path), strings.Compare(a.value, b.value))
	})
	return slices.Compact(labels)
}
