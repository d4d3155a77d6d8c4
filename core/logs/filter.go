package logs

import "github.com/searchops-dev/searchops/core/pattern"

// Filter is a condition on events, built from the types in this file. The nil
// Filter holds for every event.
type Filter interface{ isFilter() }

// All holds when each of its filters does.
type All []Filter

// Any holds when at least one of its filters does.
type Any []Filter

// Not holds when its filter does not, also for events that lack the field.
type Not struct{ Filter Filter }

// MinLevel holds for events at this level or worse, and never for an event
// that states no level.
type MinLevel struct{ Level Level }

// Equals holds when the field's whole value, or one of its values, is Value.
// Letter case counts, except that RoleLevel compares on the common scale.
type Equals struct{ Field, Value string }

// Compare holds when the field is at least or at most Value: as numbers where
// both are numbers, otherwise as text.
type Compare struct {
	Field string
	Op    Op
	Value string
}

// Op is the direction of a Compare.
type Op string

// The comparisons.
const (
	AtLeast Op = ">="
	AtMost  Op = "<="
)

// Text holds when the event, as it was written, contains the word or phrase, in any letter case.
// No character in it has a special meaning.
type Text struct{ Phrase string }

// Contains holds when a value of the field contains the phrase, in any letter case.
type Contains struct{ Field, Phrase string }

// Wildcard holds when a whole value of the field is these parts in their order,
// with any text between them. Letter case does not count. An empty first or last
// part leaves that end open.
type Wildcard struct {
	Field string
	Parts []string
}

// Exists holds when the event has a value for the field.
type Exists struct{ Field string }

// Matches holds for exactly the events that a census counts under the template.
type Matches struct{ Template *pattern.Template }

func (All) isFilter()      {}
func (Any) isFilter()      {}
func (Not) isFilter()      {}
func (MinLevel) isFilter() {}
func (Equals) isFilter()   {}
func (Compare) isFilter()  {}
func (Text) isFilter()     {}
func (Contains) isFilter() {}
func (Wildcard) isFilter() {}
func (Exists) isFilter()   {}
func (Matches) isFilter()  {}

// And joins filters into one flat All, leaving out nil ones. It gives nil for none.
func And(filters ...Filter) Filter {
	var all All
	for _, filter := range filters {
		switch f := filter.(type) {
		case nil:
		case All:
			all = append(all, f...)
		default:
			all = append(all, f)
		}
	}
	if len(all) == 0 {
		return nil
	}
	return all
}

// Leaves lists the conditions at the ends of a filter's tree.
func Leaves(filter Filter) []Filter {
	var children []Filter
	switch f := filter.(type) {
	case nil:
	case Not:
		return Leaves(f.Filter)
	case All:
		children = f
	case Any:
		children = f
	default:
		return []Filter{f}
	}
	var leaves []Filter
	for _, child := range children {
		leaves = append(leaves, Leaves(child)...)
	}
	return leaves
}
