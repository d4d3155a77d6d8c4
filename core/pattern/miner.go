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
	// routeWeight is that of the shapes' routes. Past maxWeight, or with a bound, none are kept.
	routeWeight int
	recent      recent[T]
	// The rest is scratch space.
	places      []*recentPlace[T]
	known       []Added[T]
	route       []byte
	routeValues []form
}

// entry is what a miner knows about the messages of one shape.
type entry[T any] struct {
	slots []filler
	// examples holds the least text of each value, which no order of messages changes.
	// Redaction needs it, as in /bin/mysql -pswordfish. A family has none.
	examples []string
	// routes holds the messages that name a request, and value the others.
	routes *routeSet[T]
	value  T
}

// dropRoutes moves the messages of all routes to the entry's own value.
func (e *entry[T]) dropRoutes() {
	e.routes.addTo(&e.value)
	e.routes = nil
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
// T; no later change to either may show in the other.
func NewMiner[T any](merge func(dst, src *T)) *Miner[T] {
	return &Miner[T]{merge: merge, shapes: map[string]*entry[T]{}}
}

// Add gives the value for the message's shape, valid until the next call. It
// keeps no reference to the message, and soon allocates only for a new shape.
func (m *Miner[T]) Add(message []byte) *T {
	place := m.placeFor(message)
	if value := place.find(message); value != nil {
		return value
	}
	return m.learn(message, place)
}

// Added is the value for one of several messages.
type Added[T any] struct {
	Index int
	Value *T
}

// AddAll is Add for each of some dozen messages. It gives their values to use, in any order
// and most of them in one call. With thousands of shapes most of the time goes on waiting
// for memory, and a processor can wait for the places of many messages at once.
func (m *Miner[T]) AddAll(messages [][]byte, use func([]Added[T])) {
	places, known := m.places[:0], m.known[:0]
	for _, message := range messages {
		places = append(places, m.placeFor(message))
	}
	m.recent.fetch(places)
	for i, place := range places {
		if value := place.find(messages[i]); value != nil {
			known, places[i] = append(known, Added[T]{i, value}), nil
		}
	}
	use(known)
	for i, place := range places {
		if place != nil {
			known = append(known[:0], Added[T]{i, m.learn(messages[i], place)})
			use(known)
		}
	}
	m.places, m.known = places, known
}

func (m *Miner[T]) placeFor(message []byte) *recentPlace[T] {
	if m.bound != nil { // values move as shapes collapse
		return &m.recent.nowhere
	}
	return m.recent.placeFor(message)
}

// learn is Add for a message that is not in its place.
func (m *Miner[T]) learn(message []byte, place *recentPlace[T]) *T {
	s := &m.scanner
	s.scanShort(message)
	defer func() { s.src = nil }()
	e := m.shapes[string(s.shape)]
	if e == nil {
		return m.addShape()
	}
	for i, v := range s.values {
		widen(&e.slots[i], v.forms, s.text(v))
		if e.slots[i].forms&formNumber == 0 && string(s.example(v)) < e.examples[i] {
			e.examples[i] = string(s.example(v))
		}
	}
	value := m.valueIn(e)
	m.recent.keep(place, message, s, e.examples, value)
	return value
}

func (m *Miner[T]) addShape() *T {
	s := &m.scanner
	for {
		if value := m.coarseValue(); value != nil {
			return value
		}
		e := &entry[T]{slots: make([]filler, len(s.values)), examples: make([]string, len(s.values))}
		for i, v := range s.values {
			e.slots[i], e.examples[i] = newFiller(v.forms, s.text(v)), string(s.example(v))
		}
		m.insert(string(s.shape), e)
		if m.shapes[string(s.shape)] == e {
			return m.valueIn(e)
		}
	}
}

// valueIn gives the value for the scanned message, whose shape is the entry's.
func (m *Miner[T]) valueIn(e *entry[T]) *T {
	path := m.scanner.route()
	if path == nil || !m.keepsRoutes() {
		return &e.value
	}
	var hasQuery bool
	m.route, m.routeValues, hasQuery = appendRoute(m.route[:0], m.routeValues[:0], path)
	before := e.routes.weight()
	if e.routes == nil {
		e.routes = newRouteSet(m.merge)
	}
	depth := e.routes.depth
	route := e.routes.add(m.route, m.routeValues, hasQuery)
	if e.routes.depth < depth {
		m.recent.forget()
	}
	if m.addRouteWeight(e.routes.weight() - before); e.routes == nil {
		return &e.value
	}
	return &route.value
}

func (m *Miner[T]) keepsRoutes() bool { return m.routeWeight <= maxWeight }

func (m *Miner[T]) addRouteWeight(weight int) {
	kept := m.keepsRoutes()
	if m.routeWeight += weight; kept && !m.keepsRoutes() {
		for _, e := range m.shapes {
			e.dropRoutes()
		}
		m.recent.forget()
	}
}

// dropRoutes makes the miner keep no routes from now on.
func (m *Miner[T]) dropRoutes() { m.addRouteWeight(maxWeight + 1) }

func (m *Miner[T]) mergeEntry(dst, src *entry[T]) {
	for i, f := range src.slots {
		widen(&dst.slots[i], f.forms, f.text)
	}
	for i, example := range src.examples {
		dst.examples[i] = min(dst.examples[i], example)
	}
	m.merge(&dst.value, &src.value)
	if src.routes != nil {
		before := dst.routes.weight()
		if dst.routes == nil {
			dst.routes = newRouteSet(m.merge)
		}
		dst.routes.addAll(src.routes)
		m.addRouteWeight(dst.routes.weight() - before)
	}
}

// Merge moves other's messages into m. other must not be used afterwards.
func (m *Miner[T]) Merge(other *Miner[T]) {
	if m.recent.forget(); !other.keepsRoutes() {
		m.dropRoutes()
	}
	if other.bound != nil {
		m.mergeBound(other.bound)
	}
	for _, shape := range slices.Sorted(maps.Keys(other.shapes)) {
		m.insert(shape, other.shapes[shape])
	}
}

// Groups gives the patterns by template text. No message, added or not, matches
// two of them. overflow is the value of the messages that fit in none for lack
// of memory, or that are all secret; it may be nil. The miner can be used further.
func (m *Miner[T]) Groups() (groups []Group[T], overflow *T) {
	var drafts []*draft
	var entries []*entry[T]
	lose := func(e *entry[T]) {
		if overflow == nil {
			overflow = new(T)
		}
		m.merge(overflow, &e.value)
		e.routes.addTo(overflow)
	}
	byShape := maps.Clone(m.shapes)
	if m.bound != nil {
		m.bound.addCollapsed(byShape)
		for spill := range m.bound.spills {
			if d := spill.draft(len(entries)); d != nil {
				drafts, entries = append(drafts, d), append(entries, &spill.entry)
			} else {
				lose(&spill.entry)
			}
		}
	}
	for _, shape := range slices.Sorted(maps.Keys(byShape)) {
		e := byShape[shape]
		d := newDraft(len(entries), shape, e.slots)
		d.examples, drafts, entries = e.examples, append(drafts, d), append(entries, e)
	}
	for _, d := range refine(drafts, overflow != nil) {
		if slices.Sort(d.shapes); !d.hidden {
			groups = append(groups, m.groupsOf(d, entries)...)
			continue
		}
		for _, i := range d.shapes {
			lose(entries[i])
		}
	}
	slices.SortFunc(groups, func(a, b Group[T]) int { return strings.Compare(a.Template.text, b.Template.text) })
	return groups, overflow
}

// Crowded reports whether the messages were too varied to keep each shape.
func (m *Miner[T]) Crowded() bool { return m.bound != nil }

// groupsOf gives a draft's pattern, or one for each of its routes.
func (m *Miner[T]) groupsOf(d *draft, entries []*entry[T]) []Group[T] {
	if at := routeToken(d.tokens); at >= 0 && m.keepsRoutes() {
		routes := newRouteSet(m.merge)
		for _, i := range d.shapes {
			routes.addAll(entries[i].routes)
		}
		if groups := routes.groups(d.tokens, at); groups != nil {
			return groups
		}
	}
	value := new(T)
	for _, i := range d.shapes {
		m.merge(value, &entries[i].value)
		entries[i].routes.addTo(value)
	}
	return []Group[T]{{d.template(), value}}
}
