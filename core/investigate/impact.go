package investigate

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
)

// impactOf counts the requests that an incident hit in the head's service or, if
// its changes there name none, in the service where it hit most. It is nil without any.
func (a *analysis) impactOf(in *incident) *Impact {
	carrier := in.carrier()
	if carrier == nil {
		return a.impactOfLines(in.head)
	}
	troubles := slices.DeleteFunc(slices.Clone(in.members), func(c *change) bool {
		return c != carrier && (c.service != carrier.service || !c.isTrouble() || c.minor || c.kind == KindSurge || c.isRefusal() != carrier.isRefusal())
	})
	until, over := in.over()
	if !over {
		until = a.window.To
	}
	var all, found float64
	routes := map[string]int{}
	for i := range a.sample.Requests {
		request := &a.sample.Requests[i]
		at, route, passes := visit(request, carrier.service)
		if slices.ContainsFunc(troubles, func(c *change) bool { return c.hits(request) }) {
			all, found = all+1, found+1
			routes[route]++
		} else if passes && (logs.Range{From: in.since, To: until}).Contains(instant(at)) {
			all++
		}
	}
	if found == 0 || a.sample.RequestShare < 1 && found < fewestAsLoad && len(carrier.lines) > 0 {
		return a.impactOfLines(carrier)
	}
	return &Impact{Requests: int64(math.Round(found / a.sample.RequestShare)), Share: roundShare(found / all), Routes: commonest(routes)}
}

// eventsOf is a change's count, scaled up if it comes from the sample.
func (a *analysis) eventsOf(c *change) float64 {
	if c.sampled && !c.located {
		return c.Count / a.sample.Share(c.service)
	}
	return c.Count
}

// visit says when a request passed through a service, and by which route: the service's own, or else any.
func visit(request *logs.Request, service string) (at int64, route string, passes bool) {
	var own string
	note := func(in, named string, when int64) {
		if route = cmp.Or(route, named); in == service {
			at, own, passes = when, cmp.Or(own, named), true
		}
	}
	for i := range request.Lines {
		note(request.Lines[i].Service, request.Lines[i].Route, request.Lines[i].Time)
	}
	for i := range request.Spans {
		span := &request.Spans[i]
		if span.Kind != logs.Client {
			note(span.Service, span.Route, span.End())
		}
	}
	return at, cmp.Or(own, route), passes
}

// impactOfLines goes by a change's own lines, where the sample has too few whole requests.
// Each line of an access log without ids is taken for one request.
func (a *analysis) impactOfLines(c *change) *Impact {
	count := func(lines []*logs.Line) float64 {
		anonymous := slices.DeleteFunc(slices.Clone(lines), func(line *logs.Line) bool { return line.TraceID != "" || line.Route == "" })
		return float64(len(requestsOf(lines)) + len(anonymous))
	}
	if c.kind == KindQuiet || count(c.lines) == 0 {
		return nil
	}
	hit := a.eventsOf(c) * count(c.lines) / float64(len(c.lines))
	all := count(during(a.lines[c.service], logs.Range{From: c.since, To: c.until})) / a.sample.Share(c.service)
	return &Impact{Requests: int64(math.Round(hit)), Share: roundShare(min(1, hit/max(1, all))), Routes: routesOf(c.lines)}
}

func routesOf(lines []*logs.Line) []string {
	routes := map[string]int{}
	for _, line := range lines {
		routes[line.Route]++
	}
	return commonest(routes)
}

// commonest lists the few names with the highest counts, leaving out the empty one.
func commonest(counts map[string]int) []string {
	delete(counts, "")
	names := slices.SortedFunc(maps.Keys(counts), func(x, y string) int { return cmp.Or(counts[y]-counts[x], cmp.Compare(x, y)) })
	return append([]string{}, first(names, maxRoutes)...)
}
