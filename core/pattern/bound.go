package pattern

import (
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/ascii"
)

// bound keeps a miner within maxWeight, in two steps. A family with more than
// maxFamily shapes collapses into one. Families that open alike form a bucket,
// and a bucket heavier than the limit spills: only its common beginning is
// kept. The limit is lowered until the weights fit.
//
// A collapsed family and a spilt bucket keep the weight that tipped them over.
// So weights only grow with the set of messages, and every order of arrival ends
// in the same state.
type bound[T any] struct {
	buckets       [buckets]bucket[T]
	limit, weight int
	// family is scratch space for a family's shape.
	family []byte
}

// bucket has either families or a spill.
type bucket[T any] struct {
	families map[string]*family[T]
	spill    *spill[T]
	weight   int
}

func weightOf[S ascii.Text](shape S) int { return 1 + len(shape)/bytesPerWeight }

// locate finds a shape's bucket, and leaves its family's shape in b.family.
func (b *bound[T]) locate(shape []byte) *bucket[T] {
	b.family = appendFamily(b.family[:0], shape)
	return &b.buckets[bucketOf(b.family)]
}

// coarseValue gives the value for the scanned message if its family has
// collapsed or its bucket has spilt, and else nil.
func (m *Miner[T]) coarseValue() *T {
	b := m.bound
	if b == nil {
		return nil
	}
	d := b.locate(m.scanner.shape)
	if d.spill != nil {
		d.spill.narrow(withoutLastToken(b.family))
		return d.spill.addScanned(&m.scanner)
	}
	if f := d.families[string(b.family)]; f != nil && f.collapsed != nil {
		return f.collapsed.addScanned(&m.scanner)
	}
	return nil
}

// insert adds the entry of a shape, which may end up merged into another.
func (m *Miner[T]) insert(shape string, e *entry[T]) {
	if !m.keepsRoutes() {
		e.dropRoutes()
	}
	if known := m.shapes[shape]; known != nil {
		m.mergeEntry(known, e)
		return
	}
	if m.bound == nil {
		m.shapes[shape] = e
		m.addRouteWeight(e.routes.weight())
		if m.weight += weightOf(shape); m.weight > maxWeight {
			m.startBound()
		}
		return
	}
	d := m.bound.locate([]byte(shape))
	name := string(m.bound.family)
	if f := d.families[name]; d.spill != nil || f != nil && f.collapsed != nil {
		m.insertCollapsed(d, name, e.inFamily(shape))
		return
	}
	f := d.family(name)
	m.shapes[shape], f.shapes = e, append(f.shapes, shape)
	if len(f.shapes) > maxFamily {
		m.collapse(f)
	}
	m.addWeight(d, weightOf(name))
}

// insertCollapsed adds an entry that stands for a whole family.
func (m *Miner[T]) insertCollapsed(d *bucket[T], name string, e *entry[T]) {
	if d.spill != nil {
		m.addSpill(d, withoutLastToken([]byte(name)), e)
		return
	}
	f := d.family(name)
	if f.collapsed != nil {
		m.mergeEntry(f.collapsed, e)
		return
	}
	missing := maxFamily + 1 - len(f.shapes)
	f.collapsed = e
	m.collapse(f)
	m.addWeight(d, missing*weightOf(name))
}

func (m *Miner[T]) startBound() {
	m.dropRoutes()
	m.recent.forget()
	shapes := m.shapes
	m.shapes, m.bound = map[string]*entry[T]{}, &bound[T]{limit: maxWeight}
	for _, shape := range slices.Sorted(maps.Keys(shapes)) {
		m.insert(shape, shapes[shape])
	}
}

func (d *bucket[T]) family(name string) *family[T] {
	if d.families == nil {
		d.families = map[string]*family[T]{}
	}
	if d.families[name] == nil {
		d.families[name] = new(family[T])
	}
	return d.families[name]
}

func (m *Miner[T]) collapse(f *family[T]) {
	for _, shape := range f.shapes {
		if e := m.shapes[shape].inFamily(shape); f.collapsed == nil {
			f.collapsed = e
		} else {
			m.mergeEntry(f.collapsed, e)
		}
		delete(m.shapes, shape)
	}
	f.shapes = nil
}

func (m *Miner[T]) addWeight(d *bucket[T], weight int) {
	b := m.bound
	weight = min(weight, b.limit+1-d.weight)
	d.weight += weight
	if b.weight += weight; d.weight > b.limit {
		m.spillFamilies(d)
	}
	for b.weight > maxWeight {
		m.lowerLimit()
	}
}

func (m *Miner[T]) lowerLimit() {
	b := m.bound
	b.limit, b.weight = b.limit*7/8, 0
	for i := range b.buckets {
		d := &b.buckets[i]
		if d.weight > b.limit {
			d.weight = b.limit + 1
			m.spillFamilies(d)
		}
		b.weight += d.weight
	}
}

func (m *Miner[T]) spillFamilies(d *bucket[T]) {
	for _, name := range slices.Sorted(maps.Keys(d.families)) {
		m.collapse(d.families[name])
		m.addSpill(d, withoutLastToken([]byte(name)), d.families[name].collapsed)
	}
	d.families = nil
}

// addSpill adds an entry whose slots begin with those of the prefix.
func (m *Miner[T]) addSpill(d *bucket[T], prefix []byte, e *entry[T]) {
	if d.spill == nil {
		d.spill = &spill[T]{prefix: string(prefix), entry: entry[T]{slots: e.slots}}
	}
	d.spill.narrow(prefix)
	e.slots = e.slots[:len(d.spill.slots)]
	m.mergeEntry(&d.spill.entry, e)
}

// mergeBound takes over what another miner has collapsed or spilt.
func (m *Miner[T]) mergeBound(other *bound[T]) {
	if m.bound == nil {
		m.startBound()
	}
	for m.bound.limit > other.limit {
		m.lowerLimit()
	}
	for i := range other.buckets {
		theirs, d := &other.buckets[i], &m.bound.buckets[i]
		if theirs.spill != nil {
			m.addWeight(d, theirs.weight)
			m.addSpill(d, []byte(theirs.spill.prefix), &theirs.spill.entry)
		}
		for _, name := range slices.Sorted(maps.Keys(theirs.families)) {
			if e := theirs.families[name].collapsed; e != nil {
				m.insertCollapsed(d, name, e)
			}
		}
	}
}

func (b *bound[T]) addCollapsed(entries map[string]*entry[T]) {
	for i := range b.buckets {
		for name, f := range b.buckets[i].families {
			if f.collapsed != nil {
				entries[name] = f.collapsed
			}
		}
	}
}

func (b *bound[T]) spills(yield func(*spill[T]) bool) {
	for i := range b.buckets {
		if spill := b.buckets[i].spill; spill != nil && !yield(spill) {
			return
		}
	}
}
