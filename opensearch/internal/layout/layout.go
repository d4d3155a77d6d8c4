// Package layout learns how the indices behind a name are mapped, and reads
// their documents. Indices whose mappings agree on what a call needs share a
// Layout; each Layout gets requests of its own, since one clause or aggregation
// over differing types fails or silently counts a part.
package layout

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Layout is a group of indices that are mapped alike.
type Layout struct {
	// Index is the name that the user gave, and Indices the group's share of it.
	Index   string
	Indices []string
	Roles   logs.Bindings
	Clock   Clock
	// Stacks are the fields that hold a stack trace apart from the message.
	Stacks []Field
	// Scale is set when the level field holds numbers.
	Scale parse.Scale
	// Zone is that of a time in a filter that names none.
	Zone *time.Location

	fields map[string]Field
	// spareMessages and spareLevels stand in, best first, in a document that lacks the role's own field.
	spareMessages, spareLevels []string
	// shared is set when Index has other indices too.
	shared bool
	// reading only rises, as documents show that a cheaper way misses values.
	reading atomic.Int32
}

// Role gives the field that plays a role.
func (l *Layout) Role(role logs.Role) Field { return l.fields[l.Roles[role].Name] }

// Field looks up a role, or a field that was named when the layout was resolved.
func (l *Layout) Field(name string) Field {
	if slices.Contains(logs.Roles, logs.Role(name)) {
		return l.Role(logs.Role(name))
	}
	return l.fields[name]
}

// Texts gives the message field and the stack fields.
func (l *Layout) Texts() []Field { return append([]Field{l.Role(logs.RoleMessage)}, l.Stacks...) }

// spares lists the fields that are read beside those of the roles.
func (l *Layout) spares() []string {
	paths := slices.Concat(l.spareMessages, l.spareLevels)
	if l.carries() {
		paths = append(paths, streamField)
	}
	return paths
}

// Hidden matches the events whose message may be in another field, where no clause looks for it.
func (l *Layout) Hidden() dsl.Object {
	var spares []dsl.Object
	for _, path := range l.spareMessages {
		spares = append(spares, dsl.Exists(path))
	}
	return dsl.Without(dsl.Any(spares...), l.Role(logs.RoleMessage).Exists())
}

// Own matches the layout's indices.
func (l *Layout) Own() dsl.Object {
	if !l.shared {
		return dsl.Everything()
	}
	return dsl.Terms("_index", l.Indices...)
}

// Name is how a message refers to the layout.
func (l *Layout) Name() string {
	if !l.shared {
		return l.Index
	}
	return rest.Names(l.Indices)
}

// Aggregate runs aggregations, if any, over a query and decodes them into reply.
// It gives the number of matches.
func (l *Layout) Aggregate(ctx context.Context, call *rest.Call, query, aggs dsl.Object, reply any) (int64, error) {
	volume, err := l.Measure(ctx, call, query, aggs, reply)
	return volume.Events, err
}

// Volume is a number of events, and that of the shards which hold them.
type Volume struct{ Events, Shards int64 }

// Measure is Aggregate for a caller that also wants to know the shards.
func (l *Layout) Measure(ctx context.Context, call *rest.Call, query, aggs dsl.Object, reply any) (Volume, error) {
	body := dsl.Object{"size": 0, "track_total_hits": true}
	if len(aggs) > 0 {
		body["aggs"] = aggs
	}
	answer, err := l.search(ctx, call, dsl.Filtered(query), body, reply)
	if err != nil {
		return Volume{}, err
	}
	return Volume{answer.Hits.Total.Value, int64(answer.Searched())}, nil
}

func (l *Layout) search(ctx context.Context, call *rest.Call, query, body dsl.Object, aggs any) (*rest.Reply, error) {
	search := rest.Search{Index: l.Index, Prune: len(l.Indices) > 1, Body: body}
	body["query"] = query
	if l.shared {
		search.Only = l.Indices
		body["query"] = dsl.Object{"bool": dsl.Object{"filter": l.Own(), "must": query}}
	}
	return call.Search(ctx, search, aggs)
}

// OmitsInfo reports Serilog's compact format, which writes no level for its default one.
func (l *Layout) OmitsInfo() bool { return l.Roles[logs.RoleLevel].Name == "@l" }

// Level reads a value of the level field.
func (l *Layout) Level(value string) logs.Level {
	if l.Scale != "" {
		return l.Scale.Parse(value)
	}
	return levelIn(l.Roles[logs.RoleLevel].Name, value)
}

func levelIn(field, value string) logs.Level {
	return parse.ScaleFor(field, numbers([]string{value})).Parse(value)
}
