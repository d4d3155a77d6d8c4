// Package compile turns a filter tree into a clause for one layout. Where the
// mapping cannot decide a filter, it reads the doubtful events, decides them
// here and names them in the clause, so that totals and buckets are right too.
package compile

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Scope is a filter and its periods, compiled for a layout.
type Scope struct {
	Layout *layout.Layout
	// Filter holds only within the periods.
	Filter dsl.Object

	call    *rest.Call
	periods []logs.Range
	levels  *Levels
}

// New compiles a filter.
func New(ctx context.Context, call *rest.Call, l *layout.Layout, filter logs.Filter, periods ...logs.Range) (*Scope, error) {
	s := &Scope{Layout: l, Filter: dsl.Everything(), call: call, periods: periods}
	filters, _ := logs.And(filter).(logs.All)
	// Each filter narrows the events that the later, costlier ones may have to read.
	var clauses []dsl.Object
	for _, filter := range slices.SortedStableFunc(slices.Values(filters), func(a, b logs.Filter) int { return cost(a) - cost(b) }) {
		clause, err := s.compile(ctx, filter)
		if err != nil {
			return nil, err
		}
		clauses = append(clauses, clause)
		s.Filter = dsl.All(clauses...)
	}
	return s, nil
}

// Query matches the scope's events.
func (s *Scope) Query() dsl.Object { return dsl.All(s.Layout.Clock.DuringAny(s.periods), s.Filter) }

func cost(filter logs.Filter) int {
	switch f := filter.(type) {
	case logs.Not:
		return cost(f.Filter)
	case logs.Equals:
		return 0
	case logs.Text:
		return 2
	case logs.Matches:
		return 3
	}
	return 1
}

// Fields lists the fields and roles that a filter names.
func Fields(filter logs.Filter) []string {
	var children []logs.Filter
	switch f := filter.(type) {
	case logs.Equals:
		return []string{f.Field}
	case logs.Compare:
		return []string{f.Field}
	case logs.Not:
		return Fields(f.Filter)
	case logs.All:
		children = f
	case logs.Any:
		children = f
	}
	var fields []string
	for _, child := range children {
		fields = append(fields, Fields(child)...)
	}
	return fields
}

func (s *Scope) compile(ctx context.Context, filter logs.Filter) (dsl.Object, error) {
	switch f := filter.(type) {
	case nil:
		return dsl.Everything(), nil
	case logs.All:
		clauses, err := s.each(ctx, f)
		return dsl.All(clauses...), err
	case logs.Any:
		if field, values, ok := oneField(f); ok {
			return s.settle(ctx, s.equals(s.Layout.Field(field), values))
		}
		clauses, err := s.each(ctx, f)
		return dsl.Any(clauses...), err
	case logs.Not:
		clause, err := s.compile(ctx, f.Filter)
		return dsl.Not(clause), err
	case logs.MinLevel:
		return s.level(ctx, AtLeast(f.Level))
	case logs.Equals:
		if level := s.Layout.Level(f.Value); f.Field == string(logs.RoleLevel) && level != "" {
			return s.level(ctx, []logs.Level{level})
		}
		return s.settle(ctx, s.equals(s.Layout.Field(f.Field), []string{f.Value}))
	case logs.Compare:
		return s.compare(ctx, f)
	case logs.Text:
		return s.settle(ctx, s.text(f.Phrase))
	case logs.Matches:
		return s.settle(ctx, s.matches(f.Template))
	}
	return nil, fault.New(fault.Unsupported, "a cluster cannot be searched with a filter of type %T", filter)
}

func (s *Scope) each(ctx context.Context, filters []logs.Filter) ([]dsl.Object, error) {
	clauses := make([]dsl.Object, len(filters))
	for i, filter := range filters {
		var err error
		if clauses[i], err = s.compile(ctx, filter); err != nil {
			return nil, err
		}
	}
	return clauses, nil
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

// test is a filter as far as the server can decide it.
type test struct {
	// sure matches only events that pass. Any other that does is among maybe.
	sure, maybe dsl.Object
	// holds decides an event, by its text or by the values of field.
	holds func(*layout.Doc) bool
	field layout.Field
}

func decided(clause dsl.Object) test { return test{sure: clause, maybe: dsl.Nothing()} }

func (s *Scope) settle(ctx context.Context, t test) (dsl.Object, error) {
	pick, err := s.classify(ctx, dsl.Without(t.maybe, t.sure), t.field, func(doc *layout.Doc) int {
		if t.holds(doc) {
			return 1
		}
		return 0
	})
	if err != nil {
		return nil, err
	}
	return dsl.Any(t.sure, pick(func(class int) bool { return class == 1 })), nil
}

// picker gives the clause for the doubtful events of some classes.
type picker func(wanted func(class int) bool) dsl.Object

func (s *Scope) classify(ctx context.Context, doubt dsl.Object, field layout.Field, class func(*layout.Doc) int) (picker, error) {
	part := &peel.Part{Layout: s.Layout, Scope: dsl.All(s.Query(), doubt), Extra: field}
	if dsl.IsNothing(part.Scope) {
		return func(func(int) bool) dsl.Object { return dsl.Nothing() }, nil
	}
	result, err := peel.Run(ctx, s.call, peel.Job{Parts: []*peel.Part{part}, Periods: s.periods, Class: class, ReadLimit: readLimit})
	if err != nil {
		return nil, err
	}
	if part.Read < part.Remainder {
		s.call.LeftOut(fault.Warn("approximate_filter",
			"The mapping of %s cannot decide a filter, and %d events are too many to check one by one; narrow the time range.", s.Layout.Name(), part.Remainder))
	} else if part.Unprobed {
		s.call.Warn(fault.Warn("approximate_filter", "A filter was decided by words alone in %s, so similar events may be included.", s.Layout.Name()))
	}
	return func(wanted func(int) bool) dsl.Object { return result.Select(part, wanted) }, nil
}
