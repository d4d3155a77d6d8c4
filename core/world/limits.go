package world

import "time"

const (
	maxQueryBytes = 1024
	// attempts allows one retry after a 502, 503 or 504.
	attempts = 2

	maxFields    = 32
	maxDepth     = 24
	maxItems     = 100
	maxTextRunes = 4096
	maxDataBytes = 64 << 10
	maxWarnings  = 8

	maxChanges     = 200
	maxChangeRunes = 200

	busyTimeout  = 10 * time.Second
	storeTimeout = time.Minute
	// readTimeout leaves room for a source's longest timeout, and then the store.
	readTimeout   = 75 * time.Second
	statusTimeout = 30 * time.Second
	// relatedTimeout is all that dead endpoints can cost an investigation.
	relatedTimeout  = 2 * time.Second
	maxStateChanges = 12
	parallelChecks  = 8
)

// Why an observation or a diff is truncated.
const (
	valueLimit = "field_value_limit"
	countLimit = "field_count_limit"
	byteLimit  = "data_byte_limit"
	entryLimit = "diff_entry_limit"
	// changeValueLimit: a value in a diff was too long to show whole.
	changeValueLimit = "diff_value_limit"
)
