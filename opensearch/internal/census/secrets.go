package census

import (
	"context"
	"reflect"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/filter"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// compile gives the filter's clauses. The server also finds text inside a secret, and its count would spell that out.
// So some of the events that it decides by their text are checked, and if a secret decided one, all are left to the reader.
func (s *Scope) compile(ctx context.Context) (*filter.Compiled, error) {
	compiler := s.compiler()
	trusting, err := compiler.Compile(s.Filter)
	if err != nil || s.empty {
		return trusting, err
	}
	compiler.Wary = true
	wary, err := compiler.Compile(s.Filter)
	if err != nil {
		return nil, err
	}
	misled, err := s.decidedBySecret(ctx, beyond(trusting.Sure, wary.Sure), true)
	if err == nil && !misled {
		misled, err = s.decidedBySecret(ctx, beyond(wary.Possible, trusting.Possible), false)
	}
	if misled {
		return wary, err
	}
	return trusting, err
}

// beyond matches what the wider clause does and the narrower does not.
func beyond(wider, narrower dsl.Object) dsl.Object {
	if reflect.DeepEqual(wider, narrower) {
		return dsl.Nothing()
	}
	return dsl.Without(wider, narrower)
}

// decidedBySecret draws from the events that the server lets pass, or turns away, and looks for one with a secret that the reader would not.
func (s *Scope) decidedBySecret(ctx context.Context, decided dsl.Object, passes bool) (bool, error) {
	batch, err := s.DrawSome(ctx, decided, secretSample, 0)
	if err != nil {
		return false, err
	}
	var p read.Parser
	holds := count.Compile(s.Filter, s.Layout.Zone)
	return slices.ContainsFunc(batch.Docs, func(doc *read.Doc) (misled bool) {
		p.Visit(doc, func(r *parse.Record) { misled = holds(r) != passes && count.HasSecret(r) })
		return misled
	}), nil
}
