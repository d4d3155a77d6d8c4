package trace

import (
	"cmp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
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

// openAt finds the innermost of one service's nodes that was open at a time on that service's clock.
func (t *Tree) openAt(nodes []int, at int64) int {
	started := sort.Search(len(nodes), func(i int) bool { return t.Nodes[nodes[i]].Start > at })
	if started == 0 {
		return None
	}
	last := nodes[started-1]
	for i, climbed := last, 0; i != None && climbed < maxClimb; i, climbed = t.Nodes[i].Parent, climbed+1 {
		if t.Nodes[i].Service == t.Nodes[last].Service && at <= t.Nodes[i].End() {
			return i
		}
	}
	return None
}

// maxVisits bounds the spans that are inferred for one request, as each is compared with every other.
const maxVisits = 128

// InferSpans guesses the spans of a request that has only lines: one for each
// service, from its first line to its last. A line that states a duration is
// taken to be logged at the end of it. A span's parent is the shortest longer
// one that covers its middle. Where none does, it is the service that logged
// before, unless this one wrote an access line: those are logged on the way out.
//
// A span's duration is the time that its lines cover, which is the service's own
// word only for the services in timed.
func InferSpans(lines []logs.Line) (spans []logs.Span, timed map[string]bool) {
	for i := range lines {
		line := &lines[i]
		at := slices.IndexFunc(spans, func(s logs.Span) bool { return s.Service == line.Service })
		if at < 0 {
			if line.Service == "" || len(spans) == maxVisits {
				continue
			}
			at = len(spans)
			spans = append(spans, logs.Span{TraceID: line.TraceID, SpanID: strconv.Itoa(at), Service: line.Service, Instance: line.Instance, Kind: logs.Server, Start: line.Time})
		}
		s := &spans[at]
		s.Start = min(s.Start, line.Time-int64(max(line.Duration, 0)))
		s.Duration = time.Duration(line.Time - s.Start)
		s.Route, s.Status = cmp.Or(line.Route, s.Route), cmp.Or(line.Status, s.Status)
		s.Failed = s.Failed || line.Level.Rank() >= logs.Error.Rank()
		if line.Duration >= 0 {
			if timed == nil {
				timed = map[string]bool{}
			}
			timed[line.Service] = true
		}
	}
	for i := range spans {
		if parent := covering(spans, i); parent != None {
			spans[i].ParentID = spans[parent].SpanID
		} else if i > 0 && !timed[spans[i].Service] && spans[i].Status == 0 && spans[i].End() > spans[i-1].End() && spans[i].Start >= spans[i-1].Start {
			spans[i].ParentID = spans[i-1].SpanID
		}
	}
	return spans, timed
}

// covering finds the shortest span that is longer than one and covers its middle.
// The middle, as logged times and durations are rounded. Of two that are equally
// long, the one that logged later is the outer.
func covering(spans []logs.Span, inner int) int {
	found, middle := None, spans[inner].Start+int64(spans[inner].Duration/2)
	for i := range spans {
		s := &spans[i]
		longer := s.Duration > spans[inner].Duration || s.Duration == spans[inner].Duration && s.Duration > 0 && i > inner
		if longer && s.Start <= middle && middle <= s.End() && (found == None || s.Duration < spans[found].Duration) {
			found = i
		}
	}
	return found
}
