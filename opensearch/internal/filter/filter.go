// Package filter turns a filter tree into clauses for one layout. It does no I/O.
// A mapping cannot decide every filter, so the result has two clauses: events that
// surely pass, and events that may. Whoever runs it reads those in between.
package filter

import (
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// Bounds encloses the events that pass a filter: all that Sure matches do, and
// none that Possible does not match.
type Bounds struct{ Sure, Possible dsl.Object }

func exactly(clause dsl.Object) Bounds { return Bounds{clause, clause} }

func within(sure, maybe dsl.Object) Bounds { return Bounds{sure, dsl.Any(sure, maybe)} }

// Doubt matches the events that must be read to be decided.
func (b Bounds) Doubt() dsl.Object { return dsl.Without(b.Possible, b.Sure) }

func combine(join func(...dsl.Object) dsl.Object, parts []Bounds) Bounds {
	return Bounds{
		join(dsl.Map(parts, func(b Bounds) dsl.Object { return b.Sure })...),
		join(dsl.Map(parts, func(b Bounds) dsl.Object { return b.Possible })...),
	}
}

// Compiled is a filter for one layout.
type Compiled struct {
	Bounds
	// Doubtful matches the events between the bounds, and Undecided is what they must still pass.
	Doubtful  dsl.Object
	Undecided logs.Filter
	Warnings  []fault.Warning
}

// Compiler holds what clauses are built from. Beyond the layout it may be empty,
// which leaves more events in doubt.
type Compiler struct {
	Layout   *mapping.Layout
	Refusals dsl.Refusals
	Levels   Levels
	// Values holds every value of some of the fields that Listed names.
	Values map[string][]string
	// InUse holds the fields that some events were seen to have.
	InUse map[string]bool
	// SecretCopies are the fields that hold the values of others that may be secret.
	SecretCopies []string
	// Wary takes any text field to hold secrets.
	Wary bool

	warnings []fault.Warning
	err      error
}

// Compile builds the clauses.
func (c Compiler) Compile(filter logs.Filter) (*Compiled, error) {
	var decided []dsl.Object
	var open []Bounds
	compiled := new(Compiled)
	conditions, _ := logs.And(filter).(logs.All)
	for _, condition := range conditions {
		if bounds := c.compile(condition); reflect.DeepEqual(bounds.Sure, bounds.Possible) {
			decided = append(decided, bounds.Sure)
		} else {
			open, compiled.Undecided = append(open, bounds), logs.And(compiled.Undecided, condition)
		}
	}
	base, rest := dsl.All(decided...), combine(dsl.All, open)
	compiled.Bounds = Bounds{dsl.All(base, rest.Sure), dsl.All(base, rest.Possible)}
	compiled.Doubtful, compiled.Warnings = dsl.All(base, rest.Doubt()), c.warnings
	if room := c.Refusals.Room(); dsl.Leaves(compiled.Doubtful) > room || dsl.Leaves(compiled.Sure) > room {
		return c.withinRoom(conditions, compiled.Warnings), c.err
	}
	return compiled, c.err
}

// withinRoom serves a filter with more clauses than the server takes. It narrows
// by the conditions that fit, and leaves all of the deciding to the reader.
func (c *Compiler) withinRoom(conditions logs.All, warnings []fault.Warning) *Compiled {
	possible := dsl.Everything()
	for _, condition := range conditions {
		if narrower := dsl.All(possible, c.compile(condition).Possible); dsl.Leaves(narrower) <= c.Refusals.Room()/2 {
			possible = narrower
		}
	}
	return &Compiled{Bounds: Bounds{dsl.Nothing(), possible}, Doubtful: possible, Undecided: conditions, Warnings: warnings}
}

func (c *Compiler) warn(code, format string, args ...any) {
	c.warnings = append(c.warnings, fault.Warn(code, format, args...))
}

func (c *Compiler) compile(filter logs.Filter) Bounds {
	if levels, ok := levelsPassing(filter, c.Layout.Zone); ok {
		return c.Levels.Bounds(c.Layout, levels...)
	}
	switch f := filter.(type) {
	case nil:
		return exactly(dsl.Everything())
	case logs.All:
		return combine(dsl.All, c.each(f))
	case logs.Any:
		if field, values, ok := oneField(f); ok {
			return c.equals(c.Layout.Field(field), values)
		}
		return combine(dsl.Any, c.each(f))
	case logs.Not:
		inner := c.compile(f.Filter)
		return Bounds{dsl.Not(inner.Possible), dsl.Not(inner.Sure)}
	case logs.Equals:
		return c.equals(c.Layout.Field(f.Field), []string{f.Value})
	case logs.Compare:
		return c.unlessSecret(c.Layout.Field(f.Field), c.compare(f))
	case logs.Exists:
		return c.exists(c.Layout.Field(f.Field))
	case logs.Contains:
		return c.like(c.Layout.Field(f.Field), []string{"", f.Phrase, ""})
	case logs.Wildcard:
		return c.like(c.Layout.Field(f.Field), f.Parts)
	case logs.Text:
		return c.text(f.Phrase)
	case logs.Matches:
		return c.unlessSecret(c.Layout.Message(), c.matches(f.Template))
	}
	return Bounds{dsl.Nothing(), dsl.Everything()}
}

// unlessSecret leaves to the reader what the server finds by a part of a value that may be a secret,
// such as that of STRIPE_KEY. The server's count would spell it out.
func (c *Compiler) unlessSecret(field mapping.Field, b Bounds) Bounds {
	if field.Kind.Textual() && (c.Wary || redact.MayBeSecretKey(field.Path) || slices.Contains(c.SecretCopies, field.Path)) {
		b.Sure = dsl.Nothing()
	}
	return b
}

func (c *Compiler) each(filters []logs.Filter) []Bounds {
	bounds := make([]Bounds, len(filters))
	for i, filter := range filters {
		bounds[i] = c.compile(filter)
	}
	return bounds
}

// oneField recognises a list of values for one field, which needs only one clause.
func oneField(filters logs.Any) (field string, values []string, ok bool) {
	for _, filter := range filters {
		equals, ok := filter.(logs.Equals)
		if !ok || equals.Field == string(logs.RoleLevel) || values != nil && equals.Field != field {
			return "", nil, false
		}
		field, values = equals.Field, append(values, equals.Value)
	}
	return field, values, values != nil
}
