package investigate

import (
	"cmp"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
)

// incident is the changes that belong to one lead.
type incident struct {
	// members has the heaviest first.
	members []*change
	// head is the member that the lead tells.
	head *change
	// sharedIn is the member whose events have the lead's first shared value; nil if no events were read for it.
	sharedIn *change
	// since is when the first member began.
	since time.Time
}

// fold sorts changes into incidents, the one to look at first on top.
func (a *analysis) fold(changes []*change) (incidents []*incident) {
	left := slices.SortedStableFunc(slices.Values(changes), func(x, y *change) int {
		return cmp.Or(trueFirst(!x.minor, !y.minor), cmp.Compare(y.weight(), x.weight()))
	})
	for len(left) > 0 && !left[0].minor && len(incidents) < maxIncidents {
		in := &incident{members: left[:1:1], since: left[0].since}
		for left = left[1:]; ; {
			before := len(left)
			left = slices.DeleteFunc(left, func(c *change) bool { return a.join(in, c) })
			if len(left) == before {
				break
			}
		}
		incidents = append(incidents, in)
	}
	return a.ranked(incidents)
}

// join adds a change to an incident if it belongs there.
func (a *analysis) join(in *incident, c *change) (joined bool) {
	if c.located && a.areApart(in.members[0], c) && !slices.ContainsFunc(in.members, func(member *change) bool { return overlap(c.requests, member.requests) >= sharedRequests }) {
		return false
	}
	opens := a.opens(c, in)
	if !opens && !slices.ContainsFunc(first(in.members, maxLinked), func(member *change) bool { return !member.minor && a.linked(member, c, in) }) {
		return false
	}
	in.members = append(in.members, c)
	// A chronic change tells the time too roughly to move it by less than it may be off.
	sure := c.isNew() || c.since.Before(in.since.Add(-a.moment(c))) || c.Count > in.members[0].Count
	if opens || sure && !c.minor && !c.weak && c.isTrouble() {
		in.since = earlier(in.since, c.since)
	}
	return true
}

// opens reports whether a change is a problem never seen before that came so shortly before an
// incident that chance hardly explains it. Three such errors often precede a flood. A lone line
// must come closer than several, or than an exception.
func (a *analysis) opens(c *change, in *incident) bool {
	lead, reach := in.since.Sub(c.since), longestLeadUp
	if c.Count == 1 && !c.hasStack() {
		reach = longestMoment
	}
	early := requestsOf(during(c.lines, logs.Range{To: in.since}))
	if main := in.members[0]; len(early) == 1 && c.service != main.service && covered(early, main.requests) == 0 {
		return false // one other request failed elsewhere, as some always do
	}
	// A warning explains no error unless it recurs, or is part of the same moment.
	if c.Count == 1 && !isError(c.level) {
		reach = shortestMoment
	}
	return c.isNew() && !c.chronic && c.kind == KindError && lead >= 0 && lead <= reach && !byChance(c, in, lead)
}

// byChance reports whether some new problem was likely to turn up that near an incident.
func byChance(c *change, in *incident, within time.Duration) bool {
	rate := c.arrivalRate
	if c.service == in.members[0].service && c.Count > 1 {
		rate = c.ownArrivalRate
	}
	return rate*(within+shortestMoment).Seconds() > coincidence
}

// linked reports whether a change belongs with a member of an incident: it hit the same requests,
// began at the same moment, or is more of the same in that service while the member lasts.
func (a *analysis) linked(member, c *change, in *incident) bool {
	moment, apart := a.moment(member)+a.moment(c), c.since.Sub(member.since).Abs()
	switch {
	case overlap(c.requests, member.requests) >= sharedRequests && (apart <= longestLeadUp || c.since.Before(member.until)):
		return true
	case c.weak && !c.minor && member.weak && c.since.After(member.since) && apart <= longestMoment:
		return true // in a quiet log, one exception is passed on from service to service
	case c.since.After(member.until.Add(moment)) || member.since.After(c.until.Add(moment)):
		return false
	case a.areApart(member, c):
		return false
	case c.minor && c.kind == KindError:
		// The crash before each start recurs as evenly as a chronic error does.
		crash := member.kind == KindRestart && c.service == member.service && c.Count*detect.Factor >= member.Count && c.Count <= member.Count*detect.Factor
		return apart <= moment && (crash || !c.chronic && !byChance(c, in, apart))
	case apart <= moment:
		return true
	}
	// What goes quiet or gets busier during a failure is its effect, and may take a while to show.
	effect := (c.kind == KindQuiet || c.kind == KindSurge || c.kind == KindDetour) && c.since.After(member.since) && apart <= longestLeadUp
	return effect || !c.minor && c.service == member.service && (c.kind == member.kind || apart <= longestLeadUp) && c.since.After(member.since.Add(-longestLeadUp))
}

// areApart reports whether whole requests show that two changes that share few of them are two troubles.
func (a *analysis) areApart(x, y *change) bool {
	whole := func(c *change) bool {
		return len(c.requests) > 0 && (c.located || a.sample.RequestShare == 1 && a.sample.Share(c.service) == 1)
	}
	return (x.located || y.located) && x.service != y.service && x.isTrouble() && y.isTrouble() && whole(x) && whole(y) && x.kind != KindRestart && y.kind != KindRestart
}

// overlap is the share of the smaller of two sets of requests that the other holds too.
func overlap(x, y map[string]bool) float64 {
	if len(x) > len(y) {
		x, y = y, x
	}
	return covered(x, y)
}

// covered is the share of some requests that any of the other sets holds.
func covered(requests map[string]bool, by ...map[string]bool) float64 {
	var held float64
	for id := range requests {
		if slices.ContainsFunc(by, func(other map[string]bool) bool { return other[id] }) {
			held++
		}
	}
	return held / float64(max(1, len(requests)))
}

// over reports whether an incident has ended, and when. Its most frequent trouble
// tells that best.
func (in *incident) over() (until time.Time, over bool) {
	telling := in.members[0]
	for _, c := range in.members {
		if !c.minor && c.kind == in.members[0].kind && c.Count > telling.Count || telling.kind == KindRestart && c.kind == KindError && c.Count > detect.Factor*telling.Count {
			telling = c
		}
	}
	return telling.until, telling.Over
}

func (in *incident) weight() float64 { return in.members[0].weight() }

// givesWayTo reports whether an incident was over well before another began that still goes on, unless that is a far milder one.
func (in *incident) givesWayTo(other *incident) bool {
	until, over := in.over()
	_, otherOver := other.over()
	return over && !otherOver && other.since.Sub(until) > longestLeadUp && other.members[0].gravity()*detect.Factor >= in.members[0].gravity()
}

// ranked puts the weightiest incident first. Of two that weigh about the same, the earlier
// leads, as the later may follow from it, unless it ended long before the later began.
func (a *analysis) ranked(incidents []*incident) (ordered []*incident) {
	for len(incidents) > 0 {
		present := slices.DeleteFunc(slices.Clone(incidents), func(in *incident) bool { return slices.ContainsFunc(incidents, in.givesWayTo) })
		top := slices.MaxFunc(present, func(x, y *incident) int { return cmp.Compare(x.weight(), y.weight()) })
		heaviest, began := top.weight(), top.since
		for _, in := range present {
			until, over := in.over()
			if a.areApart(in.members[0], top.members[0]) {
				continue
			}
			if in.weight()*detect.Factor >= heaviest && in.members[0].gravity()*1.25 >= top.members[0].gravity() && in.since.Before(top.since) && (!over || began.Sub(until) <= markReach) {
				top = in
			}
		}
		ordered = append(ordered, top)
		incidents = slices.DeleteFunc(incidents, func(in *incident) bool { return in == top })
	}
	return ordered
}
