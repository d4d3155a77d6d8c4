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
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/plan"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// subject is a pattern that is being described.
type subject struct {
	*entry
	window logs.Tally
	// service is the busiest.
	service string
	// first is the earliest event in the window that is at hand.
	first *read.Doc
}

// pool is an even sample of one service's events in the window: those of a pattern, or with a nil entry those below the level.
type pool struct {
	entry   *entry
	service string
}

// describing works from the events that the census read, and fetches what they lack in
// one round. Profiles come from documents, not from terms aggregations, which would
// build ordinals for every id field of the index.
type describing struct {
	*taker
	call     *rest.Call
	subjects []*subject
	// sizes counts the events that each pool stands for.
	sizes map[pool]int64

	mu    sync.Mutex
	pools map[pool][]*read.Doc
}

func (t *taker) describe(ctx context.Context, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	d := &describing{taker: t, call: t.Call.Sequel(), sizes: map[pool]int64{}, pools: map[pool][]*read.Doc{}}
	for _, pattern := range patterns {
		e := t.entries[atLevel][pattern.Template.String()]
		if e == nil || e.pattern != pattern {
			e = t.entries[belowLevel][pattern.Template.String()]
		}
		if e == nil {
			return nil, fault.New(fault.Internal, "a pattern to describe is not of this census")
		}
		d.subjects = append(d.subjects, d.newSubject(e))
	}
	d.fillPools()
	strata := make([][]dsl.Object, len(t.selections))
	for i, p := range t.problems.parts {
		if profiles {
			strata[i] = d.strata(p)
		}
	}
	running, ctx := tasks.WithContext(ctx)
	for i, s := range t.selections {
		running.Go(func() error { return d.draw(ctx, s, strata[i]) })
		running.Go(func() error { return d.fetchFirsts(ctx, s) })
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	if d.call.Lost() && !t.Call.Lost() {
		return nil, fault.New(fault.HTTPError, "%s", d.call.Coverage(nil).Warnings[0].Message)
	}
	for key, docs := range d.pools {
		d.pools[key] = slices.CompactFunc(Shuffle(docs), func(a, b *read.Doc) bool { return a.Ref == b.Ref })
	}
	descriptions := make([]logs.Description, len(patterns))
	for i, s := range d.subjects {
		descriptions[i] = d.description(s, profiles)
	}
	return descriptions, nil
}

func (d *describing) inWindow(e *event) bool { return read.Within([]logs.Range{d.Range}, e.At) }

func (d *describing) newSubject(e *entry) *subject {
	s := &subject{entry: e, window: e.pattern.Total().Window}
	counts := map[string]int64{}
	for _, tally := range e.pattern.Services {
		counts[tally.Service] += tally.Window.Count
	}
	s.service = busiest(counts)
	for _, known := range slices.Concat(e.read, e.sampled) {
		if d.inWindow(known) {
			s.offerFirst(known.Doc)
		}
	}
	return s
}

func (s *subject) offerFirst(doc *read.Doc) {
	if s.first == nil || cmp.Or(cmp.Compare(doc.At, s.first.At), read.ByRef(doc, s.first)) < 0 {
		s.first = doc
	}
}

// fillPools starts from the events that were read. Those of a pattern that the server
// counted are its odd ones, so there the sampled events are taken instead.
func (d *describing) fillPools() {
	for _, service := range d.traffic.List() {
		d.sizes[pool{nil, service.Service}] = service.Window.Count
	}
	for _, s := range d.subjects {
		if _, split := d.sizes[pool{nil, s.service}]; !split { // the server could not tell the services apart
			d.sizes[pool{nil, s.service}] = d.sizes[pool{}]
		}
	}
	for class, entries := range d.entries {
		for _, e := range entries {
			if class == belowLevel && !slices.ContainsFunc(d.subjects, func(s *subject) bool { return s.entry == e }) {
				continue
			}
			for _, tally := range e.pattern.Services {
				d.sizes[pool{e, tally.Service}] += tally.Window.Count
				d.sizes[pool{nil, tally.Service}] -= tally.Window.Count
			}
			d.addKnown(e, e.read)
			for _, tally := range e.pattern.Services {
				if key := (pool{e, tally.Service}); int64(len(d.pools[key])) < d.sizes[key]/2 {
					d.pools[key] = nil
				}
			}
			d.addKnown(e, e.sampled)
		}
	}
}

func (d *describing) addKnown(e *entry, events []*event) {
	for _, known := range events {
		if key := (pool{e, known.service}); d.inWindow(known) {
			d.pools[key] = append(d.pools[key], known.Doc)
		}
	}
}

// wanted gives the sizes of the two profiles.
func (d *describing) wanted(s *Scope) (inside, outside float64) {
	shrink := min(1, float64(min(maxProfiled, 2*read.PageSize(s.docBytes)))/float64(len(d.subjects)*(insideSample+outsideSample)))
	return max(shrink*insideSample, examples), shrink * outsideSample
}

// strata gives a scored clause for each pool that is too small.
func (d *describing) strata(p *part) (strata []dsl.Object) {
	inside, outside := d.wanted(p.Scope)
	room := p.room - dsl.Leaves(p.query)
	add := func(key pool, clause dsl.Object, wanted float64) {
		clause = dsl.All(p.ofServices(key.service), clause)
		if float64(len(d.pools[key])) >= min(wanted/2, float64(d.sizes[key])) || dsl.IsNothing(clause) {
			return
		}
		if room -= dsl.Leaves(clause); room >= 0 {
			strata = append(strata, dsl.Scored(clause, min(1, wanted/float64(d.sizes[key]))))
		}
	}
	services := map[string]bool{}
	for _, s := range d.subjects {
		services[s.service] = true
		add(pool{s.entry, s.service}, dsl.All(d.mayBeAtLevel(p.Scope), dsl.Any(dsl.Map(s.clauses[p], (*plan.Clause).Candidates)...)), inside)
	}
	for _, service := range slices.Sorted(maps.Keys(services)) {
		add(pool{nil, service}, d.knownBelowLevel(p.Scope), outside)
	}
	return strata
}

func (d *describing) reader(s *Selection) read.Reader {
	return read.Reader{Call: d.call, Layout: s.Layout, Periods: []logs.Range{d.Range}}
}

func (d *describing) draw(ctx context.Context, s *Selection, strata []dsl.Object) error {
	if len(strata) == 0 {
		return nil
	}
	request := read.Request{Query: s.Counted, Size: 2 * maxProfiled}
	batch, err := d.reader(s).DrawAtRates(ctx, request, strata...)
	if fault.Is(err, fault.ResponseTooLarge) { // far wider documents than the first ones
		request.Size = maxProfiled / 10
		batch, err = d.reader(s).DrawAtRates(ctx, request, strata...)
	}
	if err != nil {
		return err
	}
	d.each(batch.Docs, func(doc *read.Doc, r *parse.Record, owner *subject) {
		key := pool{service: string(r.Service)}
		if class, _ := d.classOf(r); owner != nil {
			key.entry = owner.entry
		} else if class == atLevel {
			return
		}
		d.pools[key] = append(d.pools[key], doc)
	})
	return nil
}

// each visits documents with the subject that counts them, if any.
func (d *describing) each(docs []*read.Doc, visit func(*read.Doc, *parse.Record, *subject)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var parser read.Parser
	for _, doc := range docs {
		parser.Visit(doc, func(r *parse.Record) {
			class, _ := d.classOf(r)
			var owner *subject
			if at := slices.IndexFunc(d.subjects, func(s *subject) bool { return s.class == class && s.pattern.Template.Match(r.Text()) }); at >= 0 {
				owner = d.subjects[at]
			}
			visit(doc, r, owner)
		})
	}
}

// fetchFirsts gets the first events of the patterns that the server counted. It finds them by
// their time alone, which spares the server the clauses, and uses those only if too many events share the instants.
func (d *describing) fetchFirsts(ctx context.Context, s *Selection) error {
	var instants, exact []dsl.Object
	d.mu.Lock()
	for _, subject := range d.subjects {
		for p, clauses := range subject.clauses {
			if p.Scope == s.Scope && subject.window.Count > 0 && (subject.first == nil || subject.first.At != subject.window.First) {
				instant := s.Layout.Clock.Instant(subject.window.First)
				if subject.class == belowLevel { // whose first time is known only to a bucket
					instant = dsl.Nothing()
				}
				instants = append(instants, instant)
				exact = append(exact, dsl.All(p.query, instant, dsl.Any(dsl.Map(clauses, func(c *plan.Clause) dsl.Object { return c.Query })...)))
			}
		}
	}
	d.mu.Unlock()
	fetch := func(ctx context.Context, query dsl.Object, patterns int) (full bool, err error) {
		request := read.Request{Query: query, Size: tiesPerPattern * (patterns + tiesPerPattern)}
		batch, err := d.reader(s).Page(ctx, request, nil, true)
		if err != nil {
			return false, err
		}
		d.each(batch.Docs, func(doc *read.Doc, _ *parse.Record, owner *subject) {
			if owner != nil {
				owner.offerFirst(doc)
			}
		})
		return len(batch.Docs) == request.Size, nil
	}
	full, err := fetch(ctx, dsl.All(s.Counted, d.mayBeAtLevel(s.Scope), dsl.Any(instants...)), len(instants))
	if err != nil || !full {
		return err
	}
	running, ctx := tasks.WithContext(ctx)
	for _, query := range exact {
		running.Go(func() error {
			_, err := fetch(ctx, query, 1)
			return err
		})
	}
	return running.Wait()
}

// description takes from each of the service's other pools its share of the outside.
func (d *describing) description(s *subject, profiles bool) (description logs.Description) {
	if s.first != nil {
		description.First = read.Events([]*read.Doc{s.first}, false)[0]
	}
	if !profiles {
		return description
	}
	own := pool{s.entry, s.service}
	inside := d.pools[own][:min(len(d.pools[own]), 2*insideSample)]
	others := int64(0)
	for key, size := range d.sizes {
		if key.service == s.service && key != own {
			others += max(size, 0)
		}
	}
	var outside []*read.Doc
	for key, docs := range d.pools {
		if key.service == s.service && key != own {
			quota := int(math.Round(outsideSample * float64(max(d.sizes[key], 0)) / float64(max(others, 1))))
			outside = append(outside, docs[:min(len(docs), quota)]...)
		}
	}
	description.Inside, description.Outside = count.Profiles(read.Events(inside, true), read.Events(Shuffle(outside), true))
	later := slices.DeleteFunc(slices.Clone(inside), func(doc *read.Doc) bool { return s.first != nil && doc.Ref == s.first.Ref })
	description.Examples = read.Events(later[:min(len(later), examples)], false)
	return description
}
