// Package opensearch reads logs from an OpenSearch cluster. It keeps to the API
// that Elasticsearch shares, needs only search rights, and never writes.
package opensearch

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Options describe a source. All are optional.
type Options struct {
	Profile logs.Profile
	// Zone is that of a time in a filter that names none; the local one by default.
	Zone *time.Location
	// DefaultIndex serves a request that names none.
	DefaultIndex string
}

// Provider implements logs.Provider and logs.RawSearcher.
type Provider struct {
	client       *rest.Client
	resolver     *layout.Resolver
	defaultIndex string
	// These start as the limits of the same names.
	wordsAbove int64
	pollEvery  time.Duration
	// frugalUntil is when to try expensive queries again, in Unix nanoseconds.
	frugalUntil atomic.Int64
	feeds       atomic.Pointer[feeds]
}

// New returns a provider that owns the client. It does not connect.
func New(client *safehttp.Client, options Options) *Provider {
	return &Provider{
		client: rest.New(client), defaultIndex: options.DefaultIndex, wordsAbove: wordsAbove, pollEvery: pollEvery,
		resolver: &layout.Resolver{Profile: options.Profile, Zone: cmp.Or(options.Zone, time.Local)},
	}
}

// Traits implements logs.Provider.
func (p *Provider) Traits() logs.Traits {
	return logs.Traits{NeedsRange: true, NeedsIndex: true, Remote: true}
}

// Close releases idle connections.
func (p *Provider) Close() error {
	p.client.Close()
	return nil
}

func (p *Provider) index(named string) (string, error) {
	index := cmp.Or(named, p.defaultIndex)
	if index == "" {
		return "", fault.New(fault.InvalidParameter, "no index is named").
			WithHint("Give --index, such as --index 'logs-*', or set index on the source; `searchops indices` lists them.")
	}
	return index, rest.CheckIndex(index)
}

// operation is a query that is ready to be sent: one scope for each layout of its index.
type operation struct {
	call   *rest.Call
	index  string
	scopes []*compile.Scope
	fields logs.Bindings
}

func (o *operation) coverage() logs.Coverage { return o.call.Coverage(o.fields) }

// each runs work for every scope at once.
func (o *operation) each(ctx context.Context, work func(ctx context.Context, at int, scope *compile.Scope) error) error {
	running, ctx := tasks.WithContext(ctx)
	for at, scope := range o.scopes {
		running.Go(func() error { return work(ctx, at, scope) })
	}
	return running.Wait()
}

// ask is a query with what else an operation needs to prepare.
type ask struct {
	logs.Query
	// periods replaces the query's range, if set.
	periods []logs.Range
	// fields are named beside those of the filter, and raw by a raw query.
	fields, raw []string
}

// run prepares an operation and does its work. If the cluster turns out to
// refuse regexps, wildcards or phrases, it starts again without them.
func run[T any](ctx context.Context, p *Provider, a ask, work func(*operation) (T, error)) (result T, err error) {
	frugal, noPositions := time.Now().UnixNano() < p.frugalUntil.Load(), false
	for {
		op := &operation{call: p.client.Begin()}
		op.call.Frugal, op.call.NoPositions, op.call.WordsAbove = frugal, noPositions, p.wordsAbove
		if err = p.prepare(ctx, op, a); err == nil {
			result, err = work(op)
		}
		switch {
		case !noPositions && rest.Refused(err, rest.NoPositions):
			noPositions = true
		case !frugal && rest.NeedsFrugality(err):
			if frugal = true; rest.Refused(err, rest.Expensive) {
				p.frugalUntil.Store(time.Now().Add(frugalFor).UnixNano())
			}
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
	named := append(compile.Fields(a.Filter), a.fields...)
	layouts, err := p.resolveOpen(ctx, op, named, a.raw)
	if err != nil {
		return err
	}
	op.fields = p.bindings(layouts)
	warnOfFields(op, layouts, named)
	op.call.Renew() // what resolving cost depends on what was remembered
	op.scopes = make([]*compile.Scope, len(layouts))
	return op.each(ctx, func(ctx context.Context, at int, _ *compile.Scope) (err error) {
		op.scopes[at], err = compile.New(ctx, op.call, layouts[at], a.Filter, a.periods...)
		return err
	})
}

// bindings are those of the largest layout, filled up from the others.
func (p *Provider) bindings(layouts []*layout.Layout) logs.Bindings {
	bindings := parse.Bind(p.resolver.Profile, nil, nil)
	for _, l := range slices.Backward(layouts) {
		for role, binding := range l.Roles {
			if binding.Origin != logs.ByConvention {
				bindings[role] = binding
			}
		}
	}
	return bindings
}

// warnOfFields says where an empty answer would only mean that a field is missing.
func warnOfFields(op *operation, layouts []*layout.Layout, named []string) {
	if len(layouts) == 0 {
		op.call.Warn(fault.Warn("empty_input", "The index %s holds no documents.", op.index))
		return
	}
	for role, binding := range op.fields {
		if binding.Origin == logs.FromProfile {
			named = append(named, string(role))
		}
	}
	for _, name := range named {
		if name == string(logs.RoleLevel) || slices.ContainsFunc(layouts, func(l *layout.Layout) bool { return l.Field(name).Kind != layout.Absent }) {
			continue
		}
		field, inside := layouts[0].Field(name), ""
		if field.Carried {
			inside = ", so only filters and groups find it, inside the messages that have it"
		}
		op.call.Warn(fault.Warn("field_not_found", "The index %s has no mapped field %q with values%s; `searchops mapping` lists the fields.", op.index, field.Path, inside))
	}
	for _, l := range layouts {
		if l.Coarse() {
			op.call.Warn(fault.Warn("coarse_time", "In %s the time is a 32-bit float, which the cluster keeps only to about two minutes; map %s as a date.", l.Name(), l.Clock.Path()))
		}
	}
}

// Census counts every event by pattern.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	periods := census.Periods(request)
	if slices.ContainsFunc(periods, func(r logs.Range) bool { return !r.Bounded() }) {
		return nil, unbounded("a census of a cluster")
	}
	return run(ctx, p, ask{Query: request.Query, periods: periods}, func(op *operation) (*logs.Census, error) {
		taken, err := census.Take(ctx, op.call, op.scopes, request)
		if err != nil {
			return nil, err
		}
		taken.Coverage = op.coverage()
		return taken, nil
	})
}

func unbounded(what string) error {
	return fault.New(fault.InvalidParameter, "%s needs a time range with both ends", what).WithHint("Give --from and --to.")
}
