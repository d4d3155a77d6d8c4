package pattern

// Reading a message.
const (
	// maxMessage is how much of a message is read. It exceeds the longest keyword
	// that Lucene indexes, so Match and a server's regexp see the same text.
	maxMessage = 32 << 10
	// maxShape is the length from which the rest of a shape becomes one slot.
	maxShape = 480
	// maxWord is the length from which a token is a value, whatever it holds.
	maxWord = 128
	// maxRun is the most values in a row that keep a slot each.
	maxRun = 8
	// maxSecretKey is how much of the end of a key tells whether it names a secret.
	maxSecretKey = 32
	// maxExample is how much of the end of a value is kept for redaction to read.
	maxExample = 48
	// topFrames is how many frames tell stack traces apart.
	topFrames = 3
	// maxTraceWords keeps one line of a trace from crowding out the next.
	maxTraceWords = 25
)

// Bounding a miner.
const (
	// maxWeight is the most that a miner holds. A shape weighs one, and one more
	// for each bytesPerWeight of its length.
	maxWeight      = 20_000
	bytesPerWeight = 128
	// maxRoutes is the most routes of one pattern, and maxRouteBytes the longest.
	maxRoutes     = 64
	maxRouteBytes = 200
	// maxFamily is the most shapes that differ only in unfamiliar words and stay
	// apart once maxWeight is passed.
	maxFamily = 64
	// buckets is the number of parts into which shapes are divided by their
	// first openingWords, so that a flood of shapes spills alone.
	buckets      = 4096
	openingWords = 2
)

// The messages that a miner remembers.
const (
	recentPlaces  = 1 << 15
	recentWays    = 4
	recentBytes   = 4 << 20
	longestRecent = 4 << 10
	// hashedBytes at its start, with its end and its length, give a message its place.
	hashedBytes = 160
)

// How many different names it takes to make a place variable.
const (
	namesWhenAssigned   = 2  // user=ann
	namesWhenIntroduced = 3  // queue orders
	namesInProse        = 4  // sent to ann
	namesWhenUnsure     = 12 // onCreate, TASK_ABORT, a word of another language
)

// Learning names.
const (
	maxRounds = 4
	// maxComparisons bounds the search for templates that overlap.
	maxComparisons = 40_000_000
	// maxNameWords and maxNameSigns bound a name, in words and in ideographs.
	maxNameWords = 3
	maxNameSigns = 6
	// crowd is the number of different words at one place that makes it variable
	// even if a few of them would otherwise keep their own pattern.
	crowd = 50
	// fewestToJoin is how many drafts justify widening a template over one that it half overlaps.
	fewestToJoin = 10
	// maxFillers is how many of a place's different words are weighed.
	maxFillers = 1000
)

// maxTemplate is the longest text that Parse accepts. No mined template is longer.
const maxTemplate = 32 << 10
