package pattern

import (
	"maps"
	"slices"
)

// bound keeps a miner within maxShapes, in two steps.
//
// Shapes that differ only in unfamiliar words form a family, and a family with
// more than maxFamily shapes collapses into one. Families that open alike form a
// district, and a district heavier than the limit overflows as a whole. The
// limit is lowered until the weights fit.
//
// A collapsed family and an overflowed district keep the weight that tipped
// them over. So weights only grow with the set of messages, and every order of
// arrival ends in the same state.
type bound[T any] struct {
	districts [districts]district[T]
	limit     int
	weight    int
	family    []byte
}

type district[T any] struct {
	families map[string]*family[T]
	// weight is more than the limit once the district has overflowed.
	weight int
}

// family has either shapes or, once collapsed, one entry whose slots include its unfamiliar words.
type family[T any] struct {
	shapes    []string
	collapsed *entry[T]
}

const collapsedWeight = maxFamily + 1

// locate finds a shape's district and leaves the shape of its family in b.family.
func (b *bound[T]) locate(shape []byte) *district[T] {
	b.family = b.family[:0]
	for at := 0; at < len(shape); {
		end, kind := nextToken(shape, at)
		if kind == classWord && unfamiliar(shape[at:end]) {
			b.family = append(b.family, wordMark)
		} else {
			b.family = append(b.family, shape[at:end]...)
		}
		at = end
	}
	return b.districtOf(b.family)
}

func (b *bound[T]) districtOf(family []byte) *district[T] {
	hash := uint32(2166136261)
	for at, n := 0, 0; at < len(family) && n < openingTokens; n++ {
		end, _ := nextToken(family, at)
		opening := family[at:end]
		if family[at] == wordMark || passesForID(opening) {
			opening = []byte{valueMark}
		}
		for _, c := range opening {
			hash = (hash ^ uint32(c)) * 16777619
		}
		at = end
	}
	return &b.districts[hash>>8%districts]
}

// mayLieInAnyDistrict reports a template whose opening is not fixed. It could
// match messages that overflowed.
func mayLieInAnyDistrict(tokens []token) bool {
	return slices.ContainsFunc(tokens[:min(len(tokens), openingTokens)], func(t token) bool { return t.slot != nil })
}

func unfamiliar[S text](word S) bool { return !isCommon(word) && !isProtected(word) }

// familySlots visits the slots that a shape has in its collapsed family: the
// index of each value, or else -1 and an unfamiliar word.
func familySlots(shape []byte, visit func(slot, value int, word []byte)) {
	for at, slot, value := 0, 0, 0; at < len(shape); {
		end, kind := nextToken(shape, at)
		switch {
		case kind == classValue:
			visit(slot, value, nil)
			slot, value = slot+1, value+1
		case kind == classWord && unfamiliar(shape[at:end]):
			visit(slot, -1, shape[at:end])
			slot++
		}
		at = end
	}
}

// coarseValue gives the value for the scanned message if its family has
// collapsed or its district has overflowed, and else nil.
func (m *Miner[T]) coarseValue() *T {
	if m.bound == nil {
		return nil
	}
	s := &m.scanner
	d := m.bound.locate(s.shape)
	if d.weight > m.bound.limit {
		return m.overflow
	}
	f := d.families[string(m.bound.family)]
	if f == nil || f.collapsed == nil {
		return nil
	}
	familySlots(s.shape, func(slot, value int, word []byte) {
		if value < 0 {
			widen(&f.collapsed.slots[slot], wordForms(word), word)
		} else {
			widen(&f.collapsed.slots[slot], s.values[value].forms, s.text(s.values[value]))
		}
	})
	return &f.collapsed.value
}

// insert adds an entry, which may end up merged into another.
func (m *Miner[T]) insert(shape string, e *entry[T]) {
	if known := m.shapes[shape]; known != nil {
		m.mergeEntry(known, e)
		return
	}
	if m.bound == nil {
		if m.shapes[shape] = e; len(m.shapes) > maxShapes {
			m.startBound()
		}
		return
	}
	d := m.bound.locate([]byte(shape))
	if d.weight > m.bound.limit {
		m.merge(m.overflow, &e.value)
		return
	}
	f := d.family(m.bound.family)
	if f.collapsed != nil {
		m.mergeEntry(f.collapsed, inFamily(shape, e))
		return
	}
	m.shapes[shape], f.shapes = e, append(f.shapes, shape)
	if len(f.shapes) > maxFamily {
		m.collapse(f)
	}
	m.addWeight(d, 1)
}

func (m *Miner[T]) startBound() {
	shapes := m.shapes
	m.shapes, m.bound = map[string]*entry[T]{}, &bound[T]{limit: maxShapes}
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		m.insert(shape, shapes[shape])
	}
}

func (d *district[T]) family(shape []byte) *family[T] {
	f := d.families[string(shape)]
	if f == nil {
		if f = new(family[T]); d.families == nil {
			d.families = map[string]*family[T]{}
		}
		d.families[string(shape)] = f
	}
	return f
}

// inFamily gives an entry the slots of its collapsed family.
func inFamily[T any](shape string, e *entry[T]) *entry[T] {
	var slots []filler
	familySlots([]byte(shape), func(_, value int, word []byte) {
		if value < 0 {
			slots = append(slots, newFiller(wordForms(word), word))
		} else {
			slots = append(slots, e.slots[value])
		}
	})
	e.slots = slots
	return e
}

func (m *Miner[T]) collapse(f *family[T]) {
	for _, shape := range f.shapes {
		if e := inFamily(shape, m.shapes[shape]); f.collapsed == nil {
			f.collapsed = e
		} else {
			m.mergeEntry(f.collapsed, e)
		}
		delete(m.shapes, shape)
	}
	f.shapes = nil
}

func (m *Miner[T]) addWeight(d *district[T], weight int) {
	b := m.bound
	weight = min(weight, b.limit+1-d.weight)
	d.weight += weight
	if b.weight += weight; d.weight > b.limit {
		m.spill(d)
	}
	for b.weight > maxShapes {
		m.lowerLimit()
	}
}

func (m *Miner[T]) lowerLimit() {
	b := m.bound
	b.limit, b.weight = b.limit*7/8, 0
	for i := range b.districts {
		d := &b.districts[i]
		if d.weight > b.limit {
			d.weight = b.limit + 1
			m.spill(d)
		}
		b.weight += d.weight
	}
}

// spill moves a district's messages to the overflow.
func (m *Miner[T]) spill(d *district[T]) {
	if m.overflow == nil {
		m.overflow = new(T)
	}
	for _, name := range slices.Sorted(maps.Keys(d.families)) {
		f := d.families[name]
		if m.collapse(f); f.collapsed != nil {
			m.merge(m.overflow, &f.collapsed.value)
		}
	}
	d.families = nil
}

// mergeBound takes over what other has collapsed or let overflow.
func (m *Miner[T]) mergeBound(other *Miner[T]) {
	if m.bound == nil {
		m.startBound()
	}
	for m.bound.limit > other.bound.limit {
		m.lowerLimit()
	}
	for i := range other.bound.districts {
		theirs, d := &other.bound.districts[i], &m.bound.districts[i]
		if theirs.weight > other.bound.limit {
			m.addWeight(d, theirs.weight)
		}
		for _, name := range slices.Sorted(maps.Keys(theirs.families)) {
			if e := theirs.families[name].collapsed; e != nil {
				m.insertCollapsed(d, name, e)
			}
		}
	}
	if other.overflow != nil {
		m.merge(m.overflow, other.overflow)
	}
}

func (m *Miner[T]) insertCollapsed(d *district[T], name string, e *entry[T]) {
	if d.weight > m.bound.limit {
		m.merge(m.overflow, &e.value)
		return
	}
	f := d.family([]byte(name))
	if f.collapsed != nil {
		m.mergeEntry(f.collapsed, e)
		return
	}
	weight := collapsedWeight - len(f.shapes)
	f.collapsed = e
	m.collapse(f)
	m.addWeight(d, weight)
}

func (b *bound[T]) addCollapsed(entries map[string]*entry[T]) {
	for i := range b.districts {
		for name, f := range b.districts[i].families {
			if f.collapsed != nil {
				entries[name] = f.collapsed
			}
		}
	}
}
