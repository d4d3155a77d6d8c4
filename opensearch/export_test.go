package opensearch

import "github.com/searchops-dev/searchops/opensearch/internal/census"

// ScaleDown lets a small index take the path of a large one, and a Follow poll ten times as often.
func (p *Provider) ScaleDown() {
	b := &p.budget
	b.Page, b.Few, b.Checked, b.Whole, b.Lines, b.Requests, p.pollEvery = 600, 1200, 1200, 1200, 600, 400, pollEvery/10
}

// Budget is for a test to change.
func (p *Provider) Budget() *census.Budget { return &p.budget }
