package multi

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

const (
	// overlap events before the backlog's end are asked for again, so that none is lost while a member starts to follow.
	overlap = 200
	// backlogWait bounds the search for a member's backlog, which on a pipe would wait for its end.
	backlogWait = 3 * time.Second
)

// Follow emits one backlog for all members, and then follows each. One that fails is reported and the others go on.
func (p *Provider) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	newest, before := p.backlog(ctx, query, backlog)
	if len(newest) > 0 {
		if err := emit(newest); err != nil {
			return err
		}
	}
	for _, m := range p.members {
		if m.Err != nil {
			logs.ReportWarning(ctx, leftOut(m, m.Err))
		}
	}
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	started := time.Now()
	var emitting sync.Mutex
	_, _, err := ask(ctx, p, query, func(i int, query logs.Query) (struct{}, error) {
		m, known, again := p.members[i], before[i], overlap
		if known == nil {
			again = backlog
		}
		named := logs.WithWarnings(ctx, func(w fault.Warning) {
			w.Message = m.Name + ": " + w.Message
			logs.ReportWarning(ctx, w)
		})
		err := m.Provider.Follow(named, query, again, func(events []logs.Event) error {
			if events = known.Without(events); time.Since(started) > time.Minute { // the overlap is long past
				known = nil
			}
			nameSource(events, m.Name)
			emitting.Lock()
			defer emitting.Unlock()
			if len(events) > 0 && ctx.Err() == nil {
				if err := emit(events); err != nil {
					stop(err)
				}
			}
			return ctx.Err()
		})
		if err != nil && ctx.Err() == nil && !selectedNothing(m, query.Index, err) {
			logs.ReportWarning(ctx, leftOut(m, err))
		}
		return struct{}{}, err
	})
	return cmp.Or(context.Cause(ctx), err)
}

// backlog gives the newest events of all members, oldest first, and by member those
// that were there already. A member that did not answer has nil, and fails again in Follow if it must.
func (p *Provider) backlog(ctx context.Context, query logs.Query, backlog int) ([]logs.Event, []count.Seen) {
	answers, _, _ := ask(ctx, p, query, func(i int, query logs.Query) (*logs.Page, error) {
		ctx, cancel := context.WithTimeout(ctx, backlogWait)
		defer cancel()
		provider := p.members[i].Provider
		if provider.Traits().NeedsRange {
			query.Range.To = time.Now().Add(time.Hour)
		}
		return provider.Search(ctx, logs.Search{Query: query, Limit: max(backlog, 2*overlap), WithFields: true, SkipTotal: true})
	})
	before := make([]count.Seen, len(p.members))
	for _, a := range answers {
		before[a.member] = count.SeenOf(a.value.Events)
	}
	newest, _ := interleave(answers, logs.Search{Limit: backlog, WithFields: true})
	slices.Reverse(newest)
	return newest, before
}
