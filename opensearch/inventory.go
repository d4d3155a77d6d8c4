package opensearch

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Schema lists the fields of an index and the roles that they play.
func (p *Provider) Schema(ctx context.Context, index string) (*logs.Schema, error) {
	index, err := p.index(index)
	if err != nil {
		return nil, err
	}
	call := p.client.Begin()
	catalog, err := p.resolver.Catalog(ctx, call, index, nil)
	if err != nil {
		return nil, err
	}
	layouts, err := p.resolver.Group(ctx, call, catalog, nil, nil)
	if err != nil {
		return nil, err
	}
	schema := new(logs.Schema)
	for _, path := range catalog.Leaves() {
		types := slices.Sorted(maps.Keys(catalog.Fields[path]))
		schema.Types = append(schema.Types, logs.FieldType{Path: path, Type: strings.Join(types, "|"), Groupable: catalog.Groupable(path)})
	}
	for _, l := range layouts {
		if l.Spans != nil {
			schema.Spans = append(schema.Spans, l.Indices...)
		}
		if stamp := l.Role(logs.RoleTimestamp); stamp.Kind == mapping.Text || stamp.Kind == mapping.Keyword {
			call.Warn(fault.Warn("no_time", "No search will work: %s.", l.Timeless().Message))
		}
	}
	slices.Sort(schema.Spans)
	schema.Coverage = call.Coverage(p.bindings(layouts))
	return schema, nil
}

// RawMapping gives the mapping of an index as the server states it.
func (p *Provider) RawMapping(ctx context.Context, index string) (json.RawMessage, error) {
	index, err := p.index(index)
	if err != nil {
		return nil, err
	}
	if rest.Local(index) != index {
		return nil, fault.New(fault.Unsupported, "a cluster does not pass on the raw mapping of a remote one").WithHint("Leave out --raw to list the fields.")
	}
	return p.client.Begin().Mapping(ctx, index)
}

// Indices lists the indices, aliases and data streams that match a pattern, or all
// if it is empty. An account that may not ask about all gets those of the source's index.
func (p *Provider) Indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	indices, err := p.indices(ctx, cmp.Or(pattern, "*"))
	if fault.Is(err, fault.PermissionDenied) && (pattern == "" || pattern == "*") && p.defaultIndex != "" {
		return p.indices(ctx, p.defaultIndex)
	}
	return indices, err
}

// indices gives names alone to an account without monitoring rights, and for a remote cluster.
func (p *Provider) indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	if err := rest.CheckIndex(pattern); err != nil {
		return nil, err
	}
	call, local := p.client.Begin(), rest.Local(pattern)
	var rows []rest.IndexRow
	var spans map[string]string
	resolved := new(rest.Resolved)
	var rowsErr, resolveErr, spansErr error
	var running tasks.Group
	if local != "" {
		running.Go(func() error {
			rows, rowsErr = call.CatIndices(ctx, local)
			return required(rowsErr)
		})
		running.Go(func() error {
			resolved, resolveErr = call.Resolve(ctx, local)
			return required(resolveErr)
		})
	}
	running.Go(func() error {
		spans, spansErr = mapping.SpanLayouts(ctx, call, pattern)
		if fault.Is(spansErr, fault.ResponseTooLarge) { // among many thousands of indices, spans go unnamed
			return nil
		}
		return required(spansErr)
	})
	if err := running.Wait(); err != nil {
		return nil, err
	}
	nameless := local == "" || rowsErr != nil && resolveErr != nil
	if nameless && spansErr != nil && !fault.Is(spansErr, fault.IndexNotFound) {
		return nil, spansErr
	}
	if spans == nil {
		spans = map[string]string{}
	}
	byName := map[string]logs.Index{}
	for name := range spans {
		if nameless || rest.Local(name) == "" {
			byName[name] = logs.Index{Name: name, Kind: "index"}
		}
	}
	for _, row := range rows {
		byName[row.Name] = indexOf(row)
	}
	addResolved(byName, resolved, spans)
	listed := slices.SortedFunc(maps.Values(byName), func(a, b logs.Index) int { return strings.Compare(a.Name, b.Name) })
	for i := range listed {
		listed[i].Spans = spans[listed[i].Name]
	}
	return listed, nil
}

// required drops an error that only means that an endpoint is not on offer.
func required(err error) error {
	if rest.Optional(err) {
		return nil
	}
	return err
}

func indexOf(row rest.IndexRow) logs.Index {
	number := func(text string) *int64 {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return &n
		}
		return nil
	}
	index := logs.Index{Name: row.Name, Kind: "index", Health: row.Health, Status: row.Status, Documents: number(row.Documents), Bytes: number(row.Bytes)}
	index.Primaries, _ = strconv.Atoi(row.Primaries)
	index.Replicas, _ = strconv.Atoi(row.Replicas)
	return index
}

// addResolved adds aliases, and puts each data stream in place of its backing indices.
func addResolved(byName map[string]logs.Index, resolved *rest.Resolved, spans map[string]string) {
	for _, found := range resolved.Indices {
		if _, listed := byName[found.Name]; !listed {
			status := "open"
			if slices.Contains(found.Attributes, "closed") {
				status = "close"
			}
			byName[found.Name] = logs.Index{Name: found.Name, Kind: "index", Status: status}
		}
	}
	for _, alias := range resolved.Aliases {
		byName[alias.Name] = logs.Index{Name: alias.Name, Kind: "alias"}
	}
	healths := []string{"", "green", "yellow", "red"}
	for _, found := range resolved.DataStreams {
		stream := logs.Index{Name: found.Name, Kind: "data_stream"}
		for _, name := range found.Backing {
			backing := byName[name]
			delete(byName, name)
			spans[found.Name] = cmp.Or(spans[found.Name], spans[name])
			stream.Documents, stream.Bytes = plus(stream.Documents, backing.Documents), plus(stream.Bytes, backing.Bytes)
			stream.Health = healths[max(0, slices.Index(healths, stream.Health), slices.Index(healths, backing.Health))]
		}
		byName[found.Name] = stream
	}
}

func plus(a, b *int64) *int64 {
	if a == nil || b == nil {
		return cmp.Or(a, b)
	}
	return new(*a + *b)
}

// Status reports on the cluster. What the account may not see is a warning.
func (p *Provider) Status(ctx context.Context) (*logs.Status, error) {
	call := p.client.Begin()
	var banner *rest.Banner
	var health *rest.Health
	var bannerErr, healthErr error
	var running tasks.Group
	running.Go(func() error {
		banner, bannerErr = call.Banner(ctx)
		return required(bannerErr)
	})
	running.Go(func() error {
		health, healthErr = call.Health(ctx)
		return required(healthErr)
	})
	if err := running.Wait(); err != nil {
		return nil, err
	}
	if bannerErr != nil && healthErr != nil {
		// Any web server would answer so. A cluster shows itself by what a search needs.
		if _, err := call.FieldCaps(ctx, cmp.Or(p.defaultIndex, "*"), nil, "_id"); err != nil && !fault.Is(err, fault.IndexNotFound) {
			if p.defaultIndex != "" || !fault.Is(err, fault.PermissionDenied) {
				return nil, err
			}
			call.Warn(fault.Warn("permission_denied", "This account may not search every index; set index on the source to check the one that it may."))
		}
	}
	status := new(logs.Status)
	if bannerErr == nil {
		status.Cluster, status.Node, status.Version = banner.Cluster, banner.Node, banner.Version.Number
		status.Distribution = cmp.Or(banner.Version.Distribution, "elasticsearch")
	} else {
		call.Warn(withheld("the version", "cluster:monitor/main", bannerErr))
	}
	if healthErr == nil {
		status.Health = new(logs.Health(*health))
	} else {
		call.Warn(withheld("the cluster's health", "cluster:monitor/health", healthErr))
	}
	status.Warnings = call.Coverage(nil).Warnings
	return status, nil
}

func withheld(what, permission string, err error) fault.Warning {
	if fault.Is(err, fault.PermissionDenied) {
		return fault.Warn("permission_denied", "This account may not see %s: it lacks the permission %s, which searching does not need.", what, permission)
	}
	return fault.Warn("not_offered", "The server does not tell %s, as serverless clusters do not.", what)
}
