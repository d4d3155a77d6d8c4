package investigate

import (
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/trace"
)

// layout tells which services lie behind which.
type layout struct {
	// calls counts the requests in which a service called another.
	calls map[string]map[string]int
	// traced holds the services that name their requests.
	traced map[string]bool
	// spanned is set when calls comes from spans, and is no guess.
	spanned bool
}

func (a *analysis) newLayout() *layout {
	l := &layout{calls: trace.Calls(spread(a.sample.Requests, maxRequestsGraphed)), traced: map[string]bool{}}
	l.spanned = slices.ContainsFunc(a.sample.Requests, func(request logs.Request) bool { return len(request.Spans) > 0 })
	for service, lines := range a.lines {
		l.traced[service] = slices.ContainsFunc(lines, func(line *logs.Line) bool { return line.TraceID != "" })
	}
	return l
}

// behind reports whether requests pass through one service on their way to another.
func (l *layout) behind(callee, caller string) bool {
	seen, next := map[string]bool{caller: true}, []string{caller}
	for ; len(next) > 0; next = next[1:] {
		for called, calls := range l.calls[next[0]] {
			if !seen[called] && calls > l.calls[called][next[0]] {
				seen[called], next = true, append(next, called)
			}
		}
	}
	return callee != caller && seen[callee]
}

// tiers holds the words in the names of services that usually stand in front, and at the back.
var tiers = [][]string{
	{"nginx", "caddy", "haproxy", "envoy", "traefik", "varnish", "apache", "httpd", "kong", "ingress", "proxy", "lb", "alb", "elb", "cdn", "edge"},
	{"gateway", "gw", "frontend", "bff"},
	nil,
	{
		"postgres", "postgresql", "pg", "pgbouncer", "mysql", "mysqld", "mariadb", "mongo", "mongod", "mongodb", "redis", "valkey", "memcached", "cassandra",
		"clickhouse", "elasticsearch", "opensearch", "etcd", "kafka", "rabbitmq", "nats", "zookeeper", "minio", "db", "database",
	},
}

// tierOf guesses from a service's name how deep it lies, for logs in which no request shows it.
func tierOf(service string) int {
	words := wordsOf(strings.TrimRight(service, "0123456789"))
	for tier, known := range tiers {
		if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(known, word) }) {
			return tier
		}
	}
	return slices.IndexFunc(tiers, func(known []string) bool { return known == nil })
}

// sign is the reason to take one change for deeper than another. A greater one is surer.
type sign int

const (
	notDeeper sign = iota
	cameFirst
	usuallyBehind
	namedByIt
	calledByIt
)

// pickHead starts at an incident's loudest change, which is often a proxy's, and goes
// on to a change in another service for as long as there is one that lies deeper.
func (a *analysis) pickHead(in *incident, l *layout) {
	head := in.members[0]
	if at := slices.IndexFunc(in.members, func(c *change) bool { return c.located && !c.minor }); at >= 0 && head.kind == KindSlow {
		head = in.members[at]
	}
	for visited := map[string]bool{}; !visited[head.service]; {
		visited[head.service] = true
		in.head = in.bestIn(head)
		surest := notDeeper
		for _, c := range in.members {
			if !visited[c.service] {
				if sign := a.depthOf(c, in, l); sign > surest {
					head, surest = c, sign
				}
			}
		}
	}
}

// bestIn picks, among the changes in one's service, that which heads a lead best.
func (in *incident) bestIn(best *change) *change {
	for _, c := range in.members {
		if c.service == best.service && (c.explains(best) || c.tells() > best.tells() && !best.explains(c)) {
			best = c
		}
	}
	return best
}

// explains reports whether a change is an error in words, and the other what spans show of the same requests.
func (c *change) explains(other *change) bool {
	return other.located && c.kind == KindError && c.pattern != nil && isError(c.level) && !c.minor && !c.isAccessLine() &&
		(len(c.requests) == 0 || covered(other.requests, c.requests) >= sharedRequests)
}

// depthOf says why a change is a better place to look than an incident's present head, if it is.
func (a *analysis) depthOf(c *change, in *incident, l *layout) sign {
	head := in.head
	if head.kind == KindQuiet {
		// Requests end at the first line that is lost, and the services after it merely get none.
		return when(c.kind == KindQuiet && !c.minor && c.instance == "" && precedes(c, head), cameFirst)
	}
	if c.kind == KindRestart && c.minor {
		// A service that was down explains trouble that lasts about as long, and none that outlasts it.
		until, over := in.over()
		return when(over == c.Over && until.Sub(c.until).Abs() <= longestMoment/2 && !l.behind(head.service, c.service) && tierOf(c.service) >= tierOf(head.service), namedByIt)
	}
	opened := c.kind == KindError && c.isNew() && !c.chronic && c.since.Before(head.since.Add(-a.moment(head))) && !c.since.Before(in.since)
	if c.minor && !opened && !c.weak && !c.logsSlowWork() || !c.isTrouble() || head.located && c.kind == head.kind || in.turnedOffBefore(c) {
		return notDeeper
	}
	hit, events := a.troubleIn(in, c.service)
	sameRequests := covered(head.requests, hit...) >= sharedRequests
	// A handful of errors that go on beside a flood do not explain it, unless they came first.
	enough := opened || c.kind == KindRestart || events >= a.eventsOf(head)*sharedRequests*sharedRequests
	comparable := enough && (sameRequests || opened || len(c.requests) == 0 || len(head.requests) == 0)
	explaining := comparable && (c.isGrave() || c.kind == head.kind || head.isAccessLine() || head.kind == KindSlow && c.logsSlowWork())
	switch {
	case in.blames(c.service, head) && !refersTo(head, c), head.kind == KindRestart && !opened:
		return notDeeper
	case l.behind(c.service, head.service):
		return when(sameRequests || explaining, calledByIt)
	case enough && refersTo(head, c), sameRequests && c.isGrave() && head.kind == KindError && !l.spanned && precedes(c, head):
		return namedByIt
	case l.behind(head.service, c.service) && !opened:
		return notDeeper
	case c.kind == KindRestart:
		return namedByIt
	case tierOf(c.service) != tierOf(head.service) && !opened:
		return when(tierOf(c.service) > tierOf(head.service) && explaining, usuallyBehind)
	case c.kind == KindSlow:
		// A caller waits for its callee and for a little more.
		inside := head.kind == KindSlow && c.observed < head.observed && c.observed*detect.Factor > head.observed
		return when(comparable && (inside || head.isAccessLine()), cameFirst)
	}
	return when(enough && !c.minor && c.isGrave() && l.beganFirst(c, head) || opened && (c.isGrave() || !isError(head.level)), cameFirst)
}

// blames reports whether some problem of a service refers to a change.
func (in *incident) blames(service string, c *change) bool {
	return slices.ContainsFunc(first(in.members, maxLinked), func(other *change) bool { return other.service == service && !other.minor && refersTo(other, c) })
}

// isGrave reports whether a change is a failure in its own words.
func (c *change) isGrave() bool {
	return c.kind == KindRestart || isError(c.level) && !c.isAccessLine()
}

// turnedOffBefore reports whether a change's requests had already left their path in the head's service.
func (in *incident) turnedOffBefore(c *change) bool {
	return c.kind != KindSlow && !c.located && slices.ContainsFunc(in.members, func(turn *change) bool {
		return turn.kind == KindDetour && turn.located && !turn.minor && turn.service == in.head.service && covered(c.requests, turn.requests) >= mostRequests
	})
}

// beganFirst gives a second's grace against a head that tells the time only to the second, or
// that says no more than that a request failed, and to a service that names no requests, as a database.
func (l *layout) beganFirst(c, head *change) bool {
	if head.isAccessLine() || head.inWholeSeconds() || !l.traced[c.service] && l.traced[head.service] {
		return c.since.Before(head.since.Add(time.Second))
	}
	return c.since.Before(head.since) && (!c.inWholeSeconds() || head.since.Sub(c.since) >= time.Second)
}

func (c *change) inWholeSeconds() bool {
	return len(c.lines) > 0 && !slices.ContainsFunc(c.lines, func(line *logs.Line) bool { return line.Time%int64(time.Second) != 0 })
}

// precedes reports whether one change's line comes before another's in most of the requests that have both.
func precedes(c, other *change) bool {
	if c.inWholeSeconds() || other.inWholeSeconds() {
		return false
	}
	times := map[string]int64{}
	for _, line := range slices.Backward(other.lines) {
		times[line.TraceID] = line.Time
	}
	var both, before float64
	for _, line := range c.lines {
		if at, shared := times[line.TraceID]; shared && line.TraceID != "" {
			if both++; line.Time < at {
				before++
			}
		}
	}
	return both > 0 && before >= mostRequests*both
}

func when(holds bool, s sign) sign {
	if holds {
		return s
	}
	return notDeeper
}

// troubleIn gives the requests that an incident's trouble hit in one service, and its events.
func (a *analysis) troubleIn(in *incident, service string) (hit []map[string]bool, events float64) {
	for _, c := range in.members {
		if c.service == service && c.isTrouble() {
			hit, events = append(hit, c.requests), events+a.eventsOf(c)
		}
	}
	return hit, events
}

// refersTo reports whether a problem names another change's service, or repeats the words of its
// problem after some of its own, as an application does a database's.
func refersTo(outer, inner *change) bool {
	const quote = 4
	if outer.kind != KindError || outer.pattern == nil {
		return false
	}
	said := wordsOf(outer.pattern.Template.Headline(maxMessageChars))
	if !outer.isAccessLine() && namesService(outer, inner.service) {
		return true
	}
	if inner.kind != KindError || inner.pattern == nil {
		return false
	}
	quoted := wordsOf(inner.pattern.Template.Headline(maxMessageChars))
	for from := 0; from+quote <= len(quoted); from++ {
		for at := from + 1; at+quote <= len(said); at++ {
			if slices.Equal(said[at:at+quote], quoted[from:from+quote]) {
				return true
			}
		}
	}
	return false
}

// namesService reports whether a service's name stands in a problem as a word or a host, and not as part of a path.
func namesService(c *change, service string) bool {
	text := strings.ToLower(c.pattern.Template.Headline(maxMessageChars))
	return slices.ContainsFunc(strings.FieldsFunc(strings.ReplaceAll(text, "//", " "), func(r rune) bool { return strings.ContainsRune(` :"'()[],=`, r) }),
		func(word string) bool { return word == strings.ToLower(service) })
}
