package opensearch

// CountByWordsAlways lets a small index take the path of a large one.
func (p *Provider) CountByWordsAlways() { p.wordsAbove = 0 }
