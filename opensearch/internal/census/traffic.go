package census

import (
	"context"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// countTraffic counts the events at every level, by service.
func (t *taker) countTraffic(ctx context.Context) error {
	running, ctx := tasks.WithContext(ctx)
	for _, s := range t.selections {
		for period := range s.Periods {
			running.Go(func() error { return t.countPeriod(ctx, s, period) })
		}
	}
	err := running.Wait()
	var p read.Parser
	for _, s := range t.selections {
		for _, doc := range s.Docs {
			p.Visit(doc, func(r *parse.Record) { addEvent(t.traffic.Of(string(r.Service), ""), s.Periods, doc.At) })
		}
	}
	return err
}

// sharesTraffic reports that a scope's events at the level are left out of the requests for
// traffic, and added from the counts of their patterns. Each event costs the server the same in both.
// A sample of all levels needs the traffic before those counts are in.
func (t *taker) sharesTraffic(s *Scope) bool {
	return !t.drawsLines() && s.levels.AllStated && s.Layout.Role(logs.RoleService).Group != ""
}

// countPeriod uses the finest grid that holds the services.
func (t *taker) countPeriod(ctx context.Context, s *Selection, period int) error {
	l := s.Layout
	grids := []grid{{services: fewServices, coarseness: 1}, {services: maxServices, coarseness: 16}, {coarseness: 1}}
	if l.Role(logs.RoleService).Group == "" {
		grids = grids[2:]
	}
	query := s.Counted
	if t.sharesTraffic(s.Scope) {
		query = dsl.All(query, t.knownBelowLevel(s.Scope))
	}
	for _, g := range grids {
		g.layout, g.period = l, s.Periods[period]
		var reply tallied
		var err error
		reply.Count, err = l.Aggregate(ctx, s.Call, dsl.All(l.Clock.During(g.period), query), g.aggs(), &reply)
		switch {
		case g.services > 0 && rest.Refused(err, rest.TooManyBuckets), err == nil && !g.addsUp(&reply):
			continue
		case err != nil, reply.Count == 0:
			return err
		case g.services == 0:
			s.warnUnsplit()
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		g.each(&reply, "", func(service string, tally *logs.Tally) { side(t.traffic.Of(service, ""), period).Merge(tally) })
		break
	}
	return nil
}

func (s *Scope) warnUnsplit() {
	if service := s.Layout.Role(logs.RoleService); service.Kind != mapping.Absent {
		s.Call.Warn(fault.Warn("service_not_groupable",
			"The field %s cannot split the events of %s (it has no keyword, or too many or several values), so traffic has no service and a frequent pattern goes to the service seen most in it.",
			service.Path, s.Layout.Name()))
	}
}
