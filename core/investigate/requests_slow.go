package investigate

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
)

// waitKind says where a request spent some time.
type waitKind int8

const (
	// ownWork is the own time of an operation, and anyWork the longest of any in a service.
	ownWork waitKind = iota
	anyWork
	// callGap is the gap around the calls from one service to another, and anyCallGap around those from any.
	callGap
	anyCallGap
	// unansweredCall is the whole of a call to something that leaves no spans.
	unansweredCall
	// afterLine is the time from a line to the next, in a request without spans.
	afterLine
)

// waitSite is a place at which requests spend time. Only calls have a caller.
type waitSite struct {
	kind            waitKind
	caller, service string
	place           int32
}

// wait is the time that each request spent at a site: the longest stay, if it came more than once.
type wait struct {
	waitSite
	seen []sighting
	ms   []float64
}

type waits struct {
	list   []*wait
	bySite map[waitSite]*wait
	// ofPlace spares the look-up of the two waits that nearly every span adds to.
	ofPlace [][2]*wait
}

func (w *waits) at(site waitSite) *wait {
	if w.bySite[site] == nil {
		if w.bySite == nil {
			w.bySite = map[waitSite]*wait{}
		}
		w.bySite[site] = &wait{waitSite: site}
		w.list = append(w.list, w.bySite[site])
	}
	return w.bySite[site]
}

func (w *wait) add(seen sighting, spent time.Duration) {
	last := len(w.seen) - 1
	if last < 0 || w.seen[last].request != seen.request {
		w.seen, w.ms = append(w.seen, seen), append(w.ms, millis(spent))
	} else if millis(spent) > w.ms[last] {
		w.seen[last], w.ms[last] = seen, millis(spent)
	}
}

// noteWaits charges each moment of the current request to one site.
func (s *requestScan) noteWaits() {
	w, nodes := &s.waits, s.tree.Nodes
	for len(w.ofPlace) < len(s.walker.Places.List) {
		w.ofPlace = append(w.ofPlace, [2]*wait{})
	}
	for i := range nodes {
		n, place := &nodes[i], s.walker.Operations[i]
		seen, held := s.sight(i, trace.None)
		switch {
		case !held:
		case n.Callee != trace.None:
			seen.span = nodes[n.Callee].Span
			w.at(waitSite{kind: callGap, caller: n.Service, service: seen.span.Service}).add(seen, n.Own)
			w.at(waitSite{kind: anyCallGap, service: seen.span.Service}).add(seen, n.Own)
		case s.tree.IsUnanswered(i) && n.Peer != "":
			w.at(waitSite{unansweredCall, n.Service, n.Peer, place}).add(seen, n.Own)
		default:
			if w.ofPlace[place][0] == nil {
				w.ofPlace[place] = [2]*wait{w.at(waitSite{kind: ownWork, service: n.Service, place: place}), w.at(waitSite{kind: anyWork, service: n.Service})}
			}
			w.ofPlace[place][0].add(seen, n.Own)
			w.ofPlace[place][1].add(seen, n.Own)
		}
	}
	if len(nodes) == 0 {
		s.noteLineGaps()
	}
}

// noteLineGaps charges to a line the time until the next that is known to follow it. A line that states a
// duration or a status ends some work, so the time before or after it belongs elsewhere.
func (s *requestScan) noteLineGaps() {
	lines := s.tree.Lines
	for i := range len(lines) - 1 {
		line, later := &lines[i], first(lines[i+1:], maxLinked)
		next := slices.IndexFunc(later, func(other logs.Line) bool { return s.walker.Coarse.Ordered(line.Service, other.Service) })
		if seen, held := s.sight(trace.None, i); held && next >= 0 && line.Pattern != nil && !endsWork(line) && !endsWork(&later[next]) {
			site := waitSite{kind: afterLine, service: line.Service, place: s.walker.Places.OfLine(line)}
			s.waits.at(site).add(seen, time.Duration(later[next].Time-line.Time))
		}
	}
}

func endsWork(line *logs.Line) bool { return line.Duration != logs.NoDuration || line.Status != 0 }

// findWaits gives, for each service, the site at which requests lose most time.
func (s *requestScan) findWaits() []*change {
	var judged []*wait
	for _, w := range s.waits.list {
		source := "spans"
		if w.kind == afterLine {
			source = "gaps"
		}
		if !slices.Contains(s.examined, source) {
			s.examined = append(s.examined, source)
		}
		if len(w.ms) >= fewestCells && slices.Max(w.ms) >= millis(noticeable) {
			judged = append(judged, w)
		}
	}
	var changes []*change
	for _, w := range judged {
		if c := s.slowWait(w, len(judged)); c != nil {
			changes = append(changes, c)
		}
	}
	return weightiestOfEach(changes)
}

// scanWait looks for a slowdown among the requests from some cell on.
func (s *requestScan) scanWait(w *wait, from int, threshold float64) (detect.Slowdown, bool) {
	var timings []detect.Timing
	for i, ms := range w.ms {
		// Limits below what anyone would notice need not be tried, and are most of them.
		if ms < millis(noticeable)/detect.Factor {
			ms = 0
		}
		if cell := int(w.seen[i].cell); cell >= from {
			timings = append(timings, detect.Timing{Cell: cell, Duration: ms})
		}
	}
	shape := s.emptyShares()
	if from > 0 {
		shape.Earliest = from + int(leadIn*float64(len(s.ranges)))
	}
	found, slower := detect.Slow(timings, shape, threshold)
	return found, slower && lasts(found.Change) && found.Observed-found.Usual >= millis(noticeable)
}

// lateWait looks for a few last requests that each took far longer than any before them.
func (s *requestScan) lateWait(w *wait, asked int) (detect.Slowdown, float64) {
	series, limit := s.emptyShares(), w.ms[len(w.ms)-1]/detect.Factor/detect.Factor
	var slow []float64
	var hits []sighting
	var longestOther float64
	for i, seen := range w.seen {
		if series.Exposure[seen.cell]++; w.ms[i] >= limit {
			series.Counts[seen.cell]++
			slow, hits = append(slow, w.ms[i]), append(hits, seen)
		} else {
			longestOther = max(longestOther, w.ms[i])
		}
	}
	found, margin := sinceFirst(series, hits, asked)
	slices.Sort(slow)
	if slow[0] < max(detect.Factor*longestOther, longestOther+millis(noticeable)) {
		margin = -1
	}
	return detect.Slowdown{Change: found, Total: curve(series.Exposure).sum(cells{found.From, found.To}), Limit: slow[0], Observed: detect.Quantile(slow, 0.5)}, margin
}

// slowWait judges one of so many waits, and gives nil if it is as usual.
func (s *requestScan) slowWait(w *wait, asked int) *change {
	threshold := detect.Threshold(asked)
	found, slower := s.scanWait(w, 0, threshold)
	// One earlier bout must not hide the present one, so the later half is also judged alone.
	if half := len(s.ranges) / 2; (!slower || found.From < half) && (s.joined || s.baseline.len() == 0) {
		if again, slowerAgain := s.scanWait(w, half, threshold); slowerAgain && (!slower || w.paused(found, cells{half, again.From})) {
			found, slower = again, true
		}
	}
	margin := found.Surprise - threshold
	if !slower {
		if found, margin = s.lateWait(w, asked); margin < 0 {
			return nil
		}
	}
	timings := make([]detect.Timing, len(w.ms))
	for i, ms := range w.ms {
		timings[i] = detect.Timing{Cell: int(w.seen[i].cell), Duration: ms}
	}
	var slow, others []sighting
	var before []float64
	for i, t := range timings {
		if t.Cell < found.From {
			before = append(before, t.Duration)
		}
		if t.Duration >= found.Limit {
			slow = append(slow, w.seen[i])
		} else if t.Cell >= found.From && t.Cell < found.To {
			others = append(others, w.seen[i])
		}
	}
	slices.Sort(before)
	c := s.located(KindSlow, w.service, s.series(nil), found.Change, slow)
	c.margin, c.timings, c.slowShare = margin, timings, found.Count/found.Total
	c.observed, c.usual, c.unit, c.reach = found.Observed, detect.Quantile(before, 0.5), UnitMs, c.slowShare
	// The scan asks only whether a limit was passed. Under a heavy tail, passing it n times over is n times as rare.
	c.margin += found.Count * max(0, math.Log(found.Observed/max(found.Usual, millis(noticeable))/detect.Factor))
	slow = within(slow, found.Change)
	s.chargeWait(c, w, found, slow)
	c.shared = sharedBySpans(c.service, slow, others)
	return c
}

// chargeWait gives a slow change its title, and moves it to the caller if that is the one that is starved.
func (s *requestScan) chargeWait(c *change, w *wait, found detect.Slowdown, slow []sighting) {
	caller := w.caller
	if w.kind == anyCallGap {
		caller = s.mostDelayedCaller(w.service, found)
	}
	called := shorten(w.service, maxValueChars)
	if caller != "" && s.isStarved(caller, w.service, found) {
		c.service, c.title = caller, slowTitle(c, "Most of its calls wait outside the service called: the way to "+called+" and back")
		return
	}
	switch place := s.walker.Places.List[w.place]; w.kind {
	case ownWork:
		c.title = slowTitle(c, "The own work of "+nameOf(place))
	case anyWork:
		operations := map[string]int{}
		for _, seen := range slow {
			operations[nameOf(trace.Place{Operation: trace.Operation(seen.span)})]++
		}
		c.title = slowTitle(c, "Its own work, most often in "+commonest(operations)[0]+",")
	case callGap, anyCallGap:
		c.title = slowTitle(c, fmt.Sprintf("The way from %s to %s and back", shorten(caller, maxValueChars), called)) + ", not counting the work in between"
	case unansweredCall:
		c.title = slowTitle(c, fmt.Sprintf("%s, called from %s,", nameOf(place), shorten(caller, maxValueChars)))
	case afterLine:
		c.title, c.located = slowTitle(c, "The step after "+nameOf(place)), !s.walker.Coarse.Any()
	}
}

// delayed counts a wait's requests in the stretch of a slowdown, and those beyond its
// limit. Grew is set if that is more than the time before would explain.
func (w *wait) delayed(found detect.Slowdown) (slow, all float64, grew bool) {
	var slowBefore, before float64
	for i, seen := range w.seen {
		beyond := 0.0
		if w.ms[i] >= found.Limit {
			beyond = 1
		}
		if cell := int(seen.cell); cell < found.From {
			slowBefore, before = slowBefore+beyond, before+1
		} else if cell < found.To {
			slow, all = slow+beyond, all+1
		}
	}
	grew = slow > 1 && before > 0 && slow/all > detect.Factor*slowBefore/before && detect.Surprise(slow, all, slowBefore, before) >= detect.Sure/detect.Factor
	return slow, all, grew
}

// paused reports whether a slowdown all but stopped in some cells.
func (w *wait) paused(found detect.Slowdown, in cells) bool {
	share := found.Count / found.Total
	found.From, found.To = in.from, in.to
	slow, all, _ := w.delayed(found)
	return slow*silentFactor < share*all
}

func (s *requestScan) mostDelayedCaller(service string, found detect.Slowdown) (caller string) {
	var most float64
	for _, w := range s.waits.list {
		if w.kind == callGap && w.service == service {
			if slow, _, _ := w.delayed(found); slow > most {
				most, caller = slow, w.caller
			}
		}
	}
	return caller
}

// isStarved reports whether the delay around a call lies with the caller: most of
// the services that it calls are delayed alike, and more else is slow about it than about the callee.
func (s *requestScan) isStarved(caller, callee string, found detect.Slowdown) bool {
	// delayedTo holds each service that the caller called often enough to tell.
	delayedTo, signs := map[string]bool{}, map[string]map[string]bool{caller: {}, callee: {}}
	for _, w := range s.waits.list {
		if w.kind == ownWork || w.kind == anyCallGap || signs[w.caller] == nil && signs[w.service] == nil {
			continue
		}
		_, all, grew := w.delayed(found)
		if w.caller == caller && (grew || all >= fewestCells) {
			delayedTo[w.service] = delayedTo[w.service] || grew
		}
		for end, other := range map[string]string{w.caller: "to " + w.service, w.service: "from " + w.caller} {
			if grew && signs[end] != nil {
				signs[end][other] = true
			}
		}
	}
	delayed := 0
	for _, grew := range delayedTo {
		if grew {
			delayed++
		}
	}
	return 2*delayed > len(delayedTo) && len(signs[caller]) > len(signs[callee])
}
