package multi

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/count"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// part is a member's pattern within a merged one.
type part struct {
	// answer is the place of its census among the answers.
	answer  int
	pattern *logs.Pattern
}

// census is the members' censuses as one.
type census struct {
	answers []answer[*logs.Census]
	// parts is by merged pattern, and merged by a member's.
	parts  map[*logs.Pattern][]part
	merged map[*logs.Pattern]*logs.Pattern
}

// Census counts in each member, and then merges the patterns that stand for the same messages.
func (p *Provider) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	answers, failures, err := ask(ctx, p, request.Query, func(i int, query logs.Query) (*logs.Census, error) {
		own := request
		own.Query = query
		return p.members[i].Provider.Census(ctx, own)
	})
	if err != nil {
		return nil, err
	}
	c := &census{answers: answers, parts: map[*logs.Pattern][]part{}, merged: map[*logs.Pattern]*logs.Pattern{}}
	result := &logs.Census{
		Coverage:   coverageOf(answers, failures, func(own *logs.Census) logs.Coverage { return own.Coverage }),
		Patterns:   c.mergePatterns(func(own *logs.Census) []*logs.Pattern { return own.Patterns }),
		Background: c.mergePatterns(func(own *logs.Census) []*logs.Pattern { return own.Background }),
		Describe:   c.describe,
	}
	var traffic count.Tallies
	for _, a := range answers {
		traffic.Add(a.value.Traffic)
		result.Unassigned.Merge(&a.value.Unassigned)
		result.Scanned += a.value.Scanned
		if own := a.value.Cost; own != nil {
			sum := cmp.Or(result.Cost, &logs.Cost{})
			result.Cost = &logs.Cost{
				Requests: sum.Requests + own.Requests, RequestBudget: sum.RequestBudget + own.RequestBudget, Bytes: sum.Bytes + own.Bytes, ByteBudget: sum.ByteBudget + own.ByteBudget,
			}
		}
	}
	if result.Traffic = traffic.List(); request.Sample {
		result.Sample = c.sample()
	}
	return result, nil
}

func (c *census) mergePatterns(of func(*logs.Census) []*logs.Pattern) []*logs.Pattern {
	var parts []part
	var templates []*pattern.Template
	for i, a := range c.answers {
		for _, own := range of(a.value) {
			parts, templates = append(parts, part{i, own}), append(templates, own.Template)
		}
	}
	into, overlaps := pattern.Unite(templates)
	byText := map[string]*logs.Pattern{}
	for i, part := range parts {
		merged := byText[into[i].String()]
		if merged == nil {
			merged = &logs.Pattern{Template: into[i], Accuracy: logs.Exact}
			byText[into[i].String()] = merged
		}
		if part.pattern.Level.Rank() > merged.Level.Rank() {
			merged.Level = part.pattern.Level
		}
		if merged.Accuracy = worse(merged.Accuracy, part.pattern.Accuracy); overlaps[into[i]] { // another source may count some of its messages under another pattern
			merged.Accuracy = worse(merged.Accuracy, logs.Matched)
		}
		c.parts[merged], c.merged[part.pattern] = append(c.parts[merged], part), merged
	}
	patterns := slices.SortedFunc(maps.Values(byText), func(a, b *logs.Pattern) int { return strings.Compare(a.Template.String(), b.Template.String()) })
	for _, merged := range patterns {
		var tallies count.Tallies
		for _, part := range c.parts[merged] {
			tallies.Add(part.pattern.Services)
		}
		merged.Services = tallies.List()
	}
	return patterns
}

func worse(a, b logs.Accuracy) logs.Accuracy {
	order := []logs.Accuracy{logs.Exact, logs.Matched, logs.Estimated}
	return order[max(0, slices.Index(order, a), slices.Index(order, b))]
}
