package trace

import (
	"sort"
	"strings"
	"time"
)

// maxClimb bounds the search for the span that was open when a line was logged.
const maxClimb = 64

// joinLines gives each line the span that it names, or else the innermost span of its service that was open.
func (b *Builder) joinLines() {
	t := &b.tree
	var byService map[string][]int
	for i := range t.Lines {
		line, node := &t.Lines[i], None
		if at, found := b.byID[strings.ToLower(line.SpanID)]; found {
			node = b.links[at].node
		} else if len(t.Nodes) > 0 {
			if byService == nil {
				byService = b.nodesByService()
			}
			node = t.openAt(byService[line.Service], line.Time)
		}
		t.LineNodes = append(t.LineNodes, node)
	}
}

// nodesByService lists each service's nodes by their start.
func (b *Builder) nodesByService() map[string][]int {
	nodes := map[string][]int{}
	for i, span := range b.spans {
		nodes[span.Service] = append(nodes[span.Service], b.links[i].node)
	}
	return nodes
}

// openAt finds the innermost of one service's nodes that was open at a time on that service's
// clock. A line may also follow its span by a moment, or tell the time only to the second;
// it then belongs where the request last entered the service.
func (t *Tree) openAt(nodes []int, at int64) int {
	latest := at + doubtOf(at)
	started := sort.Search(len(nodes), func(i int) bool { return t.Nodes[nodes[i]].Start > latest })
	if started == 0 {
		return None
	}
	i := nodes[started-1]
	for range maxClimb {
		n := &t.Nodes[i]
		if latest == at && at <= n.End() {
			return i
		}
		if n.Parent == None || t.Nodes[n.Parent].Service != n.Service {
			break
		}
		i = n.Parent
	}
	if at-t.Nodes[i].End() > int64(time.Second) {
		return None
	}
	return i
}

// doubtOf is how much later than a line's time it may have been logged.
func doubtOf(at int64) int64 {
	if at%int64(time.Second) == 0 {
		return int64(time.Second) - 1
	}
	return 0
}
