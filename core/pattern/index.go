package pattern

// index narrows the search for the drafts that a template overlaps.
type index struct {
	// fixed holds the drafts without slots, and byWord lists them under each of their words.
	fixed  []*draft
	byWord map[string][]*draft
	// open holds the others, by the tokens ahead of their first slot.
	open        opening
	comparisons int
}

// opening is a node in a trie of tokens.
type opening struct {
	next map[string]*opening
	// here holds the drafts whose way ends at this node, and below those that go on.
	here, below []*draft
}

// step gives the edge for tokens[i]. All that may be a value shares one.
func step(tokens []token, i int) (edge string, ok bool) {
	const maxDepth = 16
	switch {
	case i == len(tokens) || i == maxDepth || tokens[i].slot != nil:
		return "", false
	case tokens[i].isWord() && isProtected(tokens[i].text):
		return "\xff", true
	}
	return tokens[i].key(), true
}

func (x *index) add(d *draft) {
	if hasSlot(d.tokens) {
		x.open.add(d)
		return
	}
	if x.fixed = append(x.fixed, d); x.byWord == nil {
		x.byWord = map[string][]*draft{}
	}
	for i := range d.tokens {
		if t := &d.tokens[i]; t.isWord() {
			if listed := x.byWord[t.text]; len(listed) == 0 || listed[len(listed)-1] != d {
				x.byWord[t.text] = append(listed, d)
			}
		}
	}
}

func (o *opening) add(d *draft) {
	for i := 0; ; i++ {
		edge, ok := step(d.tokens, i)
		if !ok {
			o.here = append(o.here, d)
			return
		}
		if o.below = append(o.below, d); o.next == nil {
			o.next = map[string]*opening{}
		}
		if o.next[edge] == nil {
			o.next[edge] = new(opening)
		}
		o = o.next[edge]
	}
}

// overlapping gives the drafts that share a message with tokens. It fails once
// the budget of comparisons is spent.
func (x *index) overlapping(tokens []token) (found []*draft, ok bool) {
	lists := [][]*draft{x.fixed}
	for i := range tokens {
		if t := &tokens[i]; t.isWord() && !isProtected(t.text) && len(x.byWord[t.text]) < len(lists[0]) {
			lists[0] = x.byWord[t.text]
		}
	}
	for i, o := 0, &x.open; o != nil; i++ {
		edge, ok := step(tokens, i)
		if lists = append(lists, o.here); !ok {
			lists = append(lists, o.below)
			break
		}
		o = o.next[edge]
	}
	for _, list := range lists {
		if x.comparisons += len(list); x.comparisons > maxComparisons {
			return nil, false
		}
		for _, d := range list {
			if !d.merged && overlap(tokens, d.tokens) {
				found = append(found, d)
			}
		}
	}
	return found, true
}
