package census

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"sync"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// subject is a pattern that is being described.
type subject struct {
	*entry
	window logs.Tally
	// service is the busiest, and count the pattern's events in it.
	service string
	count   int64
	// first is a known event, and the earliest unless early is set: then the
	// earliest is in a cell, and only its time is known.
	first *peel.Row
	early bool
	// picked are the rows to profile. A pattern that the server counted has
	// none, and is sampled at rate instead.
	picked []*peel.Row
	rate   float64

	earliest *layout.Doc
}

// describing fetches what descriptions need in one round of requests.
type describing struct {
	*taker
	call     *rest.Call
	subjects []*subject
	detail   layout.Detail
	// backdrops holds how each service's events are sampled.
	backdrops map[string]*backdrop

	mu      sync.Mutex
	fetched map[dsl.Ref]*layout.Doc
	sampled []layout.Doc
}

func (t *taker) describe(ctx context.Context, s *stratum, patterns []*logs.Pattern, profiles bool) ([]logs.Description, error) {
	descriptions, err := t.describeFrom(ctx, s, patterns, profiles, 1)
	if profiles && fault.Is(err, fault.ResponseTooLarge) {
		return t.describeFrom(ctx, s, patterns, profiles, wideShare)
	}
	return descriptions, err
}

// describeFrom samples a share of the usual number of events.
func (t *taker) describeFrom(ctx context.Context, s *stratum, patterns []*logs.Pattern, profiles bool, share float64) ([]logs.Description, error) {
	d := &describing{taker: t, call: t.call.Sequel(), detail: layout.Listing, fetched: map[dsl.Ref]*layout.Doc{}}
	for _, pattern := range patterns {
		e := s.byPattern[pattern]
		if e == nil {
			return nil, fault.New(fault.Internal, "a pattern to describe is not of this census")
		}
		d.subjects = append(d.subjects, t.newSubject(e, pattern))
	}
	if profiles {
		d.detail = layout.Everything
		d.planProfiles(share)
	}
	running, ctx := tasks.WithContext(ctx)
	for _, scope := range t.scopes {
		if profiles {
			running.Go(func() error { return d.drawProfiles(ctx, scope) })
		}
		running.Go(func() error { return d.fetchKnown(ctx, scope.Layout) })
	}
	if err := running.Wait(); err != nil {
		return nil, err
	}
	if coverage := d.call.Coverage(nil); coverage.Partial && !t.call.Coverage(nil).Partial {
		return nil, fault.New(fault.HTTPError, "%s", coverage.Warnings[0].Message)
	}
	descriptions := make([]logs.Description, len(patterns))
	for i, subject := range d.subjects {
		if first := cmp.Or(subject.earliest, d.fetched[subject.first.Ref()]); first != nil {
			descriptions[i].First = bare(first)
		}
	}
	if profiles {
		d.profile(descriptions)
	}
	return descriptions, nil
}

func (t *taker) newSubject(e *entry, pattern *logs.Pattern) *subject {
	s := &subject{entry: e, window: pattern.Total().Window}
	counts := map[string]int64{}
	for _, tally := range pattern.Services {
		counts[tally.Service] = tally.Window.Count
	}
	s.service = busiest(counts)
	s.count = counts[s.service]
	known := slices.Clone(e.Rows)
	for _, cell := range e.Cells {
		known = append(known, cell.Witnesses()...)
	}
	if inWindow := slices.DeleteFunc(slices.Clone(known), func(row *peel.Row) bool { return !t.holds(0, row.At) }); len(inWindow) > 0 {
		known = inWindow
	}
	s.first = slices.MinFunc(known, func(a, b *peel.Row) int { return cmp.Or(cmp.Compare(a.At, b.At), byRef(a.Ref(), b.Ref())) })
	s.early = s.window.Count > 0 && s.first.At != s.window.First
	return s
}

func byRef(a, b dsl.Ref) int { return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.ID, b.ID)) }

func byLot(a, b *peel.Row) int {
	return cmp.Or(cmp.Compare(lot(a.ID), lot(b.ID)), byRef(a.Ref(), b.Ref()))
}

// lot gives each document a fixed number in [0, 1).
func lot(id string) float64 {
	hash := fnv.New64a()
	hash.Write([]byte(id))
	mixed := hash.Sum64()
	mixed = (mixed ^ mixed>>32) * 0x9E3779B97F4A7C15 // ids that count up differ only in FNV's low bits
	return float64(mixed>>11) / (1 << 53)
}

func bare(doc *layout.Doc) logs.Event {
	event := doc.Event
	event.Fields = nil
	return event
}

// fetchKnown gets the documents of rows, which keep no text, and the first events
// of cells. It finds those by their time alone, which spares the server the cells'
// clauses, and uses these only if too many events share the instants.
func (d *describing) fetchKnown(ctx context.Context, l *layout.Layout) error {
	var refs []dsl.Ref
	var wanted []*subject
	var instants []dsl.Object
	scope := dsl.Nothing()
	for _, s := range d.subjects {
		for _, row := range append([]*peel.Row{s.first}, s.picked...) {
			if row.Part.Layout == l {
				refs = append(refs, row.Ref())
			}
		}
		if cell := s.cellIn(l); s.early && cell != nil {
			wanted, instants, scope = append(wanted, s), append(instants, l.Clock.Instant(s.window.First)), cell.Part.Scope
		}
	}
	if len(refs)+len(wanted) == 0 {
		return nil
	}
	full, err := d.fetch(ctx, l, dsl.Any(dsl.Documents(refs), dsl.All(scope, dsl.Any(instants...))), len(refs), wanted)
	if err != nil || !full {
		return err
	}
	running, ctx := tasks.WithContext(ctx)
	running.Go(func() error {
		_, err := d.fetch(ctx, l, dsl.Documents(refs), len(refs), nil)
		return err
	})
	for _, s := range wanted {
		running.Go(func() error {
			_, err := d.fetch(ctx, l, dsl.All(scope, l.Clock.Instant(s.window.First), s.cellIn(l).Clause), 0, []*subject{s})
			return err
		})
	}
	return running.Wait()
}

// fetch reads a page with room for some rows and the first events of the wanted, and reports whether it was full.
func (d *describing) fetch(ctx context.Context, l *layout.Layout, query dsl.Object, rows int, wanted []*subject) (full bool, err error) {
	read := layout.Read{Query: query, Size: rows + tiesPerPattern*(len(wanted)+tiesPerPattern), Detail: d.detail, Within: d.periods[:1]}
	batch, err := l.Page(ctx, d.call, read, nil, true)
	if err != nil {
		return false, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range batch.Docs {
		doc := &batch.Docs[i]
		d.fetched[doc.Ref()] = doc
		for _, s := range wanted {
			if doc.At == s.window.First && d.atLevel(doc.Level) && (s.earliest == nil || byRef(doc.Ref(), s.earliest.Ref()) < 0) && s.Template.Match([]byte(doc.Text())) {
				s.earliest = doc
			}
		}
	}
	return len(batch.Docs) == read.Size, nil
}

func (s *subject) cellIn(l *layout.Layout) *peel.Cell {
	if at := slices.IndexFunc(s.Cells, func(cell *peel.Cell) bool { return cell.Part.Layout == l }); at >= 0 {
		return s.Cells[at]
	}
	return nil
}
