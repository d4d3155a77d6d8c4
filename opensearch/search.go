package opensearch

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// Search lists events in time order.
func (p *Provider) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	from, err := parseCursor(search.Cursor)
	if err != nil {
		return nil, err
	}
	return run(ctx, p, ask{Query: search.Query}, func(op *operation) (*logs.Page, error) {
		read := layout.Read{Size: search.Limit, Detail: layout.Listing, Within: []logs.Range{search.Range}}
		if search.WithFields {
			read.Detail = layout.Everything
		}
		if !search.SkipTotal {
			read.Size++ // one more shows whether another page follows
			read.Options = dsl.Object{"track_total_hits": true}
		}
		docs, total, err := op.page(ctx, read, from, search.OldestFirst)
		if err != nil {
			return nil, err
		}
		page := &logs.Page{Total: total}
		if len(docs) > search.Limit {
			if docs = docs[:search.Limit]; len(docs) > 0 {
				page.NextCursor = formatCursor(from.After(docs))
			}
		}
		page.Coverage, page.Events = op.coverage(), eventsOf(docs)
		return page, nil
	})
}

// page merges the next documents of every scope.
func (o *operation) page(ctx context.Context, read layout.Read, from *layout.Position, oldestFirst bool) (docs []layout.Doc, total int64, err error) {
	batches := make([]*layout.Batch, len(o.scopes))
	err = o.each(ctx, func(ctx context.Context, at int, scope *compile.Scope) (err error) {
		read := read
		read.Query = scope.Query()
		batches[at], err = scope.Layout.Page(ctx, o.call, read, from, oldestFirst)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	for _, batch := range batches {
		docs, total = append(docs, batch.Docs...), total+batch.Total
	}
	// Events at one position keep the server's order, which is the same for any page size.
	slices.SortStableFunc(docs, func(a, b layout.Doc) int {
		if oldestFirst {
			return layout.Compare(a, b)
		}
		return layout.Compare(b, a)
	})
	return docs[:min(len(docs), read.Size)], total, nil
}

func eventsOf(docs []layout.Doc) []logs.Event {
	events := make([]logs.Event, len(docs))
	for i := range docs {
		events[i] = docs[i].Event
	}
	return events
}

func formatCursor(position *layout.Position) string {
	text, _ := json.Marshal(position) // numbers and strings cannot fail
	return base64.RawURLEncoding.EncodeToString(text)
}

func parseCursor(cursor string) (*layout.Position, error) {
	if cursor == "" {
		return nil, nil
	}
	var position layout.Position
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if len(cursor) > maxCursor || err != nil || json.Unmarshal(text, &position) != nil || len(position.Seen) == 0 {
		return nil, fault.New(fault.InvalidParameter, "the cursor is not one that a search of a cluster gave").
			WithHint("Pass nextCursor unchanged, with the same scope, or leave it out to start again.")
	}
	return &position, nil
}
