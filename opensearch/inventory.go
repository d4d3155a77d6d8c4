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
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Schema lists the fields of an index and the roles that they play.
func (p *Provider) Schema(ctx context.Context, index string) (*logs.Schema, error) {
	index, err := p.index(index)
	if err != nil {
		return nil, err
	}
	call := p.client.Begin()
	catalog, err := p.resolver.Catalog(ctx, call, index)
	if err != nil {
		return nil, err
	}
	layouts, err := p.resolver.Group(ctx, call, catalog, nil)
	if err != nil {
		return nil, err
	}
	schema := new(logs.Schema)
	for _, path := range catalog.Leaves() {
		types := slices.Sorted(maps.Keys(catalog.Fields[path]))
		schema.Types = append(schema.Types, logs.FieldType{Path: path, Type: strings.Join(types, "|"), Groupable: catalog.Groupable(path)})
	}
	for _, l := range layouts {
		if stamp := l.Role(logs.RoleTimestamp); stamp.Kind == layout.Text || stamp.Kind == layout.Keyword {
			call.Warn(fault.Warn("no_time", "No search will work: %s.", l.Timeless().Message))
		}
	}
	schema.Coverage = call.Coverage(p.bindings(layouts))
	return schema, nil
}

// RawMapping gives the mapping of an index as the server states it.
func (p *Provider) RawMapping(ctx context.Context, index string) (json.RawMessage, error) {
	index, err := p.index(index)
	if err != nil {
		return nil, err
	}
	return p.client.Begin().Mapping(ctx, index, "")
}

// Indices lists the indices, aliases and data streams that match a pattern, or
// all if it is empty. An account without monitoring rights gets names alone.
func (p *Provider) Indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	pattern = cmp.Or(pattern, "*")
	call := p.client.Begin()
	var rows []rest.IndexRow
	var resolved *rest.Resolved
	var rowsErr, resolveErr error
	var running tasks.Group
	running.Go(func() error {
		rows, rowsErr = call.CatIndices(ctx, pattern)
		return required(rowsErr)
	})
	running.Go(func() error {
		resolved, resolveErr = call.Resolve(ctx, pattern)
		return required(resolveErr)
	})
	if err := running.Wait(); err != nil {
		return nil, err
	}
	byName := map[string]logs.Index{}
	if rowsErr != nil && resolveErr != nil {
		caps, err := call.FieldCaps(ctx, pattern, "_id")
		if fault.Is(err, fault.IndexNotFound) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		for _, name := range caps.Indices {
			byName[name] = logs.Index{Name: name, Kind: "index"}
		}
	}
	for _, row := range rows {
		byName[row.Name] = indexOf(row)
	}
	addResolved(byName, resolved)
	return slices.SortedFunc(maps.Values(byName), func(a, b logs.Index) int { return strings.Compare(a.Name, b.Name) }), nil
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
func addResolved(byName map[string]logs.Index, resolved *rest.Resolved) {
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
		if _, err := call.FieldCaps(ctx, cmp.Or(p.defaultIndex, "*"), "_id"); err != nil && !fault.Is(err, fault.IndexNotFound) {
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
		call.Warn(unseen("the version", "cluster:monitor/main", bannerErr))
	}
	if healthErr == nil {
		status.Health = new(logs.Health(*health))
	} else {
		call.Warn(unseen("the cluster's health", "cluster:monitor/health", healthErr))
	}
	status.Warnings = call.Coverage(nil).Warnings
	return status, nil
}

func unseen(what, permission string, err error) fault.Warning {
	if fault.Is(err, fault.PermissionDenied) {
		return fault.Warn("permission_denied", "This account may not see %s: it lacks the permission %s, which searching does not need.", what, permission)
	}
	return fault.Warn("not_offered", "The server does not tell %s, as serverless clusters do not.", what)
}
