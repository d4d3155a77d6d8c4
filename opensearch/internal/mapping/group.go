package mapping

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Group is the part of Resolve that binds the roles. Its layouts cannot be searched.
func (r *Resolver) Group(ctx context.Context, call *rest.Call, catalog *Catalog, named []string, periods []logs.Range) ([]*Layout, error) {
	groups, err := catalog.byMapping(ctx, call, catalog.relevant(r.Profile, named))
	if err != nil {
		return nil, err
	}
	inUse := make([][]alike, len(groups))
	running, ctx := tasks.WithContext(ctx)
	for i, group := range groups {
		if inUse[i] = groups[i : i+1]; i < maxUsageSearches {
			running.Go(func() (err error) {
				inUse[i], err = group.byUsage(ctx, call, catalog, r.Profile, periods)
				return err
			})
		}
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	var layouts []*Layout
	bySignature := map[string]*Layout{}
	for _, group := range slices.Concat(inUse...) {
		l := bind(group.types, r.Profile, named)
		signature := fmt.Sprint(l.Roles, l.fields, l.Causes, l.Levels, l.SpareMessages, l.Spans)
		if bySignature[signature] == nil {
			bySignature[signature], layouts = l, append(layouts, l)
		}
		bySignature[signature].Indices = append(bySignature[signature].Indices, group.indices...)
	}
	searchable := sync.OnceValue(catalog.searchable)
	for _, l := range layouts {
		slices.Sort(l.Indices)
		l.target = rest.Towards(catalog.index, l.Indices, catalog.Indices)
		l.Index, l.shared, l.several, l.Zone, l.Searchable = catalog.index, len(layouts) > 1, catalog.several, r.Zone, searchable
		l.Formats = r.Formats
	}
	slices.SortFunc(layouts, func(a, b *Layout) int {
		return cmp.Or(len(b.Indices)-len(a.Indices), strings.Compare(b.Indices[0], a.Indices[0]))
	})
	return layouts, nil
}

// SpanLayouts lists every index behind a name, with the name of its layout if it holds spans.
func SpanLayouts(ctx context.Context, call *rest.Call, index string) (map[string]string, error) {
	fields := spans.MarkFields()
	caps, err := call.FieldCaps(ctx, index, nil, fields...)
	if err != nil {
		return nil, err
	}
	found := map[string]string{}
	for _, group := range alikeIndices(caps, fields) {
		layout := cmp.Or(group.types.spans(), new(spans.Layout))
		for _, name := range group.indices {
			found[name] = layout.Name
		}
	}
	return found, nil
}

// byUsage splits like indices by which of the rival fields for a role their first
// events in the periods have. A template may map message while every event has msg.
func (a alike) byUsage(ctx context.Context, call *rest.Call, catalog *Catalog, profile logs.Profile, periods []logs.Range) ([]alike, error) {
	var rivals []string
	for _, role := range logs.Roles {
		if fields := a.types.playing(role); len(fields) > 1 && profile[role] == "" {
			rivals = append(rivals, fields...)
		}
	}
	during := dsl.Everything()
	if periods != nil {
		during = dsl.Any(dsl.Map(a.types.clocks(profile), func(clock Field) dsl.Object { return anyUnit(clock, periods) })...)
	}
	if len(rivals) == 0 || dsl.IsNothing(during) || a.types.spans() != nil {
		return []alike{a}, nil
	}
	var reply struct {
		Indices struct {
			Buckets []struct {
				Key    string `json:"key"`
				Fields Terms  `json:"fields"`
			} `json:"buckets"`
		} `json:"indices"`
	}
	aggs := dsl.Object{"indices": dsl.With(dsl.Values("_index", len(a.indices)), dsl.Object{"fields": dsl.Filters(dsl.Map(rivals, dsl.Exists))})}
	l := &Layout{Index: catalog.index, Indices: a.indices, several: catalog.several, shared: len(a.indices) < len(catalog.Indices)}
	l.target = rest.Towards(catalog.index, a.indices, catalog.Indices)
	if _, err := l.Search(ctx, call, dsl.Filtered(during), dsl.Object{"size": 0, "terminate_after": usageSample, "aggs": aggs}, &reply); err != nil {
		return nil, err
	}
	var groups []alike
	idle := slices.Clone(a.indices)
	for _, index := range reply.Indices.Buckets {
		types := maps.Clone(a.types)
		for at, field := range index.Fields.Buckets[:min(len(rivals), len(index.Fields.Buckets))] {
			is := types[rivals[at]]
			is.Unused = field.Count == 0
			types[rivals[at]] = is
		}
		groups = append(groups, alike{types, []string{index.Key}})
		idle = slices.DeleteFunc(idle, func(name string) bool { return name == index.Key })
	}
	if len(groups) == 0 {
		return []alike{a}, nil
	}
	groups[0].indices = append(groups[0].indices, idle...)
	return groups, nil
}

// relevant lists the fields that decide a layout: those that may play a role
// and those named, with their multi-fields and any special parents.
func (c *Catalog) relevant(profile logs.Profile, named []string) []string {
	leaves := c.Leaves()
	wanted := slices.AppendSeq(slices.Clone(named), maps.Values(profile))
	roles := append([]logs.Role{logs.RoleError, logs.RoleStack, logs.RoleStatus}, logs.Roles...)
	for _, name := range named {
		if role, is := logs.OptionalRole(name); is {
			roles = append(roles, role)
		}
	}
	for _, role := range roles {
		fields := parse.FieldsFor(role, leaves)
		if role == logs.RoleTimestamp && !slices.ContainsFunc(fields, func(path string) bool { return c.has(path, isDate) }) {
			fields = append(fields, slices.DeleteFunc(slices.Clone(leaves), func(path string) bool { return !c.has(path, isDate) })...)
		}
		wanted = append(wanted, fields[:min(len(fields), maxRoleFields)]...)
	}
	wanted = append(wanted, spans.MarkFields()...)
	var relevant []string
	for path := range c.Fields {
		if slices.ContainsFunc(wanted, func(want string) bool { return c.bearsOn(path, want) }) {
			relevant = append(relevant, path)
		}
	}
	slices.Sort(relevant)
	return relevant
}

func (c *Catalog) bearsOn(path, want string) bool {
	if tail, ok := strings.CutPrefix(path, want); ok {
		return tail == "" || tail[0] == '.' && c.has(want, holdsValues) && (!c.has(want, isObject) || tail == ".keyword")
	}
	return strings.HasPrefix(want, path) && want[len(path)] == '.' && c.has(path, func(mapped string) bool { return mapped != "object" })
}

// alike is a set of indices with the same types for the relevant fields.
type alike struct {
	types   fieldTypes
	indices []string
}

func (c *Catalog) byMapping(ctx context.Context, call *rest.Call, relevant []string) (_ []alike, err error) {
	caps := c.Capabilities
	if len(caps.Indices) > 1 && len(relevant) > 0 {
		// Only a second request tells which indices lack a field. Asking that of
		// every field could list each index a thousand times.
		if caps, err = call.FieldCaps(ctx, c.index, c.filter, relevant...); err != nil {
			return nil, err
		}
	}
	return alikeIndices(caps, relevant), nil
}

// alikeIndices turns the server's lists by field into sets of like indices.
func alikeIndices(caps *rest.Capabilities, relevant []string) []alike {
	mappings := make(map[string]fieldTypes, len(caps.Indices))
	for _, index := range caps.Indices {
		mappings[index] = fieldTypes{}
	}
	for _, path := range relevant {
		for name, is := range caps.Fields[path] {
			indices := is.Indices
			if indices == nil {
				indices = caps.Indices
			}
			for _, index := range indices {
				if m := mappings[index]; m != nil && name != "unmapped" {
					m[path] = mapped{Type: name, Searchable: able(is.Searchable, is.NonSearchable, index), Aggregatable: able(is.Aggregatable, is.NonAggregatable, index)}
				}
			}
		}
	}
	var groups []alike
	at := map[string]int{}
	for _, index := range caps.Indices {
		signature := fmt.Sprint(mappings[index])
		if _, known := at[signature]; !known {
			at[signature], groups = len(groups), append(groups, alike{types: mappings[index]})
		}
		groups[at[signature]].indices = append(groups[at[signature]].indices, index)
	}
	return groups
}

func able(everywhere bool, exceptions []string, index string) bool {
	return everywhere || len(exceptions) > 0 && !slices.Contains(exceptions, index)
}
