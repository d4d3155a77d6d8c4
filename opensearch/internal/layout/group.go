package layout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Group is the part of Resolve that looks at mappings alone. Its layouts cannot be searched.
func (r *Resolver) Group(ctx context.Context, call *rest.Call, catalog *Catalog, named []string) ([]*Layout, error) {
	caps, relevant := catalog.Capabilities, catalog.relevant(r.Profile, named)
	var unused map[string][]string
	both, ctx := tasks.WithContext(ctx)
	if len(caps.Indices) > 1 && len(relevant) > 0 {
		// Only a second request tells which indices lack a field. Asking that of
		// every field could list each index a thousand times.
		both.Go(func() (err error) {
			caps, err = call.FieldCaps(ctx, catalog.index, relevant...)
			return err
		})
	}
	both.Go(func() (err error) {
		unused, err = catalog.unused(ctx, call, r.Profile, relevant)
		return err
	})
	if err := both.Wait(); err != nil {
		return nil, err
	}
	var layouts []*Layout
	bySignature := map[string]*Layout{}
	for _, alike := range byMapping(caps, relevant, unused) {
		l := bind(catalog.index, alike.mapping, r.Profile, named)
		signature := fmt.Sprint(l.Roles, l.fields, l.Stacks)
		if bySignature[signature] == nil {
			bySignature[signature], layouts = l, append(layouts, l)
		}
		same := bySignature[signature]
		same.Indices = append(same.Indices, alike.indices...)
		same.spareMessages, same.spareLevels = union(same.spareMessages, l.spareMessages), union(same.spareLevels, l.spareLevels)
	}
	for _, l := range layouts {
		slices.Sort(l.Indices)
		l.shared, l.Zone = len(layouts) > 1, r.Zone
	}
	slices.SortFunc(layouts, func(a, b *Layout) int {
		return cmp.Or(len(b.Indices)-len(a.Indices), strings.Compare(b.Indices[0], a.Indices[0]))
	})
	return layouts, nil
}

func union(a, b []string) []string {
	return append(a, slices.DeleteFunc(slices.Clone(b), func(path string) bool { return slices.Contains(a, path) })...)
}

// unused finds, by index, the fields that could play a role and that the first
// documents do not have. A template may map message while every event has msg.
func (c *Catalog) unused(ctx context.Context, call *rest.Call, profile logs.Profile, relevant []string) (map[string][]string, error) {
	var rivals []string
	var clauses []dsl.Object
	for _, role := range logs.Roles {
		if players := parse.Players(role, relevant); len(players) > 1 && profile[role] == "" {
			for _, path := range players {
				rivals, clauses = append(rivals, path), append(clauses, dsl.Exists(path))
			}
		}
	}
	if len(rivals) == 0 {
		return nil, nil
	}
	var reply struct {
		Indices struct {
			Buckets []struct {
				Key    string `json:"key"`
				Fields Terms  `json:"fields"`
			} `json:"buckets"`
		} `json:"indices"`
	}
	body := dsl.Object{"size": 0, "terminate_after": usageSample, "aggs": dsl.Object{"indices": dsl.Object{
		"terms": dsl.Object{"field": "_index", "size": len(c.Indices)},
		"aggs":  dsl.Object{"fields": dsl.Object{"filters": dsl.Object{"filters": clauses}}},
	}}}
	if _, err := call.Search(ctx, rest.Search{Index: c.index, Body: body}, &reply); err != nil {
		return nil, err
	}
	unused := map[string][]string{}
	for _, index := range reply.Indices.Buckets {
		for at, field := range index.Fields.Buckets {
			if field.Count == 0 && at < len(rivals) {
				unused[index.Key] = append(unused[index.Key], rivals[at])
			}
		}
	}
	return unused, nil
}

// relevant lists the fields that decide a layout: those that may play a role
// and those named, with their multi-fields and any special parents.
func (c *Catalog) relevant(profile logs.Profile, named []string) []string {
	leaves := c.Leaves()
	wanted := slices.AppendSeq(slices.Clone(named), maps.Values(profile))
	for _, role := range append([]logs.Role{logs.RoleStack}, logs.Roles...) {
		players := parse.Players(role, leaves)
		if role == logs.RoleTimestamp && !slices.ContainsFunc(players, func(path string) bool { return c.has(path, isDate) }) {
			players = append(players, slices.DeleteFunc(slices.Clone(leaves), func(path string) bool { return !c.has(path, isDate) })...)
		}
		wanted = append(wanted, players[:min(len(players), maxPlayers)]...)
	}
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

type alike struct {
	mapping mapping
	indices []string
}

// byMapping turns the server's lists by field into one mapping for each set of like indices.
func byMapping(caps *rest.Capabilities, relevant []string, unused map[string][]string) []alike {
	mappings := make(map[string]mapping, len(caps.Indices))
	for _, index := range caps.Indices {
		mappings[index] = mapping{}
	}
	for _, path := range relevant {
		for name, is := range caps.Fields[path] {
			indices := is.Indices
			if indices == nil {
				indices = caps.Indices
			}
			for _, index := range indices {
				if m := mappings[index]; m != nil && name != "unmapped" {
					m[path] = mapped{name, able(is.Searchable, is.NonSearchable, index), able(is.Aggregatable, is.NonAggregatable, index), slices.Contains(unused[index], path)}
				}
			}
		}
	}
	var groups []alike
	at := map[string]int{}
	for _, index := range caps.Indices {
		signature := fmt.Sprint(mappings[index])
		if _, known := at[signature]; !known {
			at[signature], groups = len(groups), append(groups, alike{mapping: mappings[index]})
		}
		groups[at[signature]].indices = append(groups[at[signature]].indices, index)
	}
	return groups
}

func able(everywhere bool, exceptions []string, index string) bool {
	return everywhere || len(exceptions) > 0 && !slices.Contains(exceptions, index)
}
