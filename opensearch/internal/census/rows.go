package census

import (
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
)

// addRows counts the events that were read.
func (t *taker) addRows(ctx context.Context, s *stratum, groups []*peel.Group, parts []*peel.Part) error {
	for _, e := range s.entries {
		for _, row := range e.Rows {
			e.raise(row.Level())
			for period := range t.periods {
				if row.Part.Read == row.Part.Remainder && t.holds(period, row.At) {
					t.add(e.services.of(row.Service()), period, row.At, 1)
				}
			}
		}
	}
	for _, part := range parts {
		for period := range t.periods {
			if part.Read == part.Remainder {
				continue
			}
			remainder := dsl.All(part.Layout.Clock.During(t.periods[period]), part.Scope, dsl.Not(part.Unread))
			total, err := part.Layout.Aggregate(ctx, t.call, remainder, nil, nil)
			if err != nil {
				return err
			}
			t.addSample(s, groups, part, period, total)
		}
	}
	return nil
}

// addSample shares a remainder of total events out among the rows of its sample.
// A pattern with too few rows to estimate from keeps only those.
func (t *taker) addSample(s *stratum, groups []*peel.Group, part *peel.Part, period int, total int64) {
	sample, size := make([][]*peel.Row, len(groups)), int64(0)
	for i, group := range groups {
		sample[i] = slices.DeleteFunc(slices.Clone(group.Rows), func(row *peel.Row) bool { return row.Part != part || !t.holds(period, row.At) })
		slices.SortFunc(sample[i], byLot)
		size += int64(len(sample[i]))
	}
	if size == 0 {
		side(&s.unassigned, period).Count += total
	}
	seen := int64(0)
	for i, group := range groups {
		e := s.entries[group]
		for _, row := range sample[i] {
			weight := (seen+1)*total/size - seen*total/size
			if seen++; e == nil {
				continue
			}
			own := weight
			if len(group.Rows) < minScaled {
				own = min(weight, 1)
			}
			t.add(e.services.of(row.Service()), period, row.At, own)
			t.add(&s.unassigned, period, row.At, weight-own)
		}
	}
}

func (t *taker) holds(period int, at int64) bool { return t.periods[period].Contains(time.Unix(0, at)) }

func (t *taker) warnOfGaps(groups []*peel.Group, parts []*peel.Part) {
	for _, group := range groups {
		if group.Template == nil && group.Class == 0 && len(group.Rows) > 0 {
			t.call.Warn(fault.Warn("too_many_patterns", "%d events differ too much from all others to be grouped.", len(group.Rows)))
		}
	}
	for _, part := range parts {
		if part.Read < part.Remainder {
			t.call.LeftOut(fault.Warn("budget",
				"%d events of %s fit no frequent pattern and are too many to read, so counts are estimated from %d of them. Narrow the time range or name a service.",
				part.Remainder, part.Layout.Name(), part.Read))
		} else if part.Unprobed {
			t.call.Warn(fault.Warn("look_alikes",
				"The index %s was counted by words alone, so a rare pattern may hide in a frequent one that has its words. Narrow the time range.", part.Layout.Name()))
		}
	}
}
