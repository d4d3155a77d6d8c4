package pattern

import (
	"maps"
	"slices"
)

// Miner groups messages and keeps a value of the caller's for each group.
type Miner[T any] struct {
	merge  func(dst, src *T)
	shapes map[string]*T
	key    []byte
}

// Group is a template with the merged values of its messages.
type Group[T any] struct {
	Template *Template
	Value    *T
}

// NewMiner returns an empty miner. merge adds src to dst, which may be a zero
// T; it must leave src unchanged and share no memory with it.
func NewMiner[T any](merge func(dst, src *T)) *Miner[T] {
	return &Miner[T]{merge: merge, shapes: map[string]*T{}}
}

// Add gives the value for the message's shape, valid until the next call.
func (m *Miner[T]) Add(message []byte) *T {
	m.key = m.key[:0]
	for i := 0; i < len(message); {
		end, digit := i, false
		for ; end < len(message); end++ {
			c := message[end]
			if c >= '-' && c <= '9' {
				digit = digit || c >= '0'
			} else if c != '@' && (c|32 < 'a' || c|32 > 'z') {
				break
			}
		}
		end = max(end, i+1)
		if digit && (end-i != 3 || i < 5 || string(message[i-5:i]) != "HTTP ") {
			m.key = append(m.key, "<id>"...)
		} else {
			m.key = append(m.key, message[i:end]...)
		}
		i = end
	}
	value := m.shapes[string(m.key)]
	if value == nil {
		value = new(T)
		m.shapes[string(m.key)] = value
	}
	return value
}

// Merge moves other's messages into m. other must not be used afterwards.
func (m *Miner[T]) Merge(other *Miner[T]) {
	for key, value := range other.shapes {
		if mine := m.shapes[key]; mine != nil {
			m.merge(mine, value)
		} else {
			m.shapes[key] = value
		}
	}
}

// Groups gives the patterns by template text, and the value of the messages
// that overflowed, or nil. The miner can be used further.
func (m *Miner[T]) Groups() (groups []Group[T], overflow *T) {
	for _, key := range slices.Sorted(maps.Keys(m.shapes)) {
		value := new(T)
		m.merge(value, m.shapes[key])
		groups = append(groups, Group[T]{build(key), value})
	}
	return groups, nil
}
