package investigate

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/trace"
)

// sighting is one request at one place.
type sighting struct {
	// request is an index into the sample's requests.
	request, cell int32
	at            int64
	// span and line are what was seen; each may be nil.
	span *logs.Span
	line *logs.Line
}

// requestScan gathers the signals of whole requests in one pass over them.
type requestScan struct {
	*analysis
	walker trace.Walker
	// tree is that of the request with the index current.
	tree    *trace.Tree
	current int32

	waits    waits
	failures failures
	turns    turns
}

// findInRequests looks at whole requests: where their time goes, and where they fail or turn off.
func (a *analysis) findInRequests() {
	s := &requestScan{analysis: a, walker: trace.Walker{Coarse: trace.CoarseIn(a.sample.Requests...)}}
	var builder trace.Builder
	services := query.SplitNames(a.filters.Service)
	for i, request := range a.sample.Requests {
		if !a.follows(&request, services) {
			continue
		}
		s.tree, s.current = builder.Build(request), int32(i)
		steps := s.walker.Steps(s.tree)
		s.noteWaits()
		s.noteFailures()
		s.noteTurns(steps)
	}
	for _, c := range slices.Concat(s.findWaits(), s.findFailures(), s.findDetours()) {
		if a.concerns(c, services) {
			a.keep(c)
		}
	}
}

// concerns reports whether a change is in one of the services asked about, or in one that they call.
func (a *analysis) concerns(c *change, services []string) bool {
	if len(services) == 0 || slices.Contains(services, c.service) {
		return true
	}
	calls := &layout{calls: trace.Calls(spread(a.sample.Requests, maxRequestsGraphed))}
	return slices.ContainsFunc(services, func(service string) bool { return calls.behind(c.service, service) })
}

// follows reports whether a request is within the scope. Filters select lines, and a service its spans too.
func (a *analysis) follows(request *logs.Request, services []string) bool {
	switch {
	case len(request.Spans) == 0:
		return len(request.Lines) > 0
	case len(request.Lines) > 0:
		return true
	case a.filters.Query+a.filters.DQL+a.filters.Pattern != "" || len(a.filters.Where) > 0:
		return false
	}
	return len(services) == 0 || slices.ContainsFunc(request.Spans, func(span logs.Span) bool { return slices.Contains(services, span.Service) })
}

// sight places a node or a line of the current request on the grid. The line, if any, gives the time.
func (s *requestScan) sight(node, line int) (seen sighting, held bool) {
	seen.request = s.current
	if node != trace.None {
		seen.span, seen.at = s.tree.Nodes[node].Span, s.tree.Nodes[node].From()
	}
	if line != trace.None {
		seen.line, seen.at = &s.tree.Lines[line], s.tree.Lines[line].Time
	}
	cell, held := s.cellOf(seen.at)
	seen.cell = int32(cell)
	return seen, held
}

// chances lists the cell of each request that came to a place, and so could have failed or turned off there.
type chances struct {
	cells []int32
	// last is 1 more than the index of the last request.
	last int32
}

// add counts a request once. It gives the sighting the cell of that chance, so that no cell has more hits than chances.
func (c *chances) add(seen *sighting) {
	if c.last != seen.request+1 {
		c.cells, c.last = append(c.cells, seen.cell), seen.request+1
	}
	seen.cell = c.cells[len(c.cells)-1]
}

// emptyShares is a series for requests. Each counts once however many lines and spans it has, so
// no clumps are assumed; that a change lasts is what tells it from one stall that hit several.
func (s *requestScan) emptyShares() detect.Series {
	series := s.series(s.newCurve())
	series.Exposure, series.Clump, series.Share = s.newCurve(), 1, true
	return series
}

// sinceFirst judges what never happened before, and then at most chances up to the end. That
// is one question and not a scan over every stretch, so two or three requests can settle it.
// The margin is for a question that was asked of so many series.
func sinceFirst(series detect.Series, hits []sighting, asked int) (found detect.Change, margin float64) {
	counts, exposure := curve(series.Counts), curve(series.Exposure)
	stretch := cells{counts.extent().from, len(counts)}
	count, chances, before := counts.total(), exposure.sum(stretch), exposure.sum(cells{0, stretch.from})
	found = detect.Change{From: stretch.from, To: stretch.to, Count: count, Active: counts.occupied(stretch)}
	oneStall := time.Duration(hits[len(hits)-1].at-hits[0].at) < shortestMoment
	if stretch.from < series.Earliest || counts.extent().to <= series.Reach || oneStall || count < mostRequests*chances || before < chances {
		return found, -1
	}
	found.Surprise = detect.Surprise(count, chances, 0, before) + detect.Surprise(chances-count, chances, before, before)
	return found, found.Surprise - detect.Sure - math.Log(float64(asked))
}

// shareSeries counts some requests out of those that had the chance.
func (s *requestScan) shareSeries(hits []sighting, of *chances) detect.Series {
	series := s.emptyShares()
	for _, cell := range of.cells {
		series.Exposure[cell]++
	}
	for _, hit := range hits {
		series.Counts[hit.cell]++
	}
	return series
}

// located makes a change from the sightings that are its events, of which it keeps those in its stretch.
func (s *requestScan) located(kind Kind, service string, series detect.Series, found detect.Change, hits []sighting) *change {
	c := &change{
		kind: kind, selection: selection{service: service}, series: series, Change: found, located: true,
		sampled: s.sample.RequestShare < 1, requests: map[string]bool{}, until: s.window.To,
	}
	first, last := int64(math.MaxInt64), int64(math.MinInt64)
	for _, hit := range within(hits, found) {
		first, last = min(first, hit.at), max(last, hit.at)
		c.requests[s.sample.Requests[hit.request].TraceID] = true
		if hit.line != nil {
			c.lines = append(c.lines, hit.line)
		}
	}
	slices.SortStableFunc(c.lines, func(x, y *logs.Line) int { return cmp.Compare(x.Time, y.Time) })
	if c.since = instant(first); found.Over {
		c.until = justAfter(instant(last))
	}
	return c
}

// measureShare states a change as a share of the requests that had the chance.
func (c *change) measureShare() {
	chances := curve(c.series.Exposure).sum(c.cells())
	c.observed, c.usual, c.unit = min(1, c.Count/chances), min(1, c.Expected/chances), UnitShare
	c.reach = c.observed
}

// within keeps the sightings in the stretch of a change.
func within(sightings []sighting, found detect.Change) []sighting {
	return slices.DeleteFunc(slices.Clone(sightings), func(seen sighting) bool { return !seen.in(found) })
}

func (s sighting) in(found detect.Change) bool {
	return int(s.cell) >= found.From && int(s.cell) < found.To
}

// sharedBySpans finds the instance or version that sets some spans of a service apart from its others.
func sharedBySpans(service string, inside, outside []sighting) (shared []SharedField) {
	group := func(sightings []sighting) detect.Group {
		g := detect.Group{Values: map[string]map[string]int64{string(logs.RoleInstance): {}, string(logs.RoleVersion): {}}}
		for _, seen := range sightings {
			if seen.span != nil && seen.span.Service == service {
				g.Events++
				g.Values[string(logs.RoleInstance)][seen.span.Instance]++
				g.Values[string(logs.RoleVersion)][seen.span.Version]++
			}
		}
		return g
	}
	for _, d := range detect.Contrast(group(inside), group(outside)) {
		if d.Value != "" && d.Share >= mostRequests && d.Share-d.OtherShare >= leastShareGap {
			shared = append(shared, SharedField{Field: d.Field, Value: shorten(d.Value, maxValueChars), Share: roundShare(d.Share), BackgroundShare: roundShare(d.OtherShare)})
		}
	}
	return shared
}

// weightiestOfEach keeps the weightiest change of each service.
func weightiestOfEach(changes []*change) []*change {
	slices.SortStableFunc(changes, func(x, y *change) int { return cmp.Compare(y.weight(), x.weight()) })
	told := map[string]bool{}
	return slices.DeleteFunc(changes, func(c *change) bool {
		again := told[c.service]
		told[c.service] = true
		return again
	})
}

// nameOf names a place for a title.
func nameOf(place trace.Place) string {
	if place.Pattern != nil {
		return inQuotes(place.Pattern)
	}
	return shorten(cmp.Or(place.Operation, "an unnamed span"), maxValueChars)
}
