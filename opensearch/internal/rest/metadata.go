package rest

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/safehttp"
)

// Capabilities is what _field_caps says. Search rights are enough for it.
type Capabilities struct {
	Indices []string `json:"indices"`
	// Fields holds each field's capability by type.
	Fields map[string]map[string]Capability `json:"fields"`
}

// Capability describes a field in the indices where it has one type.
type Capability struct {
	Searchable   bool `json:"searchable"`
	Aggregatable bool `json:"aggregatable"`
	// Indices is empty when the field has this type everywhere.
	Indices         []string `json:"indices"`
	NonSearchable   []string `json:"non_searchable_indices"`
	NonAggregatable []string `json:"non_aggregatable_indices"`
}

// FieldCaps describes every field, or the named ones together with the indices that lack them.
func (c *Call) FieldCaps(ctx context.Context, index string, fields ...string) (*Capabilities, error) {
	query := url.Values{"fields": {"*"}, "allow_no_indices": {"false"}}
	if len(fields) > 0 {
		query.Set("fields", strings.Join(fields, ","))
		query.Set("include_unmapped", "true")
	}
	caps := new(Capabilities)
	if err := c.describe(ctx, index, []string{index, "_field_caps"}, query, caps); err != nil {
		return nil, err
	}
	if caps.Fields == nil {
		return nil, c.client.notTheAPI()
	}
	return caps, nil
}

// Mapping gives the mappings by index, cut to the keys that filterPath names, if any.
func (c *Call) Mapping(ctx context.Context, index, filterPath string) (json.RawMessage, error) {
	query := url.Values{"allow_no_indices": {"false"}}
	if filterPath != "" {
		query.Set("filter_path", filterPath)
	}
	var mapping json.RawMessage
	err := c.describe(ctx, index, []string{index, "_mapping"}, query, &mapping)
	return mapping, err
}

// Resolved is what a wildcard stands for.
type Resolved struct {
	Indices []struct {
		Name       string   `json:"name"`
		Attributes []string `json:"attributes"`
	} `json:"indices"`
	Aliases []struct {
		Name string `json:"name"`
	} `json:"aliases"`
	DataStreams []struct {
		Name    string   `json:"name"`
		Backing []string `json:"backing_indices"`
	} `json:"data_streams"`
}

// Resolve lists the open and closed indices, aliases and data streams of a wildcard.
func (c *Call) Resolve(ctx context.Context, index string) (*Resolved, error) {
	resolved := new(Resolved)
	return resolved, c.describe(ctx, index, []string{"_resolve", "index", index}, url.Values{"expand_wildcards": {"open,closed"}}, resolved)
}

// IndexRow is a row of _cat/indices. The numbers are text, and empty for a closed index.
type IndexRow struct {
	Name      string `json:"index"`
	Health    string `json:"health"`
	Status    string `json:"status"`
	Documents string `json:"docs.count"`
	Bytes     string `json:"store.size"`
	Primaries string `json:"pri"`
	Replicas  string `json:"rep"`
}

// CatIndices gives sizes and health, and needs monitoring rights.
func (c *Call) CatIndices(ctx context.Context, index string) ([]IndexRow, error) {
	query := url.Values{"format": {"json"}, "bytes": {"b"}, "h": {"index,health,status,docs.count,store.size,pri,rep"}}
	var rows []IndexRow
	err := c.describe(ctx, index, []string{"_cat", "indices", index}, query, &rows)
	return rows, err
}

// Banner is the answer at the root path.
type Banner struct {
	Node    string `json:"name"`
	Cluster string `json:"cluster_name"`
	Version struct {
		Distribution string `json:"distribution"`
		Number       string `json:"number"`
	} `json:"version"`
}

// Banner needs monitoring rights.
func (c *Call) Banner(ctx context.Context) (*Banner, error) {
	banner := new(Banner)
	if _, err := c.send(ctx, "", safehttp.Request{Method: http.MethodGet}, banner); err != nil {
		return nil, err
	}
	if banner.Version.Number == "" {
		return nil, c.client.notTheAPI()
	}
	return banner, nil
}

// Health is the answer of _cluster/health.
type Health struct {
	Status             string `json:"status"`
	Nodes              int    `json:"number_of_nodes"`
	DataNodes          int    `json:"number_of_data_nodes"`
	ActiveShards       int    `json:"active_shards"`
	ActivePrimaries    int    `json:"active_primary_shards"`
	RelocatingShards   int    `json:"relocating_shards"`
	InitializingShards int    `json:"initializing_shards"`
	UnassignedShards   int    `json:"unassigned_shards"`
}

// Health needs monitoring rights.
func (c *Call) Health(ctx context.Context) (*Health, error) {
	health := new(Health)
	_, err := c.send(ctx, "", safehttp.Request{Method: http.MethodGet, Path: []string{"_cluster", "health"}}, health)
	return health, err
}
