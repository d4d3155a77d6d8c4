package websearch

import "time"

const (
	// maxResultBytes bounds the JSON of one search.
	maxResultBytes = 50_000
	maxTitleRunes  = 300
	maxURLBytes    = 2000
	// maxQueryRunes is the length past which the service's documentation says that it refuses a query.
	maxQueryRunes = 400

	// A key that got a 429 with no Retry-After rests firstCooldown, doubling up
	// to maxCooldown, plus up to maxJitter.
	firstCooldown = 500 * time.Millisecond
	maxCooldown   = time.Minute
	maxJitter     = 500 * time.Millisecond
	maxRetryAfter = 24 * time.Hour

	maxAddedKeys = 50
	// shortestKey keeps the four characters that are shown from being most of a key.
	shortestKey = 9
)
