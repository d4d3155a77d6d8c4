package mapping

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
)

// Kind is how a field's values can be compared.
type Kind int

// The kinds. Absent is also an object, which has no value of its own.
const (
	Absent Kind = iota
	Text
	Keyword
	Integer
	Float
	Date
	Boolean
	IP
	Other
)

// KindOf classifies a mapped type.
func KindOf(mapped string) Kind {
	switch mapped {
	case "", "unmapped", "object", "nested":
		return Absent
	case "text", "match_only_text", "pattern_text", "patterned_text":
		return Text
	case "keyword", "constant_keyword", "wildcard", "version":
		return Keyword
	case "long", "integer", "short", "byte", "unsigned_long":
		return Integer
	case "double", "float", "half_float", "scaled_float":
		return Float
	case "date", "date_nanos":
		return Date
	case "boolean":
		return Boolean
	case "ip":
		return IP
	}
	return Other
}

// Numeric reports whether the values are numbers.
func (k Kind) Numeric() bool { return k == Integer || k == Float }

// Textual reports whether the values are strings.
func (k Kind) Textual() bool { return k == Text || k == Keyword }

// Field says how one field can be asked about in a Layout.
type Field struct {
	Path string
	Type string
	Kind Kind
	// Whole is the path that matches whole values, Words the one that matches
	// analysed words, and Group the one that can be aggregated. Each is Path, a
	// multi-field of it, or empty.
	Whole, Words, Group string
	// Phrases is set when Words seems able to match a phrase without loading each document.
	Phrases bool
	// Nested is the nested object that holds the field, if any.
	Nested string
	// Scale is set on a level field that holds numbers.
	Scale parse.Scale
	// Role is set when the field stands for a role that events may also have from elsewhere.
	Role logs.Role
	// Unit is what 1 stands for in the field of logs.RoleDuration.
	Unit time.Duration
}

// Searchable reports whether any query can look at the field.
func (f Field) Searchable() bool { return f.Whole != "" || f.Words != "" }

// Like matches the documents in which a term of path, which is Whole or Words,
// is these parts with any text between them, in any letter case.
func (f Field) Like(path string, parts ...string) dsl.Object {
	// Before 2.19, OpenSearch gets case_insensitive wrong on a field of type wildcard.
	if f.Type != "wildcard" && dsl.IsASCII(strings.Join(parts, "")) {
		return dsl.Wildcard(path, parts...)
	}
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = dsl.QuoteFolded(part)
	}
	return dsl.Regexp(path, strings.Join(quoted, ".*"), "NONE")
}

// Level reads a value of a level field.
func (f Field) Level(value string) logs.Level {
	return cmp.Or(f.Scale, parse.ScaleFor(f.Path, numbers([]string{value}))).Parse(value)
}

// Within lets a clause about the field reach into its nested object.
func (f Field) Within(clause dsl.Object) dsl.Object {
	if f.Nested == "" || dsl.IsNothing(clause) {
		return clause
	}
	return dsl.Object{"nested": dsl.Object{"path": f.Nested, "query": clause}}
}

// Exists matches the documents with a value that a query can see.
func (f Field) Exists() dsl.Object {
	switch {
	case f.Words != "":
		return f.Within(dsl.Exists(f.Words))
	case f.Whole != "":
		return f.Within(dsl.Exists(f.Whole))
	}
	return dsl.Nothing()
}

// mapped is a field's type and abilities in one index.
type mapped struct {
	Type                     string
	Searchable, Aggregatable bool
	// Unused is set when the documents seem not to have the field.
	Unused bool
}

// fieldTypes holds the fields of one index that a call cares about.
type fieldTypes map[string]mapped

func (m fieldTypes) field(path string) Field {
	if path == "_index" {
		return Field{Path: path, Type: "keyword", Kind: Keyword, Whole: path, Group: path}
	}
	field := Field{Path: path, Type: m[path].Type, Kind: KindOf(m[path].Type)}
	for _, parent := range parents(path) {
		switch m[parent].Type {
		case "nested":
			field.Nested = parent
		case "flat_object", "flattened":
			// Its leaves can be matched, but an aggregation gives junk keys.
			return Field{Path: path, Type: m[parent].Type, Kind: Keyword, Whole: path}
		}
	}
	if field.Kind == Absent || field.Kind == Other {
		return field
	}
	for _, variant := range append([]string{path}, m.multiFields(path)...) {
		is := m[variant]
		kind := KindOf(is.Type)
		whole := variant == path || kind == Keyword && field.Kind == Text
		switch {
		case kind == Text && is.Searchable && field.Words == "":
			field.Words, field.Phrases = variant, is.Type == "text"
		case kind != Text && whole && (is.Searchable || is.Aggregatable) && field.Whole == "":
			field.Whole = variant
			if is.Aggregatable && field.Nested == "" {
				field.Group = variant
			}
		}
	}
	return field
}

// multiFields lists the other ways in which a leaf is indexed.
func (m fieldTypes) multiFields(path string) []string {
	var found []string
	for other := range m {
		// Elasticsearch's pattern_text keeps a hash of the template there, not the value.
		if strings.HasPrefix(other, path+".") && other != path+".template_id" {
			found = append(found, other)
		}
	}
	slices.Sort(found)
	return found
}

// parents gives "a" and "a.b" for "a.b.c".
func parents(path string) []string {
	var found []string
	for i := range len(path) {
		if path[i] == '.' {
			found = append(found, path[:i])
		}
	}
	return found
}
