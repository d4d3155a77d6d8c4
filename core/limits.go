package core

import "time"

// The limits that no single parameter states. A parameter's own bounds are the
// tags of its field.
const (
	// AgentBudget is the size of a result, in bytes, that fits a model's context.
	AgentBudget = 45_000
	// packageBudget is the size of an evidence package with the default number of patterns.
	packageBudget = 16_000
	// maxSavedPackage is the size of the largest file that is read as a saved package.
	maxSavedPackage = 32 << 20

	callTimeout        = time.Minute
	investigateTimeout = 2 * time.Minute

	// InvestigateWindow and defaultWindow are those of a cluster; files default to all that they hold.
	InvestigateWindow = 15 * time.Minute
	defaultWindow     = time.Hour
	maxClusterWindow  = 31 * 24 * time.Hour

	maxQueryTerms  = 256
	maxEchoChars   = 80
	maxListedPaths = 3
	maxValueChars  = 512

	maxPageEvents    = 500
	maxIndicesPage   = 500
	glimpseEvents    = 200
	minTraceEvents   = 50
	traceLinesFactor = 4

	maxHistogramBuckets  = 500
	autoHistogramBuckets = 60

	maxRawHitChars     = 4000
	maxRawMappingBytes = 256 << 10
	maxPatternServices = 10

	maxSlotValues   = 20_000
	slotSampleParts = 4

	parallelExams = 8

	// worldTimeout leaves room for a source's longest timeout, and then the store.
	worldTimeout       = 75 * time.Second
	worldStatusTimeout = 30 * time.Second
	// relatedTimeout is all that dead endpoints can cost an investigation.
	relatedTimeout  = 2 * time.Second
	maxStateChanges = 12
)
