package investigate

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// followed is a request worth following, and the event that points to it.
type followed struct {
	id        string
	patternID string
	event     logs.Event
}

func (l *followed) filter() logs.Filter {
	return logs.Equals{Field: string(logs.RoleTraceID), Value: l.id}
}

func (l *followed) holds(event *logs.Event) bool {
	return event.TraceID == l.id
}

// around is the time in which a trace with an event at t is looked for.
func around(t time.Time) logs.Range {
	if t.IsZero() {
		return logs.Range{}
	}
	return logs.Range{From: floor(t, time.Second).Add(-traceReach), To: floor(t, time.Second).Add(traceReach)}
}

// correlate follows the first failure and a request of each leading pattern,
// through every service and level.
func (r *run) correlate(ctx context.Context) (correlations []Correlation) {
	requests := r.worthFollowing(ctx)
	if len(requests) == 0 {
		return nil
	}
	logs.Report(ctx, logs.Progress{Stage: "following traces"})
	events, cut, err := r.readTraces(ctx, requests)
	for i := 0; i < len(requests) && err == nil; i++ {
		own, ownCut := events, cut
		if cut && len(requests) > 1 {
			// One long trace has crowded out the others.
			own, ownCut, err = r.readTraces(ctx, requests[i:i+1])
		}
		own = slices.DeleteFunc(slices.Clone(own), func(event logs.Event) bool { return !requests[i].holds(&event) })
		if ownCut && !slices.ContainsFunc(own, func(event logs.Event) bool { return event.ID == requests[i].event.ID }) {
			own = append(own, requests[i].event)
		}
		if len(own) > 0 {
			correlations = append(correlations, correlationOf(&requests[i], own, ownCut))
		}
	}
	if err != nil {
		r.degrade("traces are missing", err)
	}
	return correlations
}

// worthFollowing picks a request of each lead, and then of the other patterns that rose.
func (r *run) worthFollowing(ctx context.Context) (requests []followed) {
	take := func(events []logs.Event, of *logs.Pattern) {
		for ; len(events) > 0 && len(requests) < maxCorrelations; events = events[1:] {
			l, ok := requestAmong(events)
			if !ok {
				return
			}
			if !slices.ContainsFunc(requests, func(other followed) bool { return other.id == l.id }) {
				if of != nil {
					l.patternID = of.Template.ID()
				}
				requests = append(requests, l)
				return
			}
		}
	}
	for _, in := range first(r.incidents, 2) {
		if c := in.head; c.kind == KindQuiet {
			take(r.duringSilence(ctx, c), c.pattern)
		} else {
			take(r.read(ctx, first(c.lines, maxTraceSample)), c.pattern)
		}
	}
	for i, row := range r.shown {
		switch {
		case row.rise != nil && len(row.rise.lines) > 0 && len(requests) < maxCorrelations:
			if !slices.ContainsFunc(requests, func(other followed) bool { return other.patternID == row.Template.ID() }) {
				take(r.read(ctx, first(row.rise.lines, maxTraceSample)), row.Pattern)
			}
		// Without times nothing can lead, and a request is still worth seeing.
		case !r.analysis.comparable() && r.described[i] != nil:
			take(eventsOf(r.described[i]), row.Pattern)
		}
	}
	return requests
}

// duringSilence reads the first events that a service still logged while one of its lines was quiet.
func (r *run) duringSilence(ctx context.Context, c *change) []logs.Event {
	if c.pattern == nil || c.Count > 0 {
		return nil // there is no telling which requests lack the line
	}
	service := selection{service: c.service}
	if c.companion != nil {
		service = c.companion.selection
	}
	query := r.During(r.analysis.rangeOf(c.cells())).With(service.filter(), logs.Exists{Field: string(logs.RoleTraceID)})
	page, err := r.provider.Search(ctx, logs.Search{Query: query, Limit: maxTraceSample, OldestFirst: true, SkipTotal: true})
	if err != nil {
		r.degrade("traces are missing", err)
		return nil
	}
	return page.Events
}

func requestAmong(events []logs.Event) (followed, bool) {
	for _, event := range events {
		if event.TraceID != "" {
			return followed{id: event.TraceID, event: event}, true
		}
	}
	return followed{}, false
}

// readTraces reads the events of some traces in one search, and reports whether there may be more.
func (r *run) readTraces(ctx context.Context, requests []followed) (events []logs.Event, cut bool, err error) {
	var filters logs.Any
	within := around(requests[0].event.Time)
	for i := range requests {
		filters = append(filters, requests[i].filter())
		if own := around(requests[i].event.Time); own.Open() || within.Open() {
			within = logs.Range{}
		} else {
			within = logs.Range{From: earlier(within.From, own.From), To: later(within.To, own.To)}
		}
	}
	page, err := r.provider.Search(ctx, logs.Search{
		Query: logs.Query{Index: r.Index, Range: within, Filter: filters}, Limit: maxTraceEvents, OldestFirst: true, SkipTotal: true,
	})
	if err != nil {
		return nil, false, err
	}
	if page.Partial {
		r.cover(page.Coverage)
	}
	return page.Events, len(page.Events) == maxTraceEvents, nil
}

func correlationOf(l *followed, events []logs.Event, cut bool) Correlation {
	reach := around(l.event.Time)
	if near := slices.DeleteFunc(slices.Clone(events), func(e logs.Event) bool { return !reach.Contains(e.Time) }); len(near) > 0 {
		cut, events = cut || len(near) < len(events), near
	}
	c := Correlation{TraceID: l.id, PatternID: l.patternID, Events: len(events), Partial: cut, Services: []string{}}
	since := func(t time.Time) int64 {
		if t.IsZero() || events[0].Time.IsZero() {
			return 0
		}
		return t.Sub(events[0].Time).Milliseconds()
	}
	for _, event := range events {
		if event.Service != "" && !slices.Contains(c.Services, event.Service) {
			c.Services = append(c.Services, event.Service)
		}
		c.DurationMs = max(c.DurationMs, since(event.Time))
	}
	failure := slices.IndexFunc(events, func(e logs.Event) bool { return e.Level.Rank() >= logs.Error.Rank() })
	if failure >= 0 {
		c.FirstError = &FirstError{Service: events[failure].Service, Level: events[failure].Level, OffsetMs: since(events[failure].Time)}
	}
	for _, event := range excerpt(events, maxTraceSample) {
		c.Sample = append(c.Sample, logs.Event{
			ID: event.ID, Time: event.Time, Level: event.Level, Service: event.Service, Message: shorten(event.Message, maxTraceMessageChars), Error: shorten(event.Error, maxTraceMessageChars),
		})
	}
	return c
}

// excerpt keeps the events that tell a trace's story: its start, its first
// error, other problems, its end, and then what is nearest to that error.
func excerpt(events []logs.Event, limit int) []logs.Event {
	if len(events) <= limit {
		return events
	}
	failure := 0
	for i := range events {
		if min(events[i].Level.Rank(), logs.Error.Rank()) > min(events[failure].Level.Rank(), logs.Error.Rank()) {
			failure = i
		}
	}
	cost := func(i int) int {
		distance := max(i-failure, failure-i)
		switch {
		case i == failure:
			return -3 * len(events)
		case i == 0 || i == len(events)-1:
			return -2 * len(events)
		case isProblem(events[i].Level):
			return distance - len(events)
		}
		return distance
	}
	picks := make([]int, len(events))
	for i := range picks {
		picks[i] = i
	}
	slices.SortStableFunc(picks, func(x, y int) int { return cmp.Compare(cost(x), cost(y)) })
	kept := make([]logs.Event, 0, limit)
	for _, i := range slices.Sorted(slices.Values(picks[:limit])) {
		kept = append(kept, events[i])
	}
	return kept
}
