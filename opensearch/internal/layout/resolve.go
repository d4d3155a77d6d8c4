package layout

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Resolver finds layouts and remembers them briefly. It is safe for concurrent use.
type Resolver struct {
	Profile logs.Profile
	Zone    *time.Location

	mu      sync.Mutex
	catalog *Catalog
}

// Catalog is every field of the indices behind a name.
type Catalog struct {
	*rest.Capabilities
	index   string
	closed  []string
	expires time.Time

	mu       sync.Mutex
	resolved map[string]*resolution
}

type resolution struct {
	layouts []*Layout
	// unusable explains the indices that hold events and are in no layout.
	unusable []*fault.Error
}

// Catalog lists the fields, and warns of closed indices, which a wildcard skips in silence.
func (r *Resolver) Catalog(ctx context.Context, call *rest.Call, index string) (*Catalog, error) {
	r.mu.Lock()
	catalog := r.catalog
	r.mu.Unlock()
	if catalog == nil || catalog.index != index || time.Now().After(catalog.expires) {
		var err error
		if catalog, err = fetchCatalog(ctx, call, index); err != nil {
			return nil, err
		}
		if len(catalog.Leaves()) > 0 { // a new index is about to get its fields
			r.mu.Lock()
			r.catalog = catalog
			r.mu.Unlock()
		}
	}
	if len(catalog.closed) > 0 {
		call.Warn(fault.Warn("closed_indices", "closed indices were not searched: %s", rest.Names(catalog.closed)))
	}
	return catalog, nil
}

func fetchCatalog(ctx context.Context, call *rest.Call, index string) (*Catalog, error) {
	catalog := &Catalog{index: index, resolved: map[string]*resolution{}}
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		catalog.Capabilities, err = call.FieldCaps(ctx, index)
		return err
	})
	if strings.Contains(index, "*") {
		group.Go(func() error {
			resolved, err := call.Resolve(ctx, index)
			if rest.Optional(err) {
				return nil
			}
			for _, found := range resolved.Indices {
				if slices.Contains(found.Attributes, "closed") {
					catalog.closed = append(catalog.closed, found.Name)
				}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if len(catalog.Indices) == 0 {
		return nil, rest.Unavailable(index)
	}
	slices.Sort(catalog.Indices)
	catalog.expires = time.Now().Add(capsLifetime)
	return catalog, nil
}

// Leaves lists the fields that hold values, without multi-fields and the server's own.
func (c *Catalog) Leaves() []string {
	var leaves []string
	for path := range c.Fields {
		parent := path[:max(strings.LastIndexByte(path, '.'), 0)]
		if path != "_doc_count" && c.has(path, holdsValues) && (!c.has(parent, holdsValues) || c.has(parent, isObject)) {
			leaves = append(leaves, path)
		}
	}
	slices.Sort(leaves)
	return leaves
}

// Groupable reports whether some index can aggregate the leaf or its keyword.
func (c *Catalog) Groupable(path string) bool {
	if slices.ContainsFunc(parents(path), func(parent string) bool { return c.has(parent, func(mapped string) bool { return mapped == "nested" }) }) {
		return false
	}
	for _, variant := range []string{path, path + ".keyword", path + ".raw"} {
		for mapped, is := range c.Fields[variant] {
			if kind := KindOf(mapped); is.Aggregatable && kind != Text && kind != Other {
				return true
			}
		}
	}
	return false
}

func holdsValues(mapped string) bool { return KindOf(mapped) != Absent && mapped[0] != '_' }
func isObject(mapped string) bool    { return mapped == "object" || mapped == "nested" }
func isDate(mapped string) bool      { return KindOf(mapped) == Date }

func (c *Catalog) has(path string, wanted func(mapped string) bool) bool {
	for mapped := range c.Fields[path] {
		if wanted(mapped) {
			return true
		}
	}
	return false
}

// Resolve groups the indices by how they map the roles and the named fields,
// largest group first. It gives no layout for indices that are still empty.
func (r *Resolver) Resolve(ctx context.Context, call *rest.Call, index string, named []string) ([]*Layout, error) {
	catalog, err := r.Catalog(ctx, call, index)
	if err != nil {
		return nil, err
	}
	named = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	slices.Sort(named)
	named = slices.Compact(named)
	key := strings.Join(named, "\x00")
	catalog.mu.Lock()
	found := catalog.resolved[key]
	catalog.mu.Unlock()
	if found == nil {
		if found, err = r.resolve(ctx, call, catalog, named); err != nil {
			return nil, err
		}
		catalog.mu.Lock()
		catalog.resolved[key] = found
		catalog.mu.Unlock()
	}
	for _, unusable := range found.unusable {
		if len(found.layouts) == 0 {
			return nil, unusable
		}
		call.LeftOut(fault.Warn("indices_skipped", "%s", unusable.Message))
	}
	return found.layouts, nil
}

func (r *Resolver) resolve(ctx context.Context, call *rest.Call, catalog *Catalog, named []string) (*resolution, error) {
	layouts, err := r.Group(ctx, call, catalog, named)
	if err != nil {
		return nil, err
	}
	found := new(resolution)
	for _, l := range layouts {
		if len(found.layouts) == maxLayouts {
			found.unusable = append(found.unusable, fault.New(fault.QueryRejected, "the indices are mapped in more than %d ways, so some were not searched", maxLayouts))
			break
		}
		usable, err := l.calibrate(ctx, call)
		switch {
		case fault.Is(err, fault.FieldNotFound):
			found.unusable = append(found.unusable, fault.From(err))
		case err != nil:
			return nil, err
		case usable:
			found.layouts = append(found.layouts, l)
		}
	}
	return found, nil
}

// Group is the part of Resolve that looks at mappings alone. Its layouts cannot be searched.
func (r *Resolver) Group(ctx context.Context, call *rest.Call, catalog *Catalog, named []string) ([]*Layout, error) {
	caps, relevant := catalog.Capabilities, catalog.relevant(r.Profile, named)
	if len(caps.Indices) > 1 && len(relevant) > 0 {
		// Only a second request tells which indices lack a field. Asking that of
		// every field could list each index a thousand times.
		var err error
		if caps, err = call.FieldCaps(ctx, catalog.index, relevant...); err != nil {
			return nil, err
		}
	}
	var layouts []*Layout
	bySignature := map[string]*Layout{}
	for _, alike := range byMapping(caps, relevant) {
		l := bind(catalog.index, alike.mapping, r.Profile, named)
		signature := fmt.Sprint(l.Roles, l.fields, l.Stacks)
		if bySignature[signature] == nil {
			bySignature[signature], layouts = l, append(layouts, l)
		}
		bySignature[signature].Indices = append(bySignature[signature].Indices, alike.indices...)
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

// relevant lists the fields that decide a layout: those that may play a role
// and those named, with their multi-fields and any special parents.
func (c *Catalog) relevant(profile logs.Profile, named []string) []string {
	leaves := c.Leaves()
	wanted := slices.AppendSeq(slices.Clone(named), maps.Values(profile))
	for _, role := range append([]logs.Role{logs.RoleStack}, logs.Roles...) {
		players := logs.Players(role, leaves)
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
func byMapping(caps *rest.Capabilities, relevant []string) []alike {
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
					m[path] = mapped{name, able(is.Searchable, is.NonSearchable, index), able(is.Aggregatable, is.NonAggregatable, index)}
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
