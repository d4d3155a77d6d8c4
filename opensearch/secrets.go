package opensearch

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/tasks"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/guard"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
)

// resolveOpen finds the layouts, and refuses a field that would give a secret
// away as a key, a sort value or a count.
func (p *Provider) resolveOpen(ctx context.Context, op *operation, named []string, a ask) (layouts []*mapping.Layout, err error) {
	fields := slices.DeleteFunc(slices.Concat(named, a.raw), func(name string) bool { return slices.Contains(logs.Roles, logs.Role(name)) })
	if at := slices.IndexFunc(fields, redact.SecretKey); at >= 0 {
		return nil, secretField(fields[at], "is a secret field")
	}
	running, ctx := tasks.WithContext(ctx)
	if len(fields) > 0 || slices.ContainsFunc(logs.Leaves(a.Filter), func(leaf logs.Filter) bool { _, isText := leaf.(logs.Text); return isText }) {
		running.Go(func() error { return p.refuseDisguised(ctx, op, fields) })
	}
	running.Go(func() (err error) {
		layouts, err = p.resolver.Resolve(ctx, op.call, op.index, named, a.periods)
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

// refuseDisguised follows aliases and copy_to, and notes where else they lead secrets.
func (p *Provider) refuseDisguised(ctx context.Context, op *operation, fields []string) (err error) {
	known := p.feeds.Load()
	if known == nil || known.index != op.index || time.Now().After(known.expires) {
		if known, err = fetchFeeds(ctx, op); err != nil {
			return err
		}
		p.feeds.Store(known)
	}
	for _, field := range slices.Sorted(maps.Keys(known.sources)) {
		if fedBy(redact.MayBeSecretKey, field, known.sources, 1) {
			op.call.SecretCopies = append(op.call.SecretCopies, field)
		}
	}
	for _, field := range fields {
		if fedBy(redact.SecretKey, field, known.sources, 1) {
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

// fedBy follows an alias to a field and from there a copy_to, which the server does not chain.
func fedBy(isSecret func(string) bool, field string, sources map[string][]string, hops int) bool {
	for target, feeding := range sources {
		if field != target && !strings.HasPrefix(field, target+".") { // a multi-field holds the same values
			continue
		}
		if slices.ContainsFunc(feeding, func(source string) bool {
			return isSecret(source) || hops > 0 && fedBy(isSecret, source, sources, hops-1)
		}) {
			return true
		}
	}
	return false
}

// secretPairs matches the events in which a field holds the value of a pair that is named like
// a secret. They are read, since the server's groups would part each value from its name.
func secretPairs(ctx context.Context, s *census.Selection, field mapping.Field) (dsl.Object, error) {
	names := s.Layout.PairNames(field.Path)
	switch {
	case len(names) == 0 || !field.Kind.Textual() || !groupable(field):
		return dsl.Nothing(), nil
	case len(names) > 1 || names[0].Whole == "":
		return dsl.Any(dsl.Map(names, mapping.Field.Exists)...), nil
	}
	var reply struct{ Names mapping.Terms }
	if _, err := s.Aggregate(ctx, s.Counted, dsl.Object{"names": dsl.Values(names[0].Whole, maxPairNames)}, &reply); err != nil || reply.Names.Other > 0 {
		return names[0].Exists(), err
	}
	return dsl.Terms(names[0].Whole, slices.DeleteFunc(reply.Names.Keys(), func(name string) bool { return !redact.MayBeSecretKey(name) })...), nil
}

// refuseTelling turns away a raw query whose counts or keys would tell what a field may hide.
func refuseTelling(op *operation, checked *guard.Checked) error {
	for _, l := range op.layouts {
		for _, name := range checked.Listed {
			if l.Field(name).Kind.Textual() && len(l.PairNames(name)) > 0 {
				return fault.New(fault.InvalidParameter, "terms on %.80q would part each value from the name that tells whether it is a secret", name).
					WithHint("Use `searchops aggregate --group-by`.")
			}
		}
		for _, name := range checked.InPart {
			mayBeSecret := redact.MayBeSecretKey(name) || slices.Contains(op.call.SecretCopies, strings.TrimSuffix(name, ".keyword"))
			if mayBeSecret && !slices.ContainsFunc(l.Searchable(), func(f mapping.Field) bool { return f.Path == name && !f.Kind.Textual() }) {
				return fault.New(fault.InvalidParameter, "%.80q may hold secrets, so a raw query can match only its whole values", name).
					WithHint("Use term or terms, or `searchops logs --dql`.")
			}
		}
	}
	return nil
}

// withPairNames adds to the fields that a raw query asks for the names of the pairs whose values are among them.
func withPairNames(op *operation, fields []string) []string {
	all := slices.Clone(fields)
	for _, wanted := range fields {
		if pairs, isPair := redact.PairOf(wanted); isPair {
			all = append(all, pairs+"name", pairs+"key") // for pairs that are not indexed
		}
		for _, l := range op.layouts {
			for _, field := range l.Searchable() {
				if matches, _ := path.Match(wanted, field.Path); matches || strings.HasPrefix(field.Path, wanted+".") {
					for _, name := range l.PairNames(field.Path) {
						all = append(all, name.Path)
					}
				}
			}
		}
	}
	return all
}
