package census

import (
	"cmp"
	"context"
	"hash/fnv"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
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
		d.planProfiles()
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, scope := range t.scopes {
		if profiles {
			running.Go(func() error { return d.drawProfiles(ctx, scope) })
		}
		running.Go(func() error { return d.fetchRows(ctx, scope.Layout) })
		running.Go(func() error { return d.fetchEarliest(ctx, scope.Layout) })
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

// fetchRows gets the whole documents of rows, which keep no text.
func (d *describing) fetchRows(ctx context.Context, l *layout.Layout) error {
	var refs []dsl.Ref
	for _, subject := range d.subjects {
		for _, row := range append([]*peel.Row{subject.first}, subject.picked...) {
			if row.Part.Layout == l {
				refs = append(refs, row.Ref())
			}
		}
	}
	docs, err := l.Fetch(ctx, d.call, refs, d.detail, d.periods[0])
	d.mu.Lock()
	defer d.mu.Unlock()
	for i := range docs {
		d.fetched[docs[i].Ref()] = &docs[i]
	}
	return err
}

// fetchEarliest finds the first events of cells by their time, which spares the
// server their clauses. Only if too many events share those instants does it use them.
func (d *describing) fetchEarliest(ctx context.Context, l *layout.Layout) error {
	var wanted []*subject
	var instants []dsl.Object
	var scope dsl.Object
	for _, subject := range d.subjects {
		if cell := subject.cellIn(l); subject.early && cell != nil {
			wanted, instants, scope = append(wanted, subject), append(instants, l.Clock.Instant(subject.window.First)), cell.Part.Scope
		}
	}
	if len(wanted) == 0 {
		return nil
	}
	missed, err := d.findEarliest(ctx, l, dsl.All(scope, dsl.Any(instants...)), wanted)
	if err != nil {
		return err
	}
	running, ctx := errgroup.WithContext(ctx)
	for _, s := range missed {
		running.Go(func() error {
			_, err := d.findEarliest(ctx, l, dsl.All(scope, l.Clock.Instant(s.window.First), s.cellIn(l).Clause), []*subject{s})
			return err
		})
	}
	return running.Wait()
}

// findEarliest gives the subjects whose event may lie beyond the page that it read.
func (d *describing) findEarliest(ctx context.Context, l *layout.Layout, query dsl.Object, wanted []*subject) (missed []*subject, err error) {
	read := layout.Read{Query: query, Size: tiesPerPattern * (len(wanted) + tiesPerPattern), Detail: layout.Listing, Within: d.periods[:1]}
	batch, err := l.Page(ctx, d.call, read, nil, true)
	if err != nil {
		return nil, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, s := range wanted {
		at := slices.IndexFunc(batch.Docs, func(doc layout.Doc) bool { return d.atLevel(doc.Level) && s.Template.Match([]byte(doc.Text())) })
		if at >= 0 && (s.earliest == nil || cmp.Or(cmp.Compare(batch.Docs[at].At, s.earliest.At), byRef(batch.Docs[at].Ref(), s.earliest.Ref())) < 0) {
			s.earliest = &batch.Docs[at]
		} else if at < 0 && len(batch.Docs) == read.Size {
			missed = append(missed, s)
		}
	}
	return missed, nil
}

func (s *subject) cellIn(l *layout.Layout) *peel.Cell {
	if at := slices.IndexFunc(s.Cells, func(cell *peel.Cell) bool { return cell.Part.Layout == l }); at >= 0 {
		return s.Cells[at]
	}
	return nil
}
