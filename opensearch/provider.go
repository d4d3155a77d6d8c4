// Package opensearch reads logs from an OpenSearch cluster. It keeps to the API
// that Elasticsearch shares, needs only search rights, and never writes.
package opensearch

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/safehttp"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Options describe a source. All are optional.
type Options struct {
	Profile logs.Profile
	// Zone is that of a time in a filter that names none; the local one by default.
	Zone *time.Location
	// Formats reads the lines inside documents; nil means the built-in ones.
	Formats *parse.Formats
	// DefaultIndex serves a request that names none.
	DefaultIndex string
}

// Provider implements logs.Provider, logs.Sampler, logs.RawSearcher and logs.SpanReader.
type Provider struct {
	client       *rest.Client
	resolver     *mapping.Resolver
	defaultIndex string
	surveys      census.Surveys
	budget       census.Budget
	pollEvery    time.Duration
	refused      atomic.Pointer[refused]
	feeds        atomic.Pointer[feeds]
}

// New returns a provider that owns the client. It does not connect.
func New(client *safehttp.Client, options Options) *Provider {
	return &Provider{
		client: rest.New(client), defaultIndex: options.DefaultIndex, budget: census.DefaultBudget, pollEvery: pollEvery,
		resolver: &mapping.Resolver{Profile: options.Profile, Zone: cmp.Or(options.Zone, time.Local), Formats: options.Formats},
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

// Census counts every event by pattern.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	periods := census.Periods(request)
	if slices.ContainsFunc(periods, func(r logs.Range) bool { return !r.Bounded() }) {
		return nil, unbounded("a census of a cluster")
	}
	return run(ctx, p, ask{Query: request.Query, periods: periods, need: census.Counts}, func(op *operation) (*logs.Census, error) {
		taken, err := census.Take(ctx, census.Job{CensusRequest: request, Call: op.call, Budget: op.budget, Scopes: op.scopes, Spans: op.spans})
		if err != nil {
			return nil, err
		}
		taken.Coverage, err = op.coverage(ctx, len(taken.Traffic) == 0)
		return taken, err
	})
}

// Spans lists the spans of some traces by their start.
func (p *Provider) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	var ids []string
	for _, id := range search.TraceIDs {
		// Writers differ in letter case, and in whether they pad a 64-bit id.
		short := strings.TrimPrefix(id, strings.Repeat("0", 16))
		ids = append(ids, id, strings.ToLower(id), strings.ToUpper(id), strings.ToLower(short), fmt.Sprintf("%032s", strings.ToLower(id)))
	}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	return run(ctx, p, ask{Query: logs.Query{Index: search.Index, Range: search.Range}, noScopes: true}, func(op *operation) (*logs.SpanPage, error) {
		page := new(logs.SpanPage)
		for _, reader := range op.spans {
			field := reader.Layout.Role(logs.RoleTraceID)
			request := read.Request{Query: dsl.Terms(cmp.Or(field.Whole, field.Path), ids...), Size: min(search.Limit+1, spanPage)}
			docs, err := reader.Walk(ctx, request, search.Limit+1, true)
			total := int64(len(docs))
			if err == nil && len(docs) > search.Limit {
				total, err = reader.Aggregate(ctx, request.Query, nil, nil)
			}
			if err != nil {
				return nil, err
			}
			page.Spans, page.Total = append(page.Spans, read.Spans(docs)...), page.Total+total
		}
		slices.SortFunc(page.Spans, func(a, b logs.Span) int { return count.CompareSpans(&a, &b) })
		page.Spans, page.Coverage = page.Spans[:min(len(page.Spans), search.Limit)], op.call.Coverage(op.fields)
		return page, nil
	})
}

func unbounded(what string) error {
	return fault.New(fault.InvalidParameter, "%s needs a time range with both ends", what).WithHint("Give --from and --to.")
}
