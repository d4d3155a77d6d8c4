package parse

// MaxLine is the number of bytes of a line that are read. The rest is cut.
const MaxLine = 4 << 20

// SampleBytes bounds the start of a file from which its Format is learned.
const SampleBytes = 128 << 10

const (
	// sampleLines bounds the same start in lines.
	sampleLines = 200
	// endBytes at the end of a file are sampled if the start leaves the order of dates open.
	endBytes = 64 << 10
	// maxJoined is the size past which an event takes no more lines. Those that
	// follow start an event of their own.
	maxJoined = 256 << 10
	// maxInterruption bounds the lines of other containers, in bytes, between two of one event.
	maxInterruption = 8 << 10
	// maxLayers bounds wrappers within wrappers.
	maxLayers = 4
	// maxDepth bounds the nesting of JSON. What lies deeper is one value.
	maxDepth = 24
	// maxFields bounds the leaves of a record. A field that would exceed it is one
	// value, and after maxCollapsed such fields, so is every object and array.
	maxFields, maxCollapsed = 50_000, 4
	// maxNodes and maxBranches bound the skeletons that a parser remembers.
	maxNodes    = 40_000
	maxBranches = 400
	// maxShapeBytes bounds the lists of fields that it remembers.
	maxShapeBytes = 1 << 20
	// maxGroup bounds a group in brackets in a header.
	maxGroup = 256
	// maxTraceID is the length past which a field named "trace" holds a stack, not an id.
	maxTraceID = 128
	// maxKnownLevels bounds the spellings of a level that are remembered.
	maxKnownLevels = 16
	// maxKnownHeaders bounds the headers of a file that are remembered.
	maxKnownHeaders = 4096
	// maxPaths bounds the field names that a parser remembers.
	maxPaths = 20_000
	// blockBytes is read at a time. It is small enough to stay in a core's cache.
	blockBytes = 256 << 10
	// sameWrite is the most time, in nanoseconds, between the lines of one event
	// when a runtime stamps each line.
	sameWrite = 100e6
)
