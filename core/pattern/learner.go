package pattern

import "slices"

// learner holds drafts that stand for different messages. They change only
// through adopt, which keeps it that way.
type learner struct {
	drafts []*draft
	index  index
	// flooded is set if there are messages that no draft stands for. Only a
	// template with a fixed opening is sure not to match them.
	flooded bool
	// people holds the words that were learnt as the names of users.
	people map[string]bool
}

// refine turns the drafts of single shapes into those of patterns.
func refine(drafts []*draft, flooded bool) []*draft {
	l := &learner{flooded: flooded, people: map[string]bool{}}
	for _, d := range drafts {
		l.add(d)
	}
	l.revealFamilies()
	l.joinNamed()
	l.hideSecrets(false)
	for range maxRounds {
		before := len(l.drafts)
		l.learnColumns()
		l.learnPhrases()
		l.learnLists(isValueLike)
		l.learnLists(isValueOrName)
		l.learnBodies()
		if len(l.drafts) == before {
			break
		}
	}
	l.hideSecrets(true)
	return slices.DeleteFunc(l.drafts, func(d *draft) bool { return d.merged })
}

func (l *learner) add(d *draft) {
	l.drafts = append(l.drafts, d)
	l.index.add(d)
}

// current gives the drafts that would be patterns now.
func (l *learner) current() []*draft {
	return slices.DeleteFunc(slices.Clone(l.drafts), func(d *draft) bool { return d.merged || d.hidden })
}

// adopt puts a wider template in the place of the drafts that it overlaps. It
// declines if it would take only some of a draft's messages, or if allow, given
// a draft and what one slot would take of it, says no.
func (l *learner) adopt(tokens []token, allow func(d *draft, slot *slotType, taken []token) bool) bool {
	if countWords(tokens) == 0 && hasSlot(tokens) || l.flooded && !hasFixedOpening(tokens) {
		return false
	}
	covered, ok := l.index.overlapping(tokens)
	if !ok || len(covered) == 0 {
		return false
	}
	wider := &draft{tokens: slices.Clone(tokens)}
	for n, d := range covered {
		starts := align(tokens, d.tokens)
		if starts == nil {
			return false
		}
		for i := range wider.tokens {
			t, taken := &wider.tokens[i], d.tokens[starts[i]:starts[i+1]]
			switch {
			case t.slot != nil && allow != nil && !allow(d, t.slot, taken):
				return false
			case t.slot == nil && t.class == classValue && n == 0:
				t.filler = taken[0].filler
			case t.slot == &nameSlot && n == 0:
				t.filler = filler{forms: taken[0].forms & (formToken | formNumber)}
			case t.class&classValue != 0:
				widen(&t.filler, taken[0].forms, taken[0].text)
			}
		}
		wider.shapes = append(wider.shapes, d.shapes...)
	}
	if splitsToken(wider.pieces()) {
		return false // it would be read as a typed template, by other rules
	}
	for _, d := range covered {
		d.merged = true
	}
	l.add(wider)
	return true
}

// revealFamilies makes patterns of the collapsed families that keep enough words.
func (l *learner) revealFamilies() {
	for _, d := range l.drafts {
		if !d.hidden || d.merged {
			continue
		}
		names := len(slices.DeleteFunc(slices.Clone(d.tokens), func(t token) bool { return !t.unfamiliar }))
		if 2*countWords(d.tokens) >= names {
			l.adopt(withNames(d.tokens), nil)
		}
	}
}

// joinNamed merges a draft that has a word like S3Exception with those whose
// <id> in that place would match it.
func (l *learner) joinNamed() {
	for _, d := range l.current() {
		if d.merged || !slices.ContainsFunc(d.tokens, func(t token) bool { return t.isWord() && t.forms&formID != 0 }) {
			continue
		}
		found, ok := l.index.overlapping(d.tokens)
		if ok && len(found) == 1 {
			continue
		}
		tokens := slices.Clone(d.tokens)
		for i := range tokens {
			if tokens[i].isWord() && tokens[i].forms&formID != 0 {
				tokens[i].class = classValue
			}
		}
		if !l.adopt(tokens, nil) {
			for _, other := range append(found, d) {
				other.hidden = true
			}
		}
	}
}
