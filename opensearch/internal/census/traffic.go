package census

import (
	"context"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/compile"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// countTraffic counts the events of one period at every level, in the finest grid that holds them.
func (t *taker) countTraffic(ctx context.Context, scope *compile.Scope, period int) error {
	l := scope.Layout
	service := l.Role(logs.RoleService)
	grids := []grid{{services: fewServices, coarseness: 1}, {services: maxServices, coarseness: 16}, {coarseness: 1}}
	if service.Group == "" {
		grids = grids[2:]
	}
	query := dsl.All(l.Clock.During(t.periods[period]), scope.Filter)
	for _, g := range grids {
		g.layout, g.period = l, t.periods[period]
		var reply tallied
		var err error
		reply.Count, err = l.Aggregate(ctx, t.call, query, g.aggs(), &reply)
		switch {
		case g.services > 0 && rest.Refused(err, rest.TooManyBuckets), err == nil && !g.addsUp(&reply):
			continue
		case err != nil, reply.Count == 0:
			return err
		case g.services == 0 && service.Kind != layout.Absent && reply.Count <= maxTrafficRead:
			return t.readTraffic(ctx, l, query, period)
		case g.services == 0:
			t.warnUnsplit(l)
		}
		t.mu.Lock()
		g.addTo(t.traffic, period, &reply, "")
		t.mu.Unlock()
		break
	}
	return nil
}

func (t *taker) readTraffic(ctx context.Context, l *layout.Layout, query dsl.Object, period int) error {
	read := layout.Read{Query: query, Size: trafficPage, Within: t.periods[period : period+1]}
	return l.Walk(ctx, t.call, read, func(docs []layout.Doc) {
		t.mu.Lock()
		defer t.mu.Unlock()
		for i := range docs {
			t.add(t.traffic.of(docs[i].Service), period, docs[i].At, 1)
		}
	})
}

func (t *taker) warnUnsplit(l *layout.Layout) {
	if service := l.Role(logs.RoleService); service.Kind != layout.Absent {
		t.call.Warn(fault.Warn("service_not_groupable",
			"The field %s cannot split the events of %s (it has no keyword, or too many or several values), so traffic has no service and a frequent pattern goes to the service seen most in it.",
			service.Path, l.Name()))
	}
}
