package opensearch

import (
	"context"
	"slices"
	"strings"

	"github.com/segmentio/encoding/json"
	"golang.org/x/sync/errgroup"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/opensearch/internal/layout"
	"github.com/searchops-dev/searchops/opensearch/internal/rest"
)

// resolveOpen finds the layouts, and refuses a field that would give a secret
// away as a key, a sort value or a count.
func (p *Provider) resolveOpen(ctx context.Context, op *operation, named, raw []string) (layouts []*layout.Layout, err error) {
	fields := slices.DeleteFunc(slices.Concat(named, raw), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	if at := slices.IndexFunc(fields, redact.SecretKey); at >= 0 {
		return nil, secretField(fields[at], "is a secret field")
	}
	running, ctx := errgroup.WithContext(ctx)
	if len(fields) > 0 {
		running.Go(func() error { return refuseDisguised(ctx, op, fields) })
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

// refuseDisguised follows aliases and copy_to. An account that may not read the
// mapping is held to the fields' own names alone.
func refuseDisguised(ctx context.Context, op *operation, fields []string) error {
	raw, err := op.call.Mapping(ctx, op.index, "**.path,**.copy_to")
	if rest.Optional(err) {
		return nil
	} else if err != nil {
		return err
	}
	var indices map[string]struct {
		Mappings property `json:"mappings"`
	}
	sources := map[string][]string{}
	if err := json.Unmarshal(raw, &indices); err != nil {
		return err
	}
	for _, index := range indices {
		index.Mappings.gather("", sources)
	}
	for _, field := range fields {
		if fedBySecret(field, sources, 1) {
			return secretField(field, "holds the values of a secret field")
		}
	}
	return nil
}

// gather notes, for each field, the fields whose values it holds.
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
