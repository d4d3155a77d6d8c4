package core

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// Query runs a query in a cluster's own language.
var Query = op.New(op.About{
	Path: "query", Tool: "searchops_query", ReadsLogs: true, Timeout: callTimeout,
	Summary: "Run a bounded query DSL search on a cluster",
	Details: "For what logs and aggregate cannot express. No scripts, look-ups or unbounded buckets.",
	Examples: []string{
		`searchops query --dsl '{"range":{"http.response.status_code":{"gte":500}}}' --sort @timestamp:desc`,
		`searchops query --size 0 --aggs '{"slow":{"percentiles":{"field":"event.duration"}}}'`,
	},
}, runQuery)

// QueryInput is a raw search within a scope.
type QueryInput struct {
	query.Scope
	DSL            json.RawMessage `json:"dsl,omitempty" max:"32768" help:"Query clause, or a search body"`
	Aggs           json.RawMessage `json:"aggs,omitempty" max:"32768" help:"Named aggregations"`
	Size           *int            `json:"size,omitempty" default:"20" min:"0" max:"200" shrink:"true" help:"Hits to return"`
	Offset         int             `json:"offset,omitempty" min:"0" max:"10000" help:"Hits to skip"`
	Sort           []string        `json:"sort,omitempty" max:"8" help:"field, field:asc or field:desc"`
	Fields         []string        `json:"fields,omitempty" max:"100" help:"Fields of each hit; all if omitted"`
	TrackTotalHits bool            `json:"trackTotalHits,omitempty" help:"Count every match"`

	// pasted is what Normalize could not take from a pasted search body.
	pasted error
}

// Normalize takes a clause given as the query, and unpacks a whole search body,
// as people copy it from a console.
func (in *QueryInput) Normalize() {
	in.Scope.Normalize()
	if len(in.DSL) == 0 && strings.HasPrefix(strings.TrimSpace(in.Query), "{") {
		in.DSL, in.Query = json.RawMessage(in.Query), ""
	}
	var body map[string]json.RawMessage
	if json.Unmarshal(in.DSL, &body) != nil {
		return
	}
	parts := map[string]any{"query": &in.DSL, "aggs": &in.Aggs, "aggregations": &in.Aggs, "size": &in.Size, "from": &in.Offset, "track_total_hits": &in.TrackTotalHits}
	names := slices.Sorted(maps.Keys(body))
	if !slices.ContainsFunc(names, func(name string) bool { return parts[name] != nil }) {
		return
	}
	in.DSL = nil
	for _, name := range names {
		if parts[name] == nil || json.Unmarshal(body[name], parts[name]) != nil {
			in.pasted = fault.Invalid("the search body cannot have this %q", fault.Echo(name)).
				WithHint("A body takes query, aggs, size, from and track_total_hits. Use the parameters sort and fields for the order and the fields of the hits.")
		}
	}
}

// QueryResult holds documents as they are stored, redacted.
type QueryResult struct {
	Total int64 `json:"total"`
	// TotalIsLowerBound is set when counting stopped at Total.
	TotalIsLowerBound bool            `json:"totalIsLowerBound"`
	Returned          int             `json:"returned"`
	Truncated         bool            `json:"truncated"`
	Hits              []logs.RawHit   `json:"hits"`
	Aggregations      json.RawMessage `json:"aggregations,omitempty"`
	Reading
}

func runQuery(ctx context.Context, s *session.Session, in QueryInput) (*QueryResult, error) {
	if in.pasted != nil {
		return nil, in.pasted
	}
	request := logs.RawSearch{
		Clause: in.DSL, Aggregations: in.Aggs, Size: *in.Size, Offset: in.Offset,
		Sort: commaSeparated(in.Sort), Fields: commaSeparated(in.Fields), TrackTotalHits: in.TrackTotalHits,
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	raw, err := t.raw("query")
	if err != nil {
		return nil, err
	}
	request.Query = t.query()
	found, err := raw.RawSearch(ctx, request)
	if err != nil {
		return nil, err
	}
	result := &QueryResult{
		Total: found.Total, TotalIsLowerBound: found.TotalIsLowerBound, Returned: len(found.Hits),
		Truncated: found.TotalIsLowerBound || int64(in.Offset+len(found.Hits)) < found.Total,
		Hits:      append([]logs.RawHit{}, found.Hits...), Aggregations: found.Aggregations, Reading: t.reading(ctx, found.Coverage, found.Total),
	}
	return result, result.cutLongHits()
}

// cutLongHits turns a long document into a string that holds its beginning.
func (r *QueryResult) cutLongHits() (err error) {
	var c clipper
	for i, hit := range r.Hits {
		if len(hit.Source) <= maxRawHitChars {
			continue
		}
		text, before := string(redact.JSON(hit.Source)), c.cut
		if c.clip(&text, maxRawHitChars); c.cut > before {
			if r.Hits[i].Source, err = json.Marshal(text); err != nil {
				return err
			}
		}
	}
	if c.cut > 0 {
		r.Warn(fault.Warn("text_cut", "%s had over %d characters, and source holds the beginning as a string; ask for fewer fields.", doc.Counted(int64(c.cut), "hit"), maxRawHitChars))
	}
	return nil
}

// raw gives the provider's own query language, for the named use.
func (t *target) raw(use string) (logs.RawSearcher, error) {
	raw, ok := t.Provider.(logs.RawSearcher)
	if !ok {
		return nil, fault.New(fault.Unsupported, "%s needs a single cluster, and the source %q is not one", use, t.source.Name).
			WithHint("Use logs and aggregate with --dql.")
	}
	return raw, nil
}

// Document lists the hits as JSON, one to a row.
func (r *QueryResult) Document() *doc.Doc {
	title := someOf(r.Returned, r.Total, "hit")
	if r.TotalIsLowerBound {
		title += " or more"
	}
	rows := make([][]string, len(r.Hits))
	for i, hit := range r.Hits {
		rows[i] = []string{hit.Index, hit.ID, string(hit.Source)}
	}
	return r.document(title, func(d *doc.Doc) {
		d.Table([]doc.Column{{Name: "Index"}, {Name: "Id"}, {Name: "Document"}}, rows)
		if len(r.Aggregations) > 0 {
			d.Heading("Aggregations")
			d.JSON(r.Aggregations)
		}
	})
}
