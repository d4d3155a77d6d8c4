package investigate

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
)

// lead is a request worth following, and the event that points to it.
type lead struct {
	id        string
	inText    bool
	patternID string
	event     logs.Event
}

func (l *lead) filter() logs.Filter {
	if l.inText {
		return logs.Text{Phrase: l.id}
	}
	return logs.Equals{Field: string(logs.RoleTraceID), Value: l.id}
}

func (l *lead) holds(event *logs.Event) bool {
	return event.TraceID == l.id || l.inText && strings.Contains(event.Message, l.id)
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
func (r *run) correlate(ctx context.Context) {
	leads := r.leads(ctx)
	if len(leads) == 0 {
		return
	}
	logs.Report(ctx, logs.Progress{Stage: "following traces"})
	events, cut, err := r.readTraces(ctx, leads)
	for i := 0; i < len(leads) && err == nil; i++ {
		own, ownCut := events, cut
		if cut && len(leads) > 1 {
			// One long trace has crowded out the others.
			own, ownCut, err = r.readTraces(ctx, leads[i:i+1])
		}
		own = slices.DeleteFunc(slices.Clone(own), func(event logs.Event) bool { return !leads[i].holds(&event) })
		if ownCut && !slices.ContainsFunc(own, func(event logs.Event) bool { return event.ID == leads[i].event.ID }) {
			own = append(own, leads[i].event)
		}
		// An id in the text that no other line has is not that of a request.
		if len(own) > 1 || len(own) == 1 && !leads[i].inText {
			r.pkg.Correlations = append(r.pkg.Correlations, correlationOf(&leads[i], own, ownCut))
		}
	}
	if err != nil {
		r.degrade("traces are missing", err)
	}
}

// leads picks a request for each new or rising pattern, the opener first. Steady
// patterns lead only when nothing changed.
func (r *run) leads(ctx context.Context) (leads []lead) {
	take := func(events []logs.Event, patternID string) {
		for len(events) > 0 && len(leads) < maxCorrelations {
			l, ok := leadAmong(events)
			if !ok {
				return
			}
			if !slices.ContainsFunc(leads, func(other lead) bool { return other.id == l.id }) {
				l.patternID = patternID
				leads = append(leads, l)
				return
			}
			events = events[1:]
		}
	}
	takeRows := func(wanted func(*row) bool) {
		for i, row := range r.shown {
			if r.described[i] != nil && wanted(row) {
				take(r.failuresOf(row, r.described[i]), r.pkg.Evidence[i].ID)
			}
		}
	}
	opener := r.analysis.opener
	takeRows(func(row *row) bool { return row == opener })
	takeRows(func(row *row) bool { return row != opener && row.changed() })
	if opener == nil && len(r.pkg.Quiet) > 0 {
		take(r.duringLull(ctx, r.analysis.quiet[0]), r.pkg.Quiet[0].ID)
	}
	if len(leads) == 0 && len(r.pkg.Quiet) == 0 {
		takeRows(func(row *row) bool { return !row.changed() })
	}
	return leads
}

// failuresOf lists a pattern's known events. Those of its rise come first, as
// the earliest ones of a rising pattern are older than the incident.
func (r *run) failuresOf(row *row, description *logs.Description) []logs.Event {
	events := eventsOf(description)
	if !row.rose {
		return events
	}
	since := later(r.analysis.cells[row.rise.from].From, r.analysis.onset)
	return append(slices.DeleteFunc(slices.Clone(events), func(e logs.Event) bool { return e.Time.Before(since) }), events...)
}

// duringLull reads the first events that a service still logged while one of its lines was quiet.
func (r *run) duringLull(ctx context.Context, l *lull) []logs.Event {
	if l.template == nil || l.fall.count > 0 {
		return nil // there is no telling which requests lack the line
	}
	filter := l.inService()
	if l.companion != nil {
		filter = l.companion.filter()
	}
	query := r.During(r.analysis.rangeOf(l.fall.span)).With(filter)
	page, err := r.provider.Search(ctx, logs.Search{Query: query, Limit: maxTraceSample, OldestFirst: true, SkipTotal: true})
	if err != nil {
		r.degrade("traces are missing", err)
		return nil
	}
	return page.Events
}

func leadAmong(events []logs.Event) (lead, bool) {
	for _, event := range events {
		if usableTraceID(event.TraceID) {
			return lead{id: event.TraceID, event: event}, true
		}
	}
	for _, event := range events {
		if id := requestID(event.Message); id != "" {
			return lead{id: id, inText: true, event: event}, true
		}
	}
	return lead{}, false
}

// usableTraceID rules out what loggers write when there is no trace.
func usableTraceID(id string) bool {
	placeholder := slices.Contains([]string{"null", "nil", "none", "n/a", "unknown", "undefined"}, strings.ToLower(id))
	return !placeholder && strings.Trim(id, "0- ") != "" && len(id) <= maxValueChars
}

// requestIDShapes lists the shapes of a request id, the surest first.
var requestIDShapes = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile(`(?i)\b(?:(?:trace|req|request|correlation|corr|txn|transaction)[-_. ]?id|rid|trace|req)["']?\s*[=:]\s*["']?([\w-]{4,})`),
		regexp.MustCompile(`(?i)\b(req[-_][0-9a-z-]{4,})`),
		regexp.MustCompile(`(?i)\b([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32})\b`),
		regexp.MustCompile(`(?i)\b(?:request|trace) (?:id )?#?([\w-]{6,})`),
	}
})

// requestID finds the id of a request in a message; never a secret.
func requestID(message string) string {
	message = redact.Text(shorten(message, maxMessageChars))
	for _, shape := range requestIDShapes() {
		for _, match := range shape.FindAllStringSubmatch(message, -1) {
			if id := match[1]; strings.ContainsAny(id, "0123456789") && usableTraceID(id) {
				return id
			}
		}
	}
	return ""
}

// readTraces reads the events of some traces in one search, and reports whether there may be more.
func (r *run) readTraces(ctx context.Context, leads []lead) (events []logs.Event, cut bool, err error) {
	var filters logs.Any
	within := around(leads[0].event.Time)
	for i := range leads {
		filters = append(filters, leads[i].filter())
		if own := around(leads[i].event.Time); own.Open() || within.Open() {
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

func correlationOf(l *lead, events []logs.Event, cut bool) Correlation {
	reach := around(l.event.Time)
	if near := slices.DeleteFunc(slices.Clone(events), func(e logs.Event) bool { return !reach.Contains(e.Time) }); len(near) > 0 {
		cut, events = cut || len(near) < len(events), near
	}
	c := Correlation{TraceID: l.id, InText: l.inText, PatternID: l.patternID, Events: len(events), Partial: cut, Services: []string{}}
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
	if failure < 0 {
		failure = slices.IndexFunc(events, func(e logs.Event) bool { return isProblem(e.Level) })
	}
	if failure >= 0 {
		c.FirstError = &FirstError{Service: events[failure].Service, Level: events[failure].Level, OffsetMs: since(events[failure].Time)}
	}
	for _, event := range excerpt(events, maxTraceSample) {
		c.Sample = append(c.Sample, logs.Event{
			ID: event.ID, Time: event.Time, Level: event.Level, Service: event.Service, Message: shorten(event.Message, maxTraceMessageChars),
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
