// Package plan decides how to account for every event of a query without reading
// most of them. From a sample it makes, for each frequent template, a clause that
// the server can count, and one more clause for the remainder. The remainder is
// sampled in turn, until it is small enough to read. The package does no I/O.
package plan

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// Group is the events of one template and class.
type Group struct {
	// Template is nil for the events that overflowed the miner.
	Template *pattern.Template
	// Class sorts events by something that the server cannot tell, such as whether they pass a filter.
	Class int
}

// Event is a sampled event, on which clauses are tried before the server gets them.
type Event struct {
	// Group changes as more events are mined.
	Group *Group
	// Stored holds what the server has in each of Input.Fields. Plain is set when
	// the event's text is just that, and not a part of a longer line.
	Stored  []string
	Plain   bool
	Level   logs.Level
	Service string
	// LevelUnknown is set where the server does not know the level, and LevelApart
	// where it does not follow from the template either.
	LevelUnknown, LevelApart bool
	// MustRead is set when the class depends on a value that no clause sees.
	MustRead bool
	// InWindow and InBaseline place the event.
	InWindow, InBaseline bool

	// missed is set when the server left the event in the remainder although a
	// regexp matches it, as it does past a keyword's ignore_above.
	missed bool
	words  []fieldWords
}

// Input is what a plan is made from.
type Input struct {
	// Fields are those that patterns are made from, the message first.
	Fields []mapping.Field
	// Phrases is set when the server can check the order of words at little cost.
	Phrases bool
	// Overlooks is set when a cause may be too long for its field, and so look like none.
	Overlooks bool
	// Expensive is set when it takes regexp queries.
	Expensive bool
	// Room is the number of clauses that the remainder may come to.
	Room int
	// LevelUnknown matches the events whose level the server does not know.
	LevelUnknown dsl.Object
	// Searched holds the phrases on which the class of an event hangs. A clause takes only
	// messages with a phrase of each list, since a slot may hold one in some events and not in others.
	Searched [][]string
	// Sample holds every sampled event, and Latest those last drawn from the remainder.
	Sample, Latest []*Event
}

// Plan shares events out among clauses and a remainder. The zero value leaves all in the remainder.
type Plan struct {
	Clauses []*Clause
	// Remainder matches the events that must be read: those that no clause takes,
	// and those that one would take although they have other words too. Nil matches all.
	Remainder dsl.Object
	// gain is the share of the latest sample that the clauses are expected to take.
	gain    float64
	options options
}

// Budget says how many events are worth reading.
type Budget struct {
	// Page events are read sooner than counted by their words, however many the others are.
	Page int64
	// Few are read without a plan.
	Few int64
	// Most are read sooner than counted by a clause that could hide another event.
	Most int64
}

// Progress is how far a count has come.
type Progress struct {
	// Total counts all events, and Remainder those that the plan in use leaves.
	Total, Remainder int64
	Rounds, Shards   int
}

// Step is what to do with a remainder.
type Step int

// The steps.
const (
	// Sample draws from the remainder of a new plan.
	Sample Step = iota
	// Read reads it whole.
	Read
	// GiveUp says that it is too large to read, whatever the plan; see Nominate.
	GiveUp
)

// Next decides how to go on from the plan in use. It turns to clauses that could hide an event
// only if there are too many events to read, and the sound clauses would leave more than a page.
func (in Input) Next(current Plan, at Progress, budget Budget) (Step, Plan) {
	// Each shard builds the automata of regexps anew, which over many small ones costs more than reading.
	if at.Remainder <= min(max(budget.Few, budget.Few*int64(at.Shards)/fewShards), budget.Most) {
		return Read, current
	}
	for _, e := range in.Latest {
		e.missed = e.missed || slices.ContainsFunc(current.Clauses, func(c *Clause) bool { return c.whole() && c.holds(e) })
	}
	readable := at.Remainder <= budget.Most
	for o := current.options; at.Rounds < maxRounds; o = (options{words: true, blind: o.words}) {
		next := in.make(current, o)
		left := next.Left(at)
		if o.words && left > budget.Most && in.templates() > maxClauses { // a long tail, which further rounds would not shorten enough
			return GiveUp, current
		}
		if next.gain >= minGain && (readable || o.words || left <= budget.Page) && !reflect.DeepEqual(next.Remainder, current.Remainder) {
			return Sample, next
		}
		if readable || o.blind {
			break
		}
	}
	if readable {
		return Read, current
	}
	return GiveUp, current
}

// Left is how many events of the latest remainder a new plan is expected to leave.
func (p Plan) Left(at Progress) int64 { return int64(float64(at.Remainder) * (1 - p.gain)) }

// Mend gives a new plan if the events of the remainder changed the templates that the clauses were made from.
func (in Input) Mend(current Plan, at Progress) (_ Plan, changed bool) {
	if at.Rounds > maxRounds || !slices.ContainsFunc(current.Clauses, (*Clause).stale) {
		return current, false
	}
	next := in.make(current, current.options)
	return next, !reflect.DeepEqual(next.Remainder, current.Remainder)
}

func (in Input) templates() int {
	seen := map[*Group]bool{}
	for _, e := range in.Latest {
		seen[e.Group] = true
	}
	return len(seen)
}

// make takes as many clauses for the most frequent templates as fit in one query.
func (in Input) make(current Plan, o options) Plan {
	// Events from earlier samples stand for more.
	counted := map[*Group]int{}
	for i, clause := range current.Clauses {
		counted[clause.Group()] = len(current.Clauses) - i
	}
	next := Plan{options: o}
	for _, events := range in.byGroup(func(a, b []*Event) int { return cmp.Or(counted[b[0].Group]-counted[a[0].Group], len(b)-len(a)) }) {
		if len(events) < minSampled || len(next.Clauses) == maxClauses {
			continue
		}
		if clause := in.clause(events, o); clause != nil {
			next.Clauses = append(next.Clauses, clause)
		}
	}
	for next.Remainder = in.remainder(next.Clauses); len(next.Clauses) > 0 && dsl.Leaves(next.Remainder) > in.Room; {
		next.Clauses = next.Clauses[:len(next.Clauses)*9/10]
		next.Remainder = in.remainder(next.Clauses)
	}
	taken := 0
	for _, e := range in.Latest {
		if slices.ContainsFunc(next.Clauses, func(c *Clause) bool { return c.Group() == e.Group && c.takes(e) }) {
			taken++
		}
	}
	next.gain = float64(taken) / float64(max(len(in.Latest), 1))
	return next
}

// byGroup lists the sampled events of each template, in an order that no map decides.
func (in Input) byGroup(order func(a, b []*Event) int) [][]*Event {
	groups := map[*Group][]*Event{}
	for _, e := range in.Sample {
		if e.Group.Template != nil {
			groups[e.Group] = append(groups[e.Group], e)
		}
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*Event) int {
		x, y := a[0].Group, b[0].Group
		return cmp.Or(order(a, b), x.Class-y.Class, strings.Compare(x.Template.String(), y.Template.String()))
	})
}

// Markers gives, for each clause, one that is cheaper to count by: a word that all
// its sampled events have and those of no other do, or failing that the clause itself. They
// are right once the remainder is left out, if each event then matches exactly one.
func (in Input) Markers(p Plan) []dsl.Object {
	having := map[string]int{}
	for _, c := range p.Clauses {
		for word := range c.seenWords() {
			having[word]++
		}
	}
	return dsl.Map(p.Clauses, func(c *Clause) dsl.Object {
		if c.marker != nil {
			return c.marker
		}
		for _, word := range shared(literalWords(c.template), fewOfEach(c.Events), 0) {
			if field := in.Fields[0]; field.Words != "" && having[word] == 1 && probed(word) && !hexWord(word) && dsl.IsASCII(word) {
				return field.Within(dsl.Terms(field.Words, word))
			}
		}
		return c.Query
	})
}

// Blind says why a clause of the plan could hide another event; empty if none could.
func (p Plan) Blind() (why string) {
	for _, clause := range p.Clauses {
		if clause.blind != "" {
			return clause.blind
		} else if !clause.exact() {
			why = blindToValues
		}
	}
	return why
}

// Accuracy is Exact only if no event of the group can be in another's clause, and
// no other event in the group's own.
func (p Plan) Accuracy(group *Group) logs.Accuracy {
	accuracy, known, worded := logs.Exact, wordSet{}, false
	for _, clause := range p.Clauses {
		switch {
		case clause.split():
			return logs.Estimated
		case clause.Group() == group && !clause.exact(), clause.blind == blindToField:
			accuracy = logs.Matched
		}
		for _, test := range clause.tests {
			worded = worded || test.vocabulary != nil
			maps.Copy(known, test.vocabulary)
		}
	}
	// A word that no clause knows sends each event of the group to the remainder.
	if worded && !hasWordBeyond(group.Template, known) {
		return logs.Matched
	}
	return accuracy
}

// Worse gives the less trustworthy of two accuracies.
func Worse(a, b logs.Accuracy) logs.Accuracy {
	order := []logs.Accuracy{logs.Exact, logs.Matched, logs.Estimated}
	return order[max(slices.Index(order, a), slices.Index(order, b))]
}
