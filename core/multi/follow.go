package multi

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Follow follows every member. One that fails is reported and the others go on.
func (p *Provider) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	f := &follower{emit: emit, stop: stop}
	backlogs, exact := p.shareBacklog(ctx, query, backlog)
	if exact {
		f.awaited = len(backlogs)
	}
	for _, m := range p.members {
		if m.Err != nil {
			logs.ReportWarning(ctx, leftOut(m, m.Err))
		}
	}
	_, _, err := ask(ctx, p, query, func(i int, query logs.Query) (struct{}, error) {
		m := p.members[i]
		named := logs.WithWarnings(ctx, func(w fault.Warning) {
			w.Message = m.Name + ": " + w.Message
			logs.ReportWarning(ctx, w)
		})
		awaited := exact && backlogs[m.Name] > 0
		err := m.Provider.Follow(named, query, backlogs[m.Name], func(events []logs.Event) error {
			nameSource(events, m.Name)
			first := awaited
			awaited = false
			return f.take(events, first)
		})
		if err != nil && ctx.Err() == nil && (query.Index == "" || m.needsIndex() || !fault.Is(err, fault.IndexNotFound)) {
			logs.ReportWarning(ctx, leftOut(m, err))
		}
		return struct{}{}, cmp.Or(err, f.take(nil, awaited)) // the others must not wait for it
	})
	return cmp.Or(context.Cause(ctx), err)
}

// shareBacklog counts how many of the newest events each member has. If that cannot be
// found out, each gives a whole backlog.
func (p *Provider) shareBacklog(ctx context.Context, query logs.Query, backlog int) (shares map[string]int, exact bool) {
	shares = map[string]int{}
	if backlog == 0 {
		return shares, true
	}
	// Searching a pipe would wait for its end.
	ctx, cancel := context.WithTimeout(ctx, backlogWait)
	defer cancel()
	if !query.Range.From.IsZero() {
		query.Range.To = time.Now().Add(time.Hour)
	}
	page, err := p.Search(ctx, logs.Search{Query: query, Limit: backlog, SkipTotal: true})
	if err != nil {
		for _, m := range p.members {
			shares[m.Name] = backlog
		}
		return shares, false
	}
	for _, event := range page.Events {
		shares[event.Source]++
	}
	return shares, true
}

const backlogWait = 3 * time.Second

// follower lets one member emit at a time, and holds the first batches back until the whole backlog can go out in order.
type follower struct {
	emit func([]logs.Event) error
	stop context.CancelCauseFunc

	mu      sync.Mutex
	awaited int
	held    []logs.Event
	err     error
}

// take is given the events of a member; first is set if they are a backlog that is awaited.
func (f *follower) take(events []logs.Event, first bool) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if first {
		f.awaited--
	}
	if f.held = append(f.held, events...); f.err != nil || f.awaited > 0 || len(f.held) == 0 {
		return f.err
	}
	batch := f.held
	if f.held = nil; first {
		slices.SortStableFunc(batch, func(a, b logs.Event) int { return a.Time.Compare(b.Time) })
	}
	if f.err = f.emit(batch); f.err != nil {
		f.stop(f.err)
	}
	return f.err
}
