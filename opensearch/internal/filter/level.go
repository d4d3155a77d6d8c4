package filter

import (
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// Levels is what is known of how the events of a layout show their level.
type Levels struct {
	// Values holds, by path, what the level fields were seen to hold, so that any
	// spelling is read as in a file. For a field that it lacks the common spellings are assumed.
	Values map[string][]string
	// AllStated is set when every event has a known level in the first field.
	AllStated bool
	// Marks tell the level of most events that state none.
	Marks Marks
}

// AtLeast lists a level and the worse ones.
func AtLeast(level logs.Level) []logs.Level { return logs.Levels[max(level.Rank()-1, 0):] }

func except(levels []logs.Level) []logs.Level {
	return slices.DeleteFunc(slices.Clone(logs.Levels), func(l logs.Level) bool { return slices.Contains(levels, l) })
}

// levelsPassing lists the levels for which one condition on the level holds; ok is false for any other filter.
func levelsPassing(filter logs.Filter, zone *time.Location) (levels []logs.Level, ok bool) {
	switch filter.(type) {
	case logs.All, logs.Any, logs.Not:
		return nil, false
	}
	if !slices.Equal(count.FieldsOf(filter), []string{string(logs.RoleLevel)}) {
		return nil, false
	}
	holds := count.Compile(filter, zone)
	return slices.DeleteFunc(slices.Clone(logs.Levels), func(l logs.Level) bool { return !holds(&parse.Record{Level: uint8(l.Rank())}) }), true
}

// Bounds encloses the events at some levels.
func (v Levels) Bounds(l *mapping.Layout, levels ...logs.Level) Bounds {
	if v.AllStated || len(levels) == 0 {
		return exactly(v.Known(l, levels...))
	}
	return Bounds{v.Known(l, levels...), dsl.Not(v.Known(l, except(levels)...))}
}

// Known matches the events that a field or a mark puts at one of the levels.
func (v Levels) Known(l *mapping.Layout, levels ...logs.Level) dsl.Object {
	marked := v.Marks.clause(l.Message(), levels)
	return dsl.Any(v.Stated(l, levels...), dsl.Without(marked, v.Stated(l, logs.Levels...)))
}

// Stated matches the events in which the first field that holds a known level holds one of these.
func (v Levels) Stated(l *mapping.Layout, levels ...logs.Level) dsl.Object {
	var clauses, earlier []dsl.Object
	for _, field := range l.Levels {
		clause := v.holds(field, levels)
		if len(levels) < len(logs.Levels) {
			clause = dsl.Without(clause, dsl.Any(earlier...))
		}
		clauses, earlier = append(clauses, clause), append(earlier, v.holds(field, logs.Levels))
		if v.AllStated {
			break
		}
	}
	if l.OmitsInfo() && slices.Contains(levels, logs.Info) {
		clauses = append(clauses, dsl.Not(l.Role(logs.RoleLevel).Exists()))
	}
	return dsl.Any(clauses...)
}

func (v Levels) holds(field mapping.Field, levels []logs.Level) dsl.Object {
	if values, seen := v.Values[field.Path]; seen {
		return dsl.Terms(field.Group, slices.DeleteFunc(slices.Clone(values), func(value string) bool { return !slices.Contains(levels, field.Level(value)) })...)
	}
	var words []string
	var bands []dsl.Object
	for _, level := range levels {
		words = append(words, level.Words()...)
		if low, high, ok := field.Scale.Range(level); ok && high <= maxLevelNumber {
			bands = append(bands, dsl.Range(field.Whole, dsl.Object{"gte": low, "lte": high}))
		}
	}
	switch {
	case field.Kind.Numeric() || len(words) == 0:
		return field.Within(dsl.Any(bands...))
	case field.Whole == "":
		return field.Within(dsl.Terms(field.Words, words...))
	}
	for _, word := range slices.Clone(words) {
		words = append(words, strings.ToUpper(word), strings.ToUpper(word[:1])+word[1:])
	}
	return field.Within(dsl.Terms(field.Whole, slices.DeleteFunc(words, func(word string) bool { return !parses(field, word) })...))
}

// maxLevelNumber fits a field of any numeric type.
const maxLevelNumber = 127
