package count

import (
	"sync"

	"github.com/searchops-dev/searchops/core/fault"
)

// sharedTable holds a value for each key that any worker has met, up to a weight
// in bytes. The weight depends only on what was met, not on who met it.
type sharedTable[V any] struct {
	// merge gives the weight that dst gained, besides that of the key.
	merge    func(dst, src *V) int
	overflow func()

	mu     sync.Mutex
	values map[string]V
	room   int64
}

func newSharedTable[V any](room int64, overflow func(), merge func(dst, src *V) int) *sharedTable[V] {
	return &sharedTable[V]{merge: merge, overflow: overflow, values: map[string]V{}, room: room}
}

// table gathers one worker's values, and hands them over before they are many.
type table[V any] struct {
	shared *sharedTable[V]
	values map[string]*V
	// weight is at least that of values, if the caller adds what it puts in them.
	weight int
}

func (s *sharedTable[V]) local() *table[V] { return &table[V]{shared: s, values: map[string]*V{}} }

// at gives the key's value, which is valid until the next call.
func (t *table[V]) at(key []byte) *V {
	if t.weight > flushEvery*keyBytes {
		t.flush()
	}
	value := t.values[string(key)]
	if value == nil {
		value = new(V)
		t.values[string(key)], t.weight = value, t.weight+keyBytes+len(key)
	}
	return value
}

func (t *table[V]) flush() {
	s := t.shared
	s.mu.Lock()
	defer s.mu.Unlock()
	merged := new(V)
	for key, value := range t.values {
		var known bool
		if *merged, known = s.values[key]; !known {
			s.room -= int64(keyBytes + len(key))
		}
		if s.room -= int64(s.merge(merged, value)); s.room < 0 {
			s.overflow()
			break
		}
		s.values[key] = *merged
	}
	clear(t.values)
	t.weight = 0
}

func tooManyValues(field string) error {
	return fault.Invalid("%s has too many different values to count; about a million short ones fit", field).
		WithHint("Narrow the time range or add a filter.")
}
