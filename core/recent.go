package core

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// RecentPatterns gives the templates of a scope's newest events, the most frequent
// first, from one request. It is something to read while Investigate counts,
// and so has no counts: the newest events are no sample of the window.
func RecentPatterns(ctx context.Context, s *session.Session, scope query.Scope) ([]string, error) {
	scope.Level = cmp.Or(scope.Level, string(logs.Warn))
	page, err := Logs.Run(ctx, s, LogsInput{Scope: scope, Limit: recentEvents})
	if err != nil {
		return nil, err
	}
	miner := pattern.NewMiner(func(sum, more *int) { *sum += *more })
	for _, event := range page.Events {
		firstLine, _, _ := strings.Cut(headline(event), "\n")
		*miner.Add([]byte(firstLine))++
	}
	groups, _ := miner.Groups()
	slices.SortStableFunc(groups, func(a, b pattern.Group[int]) int { return cmp.Compare(*b.Value, *a.Value) })
	templates := make([]string, len(groups))
	for i, group := range groups {
		templates[i] = group.Template.String()
	}
	return templates, nil
}
