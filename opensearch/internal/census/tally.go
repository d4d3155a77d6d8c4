package census

import (
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
)

// entry is a pattern while it is being counted.
type entry struct {
	pattern *logs.Pattern
	class   int
	tallies count.Tallies
	// read are the events that were counted here, and sampled those that stand for what the server counted.
	read, sampled []*event
	clauses       map[*part][]*plan.Clause
}

// entries holds those of each class by template text. Events without a template are under "".
type entries [2]map[string]*entry

func (es *entries) of(group *plan.Group) *entry {
	text := ""
	if group.Template != nil {
		text = group.Template.String()
	}
	if es[group.Class] == nil {
		es[group.Class] = map[string]*entry{}
	}
	if es[group.Class][text] == nil {
		es[group.Class][text] = &entry{class: group.Class, pattern: &logs.Pattern{Template: group.Template, Accuracy: logs.Exact}, clauses: map[*part][]*plan.Clause{}}
	}
	return es[group.Class][text]
}

// tally adds up what was read and what the server counted.
func (t *taker) tally(census *logs.Census) {
	for _, r := range []*run{t.problems, t.background} {
		for _, p := range r.parts {
			t.addPart(r, p, census)
		}
	}
	if overflow := t.entries[atLevel][""]; overflow != nil && len(overflow.read) > 0 {
		t.Call.Warn(count.WarnOfNoPattern(int64(len(overflow.read)), t.problems.miners[atLevel].Crowded()))
		total := (&logs.Pattern{Services: overflow.tallies.List()}).Total()
		census.Unassigned.Merge(&total)
	}
	if census.Patterns = t.entries.patterns(atLevel); t.Background {
		census.Background = t.entries.patterns(belowLevel)
	}
}

func (t *taker) addPart(r *run, p *part, census *logs.Census) {
	counted := map[*event]bool{}
	for _, e := range slices.Concat(p.selected, p.read) {
		entry := t.entries.of(e.group)
		addEvent(entry.tallies.Of(e.service, e.level), p.Periods, e.At)
		entry.read, counted[e] = append(entry.read, e), true
	}
	for _, e := range p.read {
		if t.sharesTraffic(p.Scope) {
			addEvent(t.traffic.Of(e.service, ""), p.Periods, e.At)
		}
	}
	for _, group := range r.groups {
		pattern := t.entries.of(group).pattern
		pattern.Accuracy = plan.Worse(pattern.Accuracy, p.accuracy(group))
	}
	if p.counting == nil {
		return
	}
	for _, clause := range p.plan.Clauses {
		entry := t.entries.of(clause.Group())
		entry.clauses[p] = append(entry.clauses[p], clause)
	}
	for _, e := range r.known {
		if e.sampled != nil && e.Layout == p.Layout && !counted[e] {
			t.entries.of(e.group).sampled = append(t.entries.of(e.group).sampled, e)
		}
	}
	t.addCounts(p.counting, census)
}

func (t *taker) addCounts(c *counting, census *logs.Census) {
	left := int64(0)
	c.eachBucket(func(clause int, level logs.Level, period int, bucket *tallied) {
		if t.sharesTraffic(c.Scope) {
			c.gridFor(period).each(bucket, "", func(service string, tally *logs.Tally) { side(t.traffic.Of(service, ""), period).Merge(tally) })
		}
		if clause >= len(c.plan.Clauses) {
			left += bucket.Count
			c.gridFor(period).each(bucket, "", func(_ string, tally *logs.Tally) { side(&census.Unassigned, period).Merge(tally) })
			return
		}
		entry := t.entries.of(c.plan.Clauses[clause].Group())
		c.gridFor(period).each(bucket, c.fallbacks[clause], func(service string, tally *logs.Tally) {
			side(entry.tallies.Of(service, level), period).Merge(tally)
		})
	})
	switch {
	case c.gaveUp && !c.background:
		t.Call.Unsure(fault.Warn("budget",
			"The %d events of %s are too many and too varied to read. Small services were read and the frequent or changed patterns counted; %d events are left without a pattern, and a rare error may be among them. Narrow the time range or name a service.",
			c.progress.Total, c.Layout.Name(), left))
	case left > 0:
		t.Call.Warn(fault.Warn("late_events", "Events arrived during the census, and some of them are counted without a pattern."))
	}
}

// accuracy says how far a part's count of a group can be trusted.
func (p *part) accuracy(group *plan.Group) logs.Accuracy {
	switch {
	case p.complete[group]:
		return logs.Matched
	case p.gaveUp && !dsl.IsNothing(p.unread()):
		return logs.Estimated
	case p.counting == nil:
		return logs.Exact
	case p.counting.blind() != "":
		return plan.Worse(p.plan.Accuracy(group), logs.Matched)
	}
	return p.plan.Accuracy(group)
}

// patterns lists those of a class that have events, by template text.
func (es *entries) patterns(class int) (patterns []*logs.Pattern) {
	for _, text := range slices.Sorted(maps.Keys(es[class])) {
		entry := es[class][text]
		pattern := entry.pattern
		if pattern.Services = entry.tallies.List(); text == "" || len(pattern.Services) == 0 {
			continue
		}
		pattern.Level = slices.MaxFunc(pattern.Services, func(a, b logs.ServiceTally) int { return a.Level.Rank() - b.Level.Rank() }).Level
		patterns = append(patterns, pattern)
	}
	return patterns
}
