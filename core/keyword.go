package core

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// withoutTwin reads host.keyword as host. Users of Dashboards are used to naming that twin of a
// text field, but files and other mappings have none, and a cluster picks it by itself where it
// is needed. A field that is really so named, such as search.keyword, stays.
func (t *target) withoutTwin(ctx context.Context, field string) string {
	parent, isTwin := strings.CutSuffix(field, ".keyword")
	if !isTwin {
		return field
	}
	schema, err := t.Schema(ctx, t.anyLevel.Index)
	if err != nil {
		return field // the call itself reports a source that fails
	}
	has := func(path string) bool {
		return slices.ContainsFunc(schema.Types, func(f logs.FieldType) bool { return f.Path == path })
	}
	_, isOptional := logs.OptionalRole(parent)
	isRole := isOptional || slices.Contains(logs.Roles, logs.Role(parent))
	if !has(field) && (has(parent) || isRole) {
		return parent
	}
	return field
}

// withoutTwins does the same for every field of a filter.
func (t *target) withoutTwins(ctx context.Context, filter logs.Filter) logs.Filter {
	each := func(filters []logs.Filter) []logs.Filter {
		read := make([]logs.Filter, len(filters))
		for i, part := range filters {
			read[i] = t.withoutTwins(ctx, part)
		}
		return read
	}
	switch f := filter.(type) {
	case logs.All:
		return logs.All(each(f))
	case logs.Any:
		return logs.Any(each(f))
	case logs.Not:
		return logs.Not{Filter: t.withoutTwins(ctx, f.Filter)}
	case logs.Equals:
		f.Field = t.withoutTwin(ctx, f.Field)
		return f
	case logs.Compare:
		f.Field = t.withoutTwin(ctx, f.Field)
		return f
	case logs.Wildcard:
		f.Field = t.withoutTwin(ctx, f.Field)
		return f
	case logs.Exists:
		return logs.Exists{Field: t.withoutTwin(ctx, f.Field)}
	}
	return filter
}
