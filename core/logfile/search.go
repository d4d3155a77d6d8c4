package logfile

import (
	"context"
	"fmt"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
)

// Search lists events by time, then as they stand in the input. Events without
// a time are the oldest.
func (p *Provider) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	s, err := p.look(ctx)
	if err != nil {
		return nil, err
	}
	return s.search(ctx, search)
}

const cursorFormat = "f%d_%d_%d"

func (s *snapshot) search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	order := byTime
	if !search.OldestFirst {
		order = func(a, b ref) int { return byTime(b, a) }
	}
	var after *ref
	if search.Cursor != "" {
		after = &ref{}
		if _, err := fmt.Sscanf(search.Cursor, cursorFormat, &after.time, &after.file, &after.offset); err != nil {
			return nil, fault.New(fault.InvalidParameter, "the cursor is not one that these files gave").
				WithHint("Pass the nextCursor of the page before, or leave it out for the first page.")
		}
	}
	finders, err := scan(ctx, s, !search.OldestFirst, func() *finder {
		return &finder{selection: s.selectionOf(search.Query), search: search, order: order, after: after}
	})
	if err != nil {
		return nil, err
	}
	page := &logs.Page{Coverage: s.coverage(search.Query)}
	var refs []ref
	for _, f := range finders {
		refs, page.Total = append(refs, f.found...), page.Total+f.total
	}
	if slices.SortFunc(refs, order); len(refs) > search.Limit {
		if refs = refs[:search.Limit]; len(refs) > 0 {
			last := refs[len(refs)-1]
			page.NextCursor = fmt.Sprintf(cursorFormat, last.time, last.file, last.offset)
		}
	}
	page.Events, err = s.events(ctx, parse.NewParser(s.options.Profile), refs, pageBytes/max(1, len(refs)), search.WithFields)
	return page, err
}

// finder keeps one event more than a page, to tell whether another follows.
type finder struct {
	selection
	search logs.Search
	order  func(a, b ref) int
	after  *ref
	found  least[ref]
	total  int64
}

func (f *finder) skips(c *chunk) bool {
	if f.selection.skips(c) {
		return true
	}
	if len(f.found) <= f.search.Limit {
		return false
	}
	if last := f.found[0].time; f.search.OldestFirst && c.earliest() <= last || !f.search.OldestFirst && c.last >= last {
		return false
	}
	if f.filter == nil && f.period.covers(c) {
		f.total += c.events
		return true
	}
	if all, _ := f.filter.(logs.All); len(all) == 1 && f.period.covers(c) {
		if level, ok := all[0].(logs.MinLevel); ok {
			f.total += c.atLeast(level.Level)
			return true
		}
	}
	return f.search.SkipTotal
}

func (f *finder) add(r *parse.Record, file int32) {
	if !f.takes(r) {
		return
	}
	f.total++
	if at := refOf(r, file); f.after == nil || f.order(at, *f.after) > 0 {
		f.found.offer(at, f.search.Limit+1, f.order)
	}
}
