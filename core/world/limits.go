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

	busyTimeout = 10 * time.Second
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
