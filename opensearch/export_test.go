package opensearch

// ScaleDown lets a small index take the path of a large one, and a Follow poll ten times as often.
func (p *Provider) ScaleDown() { p.wordsAbove, p.pollEvery = 0, pollEvery/10 }
