package plan

const (
	maxRounds = 4
	// Reading Budget.Few events takes about as long as fewShards need to build a round's regexps.
	fewShards = 15
	// minGain is the share of a remainder that another round must promise to take off.
	minGain = 0.3

	// A template is counted on the server if it has minSampled events in the samples.
	minSampled = 3
	maxClauses = 150
	// maxRegexpTemplate: the automaton of a longer template may take more effort than the server allows.
	maxRegexpTemplate = 400
	// maxRequired bounds the words that a clause asks for in one field, and
	// maxSlotWords those that it tolerates beside its literals.
	maxRequired  = 32
	maxSlotWords = 100
	// maxPieces bounds the literals that are looked for in a cause that has only a keyword.
	maxPieces = 8
	// maxPhrases bounds the phrases that a clause asks for in one field.
	maxPhrases = 4
	// minTelling words are taken to single out most of a template's events.
	minTelling = 2

	// wordSample events of a template show its words, where no probe rests on them.
	wordSample = 20

	// Past the budget, a clause costs the server time for each event. It counts about
	// nomineeWork divided by the events, within these bounds, and any template past minSurprise.
	nomineeWork = 25_000_000
	minNominees = 12
	maxNominees = 80
	// minSurprise is that of four sampled events in one period and none in the other.
	minSurprise = 2.7
	// maxLineScans bounds the regexps over whole stored lines, each of which costs a pass over all of them.
	maxLineScans = 6
	// maxVocabulary words of a sample are enough to find the events with a word that is rare.
	maxVocabulary = 500
)
