package mapping

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// Resolver finds layouts and remembers them briefly. It is safe for concurrent use.
type Resolver struct {
	Profile logs.Profile
	Zone    *time.Location
	Formats *parse.Formats

	mu      sync.Mutex
	catalog *Catalog
}

type resolution struct {
	layouts []*Layout
	// within is the periods whose events were looked at; nil if the mappings alone decided.
	within []logs.Range
	// unusable explains the indices that hold events and are in no layout.
	unusable []*fault.Error
}

// Resolve groups the indices by how they map the roles and the named fields,
// largest group first. It gives no layout for indices that are still empty.
func (r *Resolver) Resolve(ctx context.Context, call *rest.Call, index string, named []string, periods []logs.Range) ([]*Layout, error) {
	catalog, err := r.Catalog(ctx, call, index, periods)
	if err != nil {
		return nil, err
	}
	named = slices.DeleteFunc(slices.Clone(named), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	slices.Sort(named)
	named = slices.Compact(named)
	key := strings.Join(named, "\x00")
	catalog.mu.Lock()
	found := catalog.resolved[key]
	catalog.mu.Unlock()
	if found == nil || !Covers(found.within, periods) {
		if found, err = r.resolve(ctx, call, catalog, named, periods); err != nil {
			return nil, err
		}
		catalog.mu.Lock()
		catalog.resolved[key] = found
		catalog.mu.Unlock()
	}
	for _, unusable := range found.unusable {
		if len(found.layouts) == 0 {
			return nil, unusable
		}
		call.LeftOut(fault.Warn("indices_skipped", "Some events are left out: %s.", unusable.Message))
	}
	return found.layouts, nil
}

func (r *Resolver) resolve(ctx context.Context, call *rest.Call, catalog *Catalog, named []string, periods []logs.Range) (*resolution, error) {
	searches := call.Searches()
	layouts, err := r.Group(ctx, call, catalog, named, periods)
	if err != nil {
		return nil, err
	}
	found := new(resolution)
	for _, l := range layouts {
		if len(found.layouts) == maxLayouts {
			found.unusable = append(found.unusable, fault.New(fault.QueryRejected, "the indices are mapped in more than %d ways, so some were not searched", maxLayouts))
			break
		}
		usable, err := l.calibrate(ctx, call, periods)
		switch {
		case fault.Is(err, fault.FieldNotFound):
			found.unusable = append(found.unusable, fault.From(err))
		case err != nil:
			return nil, err
		case usable:
			found.layouts = append(found.layouts, l)
		}
	}
	if call.Searches() > searches {
		found.within = periods
	}
	return found, nil
}
