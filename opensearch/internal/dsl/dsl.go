// Package dsl builds query clauses. Values enter only as JSON values, so log
// text never becomes syntax.
package dsl

import (
	"reflect"
	"slices"
	"strings"
)

// Object is a JSON object of a request: a clause, an aggregation or a body.
type Object map[string]any

// Everything matches every document.
func Everything() Object { return Object{"match_all": Object{}} }

// Nothing matches no document.
func Nothing() Object { return Object{"match_none": Object{}} }

// IsEverything reports whether the clause is Everything or nil.
func IsEverything(clause Object) bool { return clause == nil || clause["match_all"] != nil }

// IsNothing reports whether the clause is Nothing.
func IsNothing(clause Object) bool { return clause["match_none"] != nil }

// All matches what every clause does. A nil clause matches everything.
func All(clauses ...Object) Object {
	var kept []Object
	for _, clause := range clauses {
		if IsNothing(clause) {
			return clause
		}
		if !IsEverything(clause) {
			kept = append(kept, clause)
		}
	}
	switch len(kept) {
	case 0:
		return Everything()
	case 1:
		return kept[0]
	}
	return Object{"bool": Object{"filter": kept}}
}

// Any matches what at least one clause does.
func Any(clauses ...Object) Object {
	var kept []Object
	for _, clause := range clauses {
		if IsEverything(clause) {
			return Everything()
		}
		if !IsNothing(clause) {
			kept = append(kept, clause)
		}
	}
	if len(kept) == 1 {
		return kept[0]
	}
	return AtLeast(1, kept...)
}

// Spread matches what All(each, either) does, with the first clause inside every alternative of the
// second. The server then steps from one candidate to the next, and does not try every document on them all.
func Spread(each, either Object) Object {
	parts, _ := either["bool"].(Object)
	if parts["minimum_should_match"] != 1 {
		return All(each, either)
	}
	return Any(Map(parts["should"].([]Object), func(part Object) Object { return Spread(each, part) })...)
}

// AtLeast matches what n of the clauses do.
func AtLeast(n int, clauses ...Object) Object {
	if len(clauses) < n {
		return Nothing()
	}
	return Object{"bool": Object{"should": clauses, "minimum_should_match": n}}
}

// Map gives the clause of each item.
func Map[T any](items []T, clause func(T) Object) []Object {
	clauses := make([]Object, len(items))
	for i, item := range items {
		clauses[i] = clause(item)
	}
	return clauses
}

// Not matches what the clause does not.
func Not(clause Object) Object { return Without(Everything(), clause) }

// Without matches what keep does and drop does not.
func Without(keep, drop Object) Object {
	switch {
	case IsNothing(keep), IsEverything(drop):
		return Nothing()
	case IsNothing(drop):
		return keep
	case reflect.DeepEqual(keep, drop):
		return Nothing()
	}
	return Object{"bool": Object{"filter": []Object{keep}, "must_not": []Object{drop}}}
}

// Filtered runs a clause without scoring, which lets the server cache it. It also avoids
// a fault in OpenSearch 3.5: a histogram with a metric fails under a bare range query.
func Filtered(clause Object) Object { return Object{"bool": Object{"filter": []Object{clause}}} }

// Terms matches the documents that hold one of the values as it stands.
func Terms(field string, values ...string) Object {
	switch len(values) {
	case 0:
		return Nothing()
	case 1:
		return Object{"term": Object{field: values[0]}}
	}
	return Object{"terms": Object{field: values}}
}

// Exists matches the documents with an indexed value in the field.
func Exists(field string) Object { return Object{"exists": Object{"field": field}} }

// Range takes bounds such as {"gte": 1}.
func Range(field string, bounds Object) Object { return Object{"range": Object{field: bounds}} }

// AllWords matches the documents whose analysed field holds every word of the
// text, and all documents if the analyser finds no word in it.
func AllWords(field, text string) Object {
	return Object{"match": Object{field: Object{"query": text, "operator": "and", "zero_terms_query": "all"}}}
}

// Phrase matches the documents whose analysed field holds the words of the text in a row.
func Phrase(field, text string) Object {
	return Object{"match_phrase": Object{field: Object{"query": text, "zero_terms_query": "all"}}}
}

// AnyWord matches the documents whose analysed field holds a word of the text.
func AnyWord(field, text string) Object {
	return Object{"match": Object{field: Object{"query": text}}}
}

// Wildcard matches the documents with a term that is these parts in their order,
// with any text between them, in any ASCII letter case.
func Wildcard(field string, parts ...string) Object {
	escaped := make([]string, len(parts))
	for i, part := range parts {
		escaped[i] = strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`).Replace(part)
	}
	return Object{"wildcard": Object{field: Object{"value": strings.Join(escaped, "*"), "case_insensitive": true}}}
}

// Regexp matches whole terms. Flags names Lucene's optional operators, or is "NONE".
func Regexp(field, expression, flags string) Object {
	return Object{"regexp": Object{field: Object{"value": expression, "flags": flags}}}
}

// Ref names a document. Ids are unique only within an index.
type Ref struct{ Index, ID string }

// Documents matches exactly these documents.
func Documents(refs []Ref) Object {
	var indices []string
	ids := map[string][]string{}
	for _, ref := range refs {
		if ids[ref.Index] == nil {
			indices = append(indices, ref.Index)
		}
		ids[ref.Index] = append(ids[ref.Index], ref.ID)
	}
	slices.Sort(indices)
	var clauses []Object
	for _, index := range indices {
		slices.Sort(ids[index])
		for some := range slices.Chunk(ids[index], MaxHits) {
			clauses = append(clauses, All(Terms("_index", index), Object{"ids": Object{"values": some}}))
		}
	}
	return Any(clauses...)
}

// Shuffled adds to each document's score a number in [0, 1) that depends only on
// the seed, the shard and the document's value of a numeric field.
func Shuffled(query Object, seed int, field string) Object {
	return Object{"function_score": Object{
		"query": query, "boost_mode": "sum", "random_score": Object{"seed": seed, "field": field},
	}}
}

// Best matches what the filter and one of the scored clauses do, with the highest of their scores.
func Best(filter Object, scored ...Object) Object {
	return Object{"bool": Object{"filter": filter, "must": Object{"dis_max": Object{"queries": scored}}}}
}

// Filters is the aggregation with a bucket for each clause, in their order.
func Filters(clauses []Object) Object { return Object{"filters": Object{"filters": clauses}} }

// Values is the aggregation with a bucket for each of the most common values.
func Values(field string, size int) Object {
	return Object{"terms": Object{"field": field, "size": size, "shard_size": size}}
}

// With gives an aggregation its sub-aggregations.
func With(aggregation, inner Object) Object {
	if len(inner) > 0 {
		aggregation["aggs"] = inner
	}
	return aggregation
}

// Scored gives every match of the clause one score.
func Scored(clause Object, score float64) Object {
	return Object{"constant_score": Object{"filter": clause, "boost": score}}
}

// Leaves estimates how many clauses a query of this package comes to on the
// server, which refuses more than 1,024.
func Leaves(clause Object) int {
	if match, ok := clause["match"].(Object); ok {
		for _, options := range match {
			text, _ := options.(Object)["query"].(string)
			return max(len(Words(text)), 1)
		}
	}
	if nested, ok := clause["nested"].(Object); ok {
		return Leaves(nested["query"].(Object))
	}
	if scored, ok := clause["constant_score"].(Object); ok {
		return Leaves(scored["filter"].(Object))
	}
	parts, ok := clause["bool"].(Object)
	if !ok {
		return 1
	}
	leaves := 0
	for _, part := range parts {
		children, _ := part.([]Object)
		for _, child := range children {
			leaves += Leaves(child)
		}
	}
	return leaves
}
