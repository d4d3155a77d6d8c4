// Package guard holds raw queries to an allow-list. It parses them and hands on
// only what it has checked, so no second reading of the same bytes can differ.
package guard

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Request is what a user wrote. Each part may be empty.
type Request struct {
	Clause, Aggregations json.RawMessage
	Sort                 []string
	// Range is what the query will be held to.
	Range logs.Range
}

// Checked is a request that passed.
type Checked struct {
	// Fields lists every field that is named, Aggregated those whose values are
	// aggregated, and Timed those of a date_histogram.
	Fields, Aggregated, Timed []string
	// Listed are the fields whose values come back as keys, and InPart those that may be matched by a part of a value.
	Listed, InPart []string
	Sort           []SortKey

	clause, aggs object

	span                       logs.Range
	clauses, buckets, aggCount int
}

// SortKey is a field and "asc" or "desc".
type SortKey struct{ Field, Order string }

type object = map[string]any

// Check refuses anything that is not known to be a bounded read.
func Check(request Request) (*Checked, error) {
	c := &Checked{span: request.Range}
	var err error
	if c.clause, err = parse("query", request.Clause); err != nil {
		return nil, err
	}
	if c.aggs, err = parse("aggregations", request.Aggregations); err != nil {
		return nil, err
	}
	if len(c.clause) > 0 {
		if err := c.query(c.clause, 0); err != nil {
			return nil, err
		}
	}
	if err := c.aggregations(c.aggs, 1, 0); err != nil {
		return nil, err
	}
	if err := c.sort(request.Sort); err != nil {
		return nil, err
	}
	if c.Fields = slices.Compact(slices.Sorted(slices.Values(c.Fields))); len(c.Fields) > maxFields {
		return nil, refuse("the query names more than %d fields", maxFields)
	}
	return c, nil
}

// Clause gives the query. A text query without fields searches the message, since
// one over all fields would confirm guesses at secret ones.
func (c *Checked) Clause(message string) dsl.Object {
	if len(c.clause) == 0 {
		return dsl.Everything()
	}
	return withFields(c.clause, message).(object)
}

// Aggregations gives the aggregations, with text queries as in Clause.
func (c *Checked) Aggregations(message string) dsl.Object {
	return withFields(c.aggs, message).(object)
}

// defaultFields stands for the message field until that is known.
type defaultFields struct{}

func withFields(value any, message string) any {
	switch v := value.(type) {
	case defaultFields:
		return []string{message}
	case []any:
		list := make([]any, len(v))
		for i, item := range v {
			list[i] = withFields(item, message)
		}
		return list
	case object:
		copied := make(object, len(v))
		for key, item := range v {
			copied[key] = withFields(item, message)
		}
		return copied
	}
	return value
}

const allowed = "Queries: bool, constant_score, dis_max, nested, term, terms, ids, range, exists, prefix, wildcard, regexp, fuzzy, the match family, " +
	"query_string, simple_query_string. Aggregations: terms, date_histogram, histogram, range, date_range, filter, filters, missing, " +
	"avg, min, max, sum, stats, extended_stats, value_count, cardinality, percentiles."

func refuse(format string, args ...any) *fault.Error {
	return fault.New(fault.InvalidParameter, format, args...).WithHint("%s", allowed)
}

func parse(what string, raw json.RawMessage) (object, error) {
	if len(raw) > maxBytes {
		return nil, refuse("the %s must be at most %d KiB", what, maxBytes>>10)
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var parsed object
	err := decoder.Decode(&parsed)
	if _, trailing := decoder.Token(); err != nil && !errors.Is(err, io.EOF) || !errors.Is(trailing, io.EOF) {
		return nil, refuse("the %s must be one JSON object", what)
	}
	return parsed, nil
}

func (c *Checked) sort(keys []string) error {
	if len(keys) > maxSortKeys {
		return refuse("a query may sort by up to %d fields", maxSortKeys)
	}
	for _, key := range keys {
		field, order, _ := strings.Cut(key, ":")
		if order = strings.ToLower(order); order == "" {
			order = "asc"
		}
		if order != "asc" && order != "desc" {
			return refuse("the sort %.80q is not field, field:asc or field:desc", key)
		}
		if err := c.values(field); err != nil {
			return err
		}
		c.Sort = append(c.Sort, SortKey{field, order})
	}
	return nil
}

// field accepts the plain name of one field.
func (c *Checked) field(value any) error {
	name, _ := value.(string)
	if name == "" || len(name) > maxFieldLength || strings.ContainsAny(name, `*?,\`) {
		return refuse("a field must be named in full, without wildcards; %.80q is not", name)
	}
	c.Fields = append(c.Fields, name)
	return nil
}

// values accepts a field whose values are loaded. For _id that would be onto the node's heap.
func (c *Checked) values(value any) error {
	if name, _ := value.(string); slices.Contains([]string{"_id", "_script", "_geo_distance", "_doc", "_score"}, name) {
		return refuse("%s cannot be sorted or aggregated on", name)
	}
	return c.field(value)
}

// options accepts an object with only the listed keys. Those that end in "{}"
// may hold anything, and are the caller's to check; the others hold plain values.
func options(kind string, value any, allowed ...string) (object, error) {
	body, ok := value.(object)
	if !ok {
		return nil, refuse("%s takes an object", kind)
	}
	for _, key := range slices.Sorted(maps.Keys(body)) {
		switch {
		case slices.Contains(allowed, key+"{}"):
		case !slices.Contains(allowed, key) || strings.HasSuffix(key, "{}"):
			return nil, refuse("%s may not have %.40q", kind, key)
		case !plain(body[key]):
			return nil, refuse("%s of %s takes a plain value", key, kind)
		}
	}
	return body, nil
}

func plain(value any) bool {
	switch value.(type) {
	case object, []any:
		return false
	}
	return true
}

func plainList(value any) ([]any, bool) {
	list, ok := value.([]any)
	return list, ok && !slices.ContainsFunc(list, func(item any) bool { return !plain(item) })
}

// single takes apart an object with one key.
func single(what string, value any) (string, any, error) {
	if body, _ := value.(object); len(body) == 1 {
		for key, inner := range body {
			return key, inner, nil
		}
	}
	return "", nil, refuse("%s must be an object with exactly one key", what)
}
