package pattern

import "slices"

// overlap reports whether some message could match both sequences.
func overlap(a, b []token) bool {
	lo, hiA, hiB := 0, len(a), len(b)
	for ; lo < hiA && lo < hiB && !a[lo].many() && !b[lo].many(); lo++ {
		if !meet(a, lo, b, lo) {
			return false
		}
	}
	for ; hiA > lo && hiB > lo && !a[hiA-1].many() && !b[hiB-1].many(); hiA, hiB = hiA-1, hiB-1 {
		if !meet(a, hiA-1, b, hiB-1) {
			return false
		}
	}
	if hiA == lo || hiB == lo {
		return hiA == hiB
	}
	// Each step reads one token of the message. A slot for many may then stay.
	width := hiB - lo + 1
	reached := make([]bool, 2*width)
	row, next := reached[:width], reached[width:]
	row[0] = true
	for i := lo; i < hiA; i++ {
		alive := false
		for j := lo; j < hiB; j++ {
			if k := j - lo; row[k] && meet(a, i, b, j) {
				alive, next[k+1] = true, true
				row[k+1] = row[k+1] || a[i].many()
				next[k] = next[k] || b[j].many()
			}
		}
		if !alive {
			return false
		}
		row, next = next, row
		clear(next)
	}
	return row[width-1]
}

// meet reports whether one token of a message could be both a[i] and b[j].
func meet(a []token, i int, b []token, j int) bool {
	x, y := &a[i], &b[j]
	switch {
	case x.unfamiliar && y.isWord():
		return unfamiliar(y.text)
	case y.unfamiliar && x.isWord():
		return unfamiliar(x.text)
	case x.class&y.class != 0:
		return x.slot != nil || y.slot != nil || x.class == classValue || x.text == y.text
	case x.isWord() && y.class&classValue != 0:
		return mayBeValue(a, i)
	case y.isWord() && x.class&classValue != 0:
		return mayBeValue(b, j)
	}
	return false
}

// mayBeValue reports a word that a value's slot could match too. That includes
// a status code that is one only thanks to what fills a slot beside it.
func mayBeValue(tokens []token, i int) bool {
	word := tokens[i].text
	if skip(word, 0, digit) < len(word) {
		return tokens[i].forms&formID != 0
	}
	const reach = 12
	return !isStatus(neutralShape(tokens[max(0, i-reach):i]), []byte(word), neutralShape(tokens[i+1:min(len(tokens), i+reach)]))
}

// neutralShape fills the slots with a word that means nothing.
func neutralShape(tokens []token) []byte {
	var shape []byte
	for i := range tokens {
		if tokens[i].slot != nil {
			shape = append(shape, 'x')
		} else {
			shape = append(shape, tokens[i].key()...)
		}
	}
	return shape
}

// align gives, if wide matches every message of narrow, where each of its
// tokens starts in narrow, and then narrow's length. Otherwise it gives nil.
func align(wide, narrow []token) []int {
	starts := make([]int, len(wide)+1)
	var failed map[[2]int]bool
	var from func(i, j int) bool
	from = func(i, j int) bool {
		for ; i < len(wide) && !wide[i].many(); i, j = i+1, j+1 {
			if starts[i] = j; j == len(narrow) || !wide[i].takes(&narrow[j]) {
				return false
			}
		}
		if starts[i] = j; i == len(wide) {
			return j == len(narrow)
		}
		if failed == nil {
			failed = map[[2]int]bool{}
		}
		for ; j < len(narrow) && wide[i].takes(&narrow[j]) && !failed[[2]int{i, j}]; j++ {
			if failed[[2]int{i, j}] = true; from(i+1, j+1) {
				return true
			}
		}
		return false
	}
	if !from(0, 0) {
		return nil
	}
	return starts
}

// takes reports whether t matches whatever other does.
func (t *token) takes(other *token) bool {
	switch {
	case t.slot != nil:
		return other.class&^t.class == 0 && (t.many() || !other.many())
	case other.slot != nil:
		return false
	case t.class == classValue:
		return other.class == classValue || other.forms&formID != 0
	}
	return t.class == other.class && t.text == other.text
}

// join gives a sequence that matches whatever a or b does. It keeps the wider
// token from each end for as long as there is one, and puts a slot between.
func join(a, b []token) []token {
	wider := func(x, y *token) (token, bool) {
		if x.takes(y) {
			return *x, true
		}
		return *y, y.takes(x)
	}
	var head, tail []token
	for last := min(len(a), len(b)) - 1; len(head) < last || len(head) == last && len(a) == len(b); {
		t, ok := wider(&a[len(head)], &b[len(head)])
		if !ok || t.many() && len(a) != len(b) {
			break
		}
		head = append(head, t)
	}
	if len(head) == len(a) {
		return head
	}
	for len(head)+len(tail) < min(len(a), len(b))-1 {
		t, ok := wider(&a[len(a)-1-len(tail)], &b[len(b)-1-len(tail)])
		if !ok || t.many() {
			break
		}
		tail = append(tail, t)
	}
	slices.Reverse(tail)
	return slices.Concat(head, []token{slotToken(&textSlot)}, tail)
}
