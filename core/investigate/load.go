package investigate

import (
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// ordinaryTraffic counts the events that show how busy a system is: neither
// problems, which an incident multiplies, nor start-up chatter.
type ordinaryTraffic struct {
	all       curve
	byService map[string]curve
}

func (a *analysis) ordinaryTraffic() ordinaryTraffic {
	leftOut := map[string][]logs.ServiceTally{}
	for _, p := range slices.Concat(a.census.Patterns, a.census.Background) {
		for _, tally := range p.Services {
			if isProblem(p.Level) || a.onlyAtStartUp(&tally.Periods) {
				leftOut[tally.Service] = append(leftOut[tally.Service], tally)
			}
		}
	}
	traffic := ordinaryTraffic{all: a.newCurve(), byService: map[string]curve{}}
	for _, service := range slices.Sorted(maps.Keys(a.byService)) {
		traffic.byService[service] = a.byService[service].minus(a.curveOf(leftOut[service]))
		traffic.all.add(traffic.byService[service])
	}
	return traffic
}

func (a *analysis) onlyAtStartUp(p *logs.Periods) bool {
	_, last := p.Window.Span()
	startUp := time.Duration(startUpShare * float64(a.window.Length()))
	return a.chosen == nil && last.Before(a.window.From.Add(startUp))
}

// loadOf is the ordinary traffic of the pattern's services, or of all services
// where they have too little.
func (a *analysis) loadOf(r *row) curve {
	own, all := a.newCurve(), a.ordinary.all
	for i := range r.Services {
		own.add(a.ordinary.byService[r.Services[i].Service])
	}
	if !isProblem(r.Level) {
		own, all = own.minus(r.signal.counts), all.minus(r.signal.counts)
	}
	return a.firstUsable(own, all)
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
