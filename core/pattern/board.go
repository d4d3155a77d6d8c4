package pattern

import "slices"

// board holds drafts that stand for different messages. They change only
// through adopt, which keeps it that way.
type board struct {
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
	b := &board{flooded: flooded, people: map[string]bool{}}
	for _, d := range drafts {
		b.add(d)
	}
	b.revealFamilies()
	b.joinNamed()
	b.hideSecrets(false)
	for range maxRounds {
		before := len(b.drafts)
		b.learnColumns()
		b.learnPhrases()
		b.learnLists(isValueLike)
		b.learnLists(isValueOrName)
		b.learnBodies()
		if len(b.drafts) == before {
			break
		}
	}
	b.hideSecrets(true)
	return slices.DeleteFunc(b.drafts, func(d *draft) bool { return d.merged })
}

func (b *board) add(d *draft) {
	b.drafts = append(b.drafts, d)
	b.index.add(d)
}

// current gives the drafts that would be patterns now.
func (b *board) current() []*draft {
	return slices.DeleteFunc(slices.Clone(b.drafts), func(d *draft) bool { return d.merged || d.hidden })
}

// adopt puts a wider template in the place of the drafts that it overlaps. It
// declines if it would take only some of a draft's messages, or if allow, given
// a draft and what one slot would take of it, says no.
func (b *board) adopt(tokens []token, allow func(d *draft, slot *slotType, taken []token) bool) bool {
	if countWords(tokens) == 0 && hasSlot(tokens) || b.flooded && !hasFixedOpening(tokens) {
		return false
	}
	covered, ok := b.index.overlapping(tokens)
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
	b.add(wider)
	return true
}

// revealFamilies makes patterns of the collapsed families that keep enough words.
func (b *board) revealFamilies() {
	for _, d := range b.drafts {
		if !d.hidden || d.merged {
			continue
		}
		names := len(slices.DeleteFunc(slices.Clone(d.tokens), func(t token) bool { return !t.unfamiliar }))
		if 2*countWords(d.tokens) >= names {
			b.adopt(withNames(d.tokens), nil)
		}
	}
}

// joinNamed merges a draft that has a word like S3Exception with those whose
// <id> in that place would match it.
func (b *board) joinNamed() {
	for _, d := range b.current() {
		if d.merged || !slices.ContainsFunc(d.tokens, func(t token) bool { return t.isWord() && t.forms&formID != 0 }) {
			continue
		}
		found, ok := b.index.overlapping(d.tokens)
		if ok && len(found) == 1 {
			continue
		}
		tokens := slices.Clone(d.tokens)
		for i := range tokens {
			if tokens[i].isWord() && tokens[i].forms&formID != 0 {
				tokens[i].class = classValue
			}
		}
		if !b.adopt(tokens, nil) {
			for _, other := range append(found, d) {
				other.hidden = true
			}
		}
	}
}
