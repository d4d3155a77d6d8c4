package census

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// counting is one request for all the clauses of a part, so that its totals and buckets agree.
type counting struct {
	*part
	// grid lacks its period.
	grid grid
	// levels lists those that the events may have. Only several are told apart by the server.
	levels []logs.Level
	split  bool
	// background skips what such a pattern can do without.
	background bool
	// markers stand in for the clauses for as long as their counts add up.
	markers []dsl.Object
	// ordered gives an event that two clauses match to the first.
	ordered bool
	// fallbacks has the service seen most in each clause.
	fallbacks []string

	reply struct {
		Clauses struct {
			// Buckets has one for each clause, and unless in the background a last one for the events in none.
			Buckets []clauseBucket `json:"buckets"`
		} `json:"clauses"`
		Folded struct {
			Count int64 `json:"doc_count"`
		} `json:"folded"`
	}
}

type clauseBucket struct {
	Count  int64 `json:"doc_count"`
	Levels struct {
		// Buckets has one for each level, and a last one for the events whose level the server does not know.
		Buckets []clauseBucket `json:"buckets"`
	} `json:"levels"`
	Window   periodBucket `json:"window"`
	Baseline periodBucket `json:"baseline"`
	Messages struct {
		Value int64 `json:"value"`
	} `json:"messages"`
}

type periodBucket struct {
	Buckets []tallied `json:"buckets"`
}

func newCounting(p *part, levels []logs.Level, background bool) *counting {
	c := &counting{part: p, background: background, grid: grid{layout: p.Layout, coarseness: 1}}
	c.levels = slices.DeleteFunc(slices.Clone(levels), func(level logs.Level) bool { return dsl.IsNothing(p.levels.Known(p.Layout, level)) })
	c.split = len(c.levels) > 1 || len(c.levels) == 1 && !p.levels.AllStated && !background
	if !p.gaveUp {
		c.markers = p.input.Markers(p.plan)
	}
	sampled := map[*plan.Group][]*plan.Event{} // a clause may keep only a few
	for _, e := range p.input.Sample {
		sampled[e.Group] = append(sampled[e.Group], e)
	}
	series := 0
	for _, clause := range p.plan.Clauses {
		c.fallbacks = append(c.fallbacks, busiest(byService(clause.Events)))
		series += len(p.Periods) * likelyServices(byService(sampled[clause.Group()]))
	}
	c.grid.coarseness += series * logs.MaxBuckets / maxBuckets
	if p.Layout.Role(logs.RoleService).Group != "" {
		c.grid.services = maxServices
	}
	return c
}

func byService(events []*plan.Event) map[string]int64 {
	counts := map[string]int64{}
	for _, e := range events {
		counts[e.Service]++
	}
	return counts
}

// likelyServices adds to the services that a sample has those that it is likely to have missed, by how many it
// has once and twice (Chao's estimate). A grid that proves too fine has cost the server its memory by then.
func likelyServices(seen map[string]int64) int {
	var times [4]int
	for _, events := range seen {
		times[min(events, 3)]++
	}
	return min(len(seen)+times[1]*(times[1]-1)/(2*times[2]+2), maxServices)
}

// ask goes on until the server takes the request and its counts add up.
func (c *counting) ask(ctx context.Context) error {
	for {
		c.reply.Clauses.Buckets = nil
		total, err := c.Aggregate(ctx, c.unread(), c.aggs(), &c.reply)
		sum, addsUp := int64(0), true
		c.eachBucket(func(_ int, _ logs.Level, _ int, bucket *tallied) { addsUp = addsUp && c.grid.addsUp(bucket) })
		for _, bucket := range c.reply.Clauses.Buckets {
			sum += bucket.Count
		}
		switch {
		case rest.Refused(err, rest.TooManyBuckets) && c.grid.coarseness < logs.MaxBuckets:
			c.grid.coarseness *= 4
		case c.grid.services > 0 && (rest.Refused(err, rest.TooManyBuckets) || err == nil && !addsUp):
			c.grid.services = 0
		case err == nil && c.markers != nil && !c.markersHold(total, sum):
			c.markers = nil
		case err == nil && sum > total && !c.ordered:
			c.ordered = true
		default:
			if c.grid.services == 0 && total > 0 {
				c.warnUnsplit()
			}
			return err
		}
	}
}

// markersHold reports that each event matched exactly one, and that none arrived after the remainder was read.
func (c *counting) markersHold(total, sum int64) bool {
	buckets := c.reply.Clauses.Buckets
	return sum == total && total == c.progress.Total-int64(len(c.read)) && (len(buckets) <= len(c.markers) || buckets[len(c.markers)].Count == 0)
}

func (c *counting) gridFor(period int) grid {
	g := c.grid
	g.period, g.edges = c.Periods[period], period == 0 && !c.background
	return g
}

func (c *counting) aggs() dsl.Object {
	l, each := c.Layout, dsl.Object{}
	for period, name := range []string{"window", "baseline"}[:len(c.Periods)] {
		each[name] = dsl.With(l.Clock.Period(c.Periods[period]), c.gridFor(period).aggs())
	}
	if c.split {
		known := dsl.Map(c.levels, func(level logs.Level) dsl.Object { return c.part.levels.Known(l, level) })
		each = dsl.Object{"levels": dsl.With(dsl.Object{"filters": dsl.Object{"filters": known, "other_bucket": true}}, each)}
	}
	var earlier, clauses []dsl.Object
	var folded []string
	for _, clause := range c.plan.Clauses {
		if clauses = append(clauses, dsl.Without(clause.Query, dsl.Any(earlier...))); c.ordered {
			earlier = append(earlier, clause.Query)
		}
		if example, whole := clause.WholeExample(); whole && otherCase(example) != "" {
			folded = append(folded, otherCase(example))
		}
	}
	if c.markers != nil {
		clauses = c.markers
	} else if len(clauses) == 0 {
		clauses = append(clauses, dsl.Nothing())
	}
	aggs := dsl.Object{"clauses": dsl.With(dsl.Object{"filters": dsl.Object{"filters": clauses, "other_bucket": !c.background}}, each)}
	if message := l.Message(); len(folded) > 0 && !c.gaveUp {
		// A regexp is not exact on a keyword that folds case, or that holds several messages.
		aggs["folded"] = dsl.Object{"filter": dsl.Terms(message.Whole, folded...)}
		if message.Group != "" {
			each["messages"] = dsl.Object{"value_count": dsl.Object{"field": message.Group}}
		}
	}
	return aggs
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

// eachBucket visits the reply by clause, level and period. A clause past the last stands for the events in none.
func (c *counting) eachBucket(visit func(clause int, level logs.Level, period int, bucket *tallied)) {
	for clause, whole := range c.reply.Clauses.Buckets {
		byLevel := whole.Levels.Buckets
		if !c.split {
			byLevel = []clauseBucket{whole}
		}
		for at, bucket := range byLevel {
			var level logs.Level
			if at < len(c.levels) {
				level = c.levels[at]
			} else if clause < len(c.plan.Clauses) {
				level = c.plan.Clauses[clause].Level
			}
			for period, within := range []periodBucket{bucket.Window, bucket.Baseline} {
				if len(within.Buckets) > 0 && period < len(c.Periods) {
					visit(clause, level, period, &within.Buckets[0])
				}
			}
		}
	}
}

// blind says what the reply shows that the clauses cannot tell apart; empty if nothing.
func (c *counting) blind() string {
	switch {
	case c.reply.Folded.Count > 0:
		return "the letter case of its messages"
	case slices.ContainsFunc(c.reply.Clauses.Buckets, func(b clauseBucket) bool { return b.Messages.Value > b.Count }):
		return "the several messages of one event apart"
	case c.ordered:
		return "which of two patterns some events belong to"
	}
	return ""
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
