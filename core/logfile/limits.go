package logfile

import "time"

const (
	// chunkBytes is what a worker claims at a time, and what a later call can skip.
	chunkBytes = 1 << 20
	// Events that are read again share one read of up to rereadBytes if they lie within
	// rereadGap of each other. Copying that much costs about as much as a system call.
	rereadGap, rereadBytes = 8 << 10, 128 << 10
	// settledBytes must follow a chunk before more input can no longer move its end.
	settledBytes = 64 << 10
	// maxWorkers bounds memory on machines with many cores.
	maxWorkers = 8
	// unpackAhead archives are unpacked while an earlier one is being read.
	unpackAhead = 3
	// spanHeadBytes at the start of a file show whether it holds spans, and up to spanBlockBytes of one are read at a time.
	spanHeadBytes, firstSpanBlockBytes, spanBlockBytes = 64 << 10, 1 << 10, 128 << 10
	// maxIndexedTraces bounds the filters that say which chunks may hold a trace, at twelve bits each.
	maxIndexedTraces = 16 << 20
	// maxMemories is the number of selections of files for which what was learned is kept.
	maxMemories = 4
	// censusesKept lets a refresh go on from the census of a window and from that of its busy part.
	censusesKept = 2
	// describeWithin is how long after a census it can still read a file that was deleted.
	describeWithin = 10 * time.Second
	// describePipeWithin is the same for lines that a pipe has dropped. It is short, as a fast pipe must wait for it.
	describePipeWithin = time.Second
	// keptOfPipe bounds what an impatient provider keeps of a pipe.
	keptOfPipe = 256 << 20

	// maxHeldBytes of results wait in a worker for the chunks before its own.
	maxHeldBytes = 2 << 20

	// schemaBytes at the start of each of schemaFiles files give the types of the fields.
	schemaBytes = 4 << 20
	schemaFiles = 64
	// schemaRoleEvents of each are asked for the roles that are costly to read.
	schemaRoleEvents = 1000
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

// A source that is a command.
const (
	// commandTimeout and maxCommandBytes bound a run.
	commandTimeout  = 2 * time.Minute
	maxCommandBytes = 2 << 30
	// commandStartup is what a command may take before it reads its own clock.
	commandStartup = 2 * time.Second
	// stderrBytes at the end of standard error go into the message of a failure.
	stderrBytes = 1 << 10
	// stderrKeptBytes are read for secrets before that cut, enough for a private key.
	stderrKeptBytes = 16 << 10
	// The last outputsKept outputs answer later calls for outputKept, and for outputFresh also those up to a later now.
	outputsKept             = 2
	outputKept, outputFresh = time.Minute, 2 * time.Second
	// commandLookBack is the range of a call that names none.
	commandLookBack = 15 * time.Minute
	// Following runs the command every commandPollEvery, finds events up to commandLateness late, and takes maxPolled of a run.
	commandPollEvery, commandLateness = 2 * time.Second, 30 * time.Second
	maxPolled                         = 100_000
)
