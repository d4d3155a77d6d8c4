package investigate

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
)

// callers tells which services lie behind which.
type callers struct {
	// calls counts the requests in which a service called another.
	calls map[string]map[string]int
	// traced holds the services that name their requests.
	traced map[string]bool
}

func (a *analysis) newCallers() *callers {
	requests := slices.Clone(spread(a.sample.Requests, maxRequestsGraphed))
	g := &callers{calls: trace.Calls(requests), traced: map[string]bool{}}
	// A proxy often logs without leaving a span, and only the lines tell where it stands.
	spanned := map[string]bool{}
	for i := range requests {
		for _, span := range requests[i].Spans {
			spanned[span.Service] = true
		}
		requests[i].Spans = nil
	}
	if len(spanned) > 0 && slices.ContainsFunc(slices.Collect(maps.Keys(a.lines)), func(service string) bool { return !spanned[service] }) {
		for caller, callees := range trace.Calls(requests) {
			for callee, calls := range callees {
				if !spanned[caller] || !spanned[callee] {
					if g.calls[caller] == nil {
						g.calls[caller] = map[string]int{}
					}
					g.calls[caller][callee] += calls
				}
			}
		}
	}
	for service, lines := range a.lines {
		g.traced[service] = slices.ContainsFunc(lines, func(line *logs.Line) bool { return line.TraceID != "" })
	}
	return g
}

// behind reports whether requests pass through one service on their way to another.
func (g *callers) behind(callee, caller string) bool {
	seen, next := map[string]bool{caller: true}, []string{caller}
	for ; len(next) > 0; next = next[1:] {
		for called, calls := range g.calls[next[0]] {
			if !seen[called] && calls > g.calls[called][next[0]] {
				seen[called], next = true, append(next, called)
			}
		}
	}
	return callee != caller && seen[callee]
}

// pickHead starts at an incident's loudest change, which is often a proxy's, and goes
// on to a change in another service for as long as there is one that lies deeper.
func (a *analysis) pickHead(in *incident, g *callers) {
	head, visited := in.members[0], map[string]bool{}
	if at := slices.IndexFunc(in.members, func(c *change) bool { return c.located && !c.minor }); at >= 0 && !isError(head.level) && head.kind != KindRestart {
		head = in.members[at]
	}
	for {
		visited[head.service] = true
		at := slices.IndexFunc(in.members, func(c *change) bool { return !visited[c.service] && a.liesDeeper(c, head, in, g) })
		if at < 0 {
			break
		}
		head = in.members[at]
	}
	in.head = head
	for _, c := range in.members {
		if c.service == head.service && c.tells() > in.head.tells() {
			in.head = c
		}
	}
}

// liesDeeper reports whether a change is a better place to look than the present head.
func (a *analysis) liesDeeper(c, head *change, in *incident, g *callers) bool {
	opened := c.kind == KindError && c.isNew() && c.since.Before(head.since.Add(-a.moment(head))) && !c.since.Before(in.since)
	if c.minor && !opened || !c.isTrouble() || head.located && c.kind == head.kind {
		return false
	}
	var hit []map[string]bool
	var events float64
	for _, other := range in.members {
		if other.service == c.service && other.isTrouble() {
			hit, events = append(hit, other.requests), events+a.eventsOf(other)
		}
	}
	sameRequests, noLater := covered(head.requests, hit...) >= sharedRequests, !c.since.After(head.since.Add(time.Second))
	grave := c.kind == KindRestart || isError(c.level) && !c.isAccessLine()
	// A handful of errors that go on beside a flood do not explain it, unless they came first.
	enough := opened || c.kind == KindRestart || events >= a.eventsOf(head)*sharedRequests*sharedRequests
	switch {
	case g.behind(c.service, head.service):
		return sameRequests || enough && (opened || len(c.requests) == 0 || len(head.requests) == 0) && (grave || c.kind == head.kind)
	case g.behind(head.service, c.service) && (!opened || !c.weak), quotes(c, head), head.kind == KindRestart && !opened:
		return false
	case c.kind == KindRestart || quotes(head, c):
		return true
	case !g.traced[c.service] && g.traced[head.service]:
		// A database names no requests, and fails no later than those who use it.
		return enough && noLater && (grave || c.kind == head.kind && !c.isAccessLine())
	}
	return enough && (grave || opened && !isError(head.level)) && (c.since.Before(head.since) || head.isAccessLine() && noLater)
}

func (c *change) hasStack() bool {
	return c.pattern != nil && strings.Contains(c.pattern.Template.String(), "⏎")
}

// isTrouble reports whether a change can make its callers fail, wait or refuse requests.
func (c *change) isTrouble() bool {
	return c.kind == KindError || c.kind == KindSlow || c.kind == KindRestart || c.kind == KindDetour || c.isRefusal()
}

// isRefusal reports whether a change is in requests that were answered with a 4xx status.
func (c *change) isRefusal() bool {
	return c.kind != KindQuiet && c.kind != KindSlow && len(c.lines) > 0 && !slices.ContainsFunc(c.lines, func(line *logs.Line) bool {
		return line.Status < http.StatusBadRequest || line.Status >= http.StatusInternalServerError
	})
}

// isAccessLine reports whether a change's lines only say that a request was answered, and not why.
func (c *change) isAccessLine() bool {
	if c.pattern == nil || len(c.lines) == 0 {
		return c.status != 0
	}
	text := c.pattern.Template.String()
	return c.lines[0].Status != 0 && c.lines[0].Route != "" && !strings.Contains(text, ": ")
}

// quotes reports whether one problem repeats the words of another, as an application does a database's.
func quotes(outer, inner *change) bool {
	const words = 4
	if outer.kind != KindError || inner.kind != KindError || outer.pattern == nil || inner.pattern == nil {
		return false
	}
	text, said := outer.pattern.Template.String(), inner.pattern.Template.Headline(maxHeadlineChars)
	longest := slices.MaxFunc(strings.Split(said, "<"), func(x, y string) int { return cmp.Compare(len(x), len(y)) })
	_, longest, _ = strings.Cut(longest, " ")
	return strings.Count(longest, " ") >= words && strings.Contains(text, longest) && len(text) > len(inner.pattern.Template.String())
}

// tells is how well a change would head its lead, beside others of the same service.
func (c *change) tells() float64 {
	weight := c.weight()
	switch {
	case c.kind == KindRestart:
		return 4 * weight
	case c.kind == KindError && (c.isAccessLine() || c.pattern == nil):
		return weight / 4
	case c.kind == KindError && c.hasStack(), c.located, c.kind == KindSlow && c.route == "" && c.pattern == nil, c.isRefusal():
		return 1.5 * weight
	}
	return weight
}
