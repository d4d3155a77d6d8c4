package parse

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// slack is how far predict may look past the end of a line.
const slack = 32

// hints is what predict needs to know of a node.
type hints struct {
	// words is the start of the gap, where masks has bits.
	words, masks [slack / 8]uint64
	// quotes counts those in the gaps from the start of the line.
	quotes int
	way    way
	length int
}

func hintsFor(parent *node, gap []byte, k kind) hints {
	h := hints{quotes: parent.quotes + bytes.Count(gap, []byte{'"'})}
	for i, c := range gap[:min(len(gap), slack)] {
		h.words[i/8] |= uint64(c) << (i % 8 * 8)
		h.masks[i/8] |= 0xFF << (i % 8 * 8)
	}
	if k == absent && len(gap) <= slack {
		h.way = done
	}
	return h
}

// predict finds the values of a line that has no escapes and the structure of an earlier
// line. Rather than search each string for its closing quote, it tries the end of the
// line or the length that the string had last time. One count then proves every try: if
// the text between the values accounts for all quotes, no value has run past its end.
// It fills values in place, and gives nil whenever it is not sure.
func (s *skeletons) predict(text []byte, values []value) (sh *shape, count int) {
	if cap(text)-len(text) < slack {
		return nil, 0
	}
	le, at := binary.LittleEndian, 0
	for n := s.root.child; n != nil; {
		w, start := text[at:at+slack:at+slack], at+len(n.gap)
		if (le.Uint64(w)^n.words[0])&n.masks[0]|(le.Uint64(w[8:])^n.words[1])&n.masks[1] != 0 || start > len(text) ||
			len(n.gap) > 16 && (le.Uint64(w[16:])^n.words[2])&n.masks[2]|(le.Uint64(w[24:])^n.words[3])&n.masks[3] != 0 {
			n = n.sibling
			continue
		}
		end, k := start+n.length, quoted
		switch n.way {
		case near:
			w := text[start : start+16 : start+16]
			if found := matching(le.Uint64(w), '"'); found != 0 {
				end = start + bits.TrailingZeros64(found)>>3
			} else {
				end = start + 8 + bits.TrailingZeros64(matching(le.Uint64(w[8:]), '"'))>>3
			}
		case last:
			end = max(start, len(text)-n.length)
		case done:
			if start == len(text) && bytes.Count(text, []byte{'"'}) == n.quotes {
				return n.shape, count
			}
			end = -1
		case searched:
			end = -1
		}
		if uint(end) >= uint(len(text)) || text[end] != '"' {
			if end, k = n.search(text, at); end < 0 {
				n = n.sibling
				continue
			}
		}
		if uint(count) >= uint(len(values)) {
			break
		}
		values[count] = value{start: int32(start), end: int32(end), kind: k}
		at, count, n = end, count+1, n.child
	}
	return nil, 0
}

// search finds the end of the node's value without predicting, or gives -1, and
// picks the way to predict next time.
func (n *node) search(text []byte, at int) (end int, k kind) {
	start := at + len(n.gap)
	if len(n.gap) > slack && string(text[at:start]) != n.gap {
		return -1, absent
	}
	if n.kind != quoted {
		end, k, _ = valueEnd(text, start, n.kind)
		return end, k
	}
	length := bytes.IndexByte(text[start:], '"')
	switch next := n.child; {
	case length < 0:
		return -1, absent
	case len(n.gap) > slack:
	case next != nil && next.kind == absent && next.sibling == nil:
		n.way, n.length = last, len(next.gap)
	case length < 16:
		n.way = near
	default:
		n.way, n.length = again, length
	}
	return start + length, quoted
}

// way is how predict finds the end of a node's value.
type way uint8

const (
	searched way = iota
	done         // the node ends the line
	near         // within sixteen bytes
	last         // length bytes before the end of the line
	again        // after length bytes
)
