package multi

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// A group that leads overall may lead in no member, so each is asked for many more than are wanted.
const (
	candidateGroups = 1000
	// splitCandidates is less, as splitting multiplies the buckets of a server.
	splitCandidates = 100
)

// Aggregate merges the members' answers. Every figure is that of the events of all
// of them; where a member has too many groups to list, it is asked again for those that lead.
func (p *Provider) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	if len(request.Clause) > 0 {
		return nil, fault.New(fault.Unsupported, "a query in a server's own language cannot go to several sources").WithHint("Ask one source, or use --dql.")
	}
	split := request.ThenBy != "" || request.PerGroup
	limit := max(request.Limit, candidateGroups)
	if split {
		limit = max(request.Limit, splitCandidates)
	}
	merged, answers, err := p.aggregate(ctx, request, limit)
	if err != nil || request.GroupBy == SourceField || len(answers) < 2 {
		return merged, err
	}
	if slices.ContainsFunc(answers, func(a *logs.Aggregated) bool { return a.Other > 0 }) {
		if err := p.recount(ctx, request, limit, merged, answers); err != nil {
			return nil, err
		}
	}
	return merged, nil
}

func (p *Provider) aggregate(ctx context.Context, request logs.Aggregation, limit int) (*logs.Aggregated, []*logs.Aggregated, error) {
	answers, failures, err := ask(ctx, p, request.Query, func(i int, query logs.Query) (*logs.Aggregated, error) {
		own := request
		own.Query, own.Limit, own.WithParts = query, limit, true
		return aggregateOne(ctx, p.members[i], own)
	})
	if err != nil {
		return nil, nil, err
	}
	values := make([]*logs.Aggregated, len(answers))
	for i, a := range answers {
		values[i] = a.value
	}
	merged := count.MergeAggregated(request, values...)
	ofMerging := merged.Coverage
	merged.Coverage = coverageOf(answers, failures, func(a *logs.Aggregated) logs.Coverage { return a.Coverage })
	merged.Partial, merged.Warnings = merged.Partial || ofMerging.Partial, append(merged.Warnings, ofMerging.Warnings...)
	if len(values) > 1 && slices.ContainsFunc(values, func(a *logs.Aggregated) bool {
		return slices.ContainsFunc(a.Groups, func(g logs.Group) bool { return len(g.Groups) == limit && g.Other > 0 && hasKey(merged.Groups, g.Key) })
	}) {
		warnOfGroups(merged, "A source has more than %d values of %s within a group, so their counts may be too low.", limit, request.ThenBy)
	}
	return merged, values, nil
}

func hasKey(groups []logs.Group, key string) bool {
	return slices.ContainsFunc(groups, func(g logs.Group) bool { return g.Key == key })
}

func warnOfGroups(merged *logs.Aggregated, format string, args ...any) {
	merged.Partial, merged.Warnings = true, append(merged.Warnings, fault.Warn("groups_not_merged", format+" Add a filter, or ask each source by itself.", args...))
}

// aggregateOne answers for the source field itself.
func aggregateOne(ctx context.Context, m Member, request logs.Aggregation) (*logs.Aggregated, error) {
	own := request
	if own.ThenBy == SourceField {
		own.ThenBy = ""
	}
	if own.GroupBy == SourceField {
		own.GroupBy, own.ThenBy, own.PerGroup = own.ThenBy, "", false
	}
	result, err := m.Provider.Aggregate(ctx, own)
	if err != nil {
		return nil, err
	}
	if request.GroupBy == SourceField && result.Total > 0 {
		all := logs.Group{Key: m.Name, Count: result.Total, Value: result.Value, Parts: result.Parts, Groups: result.Groups, Other: result.Other}
		if request.PerGroup {
			all.Histogram = result.Histogram
		}
		result.Groups, result.Other, result.Missing = []logs.Group{all}, 0, 0
	}
	for i := 0; request.ThenBy == SourceField && i < len(result.Groups); i++ {
		g := &result.Groups[i]
		g.Groups = []logs.Group{{Key: m.Name, Count: g.Count, Value: g.Value, Parts: g.Parts}}
	}
	return result, nil
}

// recount gives the leading groups the events that members left to Other, and warns if a group that was not listed could belong among them.
func (p *Provider) recount(ctx context.Context, request logs.Aggregation, limit int, merged *logs.Aggregated, answers []*logs.Aggregated) error {
	wider := request
	wider.Limit = min(limit, 2*request.Limit+10)
	candidates := count.MergeAggregated(wider, answers...).Groups
	var among logs.Any
	for _, group := range candidates {
		among = append(among, logs.Equals{Field: request.GroupBy, Value: group.Key})
	}
	narrowed := request
	narrowed.Query = request.With(among)
	exact, _, err := p.aggregate(ctx, narrowed, limit)
	if err != nil {
		return err
	}
	for _, group := range merged.Groups {
		merged.Other += group.Count
	}
	merged.Groups = exact.Groups
	for _, group := range merged.Groups {
		merged.Other -= group.Count
	}
	if exact.Partial && !merged.Partial {
		merged.Coverage = exact.Coverage
	}
	sure := request.Metric == logs.Max // the largest overall is the largest of some member
	if !request.ByMetric {
		sure = len(merged.Groups) == 0 || merged.Groups[len(merged.Groups)-1].Count >= mostOfOthers(answers, candidates)
	}
	if !sure {
		warnOfGroups(merged, "%s has too many values to rank across sources: the figures are exact, but a group that is not listed may rank higher.", request.GroupBy)
	}
	return nil
}

// mostOfOthers bounds the events of any group but the candidates. Where a member does not list a group, it has no more of it than of its last.
func mostOfOthers(answers []*logs.Aggregated, candidates []logs.Group) int64 {
	var unlisted, most int64
	beyond := map[string]int64{}
	for _, a := range answers {
		var floor int64
		if a.Other > 0 && len(a.Groups) > 0 {
			floor = a.Groups[len(a.Groups)-1].Count
		}
		unlisted += floor
		for _, group := range a.Groups {
			beyond[group.Key] += group.Count - floor
		}
	}
	for key, events := range beyond {
		if !hasKey(candidates, key) {
			most = max(most, events)
		}
	}
	return unlisted + most
}
