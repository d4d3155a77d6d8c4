package multi

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// exhausted stands in a cursor for a member that has no more pages.
const exhausted = "."

// Search interleaves a page of each member. Its cursor holds one of each, so a member
// whose page is used only in part is asked again for just that part.
func (p *Provider) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	cursors, err := p.readCursor(search.Cursor)
	if err != nil {
		return nil, err
	}
	searches := make([]logs.Search, len(p.members))
	answers, failures, err := ask(ctx, p, search.Query, func(i int, query logs.Query) (*logs.Page, error) {
		own := search
		own.Query, own.Cursor, own.WithFields = query, cursors[i], search.WithFields || search.LargestOf != ""
		if cursors[i] == exhausted { // its total still counts
			own.Cursor, own.Limit = "", 1
		}
		searches[i] = own
		page, err := p.members[i].Provider.Search(ctx, own)
		if err == nil && cursors[i] == exhausted {
			page.Events, page.NextCursor = nil, ""
		}
		return page, err
	})
	if err != nil {
		return nil, err
	}
	merged := &logs.Page{Coverage: coverageOf(answers, failures, func(page *logs.Page) logs.Coverage { return page.Coverage })}
	_, used := interleave(answers, search)
	more := false
	for i, a := range answers {
		merged.Total += a.value.Total
		if own := searches[a.member]; 0 < used[i] && used[i] < len(a.value.Events) && !search.SkipTotal {
			own.Limit = used[i]
			if answers[i].value, err = p.members[a.member].Provider.Search(ctx, own); err != nil {
				return nil, cmp.Or(ctx.Err(), failureOf(p.members[a.member], err))
			}
		}
		page := answers[i].value
		if used[i] > 0 || len(page.Events) == 0 {
			cursors[a.member] = cmp.Or(page.NextCursor, exhausted)
		}
		page.Events, more = page.Events[:min(used[i], len(page.Events))], more || cursors[a.member] != exhausted
	}
	if merged.Events, _ = interleave(answers, search); more {
		text, _ := json.Marshal(cursors) // strings cannot fail
		merged.NextCursor = base64.RawURLEncoding.EncodeToString(text)
	}
	return merged, nil
}

func (p *Provider) readCursor(cursor string) ([]string, error) {
	cursors := make([]string, len(p.members))
	if cursor == "" {
		return cursors, nil
	}
	text, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || json.Unmarshal(text, &cursors) != nil || len(cursors) != len(p.members) {
		return nil, fault.Invalid("the cursor is not one that these sources gave").
			WithHint("Pass the nextCursor of the page before, or leave it out for the first page.")
	}
	return cursors, nil
}

// interleave fills one page from several, and counts the events that it took of each.
// Among equals it takes those of the earlier member.
func interleave(answers []answer[*logs.Page], search logs.Search) (events []logs.Event, used []int) {
	before := func(a, b *logs.Event) bool {
		if search.LargestOf != "" {
			return numberOf(a, search.LargestOf) > numberOf(b, search.LargestOf)
		}
		return search.OldestFirst && a.Time.Before(b.Time) || !search.OldestFirst && a.Time.After(b.Time)
	}
	events, used = []logs.Event{}, make([]int, len(answers))
	for len(events) < search.Limit {
		from := -1
		for i, a := range answers {
			if used[i] < len(a.value.Events) && (from < 0 || before(&a.value.Events[used[i]], &answers[from].value.Events[used[from]])) {
				from = i
			}
		}
		if from < 0 {
			break
		}
		event := answers[from].value.Events[used[from]]
		if event.Source = answers[from].name; !search.WithFields {
			event.Fields = nil
		}
		events, used[from] = append(events, event), used[from]+1
	}
	return events, used
}

// numberOf gives the largest number that an event has in a field or a role.
func numberOf(event *logs.Event, field string) float64 {
	value, isField := event.Fields[field]
	switch {
	case !isField && field == string(logs.RoleDuration) && event.DurationMs != nil:
		return *event.DurationMs
	case !isField && field == string(logs.RoleStatus):
		return float64(event.Status)
	}
	largest := math.Inf(-1)
	for text := range strings.SplitSeq(value.Text, ", ") {
		if number, ok := count.Number([]byte(text)); ok {
			largest = max(largest, number)
		}
	}
	return largest
}

// Spans implements logs.SpanReader.
func (p *Provider) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	answers, failures, err := ask(ctx, p, logs.Query{Index: search.Index}, func(i int, query logs.Query) (*logs.SpanPage, error) {
		reader, ok := p.members[i].Provider.(logs.SpanReader)
		if !ok {
			return &logs.SpanPage{}, nil
		}
		own := search
		own.Index = query.Index
		return reader.Spans(ctx, own)
	})
	if err != nil {
		return nil, err
	}
	merged := &logs.SpanPage{Coverage: coverageOf(answers, failures, func(page *logs.SpanPage) logs.Coverage { return page.Coverage })}
	for _, a := range answers {
		merged.Spans, merged.Total = append(merged.Spans, a.value.Spans...), merged.Total+a.value.Total
	}
	slices.SortStableFunc(merged.Spans, func(a, b logs.Span) int { return count.CompareSpans(&a, &b) })
	merged.Spans = merged.Spans[:min(len(merged.Spans), search.Limit)]
	return merged, nil
}
