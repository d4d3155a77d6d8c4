package pattern

import (
	"slices"
	"strings"
)

// learnLists merges drafts that have the same words and differ in how many
// items stand between them.
func (l *learner) learnLists(isItem func(*token) bool) {
	groups := tables(l.current(), func(tokens []token, i int) (int, string) {
		end, items := i, false
		for ; end < len(tokens) && (tokens[end].class&classWord == 0 || isItem(&tokens[end])); end++ {
			items = items || isItem(&tokens[end])
		}
		if items {
			return end, "\xff"
		}
		return i + 1, tokens[i].key()
	})
	for _, group := range groups {
		if tokens := commonLists(group); tokens != nil {
			l.propose(tokens, draftsOf(group))
		}
	}
}

func isValueLike(t *token) bool { return t.class&classValue != 0 && t.class&classWord == 0 }

// isValueOrName adds what may be a host or a package that its form did not give away.
func isValueOrName(t *token) bool {
	return isValueLike(t) || t.slot == &nameSlot || t.isWord() && (isPackage(t.text) || strings.Contains(t.text, ".") && !isCoded(t.text))
}

func hasWords(cell []token) bool {
	return slices.ContainsFunc(cell, func(t token) bool { return t.class&classWord != 0 })
}

// commonLists gives the template for rows whose cells differ only as lists do, or nil.
func commonLists(rows []*row) (tokens []token) {
	for i := range rows[0].width() {
		cells := column(rows, i, len(rows))
		if len(cells) == 1 {
			tokens = append(tokens, cells[0]...)
			continue
		}
		slot := &valuesSlot
		if slices.ContainsFunc(cells, hasWords) {
			// Dotted words also name events and settings, so it takes a row without any.
			if slot = &textSlot; !slices.ContainsFunc(cells, lacksDottedWord) {
				return nil
			}
		} else if len(cells) == 2 && addsAKind(cells[0], cells[1]) {
			return nil
		}
		head, tail := sharedPunctuation(cells)
		tokens = slices.Concat(tokens, head, []token{slotToken(slot)}, tail)
	}
	return tokens
}

// addsAKind reports whether the longer cell is the shorter one and then another
// kind of value. That is a message with more to say, not a longer list.
func addsAKind(a, b []token) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	alike := func(x, y token) bool {
		return x.key() == y.key() && (!isValueLike(&x) || slotFor(x.forms) == slotFor(y.forms))
	}
	return slices.EqualFunc(a, b[:len(a)], alike) && slices.ContainsFunc(b[len(a):], func(added token) bool {
		return isValueLike(&added) && !slices.ContainsFunc(a, func(t token) bool { return alike(t, added) })
	})
}

func lacksDottedWord(cell []token) bool {
	return !slices.ContainsFunc(cell, func(t token) bool { return t.isWord() && !isPackage(t.text) })
}

// sharedPunctuation gives what all the cells have before their first item and after their last.
func sharedPunctuation(cells [][]token) (head, tail []token) {
	first := cells[0]
	shared := func(at func(cell []token) *token) bool {
		return at(first).class&(classValue|classWord) == 0 &&
			!slices.ContainsFunc(cells, func(cell []token) bool { return at(cell).key() != at(first).key() })
	}
	before, after := 0, 0
	for shared(func(cell []token) *token { return &cell[before] }) {
		before++
	}
	for shared(func(cell []token) *token { return &cell[len(cell)-1-after] }) {
		after++
	}
	return first[:before], first[len(first)-after:]
}
