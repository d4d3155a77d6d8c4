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
func (in Input) Nominate(total int64) Plan {
	usual, limit := int(min(max(nomineeWork/max(total, 1), minNominees), maxNominees)), maxNominees
	if in.Fields[0].Words == "" && slices.ContainsFunc(in.Sample, func(e *Event) bool { return !e.Plain }) {
		usual, limit = maxLineScans/2, maxLineScans
	}
	plan, room := Plan{Remainder: dsl.Nothing()}, in.Room
	candidates := in.candidates(usual / 2)
	in.Sample = fewOfEach(in.Sample)
	for i, candidate := range candidates {
		if len(plan.Clauses) == limit || i == 2*limit {
			break
		} else if len(plan.Clauses) >= usual && candidate.surprise < minSurprise {
			continue
		}
		clause := in.clause(fewOfEach(candidate.events), options{words: true, blind: true, rough: true, unordered: true})
		if clause == nil && in.Phrases {
			clause = in.clause(fewOfEach(candidate.events), options{words: true, blind: true, rough: true})
		}
		if clause != nil && dsl.Leaves(clause.Query) <= room {
			plan.Clauses, room = append(plan.Clauses, clause), room-dsl.Leaves(clause.Query)
		}
	}
	return plan
}

// fewOfEach keeps enough events of each template to know its words, as splitting long lines into words is slow.
func fewOfEach(events []*Event) []*Event {
	seen := map[*Group]int{}
	return slices.DeleteFunc(slices.Clone(events), func(e *Event) bool {
		seen[e.Group]++
		return seen[e.Group] > wordSample
	})
}

type candidate struct {
	events   []*Event
	surprise float64
	rank     int
}

// candidates lists the most frequent templates first, and then the others by their surprise and their level.
func (in Input) candidates(frequent int) (candidates []candidate) {
	window, baseline := split(in.Sample)
	for _, events := range in.byGroup(func(a, b []*Event) int { return len(b) - len(a) }) {
		worst := slices.MaxFunc(events, func(a, b *Event) int { return a.Level.Rank() - b.Level.Rank() })
		candidates = append(candidates, candidate{events, surprise(events, window/max(window+baseline, 1)), worst.Level.Rank()})
	}
	slices.SortStableFunc(candidates[min(frequent, len(candidates)):], func(a, b candidate) int {
		return cmp.Compare(b.surprise+float64(b.rank), a.surprise+float64(a.rank))
	})
	return candidates
}

func split(events []*Event) (window, baseline float64) {
	for _, e := range events {
		if e.InWindow {
			window++
		}
		if e.InBaseline {
			baseline++
		}
	}
	return window, baseline
}

// surprise is the log-likelihood ratio of a template's split between the periods, against the split of all events.
func surprise(events []*Event, windowShare float64) float64 {
	window, baseline := split(events)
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
	for _, e := range fewOfEach(in.Sample) {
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
