package input

import "time"

const (
	// sniffBytes of a file decide whether it is compressed, binary, CSV or one JSON document.
	sniffBytes = 4 << 10
	// batchStartBytes of a record show whether it is a batch of records.
	batchStartBytes = 200
	// markBytes at the start and the end of a file tell appending from rewriting.
	markBytes = 512
	// maxSpool bounds what one archive or pipe may put in a temporary file.
	maxSpool = 64 << 30
	// An archive is refused once it has given bombBytes and maxRatio times its own size.
	// Logs seldom pack better than 50 to 1.
	bombBytes, maxRatio = 128 << 20, 500
	// maxRecord bounds a row of a table or a record of a JSON document.
	maxRecord = 8 << 20
	// maxRemarks may stand between JSON documents; from the next on, the input is read as lines.
	maxRemarks = 100
	// segmentBytes of a pipe that is being followed are dropped at a time.
	segmentBytes = 8 << 20
	// spoolBlock is written at a time.
	spoolBlock = 256 << 10
	// maxZstdWindow admits every level of zstd, and --long at its default.
	maxZstdWindow = 128 << 20

	// stillGrowing is how long a writer may keep the rest of a line in its buffer.
	stillGrowing = time.Minute
	// patience is how long an impatient reader waits for a pipe to end.
	patience = time.Second
)
