package mapping

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Catalog is every field of the indices behind a name that may hold events of some periods.
type Catalog struct {
	*rest.Capabilities
	index string
	// within is the periods, and filter their clause; both are nil if no index was left out for its times.
	within []logs.Range
	filter dsl.Object
	// several is set when the name stands for more than one index, in any period.
	several bool
	closed  []string
	expires time.Time

	mu       sync.Mutex
	resolved map[string]*resolution
}

// Catalog lists the fields, and warns of closed indices, which a wildcard skips in silence.
func (r *Resolver) Catalog(ctx context.Context, call *rest.Call, index string, periods []logs.Range) (*Catalog, error) {
	r.mu.Lock()
	catalog := r.catalog
	r.mu.Unlock()
	if catalog == nil || catalog.index != index || time.Now().After(catalog.expires) || !Covers(catalog.within, periods) {
		catalog = &Catalog{index: index, resolved: map[string]*resolution{}}
		both, ctx := tasks.WithContext(ctx)
		both.Go(func() error {
			return catalog.fetchFields(ctx, call, cmp.Or(r.Profile[logs.RoleTimestamp], usualClock), periods)
		})
		both.Go(func() error { return catalog.fetchClosed(ctx, call) })
		if err := both.Wait(); err != nil {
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

// Covers reports whether what was learnt about some periods holds for others. Nil stands for all time.
func Covers(known, periods []logs.Range) bool {
	if periods == nil {
		return known == nil
	}
	return known == nil || !slices.ContainsFunc(periods, func(period logs.Range) bool {
		return !slices.ContainsFunc(merged(known), func(k logs.Range) bool {
			return (k.From.IsZero() || !period.From.Before(k.From)) && (k.To.IsZero() || !period.To.IsZero() && !period.To.After(k.To))
		})
	})
}

// fetchFields asks only about the indices with events in the periods. That needs the
// time field, which is not known yet, so it is guessed and the guess is checked beside it.
func (c *Catalog) fetchFields(ctx context.Context, call *rest.Call, clock string, periods []logs.Range) (err error) {
	if periods != nil {
		filter := dateClock(Field{Path: clock, Kind: Date}).DuringAny(periods)
		var guess *rest.Capabilities
		var both tasks.Group
		both.Go(func() error {
			c.Capabilities, _ = call.FieldCaps(ctx, c.index, filter) // any failure leads to the plain request
			return nil
		})
		both.Go(func() (err error) {
			guess, err = call.FieldCaps(ctx, c.index, nil, append(otherClocks(), clock)...)
			return err
		})
		if err := both.Wait(); err != nil {
			return err
		}
		if onlyClock(guess, clock) && c.Capabilities != nil && len(c.Indices) > 0 {
			if c.several = len(guess.Indices) > 1; len(c.Indices) < len(guess.Indices) {
				c.within, c.filter = periods, filter
			}
			return c.finish(ctx, call, periods)
		}
	}
	if c.Capabilities, err = call.FieldCaps(ctx, c.index, nil); err != nil {
		return err
	}
	c.several = len(c.Indices) > 1
	return c.finish(ctx, call, periods)
}

// otherClocks lists the fields by which some events or spans might be placed instead.
func otherClocks() []string {
	paths := slices.Clone(parse.Candidates(logs.RoleTimestamp))
	for _, layout := range spans.Layouts {
		paths = append(paths, layout.StartField)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

// onlyClock reports that a field is a date in every index, and that none has another of those asked for.
func onlyClock(caps *rest.Capabilities, clock string) bool {
	for path, types := range caps.Fields {
		for name := range types {
			if kind := KindOf(name); path == clock && name != "date" || path != clock && (kind == Date || kind.Numeric()) {
				return false
			}
		}
	}
	return len(caps.Fields[clock]) > 0
}

func (c *Catalog) finish(ctx context.Context, call *rest.Call, periods []logs.Range) error {
	if len(c.Indices) == 0 {
		// Only a search tells a closed index from one without shards.
		query := dsl.Nothing()
		if periods != nil {
			query = dateClock(Field{Path: usualClock, Kind: Date}).DuringAny(periods)
		}
		reply, err := call.Search(ctx, rest.Search{Index: c.index, Body: dsl.Object{"size": 0, "query": query}}, nil)
		if err != nil {
			return err
		}
		return reply.Unanswered(c.index)
	}
	slices.Sort(c.Indices)
	c.expires = time.Now().Add(Lifetime)
	return nil
}

func (c *Catalog) fetchClosed(ctx context.Context, call *rest.Call) error {
	local := rest.Local(c.index)
	if !strings.Contains(local, "*") {
		return nil
	}
	resolved, err := call.Resolve(ctx, local)
	if rest.Optional(err) {
		return nil
	}
	for _, found := range resolved.Indices {
		if slices.Contains(found.Attributes, "closed") {
			c.closed = append(c.closed, found.Name)
		}
	}
	return err
}

// searchable lists the leaves that a query can look at. One that is text in some indices
// and a keyword in others is there as both. If it is neither in any, it is there as that alone.
func (c *Catalog) searchable() []Field {
	asText, asKeyword := fieldTypes{}, fieldTypes{}
	for path, types := range c.Fields {
		for _, name := range slices.Sorted(maps.Keys(types)) {
			for kind, m := range map[Kind]fieldTypes{Text: asText, Keyword: asKeyword} {
				if chosen := m[path].Type; chosen == "" || KindOf(chosen).Textual() && (KindOf(name) == kind || !KindOf(name).Textual()) {
					m[path] = mapped{Type: name, Searchable: types[name].Searchable}
				}
			}
		}
	}
	var fields []Field
	for _, path := range c.Leaves() {
		fields = append(fields, slices.Compact([]Field{asText.field(path), asKeyword.field(path)})...)
	}
	return slices.DeleteFunc(fields, func(f Field) bool { return !f.Searchable() })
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
