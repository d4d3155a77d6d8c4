package compile

import "github.com/searchops-dev/searchops/opensearch/internal/peel"

const (
	// readLimit bounds the events read to decide one filter. Either those that
	// pass or those that fail can then be named in a query.
	readLimit = 2 * peel.MaxIDs
	// maxLevelValues and maxCompared bound the distinct values that are fetched to be judged here.
	maxLevelValues = 200
	maxCompared    = 10_000
	// maxScans bounds the words of a phrase that are looked for inside longer
	// words, and maxWholeWords those that are matched as they stand.
	maxScans      = 2
	maxWholeWords = 32
	// maxLineWords of a value or template narrow down the stored lines that are read.
	maxLineWords = 6
)
