package census

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/peel"
)

// backdrop is the sample of a service's events that its patterns are set against.
// Profiles come from sampled documents, not from terms aggregations, which would
// build ordinals for every id field of the index.
type backdrop struct {
	rate float64
	// flood is a pattern that makes up most of the service. The rate does not
	// apply to it, so that there are still enough of the other events.
	flood *subject
}

// planProfiles sets the rates at which patterns and services are sampled.
func (d *describing) planProfiles(share float64) {
	byService := map[string][]*subject{}
	for _, s := range d.subjects {
		byService[s.service] = append(byService[s.service], s)
	}
	shrink := share * min(1, maxProfiled/float64(len(d.subjects)*insideSample+len(byService)*outsideSample))
	inside, outside := max(shrink*insideSample, examples), shrink*outsideSample
	for _, s := range d.subjects {
		rows := slices.DeleteFunc(slices.Clone(s.Rows), func(row *peel.Row) bool { return !d.holds(0, row.At) || row.Service() != s.service })
		if len(s.Cells) > 0 && int64(len(rows)) < s.count/2 {
			s.rate = min(1, inside/float64(s.count))
			continue
		}
		slices.SortFunc(rows, byLot)
		s.picked = rows[:min(len(rows), int(inside))]
	}
	d.backdrops = map[string]*backdrop{}
	for service, subjects := range byService {
		largest := slices.MaxFunc(subjects, func(a, b *subject) int { return cmp.Compare(a.count, b.count) })
		all := float64(max(d.trafficOf(service).Count, largest.count, 1))
		b := &backdrop{rate: min(1, outside/max(all-float64(largest.count), 1))}
		if largest.rate > 0 && float64(largest.count) > all/2 {
			b.flood, largest.rate = largest, max(largest.rate, min(1, outside/all))
		} else {
			b.rate = min(b.rate, maxOversample*outside/all)
		}
		d.backdrops[service] = b
	}
}

// trafficOf falls back on the unsplit traffic, where the service cannot be aggregated.
func (d *describing) trafficOf(service string) *logs.Tally {
	return &cmp.Or(d.traffic[service], d.traffic[""], new(logs.Periods)).Window
}

// drawProfiles samples every pattern and service at its own rate in one request.
// An event scores its rate plus a random number below 1, and passes at 1.
func (d *describing) drawProfiles(ctx context.Context, scope *compile.Scope) error {
	l := scope.Layout
	strata, during := d.strata(scope)
	if len(strata) == 0 {
		return nil
	}
	query := dsl.Object{"bool": dsl.Object{
		"filter": dsl.All(l.Clock.During(d.periods[0]), during, scope.Filter), "must": best(strata),
	}}
	read := layout.Read{Query: dsl.Shuffled(query, 0), Size: 2 * maxProfiled, Detail: layout.Everything, Within: d.periods[:1], Options: dsl.Object{"min_score": 1}}
	batch, err := l.Read(ctx, d.call, read)
	if err != nil {
		return err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sampled = append(d.sampled, batch.Docs...)
	return nil
}

// strata gives a scored clause for each service and pattern. Those with enough
// events in a comb of the window are drawn from the comb alone, at a higher rate.
func (d *describing) strata(scope *compile.Scope) (strata []dsl.Object, during dsl.Object) {
	l, window := scope.Layout, d.periods[0]
	var all logs.Tally
	for service := range d.backdrops {
		all.Merge(d.trafficOf(service))
	}
	teeth := layout.Comb(window, layout.Volume{Events: all.Count, Shards: d.levels[l].Shards})
	room := maxStrataClauses - dsl.Leaves(scope.Filter) - len(teeth)
	var combed, whole []dsl.Object
	add := func(clause dsl.Object, rate float64, tally *logs.Tally) {
		if room -= dsl.Leaves(clause); room < 0 || dsl.IsNothing(clause) {
			return
		}
		if share := shareIn(teeth, tally, window); share > rate {
			combed = append(combed, dsl.Scored(clause, rate/share))
		} else {
			whole = append(whole, dsl.Scored(clause, rate))
		}
	}
	for _, service := range slices.Sorted(maps.Keys(d.backdrops)) {
		b, clause := d.backdrops[service], scope.Candidates(logs.RoleService, service)
		if b.flood != nil {
			clause = dsl.Without(clause, d.events(b.flood, l))
		}
		add(clause, b.rate, d.trafficOf(service))
	}
	for _, s := range d.subjects {
		if s.rate > 0 {
			add(dsl.All(scope.Candidates(logs.RoleService, s.service), d.events(s, l)), s.rate, &s.window)
		}
	}
	if len(combed) == 0 {
		return whole, dsl.Everything()
	}
	if len(whole) == 0 {
		return combed, l.Clock.DuringAny(teeth)
	}
	return append(whole, dsl.Object{"bool": dsl.Object{"filter": l.Clock.DuringAny(teeth), "must": best(combed)}}), dsl.Everything()
}

func best(strata []dsl.Object) dsl.Object {
	return dsl.Object{"dis_max": dsl.Object{"queries": strata}}
}

// shareIn gives the share of a tally's events that lie in the teeth. It is 0 if
// they are in too few of them to be an even sample, or the series is too coarse to tell.
func shareIn(teeth []logs.Range, tally *logs.Tally, window logs.Range) float64 {
	step := logs.StepFor(window)
	if tally.Series.Step > step {
		return 0
	}
	inside, filled := int64(0), 0
	for _, tooth := range teeth {
		count := tally.Series.Over(tooth, step)[0]
		inside, filled = inside+count, filled+int(min(count, 1))
	}
	if filled < minTeeth {
		return 0
	}
	return float64(inside) / float64(tally.Count)
}

// events matches what the server counted for a pattern in one layout.
func (d *describing) events(s *subject, l *layout.Layout) dsl.Object {
	var clauses []dsl.Object
	for _, cell := range s.Cells {
		if cell.Part.Layout == l {
			clauses = append(clauses, cell.Candidates())
		}
	}
	return dsl.All(d.candidates(l), dsl.Any(clauses...))
}

// profile shares the sampled documents out among the descriptions.
func (d *describing) profile(descriptions []logs.Description) {
	slices.SortFunc(d.sampled, func(a, b layout.Doc) int { return cmp.Or(cmp.Compare(lot(a.ID), lot(b.ID)), byRef(a.Ref(), b.Ref())) })
	templates := make([]*pattern.Template, len(d.subjects))
	for i, s := range d.subjects {
		templates[i] = s.Template
	}
	set, owners := pattern.NewSet(templates), make([]*subject, len(d.sampled))
	for i := range d.sampled {
		if at := set.Find([]byte(d.sampled[i].Text())); at >= 0 && d.atLevel(d.sampled[i].Level) {
			owners[i] = d.subjects[at]
		}
	}
	for i, s := range d.subjects {
		var inside, outside []*layout.Doc
		for _, row := range s.picked {
			if doc := d.fetched[row.Ref()]; doc != nil {
				inside = append(inside, doc)
			}
		}
		b := d.backdrops[s.service]
		for at, owner := range owners {
			switch doc := &d.sampled[at]; {
			case doc.Service != s.service:
			case owner == s && s.rate > 0:
				inside = append(inside, doc)
			case owner != s && lot(doc.ID)*b.rateOf(owner, s.service) < b.evenRate(s):
				outside = append(outside, doc)
			}
		}
		descriptions[i].Inside, descriptions[i].Outside = profileOf(inside), profileOf(outside)
		for _, doc := range inside {
			if doc.ID != descriptions[i].First.ID && len(descriptions[i].Examples) < examples {
				descriptions[i].Examples = append(descriptions[i].Examples, bare(doc))
			}
		}
	}
}

// rateOf gives the rate at which the service's events of a pattern, or of none, were drawn.
func (b *backdrop) rateOf(owner *subject, service string) float64 {
	switch {
	case owner == nil || owner.service != service:
		return b.rate
	case owner == b.flood:
		return owner.rate
	}
	return max(owner.rate, b.rate)
}

// evenRate is the lowest rate among the events outside a pattern, to which the others are thinned.
func (b *backdrop) evenRate(s *subject) float64 {
	if b.flood == nil || b.flood == s {
		return b.rate
	}
	return min(b.rate, b.flood.rate)
}

func profileOf(docs []*layout.Doc) logs.FieldProfile {
	profile := logs.FieldProfile{Events: int64(len(docs)), Values: map[string]map[string]int64{}}
	for _, doc := range docs {
		for field, value := range doc.Fields {
			if profile.Values[field] == nil {
				profile.Values[field] = map[string]int64{}
			}
			profile.Values[field][value.Text]++
		}
	}
	return profile
}
