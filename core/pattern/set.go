package pattern

import "slices"

// Set finds a message's template among many. It is safe for concurrent use.
type Set struct {
	templates []*Template
	// byWord lists each template under the rarest of its words, and rest those
	// that have none. Both are in ascending order.
	byWord map[string][]int
	rest   []int
}

// NewSet indexes templates.
func NewSet(templates []*Template) *Set {
	s := &Set{templates: slices.Clone(templates), byWord: map[string][]int{}}
	words := make([][]string, len(templates))
	uses := map[string]int{}
	for i, t := range templates {
		words[i] = t.indexWords()
		for _, word := range words[i] {
			uses[word]++
		}
	}
	for i := range templates {
		if len(words[i]) == 0 {
			s.rest = append(s.rest, i)
			continue
		}
		rarest := slices.MinFunc(words[i], func(a, b string) int { return uses[a] - uses[b] })
		s.byWord[rarest] = append(s.byWord[rarest], i)
	}
	return s
}

// indexWords gives words that the shape of every match has.
func (t *Template) indexWords() []string {
	if t.freeform != nil {
		return nil
	}
	var words []string
	sketch, _ := sketchOf(t.pieces)
	for at := 0; at < len(sketch); {
		end, kind := nextToken(sketch, at)
		if kind == classWord && !is(sketch, at, digit) {
			words = append(words, string(sketch[at:end]))
		}
		at = end
	}
	return words
}

// Find gives the index of the first template that matches, or -1.
func (s *Set) Find(message []byte) int {
	m := matcherFor(message)
	defer m.release()
	first := s.firstOf(m, s.rest, len(s.templates))
	m.tried = m.tried[:0]
	for at := 0; at < len(m.shape); {
		end, kind := nextToken(m.shape, at)
		if kind == classWord {
			// A list's first template identifies it, so a repeated word costs nothing.
			if listed := s.byWord[string(m.shape[at:end])]; len(listed) > 0 && !slices.Contains(m.tried, listed[0]) {
				m.tried = append(m.tried, listed[0])
				first = s.firstOf(m, listed, first)
			}
		}
		at = end
	}
	if first == len(s.templates) {
		return -1
	}
	return first
}

// firstOf gives the first of the listed templates that matches, if it precedes limit.
func (s *Set) firstOf(m *matcher, listed []int, limit int) int {
	for _, i := range listed {
		if i < limit && m.matches(s.templates[i]) {
			return i
		}
	}
	return limit
}
