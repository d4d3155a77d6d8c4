package trace

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/route"
)

// Operation names what a span does, alike for every request that does it: the
// span's name with slots for the ids in a path, or its route where the name says
// no more than "GET".
func Operation(span *logs.Span) string {
	if span.Route != "" && isVague(span.Name) {
		return span.Route
	}
	if slash := strings.IndexByte(span.Name, '/'); slash >= 0 && (slash == 0 || span.Name[slash-1] == ' ') && !strings.Contains(span.Name[slash:], " ") {
		return span.Name[:slash] + route.Of(span.Name[slash:])
	}
	return span.Name
}

// Route names what a request asked for: the operation of its root, or of the first
// span below that has a telling one, as a gateway's may not. Without spans it is
// the route of the last line that has one, which the outermost service logs.
func (t *Tree) Route() string {
	if root := t.Root(); root != None {
		for i := root; i < t.Nodes[root].After; i++ {
			if n := t.Nodes[i].Span; t.IsEntry(i) && !isVague(Operation(n)) {
				return Operation(n)
			}
		}
		return Operation(t.Nodes[root].Span)
	}
	for _, line := range slices.Backward(t.Lines) {
		if line.Route != "" {
			return line.Route
		}
	}
	return ""
}

func isVague(name string) bool {
	switch strings.TrimPrefix(name, "HTTP ") {
	case "", "HTTP", "/*", "GET", "POST", "PUT", "PATCH", "DELETE", "HEAD", "OPTIONS", "get", "post", "put", "patch", "delete", "head", "options":
		return true
	}
	return false
}

// Place is somewhere that a request can be: in an operation of a service, or at one of its log lines.
type Place struct {
	Service, Operation string
	// Pattern is set for a line.
	Pattern *logs.Pattern
}

// Places numbers the places of many requests from 0, so that they are cheap to count. Its zero value is ready.
type Places struct {
	List []Place
	ids  map[Place]int32
	// ofSpans spares working out a span's operation each time.
	ofSpans map[spanKey]int32
}

type spanKey struct{ service, name string }

// OfSpan gives the number of a span's operation.
func (p *Places) OfSpan(span *logs.Span) int32 {
	key := spanKey{span.Service, span.Name}
	if span.Route != "" && isVague(span.Name) {
		key.name = span.Route
	}
	id, known := p.ofSpans[key]
	if !known {
		id = p.of(Place{Service: span.Service, Operation: Operation(span)})
		p.ofSpans[key] = id
	}
	return id
}

// OfLine gives the number of a line's pattern in its service.
func (p *Places) OfLine(line *logs.Line) int32 {
	return p.of(Place{Service: line.Service, Pattern: line.Pattern})
}

func (p *Places) of(place Place) int32 {
	id, known := p.ids[place]
	if !known {
		if p.ids == nil {
			p.ids, p.ofSpans = map[Place]int32{}, map[spanKey]int32{}
		}
		id = int32(len(p.List))
		p.ids[place], p.List = id, append(p.List, place)
	}
	return id
}
