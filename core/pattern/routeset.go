package pattern

import (
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/ascii"
	"github.com/searchops-dev/searchops/core/redact"
)

// Patterns are learnt with a request's path as one value, and divided by route
// afterwards. So routes never change which words are learnt as names.

// routeSet keeps the messages of a shape apart by their routes. If those are
// more than maxRoutes, it keeps only as many of their first segments as fit.
// That depends on which routes there are, and not on their order.
type routeSet[T any] struct {
	merge func(dst, src *T)
	// routes has a valueMark for each value, and ends in a restMark where it was cut.
	routes map[string]*routeEntry[T]
	// depth is the number of segments that are kept.
	depth int
}

type routeEntry[T any] struct {
	// values holds the forms that were seen at each valueMark.
	values   []form
	hasQuery bool
	value    T
}

func newRouteSet[T any](merge func(dst, src *T)) *routeSet[T] {
	return &routeSet[T]{merge: merge, routes: map[string]*routeEntry[T]{}, depth: maxRouteBytes}
}

// weight never falls, though cutting routes makes them fewer.
func (s *routeSet[T]) weight() int {
	switch {
	case s == nil:
		return 0
	case s.depth < maxRouteBytes:
		return maxRoutes + 1
	}
	return len(s.routes)
}

// segmentsEnd gives the place after the slash that follows a route's first n
// segments, or the route's length.
func segmentsEnd[S ascii.Text](route S, n int) int {
	for at := range len(route) {
		if route[at] == '/' {
			if n--; n < 0 {
				return at + 1
			}
		}
	}
	return len(route)
}

// add gives the entry of a route. It may overwrite the route's text.
func (s *routeSet[T]) add(route []byte, values []form, hasQuery bool) *routeEntry[T] {
	if len(route) > maxRouteBytes {
		s.limitDepth(strings.Count(string(route[1:maxRouteBytes-1]), "/"))
	}
	for {
		if end := segmentsEnd(route, s.depth); end < len(route) {
			route = append(route[:end], restMark)
		}
		if e := s.routes[string(route)]; e != nil {
			for i := range e.values {
				e.values[i] &= values[i]
			}
			e.hasQuery = e.hasQuery || hasQuery
			return e
		}
		if len(s.routes) < maxRoutes {
			key := string(route)
			s.routes[key] = &routeEntry[T]{values: slices.Clone(values[:strings.Count(key, "\xff")]), hasQuery: hasQuery}
			return s.routes[key]
		}
		deepest := strings.Count(string(route), "/")
		for known := range s.routes {
			deepest = max(deepest, strings.Count(known, "/"))
		}
		s.limitDepth(min(s.depth, deepest) - 1)
	}
}

func (s *routeSet[T]) limitDepth(depth int) {
	if depth < s.depth {
		longer := *s
		s.routes, s.depth = map[string]*routeEntry[T]{}, depth
		s.addAll(&longer)
	}
}

// addAll leaves other as it is.
func (s *routeSet[T]) addAll(other *routeSet[T]) {
	if other.depth < maxRouteBytes {
		s.limitDepth(other.depth)
	}
	for _, route := range slices.Sorted(maps.Keys(other.routes)) {
		e := other.routes[route]
		s.merge(&s.add([]byte(route), e.values, e.hasQuery).value, &e.value)
	}
}

// addTo adds the values of all routes to dst.
func (s *routeSet[T]) addTo(dst *T) {
	if s != nil {
		for _, route := range slices.Sorted(maps.Keys(s.routes)) {
			s.merge(dst, &s.routes[route].value)
		}
	}
}

// withoutNames cuts the routes where many uncommon words follow the same
// segments, as in /users/ann and /users/bob.
func (s *routeSet[T]) withoutNames() *routeSet[T] {
	next := map[string]map[string]bool{}
	for route := range s.routes {
		for at := range len(route) {
			if route[at] != '/' {
				continue
			}
			if next[route[:at+1]] == nil {
				next[route[:at+1]] = map[string]bool{}
			}
			segment, _, _ := strings.Cut(route[at+1:], "/")
			next[route[:at+1]][segment] = true
		}
	}
	cut := newRouteSet(s.merge)
	for _, route := range slices.Sorted(maps.Keys(s.routes)) {
		e := s.routes[route]
		for at := range len(route) - 1 {
			if areNames(next[route[:at+1]]) {
				route = route[:at+1] + "\xfe"
				break
			}
		}
		s.merge(&cut.add([]byte(route), e.values, e.hasQuery).value, &e.value)
	}
	return cut
}

func areNames(segments map[string]bool) bool {
	names := 0
	for segment := range segments {
		// The parts of an API are named with everyday words, or in the style of code.
		if !isCommon(segment) && !isCoded(segment) {
			names++
		}
	}
	return names >= namesWhenUnsure && 4*names > 3*len(segments)
}

// groups divides a pattern by the routes in tokens[at]. It gives nil if one of
// them cannot be spelt out in a template that finds just its messages.
func (s *routeSet[T]) groups(tokens []token, at int) []Group[T] {
	var groups []Group[T]
	pieces, slot := (&draft{tokens: tokens}).pieces(), len((&draft{tokens: tokens[:at]}).pieces())
	for route, e := range s.withoutNames().routes {
		spelt := e.pieces(route)
		if route == "/\xfe" || len(spelt) > 1 && routeSlot(spelt) == nil {
			return nil
		}
		var printed []piece
		for _, p := range slices.Concat(pieces[:slot], spelt, pieces[slot+1:]) {
			if p.slot == nil {
				printed = appendLiteral(printed, p.literal)
			} else {
				printed = append(printed, p)
			}
		}
		t := newTemplate(printed)
		if len(spelt) > 1 && len(t.pieces) != len(pieces) || splitsToken(t.pieces) || redact.Text(t.text) != t.text {
			return nil
		}
		groups = append(groups, Group[T]{t, &e.value})
	}
	return groups
}

func (e *routeEntry[T]) pieces(route string) []piece {
	var pieces []piece
	route, wasCut := strings.CutSuffix(route, "\xfe")
	for i, literal := range strings.Split(route, "\xff") {
		if i > 0 {
			pieces = append(pieces, piece{slot: slotFor(e.values[i-1])})
		}
		pieces = appendLiteral(pieces, literal)
	}
	switch {
	case wasCut:
		return append(pieces, piece{slot: slotFor(formPath)})
	case e.hasQuery:
		return append(pieces, piece{slot: &querySlot})
	}
	return pieces
}

// routeToken gives the place in which every message of a draft has the path of
// its request, or -1. With slots for many tokens on both sides, another path
// of the message could take that place.
func routeToken(tokens []token) int {
	at := slices.IndexFunc(tokens, func(t token) bool { return t.slot == nil && t.forms&formRoute != 0 })
	hasMany := func(tokens []token) bool { return slices.ContainsFunc(tokens, func(t token) bool { return t.many() }) }
	if at < 0 || hasMany(tokens[:at]) && hasMany(tokens[at:]) {
		return -1
	}
	return at
}
