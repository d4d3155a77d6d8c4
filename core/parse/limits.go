package parse

import "time"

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
	// maxWritten is the same for those lines with their headers and wrappers.
	maxWritten = 2 * MaxLine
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
	// After maxMisses more lines without a skeleton than with one, it reads restLines the plain way.
	maxMisses, restLines = 256, 8192
	// maxShapeBytes bounds the lists of fields that it remembers, each of which counts shapeBytes besides its names.
	maxShapeBytes, shapeBytes = 1 << 20, 128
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
	blockBytes = 64 << 10
	// maxFragment bounds a line that is fetched from beyond those of other writers. Runtimes split lines at 16 KiB.
	maxFragment = 24 << 10
	// maxInsideTrace bounds the lines in a row, each with a header or a record of its own, that
	// belong to a stack trace without looking like one: source lines, or an exception's long message.
	maxInsideTrace = 8
	// maxOpenEvents bounds the writers whose documents are joined at once.
	maxOpenEvents = 256
	// maxHeadline bounds the start of a message in which a request or a duration is looked for.
	maxHeadline = 1024
	// maxTime bounds a time in a layout of its own.
	maxTime = 64
	// maxKey bounds the name of a value in a message.
	maxKey = 40
	// maxRetries bounds the ways in which a line is tried against one template.
	maxRetries = 200
)

// TraceGap is the most time between two lines of one event that each have a time of their own.
const TraceGap = 100 * time.Millisecond
