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

// maxVisits bounds the spans that are inferred for one request, as each is compared with every other.
const maxVisits = 128

// InferSpans guesses the spans of a request that has only lines: one for each service, from
// its first line to its last. An access line is logged at the end of the duration that it states.
// Only for the services in timed, which have one, is a span's duration the service's own word.
//
// A span's parent is the shortest longer one that covers it. Order alone shows only that the first
// service called the second, as the third may have been called by either; the rest are orphans.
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
		if line.Duration >= 0 && (line.Status != 0 || line.Route != "") {
			if timed == nil {
				timed = map[string]bool{}
			}
			timed[line.Service], s.Start = true, min(s.Start, line.Time-int64(line.Duration))
		}
		s.Duration = time.Duration(line.Time - s.Start)
		s.Route, s.Status = cmp.Or(line.Route, s.Route), cmp.Or(line.Status, s.Status)
		s.Failed = s.Failed || line.Level.Rank() >= logs.Error.Rank()
	}
	nest(spans)
	settleRoots(spans)
	return spans, timed
}

// settleRoots leaves one root, where the request came in, and makes the others orphans.
func settleRoots(spans []logs.Span) {
	// A status is logged on the way out, so the outermost service is then the last to log.
	onTheWayOut, entry := slices.ContainsFunc(spans, func(s logs.Span) bool { return s.Status != 0 }), None
	for i := range spans {
		switch {
		case spans[i].ParentID != "":
		case entry == None:
			entry = i
		case onTheWayOut && spans[i].Duration >= spans[entry].Duration:
			spans[entry].ParentID, entry = Unknown, i
		case !onTheWayOut && i == 1:
			spans[i].ParentID = spans[entry].SpanID
		default:
			spans[i].ParentID = Unknown
		}
	}
}

// nest gives each span the shortest one that covers it as its parent. Times in whole
// seconds cannot tell a child from a sibling; it is then a sibling if their parent lasted long enough for both.
func nest(spans []logs.Span) {
	order, parents, room := make([]int, len(spans)), make([]int, len(spans)), make([]time.Duration, len(spans))
	for i := range spans {
		order[i], parents[i], room[i] = len(spans)-1-i, None, spans[i].Duration
	}
	// Of two that are equally long, the one that logged later is the outer.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(longest(&spans[b]), longest(&spans[a])) })
	for placed, i := range order {
		inner, parent := &spans[i], None
		for _, outer := range order[:placed] {
			if covers(&spans[outer], inner) {
				parent = outer
			}
		}
		if parent == None {
			continue
		}
		for parents[parent] != None && doubt(inner)+doubt(&spans[parent]) > 0 && room[parents[parent]] >= inner.Duration {
			parent = parents[parent]
		}
		inner.ParentID, parents[i], room[parent] = spans[parent].SpanID, parent, room[parent]-inner.Duration
	}
}

// coverChildren moves each inferred span that tells only its second to where, within that
// second, it holds its children. They would else seem to start after it has ended.
func coverChildren(spans []logs.Span) {
	room := make([]int64, len(spans))
	for i := range spans {
		room[i] = doubt(&spans[i])
	}
	for i := range spans {
		for child := &spans[i]; ; {
			parent, err := strconv.Atoi(child.ParentID) // an inferred span's id is its place
			if err != nil {
				break
			}
			late := min(max(child.End()-spans[parent].End(), 0), room[parent])
			child = &spans[parent]
			child.Start, room[parent] = child.Start+late, room[parent]-late
		}
	}
}

// longest is the most that an inferred span may have lasted. Proxies log whole
// seconds and whole milliseconds, and so can seem faster than the service behind them.
func longest(span *logs.Span) time.Duration {
	if doubt(span) > 0 && span.Duration > 0 && span.Duration%time.Millisecond == 0 {
		return span.Duration + time.Millisecond
	}
	return span.Duration
}

// covers reports whether one inferred span may hold the middle of another. The middle, as logged times are rounded.
func covers(outer, inner *logs.Span) bool {
	middle := inner.Start + int64(inner.Duration/2)
	return outer.Duration > 0 && outer.Start <= middle+doubt(inner) && middle <= outer.End()+doubt(outer)
}

// doubtOf is how much later than a line's time it may have been logged.
func doubtOf(at int64) int64 {
	if at%int64(time.Second) == 0 {
		return int64(time.Second) - 1
	}
	return 0
}

// doubt is that of an inferred span. It is allowed only for an access line, whose duration
// still places it: a finer time is a whole second by chance in one line of a thousand.
func doubt(inferred *logs.Span) int64 {
	if inferred.Status == 0 && inferred.Route == "" {
		return 0
	}
	return doubtOf(inferred.End())
}
