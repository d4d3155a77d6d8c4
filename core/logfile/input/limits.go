package input

import "time"

const (
	// sniffBytes of a file decide whether it is compressed, binary, CSV or one JSON document.
	sniffBytes = 4 << 10
	// markBytes at the start and the end of a file tell appending from rewriting.
	markBytes = 512
	// maxSpool bounds what one archive or pipe may put in a temporary file.
	maxSpool = 64 << 30
	// spoolBlock is written at a time.
	spoolBlock = 256 << 10
	// maxZstdWindow admits every level of zstd, and --long at its default.
	maxZstdWindow = 128 << 20

	// patience is how long an impatient reader waits for a pipe to end.
	patience = time.Second
)
