package investigate

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// findIncidents turns a census into incidents: it scans, looks closer at the weightiest
// changes, folds, and drops what the provider's own counts or the day before explain away.
func (r *run) findIncidents(ctx context.Context) error {
	a := r.analysis
	if !a.comparable() {
		return nil
	}
	logs.Report(ctx, logs.Progress{Stage: "looking for changes"})
	a.recountsSlow = r.provider.Traits().Remote && a.census.Fields[logs.RoleDuration].Name != ""
	if err := a.findChanges(); err != nil {
		return err
	}
	r.marks = r.findMarks(ctx)
	slices.SortStableFunc(a.changes, func(x, y *change) int { return cmp.Compare(y.weight(), x.weight()) })
	a.changes = r.confirm(ctx, a.changes)
	incidents := first(a.fold(a.changes), maxLeads)
	if len(incidents) == 0 {
		return nil
	}
	services := a.newLayout()
	var loudest []*change
	for _, in := range incidents {
		loudest = append(loudest, in.members[0])
	}
	daily := r.each(loudest, func(c *change) bool { return r.happensDaily(ctx, c) })
	for _, in := range incidents {
		if !daily[in.members[0]] {
			r.sharpen(ctx, in)
			a.pickHead(in, services)
			r.incidents = append(r.incidents, in)
		}
	}
	return nil
}

// each asks a question about some changes at once.
func (r *run) each(changes []*change, ask func(*change) bool) map[*change]bool {
	answers := make([]bool, len(changes))
	var asking tasks.Group
	for i, c := range changes {
		asking.Go(func() error {
			answers[i] = ask(c)
			return nil
		})
	}
	if err := asking.Wait(); err != nil {
		r.degrade("the leads were not checked", err)
	}
	byChange := map[*change]bool{}
	for i, c := range changes {
		byChange[c] = answers[i]
	}
	return byChange
}

// sharpen looks closer at the change with which an incident begins, which may be a small one.
func (r *run) sharpen(ctx context.Context, in *incident) {
	if at := slices.IndexFunc(in.members, func(c *change) bool { return c.since.Equal(in.since) }); at >= 0 {
		r.lookCloser(ctx, in.members[at])
		in.since = in.members[at].since
	}
}

// tell writes the leads.
func (r *run) tell(ctx context.Context) {
	r.pkg.Leads = make([]Lead, len(r.incidents))
	var telling tasks.Group
	for i, in := range r.incidents {
		telling.Go(func() error {
			r.pkg.Leads[i] = r.leadOf(ctx, in, i+1)
			return nil
		})
	}
	if err := telling.Wait(); err != nil {
		r.degrade("leads are missing", err)
	}
	r.pkg.Marks = r.marks[max(0, len(r.marks)-maxMarks):]
	ended := slices.SortedStableFunc(slices.Values(r.analysis.ended), func(x, y *change) int { return cmp.Compare(y.observed, x.observed) })
	for _, c := range first(ended, maxRelated) {
		r.pkg.Recovered = append(r.pkg.Recovered, relatedOf(c, r.subjectOf(ctx, c), c.observed))
	}
}

func (r *run) leadOf(ctx context.Context, in *incident, rank int) Lead {
	a, head := r.analysis, in.head
	lead := Lead{
		Rank: rank, Kind: head.kind, Service: head.service, Title: r.titleOf(ctx, head), Since: in.since,
		Observed: significant(head.observed), Usual: significant(head.usual), Unit: head.unit, Accuracy: a.accuracyOf(head),
		SharedFields: r.sharedBy(ctx, in), Impact: a.impactOf(in), After: markBefore(r.marks, head, in.since),
		SeenIn: []string{}, Related: []Related{}, PatternIDs: []string{}, TraceIDs: first(in.traceIDs(), maxRowTraceIDs),
		Chart: r.chartOf(head),
	}
	exemplar := head
	if cause := in.cause(); cause != nil {
		exemplar, lead.Title = cause, lead.Title+", after: "+r.subjectOf(ctx, cause)
	}
	if head.kind == KindError {
		lead.Level = head.level
	}
	if head.logsSlowWork() && slices.ContainsFunc(in.members, func(c *change) bool { return c.kind == KindSlow }) {
		lead.Kind = KindSlow
	}
	if head.isRefusal() && (!isError(head.level) || head.isAccessLine()) {
		lead.Kind = KindSurge
	}
	if until, over := in.over(); over {
		lead.Until = &until
	}
	for _, c := range slices.Concat([]*change{head}, in.members) {
		if c.service != head.service && c.service != "" && !c.minor && !slices.Contains(lead.SeenIn, c.service) && len(lead.SeenIn) < maxServices {
			lead.SeenIn = append(lead.SeenIn, c.service)
		}
		if c.pattern != nil && !slices.Contains(lead.PatternIDs, c.pattern.Template.ID()) && len(lead.PatternIDs) < maxLeadPatterns {
			lead.PatternIDs = append(lead.PatternIDs, c.pattern.Template.ID())
		}
	}
	for _, c := range in.related() {
		lead.Related = append(lead.Related, relatedOf(c, r.titleOf(ctx, c), c.Count))
	}
	if events := r.read(ctx, exemplar.exemplar()); len(events) > 0 {
		lead.Sample = new(leadSample(events[0]))
	}
	if step, ok := r.eventsOf(in); ok && r.runs(step) {
		lead.Next = new(r.Suggest(step))
	}
	return lead
}

func relatedOf(c *change, title string, count float64) Related {
	related := Related{Kind: c.kind, Service: c.service, Title: title, Count: int64(count), Since: c.since}
	if c.pattern != nil {
		related.PatternID = c.pattern.Template.ID()
	}
	return related
}

// exemplar is the line that stands for a change, if one is known: its first, or the last before a silence.
func (c *change) exemplar() []*logs.Line {
	if c.kind == KindQuiet {
		return c.lines[max(0, len(c.lines)-1):]
	}
	return first(c.lines, 1)
}

// cause is the error with which a crash loop's instance ends; nil if it logs none.
func (in *incident) cause() (cause *change) {
	for _, c := range in.members {
		if in.head.kind == KindRestart && !in.head.minor && c.kind == KindError && c.service == in.head.service && isError(c.level) && c.pattern != nil &&
			c.Count*detect.Factor >= in.head.Count && (cause == nil || c.level.Rank() > cause.level.Rank()) {
			cause = c
		}
	}
	return cause
}

// related picks the members that add a fact to the head. Each pick makes others of its
// kind and service worth less, so that one failure on ten routes does not fill the list.
func (in *incident) related() (picked []*change) {
	told := []*change{in.head}
	if cause := in.cause(); cause != nil {
		told = append(told, cause)
	}
	worth := func(c *change) float64 {
		weight := c.tells()
		if c.minor && c.kind == KindError && !c.since.Equal(in.since) && c.Count*silentFactor < in.head.Count {
			return 0 // a rare error that happened to be there
		}
		opened := c.isNew() && c.since.Equal(in.since) && in.head.since.Sub(c.since) > shortestMoment
		if opened && !c.isAccessLine() {
			weight = max(weight, in.head.tells())
		}
		if c.service == in.head.service && c.pattern != nil && !c.isAccessLine() || c.kind == KindQuiet && c.pattern == nil && c.stopped() {
			weight = max(weight, in.head.tells()/2) // small, but close to the place to look
		}
		for _, other := range told {
			switch {
			case c == other, c.echoes(other):
				return 0
			case other.kind == c.kind && other.service == c.service && !opened:
				weight /= 3
			}
		}
		return weight
	}
	for len(picked) < maxRelated {
		best := slices.MaxFunc(in.members, func(x, y *change) int { return cmp.Compare(worth(x), worth(y)) })
		if worth(best) == 0 {
			break
		}
		picked, told = append(picked, best), append(told, best)
	}
	return picked
}

// echoes reports whether a change only repeats another: the same requests being slow, busy or refused once more.
func (c *change) echoes(other *change) bool {
	switch {
	case c.service == other.service && c.pattern != nil && c.pattern == other.pattern && c.kind != KindSlow, c.kind == KindSlow && other.kind == KindSlow:
		return true
	case c.kind == KindSlow:
		return covered(c.requests, other.requests) >= mostRequests // the failures themselves took long
	case c.kind == KindQuiet:
		return c.isAccessLine()
	case c.isAccessLine() && c.service != other.service && !other.isAccessLine():
		return c.kind == KindSurge && !c.isRefusal() // a caller's status is what users saw
	}
	return (c.isAccessLine() || c.pattern == nil) && c.instance == "" && (c.isAccessLine() == other.isAccessLine() || overlap(c.requests, other.requests) >= mostRequests)
}

// traceIDs lists some requests that were hit, the head's first.
func (in *incident) traceIDs() []string {
	ids := []string{}
	for _, c := range slices.Concat([]*change{in.head}, in.members) {
		if c.kind == KindQuiet || len(ids) >= maxRowTraceIDs {
			continue
		}
		var own []string
		for _, line := range first(c.lines, maxEventsRead) {
			own = append(own, line.TraceID)
		}
		if len(c.lines) == 0 {
			own = slices.Sorted(maps.Keys(c.requests))
		}
		for _, id := range own {
			if id != "" && len(ids) < maxRowTraceIDs && !slices.Contains(ids, id) {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

func (a *analysis) accuracyOf(c *change) logs.Accuracy {
	switch {
	case c.sampled, c.kind == KindSlow && a.sample.Share(c.service) < 1:
		return logs.Estimated
	case c.pattern != nil && !c.located:
		return c.pattern.Accuracy
	}
	return logs.Exact
}

// significant keeps three digits of a measure, and all of a whole number.
func significant(value float64) float64 {
	if value == 0 || value >= 100 {
		return math.Round(value)
	}
	return roundTo(value, 2-int(math.Floor(math.Log10(value))))
}

func roundTo(value float64, decimals int) float64 {
	scale := math.Pow10(decimals)
	return math.Round(value*scale) / scale
}
