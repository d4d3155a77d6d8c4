package peel

import (
	"context"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unique"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// witness is a sampled event, kept with its text so that cells can be tried on it.
type witness struct {
	*Row
	group *Group
	// message and stack are as the server has them; wrapped is set if the template is of a part of that.
	message, stack string
	wrapped        bool
	// eluded is set when the server left the event in the remainder although a
	// cell's regexp matches it, as it does past a keyword's ignore_above.
	eluded bool
	// These are filled on first use. sequence has the message's words in order, between blanks.
	words, stackWords wordSet
	sequence          string
}

func (p *Part) pageSize() int { return min(max(pageBytes/max(p.docBytes, 1), 1), maxPage) }

func (r *run) request(p *Part, query dsl.Object, size int) layout.Read {
	return layout.Read{Query: query, Size: size, Extra: p.Extra, Within: r.Periods}
}

// draw reads a repeatable, even sample of the remainder, and counts all of it.
func (r *run) draw(ctx context.Context, p *Part, during dsl.Object, size int) (*layout.Batch, error) {
	read := r.request(p, dsl.Shuffled(dsl.Filtered(dsl.All(p.Scope, p.residue, during)), p.rounds), size)
	read.Options = dsl.Object{"track_total_hits": true}
	batch, err := p.Layout.Read(ctx, r.call, read)
	if fault.Is(err, fault.ResponseTooLarge) { // very long messages
		read.Size = max(size/10, 1)
		batch, err = p.Layout.Read(ctx, r.call, read)
	}
	if err != nil {
		return nil, err
	}
	p.Remainder, p.docBytes = batch.Total, batch.Bytes/max(len(batch.Docs), 1)
	p.rows, p.shards = r.admit(p, batch.Docs, true), int64(batch.Shards)
	return batch, nil
}

// sample draws from the remainder, and reads all of it if it is small.
func (r *run) sample(ctx context.Context, p *Part) error {
	logs.Report(ctx, logs.Progress{Stage: "sampling events", Done: int64(p.rounds)})
	// The first sample only has to find the frequent templates; the remainder shows what it missed.
	var teeth []logs.Range
	during := dsl.Everything()
	for _, period := range r.Periods {
		teeth = append(teeth, layout.Comb(period, p.Expected)...)
	}
	if p.combed = p.rounds == 0 && len(teeth) > 0; p.combed {
		during = p.Layout.Clock.DuringAny(teeth)
	}
	p.rounds++
	batch, err := r.draw(ctx, p, during, sampleSize)
	if err != nil {
		return err
	}
	if p.rounds == 1 {
		p.events = max(p.Remainder, p.Expected.Events)
	}
	p.done = !p.combed && p.Remainder <= int64(len(p.rows))
	r.retain(p, batch.Docs)
	if p.done || p.combed || p.Remainder > smallRemainder || p.Remainder*int64(p.docBytes) > maxReadBytes/8 {
		return nil
	}
	return r.readSlices(ctx, p, []logs.Range{{}})
}

func (r *run) retain(p *Part, docs []layout.Doc) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p.latest = nil
	for i, row := range p.rows {
		w := r.witnessOf[row]
		if w == nil {
			stored := docs[i].AsStored()
			w = &witness{Row: row, message: stored.Message, stack: stored.Stack, wrapped: docs[i].Stored != nil}
			r.witnessOf[row], p.witnesses = w, append(p.witnesses, w)
		}
		w.eluded = w.eluded || !p.done && slices.ContainsFunc(p.Cells, func(c *Cell) bool { return c.Whole && c.template.Match([]byte(w.message)) })
		p.latest = append(p.latest, w)
	}
}

// estimate lets a sample stand for a remainder that is too large to read.
func (r *run) estimate(ctx context.Context, p *Part) error {
	p.done, p.inBulk = true, true
	_, err := r.draw(ctx, p, dsl.Everything(), p.pageSize())
	return err
}

// readInBulk reads the remainder in slices of time, so that the server runs
// the query over each event once and no search context stays open.
func (r *run) readInBulk(ctx context.Context, p *Part) error {
	p.inBulk = true
	hull := r.Periods[0]
	for _, period := range r.Periods {
		if !period.Bounded() {
			return r.readSlices(ctx, p, []logs.Range{{}})
		}
		hull.From, hull.To = slices.MinFunc([]time.Time{hull.From, period.From}, time.Time.Compare), slices.MaxFunc([]time.Time{hull.To, period.To}, time.Time.Compare)
	}
	step := max(logs.StepFor(hull)/5, time.Second)
	var reply struct {
		Times layout.Histogram `json:"times"`
	}
	aggs := dsl.Object{"times": p.Layout.Clock.Histogram(step)}
	if _, err := p.Layout.Aggregate(ctx, r.call, dsl.All(p.Scope, p.residue), aggs, &reply); err != nil {
		return err
	}
	spans, filled := []logs.Range{{}}, int64(0)
	for _, bucket := range reply.Times.Buckets {
		if filled > 0 && filled+bucket.Count >= int64(p.pageSize()) {
			cut := time.Unix(0, p.Layout.Clock.Bucket(bucket.Key, step))
			spans[len(spans)-1].To = cut
			spans, filled = append(spans, logs.Range{From: cut}), 0
		}
		filled += bucket.Count
	}
	return r.readSlices(ctx, p, spans)
}

func (r *run) readSlices(ctx context.Context, p *Part, spans []logs.Range) error {
	read := make([][]*Row, len(spans))
	var progress atomic.Int64
	running, ctx := tasks.WithContext(ctx)
	running.SetLimit(rest.MaxInFlight - 1) // leaves a slot to the call's other work
	for i, span := range spans {
		running.Go(func() error {
			request := r.request(p, dsl.All(p.Scope, p.residue, p.Layout.Clock.During(span)), p.pageSize())
			return p.Layout.Walk(ctx, r.call, request, func(docs []layout.Doc) {
				read[i] = append(read[i], r.admit(p, docs, !p.inBulk)...)
				logs.Report(ctx, logs.Progress{Stage: "reading rare events", Done: progress.Add(int64(len(docs))), Total: p.Remainder})
			})
		})
	}
	err := running.Wait()
	p.rows, p.done = slices.Concat(read...), true
	p.Remainder = int64(len(p.rows))
	return err
}

// admit gives each document's row, and mines those that are new. A document
// must be remembered if it may be read again.
func (r *run) admit(p *Part, docs []layout.Doc, remember bool) []*Row {
	r.mu.Lock()
	defer r.mu.Unlock()
	rows := make([]*Row, len(docs))
	for i := range docs {
		doc := &docs[i]
		if rows[i] = r.known[doc.Ref()]; rows[i] != nil {
			continue
		}
		row := &Row{
			At: doc.At, ID: strings.Clone(doc.ID), Part: p,
			index: unique.Make(doc.Index), service: unique.Make(doc.Service), rank: int8(doc.Level.Rank()),
		}
		if rows[i] = row; remember {
			r.known[row.Ref()] = row
		}
		class := 0
		if r.Class != nil {
			class = r.Class(doc)
		}
		for len(r.miners) <= class {
			r.miners = append(r.miners, pattern.NewMiner(func(dst, src *[]*Row) { *dst = append(*dst, *src...) }))
		}
		shape := r.miners[class].Add([]byte(doc.Text()))
		*shape = append(*shape, row)
		r.scanned++
	}
	return rows
}
