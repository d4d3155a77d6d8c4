package census

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// counting is one request for all of a part's cells, so that its totals and buckets agree.
type counting struct {
	*taker
	part  *peel.Part
	cells []*peel.Cell
	query dsl.Object
	// covers lists the periods that the request is about.
	covers []int
	// rough skips what a background pattern can do without.
	rough bool
	// grid lacks its period.
	grid grid
	// marked counts by the cells' markers, which is right as long as the counts add up.
	marked bool
	// ordered gives an event that two cells match to the first.
	ordered bool
	// worse lists the levels that a cell may have beyond the mildest.
	worse []logs.Level
}

type counted struct {
	Count int64 `json:"doc_count"`
}

type cellsReply struct {
	Cells struct {
		// Buckets has one for each cell, and a last one for the events in none.
		Buckets []cellBucket `json:"buckets"`
	} `json:"cells"`
	Folded counted `json:"folded"`
}

type cellBucket struct {
	tallied
	Window   periodBucket `json:"window"`
	Baseline periodBucket `json:"baseline"`
	Levels   struct {
		Buckets []counted `json:"buckets"`
	} `json:"levels"`
	Messages *struct {
		Value int64 `json:"value"`
	} `json:"messages"`
}

type periodBucket struct {
	Buckets []tallied `json:"buckets"`
}

func (c *counting) within(b *cellBucket, period int) *tallied {
	if len(c.covers) == 1 {
		return &b.tallied
	}
	if buckets := [][]tallied{b.Window.Buckets, b.Baseline.Buckets}[period]; len(buckets) > 0 {
		return &buckets[0]
	}
	return new(tallied)
}

// countings asks period by period, which spares the server sorting each event into
// one. Regexps cost the same for any period, so they serve both in one request.
func (t *taker) countings(part *peel.Part, rough bool) []*counting {
	both := t.newCounting(part, rough)
	switch {
	case len(both.cells) == 0:
		return nil
	case len(t.periods) == 2 && slices.ContainsFunc(both.cells, func(cell *peel.Cell) bool { return cell.Whole }):
		both.covers = []int{0, 1}
		return []*counting{both}
	}
	var each []*counting
	for period := range t.periods {
		c := *both
		c.covers, c.query = []int{period}, dsl.All(part.Layout.Clock.During(t.periods[period]), both.query)
		each = append(each, &c)
	}
	return each
}

func (c *counting) run(ctx context.Context, s *stratum) error {
	for {
		var reply cellsReply
		total, err := c.part.Layout.Aggregate(ctx, c.call, c.query, c.aggs(), &reply)
		sum, split := int64(0), true
		for i := range reply.Cells.Buckets {
			sum += reply.Cells.Buckets[i].Count
			for _, period := range c.covers {
				split = split && c.grid.addsUp(c.within(&reply.Cells.Buckets[i], period))
			}
		}
		switch {
		case rest.Refused(err, rest.TooManyBuckets) && c.grid.coarseness < logs.MaxBuckets:
			c.grid.coarseness *= 4
		case err != nil:
			return err
		case !split:
			c.grid.services = 0
		case sum > total && c.marked:
			c.marked = false
		case sum > total && !c.ordered && !c.part.Unprobed:
			c.ordered = true
		default:
			c.apply(s, &reply)
			return nil
		}
	}
}

func (t *taker) newCounting(part *peel.Part, rough bool) *counting {
	c := &counting{taker: t, part: part, rough: rough, grid: grid{layout: part.Layout, coarseness: 1}}
	var unwanted []dsl.Object
	series := 0
	for _, cell := range part.Cells {
		if cell.Group.Class != 0 {
			unwanted = append(unwanted, cell.Clause)
			continue
		}
		c.cells = append(c.cells, cell)
		series += len(t.periods) * len(servicesOf(cell.Witnesses()))
	}
	if c.query = dsl.All(part.Scope, part.Unread); len(unwanted) > 0 {
		var wanted []dsl.Object
		for _, cell := range c.cells {
			wanted = append(wanted, cell.Clause)
		}
		c.query = dsl.All(c.query, dsl.Any(wanted...))
	}
	c.marked = len(unwanted) == 0 && part.Read == part.Remainder && !slices.ContainsFunc(c.cells, func(cell *peel.Cell) bool { return cell.Marker == nil })
	c.grid.coarseness += series * logs.MaxBuckets / maxBuckets
	if part.Layout.Role(logs.RoleService).Group != "" {
		c.grid.services = maxServices
	}
	if !rough {
		c.worse = slices.DeleteFunc(slices.Clone(compile.AtLeast(t.request.Level)), func(level logs.Level) bool {
			return dsl.IsNothing(t.levels[part.Layout].Stated(level)) || !slices.ContainsFunc(c.cells, func(cell *peel.Cell) bool {
				return worstOf(cell.Witnesses()).Rank() < level.Rank()
			})
		})
	}
	return c
}

func (c *counting) gridFor(period int) grid {
	g := c.grid
	g.period, g.edges = c.periods[period], period == 0 && !c.rough
	return g
}

func (c *counting) aggs() dsl.Object {
	l := c.part.Layout
	each := c.gridFor(c.covers[0]).aggs()
	if len(c.covers) > 1 {
		each = dsl.Object{}
		for period, name := range []string{"window", "baseline"} {
			agg := l.Clock.Period(c.periods[period])
			agg["aggs"], each[name] = c.gridFor(period).aggs(), agg
		}
	}
	var clauses, levels []dsl.Object
	var folded []string
	for _, cell := range c.cells {
		clause := cell.Clause
		if c.marked {
			clause = cell.Marker
		} else if c.ordered {
			clause = dsl.Without(clause, dsl.Any(c.clauses()[:len(clauses)]...))
		}
		if clauses = append(clauses, clause); cell.Whole {
			folded = append(folded, otherCase(cell.Example()))
		}
	}
	for _, level := range c.worse {
		levels = append(levels, c.levels[l].Stated(level))
	}
	if len(levels) > 0 {
		each["levels"] = dsl.Object{"filters": dsl.Object{"filters": levels}}
	}
	aggs := dsl.Object{"cells": dsl.Object{"filters": dsl.Object{"filters": clauses, "other_bucket": !c.rough}, "aggs": each}}
	if message := l.Role(logs.RoleMessage); len(folded) > 0 && !c.rough {
		// A regexp is not exact on a keyword that folds case, or that holds several messages.
		aggs["folded"] = dsl.Object{"filter": dsl.Terms(message.Whole, slices.DeleteFunc(folded, func(s string) bool { return s == "" })...)}
		if message.Group != "" {
			each["messages"] = dsl.Object{"value_count": dsl.Object{"field": message.Group}}
		}
	}
	return aggs
}

func (c *counting) clauses() []dsl.Object {
	clauses := make([]dsl.Object, len(c.cells))
	for i, cell := range c.cells {
		clauses[i] = cell.Clause
	}
	return clauses
}

// otherCase gives the message in another letter case, or "" if it has none.
func otherCase(message string) string {
	for _, other := range []string{strings.ToUpper(message), strings.ToLower(message)} {
		if other != message {
			return other
		}
	}
	return ""
}

func (c *counting) apply(s *stratum, reply *cellsReply) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.grid.services == 0 {
		c.warnUnsplit(c.part.Layout)
	}
	ceiling := logs.Exact
	for i := range reply.Cells.Buckets {
		bucket := &reply.Cells.Buckets[i]
		if i >= len(c.cells) {
			c.addLate(s, bucket)
			break
		}
		cell, e := c.cells[i], s.entries[c.cells[i].Group]
		for _, period := range c.covers {
			c.gridFor(period).addTo(e.services, period, c.within(bucket, period), busiest(servicesOf(cell.Witnesses())))
		}
		e.raise(worstOf(cell.Witnesses()))
		for at, level := range bucket.Levels.Buckets {
			if level.Count > 0 && at < len(c.worse) {
				e.raise(c.worse[at])
			}
		}
		if c.ordered || cell.Whole && (reply.Folded.Count > 0 || bucket.Messages != nil && bucket.Messages.Value > bucket.Count) {
			ceiling = logs.Matched
		}
	}
	for _, e := range s.entries {
		e.Accuracy = peel.Worse(e.Accuracy, ceiling)
	}
}

// addLate counts the events that became searchable after the remainder was read.
func (c *counting) addLate(s *stratum, bucket *cellBucket) {
	late := services{}
	for _, period := range c.covers {
		c.gridFor(period).addTo(late, period, c.within(bucket, period), "")
	}
	for _, periods := range late {
		s.unassigned.Merge(periods)
	}
	if bucket.Count > 0 {
		c.call.Warn(fault.Warn("late_events", "Events arrived during the census, and some of them are counted without a pattern."))
	}
}

func servicesOf(rows []*peel.Row) map[string]int64 {
	counts := map[string]int64{}
	for _, row := range rows {
		counts[row.Service()]++
	}
	return counts
}

// busiest picks the service with the most events, and the first by name among equals.
func busiest(counts map[string]int64) string {
	best, most := "", int64(-1)
	for name, count := range counts {
		if count > most || count == most && name < best {
			best, most = name, count
		}
	}
	return best
}

func worstOf(rows []*peel.Row) logs.Level {
	return slices.MaxFunc(rows, func(a, b *peel.Row) int { return a.Level().Rank() - b.Level().Rank() }).Level()
}
