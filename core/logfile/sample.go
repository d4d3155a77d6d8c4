package logfile

import (
	"cmp"
	"context"
	"hash/crc32"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/pattern"
)

// lotOf places an event in a random but repeatable order. Keeping those with the
// least lots makes a sample even, whatever the order, and lets samples be merged.
// The lot comes from the event itself, so line endings and blank lines do not
// change it. A trace id or a fine time spares reading the whole line.
func lotOf(r *parse.Record) uint32 {
	key := uint64(len(r.Raw))
	switch {
	case len(r.Trace) >= 16:
		key += hashEnds(r.Trace)
	case r.Time != logs.NoTime && r.Time%1e9 != 0:
		key += hashEnds(r.Raw)
	default:
		key += uint64(crc32.ChecksumIEEE(r.Raw))
	}
	return uint32(mix(key, uint64(r.Time)) >> 32)
}

func drawn(r *parse.Record, file int32, lot uint32) ref {
	at := refOf(r, file)
	at.lot = lot
	return at
}

func mayEnter(sample least[ref], lot uint32) bool {
	return len(sample) < sampleSize || lot <= sample[0].lot
}

func byLot(a, b ref) int {
	if a.lot != b.lot {
		return cmp.Compare(a.lot, b.lot)
	}
	return byTime(a, b)
}

// least keeps the limit least of the items offered, as a heap with the greatest on top.
type least[T any] []T

func (h *least[T]) offer(r T, limit int, order func(a, b T) int) {
	heap := *h
	if len(heap) < limit {
		heap = append(heap, r)
		for at := len(heap) - 1; at > 0 && order(heap[at], heap[(at-1)/2]) > 0; at = (at - 1) / 2 {
			heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
		}
		*h = heap
		return
	}
	if limit == 0 || order(r, heap[0]) >= 0 {
		return
	}
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && order(heap[child+1], heap[child]) > 0 {
			child++
		}
		if order(heap[child], r) <= 0 {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = r
}

// draw is the events that describe one pattern.
type draw struct {
	first ref
	// service is the pattern's busiest.
	service string
	// examples come from all services and leave out first. inside is the pattern's
	// events in service, and outside the other events there.
	examples, inside, outside least[ref]
}

func (d *draw) offerExample(at ref) {
	if at.offset != d.first.offset || at.file != d.first.file {
		d.examples.offer(at, exampleCount, byLot)
	}
}

// drawFrom fills a draw from the samples that a census kept.
func (d *draw) drawFrom(c *counts, g *group) {
	for _, s := range g.shares {
		for _, at := range s.sample {
			d.offerExample(at)
		}
	}
	for other := range c.disjoint {
		if s := other.find([]byte(d.service)); s != nil && other == g {
			d.inside = slices.Clone(s.sample)
		} else if s != nil {
			for _, at := range s.sample {
				d.outside.offer(at, sampleSize, byLot)
			}
		}
	}
}

// redraw fills the draws of a census that kept no samples, by another pass.
func (d *describer) redraw(ctx context.Context, patterns []*logs.Pattern, draws []draw) error {
	templates := make([]*pattern.Template, len(patterns))
	byService := map[string][]int{}
	for i, p := range patterns {
		templates[i] = p.Template
		byService[draws[i].service] = append(byService[draws[i].service], i)
	}
	set, request := pattern.NewSet(templates), d.request
	request.Baseline = nil
	drawers, err := scan(ctx, d.again(), false, func() *drawer {
		return &drawer{d.sieveOf(request), set, byService, d.counts.folded, slices.Clone(draws)}
	})
	for _, w := range drawers {
		for i := range draws {
			for _, at := range w.draws[i].examples {
				draws[i].offerExample(at)
			}
			for _, at := range w.draws[i].inside {
				draws[i].inside.offer(at, sampleSize, byLot)
			}
			for _, at := range w.draws[i].outside {
				draws[i].outside.offer(at, sampleSize, byLot)
			}
		}
	}
	return err
}

// drawer is one worker's part of redraw.
type drawer struct {
	sieve
	templates *pattern.Set
	byService map[string][]int
	// folded makes a draw with no service one for all.
	folded bool
	draws  []draw
}

func (w *drawer) add(r *parse.Record, file int32) {
	if _, counted := w.sift(r); !counted {
		return
	}
	at, own := drawn(r, file, lotOf(r)), -1
	if r.Level >= w.level {
		if own = w.templates.Find(r.Text()); own >= 0 {
			w.draws[own].offerExample(at)
		}
	}
	w.offer(w.byService[string(r.Service)], at, own)
	if w.folded && len(r.Service) > 0 {
		w.offer(w.byService[""], at, own)
	}
}

func (w *drawer) offer(draws []int, at ref, own int) {
	for _, i := range draws {
		sample := &w.draws[i].outside
		if i == own {
			sample = &w.draws[i].inside
		}
		if mayEnter(*sample, at.lot) {
			sample.offer(at, sampleSize, byLot)
		}
	}
}
