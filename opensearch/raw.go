package opensearch

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/guard"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// RawSearch runs a query in the DSL after checking it against an allow-list.
// The query names fields as the mapping does, not by role.
func (p *Provider) RawSearch(ctx context.Context, search logs.RawSearch) (*logs.RawResult, error) {
	if search.Size < 0 || search.Size > maxRawSize || search.Offset < 0 || search.Offset+search.Size > maxRawWindow {
		return nil, fault.New(fault.InvalidParameter, "a raw search gives up to %d hits from among the first %d", maxRawSize, maxRawWindow).
			WithHint("Use `searchops logs` and its cursor to page further.")
	}
	checked, err := guard.Check(guard.Request{Clause: search.Clause, Aggregations: search.Aggregations, Sort: search.Sort, Range: search.Range})
	if err != nil {
		return nil, err
	}
	var sorted []string
	for _, key := range checked.Sort {
		sorted = append(sorted, key.Field)
	}
	return run(ctx, p, ask{Query: search.Query, fields: slices.Concat(sorted, checked.Aggregated), raw: checked.Fields}, func(op *operation) (*logs.RawResult, error) {
		selections, err := op.selectAll(ctx, false)
		if err != nil || len(selections)+len(op.spans) == 0 {
			return &logs.RawResult{Coverage: op.call.Coverage(op.fields)}, err
		}
		body, err := rawBody(op, selections, search, checked)
		if err != nil {
			return nil, err
		}
		reply, err := op.call.Search(ctx, rest.Search{Index: op.index, Body: body, ClientCap: true}, nil)
		if err != nil {
			return nil, err
		}
		result := &logs.RawResult{
			Coverage: op.call.Coverage(op.fields), Total: reply.Hits.Total.Value, TotalIsLowerBound: reply.Hits.Total.Relation == "gte", Aggregations: checked.RedactKeys(reply.Aggregations),
		}
		for _, hit := range reply.Hits.Hits {
			if hit.Source == nil {
				hit.Source = []byte("{}")
			}
			result.Hits = append(result.Hits, logs.RawHit{ID: hit.ID, Index: hit.Index, Source: hit.Source})
		}
		return result, nil
	})
}

func rawBody(op *operation, selections []*census.Selection, search logs.RawSearch, checked *guard.Checked) (dsl.Object, error) {
	if err := refuseTelling(op, checked); err != nil {
		return nil, err
	}
	var scopes []dsl.Object
	for _, s := range selections {
		scopes = append(scopes, dsl.All(s.Layout.Own(), s.During(s.Query())))
	}
	for _, reader := range op.spans {
		if search.Filter == nil { // spans are no log events, so none passes a filter
			scopes = append(scopes, dsl.All(reader.Layout.Own(), reader.During(nil)))
		}
	}
	for _, l := range op.layouts {
		for _, name := range checked.Timed {
			// Only the field that the range holds can be trusted to stay within the buckets that were counted.
			if name != l.Clock.Path() {
				return nil, fault.New(fault.InvalidParameter, "a date_histogram may use only the timestamp field %q", l.Clock.Path()).
					WithHint("Use date_range for another field.")
			}
		}
	}
	for _, name := range checked.Aggregated {
		if _, err := commonField(op, name); err != nil {
			return nil, err
		}
	}
	body := dsl.Object{
		"size": search.Size, "from": search.Offset, "track_total_hits": rawTotal,
		// The boost changes no order. It keeps the server from reducing this to a bare range query; see dsl.Filtered.
		"query": dsl.Object{"bool": dsl.Object{"filter": dsl.Any(scopes...), "must": checked.Clause(op.fields[logs.RoleMessage].Name), "boost": 2}},
	}
	if search.TrackTotalHits {
		body["track_total_hits"] = true
	}
	if aggs := checked.Aggregations(op.fields[logs.RoleMessage].Name); len(aggs) > 0 {
		body["aggs"] = aggs
	}
	if len(search.Fields) > 0 {
		body["_source"] = withPairNames(op, search.Fields)
	}
	var order []dsl.Object
	for _, key := range checked.Sort {
		clause, err := sortClause(op, key)
		if err != nil {
			return nil, err
		}
		order = append(order, clause)
	}
	if len(order) > 0 {
		body["sort"] = order
	}
	return body, nil
}

// commonField refuses a field whose types cannot be aggregated or sorted together,
// and warns of indices that lack it, which the server leaves out in silence.
func commonField(op *operation, name string) (mapping.Field, error) {
	var common mapping.Field
	var types, lacking []string
	conflict := false
	for _, l := range op.layouts {
		field := l.Field(name)
		if field.Kind == mapping.Absent {
			lacking = append(lacking, l.Name())
			continue
		}
		if types = append(types, field.Type+" in "+l.Name()); common.Path == "" {
			common = field
		}
		conflict = conflict || field.Kind != common.Kind
		if field.Type == "flat_object" {
			return common, fault.New(fault.InvalidParameter, "%q lies in a flat_object, which cannot be aggregated or sorted", name).WithHint("Use `searchops aggregate --group-by`.")
		}
	}
	if conflict {
		return common, fault.New(fault.InvalidParameter, "%q is %s", name, strings.Join(types, "; ")).
			WithHint("Name indices that agree, or use `searchops aggregate`, which handles each mapping apart.")
	}
	if len(types) > 0 && len(lacking) > 0 {
		op.call.Warn(fault.Warn("field_not_found", "The field %q is not mapped in %s.", name, strings.Join(lacking, "; ")))
	}
	return common, nil
}

func sortClause(op *operation, key guard.SortKey) (dsl.Object, error) {
	field, err := commonField(op, key.Field)
	if err != nil {
		return nil, err
	}
	if field.Group == "" {
		return nil, fault.New(fault.InvalidParameter, "%q is not a field that can be sorted on", key.Field).WithHint("Choose one that `searchops mapping` shows as groupable.")
	}
	options := dsl.Object{"order": key.Order, "unmapped_type": field.Type}
	switch field.Kind {
	case mapping.Text, mapping.Keyword:
		options["unmapped_type"] = "keyword"
	case mapping.Date: // or milliseconds and nanoseconds would be compared as they stand
		if len(op.layouts) > 1 {
			options["numeric_type"] = "date_nanos"
		}
	}
	return dsl.Object{field.Group: options}, nil
}
