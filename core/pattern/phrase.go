package pattern

import (
	"hash/maphash"
	"iter"
	"slices"
)

// phrase is a place in a draft where a name could stand.
type phrase struct {
	*draft
	start, end int
	// around is a hash of what precedes and follows.
	around [2]uint64
}

// eachPhrase visits the phrases of the drafts.
func eachPhrase(drafts []*draft, seed maphash.Seed, visit func(phrase)) {
	var hashes, tails []uint64
	for _, d := range drafts {
		n := len(d.tokens)
		hashes, tails = hashes[:0], append(tails[:0], 1)
		for i := range n {
			hashes = append(hashes, maphash.String(seed, d.tokens[i].key()))
		}
		for i := range n {
			tails = append(tails, mix(tails[i], hashes[n-1-i]))
		}
		head := uint64(1)
		for start := range n {
			for end := range nameEnds(d.tokens, start) {
				visit(phrase{d, start, end, [2]uint64{head, tails[n-end]}})
			}
			head = mix(head, hashes[start])
		}
	}
}

// learnPhrases finds one name, of one word or a few, in otherwise equal drafts.
func (l *learner) learnPhrases() {
	drafts, seed, tokens := l.current(), maphash.MakeSeed(), 1
	for _, d := range drafts {
		tokens += len(d.tokens)
	}
	// Most phrases have no like. A first pass over small counters weeds them out.
	counts := make([]uint8, 4*tokens)
	counter := func(p phrase) *uint8 { return &counts[mix(mix(0, p.around[0]), p.around[1])%uint64(len(counts))] }
	eachPhrase(drafts, seed, func(p phrase) { *counter(p) = min(*counter(p)+1, 2) })
	var phrases []phrase
	eachPhrase(drafts, seed, func(p phrase) {
		if *counter(p) > 1 {
			phrases = append(phrases, p)
		}
	})
	groups := groupBy(phrases, func(p phrase) [2]uint64 { return p.around })
	slices.SortStableFunc(groups, func(x, y []phrase) int { return len(y) - len(x) })
	for _, group := range groups {
		if group = slices.DeleteFunc(group, func(p phrase) bool { return p.merged }); len(group) > 1 {
			l.proposePhrase(group)
		}
	}
}

func mix(hash, next uint64) uint64 {
	hash = (hash ^ next) * 0x9E3779B97F4A7C15
	return hash ^ hash>>32
}

// nameEnds yields the ends of the names that could start at tokens[start].
func nameEnds(tokens []token, start int) iter.Seq[int] {
	return func(yield func(int) bool) {
		if tokens[start].class&^(classWord|classValue) != 0 && tokens[start].slot != &wordsSlot || !yield(start+1) {
			return
		}
		for last, words, signs := start, 1, 1; tokens[last].partOfName(); {
			if last++; last < len(tokens) && tokens[last].class == classSpace {
				last, words = last+1, words+1
			} else {
				signs++
			}
			if last >= len(tokens) || words > maxNameWords || signs > maxNameSigns || !tokens[last].partOfName() || !yield(last+1) {
				return
			}
		}
	}
}

func (l *learner) proposePhrase(group []phrase) {
	first := group[0]
	before, after := first.tokens[:first.start], first.tokens[first.end:]
	around := surroundingsOf(before, after)
	around.enclosed = false
	for range 2 {
		fillers, members := make([][]token, len(group)), make([]*draft, len(group))
		for i, p := range group {
			fillers[i], members[i] = p.tokens[p.start:p.end], p.draft
		}
		if sharesEdge(fillers) || countWords(before)+countWords(after) < around.anchors(fillers) {
			return
		}
		if slot := l.slotFor(around, fillers); slot != nil && l.propose(slices.Concat(before, []token{slotToken(slot)}, after), members) {
			if around.person {
				l.notePeople(fillers)
			}
			return
		}
		// Longer names may be what stood in the way.
		all := len(group)
		if group = slices.DeleteFunc(group, func(p phrase) bool { return p.end > p.start+1 }); len(group) < 2 || len(group) == all {
			return
		}
	}
}

// sharesEdge reports phrases that all begin or all end alike: the name, if there is one, is shorter.
func sharesEdge(fillers [][]token) bool {
	first := fillers[0]
	sameHead := !slices.ContainsFunc(fillers, func(f []token) bool { return f[0].key() != first[0].key() })
	sameTail := !slices.ContainsFunc(fillers, func(f []token) bool { return f[len(f)-1].key() != first[len(first)-1].key() })
	return sameHead || sameTail
}
