package opensearch

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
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

// candidates is the documents of one layout that may pass the filter. Nothing is surveyed
// for it, so that a spelling of a level that was never seen before is read and decided too.
type candidates struct {
	read.Reader
	*filter.Compiled
}

// watch runs work on the candidates of every layout.
func (f *follower) watch(ctx context.Context, work func(context.Context, candidates) ([]*read.Doc, error)) ([]*read.Doc, error) {
	watched := f.watched()
	// Without an end, what was learnt of the mappings serves the next polls too.
	return run(ctx, f.provider, ask{Query: watched.During(logs.Range{From: watched.Range.From}), noScopes: true}, func(op *operation) ([]*read.Doc, error) {
		found := make([][]*read.Doc, len(op.layouts))
		err := each(ctx, op.layouts, func(ctx context.Context, at int, l *mapping.Layout) error {
			if l.Spans != nil {
				return nil
			}
			compiled, err := filter.Compiler{Layout: l, Refusals: op.call.Refusals, SecretCopies: op.call.SecretCopies}.Compile(f.query.Filter)
			if err == nil {
				found[at], err = work(ctx, candidates{read.Reader{Call: op.call, Layout: l, Periods: []logs.Range{watched.Range}}, compiled})
			}
			return err
		})
		docs := slices.Concat(found...)
		slices.SortStableFunc(docs, read.Compare)
		return docs, err
	})
}

// start emits the backlog, and notes the recent documents, so that they are not taken for late ones.
func (f *follower) start(ctx context.Context, backlog int) error {
	known, err := f.watch(ctx, func(ctx context.Context, c candidates) ([]*read.Doc, error) {
		return c.Walk(ctx, read.Request{Query: c.Possible, Size: maxPrimed, Bare: true}, maxPrimed, false)
	})
	if err != nil {
		return err
	}
	shown, err := run(ctx, f.provider, ask{Query: f.watched()}, func(op *operation) ([]*read.Doc, error) {
		selections, err := op.selectAll(ctx, false)
		if err != nil {
			return nil, err
		}
		docs, _, err := nextDocs(ctx, selections, read.Request{Size: backlog}, nil, false)
		return docs, err
	})
	if err != nil {
		return err
	}
	if len(known) >= maxPrimed {
		f.floor = time.Unix(0, known[len(known)-maxPrimed].At+1)
	}
	f.note(slices.Concat(known, shown))
	slices.Reverse(shown)
	return f.deliver(shown)
}

func (f *follower) note(docs []*read.Doc) {
	for _, doc := range docs {
		f.seen[doc.Ref] = doc.At
	}
	f.forget()
}

func (f *follower) deliver(docs []*read.Doc) error {
	for batch := range slices.Chunk(docs, followPage) {
		if err := f.emit(read.Events(batch, true)); err != nil {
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
func (f *follower) poll(ctx context.Context) ([]*read.Doc, error) {
	var mu sync.Mutex
	var fetched []*read.Doc
	events, err := f.watch(ctx, func(ctx context.Context, c candidates) ([]*read.Doc, error) {
		changed, err := f.changed(ctx, c)
		if err != nil || len(changed) == 0 {
			return nil, err
		}
		docs, err := f.unseen(ctx, c, changed)
		mu.Lock()
		fetched = append(fetched, docs...)
		mu.Unlock()
		return read.Keep(read.Join(docs), c.Undecided, c.Layout.Zone), err
	})
	if err == nil {
		f.note(fetched)
	}
	return events, err
}

// changed lists the stretches of time that hold more documents than were seen.
func (f *follower) changed(ctx context.Context, c candidates) ([]logs.Range, error) {
	watched := c.Periods[0]
	if watched.From.IsZero() {
		watched.From = time.Unix(0, 0)
	}
	step := logs.StepFor(watched)
	var reply struct {
		Times mapping.Histogram `json:"times"`
	}
	if _, err := c.Aggregate(ctx, c.Possible, dsl.Object{"times": c.Layout.Clock.Histogram(step)}, &reply); err != nil {
		return nil, err
	}
	surplus := map[int64]int64{}
	for _, bucket := range reply.Times.Buckets {
		surplus[c.Layout.Clock.Bucket(bucket.Key, step)] += bucket.Count
	}
	for ref, at := range f.seen {
		if _, own := slices.BinarySearch(c.Layout.Indices, ref.Index); own || dsl.IsEverything(c.Layout.Own()) {
			surplus[at-at%int64(step)]--
		}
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
func (f *follower) unseen(ctx context.Context, c candidates, changed []logs.Range) ([]*read.Doc, error) {
	request := read.Request{Query: dsl.All(c.Possible, c.Layout.Clock.DuringAny(changed)), Size: maxPrimed, Bare: true}
	var refs []dsl.Ref
	for from := (*read.Position)(nil); len(refs) < maxPrimed; {
		batch, err := c.Page(ctx, request, from, true)
		if err != nil {
			return nil, err
		}
		for _, doc := range batch.Docs {
			if _, seen := f.seen[doc.Ref]; !seen {
				refs = append(refs, doc.Ref)
			}
		}
		if len(batch.Docs) < request.Size {
			break
		}
		from = from.After(batch.Docs)
	}
	return c.Walk(ctx, read.Request{Query: dsl.Documents(refs), Size: min(len(refs)+1, followPage)}, len(refs), true)
}
