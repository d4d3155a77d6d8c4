package count

// Budget bounds the memory of a call, whatever the number of workers.
type Budget struct {
	// Past TallyBytes a census takes two passes, and past ProfileBytes describing its patterns takes another.
	TallyBytes, ProfileBytes int64
	// Services bounds those that a census tells apart, and Pairs the services of all its patterns.
	Services, Pairs int
	// ValueBytes bounds the different values that a call counts.
	ValueBytes int64
	Sample     SampleBudget
}

// SampleBudget bounds a logs.Sample.
type SampleBudget struct {
	// Lines is shared out among the services.
	Lines int
	// Requests bounds the lines and spans of all requests together. A request that
	// would take more than a tenth of it keeps only its earliest.
	Requests int
}

// DefaultBudget keeps a call under 200 MB, and samples some minutes of a small system whole.
var DefaultBudget = Budget{
	TallyBytes: 24 << 20, ProfileBytes: 16 << 20, Services: 2000, Pairs: 50_000, ValueBytes: 96 << 20,
	Sample: SampleBudget{Lines: 60_000, Requests: 200_000},
}

const (
	// profileEvents stand for a pattern, or for the rest of its service, in a profile.
	profileEvents = 200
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
	// flushEvery entries are gathered by a worker before it takes a lock for them.
	flushEvery = 4096
	// keyBytes is what a key of a table weighs besides its text.
	keyBytes = 64
)
