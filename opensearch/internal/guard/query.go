package guard

import (
	"maps"
	"slices"
	"strings"
	"unicode"
)

// onField gives the options of the queries that look like {kind: {field: value or options}}.
func onField(kind string) (allowed []string, ok bool) {
	switch kind {
	case "term", "prefix":
		return []string{"value", "case_insensitive"}, true
	case "wildcard":
		return []string{"value", "wildcard", "case_insensitive"}, true
	case "regexp":
		return []string{"value", "flags", "case_insensitive"}, true
	case "fuzzy":
		return []string{"value", "fuzziness", "prefix_length", "transpositions"}, true
	case "range":
		return []string{"gt", "gte", "lt", "lte", "from", "to", "include_lower", "include_upper", "format", "time_zone"}, true
	case "match", "match_bool_prefix":
		return []string{"query", "operator", "minimum_should_match", "fuzziness", "prefix_length", "lenient", "zero_terms_query", "analyzer"}, true
	case "match_phrase", "match_phrase_prefix":
		return []string{"query", "slop", "zero_terms_query", "analyzer"}, true
	}
	return nil, false
}

func (c *Checked) query(clause any, depth int) error {
	kind, body, err := single("a query clause", clause)
	if err != nil {
		return err
	}
	if c.clauses++; c.clauses > maxClauses || depth > maxDepth {
		return refuse("a query may have up to %d clauses, nested %d deep", maxClauses, maxDepth)
	}
	if allowed, ok := onField(kind); ok {
		field, value, err := single(kind, body)
		if err == nil && !plain(value) {
			_, err = options(kind, value, append(allowed, "boost")...)
		}
		if err != nil {
			return err
		}
		if given, _ := value.(object); !slices.Contains([]string{"term", "match", "match_phrase"}, kind) || given["fuzziness"] != nil || given["analyzer"] != nil {
			c.InPart = append(c.InPart, field)
		}
		return c.field(field)
	}
	switch kind {
	case "match_all", "match_none":
		_, err = options(kind, body, "boost")
		return err
	case "bool":
		return c.compound(kind, body, depth, "must{}", "filter{}", "should{}", "must_not{}", "minimum_should_match", "adjust_pure_negative")
	case "constant_score":
		return c.compound(kind, body, depth, "filter{}")
	case "dis_max":
		return c.compound(kind, body, depth, "queries{}", "tie_breaker")
	case "nested":
		return c.compound(kind, body, depth, "query{}", "path", "score_mode", "ignore_unmapped")
	case "exists":
		exists, err := options(kind, body, "field", "boost")
		if err != nil {
			return err
		}
		return c.field(exists["field"])
	case "terms", "ids":
		return c.list(kind, body)
	case "multi_match", "simple_query_string", "query_string":
		return c.text(kind, body)
	}
	return refuse("the query type %.40q is not allowed", kind)
}

func (c *Checked) compound(kind string, value any, depth int, allowed ...string) error {
	body, err := options(kind, value, append(allowed, "boost")...)
	if err != nil {
		return err
	}
	for _, key := range slices.Sorted(maps.Keys(body)) {
		if !slices.Contains(allowed, key+"{}") {
			continue
		}
		children, isList := body[key].([]any)
		if !isList {
			children = []any{body[key]}
		}
		for _, child := range children {
			if err := c.query(child, depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

// list accepts only values that are written out. An object in their place would look them up in another index.
func (c *Checked) list(kind string, value any) error {
	body, _ := value.(object)
	if body = maps.Clone(body); len(body) > 1 && plain(body["boost"]) {
		delete(body, "boost")
	}
	field, values, err := single(kind, body)
	if err != nil {
		return err
	}
	if _, ok := plainList(values); !ok {
		return refuse("%s takes a list of values; a look-up in an index is not allowed", kind)
	}
	if kind == "ids" {
		return nil
	}
	return c.field(field)
}

func (c *Checked) text(kind string, value any) error {
	body, err := options(kind, value, "query", "fields{}", "default_field", "type", "operator", "default_operator", "minimum_should_match",
		"lenient", "analyze_wildcard", "slop", "flags", "fuzziness", "tie_breaker", "time_zone", "analyzer", "boost")
	if err != nil {
		return err
	}
	fields, ok := plainList(body["fields"])
	if body["fields"] != nil && !ok {
		return refuse("fields of %s takes a list of names", kind)
	}
	if name, given := body["default_field"]; given {
		fields = append(fields, name)
	}
	if delete(body, "default_field"); len(fields) == 0 {
		body["fields"] = defaultFields{}
	} else {
		body["fields"] = slices.Clone(fields)
	}
	if query, _ := body["query"].(string); kind == "query_string" {
		fields = append(fields, namedIn(query)...)
	}
	for _, field := range fields {
		name, _ := field.(string)
		name, _, _ = strings.Cut(name, "^")
		if err := c.field(name); err != nil {
			return err
		}
		c.InPart = append(c.InPart, name)
	}
	return nil
}

// namedIn lists whatever stands before a colon in a query string. It does not
// follow quotes or ranges: a parser that differed from the server's on where they
// end would let a field through, while one name too many does no harm.
func namedIn(query string) []any {
	var names []any
	pieces := strings.Split(query, ":")
	for _, piece := range pieces[:len(pieces)-1] {
		piece = strings.TrimRightFunc(piece, unicode.IsSpace)
		if strings.HasSuffix(piece, `\`) && !strings.HasSuffix(piece, `\\`) {
			continue // an escaped colon
		}
		words := strings.FieldsFunc(piece, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`()[]{}"/^~!`, r) })
		if len(words) == 0 {
			continue
		}
		// An escape may join words into one name, which is then refused for its backslash.
		name := strings.TrimLeft(words[len(words)-1], "+-")
		if len(words) > 1 && strings.HasSuffix(words[len(words)-2], `\`) {
			name = `\` + name
		}
		if name != "" {
			names = append(names, name)
		}
	}
	return names
}
