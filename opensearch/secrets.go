package opensearch

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// resolveOpen finds the layouts, and refuses a field that would give a secret
// away as a key, a sort value or a count.
func (p *Provider) resolveOpen(ctx context.Context, op *operation, named, raw []string, periods []logs.Range) (layouts []*mapping.Layout, err error) {
	fields := slices.DeleteFunc(slices.Concat(named, raw), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	if at := slices.IndexFunc(fields, redact.SecretKey); at >= 0 {
		return nil, secretField(fields[at], "is a secret field")
	}
	running, ctx := tasks.WithContext(ctx)
	if len(fields) > 0 {
		running.Go(func() error { return p.refuseDisguised(ctx, op, fields) })
	}
	running.Go(func() (err error) {
		layouts, err = p.resolver.Resolve(ctx, op.call, op.index, named, periods)
		return err
	})
	return layouts, running.Wait()
}

func secretField(name, reason string) error {
	return fault.New(fault.InvalidParameter, "%.80q %s, so it cannot be filtered, grouped or sorted on", name, reason).WithHint("Use another field.")
}

// feeds notes, for each field of an index, the fields whose values it holds.
type feeds struct {
	index   string
	sources map[string][]string
	expires time.Time
}

// refuseDisguised follows aliases and copy_to.
func (p *Provider) refuseDisguised(ctx context.Context, op *operation, fields []string) (err error) {
	known := p.feeds.Load()
	if known == nil || known.index != op.index || time.Now().After(known.expires) {
		if known, err = fetchFeeds(ctx, op); err != nil {
			return err
		}
		p.feeds.Store(known)
	}
	for _, field := range fields {
		if fedBySecret(field, known.sources, 1) {
			return secretField(field, "holds the values of a secret field")
		}
	}
	return nil
}

// fetchFeeds finds none for an account that may not read the mappings of fields.
func fetchFeeds(ctx context.Context, op *operation) (*feeds, error) {
	found := &feeds{index: op.index, sources: map[string][]string{}, expires: time.Now().Add(feedsLifetime)}
	mappings, err := op.call.FieldMappings(ctx, op.index, "*", "path", "copy_to")
	add := func(target, source string) {
		if source != "" && !slices.Contains(found.sources[target], source) {
			found.sources[target] = append(found.sources[target], source)
		}
	}
	for _, m := range mappings {
		add(m.Field, m.Path)
		for _, target := range m.CopyTo {
			add(target, m.Field)
		}
	}
	return found, err
}

// fedBySecret follows an alias to a field and from there a copy_to, which the server does not chain.
func fedBySecret(field string, sources map[string][]string, hops int) bool {
	for target, feeding := range sources {
		if field != target && !strings.HasPrefix(field, target+".") { // a multi-field holds the same values
			continue
		}
		if slices.ContainsFunc(feeding, func(source string) bool {
			return redact.SecretKey(source) || hops > 0 && fedBySecret(source, sources, hops-1)
		}) {
			return true
		}
	}
	return false
}
