package opensearch

import (
	"context"
	"math"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/opensearch/internal/census"
	"github.com/searchops-dev/searchops/opensearch/internal/dsl"
	"github.com/searchops-dev/searchops/opensearch/internal/mapping"
	"github.com/searchops-dev/searchops/opensearch/internal/read"
)

// unseenBy matches the events whose value for a field may be missing from its doc
// values: one past ignore_above, in a field without any, or inside the line. usable
// says whether the field's type serves the purpose.
func unseenBy(s *census.Selection, field mapping.Field, usable bool) dsl.Object {
	inField := dsl.Nothing()
	switch {
	case field.Kind == mapping.Absent:
	case !field.Searchable(), field == s.Layout.Message() && dsl.IsEverything(s.Layout.Wrapped()):
		return dsl.Everything()
	case field.Group == "" || !usable:
		inField = field.Exists()
	case field.Words != "":
		inField = dsl.Without(dsl.Exists(field.Words), dsl.Exists(field.Group))
	}
	return dsl.Any(inField, s.Layout.Elsewhere(field))
}

// unseen is the events that are read because the server does not see their values.
type unseen struct {
	// clause matches them. It is Nothing if they turned out to have no values.
	clause dsl.Object
	docs   []*read.Doc
	// weight is how many events each document stands for.
	weight float64
}

// readUnseen reads those of a selection's counted events that a clause matches, or
// past the budget an even sample of them. names are the fields that they are read for.
func readUnseen(ctx context.Context, s *census.Selection, clause dsl.Object, names ...string) (*unseen, error) {
	query := dsl.All(s.Counted, clause)
	batch, err := s.DrawSome(ctx, query, valueProbe, 0)
	if err != nil {
		return nil, err
	}
	found, limit := &unseen{clause: clause, docs: batch.Docs, weight: 1}, s.Budget.Checked
	var hasValue logs.Any
	for _, name := range names {
		hasValue = append(hasValue, logs.Exists{Field: name})
	}
	if slices.Contains(names, string(logs.RoleLevel)) { // a sample would lose the rare errors
		limit = s.Budget.Most
	}
	switch {
	case batch.Total <= int64(len(batch.Docs)):
	case batch.Total > s.Budget.Few && limit < s.Budget.Most && len(read.Keep(slices.Clone(batch.Docs), hasValue, s.Layout.Zone)) == 0:
		s.Call.Warn(fault.Warn("field_not_found", "%d events of %s have no mapped value for %q and were not read, as a sample of them has none inside either.", batch.Total, s.Layout.Name(), names))
		return &unseen{clause: dsl.Nothing(), weight: 1}, nil
	case batch.Total <= limit:
		found.docs, err = s.ReadAll(ctx, query, batch.Total)
	default:
		return found, found.sample(ctx, s, query)
	}
	return found, err
}

func (u *unseen) sample(ctx context.Context, s *census.Selection, query dsl.Object) error {
	batch, err := s.DrawSome(ctx, query, int(s.Budget.Lines), 0)
	if err != nil {
		return err
	}
	if u.docs, u.weight = batch.Docs, max(float64(batch.Total)/float64(max(len(batch.Docs), 1)), 1); u.weight > 1 {
		s.Call.LeftOut(fault.Warn("sampled",
			"The server cannot see the values of %d events of %s, which are too many to read, so the answer is estimated from %d of them. Narrow the time range.",
			batch.Total, s.Layout.Name(), len(batch.Docs)))
	}
	return nil
}

// scale lets the answer for a sample stand for all the events that it was drawn from.
func scale(answer *logs.Aggregated, metric logs.Metric, weight float64) {
	times := func(count *int64) { *count = int64(math.Round(float64(*count) * weight)) }
	figure := func(count *int64, value *float64, parts *logs.Parts) {
		if times(count); value != nil && (metric == logs.Sum || metric == logs.ValueCount) {
			*value *= weight
		}
		for i := 0; parts != nil && i < len(parts.Numbers); i++ {
			parts.Numbers[i].Count *= weight
		}
	}
	var within func([]logs.Group, []logs.Bucket)
	within = func(groups []logs.Group, buckets []logs.Bucket) {
		for i := range groups {
			figure(&groups[i].Count, groups[i].Value, groups[i].Parts)
			times(&groups[i].Other)
			within(groups[i].Groups, groups[i].Histogram)
		}
		for i := range buckets {
			figure(&buckets[i].Count, buckets[i].Value, buckets[i].Parts)
		}
	}
	figure(&answer.Total, answer.Value, answer.Parts)
	times(&answer.Other)
	times(&answer.Missing)
	within(answer.Groups, answer.Histogram)
}
