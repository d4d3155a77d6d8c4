package opensearch

import "time"

const (
	// refusedFor is how long it is remembered that a cluster refuses a kind of query.
	refusedFor = time.Minute
	// minBudgetBytes is as far as the budget is lowered for documents that are larger than they seemed.
	minBudgetBytes = 4 << 20
	// spanPage is how many spans one request asks for.
	spanPage = 5000

	// feedsLifetime spares the mapping a request with every poll of a Follow.
	feedsLifetime = 5 * time.Second
	// maxPairNames is how many names of pairs are listed, to find those of secrets.
	maxPairNames = 1000

	// maxCursor bounds the text of a cursor.
	maxCursor = 16 << 10

	// maxHistogram bounds the buckets of an Aggregation, whatever its caller allows.
	maxHistogram = 10_000
	// shardGroups is how many groups each shard hands in, so that the largest are right.
	shardGroups = 2000
	// exactCardinality is the number of distinct values up to which the server's count is all but exact.
	exactCardinality = 3000
	// maxBuckets is what one request aims to stay below; the server's default limit is 65,535.
	maxBuckets = 50_000
	// Up to exactMetrics events are read, since the server's percentiles and distinct counts are sketches.
	exactMetrics = 5000
	// valueProbe events show whether those that lack a field have its value elsewhere.
	valueProbe = 1000
	// fractionSample documents show whether an integer field dropped fractions.
	fractionSample = 20

	// Follow asks every pollEvery, and finds an event whose time lies up to
	// lateness before the newest. It remembers at most maxRemembered events.
	pollEvery     = 500 * time.Millisecond
	lateness      = 5 * time.Minute
	maxRemembered = 200_000
	maxPrimed     = 5000
	followPage    = 1000
	// maxFailedPolls in a row end a Follow; fewer are taken for a passing overload.
	maxFailedPolls = 5

	// maxRawSize and maxRawWindow bound the hits of a raw search, as the server's own limit does.
	maxRawSize   = 500
	maxRawWindow = 10_000
	// rawTotal is where a raw search stops counting unless asked to go on.
	rawTotal = 100_000
)
