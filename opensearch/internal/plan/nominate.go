package plan

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Nominate serves events that are too many and too varied to account for. It
// picks the templates that are worth the server's count: the most frequent, and
// those that the sample suggests have changed. No count is taken from the sample
// itself. The clauses are not probed for look-alikes, and the plan has no remainder.
func (in Input) Nominate() Plan {
	var window, baseline float64
	for _, e := range in.Sample {
		window, baseline = window+weight(e.InWindow), baseline+weight(e.InBaseline)
	}
	frequent := in.byGroup(func(a, b []*Event) int { return len(b) - len(a) })
	scores := map[*Group]float64{}
	for _, events := range frequent {
		worst := slices.MaxFunc(events, func(a, b *Event) int { return a.Level.Rank() - b.Level.Rank() })
		scores[worst.Group] = surprise(events, window/max(window+baseline, 1)) + float64(worst.Level.Rank())
	}
	limit, first := maxNominees, mostFrequent
	if in.Fields[0].Words == "" && slices.ContainsFunc(in.Sample, func(e *Event) bool { return !e.Plain }) {
		limit, first = maxLineScans, maxLineScans/2
	}
	slices.SortStableFunc(frequent[min(first, len(frequent)):], func(a, b []*Event) int { return cmp.Compare(scores[b[0].Group], scores[a[0].Group]) })
	plan, room := Plan{Remainder: dsl.Nothing()}, in.Room
	for _, events := range frequent[:min(len(frequent), 2*limit)] {
		clause := in.clause(events, options{words: true, blind: true, rough: true, unordered: true})
		if clause == nil && in.Phrases {
			clause = in.clause(events, options{words: true, blind: true, rough: true})
		}
		if clause == nil || len(plan.Clauses) == limit {
			continue
		}
		if room -= dsl.Leaves(clause.Query); room >= 0 {
			plan.Clauses = append(plan.Clauses, clause)
		}
	}
	return plan
}

func weight(counts bool) float64 {
	if counts {
		return 1
	}
	return 0
}

// surprise is the log-likelihood ratio of a template's split between the periods, against the split of all events.
func surprise(events []*Event, windowShare float64) float64 {
	var window, baseline float64
	for _, e := range events {
		window, baseline = window+weight(e.InWindow), baseline+weight(e.InBaseline)
	}
	term := func(observed, share float64) float64 {
		if observed == 0 {
			return 0
		}
		return observed * math.Log(observed/((window+baseline)*share))
	}
	return term(window, windowShare) + term(baseline, 1-windowShare)
}

// RareWords finds the events that have a word which a sample hardly has. A new
// message nearly always does, however few its events are.
type RareWords struct {
	// Query is Nothing where the server cannot look for such words.
	Query dsl.Object
	known wordSet
}

// RareWords learns the common words of the sample's messages and causes.
func (in Input) RareWords() RareWords {
	seen := map[string]int{}
	for _, e := range in.Sample {
		for field, f := range in.Fields {
			if f.Words == "" {
				continue
			}
			for word := range e.wordsIn(field).set {
				if probed(word) {
					seen[word]++
				}
			}
		}
	}
	common := mostSeen(slices.Collect(maps.Keys(seen)), seen, maxVocabulary)
	// One event of a small new burst may be in the sample.
	common = slices.DeleteFunc(common, func(word string) bool { return seen[word] < minSampled })
	slices.Sort(common)
	var clauses []dsl.Object
	for _, f := range in.Fields {
		if f.Words != "" {
			clauses = append(clauses, f.Within(wordsBeyond(f.Words, common)))
		}
	}
	rare := RareWords{Query: dsl.Any(clauses...), known: wordSet{}.add(common...)}
	if !in.Expensive || in.Fields[0].Words == "" || dsl.Leaves(rare.Query) > in.Room {
		rare.Query = dsl.Nothing()
	}
	return rare
}

// FindsAll reports that the query matches every event of a template.
func (r RareWords) FindsAll(template *pattern.Template) bool { return hasWordBeyond(template, r.known) }
