package read

import (
	"bytes"
	"context"
	"maps"
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// The values of Layout.Source.
const (
	inSource int32 = iota
	// behindAliases: the message must be looked up by the server, which follows aliases.
	behindAliases
	// inDocValues is for indices that keep no _source.
	inDocValues
)

// Reader reads the documents of one layout in some periods. It is safe for concurrent use.
type Reader struct {
	Call    *rest.Call
	Layout  *mapping.Layout
	Periods []logs.Range
}

// Request asks for documents. The reader adds the periods to its query.
type Request struct {
	Query dsl.Object
	Size  int
	// Total asks for Batch.Total.
	Total bool
	// Bare leaves out all but what Page sorts by.
	Bare bool
}

// Batch answers a Request.
type Batch struct {
	Docs  []*Doc
	Total int64
	// Bytes is the size of the reply, and Shards the number that ran the query.
	Bytes, Shards int

	// hits are those of one reply, which could hold as many as window.
	hits   []rest.Hit
	window int
}

// DocBytes is the usual size of a document in the reply.
func (b *Batch) DocBytes() int { return b.Bytes / max(len(b.Docs), 1) }

// During holds a query to the periods.
func (r Reader) During(query dsl.Object) dsl.Object {
	return dsl.All(r.Layout.Clock.DuringAny(r.Periods), query)
}

// Aggregate runs aggregations, if any, over a query within the periods, and gives the number of matches.
func (r Reader) Aggregate(ctx context.Context, query, aggs dsl.Object, reply any) (int64, error) {
	return r.Layout.Aggregate(ctx, r.Call, r.During(query), aggs, reply)
}

// Some reads the first matches that the server meets, and no more than one reply may hold.
func (r Reader) Some(ctx context.Context, request Request) (*Batch, error) {
	return r.fetchPage(ctx, request, dsl.Filtered(r.During(request.Query)), nil)
}

// Draw reads an even, repeatable sample of the matches.
func (r Reader) Draw(ctx context.Context, request Request, seed int) (*Batch, error) {
	return r.fetch(ctx, request, r.shuffled(dsl.Filtered(r.During(request.Query)), seed), nil)
}

// DrawRanked is Draw among the matches of some clauses of dsl.Scored. Those whose
// score is higher by at least 1 come first.
func (r Reader) DrawRanked(ctx context.Context, request Request, scored ...dsl.Object) (*Batch, error) {
	return r.fetch(ctx, request, r.shuffled(dsl.Best(r.During(request.Query), scored...), 0), nil)
}

// DrawAtRates takes each match of some clauses of dsl.Scored with the chance that its highest score says.
func (r Reader) DrawAtRates(ctx context.Context, request Request, scored ...dsl.Object) (*Batch, error) {
	// A document scores its chance plus a random number below 1, and passes at 1.
	return r.fetch(ctx, request, r.shuffled(dsl.Best(r.During(request.Query), scored...), 0), dsl.Object{"min_score": 1})
}

// shuffled goes by a document's place in its shard, which replicas share, or failing that by its time.
func (r Reader) shuffled(query dsl.Object, seed int) dsl.Object {
	if r.Call.Refusals.SeqNo {
		return dsl.Shuffled(query, seed, r.Layout.Clock.Path())
	}
	return dsl.Shuffled(query, seed, "_seq_no")
}

// fetch reads the first matches by options["sort"], or else by score, in several
// requests where the index has a lowered max_result_window.
func (r Reader) fetch(ctx context.Context, request Request, query, options dsl.Object) (*Batch, error) {
	all, size := new(Batch), request.Size
	for {
		page, err := r.fetchPage(ctx, request, query, options)
		if err != nil {
			return nil, err
		}
		kept := len(page.hits)
		more := kept > 0 && kept < request.Size && kept >= page.window
		if more {
			// The next page starts behind a sort value, so the hits that share the last one are left to it.
			last := page.hits[kept-1].Sort
			if kept = slices.IndexFunc(page.hits, func(hit rest.Hit) bool { return reflect.DeepEqual(hit.Sort, last) }); kept == 0 {
				return nil, fault.New(fault.QueryRejected, "more events of %s tie than its max_result_window allows in a reply", r.Layout.Name()).WithHint("Raise index.max_result_window.")
			}
		}
		all.Docs, all.Bytes = append(all.Docs, page.Docs[:kept]...), all.Bytes+page.Bytes
		all.Total, all.Shards = max(all.Total, page.Total), page.Shards
		if !more {
			return all, nil
		}
		next := dsl.Object{}
		maps.Copy(next, options)
		next["search_after"] = page.hits[kept-1].Sort
		options, request.Size, request.Total = next, size-len(all.Docs), false
	}
}

// fetchPage sends one request, in the cheapest way that yields the documents' values.
func (r Reader) fetchPage(ctx context.Context, request Request, query, options dsl.Object) (*Batch, error) {
	l := r.Layout
	for !dsl.IsNothing(request.Query) {
		way, size, sorted := l.Source.Load(), request.Size, options["sort"] != nil
		body := r.body(request, way, sorted)
		if window := int(l.Window.Load()); window > 0 {
			size = min(size, window)
			body["size"], body["sort"] = size, []string{"_score", "_doc"} // by score alone, hits have no sort values to go on from
		}
		maps.Copy(body, options)
		reply, err := l.Search(ctx, r.Call, query, body, nil)
		switch window := rest.Window(err); {
		case window >= rest.MinWindow && window < size:
			l.Window.Store(int64(window))
			continue
		case way < inDocValues && rest.Refused(err, rest.NoSource):
			l.Source.Store(inDocValues)
			continue
		case err != nil:
			return nil, err
		}
		hits := reply.Hits.Hits
		if next := r.wayFor(hits); next > way && !request.Bare {
			l.Source.CompareAndSwap(way, next)
			continue
		}
		return &Batch{Docs: r.decode(hits, way, request.Bare, sorted), Total: reply.Hits.Total.Value, Bytes: reply.Bytes, Shards: reply.Searched(), hits: hits, window: size}, nil
	}
	return new(Batch), nil
}

// wayFor notices documents that come without a source, or without the key of the message.
func (r Reader) wayFor(hits []rest.Hit) int32 {
	message := r.Layout.Message()
	key := []byte(message.Path[bytes.LastIndexByte([]byte(message.Path), '.')+1:] + `"`)
	switch {
	case len(hits) == 0:
	case len(hits[0].Source) == 0:
		return inDocValues
	case message.Kind != mapping.Absent && !slices.ContainsFunc(hits, func(hit rest.Hit) bool { return bytes.Contains(hit.Source, key) }):
		return behindAliases
	}
	return inSource
}

func (r Reader) body(request Request, way int32, sorted bool) dsl.Object {
	l := r.Layout
	body := dsl.Object{"size": request.Size, "track_total_hits": request.Total}
	if request.Bare {
		body["_source"] = false
		return body
	}
	docValues := []dsl.Object{l.Clock.DocValues()}
	if !sorted && !r.Call.Refusals.SeqNo {
		docValues = append(docValues, dsl.Object{"field": "_seq_no"})
	}
	fields := append([]mapping.Field{l.Role(logs.RoleService)}, l.Levels...)
	switch way {
	case behindAliases:
		body["fields"] = []string{l.Message().Path}
	case inDocValues:
		body["_source"] = false
		fields = append(append(fields, l.Texts()...), l.Role(logs.RoleTraceID))
	}
	for _, field := range fields {
		if field.Group != "" {
			docValues = append(docValues, dsl.Object{"field": field.Group})
		}
	}
	body["docvalue_fields"] = docValues
	return body
}

func (r Reader) decode(hits []rest.Hit, way int32, bare, sorted bool) []*Doc {
	docs := make([]*Doc, len(hits))
	for i, hit := range hits {
		if !sorted {
			hit.Sort = nil // a score is no place in time
		}
		docs[i] = decode(r.Layout, &hit, r.Periods)
		if way > inSource && !bare {
			docs[i].Source = r.withLookedUp(&hit, way)
		}
	}
	return docs
}

// withLookedUp adds to a hit's source the values that the server looked up for it.
func (r Reader) withLookedUp(hit *rest.Hit, way int32) []byte {
	l := r.Layout
	var members [][]byte
	for i, field := range append(l.Texts(), l.Role(logs.RoleTraceID)) {
		path, before := field.Path, len(members)
		if way == inDocValues {
			path = field.Group
		}
		eachValue(hit.Fields, path, func(value string) { members = append(members, dsl.Member(field.Path, value)) })
		if i == 0 && way == inDocValues && len(members) == before {
			r.Call.LeftOut(fault.Warn("no_source", "The index %s keeps no _source, so messages without a keyword copy cannot be read.", l.Name()))
		}
	}
	if source := bytes.TrimSpace(hit.Source); len(source) > len("{}") {
		members = append(members, source[1:len(source)-1])
	}
	return slices.Concat([]byte("{"), bytes.Join(members, []byte(",")), []byte("}"))
}
