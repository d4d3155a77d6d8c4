package opensearch_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/searchops-dev/searchops/core/logs/logstest"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func TestConformance(t *testing.T) {
	t.Parallel()
	for name, mappings := range map[string][]string{
		"dynamic":   {opensearchtest.Dynamic},
		"ecs":       {opensearchtest.ECS},
		"keywords":  {opensearchtest.Keywords},
		"text only": {opensearchtest.TextOnly},
		"mixed":     {opensearchtest.Dynamic, opensearchtest.ECS, opensearchtest.Keywords},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			logstest.Run(t, func(t *testing.T, lines []byte) logstest.Source {
				prefix := spread(t, mappings, lines)
				return logstest.Source{
					Provider: direct(t), Index: prefix + "*",
					Append: func(lines []byte) { opensearchtest.Append(t, prefix+"0", lines) },
				}
			})
		})
	}
}

// spread deals lines out to the mappings in turn, and gives the prefix of the indices' names.
// A mapping that is listed more often gets more lines.
func spread(t *testing.T, mappings []string, lines []byte) string {
	t.Helper()
	prefix, shares := opensearchtest.Name()+"-", map[string][]byte{}
	for i, line := range bytes.SplitAfter(lines, []byte("\n")) {
		mapping := mappings[i%len(mappings)]
		shares[mapping] = append(shares[mapping], line...)
	}
	for i, mapping := range slices.Compact(slices.Clone(mappings)) {
		opensearchtest.Create(t, fmt.Sprint(prefix, i), mapping)
		opensearchtest.Append(t, fmt.Sprint(prefix, i), shares[mapping])
	}
	return prefix
}
