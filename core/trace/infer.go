package trace

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// maxVisits bounds the spans that are inferred for one request, as each is compared with every other.
const maxVisits = 128

// Coarse says of each service whether its lines tell only the second. Within a second,
// such a line cannot be put before or after one of another service.
type Coarse map[string]bool

// CoarseIn looks at many requests, since a finer time is a whole second by chance in one line of a thousand.
func CoarseIn(requests ...logs.Request) Coarse {
	coarse := Coarse{}
	for i := range requests {
		for j := range requests[i].Lines {
			line := &requests[i].Lines[j]
			if was, seen := coarse[line.Service]; was || !seen {
				coarse[line.Service] = doubtOf(line.Time) > 0
			}
		}
	}
	return coarse
}

// Any reports whether some service tells only the second.
func (c Coarse) Any() bool {
	for _, coarse := range c {
		if coarse {
			return true
		}
	}
	return false
}

// Ordered reports whether the order of two services' lines is the order in which they were logged.
func (c Coarse) Ordered(a, b string) bool { return a == b || !c[a] && !c[b] }

// visit is the span that is inferred for one service in one request.
type visit struct {
	logs.Span
	// first is the time of its first line, and doubt how much later than they say its lines may have been logged.
	first, doubt int64
	// timed is set when an access line states a duration, and stated is the longest.
	timed  bool
	stated time.Duration
	// parent is the place of the visit that holds it, or None. If unsure is set, another visit within that one may have called it.
	parent int
	unsure bool
	// room is the part of its duration that its children leave.
	room time.Duration
}

// visits are those of one request, in the order of their first lines.
type visits []visit

// inferVisits guesses the spans of a request that has only lines: one for each service, from
// its first line to its last. An access line is logged at the end of the duration that it states.
// A caller that the times do not show is left Unknown.
func inferVisits(lines []logs.Line, coarse Coarse) (all visits) {
	for i := range lines {
		line := &lines[i]
		v := all.of(line.Service)
		if v == nil {
			if line.Service == "" || len(all) == maxVisits {
				continue
			}
			span := logs.Span{TraceID: line.TraceID, SpanID: strconv.Itoa(len(all)), Service: line.Service, Instance: line.Instance, Kind: logs.Server, Start: line.Time}
			all = append(all, visit{Span: span, first: line.Time, parent: None})
			v = &all[len(all)-1]
		}
		if line.Duration >= 0 && (line.Status != 0 || line.Route != "") {
			v.timed, v.stated, v.Start = true, max(v.stated, line.Duration), min(v.Start, line.Time-int64(line.Duration))
		}
		v.Duration = time.Duration(line.Time - v.Start)
		v.Route, v.Status = cmp.Or(line.Route, v.Route), cmp.Or(line.Status, v.Status)
		v.Failed = v.Failed || line.Level.Rank() >= logs.Error.Rank()
	}
	for i := range all {
		if v := &all[i]; coarse[v.Service] { // lines in two seconds that follow each other may be a moment apart
			least := max(v.stated, v.Duration-time.Second)
			v.Start, v.Duration, v.doubt = v.End()-int64(least), least, int64(time.Second)-1
		}
	}
	all.nest()
	all.settleRoots()
	return all
}

func (all visits) of(service string) *visit {
	if at := slices.IndexFunc(all, func(v visit) bool { return v.Service == service }); at >= 0 {
		return &all[at]
	}
	return nil
}

func (all visits) spans() []logs.Span {
	spans := make([]logs.Span, len(all))
	for i := range all {
		spans[i] = all[i].Span
	}
	return spans
}

// nest gives each visit the shortest one that covers it as its parent. Where times in whole seconds
// let several cover it and more than one had room for it, it goes under the one that holds them all.
func (all visits) nest() {
	order := make([]int, len(all))
	for i := range all {
		order[i], all[i].room = len(all)-1-i, all[i].Duration
	}
	// Of two that are equally long, the one that logged later is the outer.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(all[b].longest(), all[a].longest()) })
	for placed, i := range order {
		inner, found := &all[i], false
		for _, at := range slices.Backward(order[:placed]) {
			outer := &all[at]
			switch inDoubt := inner.doubt+outer.doubt > 0; {
			case !outer.covers(&inner.Span, inner.doubt):
			case inDoubt && outer.longest() == inner.longest(): // either may have called the other
				inner.unsure, outer.unsure = true, true
			case inDoubt && outer.timed && !inner.timed && inner.Duration == 0: // its one moment may as well lie before or after a call to outer
			case !found:
				inner.parent, found = at, true
			case inner.parent != None && inner.doubt+all[inner.parent].doubt > 0 && outer.room >= inner.Duration:
				inner.parent, inner.unsure = all.holderOf(inner.parent, at), true
			}
		}
		if inner.parent != None {
			inner.ParentID = all[inner.parent].SpanID
			all[inner.parent].room -= inner.Duration
		}
	}
}

// holderOf gives the innermost visit that is or holds both of two, or None.
func (all visits) holderOf(a, b int) int {
	for ; a != None; a = all[a].parent {
		for above := b; above != None; above = all[above].parent {
			if above == a {
				return a
			}
		}
	}
	return None
}

// settleRoots makes an orphan of each visit without a parent, but for the one at which the request is
// seen to come in. Order alone shows only that the first service called the second, as either may have called the third.
func (all visits) settleRoots() {
	// A status is logged on the way out, so the outermost service is then the last to log.
	onTheWayOut, entry := slices.ContainsFunc(all, func(v visit) bool { return v.Status != 0 }), None
	for i := range all {
		if all[i].parent == None && (entry == None || onTheWayOut && all[i].Duration >= all[entry].Duration) {
			entry = i
		}
	}
	for i := range all {
		if i == entry || all[i].parent != None {
			continue
		}
		v, e := &all[i], &all[entry]
		v.ParentID = Unknown
		switch {
		case onTheWayOut && !e.outlasts(v), !onTheWayOut && !e.opensBefore(v):
			e.ParentID = Unknown
		case !onTheWayOut && i == 1 && (len(all) == 2 || v.opensBefore(&all[2])):
			v.ParentID = e.SpanID
		}
	}
}

func (v *visit) opensBefore(other *visit) bool { return v.first+v.doubt < other.first }

// outlasts reports whether another visit is seen not to be the one that answered last.
func (v *visit) outlasts(other *visit) bool {
	return other.End()+other.doubt < v.End() || other.timed && other.longest() < v.longest() || other.Status == 0 && v.Status != 0
}

// coverChildren moves each visit that tells only its second to where, within that
// second, it holds its children. They would else seem to start after it has ended.
func (all visits) coverChildren() {
	moved := make([]int64, len(all))
	for i := range all {
		for child := &all[i]; child.parent != None; child = &all[child.parent] {
			parent := &all[child.parent]
			late := min(max(child.End()-parent.End(), 0), parent.doubt-moved[child.parent])
			parent.Start, moved[child.parent] = parent.Start+late, moved[child.parent]+late
		}
	}
}

// longest is the most that a visit may have lasted by its own word. Proxies log whole
// seconds and whole milliseconds, and so can seem faster than the service behind them.
func (v *visit) longest() time.Duration {
	if v.doubt > 0 && v.timed && v.Duration > 0 && v.Duration%time.Millisecond == 0 {
		return v.Duration + time.Millisecond
	}
	return v.Duration
}

// covers reports whether a visit holds the middle of a span that may have come later by some doubt. The middle,
// as logged times are rounded. A stated duration makes a visit the outer wherever its times allow; mere lines must be sure to.
func (v *visit) covers(inner *logs.Span, doubt int64) bool {
	middle := inner.Start + int64(inner.Duration/2)
	if v.timed {
		return v.Duration > 0 && v.Start <= middle+doubt && middle <= v.End()+v.doubt
	}
	return v.Duration > 0 && v.Start <= middle && middle+doubt <= v.End()
}
