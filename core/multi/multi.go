// Package multi reads several sources as one. Every event names its source, and a
// source that fails leaves the answer of the others, marked as partial.
package multi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
)

// Member is one of the sources.
type Member struct {
	Name     string
	Provider logs.Provider
	// Index is used where a query names none.
	Index string
	// Err stands in for a Provider that could not be built.
	Err error
}

// Provider implements logs.Provider and logs.SpanReader.
type Provider struct{ members []Member }

// New joins some sources. They stay their owner's to close.
func New(members []Member) *Provider { return &Provider{slices.Clone(members)} }

// Close implements logs.Provider, and leaves the members open.
func (p *Provider) Close() error { return nil }

// Traits asks of a caller what any member does, but for an index: each has its own.
func (p *Provider) Traits() (traits logs.Traits) {
	for _, m := range p.members {
		if m.Err == nil {
			own := m.Provider.Traits()
			traits.NeedsRange, traits.Remote = traits.NeedsRange || own.NeedsRange, traits.Remote || own.Remote
		}
	}
	return traits
}

func (m Member) needsIndex() bool { return m.Err == nil && m.Provider.Traits().NeedsIndex }

// indexFor gives an index that a caller named to the members that need one, and to all if none does.
func (p *Provider) indexFor(m Member, index string) string {
	if !m.needsIndex() && slices.ContainsFunc(p.members, Member.needsIndex) {
		return m.Index
	}
	return cmp.Or(index, m.Index)
}

// answer is what one member gave.
type answer[T any] struct {
	// member is its place among the members.
	member int
	name   string
	value  T
}

// ask puts a request to all members at once, each with the query as it applies there.
// It gives the answers in their order and a warning for each failure, and fails only if all do.
func ask[T any](ctx context.Context, p *Provider, query logs.Query, call func(member int, query logs.Query) (T, error)) ([]answer[T], []fault.Warning, error) {
	values, errs := make([]T, len(p.members)), make([]error, len(p.members))
	asked := make([]bool, len(p.members))
	var calls tasks.Group
	for i, m := range p.members {
		own := logs.Query{Index: p.indexFor(m, query.Index), Range: query.Range}
		if own.Filter, asked[i] = p.filterFor(m, query.Filter); asked[i] && m.Err != nil {
			errs[i] = m.Err
		} else if asked[i] {
			calls.Go(func() error {
				values[i], errs[i] = call(i, own)
				return nil
			})
		}
	}
	if err := cmp.Or(calls.Wait(), ctx.Err()); err != nil {
		return nil, nil, err
	}
	var answers []answer[T]
	var failures []fault.Warning
	var first error
	for i, m := range p.members {
		switch {
		case errs[i] != nil:
			if first = cmp.Or(first, failureOf(m, errs[i])); !selectedNothing(m, query.Index, errs[i]) {
				failures = append(failures, leftOut(m, errs[i]))
			}
		case asked[i]:
			answers = append(answers, answer[T]{i, m.Name, values[i]})
		}
	}
	if len(answers) > 0 {
		first = nil
	}
	return answers, failures, first
}

// selectedNothing is true of an index that selects among files, and none of this member's. That is no failure.
func selectedNothing(m Member, index string, err error) bool {
	return index != "" && !m.needsIndex() && fault.Is(err, fault.IndexNotFound)
}

func failureOf(m Member, err error) error {
	named := *fault.From(err)
	named.Message = m.Name + ": " + named.Message
	return &named
}

func leftOut(m Member, err error) fault.Warning {
	failure := fault.From(err)
	return fault.Warn("source_failed", "%s", strings.TrimSpace("The source "+m.Name+" is left out: "+strings.TrimSuffix(failure.Message, ".")+". "+failure.Hint))
}

// onlyIfAll holds the warnings of something missing, which is no news while another source has it.
var onlyIfAll = []string{string(fault.FieldNotFound), "empty_input", "only_spans"}

// coverageOf merges what the answers rest on. A role shows the field of the first source that has one.
func coverageOf[T any](answers []answer[T], failures []fault.Warning, of func(T) logs.Coverage) logs.Coverage {
	merged := logs.Coverage{Fields: logs.Bindings{}, Partial: len(failures) > 0, Warnings: append([]fault.Warning{}, failures...)}
	allWarn := func(code string) bool {
		return !slices.ContainsFunc(answers, func(a answer[T]) bool {
			return !slices.ContainsFunc(of(a.value).Warnings, func(w fault.Warning) bool { return w.Code == code })
		})
	}
	for _, a := range answers {
		own := of(a.value)
		merged.Partial = merged.Partial || own.Partial
		for role, binding := range own.Fields {
			if known, bound := merged.Fields[role]; !bound || known.Origin == logs.ByConvention {
				merged.Fields[role] = binding
			}
		}
		for _, w := range own.Warnings {
			if w.Message = a.name + ": " + w.Message; !slices.Contains(onlyIfAll, w.Code) || allWarn(w.Code) {
				merged.Warnings = append(merged.Warnings, w)
			}
		}
	}
	return merged
}

// SourceField groups by member. In a filter it selects a member, if it is set
// equal to the name of one, and is otherwise a field like any other.
const SourceField = "source"

// filterFor settles the conditions on the source for a member. possible is false when no event there can pass.
func (p *Provider) filterFor(m Member, filter logs.Filter) (_ logs.Filter, possible bool) {
	switch f := filter.(type) {
	case logs.Equals:
		if f.Field == SourceField && slices.ContainsFunc(p.members, func(other Member) bool { return other.Name == f.Value }) {
			return nil, f.Value == m.Name
		}
	case logs.Not:
		inner, possible := p.filterFor(m, f.Filter)
		if !possible || inner == nil {
			return nil, !possible
		}
		return logs.Not{Filter: inner}, true
	case logs.All:
		parts := make([]logs.Filter, len(f))
		for i := range f {
			if parts[i], possible = p.filterFor(m, f[i]); !possible {
				return nil, false
			}
		}
		return logs.And(parts...), true
	case logs.Any:
		var parts logs.Any
		for _, part := range f {
			if own, possible := p.filterFor(m, part); possible && own == nil {
				return nil, true
			} else if possible {
				parts = append(parts, own)
			}
		}
		return parts, len(parts) > 0 || len(f) == 0
	}
	return filter, true
}

func nameSource(events []logs.Event, name string) {
	for i := range events {
		events[i].Source = name
	}
}
