package pattern

import (
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
)

// Miner groups messages and keeps a value of the caller's for each group. Its
// result depends only on which messages it was given: not on their order or
// number, nor on how they were shared among miners. It is for one goroutine.
type Miner[T any] struct {
	merge   func(dst, src *T)
	scanner scanner
	shapes  map[string]*entry[T]
	// bound is nil until the weight of the shapes passes maxWeight.
	weight int
	bound  *bound[T]
}

// entry is what a miner knows about the messages of one shape.
type entry[T any] struct {
	slots []filler
	value T
}

// filler sums up the values that were seen in one place.
type filler struct {
	// forms are those that all the values have. formTerm means that each was text.
	forms form
	text  string
}

func newFiller[S ascii.Text](forms form, text S) filler {
	if forms&formTerm == 0 {
		return filler{forms: forms}
	}
	return filler{forms, string(text)}
}

func widen[S ascii.Text](f *filler, forms form, text S) {
	if f.forms &= forms; f.text != "" && (f.forms&formTerm == 0 || f.text != string(text)) {
		*f = filler{forms: f.forms &^ formTerm}
	}
}

// Group is a template with the merged values of its messages.
type Group[T any] struct {
	Template *Template
	Value    *T
}

// NewMiner returns an empty miner. merge adds src to dst, which may be a zero
// T; it must leave src unchanged and share no memory with it.
func NewMiner[T any](merge func(dst, src *T)) *Miner[T] {
	return &Miner[T]{merge: merge, shapes: map[string]*entry[T]{}}
}

// Add gives the value for the message's shape, valid until the next call. It
// keeps no reference to the message, and allocates only for a new shape.
func (m *Miner[T]) Add(message []byte) *T {
	s := &m.scanner
	s.scan(message)
	s.shorten()
	var value *T
	if e := m.shapes[string(s.shape)]; e != nil {
		for i, v := range s.values {
			widen(&e.slots[i], v.forms, s.text(v))
		}
		value = &e.value
	} else {
		value = m.addShape()
	}
	s.src = nil
	return value
}

func (m *Miner[T]) addShape() *T {
	s := &m.scanner
	for {
		if value := m.coarseValue(); value != nil {
			return value
		}
		e := &entry[T]{slots: make([]filler, len(s.values))}
		for i, v := range s.values {
			e.slots[i] = newFiller(v.forms, s.text(v))
		}
		m.insert(string(s.shape), e)
		if m.shapes[string(s.shape)] == e {
			return &e.value
		}
	}
}

func (m *Miner[T]) mergeEntry(dst, src *entry[T]) {
	for i, f := range src.slots {
		widen(&dst.slots[i], f.forms, f.text)
	}
	m.merge(&dst.value, &src.value)
}

// Merge moves other's messages into m. other must not be used afterwards.
func (m *Miner[T]) Merge(other *Miner[T]) {
	if other.bound != nil {
		m.mergeBound(other.bound)
	}
	for _, shape := range slices.Sorted(maps.Keys(other.shapes)) {
		m.insert(shape, other.shapes[shape])
	}
}

// Groups gives the patterns by template text. No message, added or not, matches
// two of them. overflow is the value of the messages that fit in none for lack
// of memory, or nil. The miner can be used further.
func (m *Miner[T]) Groups() (groups []Group[T], overflow *T) {
	var drafts []*draft
	var values []*T
	lose := func(value *T) {
		if overflow == nil {
			overflow = new(T)
		}
		m.merge(overflow, value)
	}
	entries := maps.Clone(m.shapes)
	if m.bound != nil {
		m.bound.addCollapsed(entries)
		for spill := range m.bound.spills {
			if d := spill.draft(len(values)); d != nil {
				drafts, values = append(drafts, d), append(values, &spill.value)
			} else {
				lose(&spill.value)
			}
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(entries)) {
		drafts, values = append(drafts, newDraft(len(values), shape, entries[shape].slots)), append(values, &entries[shape].value)
	}
	for _, d := range refine(drafts, overflow != nil) {
		value := new(T)
		slices.Sort(d.shapes)
		for _, i := range d.shapes {
			m.merge(value, values[i])
		}
		if d.hidden {
			lose(value)
		} else {
			groups = append(groups, Group[T]{d.template(), value})
		}
	}
	slices.SortFunc(groups, func(a, b Group[T]) int { return strings.Compare(a.Template.text, b.Template.text) })
	return groups, overflow
}
