package layout

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Detail is how much of a document is fetched.
type Detail int

// The details, cheapest first.
const (
	// Placing fetches only what Page sorts by.
	Placing Detail = iota - 1
	// Mining fetches the time, the level, the service and the text.
	Mining
	// Listing adds the trace id.
	Listing
	// Everything adds Event.Fields.
	Everything
)

// The ways to get at a document's values.
const (
	fromSource int32 = iota
	// fromFields also asks the server to look values up, which follows aliases.
	fromFields
	// fromDocValues is for indices that keep no _source.
	fromDocValues
)

// Read asks for documents.
type Read struct {
	// Query is scored only if Options asks for an order by score.
	Query  dsl.Object
	Size   int
	Detail Detail
	// Extra is a field whose values are wanted in Doc.Values.
	Extra Field
	// Within picks the time of a document that has several.
	Within []logs.Range
	// Options holds further keys of the request.
	Options dsl.Object
}

// Batch answers a Read.
type Batch struct {
	Docs []Doc
	// Total counts all matches if the options asked for that.
	Total int64
	// Bytes is the size of the reply, and Shards the number that ran the query.
	Bytes, Shards int
}

// Read fetches documents in the cheapest way that yields their values.
func (l *Layout) Read(ctx context.Context, call *rest.Call, read Read) (*Batch, error) {
	for {
		way := l.reading.Load()
		if read.Detail > Mining || read.Extra.Path != "" {
			way = max(way, fromFields)
		}
		reply, err := l.search(ctx, call, read.Query, l.body(read, way), nil)
		if way < fromDocValues && rest.Refused(err, rest.NoSource) {
			l.reading.Store(fromDocValues)
			continue
		}
		if err != nil {
			return nil, err
		}
		batch := &Batch{Docs: make([]Doc, len(reply.Hits.Hits)), Total: reply.Hits.Total.Value, Bytes: reply.Bytes, Shards: reply.Searched()}
		decoder := newDecoder(l, read)
		for i := range batch.Docs {
			decoder.decode(&reply.Hits.Hits[i], &batch.Docs[i])
		}
		if read.Detail == Placing {
			return batch, nil
		}
		if way == fromSource && decoder.lackedMessage && l.Role(logs.RoleMessage).Kind != Absent {
			l.reading.CompareAndSwap(fromSource, fromFields)
			continue
		}
		if way == fromDocValues && decoder.lackedMessage {
			call.LeftOut(fault.Warn("no_source", "The index %s keeps no _source, so messages without a keyword copy cannot be read.", l.Name()))
		}
		return batch, nil
	}
}

func (l *Layout) body(read Read, way int32) dsl.Object {
	wanted := l.Texts()
	if read.Detail > Mining {
		wanted = append(wanted, l.Role(logs.RoleTraceID))
	}
	if read.Extra.Path != "" {
		wanted = append(wanted, read.Extra)
	}
	// The server's own copies of these agree with what it filters and groups by.
	docValues := []dsl.Object{l.Clock.docValues()}
	for _, field := range []Field{l.Role(logs.RoleService), l.Role(logs.RoleLevel)} {
		if field.Group != "" {
			docValues = append(docValues, dsl.Object{"field": field.Group})
		} else if field.Kind != Absent {
			wanted = append(wanted, field)
		}
	}
	paths := l.spares()
	for _, field := range wanted {
		paths = append(paths, field.Path)
		if way == fromDocValues && field.Group != "" {
			docValues = append(docValues, dsl.Object{"field": field.Group})
		}
	}
	body := dsl.Object{"size": read.Size, "track_total_hits": false, "docvalue_fields": docValues, "_source": paths}
	if read.Detail == Everything {
		body["_source"] = true
	}
	switch {
	case read.Detail == Placing:
		body["_source"] = false
		delete(body, "docvalue_fields")
	case way == fromFields:
		body["fields"] = paths
	case way == fromDocValues:
		body["_source"] = false
	}
	maps.Copy(body, read.Options)
	return body
}

// Position is a place in the order by time. Sorting on _id would load every id
// into the server's heap, so ties are broken by sequence number. That is unique
// only within a shard, so Seen lists the documents at this very place.
type Position struct {
	Time int64     `json:"t"`
	Seq  int64     `json:"s"`
	Seen []dsl.Ref `json:"d"`
}

// After gives the position behind docs, which follow p in order. p may be nil.
func (p *Position) After(docs []Doc) *Position {
	last := &docs[len(docs)-1]
	next := &Position{Time: last.At, Seq: last.Seq}
	if p != nil && p.Time == next.Time && p.Seq == next.Seq {
		next.Seen = slices.Clone(p.Seen)
	}
	for i := range docs {
		if docs[i].At == next.Time && docs[i].Seq == next.Seq {
			next.Seen = append(next.Seen, docs[i].Ref())
		}
	}
	return next
}

// Compare orders documents as Page does, oldest first. Those of different shards may tie.
func Compare(a, b Doc) int {
	return cmp.Or(cmp.Compare(a.At, b.At), cmp.Compare(a.Seq, b.Seq))
}

// Page reads in time order from a position, or from the start if that is nil.
func (l *Layout) Page(ctx context.Context, call *rest.Call, read Read, from *Position, oldestFirst bool) (*Batch, error) {
	order, back := "desc", int64(1)
	if oldestFirst {
		order, back = "asc", -1
	}
	size := read.Size
	read.Query, read.Options = dsl.Filtered(read.Query), maps.Clone(read.Options)
	if read.Options == nil {
		read.Options = dsl.Object{}
	}
	read.Options["sort"] = []dsl.Object{
		{l.Clock.Path(): dsl.Object{"order": order, "unmapped_type": l.Clock.field.Type}}, {"_seq_no": order},
	}
	if from != nil {
		at, exact := l.Clock.sortValue(from.Time)
		seq := from.Seq + back
		if !exact { // the position comes from a finer clock, and lies behind all events of this tick
			seq = 1 << 62
		}
		read.Options["search_after"] = []any{at, seq}
		read.Size += len(from.Seen)
	}
	batch, err := l.Read(ctx, call, read)
	if err != nil || from == nil {
		return batch, err
	}
	batch.Docs = slices.DeleteFunc(batch.Docs, func(doc Doc) bool { return slices.Contains(from.Seen, doc.Ref()) })
	batch.Docs = batch.Docs[:min(size, len(batch.Docs))]
	return batch, nil
}

// Walk hands every match to visit, oldest first, in pages of up to read.Size.
func (l *Layout) Walk(ctx context.Context, call *rest.Call, read Read, visit func([]Doc)) error {
	var from *Position
	for shrunk := false; ; {
		batch, err := l.Page(ctx, call, read, from, true)
		if !shrunk && fault.Is(err, fault.ResponseTooLarge) { // a stretch of very long messages
			read.Size, shrunk = max(read.Size/10, 1), true
			continue
		}
		if err != nil {
			return err
		}
		if visit(batch.Docs); len(batch.Docs) < read.Size {
			return nil
		}
		from = from.After(batch.Docs)
	}
}

// Fetch reads the named documents in full, as far as they still exist.
func (l *Layout) Fetch(ctx context.Context, call *rest.Call, refs []dsl.Ref, within logs.Range) ([]Doc, error) {
	if len(refs) == 0 {
		return nil, nil
	}
	var found []Doc
	read := Read{Query: dsl.Documents(refs), Size: min(len(refs)+1, fetchPage), Detail: Everything, Within: []logs.Range{within}}
	err := l.Walk(ctx, call, read, func(docs []Doc) { found = append(found, docs...) })
	return found, err
}
