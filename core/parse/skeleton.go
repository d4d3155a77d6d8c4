package parse

import (
	"bytes"
	"encoding/binary"
	"math/bits"

	"github.com/searchops-dev/searchops/core/ascii"
)

// skeletons remembers the structure of the JSON and logfmt lines seen so far, as
// a tree of the bytes between their values. A line that follows a path of the
// tree is well formed and has that path's fields, so it needs no parsing beyond
// finding where each value ends.
type skeletons struct {
	root  node
	nodes int
}

// patience keeps skeletons from lines whose structure seldom repeats, as when keys come in any order or are ids.
type patience struct {
	// misses is by how many lines those that had no skeleton outnumber those that had one.
	misses int
	// rest is the number of lines still to be read without.
	rest int
}

func (p *patience) hit() { p.misses = max(0, p.misses-1) }

func (p *patience) miss() {
	if p.misses++; p.misses == maxMisses {
		p.misses, p.rest = 0, restLines
	}
}

// node is a gap between values, and the kind of value after it. A node with a
// shape ends the line.
type node struct {
	gap            string
	kind           kind
	child, sibling *node
	shape          *shape
	hints
}

// fill gives a layer the shape and the values of its text, unless that has a new structure.
func (s *skeletons) fill(l *layer, unescaped bool) bool {
	if unescaped || bytes.IndexByte(l.text, '\\') < 0 {
		if sh, count := s.predict(l.text, l.values[:cap(l.values)]); sh != nil {
			l.shape, l.values = sh, l.values[:count]
			return true
		}
	}
	l.shape, l.values = s.match(l.text, l.values[:0])
	return l.shape != nil
}

// match fills values and gives the line's shape, or nil for a new structure.
func (s *skeletons) match(text []byte, values []value) (*shape, []value) {
	at := 0
	for n := s.root.child; n != nil; {
		start, end := at+len(n.gap), -1
		v := value{start: int32(start)}
		if ascii.HasPrefix(text[at:], n.gap) {
			if n.shape != nil && start == len(text) {
				return n.shape, values
			}
			end, v.kind, v.escaped = valueEnd(text, start, n.kind)
		}
		if end < 0 {
			n = n.sibling
			continue
		}
		v.end = int32(end)
		values, at, n = append(values, v), end, n.child
	}
	return nil, values
}

// valueEnd finds the end of a value of the expected kind, or gives -1.
func valueEnd(text []byte, start int, expected kind) (end int, k kind, escaped bool) {
	switch expected {
	case quoted:
		end, escaped = stringEnd(text, start)
		return end, quoted, escaped
	case word:
		return wordEnd(text, start), word, false
	case literal:
		if ascii.At(text, start) == 'n' {
			return literalEnd(text, start), absent, false
		}
		return literalEnd(text, start), literal, false
	default:
		return -1, expected, false
	}
}

// learn adds the structure of a line that was parsed the plain way.
func (s *skeletons) learn(text []byte, values []value, sh *shape) {
	if len(values) > maxNodes {
		return
	} else if s.nodes > maxNodes {
		*s = skeletons{}
	}
	n, at := &s.root, int32(0)
	for _, v := range values {
		k := v.kind
		if k == absent {
			k = literal
		}
		if n = s.branch(n, text[at:v.start], k); n == nil {
			return
		}
		at = v.end
	}
	if n = s.branch(n, text[at:], absent); n != nil {
		n.shape = sh
	}
}

func (s *skeletons) branch(parent *node, gap []byte, k kind) *node {
	link := &parent.child
	for branches := 0; *link != nil; branches++ {
		if n := *link; n.kind == k && n.gap == string(gap) {
			return n
		} else if link = &n.sibling; branches == maxBranches {
			return nil
		}
	}
	s.nodes += 1 + len(gap)/128
	*link = &node{gap: string(gap), kind: k, hints: hintsFor(parent, gap, k)}
	if parent.way == last { // no longer always
		parent.way = searched
	}
	return *link
}

// matching sets the high bit of the first byte of w that equals c, and maybe of later ones.
func matching(w uint64, c byte) uint64 {
	w ^= ascii.Ones * uint64(c)
	return (w - ascii.Ones) &^ w & ascii.HighBits
}

// stringEnd finds the quote that closes a string, or gives -1.
func stringEnd(text []byte, at int) (end int, escaped bool) {
	for at+8 <= len(text) {
		w := binary.LittleEndian.Uint64(text[at:])
		found := matching(w, '"') | matching(w, '\\')
		if found == 0 {
			at += 8
			continue
		}
		if at += bits.TrailingZeros64(found) / 8; text[at] == '"' {
			return at, escaped
		}
		at, escaped = at+2, true
	}
	for ; at < len(text); at++ {
		switch text[at] {
		case '"':
			return at, escaped
		case '\\':
			at, escaped = at+1, true
		}
	}
	return -1, false
}

// literalEnd finds the end of a JSON number, true, false or null, or gives -1.
func literalEnd(text []byte, at int) int {
	switch rest := text[at:]; {
	case ascii.HasPrefix(rest, "true"), ascii.HasPrefix(rest, "null"):
		return at + len("true")
	case ascii.HasPrefix(rest, "false"):
		return at + len("false")
	}
	if ascii.At(text, at) == '-' {
		at++
	}
	end := digitsEnd(text, at)
	if end == at || text[at] == '0' && end > at+1 {
		return -1
	}
	if ascii.At(text, end) == '.' && ascii.IsDigit(ascii.At(text, end+1)) {
		end = digitsEnd(text, end+1)
	}
	if at = end + 1; ascii.At(text, end)|0x20 == 'e' {
		if sign := ascii.At(text, at); sign == '+' || sign == '-' {
			at++
		}
		if ascii.IsDigit(ascii.At(text, at)) {
			end = digitsEnd(text, at)
		}
	}
	return end
}

// wordEnd finds the end of an unquoted logfmt value, or gives -1 for a quoted one.
func wordEnd(text []byte, at int) int {
	if ascii.At(text, at) == '"' {
		return -1
	}
	for ; at+8 <= len(text); at += 8 {
		if found := matching(binary.LittleEndian.Uint64(text[at:]), ' '); found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	for at < len(text) && text[at] != ' ' {
		at++
	}
	return at
}
