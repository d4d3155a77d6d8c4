package read

import (
	"context"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// A page aims at pageBytes, and holds at most maxPage documents.
const (
	pageBytes = 3 << 20
	maxPage   = 9_000
	// fewPages are read as one, since each request and the cutting into slices would run the query again.
	fewPages = 4
)

// PageSize is how many documents of about this size one request should ask for.
func PageSize(docBytes int) int { return min(max(pageBytes/max(docBytes, 1), 1), maxPage) }

// Position is a place in the order by time. Sorting on _id would load every id
// into the server's heap, so ties are broken by sequence number. That is unique
// only within a shard, so Seen lists the documents at this very place.
type Position struct {
	Time int64     `json:"t"`
	Seq  int64     `json:"s"`
	Seen []dsl.Ref `json:"d"`
}

// After gives the position behind docs, which follow p in order. p may be nil.
func (p *Position) After(docs []*Doc) *Position {
	last := docs[len(docs)-1]
	next := &Position{Time: last.SortedAt, Seq: last.Seq}
	if p != nil && p.Time == next.Time && p.Seq == next.Seq {
		next.Seen = slices.Clone(p.Seen)
	}
	for _, doc := range docs {
		if doc.SortedAt == next.Time && doc.Seq == next.Seq {
			next.Seen = append(next.Seen, doc.Ref)
		}
	}
	return next
}

// Passed reports whether a listing that has come to p has had the document. p may be nil.
func (p *Position) Passed(doc *Doc, oldestFirst bool) bool {
	if p == nil {
		return false
	}
	order := Compare(doc, &Doc{SortedAt: p.Time, Seq: p.Seq})
	return order == 0 && slices.Contains(p.Seen, doc.Ref) || order != 0 && order < 0 == oldestFirst
}

func (r Reader) byTime(direction string) []dsl.Object {
	if r.Call.Refusals.SeqNo {
		return []dsl.Object{r.Layout.Clock.Order(direction), {"_doc": direction}}
	}
	return []dsl.Object{r.Layout.Clock.Order(direction), {"_seq_no": direction}}
}

// Page reads in time order from a position, or from the start if that is nil.
func (r Reader) Page(ctx context.Context, request Request, from *Position, oldestFirst bool) (*Batch, error) {
	direction, back := "desc", int64(1)
	if oldestFirst {
		direction, back = "asc", -1
	}
	size, options := request.Size, dsl.Object{"sort": r.byTime(direction)}
	if from != nil {
		at, exact := r.Layout.Clock.SortValue(from.Time)
		seq := from.Seq + back
		if !exact { // the position comes from a finer clock, and lies behind all events of this tick
			seq = r.lastSeq()
		}
		options["search_after"] = []any{at, seq}
		request.Size = min(size+len(from.Seen), dsl.MaxHits)
	}
	batch, err := r.fetch(ctx, request, dsl.Filtered(r.During(request.Query)), options)
	if err != nil || from == nil {
		return batch, err
	}
	batch.Docs = slices.DeleteFunc(batch.Docs, func(doc *Doc) bool { return slices.Contains(from.Seen, doc.Ref) })
	batch.Docs = batch.Docs[:min(size, len(batch.Docs))]
	return batch, nil
}

// Largest reads the matches with the largest numbers in a field, the newest first among equals.
func (r Reader) Largest(ctx context.Context, request Request, field mapping.Field) (*Batch, error) {
	order := append([]dsl.Object{{field.Group: dsl.Object{"order": "desc", "unmapped_type": field.Type}}}, r.byTime("desc")...)
	return r.fetch(ctx, request, dsl.Filtered(r.During(request.Query)), dsl.Object{"sort": order})
}

// Walk reads up to limit matches in time order, in pages of request.Size.
func (r Reader) Walk(ctx context.Context, request Request, limit int, oldestFirst bool) (docs []*Doc, err error) {
	for from := (*Position)(nil); len(docs) < limit; {
		batch, err := r.Page(ctx, request, from, oldestFirst)
		if fault.Is(err, fault.ResponseTooLarge) && request.Size > maxPage/100 { // a stretch of very long messages
			request.Size /= 10
			continue
		}
		if err != nil {
			return nil, err
		}
		if docs = append(docs, batch.Docs...); len(batch.Docs) < request.Size {
			break
		}
		from = from.After(batch.Docs)
	}
	return docs[:min(len(docs), limit)], nil
}

// All reads every match of a query that has about total. It takes several slices of
// time at once, so that the server meets each event once and no search context stays open.
func (r Reader) All(ctx context.Context, query dsl.Object, total int64, docBytes int) ([]*Doc, error) {
	size := PageSize(docBytes)
	if atOnce := min(fewPages*size, maxPage); total < int64(atOnce) {
		size = atOnce
	}
	ranges, err := r.slices(ctx, query, total, size)
	if err != nil {
		return nil, err
	}
	read := make([][]*Doc, len(ranges))
	var done atomic.Int64
	running, ctx := tasks.WithContext(ctx)
	running.SetLimit(rest.MaxInFlight - 1) // leaves a slot to the call's other work
	for i, slice := range ranges {
		running.Go(func() (err error) {
			read[i], err = r.Walk(ctx, Request{Query: dsl.All(query, r.Layout.Clock.During(slice)), Size: size}, math.MaxInt, true)
			logs.Report(ctx, logs.Progress{Stage: "reading events", Done: done.Add(int64(len(read[i]))), Total: total})
			return err
		})
	}
	err = running.Wait()
	return slices.Concat(read...), err
}

// slices cuts time into ranges that each hold about a page.
func (r Reader) slices(ctx context.Context, query dsl.Object, total int64, size int) ([]logs.Range, error) {
	ranges := []logs.Range{{}}
	hull, bounded := Hull(r.Periods)
	if total < int64(size) || !bounded {
		return ranges, nil
	}
	step := max(logs.StepFor(hull)/5, time.Second)
	var reply struct {
		Times mapping.Histogram `json:"times"`
	}
	if _, err := r.Aggregate(ctx, query, dsl.Object{"times": r.Layout.Clock.Histogram(step)}, &reply); err != nil {
		return nil, err
	}
	filled := int64(0)
	for _, bucket := range reply.Times.Buckets {
		if filled > 0 && filled+bucket.Count >= int64(size) {
			cut := time.Unix(0, r.Layout.Clock.Bucket(bucket.Key, step))
			ranges[len(ranges)-1].To = cut
			ranges, filled = append(ranges, logs.Range{From: cut}), 0
		}
		filled += bucket.Count
	}
	return ranges, nil
}

// Hull gives the shortest range that holds the periods, if they all have both ends.
func Hull(periods []logs.Range) (hull logs.Range, bounded bool) {
	hull = periods[0]
	for _, period := range periods {
		if !period.Bounded() {
			return logs.Range{}, false
		}
		hull.From = slices.MinFunc([]time.Time{hull.From, period.From}, time.Time.Compare)
		hull.To = slices.MaxFunc([]time.Time{hull.To, period.To}, time.Time.Compare)
	}
	return hull, true
}

// lastSeq is past the sequence number of any document.
func (r Reader) lastSeq() int64 {
	if r.Call.Refusals.SeqNo {
		return math.MaxInt32
	}
	return 1 << 62
}
