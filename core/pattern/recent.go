package pattern

import (
	"bytes"
	"hash/maphash"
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
