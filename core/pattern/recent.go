package pattern

import (
	"bytes"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// recent remembers the values of long messages that a miner has just seen. Real
// logs repeat them word for word, and a repeat can teach the miner nothing.
type recent[T any] struct {
	seed  maphash.Seed
	lines []recentLine[T]
}

type recentLine[T any] struct {
	message []byte
	value   *T
}

// lineFor gives the one place in which the message is kept if it is. It is nil
// for a message that is scanned as fast as it is compared, or too long to keep.
func (r *recent[T]) lineFor(message []byte) *recentLine[T] {
	if len(message) < shortestRecent || len(message) > longestRecent {
		return nil
	}
	if r.lines == nil {
		r.seed, r.lines = maphash.MakeSeed(), make([]recentLine[T], recentLines)
	}
	return &r.lines[maphash.Bytes(r.seed, message)%recentLines]
}

func (l *recentLine[T]) holds(message []byte) bool {
	return l != nil && bytes.Equal(l.message, message)
}

// numbered remembers the values of short messages whose only digits are plain numbers,
// as in "Failed to load order 8812". Another number as long can teach the miner nothing.
type numbered[T any] struct {
	// lines has a length that is a power of two.
	lines []numberedLine[T]
	// key is the last message that was looked for.
	key numberedKey
}

// numberedKey is a message with its digits turned into zeros, followed by its length.
type numberedKey [shortestRecent / 8]uint64

type numberedLine[T any] struct {
	value *T
	key   numberedKey
}

// lineFor gives the one place in which a message like this is kept if it is; nil for a long one.
func (n *numbered[T]) lineFor(message []byte, shapes int) *numberedLine[T] {
	const ones, high = 0x0101010101010101, 0x8080808080808080
	if len(message) >= shortestRecent {
		return nil
	}
	if wanted := min(maxNumbered, 4*shapes+1); len(n.lines) < wanted {
		n.lines = make([]numberedLine[T], min(maxNumbered, 2<<bits.Len(uint(wanted))))
	}
	n.key = numberedKey{len(n.key) - 1: uint64(len(message)) << 56}
	hash := uint64(len(message))
	for i := 0; 8*i < len(message); i++ {
		word := load(message, 8*i)
		low := word &^ high
		digits := (low + (0x80-'0')*ones) &^ (low + (0x7F-'9')*ones) &^ word & high
		word &^= digits >> 7 * 0x0F
		n.key[i] |= word
		hash = bits.RotateLeft64(hash, 23) ^ word*0x9E3779B97F4A7C15
	}
	return &n.lines[hash*0xD6E8FEB86659FD93>>40&uint64(len(n.lines)-1)]
}

// hasOnlyNumbers reports whether the digits of a scanned message all lie in numbers that would be
// numbers whatever their digits. One of three digits may be a status code, which is part of the shape.
func (s *scanner) hasOnlyNumbers() bool {
	for _, v := range s.values {
		if text := s.text(v); v.forms&formNumber == 0 || len(text) == 3 || skip(text, 0, digit) < len(text) {
			return false
		}
	}
	return !slices.ContainsFunc(s.shape, ascii.IsDigit) && bytes.IndexByte(s.shape, escape) < 0
}
