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
	// Up to WholeLines events are all taken. Of more, Lines are, shared out among the services.
	WholeLines, Lines int
	// WholeRequests and Requests are the same for the lines and spans of all requests
	// together. One request keeps its earliest lines and spans, a quarter of Requests of each.
	WholeRequests, Requests int
}

// DefaultBudget keeps a call under 200 MB. It takes some minutes of a small system whole,
// where a fault may hit only five requests, and of a large input a sample that costs little beside the pass.
var DefaultBudget = Budget{
	TallyBytes: 32 << 20, ProfileBytes: 32 << 20, Services: 2000, Pairs: 50_000, ValueBytes: 96 << 20,
	Sample: SampleBudget{WholeLines: 60_000, Lines: 30_000, WholeRequests: 150_000, Requests: 50_000},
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
	// tallyBytes is what a tally weighs besides its series.
	tallyBytes = 256
	// keyBytes is what a key of a table weighs besides its text.
	keyBytes = 64
)
