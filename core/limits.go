package core

import "time"

// The limits that no single parameter states. A parameter's own bounds are the
// tags of its field.
const (
	// packageBudget is the size of an evidence package with the default number of patterns.
	packageBudget = 16_000
	// maxSavedPackage is the size of the largest file that is read as a saved package.
	maxSavedPackage = 32 << 20

	callTimeout        = time.Minute
	investigateTimeout = 2 * time.Minute

	// defaultWindow is that of a source that needs a range; files default to all that they hold.
	defaultWindow = time.Hour

	maxListedNames = 3
	maxValueChars  = 512

	maxPageEvents    = 500
	maxIndicesPage   = 500
	recentEvents     = 200
	minTraceEvents   = 50
	traceLinesFactor = 4

	maxHistogramBuckets  = 500
	autoHistogramBuckets = 60

	// maxSeriesBuckets and maxCrossedGroups keep an aggregation well under a cluster's 65,535 buckets.
	maxSeriesBuckets = 12_000
	maxCrossedGroups = 100

	patternIDChars = 12

	maxRawHitChars     = 4000
	maxRawMappingBytes = 256 << 10
	maxPatternServices = 10

	// sampledEvents is the size of an even sample: of each group for compare, and of a cluster's events for slots.
	sampledEvents   = 2_500
	maxPatternChars = 2_000

	maxSlotValues = 20_000

	parallelExams = 8
)
