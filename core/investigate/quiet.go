package investigate

import (
	"cmp"
	"slices"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// lull is a pattern of one service, or a whole service, that stopped or fell sharply.
type lull struct {
	// template is nil for a whole service.
	template *pattern.Template
	tally    *logs.ServiceTally
	signal   *signal
	fall     shift
	// companion is set when the fall is against a line that the pattern kept step with.
	companion *lull
}

func (l *lull) inService() logs.Filter {
	if l.tally.Service == "" {
		return nil
	}
	return logs.Equals{Field: string(logs.RoleService), Value: l.tally.Service}
}

// filter selects the events that fell.
func (l *lull) filter() logs.Filter {
	if l.template == nil {
		return l.inService()
	}
	return logs.And(l.inService(), logs.Matches{Template: l.template})
}

// findLulls tests each pattern against its service's other events and against
// its companions, and each service against the other services.
func (a *analysis) findLulls() {
	suspects := a.suspects()
	threshold := thresholdFor(len(suspects))
	var patterns []*lull
	partners := map[string]int{}
	for _, l := range suspects {
		counts := a.curveOf([]logs.ServiceTally{*l.tally})
		l.signal = &signal{counts: counts, clock: a.clock, load: a.loadBeside(l, counts)}
		l.fall = a.find(l.signal, down, threshold)
		if l.template != nil && partners[l.tally.Service] < maxPartners {
			partners[l.tally.Service]++
			patterns = append(patterns, l)
		} else if l.fall.surprise < threshold {
			l.signal = nil // tens of thousands of curves would outweigh the census
		}
	}
	a.newPairing().compare(patterns)
	silent := map[string]bool{}
	a.quiet = nil
	for _, l := range suspects {
		if l.fall.surprise < threshold || silent[l.tally.Service] || l.template == nil && l.fall.count*silentFactor > l.fall.expected {
			continue
		}
		silent[l.tally.Service] = l.template == nil
		a.quiet = append(a.quiet, l)
	}
	slices.SortStableFunc(a.quiet, func(x, y *lull) int { return cmp.Compare(a.strength(y), a.strength(x)) })
}

// strength is a lull's surprise. One that is over counts by how long it lasted.
func (a *analysis) strength(l *lull) float64 {
	whole, after := a.clock.sum(a.test), span{l.fall.to, a.test.to}
	if a.clock.sum(after) <= whole/10 || l.companion == nil && l.signal.measure(down, l.fall.ref, after).likelihood > 0 {
		return l.fall.surprise
	}
	return l.fall.surprise * a.clock.sum(l.fall.span) / whole / 2
}

// suspects lists what is frequent enough to be missed: the services, and then
// the patterns with the busiest first.
func (a *analysis) suspects() []*lull {
	known := func(l *lull) int64 {
		if a.baseline.len() == 0 {
			return l.tally.Window.Count
		}
		return l.tally.Baseline.Count
	}
	var services, patterns []*lull
	for i := range a.census.Traffic {
		if a.census.Traffic[i].Service != "" && len(a.census.Traffic) > 1 {
			services = append(services, &lull{tally: &a.census.Traffic[i]})
		}
	}
	for _, p := range slices.Concat(a.census.Patterns, a.census.Background) {
		for i := range p.Services {
			patterns = append(patterns, &lull{template: p.Template, tally: &p.Services[i]})
		}
	}
	slices.SortStableFunc(patterns, func(x, y *lull) int { return cmp.Compare(known(y), known(x)) })
	return slices.DeleteFunc(append(services, patterns...), func(l *lull) bool { return known(l) < fewestToFall })
}

// varied picks the lulls to show, in their order. A request that ends early loses
// many lines of one service, and those should not crowd out another service's.
func varied(lulls []*lull, limit int) []*lull {
	seen, place := map[string]int{}, map[*lull]int{}
	for _, l := range lulls {
		place[l] = seen[l.tally.Service] / quietPerService
		seen[l.tally.Service]++
	}
	picked := first(slices.SortedStableFunc(slices.Values(lulls), func(x, y *lull) int { return place[x] - place[y] }), limit)
	return slices.DeleteFunc(slices.Clone(lulls), func(l *lull) bool { return !slices.Contains(picked, l) })
}
