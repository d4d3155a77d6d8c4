package opensearch

import (
	"context"
	"encoding/base64"
	"slices"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// cursor is a position in time order, or the number of the largest events that were listed.
type cursor struct {
	*read.Position
	Listed int `json:"n,omitempty"`
}

// Search lists events in time order, or those with the largest numbers first.
func (p *Provider) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	from, err := parseCursor(search.Cursor)
	if err != nil {
		return nil, err
	}
	return run(ctx, p, ask{Query: search.Query, fields: names(search.LargestOf)}, func(op *operation) (page *logs.Page, err error) {
		selections, err := op.selectAll(ctx, search.OldestFirst)
		if err != nil {
			return nil, err
		}
		if search.LargestOf != "" {
			page, err = largest(ctx, selections, search, from.Listed)
		} else {
			page, err = inOrder(ctx, selections, search, from.Position)
		}
		if err != nil {
			return nil, err
		}
		page.Coverage, err = op.coverage(ctx, len(page.Events) == 0 && !search.SkipTotal)
		return page, err
	})
}

// Sample draws evenly from what the server can count by itself, and from the events that had to be read.
func (p *Provider) Sample(ctx context.Context, query logs.Query, size int) (*logs.Page, error) {
	// The survey of levels also shows how large the documents are.
	return run(ctx, p, ask{Query: query, need: census.Levels}, func(op *operation) (*logs.Page, error) {
		selections, err := op.selectAll(ctx, false)
		if err != nil {
			return nil, err
		}
		parts := make([]logs.Drawn[*read.Doc], 2*len(selections))
		err = each(ctx, selections, func(ctx context.Context, at int, s *census.Selection) error {
			batch, err := s.DrawSome(ctx, s.Counted, size, 0)
			if err == nil {
				parts[2*at] = logs.Drawn[*read.Doc]{Items: batch.Docs, Total: batch.Total}
				parts[2*at+1] = logs.Drawn[*read.Doc]{Items: census.Shuffle(s.Docs), Total: int64(len(s.Docs))}
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		drawn := logs.MergeDrawn(parts, size)
		coverage, err := op.coverage(ctx, drawn.Total == 0)
		return &logs.Page{Coverage: coverage, Total: drawn.Total, Events: read.Events(census.Shuffle(drawn.Items), true)}, err
	})
}

// names leaves out those that are not given.
func names(given ...string) []string {
	return slices.DeleteFunc(given, func(name string) bool { return name == "" })
}

func inOrder(ctx context.Context, selections []*census.Selection, search logs.Search, from *read.Position) (*logs.Page, error) {
	// One more shows whether another page follows.
	docs, total, err := nextDocs(ctx, selections, read.Request{Size: search.Limit + 1, Total: !search.SkipTotal}, from, search.OldestFirst)
	page := &logs.Page{Total: total}
	if len(docs) > search.Limit {
		if docs = docs[:search.Limit]; len(docs) > 0 {
			page.NextCursor = cursor{Position: from.After(docs)}.String()
		}
	}
	page.Events = read.Events(docs, search.WithFields)
	return page, err
}

// nextDocs merges the next documents of every selection.
func nextDocs(ctx context.Context, selections []*census.Selection, request read.Request, from *read.Position, oldestFirst bool) (docs []*read.Doc, total int64, err error) {
	batches := make([]*read.Batch, len(selections))
	err = each(ctx, selections, func(ctx context.Context, at int, s *census.Selection) (err error) {
		request := request
		request.Query = s.Counted
		batches[at], err = s.Page(ctx, request, from, oldestFirst)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	for at, s := range selections {
		atHand := slices.DeleteFunc(slices.Clone(s.Docs), func(doc *read.Doc) bool { return from.Passed(doc, oldestFirst) })
		slices.SortFunc(atHand, read.ByRef)
		docs, total = slices.Concat(docs, batches[at].Docs, atHand), total+batches[at].Total+int64(len(s.Docs))
	}
	// Events at one position keep the server's order, which is the same for any page size.
	slices.SortStableFunc(docs, func(a, b *read.Doc) int {
		if oldestFirst {
			return read.Compare(a, b)
		}
		return read.Compare(b, a)
	})
	return docs[:min(len(docs), request.Size)], total, nil
}

// largest has the server pick its best, and ranks them here with the events whose number it does not see.
func largest(ctx context.Context, selections []*census.Selection, search logs.Search, listed int) (*logs.Page, error) {
	wanted := min(listed+search.Limit, dsl.MaxHits)
	found, beyond := make([][]*read.Doc, len(selections)), make([]int64, len(selections))
	err := each(ctx, selections, func(ctx context.Context, at int, s *census.Selection) error {
		field := s.Layout.Field(search.LargestOf)
		unseen, err := readUnseen(ctx, s, unseenBy(s, field, field.Kind.Numeric()), search.LargestOf)
		if err != nil {
			return err
		}
		if found[at] = slices.Concat(s.Docs, unseen.docs); field.Group == "" || !field.Kind.Numeric() {
			return nil
		}
		batch, err := s.Largest(ctx, read.Request{Query: dsl.All(s.Counted, field.Exists()), Size: wanted, Total: true}, field)
		if err == nil {
			found[at], beyond[at] = append(found[at], batch.Docs...), batch.Total-int64(len(batch.Docs))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	stream := &read.Stream{Docs: slices.Concat(found...)}
	read.SortAsWritten(stream.Docs)
	page, err := count.Engine{Stream: stream, Budget: count.DefaultBudget}.Search(ctx, logs.Search{Limit: wanted, LargestOf: search.LargestOf, WithFields: search.WithFields})
	if err != nil {
		return nil, err
	}
	for _, more := range beyond {
		page.Total += more
	}
	if page.Events, page.NextCursor = page.Events[min(listed, len(page.Events)):], ""; page.Total > int64(wanted) && wanted < dsl.MaxHits {
		page.NextCursor = cursor{Listed: wanted}.String()
	}
	return page, nil
}

func (c cursor) String() string {
	text, _ := json.Marshal(c) // numbers and strings cannot fail
	return base64.RawURLEncoding.EncodeToString(text)
}

func parseCursor(given string) (c cursor, err error) {
	if given == "" {
		return c, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(given)
	if len(given) > maxCursor || err != nil || json.Unmarshal(text, &c) != nil || c.Listed < 0 || c.Listed == 0 && (c.Position == nil || len(c.Seen) == 0) {
		return c, fault.New(fault.InvalidParameter, "the cursor is not one that a search of a cluster gave").
			WithHint("Pass nextCursor unchanged, with the same scope, or leave it out to start again.")
	}
	return c, nil
}
