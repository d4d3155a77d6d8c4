package config

import (
	"time"

	"github.com/searchops-dev/searchops/core/safehttp"
)

const (
	maxFileBytes        = 4 << 20
	maxSources          = 50
	maxNameRunes        = 100
	maxDescriptionRunes = 300
	maxRelated          = 16

	maxEndpoints  = 50
	maxIDBytes    = 64
	maxPathBytes  = 512
	maxParams     = 16
	maxEnumValues = 32
	maxParamRunes = 256
	maxFields     = 64

	maxKeyRefs = 50
)

// MaxWebResults is the most results that one web search may ask for.
const MaxWebResults = 20

// bounds are the default and the range of one setting.
type bounds[T ~int | ~int64] struct{ preset, least, most T }

var (
	logTimeout     = bounds[time.Duration]{safehttp.DefaultTimeout, 100 * time.Millisecond, 10 * time.Minute}
	logBytes       = bounds[int64]{safehttp.DefaultMaxBytes, 1 << 10, 256 << 20}
	worldTimeout   = bounds[time.Duration]{10 * time.Second, 500 * time.Millisecond, time.Minute}
	worldBytes     = bounds[int64]{1 << 20, 1 << 10, 4 << 20}
	retentionDays  = bounds[int]{0, 0, 36500}
	paramRunes     = bounds[int]{maxParamRunes, 1, maxParamRunes}
	webResults     = bounds[int]{5, 1, MaxWebResults}
	webTimeout     = bounds[time.Duration]{15 * time.Second, 250 * time.Millisecond, 5 * time.Minute}
	webCallTimeout = bounds[time.Duration]{2 * time.Minute, 250 * time.Millisecond, 10 * time.Minute}
)
