package logs

import (
	"context"
	"encoding/json"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// Provider reads one source. It never writes to it, is safe for concurrent
// use, and may live for hours while the source changes. Callers bound every
// request and redact every result. Errors are *fault.Error or the context's.
type Provider interface {
	// Traits says what the provider needs from its callers. It does no I/O.
	Traits() Traits
	// Search lists events in time order.
	Search(context.Context, Search) (*Page, error)
	// Aggregate counts events by a field and over time.
	Aggregate(context.Context, Aggregation) (*Aggregated, error)
	// Census counts every event by pattern.
	Census(context.Context, CensusRequest) (*Census, error)
	// Follow hands emit the newest backlog events and then each later event
	// once, in batches, until the context ends, emit fails or a finite stream
	// is over. The query's range has no end. A gap in the events goes to ReportWarning.
	Follow(ctx context.Context, query Query, backlog int, emit func([]Event) error) error
	// Schema lists the fields of an index and the roles that they play.
	Schema(ctx context.Context, index string) (*Schema, error)
	// Indices lists, by name, the indices or files that match a wildcard pattern.
	Indices(ctx context.Context, pattern string) ([]Index, error)
	// Status reports on the source. A part that the account may not see is a warning.
	Status(context.Context) (*Status, error)
	// Close releases connections and temporary files.
	Close() error
}

// Traits is what callers must know of a provider.
type Traits struct {
	// NeedsRange is set when every query must have both ends.
	NeedsRange bool
	// NeedsIndex is set when every query must name an index.
	NeedsIndex bool
	// Remote is set when a call waits for another machine, and so needs a deadline.
	Remote bool
}

// Streamer is a provider whose events have an order of their own.
type Streamer interface {
	// Messages visits what digest makes of the message of each matching event, in
	// input order. Calls of digest overlap, and its result must not refer to the message.
	Messages(ctx context.Context, query Query, digest func(message []byte) []byte, visit func([]byte) error) (Coverage, error)
}

// Sampler is a provider that can draw events at less cost than a Census.
type Sampler interface {
	// Sample gives about size matches with their fields, or all if they are fewer, and no cursor. Each
	// had the same chance, and their order is a repeatable random one, so the first few are a sample too.
	Sample(ctx context.Context, query Query, size int) (*Page, error)
}

// RawSearcher is a provider with a query language of its own.
type RawSearcher interface {
	// RawSearch runs a query after checking it against an allow-list.
	RawSearch(context.Context, RawSearch) (*RawResult, error)
	// RawMapping gives the mapping of an index as the server states it.
	RawMapping(ctx context.Context, index string) (json.RawMessage, error)
}

// Query selects events. Among files, Index selects by name, and all when it is empty.
type Query struct {
	Index  string
	Range  Range
	Filter Filter
}

// With returns the query narrowed by more filters.
func (q Query) With(filters ...Filter) Query {
	q.Filter = And(append([]Filter{q.Filter}, filters...)...)
	return q
}

// During returns the query over another range.
func (q Query) During(r Range) Query {
	q.Range = r
	return q
}

// Coverage says what an answer rests on.
type Coverage struct {
	Fields Bindings
	// Partial is set when shards, files or a budget left something out. A
	// warning then says what.
	Partial  bool
	Warnings []fault.Warning
}

// Search asks for one page of events. Events with one time keep a fixed order.
type Search struct {
	Query
	Limit       int
	OldestFirst bool
	// LargestOf, a field or a role, lists the events with the largest numbers in
	// it first, in place of time order, and leaves out those that have none.
	LargestOf string
	// Cursor is the NextCursor of the page before, from the same request.
	Cursor string
	// WithFields fills Event.Fields.
	WithFields bool
	// SkipTotal lets the provider stop once the page is full; Page.Total and
	// Page.NextCursor are then unspecified.
	SkipTotal bool
}

// Page is part of the events that a Search matches.
type Page struct {
	Coverage
	// Total counts the matches on all pages.
	Total  int64
	Events []Event
	// NextCursor is URL-safe text, and empty on the last page.
	NextCursor string
}

// Metric is a statistic of a field's values.
type Metric string

// The metrics.
const (
	Avg         Metric = "avg"
	Min         Metric = "min"
	Max         Metric = "max"
	Sum         Metric = "sum"
	ValueCount  Metric = "value_count"
	Cardinality Metric = "cardinality"
	// The percentiles are within about 2% of the true value.
	P50 Metric = "p50"
	P90 Metric = "p90"
	P95 Metric = "p95"
	P99 Metric = "p99"
)

// Aggregation asks for counts. Each of GroupBy, Interval and Metric is optional.
type Aggregation struct {
	Query
	// Clause narrows the query in the language of a RawSearcher, and is held to
	// the same allow-list. Other providers never get one.
	Clause  json.RawMessage
	GroupBy string
	// ThenBy splits each group again.
	ThenBy string
	// Limit is the number of groups wanted, at each of the two depths.
	Limit int
	// ByMetric orders and cuts the groups by the metric, largest first, instead of by count.
	ByMetric bool
	// PerGroup gives each group of GroupBy its own histogram at Interval.
	PerGroup bool
	// Interval is a whole number of milliseconds and comes with a bounded range.
	Interval    time.Duration
	Metric      Metric
	MetricField string
	// WithParts asks for the Parts of each Value.
	WithParts bool
}

// Aggregated answers an Aggregation.
type Aggregated struct {
	Coverage
	Total int64
	// Value is the metric over all matches; nil when no event has a value.
	Value *float64
	Parts *Parts
	// Groups are the largest first, then by key. RoleLevel groups by Level.
	Groups []Group
	// Other counts events in groups past the limit; Missing those without the field.
	Other, Missing int64
	// Histogram holds the buckets that have events, oldest first. Buckets start
	// at multiples of the interval since the Unix epoch.
	Histogram []Bucket
}

// Group counts the events that share a value.
type Group struct {
	Key   string   `json:"key"`
	Count int64    `json:"count"`
	Value *float64 `json:"value,omitempty"`
	Parts *Parts   `json:"-"`
	// Groups splits the group by ThenBy, and Other counts its events that they leave out.
	Groups []Group `json:"groups,omitempty"`
	Other  int64   `json:"other,omitempty"`
	// Histogram is filled for PerGroup.
	Histogram []Bucket `json:"histogram,omitempty"`
}

// Bucket counts the events of one interval.
type Bucket struct {
	Time  time.Time `json:"time"`
	Count int64     `json:"count"`
	Value *float64  `json:"value,omitempty"`
	Parts *Parts    `json:"-"`
}

// Parts is what a metric was computed from, by which the answers of several
// sources are merged. It is nil where a provider cannot tell.
type Parts struct {
	// Numbers is for Avg and the percentiles, and Distinct for Cardinality.
	Numbers  []Weighted
	Distinct []string
}

// Weighted stands for Count values that are at or near Value.
type Weighted struct{ Value, Count float64 }

// RawSearch is a query in the provider's own language, held to a range and a filter.
type RawSearch struct {
	Query
	// Clause is the query clause; empty matches everything.
	Clause json.RawMessage
	// Aggregations is an object of named aggregations, or empty.
	Aggregations json.RawMessage
	Size, Offset int
	// Sort holds "field", "field:asc" or "field:desc".
	Sort []string
	// Fields limits the fields of each hit.
	Fields []string
	// TrackTotalHits counts every match instead of stopping at a lower bound.
	TrackTotalHits bool
}

// RawResult answers a RawSearch.
type RawResult struct {
	Coverage
	Total int64
	// TotalIsLowerBound is set when counting stopped at Total.
	TotalIsLowerBound bool
	Hits              []RawHit
	Aggregations      json.RawMessage
}

// RawHit is a document as it is stored.
type RawHit struct {
	ID     string          `json:"id"`
	Index  string          `json:"index"`
	Source json.RawMessage `json:"source"`
}
