package read

import (
	"context"
	"runtime"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/parse/spans"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// Parser makes events of documents, for one goroutine. The zero value is ready.
type Parser struct {
	byLayout map[*mapping.Layout]*parse.Documents
	service  []byte
	// written is the time of the last record as its document spells it.
	written int64
}

func (p *Parser) of(l *mapping.Layout) *parse.Documents {
	if p.byLayout[l] == nil {
		if p.byLayout == nil {
			p.byLayout = map[*mapping.Layout]*parse.Documents{}
		}
		p.byLayout[l] = parse.NewDocuments(l.Roles, l.Zone, l.Formats)
	}
	return p.byLayout[l]
}

// Visit gives a document's record, which is valid during the visit.
func (p *Parser) Visit(doc *Doc, visit func(*parse.Record)) {
	if doc.Following == nil {
		visit(p.settle(doc, p.of(doc.Layout).Parse(doc.Source)))
		return
	}
	// The lines were found to belong together, so their times no longer matter.
	p.of(doc.Layout).Join(append([][]byte{doc.Source}, doc.Following...), make([]int64, 1+len(doc.Following)), func(r *parse.Record, members []int) {
		if members[0] == 0 {
			visit(p.settle(doc, r))
		}
	})
}

// settle gives a record what the server filters and groups by.
func (p *Parser) settle(doc *Doc, r *parse.Record) *parse.Record {
	p.written, r.Time = r.Time, doc.At
	if doc.Layout.Role(logs.RoleService).Group != "" {
		p.service = append(p.service[:0], doc.Service...)
		r.Service = p.service
	}
	if doc.Level != "" {
		r.Level = uint8(doc.Level.Rank())
	}
	return r
}

// Event gives a document's event.
func (p *Parser) Event(doc *Doc, withFields bool) (event logs.Event) {
	p.Visit(doc, func(r *parse.Record) { event = r.Event(withFields) })
	event.ID, event.Index = doc.ID, doc.Index
	return event
}

// Events gives the events of some documents.
func Events(docs []*Doc, withFields bool) []logs.Event {
	var p Parser
	events := make([]logs.Event, len(docs))
	for i, doc := range docs {
		events[i] = p.Event(doc, withFields)
	}
	return events
}

// Join sorts the documents of one layout, and folds the lines of each stack trace into the document that opens it.
func Join(docs []*Doc) []*Doc {
	if len(docs) == 0 {
		return nil
	}
	SortAsWritten(docs)
	sources, times := make([][]byte, len(docs)), make([]int64, len(docs))
	for i, doc := range docs {
		sources[i], times[i] = doc.Source, doc.At
	}
	var heads []*Doc
	new(Parser).of(docs[0].Layout).Join(sources, times, func(_ *parse.Record, members []int) {
		head := docs[members[0]]
		for _, member := range members[1:] {
			head.Following = append(head.Following, sources[member])
		}
		heads = append(heads, head)
	})
	SortAsWritten(heads)
	return heads
}

// Spans decodes documents of layouts that hold spans. One that lacks an id or a start is left out.
func Spans(docs []*Doc) []logs.Span {
	found := make([]logs.Span, 0, len(docs))
	decoders := map[*mapping.Layout]*spans.Decoder{}
	for _, doc := range docs {
		if decoders[doc.Layout] == nil {
			decoders[doc.Layout] = spans.NewDecoder(doc.Layout.Spans)
		}
		_ = decoders[doc.Layout].Decode(doc.Source, func(span *logs.Span) { found = append(found, *span) })
	}
	return found
}

// Keep leaves out the documents whose events do not pass a filter.
func Keep(docs []*Doc, filter logs.Filter, zone *time.Location) []*Doc {
	if filter == nil {
		return docs
	}
	var p Parser
	holds := count.Compile(filter, zone)
	return slices.DeleteFunc(docs, func(doc *Doc) (fails bool) {
		p.Visit(doc, func(r *parse.Record) { fails = !holds(r) })
		return fails
	})
}

// Stream hands documents and spans to core/count. A record's offset is its document's place in Docs.
type Stream struct {
	Docs  []*Doc
	Spans []logs.Span
	// Periods, if set, asks for times as precise as the documents spell them,
	// wherever that leaves an event in the same periods as the server's coarser time.
	Periods []logs.Range
}

// Visit gives the record of one of the documents.
func (s *Stream) Visit(p *Parser, at int, visit func(*parse.Record)) {
	doc := s.Docs[at]
	p.Visit(doc, func(r *parse.Record) {
		if finer := p.written; s.Periods != nil && finer > doc.At && finer-doc.At < int64(doc.Layout.Clock.Tick()) &&
			!slices.ContainsFunc(s.Periods, func(period logs.Range) bool {
				return period.Contains(time.Unix(0, finer)) != period.Contains(time.Unix(0, doc.At))
			}) {
			r.Time = finer
		}
		r.Offset, r.End, r.Line = int64(at), int64(at)+1, 0
		visit(r)
	})
}

// Scan implements count.Stream.
func (s *Stream) Scan(ctx context.Context, _ bool, newConsumer func() count.Consumer) error {
	const share = 5000 // documents that are worth a goroutine
	workers := min(len(s.Docs)/share+1, runtime.GOMAXPROCS(0))
	var running tasks.Group
	for worker := range workers {
		consumer := newConsumer()
		running.Go(func() error {
			var p Parser
			for at := worker * len(s.Docs) / workers; at < (worker+1)*len(s.Docs)/workers; at++ {
				s.Visit(&p, at, func(r *parse.Record) { consumer.Add(r, 0) })
			}
			if taker, ok := consumer.(count.SpanConsumer); ok && worker == 0 {
				for i := range s.Spans {
					taker.AddSpan(&s.Spans[i])
				}
			}
			return ctx.Err()
		})
	}
	return running.Wait()
}

// Read implements count.Stream.
func (s *Stream) Read(ctx context.Context, refs []count.Ref, visit func(int, *parse.Record)) error {
	var p Parser
	for i, ref := range refs {
		s.Visit(&p, int(ref.Offset), func(r *parse.Record) { visit(i, r) })
	}
	return ctx.Err()
}

// Name implements count.Stream.
func (s *Stream) Name(ref count.Ref) (id, index string) {
	return s.Docs[ref.Offset].ID, s.Docs[ref.Offset].Index
}
