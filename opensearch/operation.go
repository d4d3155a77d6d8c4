package opensearch

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// operation is a query that is ready to be sent.
type operation struct {
	call    *rest.Call
	budget  census.Budget
	index   string
	layouts []*mapping.Layout
	// scopes has one for each layout of log events, and spans a reader for each of the others.
	scopes []*census.Scope
	spans  []read.Reader
	fields logs.Bindings
	// filtered lists the fields that the filter names.
	filtered []string
}

// ask is a query with what else an operation needs to prepare.
type ask struct {
	logs.Query
	// periods replaces the query's range, if set.
	periods []logs.Range
	// fields are named beside those of the filter, and raw by a raw query.
	fields, raw []string
	need        census.Need
	// noScopes is for an operation that needs the layouts alone.
	noScopes bool
}

// refused is what a cluster was found not to accept, until it is tried again.
type refused struct {
	dsl.Refusals
	until time.Time
}

// run prepares an operation and does its work. Whenever the cluster refuses a query
// that can be put another way, or the documents outgrow the budget, it starts again.
func run[T any](ctx context.Context, p *Provider, a ask, work func(*operation) (T, error)) (result T, err error) {
	var refusals dsl.Refusals
	if known := p.refused.Load(); known != nil && time.Now().Before(known.until) {
		refusals = known.Refusals
	}
	for budget := p.budget; ; {
		op := &operation{call: p.client.Begin(), budget: budget}
		op.call.Refusals = refusals
		if err = p.prepare(ctx, op, a); err == nil {
			result, err = work(op)
		}
		switch {
		case rest.Learn(&refusals, err):
			if rest.Refused(err, rest.Expensive) || rest.Refused(err, rest.NoSeqNo) {
				p.refused.Store(&refused{dsl.Refusals{Expensive: refusals.Expensive, SeqNo: refusals.SeqNo}, time.Now().Add(refusedFor)})
			}
		case (rest.Refused(err, rest.OverBudget) || fault.Is(err, fault.ResponseTooLarge)) && budget.Bytes > minBudgetBytes:
			budget.Bytes /= 8
		default:
			return result, err
		}
	}
}

func (p *Provider) prepare(ctx context.Context, op *operation, a ask) (err error) {
	if op.index, err = p.index(a.Index); err != nil {
		return err
	}
	if a.periods == nil {
		a.periods = []logs.Range{a.Range}
	}
	op.filtered = count.FieldsOf(a.Filter)
	named := slices.Concat(op.filtered, a.fields)
	if op.layouts, err = p.resolveOpen(ctx, op, named, a); err != nil {
		return err
	}
	var readers []read.Reader
	for _, l := range op.layouts {
		if reader := (read.Reader{Call: op.call, Layout: l, Periods: a.periods}); l.Spans != nil {
			op.spans = append(op.spans, reader)
		} else {
			readers = append(readers, reader)
		}
	}
	op.fields = p.bindings(op.layouts)
	op.call.Renew() // what resolving cost depends on what was remembered
	if a.noScopes {
		return nil
	}
	op.warnOfFields(readers, named, a.need)
	op.scopes = make([]*census.Scope, len(readers))
	return each(ctx, readers, func(ctx context.Context, at int, reader read.Reader) (err error) {
		op.scopes[at], err = p.surveys.Open(ctx, reader, a.Filter, a.need, op.budget)
		return err
	})
}

// each runs work for every item at once.
func each[T any](ctx context.Context, items []T, work func(ctx context.Context, at int, item T) error) error {
	running, ctx := tasks.WithContext(ctx)
	for at, item := range items {
		running.Go(func() error { return work(ctx, at, item) })
	}
	return running.Wait()
}

// selectAll decides the filter in every scope. Past the budget it goes as far as it can from one end of the range.
func (o *operation) selectAll(ctx context.Context, oldestFirst bool) ([]*census.Selection, error) {
	selections := make([]*census.Selection, len(o.scopes))
	return selections, each(ctx, o.scopes, func(ctx context.Context, at int, scope *census.Scope) (err error) {
		if selections[at], err = scope.Select(ctx); err != nil {
			return err
		}
		return selections[at].ReadOn(ctx, oldestFirst)
	})
}

// coverage gives the caveats. For an empty answer it first checks that the filter's fields can be searched at all.
func (o *operation) coverage(ctx context.Context, empty bool) (_ logs.Coverage, err error) {
	if empty {
		err = each(ctx, o.scopes, func(ctx context.Context, _ int, scope *census.Scope) error { return scope.CheckMasks(ctx, o.filtered) })
	}
	return o.call.Coverage(o.fields), err
}

// bindings are those of the largest layout of log events, filled up from the others.
func (p *Provider) bindings(layouts []*mapping.Layout) logs.Bindings {
	bindings := parse.Bind(p.resolver.Profile, nil, nil)
	for _, l := range slices.Backward(layouts) {
		for role, binding := range l.Roles {
			if binding.Origin != logs.ByConvention && l.Spans == nil {
				bindings[role] = binding
			}
		}
		maps.Copy(bindings, l.OptionalRoles(p.resolver.Profile))
	}
	return bindings
}

// warnOfFields says where an empty answer would only mean that a field is missing.
func (o *operation) warnOfFields(readers []read.Reader, named []string, need census.Need) {
	switch {
	case len(o.layouts) == 0:
		o.call.Warn(fault.Warn("empty_input", "The index %s holds no documents.", o.index))
		return
	case len(readers) == 0 && need != census.Counts:
		o.call.Warn(fault.Warn("only_spans", "The index %s holds only spans, which are no log events; see them with `searchops services` or `searchops context --trace-id`.", o.index))
	}
	for role, binding := range o.fields {
		if binding.Origin == logs.FromProfile {
			named = append(named, string(role))
		}
	}
	for _, name := range named {
		if name == string(logs.RoleLevel) || len(readers) == 0 || slices.ContainsFunc(readers, func(r read.Reader) bool {
			field := r.Layout.Field(name)
			return field.Kind != mapping.Absent || field.Role != "" && o.fields[field.Role].Origin != logs.FromProfile
		}) {
			continue
		}
		l, inside := readers[0].Layout, ""
		if dsl.IsEverything(l.Elsewhere(l.Field(name))) {
			inside = ", so it is looked for inside the messages"
		}
		o.call.Warn(fault.Warn("field_not_found", "The index %s has no mapped field %q with values%s; `searchops mapping` lists the fields.", o.index, l.Field(name).Path, inside))
	}
	for _, reader := range readers {
		if l := reader.Layout; l.Coarse() {
			o.call.Warn(fault.Warn("coarse_time", "In %s the time is a 32-bit float, which the cluster keeps only to about two minutes; map %s as a date.", l.Name(), l.Clock.Path()))
		}
	}
}
