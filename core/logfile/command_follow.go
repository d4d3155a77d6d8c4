package logfile

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Follow runs the command again and again, each time from a little before the newest event, for those that come late.
func (c *Command) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	f := &commandFollower{query: query, backlog: backlog, from: cmp.Or(query.Range.From, lately().From)}
	for {
		out, err := c.run(ctx, []logs.Range{{From: f.from, To: time.Now()}})
		if err != nil {
			return err
		}
		events, err := f.news(ctx, out)
		if out.Close(); err == nil && len(events) > 0 {
			err = emit(events)
		}
		if err != nil {
			return err
		}
		select {
		case <-time.After(c.pollEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

type commandFollower struct {
	query   logs.Query
	backlog int
	// seen counts the events of the last run, at least those since from. It is nil before the first.
	from time.Time
	seen count.Seen
}

// news gives the backlog in the first output, and in a later one the events that the one before did not have.
func (f *commandFollower) news(ctx context.Context, out *output) ([]logs.Event, error) {
	latest, err := out.Search(ctx, logs.Search{Query: logs.Query{Range: logs.Range{From: f.from, To: out.finished}}, Limit: 1})
	if err != nil {
		return nil, err
	}
	from := f.from
	if len(latest.Events) > 0 && latest.Events[0].Time.Sub(from) > commandLateness {
		f.from = latest.Events[0].Time.Add(-commandLateness)
	}
	if f.seen != nil {
		return f.unseen(ctx, out, from)
	}
	if at := slices.IndexFunc(latest.Warnings, func(w fault.Warning) bool { return w.Code == "no_time" }); at >= 0 {
		logs.ReportWarning(ctx, latest.Warnings[at])
	}
	if _, err := f.unseen(ctx, out, f.from); err != nil {
		return nil, err
	}
	events, _, err := f.newest(ctx, out, from, f.backlog)
	return events, err
}

// newest gives the last events since a time, oldest first, and counts all.
func (f *commandFollower) newest(ctx context.Context, out *output, from time.Time, limit int) ([]logs.Event, int64, error) {
	page, err := out.Search(ctx, logs.Search{Query: f.query.During(logs.Range{From: from}), Limit: limit, WithFields: true})
	if err != nil {
		return nil, 0, err
	}
	slices.Reverse(page.Events)
	return page.Events, page.Total, nil
}

func (f *commandFollower) unseen(ctx context.Context, out *output, from time.Time) ([]logs.Event, error) {
	events, total, err := f.newest(ctx, out, from, maxPolled)
	before := f.seen
	f.seen = count.SeenOf(events)
	events = before.Without(events)
	if before != nil && len(events) == maxPolled && total > maxPolled {
		logs.ReportWarning(ctx, fault.Warn(followGap, "The command printed more than %d new events at once, and only the last are followed.", maxPolled))
	}
	return events, err
}
