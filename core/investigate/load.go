package investigate

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// load counts events that show how busy a system is.
type load struct {
	all       curve
	byService map[string]curve
}

// measureLoad leaves out of the traffic what does not follow it: batch jobs and
// start-up chatter. Ordinary load also lacks what an incident adds: problems and
// new lines. Where nothing else is left, batches stand for the load after all.
func (a *analysis) measureLoad() {
	apart, problems := map[string][]logs.ServiceTally{}, map[string][]logs.ServiceTally{}
	var leftOut []logs.ServiceTally
	for _, p := range slices.Concat(a.census.Patterns, a.census.Background) {
		for i, tally := range p.Services {
			startUp := a.onlyAtStartUp(&tally.Periods)
			if startUp || isProblem(p.Level) {
				leftOut = append(leftOut, tally)
			}
			if startUp || a.comesInBatches(p.Services[i:i+1]) {
				apart[tally.Service] = append(apart[tally.Service], tally)
			} else if isProblem(p.Level) || a.baseline.len() > 0 && tally.Baseline.Count == 0 {
				problems[tally.Service] = append(problems[tally.Service], tally)
			}
		}
	}
	a.harmless = a.traffic.all.minus(a.curveOf(leftOut))
	a.regular = a.without(a.traffic, apart)
	a.ordinary = a.without(a.regular, problems)
}

func (a *analysis) without(whole load, parts map[string][]logs.ServiceTally) load {
	rest := load{all: a.newCurve(), byService: map[string]curve{}}
	for _, service := range slices.Sorted(maps.Keys(whole.byService)) {
		rest.byService[service] = whole.byService[service].minus(a.curveOf(parts[service]))
		rest.all.add(rest.byService[service])
	}
	return rest
}

func (a *analysis) onlyAtStartUp(p *logs.Periods) bool {
	_, last := p.Window.Span()
	startUp := time.Duration(startUpShare * float64(a.window.Length()))
	return a.baseline.len() == 0 && last.Before(a.window.From.Add(startUp))
}

// comesInBatches reports whether a pattern logs many lines at a time, and none most of the time.
func (a *analysis) comesInBatches(tally []logs.ServiceTally) bool {
	if tally[0].Window.Count+tally[0].Baseline.Count < fewestAsTraffic {
		return false
	}
	counts := a.curveOf(tally)
	var active float64
	for i, n := range counts {
		if n > 0 {
			active += a.clock[i]
		}
	}
	return 2*active < a.clock.total() && counts.total() >= usualBurst*float64(counts.occupied(span{0, len(counts)}))
}

// loadOf is the ordinary load of the pattern's services, or of all services
// where they have too little.
func (a *analysis) loadOf(r *row) curve {
	own, all, harmless := a.ordinaryLoadOf(r.Services), a.ordinary.all, a.harmless
	if !isProblem(r.Level) {
		own, all, harmless = own.minus(r.signal.counts), all.minus(r.signal.counts), harmless.minus(r.signal.counts)
	}
	return a.firstUsable(own, all, harmless)
}

// ordinaryLoadOf shares one curve among all patterns of the same services.
func (a *analysis) ordinaryLoadOf(tallies []logs.ServiceTally) curve {
	names := make([]string, len(tallies))
	for i := range tallies {
		names[i] = tallies[i].Service
	}
	slices.Sort(names)
	key := strings.Join(names, "\x00")
	if a.loads[key] == nil {
		a.loads[key] = a.newCurve()
		for _, name := range names {
			a.loads[key].add(a.ordinary.byService[name])
		}
	}
	return a.loads[key]
}

// loadBeside is the other events of a lull's service, or of all services where it has too few.
func (a *analysis) loadBeside(l *lull, counts curve) curve {
	others := a.regular.all.minus(counts)
	if service, ok := a.regular.byService[l.tally.Service]; ok && l.template != nil {
		return a.firstUsable(service.minus(counts), others)
	}
	return a.firstUsable(others)
}

// firstUsable picks the first load with enough events to compare with; nil if none has.
func (a *analysis) firstUsable(loads ...curve) curve {
	known := a.ref
	if known.len() == 0 {
		known = a.test
	}
	for _, load := range loads {
		if load.sum(known) >= fewestAsTraffic {
			return load
		}
	}
	return nil
}
