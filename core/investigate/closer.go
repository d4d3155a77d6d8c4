package investigate

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/detect"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// eventCache holds the events behind the lines that were searched for or read.
type eventCache struct {
	mu     sync.Mutex
	events map[*logs.Line]*logs.Event
}

func (c *eventCache) put(line *logs.Line, event *logs.Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.events == nil {
		c.events = map[*logs.Line]*logs.Event{}
	}
	c.events[line] = event
}

func (c *eventCache) get(line *logs.Line) *logs.Event {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.events[line]
}

// read gives the events behind some lines, with their fields; fewer if that fails.
func (r *run) read(ctx context.Context, lines []*logs.Line) (events []logs.Event) {
	unread := slices.DeleteFunc(slices.Clone(lines), func(line *logs.Line) bool { return r.cache.get(line) != nil })
	if len(unread) > 0 {
		read, err := r.analysis.sample.Read(ctx, unread)
		if err != nil {
			r.degrade("the leads lack their samples and shared fields", err)
		}
		for i := range read {
			r.cache.put(unread[i], &read[i])
		}
	}
	for _, line := range lines {
		if event := r.cache.get(line); event != nil {
			events = append(events, *event)
		}
	}
	return events
}

// search asks the provider for the first lines of a selection within a range.
func (r *run) search(ctx context.Context, of *selection, within logs.Range) (lines []*logs.Line) {
	events, err := r.selected(ctx, of, within)
	if err != nil {
		r.degrade("the leads are placed only as exactly as the timeline", err)
		return nil
	}
	for i := range events {
		event := &events[i]
		line := &logs.Line{
			Time: event.Time.UnixNano(), Duration: logs.NoDuration, Pattern: of.pattern, Level: event.Level, Status: event.Status,
			Service: event.Service, Instance: event.Instance, Version: event.Version, Route: event.Route, TraceID: event.TraceID, SpanID: event.SpanID,
		}
		if event.DurationMs != nil {
			line.Duration = time.Duration(*event.DurationMs * float64(time.Millisecond))
		}
		if event.Service == of.service {
			r.cache.put(line, event)
			lines = append(lines, line)
		}
	}
	return lines
}

// selected spares a search for a rare pattern, which would read all of a file in the range.
func (r *run) selected(ctx context.Context, of *selection, within logs.Range) ([]logs.Event, error) {
	a := r.analysis
	if a.census.Rare != nil && of.pattern != nil && len(of.conditions()) == 0 && !within.From.Before(a.window.From) && !within.To.After(a.window.To) {
		if events, err := a.census.Rare(ctx, of.pattern, of.service); err != nil || len(events) > 0 {
			return slices.DeleteFunc(events, func(e logs.Event) bool { return !within.Contains(e.Time) || of.level != "" && e.Level != of.level }), err
		}
	}
	page, err := r.provider.Search(ctx, logs.Search{
		Query: r.During(within).With(of.filter()), Limit: maxEventsRead, OldestFirst: true, WithFields: true, SkipTotal: true,
	})
	if err != nil {
		return nil, err
	}
	return page.Events, nil
}

// lookCloser finds the first event of a rise of which the sample holds only a part.
func (r *run) lookCloser(ctx context.Context, c *change) {
	a := r.analysis
	share := a.sample.Share(c.service)
	if share == 1 || c.lookedCloser || c.kind == KindQuiet || c.kind == KindRestart || c.located || c.kind == KindSlow && len(c.lines) >= fewestAsLoad {
		return
	}
	c.lookedCloser = true
	within := a.edgeOf(c)
	if first, known := a.firstOf(c); known && len(c.lines) >= fewestAsLoad {
		c.since = first
		return
	}
	if len(c.lines) < fewestAsLoad {
		within.To = a.ranges[c.To-1].To
	} else {
		// Start a few sampled lines early, so that the page reaches the turn however many events there are.
		gap := c.until.Sub(c.since) / time.Duration(len(c.lines))
		within.From = later(within.From, floor(c.since.Add(-detect.Sure*gap), time.Millisecond))
	}
	lines := r.search(ctx, &c.selection, within)
	if len(lines) == 0 {
		return
	}
	end := within.To
	if len(lines) == maxEventsRead {
		end = instant(lines[len(lines)-1].Time)
	}
	c.since = a.turn(c, lines, end, 1)
	if len(c.lines) < fewestAsLoad {
		c.lines = during(lines, logs.Range{From: c.since})
		c.requests = requestsOf(c.lines)
	}
}

// firstOf gives the first event of a new pattern, which the census knows exactly at the level it was asked for.
func (a *analysis) firstOf(c *change) (time.Time, bool) {
	if !c.isNew() || c.kind != KindError || c.From < a.window.from || !slices.Contains(a.census.Patterns, c.pattern) {
		return time.Time{}, false
	}
	at := slices.IndexFunc(c.pattern.Services, func(t logs.ServiceTally) bool { return t.Service == c.service && t.Level == c.level })
	first, _ := c.pattern.Services[at].Window.Span()
	return first, !first.IsZero()
}

// countOver has the provider count a selection in the cells of a grid's period.
func (r *run) countOver(ctx context.Context, of *selection, p *period, counts curve) (complete bool, err error) {
	if p.len() == 0 {
		return true, nil
	}
	counted, err := r.provider.Aggregate(ctx, logs.Aggregation{Query: r.During(p.Range).With(of.filter()), Interval: p.step})
	if err != nil {
		return false, err
	}
	for _, bucket := range counted.Histogram {
		counts[p.cellOf(bucket.Time.UnixNano())] += float64(bucket.Count)
	}
	return !counted.Partial, nil
}

// confirm asks the provider about the weightiest of some changes, which come first, and drops those that its counts
// refute. A slowdown that a sample only nominated is kept only if they raise its evidence to the threshold.
func (r *run) confirm(ctx context.Context, changes []*change) []*change {
	weighty := slices.DeleteFunc(slices.Clone(changes), func(c *change) bool { return c.minor })
	refuted := r.each(first(weighty, maxFollowed), func(c *change) bool {
		r.lookCloser(ctx, c)
		return !r.recount(ctx, c)
	})
	return slices.DeleteFunc(changes, func(c *change) bool { return refuted[c] || c.kind == KindSlow && !c.located && c.margin < 0 })
}

// recount has the provider count, in both periods, a change that only the sample showed.
// Durations that exist only inside text stay with the sample, as a server would have to send them all.
func (r *run) recount(ctx context.Context, c *change) (holds bool) {
	a := r.analysis
	if !c.sampled || c.located || c.service == "" || c.kind == KindSlow && r.provider.Traits().Remote && !a.recountsSlow {
		return true
	}
	series := a.series(a.newCurve())
	for _, p := range []*period{&a.baseline, &a.window} {
		if complete, err := r.countOver(ctx, &c.selection, p, series.Counts); err != nil || !complete {
			return true // it stands as an estimate
		}
	}
	counted := detect.Judge(series, wayOf(c.kind), c.From, c.To)
	if whole, found := detect.Scan(series, wayOf(c.kind), a.threshold); found && whole.From < c.To && c.From < whole.To {
		counted = whole // all the events tell its edges better
	}
	wasOver := c.Over
	c.series, c.Change, c.sampled = series, counted, false
	if c.margin < 0 {
		c.margin = counted.Surprise - a.threshold
	}
	if edge := a.edgeOf(c); c.since.Before(edge.From) || c.since.After(edge.To) || c.Over != wasOver {
		a.place(c, a.linesOf(&c.selection), a.sample.Share(c.service))
	}
	if c.unit == UnitEvents {
		c.observed, c.usual = c.Count, c.Expected
	}
	return counted.Surprise >= detect.Sure
}

// happensDaily reports whether the same change began at the same time a day before.
func (r *run) happensDaily(ctx context.Context, c *change) bool {
	const day = 24 * time.Hour
	a := r.analysis
	length := max(c.until.Sub(c.since), time.Minute)
	if c.located || c.since.Sub(a.ranges[0].From) > day && a.joined || 3*length > day || r.Baseline != nil || r.Range.From.IsZero() && a.window.Length() < day {
		return false
	}
	// A job starts a little earlier or later from day to day.
	slack := max(length/fewestCells, time.Minute)
	then := logs.Range{From: floor(c.since.Add(-day-slack-2*length), time.Second), To: floor(c.since.Add(length+slack-day), time.Second)}
	yesterday := &grid{}
	yesterday.window = yesterday.cut(then, 0)
	counts := yesterday.newCurve()
	if _, err := r.countOver(ctx, &c.selection, &yesterday.window, counts); err != nil || counts.total() == 0 {
		return false // a source need not reach back that far
	}
	series := detect.Series{Counts: counts, Clump: 1}
	for _, cell := range yesterday.ranges {
		series.Exposure = append(series.Exposure, cell.Length().Seconds())
	}
	from := c.since.Add(-day - slack)
	if c.kind == KindQuiet {
		from = earlier(c.since.Add(slack-day), then.To.Add(-slack))
	}
	same := detect.Judge(series, wayOf(c.kind), yesterday.cellAt(from), len(counts))
	today := c.Count
	if c.sampled {
		today /= a.sample.Share(c.service)
	}
	if same.Surprise == 0 || c.kind != KindQuiet && same.Count*detect.Factor < today || c.kind == KindQuiet && same.Surprise < detect.Sure {
		return false
	}
	r.warn(fault.Warn("daily", "This is no lead, as it also happened at this time a day before: %s.", shorten(r.titleOf(ctx, c), maxLineChars)))
	return true
}
