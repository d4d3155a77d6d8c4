package rest

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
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

// FieldCaps describes every field, or the named ones together with the indices
// that lack them. A filter leaves out the indices in which it cannot match.
func (c *Call) FieldCaps(ctx context.Context, index string, filter dsl.Object, fields ...string) (*Capabilities, error) {
	if err := CheckIndex(index); err != nil {
		return nil, err
	}
	request := safehttp.Request{
		Method: http.MethodGet, Path: []string{index, "_field_caps"}, Query: url.Values{"fields": {"*"}, "allow_no_indices": {"false"}}, MaxBytes: maxBulkReply,
	}
	if len(fields) > 0 {
		request.Query.Set("fields", strings.Join(fields, ","))
		request.Query.Set("include_unmapped", "true")
	}
	if filter != nil {
		request.Method = http.MethodPost
		request.Body, _ = json.Marshal(dsl.Object{"index_filter": filter}) // a clause holds only plain values
	}
	caps := new(Capabilities)
	if _, err := c.send(ctx, index, request, caps); err != nil {
		return nil, err
	}
	if caps.Fields == nil {
		return nil, c.client.notTheAPI()
	}
	return caps, nil
}

// Mapping gives the mappings by index.
func (c *Call) Mapping(ctx context.Context, index string) (json.RawMessage, error) {
	var mapping json.RawMessage
	err := c.describe(ctx, index, []string{index, "_mapping"}, url.Values{"allow_no_indices": {"false"}}, &mapping)
	return mapping, err
}

// FieldMapping is how one index maps one field, where _field_caps does not tell.
type FieldMapping struct {
	Index       string `json:"-"`
	Field       string `json:"-"`
	IgnoreAbove int64  `json:"ignore_above"`
	Type        string `json:"type"`
	// Path is the target of an alias.
	Path   string   `json:"path"`
	CopyTo []string `json:"copy_to"`
}

// FieldMappings gives the mappings, cut to some keys, of the fields that match a
// name. An ordinary reader may ask this, but not for the whole mapping. It gives
// none where that is refused too, and none for remote clusters.
func (c *Call) FieldMappings(ctx context.Context, index, fields string, keys ...string) ([]FieldMapping, error) {
	if index = Local(index); index == "" {
		return nil, nil
	}
	var reply map[string]struct {
		Fields map[string]struct {
			Mapping map[string]FieldMapping `json:"mapping"`
		} `json:"mappings"`
	}
	query := url.Values{"filter_path": {"**." + strings.Join(keys, ",**.")}}
	if err := c.describe(ctx, index, []string{index, "_mapping", "field", fields}, query, &reply); Optional(err) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var found []FieldMapping
	for index, mapped := range reply {
		for name, field := range mapped.Fields {
			for _, mapping := range field.Mapping {
				mapping.Index, mapping.Field = index, name
				found = append(found, mapping)
			}
		}
	}
	return found, nil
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
