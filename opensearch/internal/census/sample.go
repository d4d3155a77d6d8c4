package census

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// sampling holds the documents of a logs.Sample while they are drawn.
type sampling struct {
	mu sync.Mutex
	// lines were drawn at the rate of their service, which is 1 for a service without one.
	lines []*read.Doc
	rates map[string]float64
	// ofRequests are the lines of the chosen traces.
	ofRequests []*read.Doc
	spans      *spanSample
}

// hashOf gives each document a fixed number in [0, 1).
func hashOf(doc *read.Doc) float64 { return float64(count.TraceHash(doc.ID)>>11) / (1 << 53) }

// Shuffle sorts documents into a repeatable random order, and gives them back.
func Shuffle(docs []*read.Doc) []*read.Doc {
	type hashed struct {
		hash float64
		doc  *read.Doc
	}
	order := make([]hashed, len(docs))
	for i, doc := range docs {
		order[i] = hashed{hashOf(doc), doc}
	}
	slices.SortFunc(order, func(a, b hashed) int {
		if a.hash != b.hash {
			return cmp.Compare(a.hash, b.hash)
		}
		return read.ByRef(a.doc, b.doc)
	})
	for i := range order {
		docs[i] = order[i].doc
	}
	return docs
}

func (t *taker) drawsLines() bool { return t.Background || t.Sample && t.allLevels() }

// drawLines samples the events of every level, each service at its own rate.
func (t *taker) drawLines(ctx context.Context) error {
	if !t.drawsLines() {
		return nil
	}
	traffic, budget := t.traffic.List(), t.Budget.Lines
	sizes := make([]int, len(traffic))
	for i, service := range traffic {
		sizes[i] = int(service.Window.Count + service.Baseline.Count)
	}
	for _, s := range t.selections {
		budget = min(budget, s.Budget.Lines)
	}
	each := count.PerService(sizes, int(budget))
	t.sample.rates = map[string]float64{}
	for i, service := range traffic {
		// Few distinct rates make few clauses.
		t.sample.rates[service.Service] = min(1, math.Exp2(math.Round(math.Log2(float64(each)/float64(sizes[i])))))
	}
	running, ctx := tasks.WithContext(ctx)
	for _, s := range t.selections {
		running.Go(func() error { return t.sample.draw(ctx, s) })
	}
	err := running.Wait()
	read.SortAsWritten(t.sample.lines)
	return err
}

func (m *sampling) rate(doc *read.Doc) float64 { return cmp.Or(m.rates[doc.Service], 1) }

func (m *sampling) draw(ctx context.Context, s *Selection) error {
	byRate := map[float64][]string{}
	for _, service := range slices.Sorted(maps.Keys(m.rates)) {
		byRate[m.rates[service]] = append(byRate[m.rates[service]], service)
	}
	var strata []dsl.Object
	for i, rate := range slices.Sorted(maps.Keys(byRate)) {
		if i == 0 { // the largest services, which need no clause as the others score higher
			strata = append(strata, dsl.Scored(dsl.Everything(), rate))
		} else {
			strata = append(strata, dsl.Scored(s.ofServices(byRate[rate]...), rate))
		}
	}
	if s.Layout.Role(logs.RoleService).Group == "" || len(strata) == 0 {
		strata = []dsl.Object{dsl.Scored(dsl.Everything(), m.rate(new(read.Doc)))}
	}
	batch, err := s.DrawAtRates(ctx, read.Request{Query: s.Counted, Size: dsl.MaxHits}, strata...)
	if err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lines = append(m.lines, batch.Docs...)
	for _, doc := range s.Docs {
		if hashOf(doc) < m.rate(doc) {
			m.lines = append(m.lines, doc)
		}
	}
	return nil
}

// below lists the sampled documents of a layout that are below a level.
func (m *sampling) below(l *mapping.Layout, level logs.Level) []*read.Doc {
	docs := slices.DeleteFunc(slices.Clone(m.lines), func(doc *read.Doc) bool { return doc.Layout != l || doc.Following != nil })
	return read.Keep(docs, logs.All{logs.Exists{Field: string(logs.RoleLevel)}, logs.Not{Filter: logs.MinLevel{Level: level}}}, l.Zone)
}

// drawRequests reads the lines and the spans of an even choice of traces.
func (t *taker) drawRequests(ctx context.Context) (err error) {
	m := t.sample
	if m.spans, err = t.countSpans(ctx); err != nil || !t.Sample {
		return err
	}
	ids, share := m.spans.ids, m.spans.share
	var parser read.Parser
	traced := 0.0
	for _, doc := range m.lines {
		parser.Visit(doc, func(r *parse.Record) {
			if len(r.Trace) > 0 {
				ids, traced = append(ids, string(r.Trace)), traced+1/m.rate(doc)
			}
		})
	}
	for _, s := range t.selections {
		share = min(share, float64(s.Budget.Requests)/max(traced, 1))
	}
	choice := chooseTraces(ids, share)
	running, ctx := tasks.WithContext(ctx)
	running.Go(func() error { return m.spans.read(ctx, choice) })
	for _, s := range t.selections {
		chosen := choice.clause(s.Reader)
		if traced == 0 || dsl.IsNothing(chosen) {
			continue
		}
		running.Go(func() error {
			docs, err := s.Walk(ctx, read.Request{Query: dsl.All(s.Counted, chosen), Size: read.PageSize(s.docBytes)}, int(s.Budget.Few), true)
			m.mu.Lock()
			defer m.mu.Unlock()
			if len(docs) < int(s.Budget.Few) { // past that a constant id was among the chosen, and the requests are not whole
				m.ofRequests = slices.Concat(m.ofRequests, docs, s.Docs)
			} else {
				s.Call.Warn(fault.Warn("request_cut", "In %s some request id is on too many lines to read, so no request was followed by its lines there. Narrow the time range or filter that id out.", s.Layout.Name()))
			}
			return err
		})
	}
	return running.Wait()
}

// useProblems lets what was read at the level serve as the sample, which costs no request.
func (t *taker) useProblems() {
	m, rate := t.sample, 1.0
	for _, p := range t.problems.parts {
		if len(p.plan.Clauses) > 0 || p.gaveUp {
			rate = min(rate, float64(len(p.first))/float64(p.progress.Total))
		}
	}
	m.rates = map[string]float64{}
	for _, p := range t.problems.parts {
		drawn, drawnAt := p.read, 1.0
		if len(p.plan.Clauses) > 0 || p.gaveUp {
			drawn, drawnAt = p.first, float64(len(p.first))/float64(p.progress.Total)
		}
		for i, e := range slices.Concat(drawn, p.selected) {
			if i == len(drawn) {
				drawnAt = 1
			}
			if e.class == atLevel && hashOf(e.Doc)*drawnAt < rate {
				m.lines = append(m.lines, e.Doc)
			}
		}
	}
	for _, service := range t.traffic.List() {
		if rate < 1 {
			m.rates[service.Service] = rate
		}
	}
	if read.SortAsWritten(m.lines); rate == 1 {
		m.ofRequests = m.lines
	}
}

// makeSample has core/count put the documents in order, and name their patterns.
func (t *taker) makeSample(census *logs.Census) *logs.Sample {
	m := t.sample
	if !t.allLevels() {
		t.useProblems()
	}
	read.SortAsWritten(m.ofRequests)
	patterns := slices.Concat(census.Patterns, census.Background)
	sets := [2]*pattern.Set{setOf(census.Patterns), setOf(census.Background)}
	stream := &read.Stream{Docs: slices.Concat(m.lines, m.ofRequests), Periods: Periods(t.CensusRequest)}
	var parser read.Parser
	gather := func(from, to int, spans []logs.Span) (*logs.Sample, []count.Ref) {
		sampler := count.NewSampler(count.DefaultBudget.Sample)
		feed := sampler.Feed()
		for at := from; at < to; at++ {
			stream.Visit(&parser, at, func(r *parse.Record) {
				class, _ := t.classOf(r)
				tag := sets[class].Find(r.Text()) + 1
				if class == belowLevel && tag > 0 {
					tag += len(census.Patterns)
				}
				feed.Add(r, count.RefOf(r, 0), uint32(tag))
			})
		}
		for i := range spans {
			feed.AddSpan(&spans[i])
		}
		draw, _ := sampler.Draw(context.Background(), stream) // documents in memory cannot fail to be read
		return draw.Sample(func(tag uint32) *logs.Pattern {
			if tag == 0 {
				return nil
			}
			return patterns[tag-1]
		})
	}
	sample, refs := gather(0, len(m.lines), nil)
	requests, requestRefs := gather(len(m.lines), len(stream.Docs), m.spans.spans)
	maps.DeleteFunc(m.rates, func(_ string, rate float64) bool { return rate == 1 })
	sample.Shares, sample.Requests, sample.RequestShare = m.rates, requests.Requests, requests.RequestShare
	m.spans.choice.narrow(sample)
	// A line's key becomes the place of its document.
	for i := range sample.Lines {
		sample.Lines[i].Key = int(refs[sample.Lines[i].Key].Offset)
	}
	for _, request := range sample.Requests {
		for i := range request.Lines {
			request.Lines[i].Key = int(requestRefs[request.Lines[i].Key].Offset)
		}
	}
	sample.Read = func(_ context.Context, lines []*logs.Line) ([]logs.Event, error) {
		docs := make([]*read.Doc, len(lines))
		for i, line := range lines {
			docs[i] = stream.Docs[line.Key]
		}
		return read.Events(docs, true), nil
	}
	return sample
}

func setOf(patterns []*logs.Pattern) *pattern.Set {
	templates := make([]*pattern.Template, len(patterns))
	for i, p := range patterns {
		templates[i] = p.Template
	}
	return pattern.NewSet(templates)
}
