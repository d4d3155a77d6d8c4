// Package mapping learns how the indices behind a name are mapped. Indices whose
// mappings agree on what a call needs share a Layout. Each Layout gets requests of
// its own, since one clause or aggregation over differing types fails or silently
// counts a part.
package mapping

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/redact"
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
	// Spans is set when the indices hold spans, and no log events.
	Spans *spans.Layout
	// Causes hold an error or a stack trace beside the message.
	Causes []Field
	// Levels may state a level, and SpareMessages stand in for a missing message. The best come first.
	Levels, SpareMessages []Field
	// Searchable lists every field behind Index that a query can look at.
	Searchable func() []Field
	// Zone is that of a time that names none.
	Zone *time.Location
	// Formats reads the lines inside its documents; nil means the built-in ones.
	Formats *parse.Formats
	// Source says where documents keep their values. It only rises, as they show that a cheaper way misses some.
	Source atomic.Int32
	// Window is the most hits that a reply may have, once the server has refused more; until then 0.
	Window atomic.Int64

	fields map[string]Field
	// target is Index without the clusters that hold only other layouts, which might fail on this one's queries.
	target string
	// shared is set when Index has other layouts too, and several when it has more than one index.
	shared, several bool
}

// Role gives the field that plays one of logs.Roles.
func (l *Layout) Role(role logs.Role) Field { return l.fields[l.Roles[role].Name] }

// Message gives the field of the message.
func (l *Layout) Message() Field { return l.Role(logs.RoleMessage) }

// Field looks up one of logs.Roles, or a name that was given when the layout was resolved.
func (l *Layout) Field(name string) Field {
	if slices.Contains(logs.Roles, logs.Role(name)) {
		return l.Role(logs.Role(name))
	}
	return l.fields[name]
}

// OptionalRoles names the best mapped field for each of logs.OptionalRoles that has one.
// That of the duration is named only if the server can compute with it.
func (l *Layout) OptionalRoles(profile logs.Profile) logs.Bindings {
	bindings, byPath := logs.Bindings{}, map[string]Field{}
	for _, field := range l.Searchable() {
		byPath[field.Path] = field
	}
	paths := slices.Sorted(maps.Keys(byPath))
	for _, role := range logs.OptionalRoles {
		found := parse.FieldsFor(role, paths)
		switch {
		case profile[role] != "":
			bindings[role] = logs.Binding{Name: profile[role], Origin: logs.FromProfile}
		case len(found) == 0 || l.Spans != nil || found[0] == l.Message().Path:
		case role == logs.RoleDuration && (!byPath[found[0]].Kind.Numeric() || !knowsUnit(found[0])):
		default:
			bindings[role] = logs.Binding{Name: found[0], Origin: logs.Detected}
		}
	}
	return bindings
}

func knowsUnit(path string) bool {
	_, known := parse.DurationUnit(path)
	return known
}

// PairNames gives the fields that name the values of a field, if it holds those of name/value pairs.
func (l *Layout) PairNames(path string) []Field {
	pairs, isPair := redact.PairOf(strings.TrimSuffix(path, ".keyword"))
	if !isPair {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(l.Searchable()), func(f Field) bool { return !redact.NamesPairs(f.Path, pairs) })
}

// Texts gives the fields that patterns are made from: the message, then the causes.
func (l *Layout) Texts() []Field { return append([]Field{l.Message()}, l.Causes...) }

// Hidden matches the events whose message may be in a spare field, where no clause looks for it.
func (l *Layout) Hidden() dsl.Object {
	return dsl.Without(dsl.Any(dsl.Map(l.SpareMessages, Field.Exists)...), l.Message().Exists())
}

// Wrapped matches the events whose message field may hold an application's whole
// line, be it JSON or text with a header. As in a file, those are the events of
// a shipper's carrier field, and those that state no level.
func (l *Layout) Wrapped() dsl.Object {
	switch {
	case l.Message().Kind == Absent, l.OmitsInfo():
		return dsl.Nothing()
	case parse.Carries(l.Message().Path):
		return dsl.Everything()
	}
	return dsl.Not(l.Role(logs.RoleLevel).Exists())
}

// Elsewhere matches the events that may have a value for a field which the server
// does not find under that name: inside their line, or in another field of the same role.
func (l *Layout) Elsewhere(field Field) dsl.Object {
	switch {
	case field.Role != "":
		return dsl.Not(field.Exists())
	case field.Path == "_index", field.Path == l.Clock.Path(), field.Kind != Absent && field == l.Role(logs.RoleService):
		return dsl.Nothing()
	case field == l.Message():
		return l.Hidden()
	}
	return dsl.Without(l.Wrapped(), field.Exists())
}

// OmitsInfo reports Serilog's compact format, which writes no level for its default one.
func (l *Layout) OmitsInfo() bool { return l.Roles[logs.RoleLevel].Name == "@l" }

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
	if dsl.IsNothing(query) {
		return 0, nil
	}
	answer, err := l.Search(ctx, call, dsl.Filtered(query), dsl.With(dsl.Object{"size": 0, "track_total_hits": true}, aggs), reply)
	if err != nil {
		return 0, err
	}
	return answer.Hits.Total.Value, nil
}

// Search sends a request that is held to the layout's indices.
func (l *Layout) Search(ctx context.Context, call *rest.Call, query, body dsl.Object, aggs any) (*rest.Reply, error) {
	search := rest.Search{Index: cmp.Or(l.target, l.Index), Prune: l.several, Body: body}
	body["query"] = query
	if l.shared {
		search.Only = l.Indices
		body["query"] = dsl.Object{"bool": dsl.Object{"filter": l.Own(), "must": query}}
	}
	return call.Search(ctx, search, aggs)
}

// Details is what only the mapping tells of the fields that patterns are made from.
type Details struct {
	// Phrases is set when the server can check the order of words at little cost.
	// Elasticsearch's _field_caps calls match_only_text plain text.
	Phrases bool
	// Overlooks is set when a cause that has no words may be unindexed, or past an ignore_above.
	Overlooks bool
}

// Details asks for the mapping only where it can make a difference.
func (l *Layout) Details(ctx context.Context, call *rest.Call) (details Details, err error) {
	var asked []string
	if details.Phrases = l.Message().Phrases && !call.Refusals.Phrases; details.Phrases {
		asked = append(asked, l.Message().Words)
	}
	for _, cause := range l.Causes {
		if cause.Words == "" {
			asked, details.Overlooks = append(asked, cause.Path), details.Overlooks || !cause.Searchable()
		}
	}
	if len(asked) == 0 {
		return details, nil
	}
	mappings, err := call.FieldMappings(ctx, l.Index, strings.Join(asked, ","), "type", "ignore_above")
	mappings = slices.DeleteFunc(mappings, func(m rest.FieldMapping) bool { return !slices.Contains(l.Indices, m.Index) })
	for _, path := range asked {
		own := slices.DeleteFunc(slices.Clone(mappings), func(m rest.FieldMapping) bool { return m.Field != path })
		if path == l.Message().Words {
			details.Phrases = !slices.ContainsFunc(own, func(m rest.FieldMapping) bool { return KindOf(m.Type) == Text && m.Type != "text" })
		} else if len(own) == 0 || slices.ContainsFunc(own, func(m rest.FieldMapping) bool { return m.IgnoreAbove > 0 && m.IgnoreAbove < math.MaxInt16 }) {
			details.Overlooks = true
		}
	}
	return details, err
}
