package guard

const (
	maxBytes = 64 << 10
	maxDepth = 16
	// maxClauses stays below the server's default limit of 1,024.
	maxClauses = 512
	// maxBuckets bounds the product of nested aggregations, summed over all of them.
	maxBuckets = 10_000
	// maxSketches bounds the buckets that each hold a cardinality or percentiles sketch.
	maxSketches     = 1000
	maxAggregations = 50
	maxPercents     = 20
	maxPrecision    = 3000
	maxShardSize    = 2000
	maxSortKeys     = 8
	maxFieldLength  = 256
	maxFields       = 64
)
