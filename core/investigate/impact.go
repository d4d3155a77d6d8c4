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
	hit := map[string]map[string]bool{}
	service := in.head.service
	for _, c := range in.members {
		if c.kind == KindQuiet || c.minor && c.kind != KindError || len(c.requests) == 0 {
			continue
		}
		if hit[c.service] == nil {
			hit[c.service] = map[string]bool{}
		}
		maps.Copy(hit[c.service], c.requests)
		if len(hit[in.head.service]) > 0 {
			service = in.head.service
		} else if len(hit[c.service]) > len(hit[service]) {
			service = c.service
		}
	}
	if len(hit[service]) == 0 {
		return a.impactOfLines(in.head)
	}
	until, over := in.over()
	if !over {
		until = a.window.To
	}
	within := logs.Range{From: in.since, To: until}
	if impact := a.impactInRequests(service, hit[service], within); impact != nil {
		return impact
	}
	// The sample of whole requests is too thin, so go by the service's own lines.
	lines := during(a.lines[service], within)
	var events float64
	for _, c := range in.members {
		if c.service == service && c.kind != KindQuiet && len(c.lines) > 0 {
			events = max(events, a.eventsOf(c)*float64(len(c.requests))/float64(len(c.lines)))
		}
	}
	all := float64(len(requestsOf(lines))) / a.sample.Share(service)
	return &Impact{Requests: int64(math.Round(events)), Share: roundShare(min(1, events/max(1, all))), Routes: routesOf(slices.DeleteFunc(slices.Clone(lines), func(line *logs.Line) bool { return !hit[service][line.TraceID] }))}
}

// eventsOf is a change's count, scaled up if it comes from the sample.
func (a *analysis) eventsOf(c *change) float64 {
	if c.sampled && !c.located {
		return c.Count / a.sample.Share(c.service)
	}
	return c.Count
}

// impactInRequests looks the hit requests up among the whole ones, which also know their
// routes from other services and from spans. It is nil if too few of them are there.
func (a *analysis) impactInRequests(service string, hit map[string]bool, within logs.Range) *Impact {
	var all, found float64
	routes := map[string]int{}
	for i := range a.sample.Requests {
		request := &a.sample.Requests[i]
		at, route, passes := visit(request, service)
		if isHit := hit[request.TraceID]; isHit {
			all, found = all+1, found+1
			routes[route]++
		} else if passes && within.Contains(instant(at)) {
			all++
		}
	}
	whole := a.sample.RequestShare == 1 && a.sample.Share(service) == 1
	if found == 0 || !whole && (found < fewestAsLoad || a.sample.Share(service) < 1) {
		return nil
	}
	return &Impact{Requests: int64(math.Round(found / a.sample.RequestShare)), Share: roundShare(found / all), Routes: commonest(routes)}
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

// impactOfLines takes each line of an access log without ids for one request.
func (a *analysis) impactOfLines(c *change) *Impact {
	if c.kind == KindQuiet || len(c.lines) == 0 || c.lines[0].Route == "" {
		return nil
	}
	var all float64
	for _, line := range during(a.lines[c.service], logs.Range{From: c.since, To: c.until}) {
		if line.Route != "" {
			all++
		}
	}
	events := a.eventsOf(c)
	return &Impact{Requests: int64(math.Round(events)), Share: roundShare(min(1, events*a.sample.Share(c.service)/max(1, all))), Routes: routesOf(c.lines)}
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
