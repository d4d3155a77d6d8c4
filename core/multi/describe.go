package multi

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// describe asks each member about its parts of the patterns.
func (c *census) describe(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	wanted := make([][]*logs.Pattern, len(c.answers))
	for _, merged := range patterns {
		if c.parts[merged] == nil {
			return nil, fault.New(fault.Internal, "a pattern to describe is not from this census")
		}
		for _, part := range c.parts[merged] {
			if part.pattern.Total().Window.Count > 0 {
				wanted[part.answer] = append(wanted[part.answer], part.pattern)
			}
		}
	}
	found := make([][]logs.Description, len(c.answers))
	calls, ctx := tasks.WithContext(ctx)
	for i, a := range c.answers {
		if len(wanted[i]) > 0 {
			calls.Go(func() (err error) {
				found[i], err = a.value.Describe(ctx, wanted[i], profiles)
				return err
			})
		}
	}
	if err := calls.Wait(); err != nil {
		return nil, err
	}
	descriptions := make([]logs.Description, len(patterns))
	for at, merged := range patterns {
		d, service := &descriptions[at], busiest(merged.Services)
		var inside, outside []weighted
		for i, a := range c.answers {
			for j, part := range wanted[i] {
				if c.merged[part] != merged {
					continue
				}
				own := found[i][j]
				own.First.Source = a.name
				nameSource(own.Examples, a.name)
				if d.First.Source == "" || !own.First.Time.IsZero() && (d.First.Time.IsZero() || own.First.Time.Before(d.First.Time)) {
					d.First = own.First
				}
				if d.Examples = append(d.Examples, own.Examples...); busiest(part.Services) == service {
					events := eventsOf(part.Services, service)
					inside, outside = append(inside, weighted{own.Inside, events}), append(outside, weighted{own.Outside, eventsOf(a.value.Traffic, service) - events})
				}
			}
		}
		slices.SortStableFunc(d.Examples, func(a, b logs.Event) int { return a.Time.Compare(b.Time) })
		d.Inside, d.Outside = mergeProfiles(inside), mergeProfiles(outside)
	}
	return descriptions, nil
}

func eventsOf(tallies []logs.ServiceTally, service string) (events int64) {
	for i := range tallies {
		if tallies[i].Service == service {
			events += tallies[i].Window.Count
		}
	}
	return events
}

// busiest gives the service with most events in the window, and the first of equals.
func busiest(tallies []logs.ServiceTally) (service string) {
	events := map[string]int64{}
	for i := range tallies {
		name := tallies[i].Service
		if events[name] += tallies[i].Window.Count; events[name] > events[service] {
			service = name
		}
	}
	return service
}

// weighted is a profile and the number of events that it stands for.
type weighted struct {
	logs.FieldProfile
	standsFor int64
}

// mergeProfiles scales each profile down to the share at which the sparsest was sampled, and adds them up.
func mergeProfiles(profiles []weighted) (merged logs.FieldProfile) {
	shareOf := func(p weighted) float64 { return float64(p.Events) / float64(max(p.standsFor, p.Events)) }
	profiles = slices.DeleteFunc(profiles, func(p weighted) bool { return p.Events == 0 })
	if len(profiles) == 0 {
		return merged
	}
	least := shareOf(slices.MinFunc(profiles, func(a, b weighted) int { return cmp.Compare(shareOf(a), shareOf(b)) }))
	merged.Values = map[string]map[string]int64{}
	for _, p := range profiles {
		scaled := func(n int64) int64 { return int64(math.Round(float64(n) * least / shareOf(p))) }
		merged.Events += scaled(p.Events)
		for field, values := range p.Values {
			if merged.Values[field] == nil {
				merged.Values[field] = map[string]int64{}
			}
			for value, n := range values {
				merged.Values[field][value] += scaled(n)
			}
		}
	}
	return merged
}
