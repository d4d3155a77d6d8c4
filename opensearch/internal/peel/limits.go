package peel

const (
	// sampleSize events are drawn in each round, and a remainder of up to
	// smallRemainder is read instead of peeled further.
	sampleSize     = 1000
	smallRemainder = 10_000
	maxRounds      = 4
	roughRounds    = 2
	// Reading readPerShard events takes about as long as one shard needs to build a round's regexps.
	readPerShard = 2000
	// A rough job still looks for look-alikes among up to roughProbed events on roughShards shards.
	roughShards = 20
	roughProbed = 200_000
	// minGain is the share of a remainder that another round must promise to take off.
	minGain = 0.3

	// A template is counted on the server if it has minWitnesses events in the samples.
	minWitnesses = 3
	maxCells     = 150
	// maxClauses stays below the server's default limit of 1,024.
	maxClauses = 900
	// maxRegexp is the server's default for index.max_regex_length.
	maxRegexp = 1000
	// maxRegexpTemplate: the automaton of a longer template may take more effort than the server allows.
	maxRegexpTemplate = 400
	// UsualIgnoreAbove is the length past which a dynamic keyword drops a value.
	UsualIgnoreAbove = 256
	// maxStackScans bounds the literals that are looked for in a stack that has only a keyword.
	maxStackScans = 8
	// MaxWildcard keeps a wildcard within what the server will compile.
	MaxWildcard = 100
	// maxRequired bounds the words that a cell asks for in one field, and
	// maxSlotWords those that it tolerates beside its literals.
	maxRequired  = 32
	maxSlotWords = 40
	// maxRuns bounds the phrases that a cell asks for.
	maxRuns = 4
	// minTelling words are taken to single out most of a template's events.
	minTelling = 2
	// maxWordBytes is below the length at which analysers split a word.
	maxWordBytes = 64

	// Reading in bulk stays within these, which leaves room in the call's budget for the rest.
	maxReadBytes    = 160 << 20
	maxReadRequests = 120
	// maxFewBytes bounds what is read only to spare a count by words.
	maxFewBytes = maxReadBytes / 4
	// A rough job runs beside another, and gets a smaller share.
	roughShare = 6
	pageBytes  = 3 << 20
	maxPage    = 9_000

	// fewIDs documents are named one by one in a query that is sent often.
	fewIDs = 3000
	// MaxIDs documents are named where there is no other way.
	MaxIDs = 50_000
)
