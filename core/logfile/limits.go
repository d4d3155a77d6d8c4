package logfile

import "time"

// budget bounds the memory of a call, whatever the number of workers.
type budget struct {
	// Past tallyBytes a census takes two passes, and past sampleBytes describing its patterns takes another.
	tallyBytes, sampleBytes int64
	// services bounds those that a census tells apart, and pairs the services of all its patterns.
	services, pairs int
	// valueBytes bounds the different values that a call counts.
	valueBytes int64
}

var defaultBudget = budget{tallyBytes: 24 << 20, sampleBytes: 16 << 20, services: 2000, pairs: 50_000, valueBytes: 96 << 20}

const (
	// chunkBytes is what a worker claims at a time, and what a later call can skip.
	chunkBytes = 1 << 20
	// settledBytes must follow a chunk before more input can no longer move its end.
	settledBytes = 64 << 10
	// maxWorkers bounds memory on machines with many cores.
	maxWorkers = 8
	// unpackAhead archives are unpacked while an earlier one is being read.
	unpackAhead = 3
	// spanHeadBytes at the start of a file show whether it holds spans, and spanBlockBytes of one are read at a time.
	spanHeadBytes, spanBlockBytes = 64 << 10, 128 << 10
	// traceIndexBytes bounds the filters that say which chunks may hold a trace.
	traceIndexBytes = 24 << 20

	// sampleSize events stand for a pattern, or for the rest of its service, in a profile.
	sampleSize = 200
	// exampleCount events are described besides the first.
	exampleCount = 8
	// maxProfiledValue is the length past which a value is text, not a label.
	maxProfiledValue = 256
	// A profile counts the values of the first candidateEvents events, at most
	// maxCandidates of a field, and reports on maxProfiledFields.
	candidateEvents, maxCandidates = 20, 40
	maxProfiledFields              = 200
	// pageBytes is shared by the messages of one answer.
	pageBytes = 32 << 20

	// maxHeldBytes of results wait in a worker for the chunks before its own.
	maxHeldBytes = 2 << 20
	// flushEvery entries are gathered by a worker before it takes a lock for them.
	flushEvery = 4096
	// keyBytes is what a key of a table weighs besides its text.
	keyBytes = 64

	// schemaBytes at the start of each of schemaFiles files give the types of the fields.
	schemaBytes = 4 << 20
	schemaFiles = 64
	// maxSchemaFields are listed.
	maxSchemaFields = 50_000
	// maxNamed files are named in one warning.
	maxNamed = 5

	// pollEvery is the pause between looks at followed files.
	pollEvery = 100 * time.Millisecond
	// drainPolls is how long a file that left its path is still watched after its last line.
	drainPolls = 100
	// recallPolls is how long it is then remembered, in case it returns under another name.
	recallPolls = 3000
	// identityBytes at the start of a rotated file tell whose copy it is.
	identityBytes = 1 << 10
	// maxBatch events are emitted at a time.
	maxBatch = 1000
)
