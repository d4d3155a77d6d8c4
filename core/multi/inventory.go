package multi

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Schema lists the fields of all members.
func (p *Provider) Schema(ctx context.Context, index string) (*logs.Schema, error) {
	answers, failures, err := ask(ctx, p, logs.Query{Index: index}, func(i int, query logs.Query) (*logs.Schema, error) {
		return p.members[i].Provider.Schema(ctx, query.Index)
	})
	if err != nil {
		return nil, err
	}
	schema := &logs.Schema{Coverage: coverageOf(answers, failures, func(s *logs.Schema) logs.Coverage { return s.Coverage }), Formats: map[string]string{}}
	fields := map[string]logs.FieldType{}
	for _, a := range answers {
		schema.Spans = append(schema.Spans, a.value.Spans...)
		maps.Copy(schema.Formats, a.value.Formats)
		for _, field := range a.value.Types {
			if known, both := fields[field.Path]; both {
				types := slices.Sorted(strings.SplitSeq(known.Type+"|"+field.Type, "|"))
				field.Type, field.Groupable = strings.Join(slices.Compact(types), "|"), field.Groupable && known.Groupable
			}
			fields[field.Path] = field
		}
	}
	for _, path := range slices.Sorted(maps.Keys(fields)) {
		schema.Types = append(schema.Types, fields[path])
	}
	return schema, nil
}

// Indices lists those of all members. It fails if one does, as a list cannot say that it is partial.
func (p *Provider) Indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	answers, failures, err := ask(ctx, p, logs.Query{}, func(i int, _ logs.Query) ([]logs.Index, error) {
		return p.members[i].Provider.Indices(ctx, pattern)
	})
	if err != nil {
		return nil, err
	} else if len(failures) > 0 {
		return nil, fault.New(fault.SourceFailed, "%s", failures[0].Message).WithHint("List the indices of each source by itself.")
	}
	indices := []logs.Index{}
	for _, a := range answers {
		indices = append(indices, a.value...)
	}
	slices.SortStableFunc(indices, func(a, b logs.Index) int { return strings.Compare(a.Name, b.Name) })
	return indices, nil
}

// Status adds up the files, and describes the cluster that is least well.
func (p *Provider) Status(ctx context.Context) (*logs.Status, error) {
	answers, failures, err := ask(ctx, p, logs.Query{}, func(i int, _ logs.Query) (*logs.Status, error) { return p.members[i].Provider.Status(ctx) })
	if err != nil {
		return nil, err
	}
	illness := func(s *logs.Status) int {
		if s.Health == nil {
			return min(1, len(s.Version)) - 1
		}
		return 1 + slices.Index([]string{"green", "yellow", "red"}, s.Health.Status)
	}
	status := *slices.MaxFunc(answers, func(a, b answer[*logs.Status]) int { return illness(a.value) - illness(b.value) }).value
	status.Files, status.Bytes = 0, 0
	for _, a := range answers {
		status.Files, status.Bytes = status.Files+a.value.Files, status.Bytes+a.value.Bytes
	}
	status.Warnings = coverageOf(answers, failures, func(s *logs.Status) logs.Coverage { return logs.Coverage{Warnings: s.Warnings} }).Warnings
	return &status, nil
}
