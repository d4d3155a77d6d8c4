package layout

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Catalog is every field of the indices behind a name.
type Catalog struct {
	*rest.Capabilities
	index   string
	closed  []string
	expires time.Time

	mu       sync.Mutex
	resolved map[string]*resolution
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
		call.Warn(fault.Warn("closed_indices", "Closed indices were not searched: %s.", rest.Names(catalog.closed)))
	}
	return catalog, nil
}

func fetchCatalog(ctx context.Context, call *rest.Call, index string) (*Catalog, error) {
	catalog := &Catalog{index: index, resolved: map[string]*resolution{}}
	group, both := tasks.WithContext(ctx)
	group.Go(func() (err error) {
		catalog.Capabilities, err = call.FieldCaps(both, index)
		return err
	})
	if strings.Contains(index, "*") {
		group.Go(func() error {
			resolved, err := call.Resolve(both, index)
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
		// Only a search tells a closed index from one without shards.
		_, err := call.Search(ctx, rest.Search{Index: index, Body: dsl.Object{"size": 0}}, nil)
		return nil, cmp.Or(err, error(rest.Unavailable(index)))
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
