package opensearch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// follower finds new events by comparing the server's counts over time with its
// own, and reads only the buckets that differ. So an event that becomes
// searchable late is found, and a quiet index costs one small request.
type follower struct {
	provider *Provider
	query    logs.Query
	emit     func([]logs.Event) error
	// seen holds the time of every event from floor on that was emitted or was there at the start.
	seen  map[dsl.Ref]int64
	floor time.Time
}

// Follow emits the newest backlog events, and then each later one once.
func (p *Provider) Follow(ctx context.Context, query logs.Query, backlog int, emit func([]logs.Event) error) error {
	f := &follower{provider: p, query: query, emit: emit, seen: map[dsl.Ref]int64{}, floor: query.Range.From}
	if err := f.start(ctx, backlog); err != nil {
		return err
	}
	for failed := 0; ; {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(p.pollEvery << failed):
		}
		docs, err := f.poll(ctx)
		if err != nil {
			if failed++; failed == maxFailedPolls || !passing(err) {
				return err
			}
			continue
		}
		failed = 0
		if err := f.deliver(docs); err != nil {
			return err
		}
	}
}

func passing(err error) bool {
	return slices.Contains([]fault.Code{fault.RateLimited, fault.RequestTimeout, fault.ConnectionFailed, fault.HTTPError}, fault.From(err).Code)
}

// watched ends a little ahead of our clock. An event from further in the future waits for its time.
func (f *follower) watched() logs.Query {
	return f.query.During(logs.Range{From: f.floor, To: time.Now().Add(lateness)})
}

// start emits the backlog, and notes the recent events before it, so that they are not taken for late ones.
func (f *follower) start(ctx context.Context, backlog int) error {
	var shown, known []layout.Doc
	_, err := run(ctx, f.provider, ask{Query: f.watched()}, func(op *operation) (_ struct{}, err error) {
		if known, _, err = op.page(ctx, layout.Read{Size: max(maxPrimed, backlog), Detail: layout.Placing}, nil, false); err != nil {
			return
		}
		shown, _, err = op.page(ctx, layout.Read{Size: backlog, Detail: layout.Everything}, nil, false)
		return
	})
	if err != nil {
		return err
	}
	if len(known) >= maxPrimed {
		f.floor = time.Unix(0, known[len(known)-1].At+1)
	}
	for i := range known {
		f.seen[known[i].Ref()] = known[i].At
	}
	slices.Reverse(shown)
	return f.deliver(shown)
}

func (f *follower) deliver(docs []layout.Doc) error {
	for i := range docs {
		f.seen[docs[i].Ref()] = docs[i].At
	}
	f.forget()
	for batch := range slices.Chunk(docs, followPage) {
		if err := f.emit(eventsOf(batch)); err != nil {
			return err
		}
	}
	return nil
}

// forget raises the floor, and drops what lies below it.
func (f *follower) forget() {
	if len(f.seen) == 0 {
		return
	}
	times := slices.Sorted(maps.Values(f.seen))
	floor := min(times[len(times)-1], time.Now().UnixNano()) - int64(lateness)
	if len(times) > maxRemembered {
		floor = max(floor, times[len(times)-maxRemembered])
	}
	if f.floor.IsZero() || floor > f.floor.UnixNano() {
		f.floor = time.Unix(0, floor)
	}
	maps.DeleteFunc(f.seen, func(_ dsl.Ref, at int64) bool { return at < f.floor.UnixNano() })
}

// poll gives the events that are new, oldest first.
func (f *follower) poll(ctx context.Context) ([]layout.Doc, error) {
	query := f.watched()
	return run(ctx, f.provider, ask{Query: query}, func(op *operation) ([]layout.Doc, error) {
		changed, err := f.changed(ctx, op, query.Range)
		if err != nil || len(changed) == 0 {
			return nil, err
		}
		found := make([][]layout.Doc, len(op.scopes))
		err = op.each(ctx, func(ctx context.Context, at int, scope *compile.Scope) (err error) {
			found[at], err = f.unseen(ctx, op, scope, changed)
			return err
		})
		docs := slices.Concat(found...)
		slices.SortStableFunc(docs, layout.Compare)
		return docs, err
	})
}

// changed lists the stretches of time that hold more events than were seen.
func (f *follower) changed(ctx context.Context, op *operation, watched logs.Range) ([]logs.Range, error) {
	if watched.From.IsZero() {
		watched.From = time.Unix(0, 0)
	}
	step := logs.StepFor(watched)
	replies := make([]struct {
		Times layout.Histogram `json:"times"`
	}, len(op.scopes))
	if err := op.each(ctx, func(ctx context.Context, at int, scope *compile.Scope) error {
		_, err := scope.Layout.Aggregate(ctx, op.call, scope.Query(), dsl.Object{"times": scope.Layout.Clock.Histogram(step)}, &replies[at])
		return err
	}); err != nil {
		return nil, err
	}
	surplus := map[int64]int64{}
	for at, reply := range replies {
		for _, bucket := range reply.Times.Buckets {
			surplus[op.scopes[at].Layout.Clock.Bucket(bucket.Key, step)] += bucket.Count
		}
	}
	for _, at := range f.seen {
		surplus[at-at%int64(step)]--
	}
	var changed []logs.Range
	for _, start := range slices.Sorted(maps.Keys(surplus)) {
		from := time.Unix(0, start)
		switch last := len(changed) - 1; {
		case surplus[start] == 0:
		case last >= 0 && changed[last].To.Equal(from):
			changed[last].To = from.Add(step)
		default:
			changed = append(changed, logs.Range{From: from, To: from.Add(step)})
		}
	}
	return changed, nil
}

// unseen lists the stretches by id alone, and fetches only the new documents.
// It leaves what is past maxPrimed to the next poll.
func (f *follower) unseen(ctx context.Context, op *operation, scope *compile.Scope, changed []logs.Range) ([]layout.Doc, error) {
	l := scope.Layout
	read := layout.Read{Query: dsl.All(scope.Query(), l.Clock.DuringAny(changed)), Size: maxPrimed, Detail: layout.Placing}
	var refs []dsl.Ref
	for from := (*layout.Position)(nil); len(refs) < maxPrimed; {
		batch, err := l.Page(ctx, op.call, read, from, true)
		if err != nil {
			return nil, err
		}
		for i := range batch.Docs {
			if _, seen := f.seen[batch.Docs[i].Ref()]; !seen {
				refs = append(refs, batch.Docs[i].Ref())
			}
		}
		if len(batch.Docs) < read.Size {
			break
		}
		from = from.After(batch.Docs)
	}
	return l.Fetch(ctx, op.call, refs, logs.Range{From: f.floor})
}
