package pattern

import (
	"slices"
	"strings"
)

// Each way of learning sorts the drafts by what they have in common, weighs what
// differs among them (evidence.go), and proposes a template to the learner.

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
	// starts holds where each cell starts, and then the end.
	starts []int32
}

func (r *row) cell(i int) []token { return r.tokens[r.starts[i]:r.starts[i+1]] }

func (r *row) width() int { return len(r.starts) - 1 }

// tables cuts the drafts into rows, and groups those whose cells correspond.
// cell gives the end of the cell at tokens[i], and what corresponding ones share.
func tables(drafts []*draft, cell func(tokens []token, i int) (end int, kind string)) [][]*row {
	var kinds []byte
	groups := groupBy(drafts, func(d *draft) string {
		kinds = kinds[:0]
		for i, kind := 0, ""; i < len(d.tokens); kinds = append(append(kinds, kind...), 0) {
			i, kind = cell(d.tokens, i)
		}
		return string(kinds)
	})
	tables := make([][]*row, len(groups))
	for n, group := range groups {
		for _, d := range group {
			starts := make([]int32, 1, len(d.tokens)+1)
			for i := 0; i < len(d.tokens); starts = append(starts, int32(i)) {
				i, _ = cell(d.tokens, i)
			}
			tables[n] = append(tables[n], &row{d, starts})
		}
	}
	return tables
}

// column gives the different cells in one place, up to enough to judge it.
func column(rows []*row, i, enough int) [][]token {
	cells := [][]token{rows[0].cell(i)}
	first := keyOf(cells[0])
	var seen map[string]bool
	for _, r := range rows[1:] {
		key := keyOf(r.cell(i))
		if key == first || seen[key] {
			continue
		}
		if seen == nil {
			seen = map[string]bool{}
		}
		if seen[key], cells = true, append(cells, r.cell(i)); len(cells) == enough {
			break
		}
	}
	return cells
}

// propose offers a template made from members. Other drafts that it would take
// must not lose a word that tells them apart.
func (l *learner) propose(tokens []token, members []*draft) bool {
	isMember := make(map[*draft]bool, len(members))
	for _, d := range members {
		if d.merged {
			return false
		}
		isMember[d] = true
	}
	allow := func(d *draft, slot *slotType, taken []token) bool {
		return isMember[d] || len(members) >= crowd && !slot.many || !slices.ContainsFunc(taken, func(t token) bool {
			return t.isWord() && (isProtected(t.text) || isAlarming(t.text) || len(taken) > 1 && isCommon(t.text))
		})
	}
	if l.adopt(tokens, allow) {
		return true
	}
	if len(members) < fewestToJoin {
		return false
	}
	// One draft that is half in the way should not leave many names apart.
	others, _ := l.index.overlapping(tokens)
	joined := false
	for _, other := range others {
		if !other.hidden && align(tokens, other.tokens) == nil {
			tokens, joined = join(tokens, other.tokens), true
		}
	}
	return joined && l.adopt(tokens, allow)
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
func (l *learner) learnColumns() {
	groups := tables(l.current(), func(tokens []token, i int) (int, string) {
		if end := enclosedEnd(tokens, i); end > i {
			return end, "\xfe"
		}
		if t := &tokens[i]; t.class&^(classWord|classValue) == 0 || t.slot == &wordsSlot {
			return i + 1, "\xfd"
		}
		return i + 1, tokens[i].key()
	})
	for _, group := range groups {
		l.divide(group)
	}
}

// divide merges the rows if every column that differs is variable. Otherwise it
// parts them by the column that looks most like a word of the sentence.
func (l *learner) divide(rows []*row) {
	var tokens []token
	var people [][]token
	split, fewest, splitVaries, anchors := -1, 0, true, 0
	for i := range rows[0].width() {
		fillers := column(rows, i, maxFillers)
		if len(fillers) == 1 {
			tokens = append(tokens, fillers[0]...)
			continue
		}
		around := surroundingsOf(tokens, rows[0].tokens[rows[0].starts[i+1]:])
		slot := l.slotFor(around, fillers)
		if varies := slot != nil; split < 0 || splitVaries && !varies || splitVaries == varies && len(fillers) < fewest {
			split, fewest, splitVaries = i, len(fillers), varies
		}
		if slot == nil {
			slot = &nameSlot
		}
		anchors += around.anchors(fillers)
		if tokens = append(tokens, slotToken(slot)); around.person {
			people = append(people, fillers...)
		}
	}
	if split < 0 {
		return
	}
	if splitVaries && countWords(tokens) >= anchors && l.propose(tokens, draftsOf(rows)) {
		l.notePeople(people)
		return
	}
	for _, part := range groupBy(rows, func(r *row) string { return keyOf(r.cell(split)) }) {
		l.divide(part)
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

// learnBodies merges messages that have the same first line above different
// text, such as a query or a response. Stack traces keep their frames.
func (l *learner) learnBodies() {
	const fewestBodies, fewestWords = 3, 2
	firstLine := func(d *draft) []token {
		return d.tokens[:slices.IndexFunc(d.tokens, func(t token) bool { return t.class == classNewline })+1]
	}
	drafts := slices.DeleteFunc(l.current(), func(d *draft) bool { return countWords(firstLine(d)) < fewestWords || hasFrames(d.tokens) })
	for _, group := range groupBy(drafts, func(d *draft) string { return keyOf(firstLine(d)) }) {
		// Below a line that reports trouble, the body is more likely its cause.
		trouble := slices.ContainsFunc(firstLine(group[0]), func(t token) bool { return t.isWord() && reportsTrouble(t.text) })
		if len(group) >= fewestBodies && !trouble || len(group) >= crowd {
			l.propose(append(slices.Clone(firstLine(group[0])), slotToken(&textSlot)), group)
		}
	}
}
