package count

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// hit is an event that a search found, with its number when the search is for the largest.
type hit struct {
	Ref
	number float64
}

const cursorFormat = "f%d_%d_%d_%x"

// Search lists events by time, then as they stand in the input. Events without a time are the oldest.
func (e Engine) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	order := func(a, b hit) int {
		switch {
		case a.number != b.number:
			return cmp.Compare(b.number, a.number)
		case search.OldestFirst:
			return byTime(a.Ref, b.Ref)
		}
		return byTime(b.Ref, a.Ref)
	}
	after, err := readCursor(search.Cursor)
	if err != nil {
		return nil, err
	}
	finders, err := scan(ctx, e.Stream, !search.OldestFirst, func() *finder {
		return &finder{Selection: Select(search.Query, e.Zone), search: search, numbers: valuesOf(search.LargestOf), order: order, after: after}
	})
	if err != nil {
		return nil, err
	}
	page := &logs.Page{}
	var hits []hit
	for _, f := range finders {
		hits, page.Total = append(hits, f.found...), page.Total+f.total
	}
	slices.SortFunc(hits, order)
	refs := make([]Ref, min(len(hits), search.Limit))
	for i := range refs {
		refs[i] = hits[i].Ref
	}
	if len(refs) > 0 && len(refs) < len(hits) {
		last := hits[len(refs)-1]
		page.NextCursor = fmt.Sprintf(cursorFormat, last.Time, last.Input, last.Offset, math.Float64bits(last.number))
	}
	page.Events, err = e.events(ctx, refs, pageBytes/max(1, len(refs)), search.WithFields)
	return page, err
}

func readCursor(cursor string) (*hit, error) {
	if cursor == "" {
		return nil, nil
	}
	var last hit
	var bits uint64
	if _, err := fmt.Sscanf(cursor, cursorFormat, &last.Time, &last.Input, &last.Offset, &bits); err != nil {
		return nil, fault.Invalid("the cursor is not one that this source gave").
			WithHint("Pass the nextCursor of the page before, or leave it out for the first page.")
	}
	last.number = math.Float64frombits(bits)
	return &last, nil
}

// finder keeps one event more than a page, to tell whether another follows.
type finder struct {
	Selection
	search  logs.Search
	numbers func(*parse.Record) [][]byte
	order   func(a, b hit) int
	after   *hit
	found   least[hit]
	total   int64
}

// Skips also passes over a block that cannot reach the page, if its summary gives its part of the total.
func (f *finder) Skips(b *Block) bool {
	if f.Selection.Skips(b) {
		return true
	}
	if len(f.found) <= f.search.Limit || f.search.LargestOf != "" {
		return false
	}
	if last := f.found[0].Time; f.search.OldestFirst && b.earliest() <= last || !f.search.OldestFirst && b.Last >= last {
		return false
	}
	if f.filter == nil && f.period.covers(b) {
		f.total += b.Count
		return true
	}
	if all, _ := f.filter.(logs.All); len(all) == 1 && f.period.covers(b) {
		if level, ok := all[0].(logs.MinLevel); ok {
			f.total += b.atLeast(level.Level)
			return true
		}
	}
	return f.search.SkipTotal
}

func (f *finder) Add(r *parse.Record, input int32) {
	if !f.Takes(r) {
		return
	}
	found := hit{Ref: RefOf(r, input)}
	if f.search.LargestOf != "" {
		found.number = math.Inf(-1)
		for _, value := range f.numbers(r) {
			if number, ok := Number(value); ok {
				found.number = max(found.number, number)
			}
		}
		if math.IsInf(found.number, -1) {
			return
		}
	}
	if f.total++; f.after == nil || f.order(found, *f.after) > 0 {
		f.found.offer(found, f.search.Limit+1, f.order)
	}
}

// Any reports whether some event passes a filter, and stops at the first.
func (e Engine) Any(ctx context.Context, filter logs.Filter) bool {
	found := errors.New("found")
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	_, err := scan(ctx, e.Stream, false, func() *detector {
		return &detector{Select(logs.Query{Filter: filter}, e.Zone), func() { stop(found) }}
	})
	return errors.Is(err, found)
}

type detector struct {
	Selection
	found func()
}

func (d *detector) Add(r *parse.Record, _ int32) {
	if d.Takes(r) {
		d.found()
	}
}

// Spans lists the spans of some traces by their start.
func (e Engine) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	wanted := map[uint64]bool{}
	for _, id := range search.TraceIDs {
		wanted[TraceHash(strings.ToLower(id))] = true
	}
	finders, err := scan(ctx, e.Stream, false, func() *spanFinder {
		return &spanFinder{period: periodOf(search.Range), wanted: wanted, limit: search.Limit}
	})
	if err != nil {
		return nil, err
	}
	page := &logs.SpanPage{}
	for _, f := range finders {
		page.Spans, page.Total = append(page.Spans, f.found...), page.Total+f.total
	}
	slices.SortFunc(page.Spans, byStart)
	page.Spans = page.Spans[:min(len(page.Spans), search.Limit)]
	return page, nil
}

func byStart(a, b logs.Span) int { return CompareSpans(&a, &b) }

type spanFinder struct {
	period period
	wanted map[uint64]bool
	limit  int
	found  least[logs.Span]
	total  int64
}

func (f *spanFinder) Wants() (events, spans bool) { return false, true }
func (f *spanFinder) Skips(*Block) bool           { return true }
func (f *spanFinder) Add(*parse.Record, int32)    {}

func (f *spanFinder) SkipsSpans(b *Block) bool {
	for hash := range f.wanted {
		if b.mayHoldTrace(hash) {
			return !f.period.touches(b)
		}
	}
	return true
}

func (f *spanFinder) WantsSpan(traceID []byte, start int64) bool {
	return f.period.contains(start) && f.wanted[TraceHash(traceID)]
}

func (f *spanFinder) AddSpan(span *logs.Span) {
	if f.WantsSpan([]byte(span.TraceID), span.Start) {
		f.total++
		f.found.offer(*span, f.limit, byStart)
	}
}
