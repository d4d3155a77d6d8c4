package opensearch

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
)

// resolveOpen finds the layouts, and refuses a field that would give a secret
// away as a key, a sort value or a count.
func (p *Provider) resolveOpen(ctx context.Context, op *operation, named, raw []string) (layouts []*layout.Layout, err error) {
	fields := slices.DeleteFunc(slices.Concat(named, raw), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	if at := slices.IndexFunc(fields, redact.SecretKey); at >= 0 {
		return nil, secretField(fields[at], "is a secret field")
	}
	running, ctx := tasks.WithContext(ctx)
	if len(fields) > 0 {
		running.Go(func() error { return p.refuseDisguised(ctx, op, fields) })
	}
	running.Go(func() (err error) {
		layouts, err = p.resolver.Resolve(ctx, op.call, op.index, named)
		return err
	})
	return layouts, running.Wait()
}

func secretField(name, reason string) error {
	return fault.New(fault.InvalidParameter, "%.80q %s, so it cannot be filtered, grouped or sorted on", name, reason).WithHint("Use another field.")
}

// property is a node of a mapping, cut to what leads from one field to another.
type property struct {
	Path       string              `json:"path"`
	CopyTo     []string            `json:"copy_to"`
	Properties map[string]property `json:"properties"`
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

// fetchFeeds finds none for an account that may not read the mapping.
func fetchFeeds(ctx context.Context, op *operation) (*feeds, error) {
	found := &feeds{index: op.index, sources: map[string][]string{}, expires: time.Now().Add(feedsLifetime)}
	raw, err := op.call.Mapping(ctx, op.index, "**.path,**.copy_to")
	if err != nil {
		return found, required(err)
	}
	var indices map[string]struct {
		Mappings property `json:"mappings"`
	}
	if json.Unmarshal(raw, &indices) != nil {
		return nil, fault.New(fault.InvalidJSON, "the mapping of %s cannot be read", op.index).WithHint("Look at it with `searchops mapping --raw`.")
	}
	for _, index := range indices {
		index.Mappings.gather("", found.sources)
	}
	return found, nil
}

func (p property) gather(path string, sources map[string][]string) {
	if p.Path != "" && !slices.Contains(sources[path], p.Path) {
		sources[path] = append(sources[path], p.Path)
	}
	for _, target := range p.CopyTo {
		if !slices.Contains(sources[target], path) {
			sources[target] = append(sources[target], path)
		}
	}
	for name, child := range p.Properties {
		child.gather(strings.TrimPrefix(path+"."+name, "."), sources)
	}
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
