package pattern

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
)

// Each way of learning sorts the drafts by what they have in common, weighs what
// differs among them (evidence.go), and proposes a template to the board.

// groupBy gives the items that share a key with another, in the order of their first.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	index := map[K]int{}
	var groups [][]T
	for _, item := range items {
		k := key(item)
		i, known := index[k]
		if !known {
			i, index[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return slices.DeleteFunc(groups, func(group []T) bool { return len(group) < 2 })
}

func keyOf(tokens []token) string {
	if len(tokens) == 1 {
		return tokens[0].key()
	}
	var key strings.Builder
	for i := range tokens {
		key.WriteString(tokens[i].key())
	}
	return key.String()
}

// row is a draft cut into cells, each of which is kept or replaced as a whole.
type row struct {
	*draft
	cells [][]token
	// kind is equal for rows whose cells correspond.
	kind string
}

// rowsOf cuts each draft: cell gives the end of the cell at tokens[i], and what
// must be the same in a corresponding one.
func rowsOf(drafts []*draft, cell func(tokens []token, i int) (end int, kind string)) []*row {
	rows := make([]*row, len(drafts))
	var kinds []byte
	for n, d := range drafts {
		r := &row{draft: d, cells: make([][]token, 0, len(d.tokens))}
		kinds = kinds[:0]
		for i := 0; i < len(d.tokens); {
			end, kind := cell(d.tokens, i)
			r.cells, kinds, i = append(r.cells, d.tokens[i:end]), append(append(kinds, kind...), 0), end
		}
		r.kind, rows[n] = string(kinds), r
	}
	return rows
}

func column(rows []*row, i int) [][]token {
	cells := make([][]token, len(rows))
	for n, r := range rows {
		cells[n] = r.cells[i]
	}
	return distinct(cells)
}

func distinct(cells [][]token) [][]token {
	first := keyOf(cells[0])
	if !slices.ContainsFunc(cells, func(cell []token) bool { return keyOf(cell) != first }) {
		return cells[:1]
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(cells, func(cell []token) bool {
		key := keyOf(cell)
		known := seen[key]
		seen[key] = true
		return known
	})
}

// propose offers a template made from members. Other drafts that it would take
// must not lose a word that tells them apart.
func (b *board) propose(tokens []token, members []*draft) bool {
	isMember := make(map[*draft]bool, len(members))
	for _, d := range members {
		if d.merged {
			return false
		}
		isMember[d] = true
	}
	return b.adopt(tokens, func(d *draft, slot *slotType, taken []token) bool {
		return isMember[d] || len(members) >= crowd && !slot.many || !slices.ContainsFunc(taken, func(t token) bool {
			return t.isWord() && (isProtected(t.text) || isAlarming(t.text) || len(taken) > 1 && isCommon(t.text))
		})
	})
}

func draftsOf(rows []*row) []*draft {
	drafts := make([]*draft, len(rows))
	for i, r := range rows {
		drafts[i] = r.draft
	}
	return drafts
}

// learnColumns finds words and quoted texts that vary together, among drafts
// with the same punctuation.
func (b *board) learnColumns() {
	rows := rowsOf(b.current(), func(tokens []token, i int) (int, string) {
		if end := enclosedEnd(tokens, i); end > i {
			return end, "\xfe"
		}
		if t := &tokens[i]; t.class&^(classWord|classValue) == 0 || t.slot == &wordsSlot {
			return i + 1, "\xfd"
		}
		return i + 1, tokens[i].key()
	})
	for _, group := range groupBy(rows, func(r *row) string { return r.kind }) {
		b.divide(group)
	}
}

// divide merges the rows if every column that differs is variable. Otherwise it
// parts them by the column that looks most like a word of the sentence.
func (b *board) divide(rows []*row) {
	var tokens []token
	var people [][]token
	split, fewest, splitVaries, doubts := -1, 0, true, 0
	at := 0
	for i, cell := range rows[0].cells {
		fillers := column(rows, i)
		at += len(cell)
		if len(fillers) == 1 {
			tokens = append(tokens, fillers[0]...)
			continue
		}
		setting := settingOf(tokens, rows[0].tokens[at:])
		slot := b.slotFor(setting, fillers)
		if varies := slot != nil; split < 0 || splitVaries && !varies || splitVaries == varies && len(fillers) < fewest {
			split, fewest, splitVaries = i, len(fillers), varies
		}
		if slot == nil {
			slot = &nameSlot
		}
		doubts += setting.anchors()
		if tokens = append(tokens, slotToken(slot)); setting.person {
			people = append(people, fillers...)
		}
	}
	if split < 0 {
		return
	}
	if splitVaries && countWords(tokens) >= doubts && b.propose(tokens, draftsOf(rows)) {
		b.notePeople(people)
		return
	}
	for _, part := range groupBy(rows, func(r *row) string { return keyOf(r.cells[split]) }) {
		b.divide(part)
	}
}

// enclosedEnd gives the end of the text in quotes, or of a field's list in
// brackets, that starts at tokens[i]. It is i if there is none.
func enclosedEnd(tokens []token, i int) int {
	if i == 0 || tokens[i-1].class&(classQuote|classPunctuation) == 0 {
		return i
	}
	opener, before := tokens[i-1].text, " "
	if i >= 2 {
		before = tokens[i-2].key()
	}
	closer := opener
	switch opener {
	case `"`, "'":
		if !oneOf(` |=|:|(|[`, before) || tokens[i].class == classSpace {
			return i
		}
	case "[":
		if _, joint := introduction(tokens[:i-1]); joint != "=" && joint != ":" {
			return i
		}
		closer = "]"
	default:
		return i
	}
	for end, depth := i, 0; end < len(tokens) && tokens[end].class != classNewline; end++ {
		switch text := tokens[end].text; {
		case text == closer && depth == 0 && tokens[end-1].text != `\`:
			return end
		case text == closer && opener == "[":
			depth--
		case text == "[" && opener == "[":
			depth++
		}
	}
	return i
}

// phrase is a place in a draft where a name could stand.
type phrase struct {
	*draft
	start, end int
	// around is a hash of what precedes and follows.
	around [2]uint64
}

// learnPhrases finds one name, of one word or a few, in otherwise equal drafts.
func (b *board) learnPhrases() {
	seed := maphash.MakeSeed()
	var phrases []phrase
	var heads, tails []uint64
	for _, d := range b.current() {
		n := len(d.tokens)
		heads, tails = append(heads[:0], 1), append(tails[:0], 1)
		for i := range n {
			heads = append(heads, mix(heads[i], maphash.String(seed, d.tokens[i].key())))
			tails = append(tails, mix(tails[i], maphash.String(seed, d.tokens[n-1-i].key())))
		}
		for start := range n {
			for end := range nameEnds(d.tokens, start) {
				phrases = append(phrases, phrase{d, start, end, [2]uint64{heads[start], tails[n-end]}})
			}
		}
	}
	groups := groupBy(phrases, func(p phrase) [2]uint64 { return p.around })
	slices.SortStableFunc(groups, func(x, y []phrase) int { return len(y) - len(x) })
	for _, group := range groups {
		if group = slices.DeleteFunc(group, func(p phrase) bool { return p.merged }); len(group) > 1 {
			b.proposePhrase(group)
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

func (b *board) proposePhrase(group []phrase) {
	first := group[0]
	before, after := first.tokens[:first.start], first.tokens[first.end:]
	setting := settingOf(before, after)
	if countWords(before)+countWords(after) < setting.anchors() {
		return
	}
	for range 2 {
		fillers, members := make([][]token, len(group)), make([]*draft, len(group))
		for i, p := range group {
			fillers[i], members[i] = p.tokens[p.start:p.end], p.draft
		}
		if sharesEdge(fillers) {
			return
		}
		setting.enclosed = false
		if slot := b.slotFor(setting, fillers); slot != nil && b.propose(slices.Concat(before, []token{slotToken(slot)}, after), members) {
			if setting.person {
				b.notePeople(fillers)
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

// learnBodies merges messages that have the same first line above different
// text, such as a query or a response. Stack traces keep their frames.
func (b *board) learnBodies() {
	const fewestBodies, fewestWords = 3, 2
	firstLine := func(d *draft) []token {
		return d.tokens[:slices.IndexFunc(d.tokens, func(t token) bool { return t.class == classNewline })+1]
	}
	drafts := slices.DeleteFunc(b.current(), func(d *draft) bool { return countWords(firstLine(d)) < fewestWords || hasFrames(d.tokens) })
	for _, group := range groupBy(drafts, func(d *draft) string { return keyOf(firstLine(d)) }) {
		if len(group) >= fewestBodies {
			b.propose(append(slices.Clone(firstLine(group[0])), slotToken(&textSlot)), group)
		}
	}
}
