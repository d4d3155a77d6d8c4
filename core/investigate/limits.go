package investigate

import "time"

// The size of a package.
const (
	// DefaultEvidence and MaxEvidence bound Request.MaxEvidence.
	DefaultEvidence = 12
	MaxEvidence     = 200

	fewestQuiet     = 6
	quietPerService = 2
	maxServices     = 10
	maxSharedFields = 3
	maxRowTraceIDs  = 2
	maxTraceIDs     = 10
	maxCorrelations = 4
	maxTraceSample  = 6
	// maxArrivals is how many patterns that may be new by chance rank above the steady ones.
	maxArrivals      = 3
	maxSuggestions   = 6
	timelineBuckets  = 90
	histogramBuckets = 24

	maxMessageChars      = 2000
	maxStackChars        = 1000
	maxTraceMessageChars = 240
	maxValueChars        = 120
	maxTitleChars        = 48
)

// The size of a report.
const (
	timelineCells  = 60
	sparklineCells = 12
	// maxAppearances is the number of new patterns listed in the order of their first events.
	maxAppearances = 6
	maxLineChars   = 200
)

// The size of the leads.
const (
	maxLeads = 5
	// maxIncidents is how many are folded before they are ranked.
	maxIncidents     = 4 * maxLeads
	maxRelated       = 3
	maxLeadPatterns  = 6
	maxLeadFields    = 4
	maxRoutes        = 3
	maxMarks         = 12
	chartPoints      = 45
	maxHeadlineChars = 200
	maxQuotedChars   = 64
	// calmBudget is the most bytes of a package without a lead.
	calmBudget = 10_000
)

// What the later stages may read.
const (
	maxProfiled    = 12
	maxTraceEvents = 500
	// maxFollowed is the number of changes that the provider is asked more about.
	maxFollowed = 6
	// maxLinked is the number of an incident's changes that another is compared with.
	maxLinked          = 24
	maxCompanions      = 150
	maxEventsRead      = 300
	maxEventsCompared  = 120
	maxEventsFilled    = 16
	maxRequestsGraphed = 1500
	// traceReach is how far from a failure the rest of its trace is looked for.
	traceReach = 10 * time.Minute
)

// What counts as a change. Package detect holds the statistics; these are matters of judgement.
const (
	// leadIn is the share of the data that must come before a change to show what is usual.
	// For a rise, ampleLeadIn is enough however long the log is.
	leadIn      = 0.15
	ampleLeadIn = time.Minute
	// fewestAsLoad is the number of events that can stand for a rate: they tell it to within a quarter.
	fewestAsLoad = 20
	// fewestCells is how many cells a change that is no error must last. A stall or a job's burst is over sooner.
	fewestCells = 4
	// silentFactor is how many times its usual rate something must lose to have stopped.
	silentFactor = 10
	// noticeable is the least delay that is a lead, however many times the usual duration it is.
	noticeable = 25 * time.Millisecond
	// inStep is the share of a line's events that may be missing beside its companion's by chance.
	inStep = 0.2
	// fewestRestarts makes a loop: a release and its rollback are two.
	fewestRestarts = 3
	// fewestAsBaseline is the number of events below which a baseline is made widening times as long.
	fewestAsBaseline = 200
	widening         = 8
)

// What belongs together.
const (
	// Changes that begin within a moment of each other are one. Clocks and buffers differ by
	// shortestMoment, and longestMoment is a common timeout.
	shortestMoment = 2 * time.Second
	longestMoment  = 30 * time.Second
	// longestLeadUp is how long a first sign may come before an incident, and an effect after it.
	longestLeadUp = 2 * time.Minute
	// markReach is how long before a lead a release or a restart is worth naming.
	markReach = 15 * time.Minute
	// coincidence is the greatest chance that a rare problem lies that near an incident by accident.
	coincidence = 0.1
	// sharedRequests is the share of one change's requests that another must hit to be the same trouble.
	sharedRequests = 1.0 / 3
	// mostRequests is the share from which something is said of all, and leastShareGap by how
	// much it must exceed that of the other events to set them apart.
	mostRequests  = 0.6
	leastShareGap = 0.3
)

// When to warn or look again.
const (
	// troubledShare is the share of problems among all events that is noted even if it is steady.
	troubledShare = 0.2
	// lookBack is how many times longer a window is suggested when nothing changed in it.
	lookBack = 4
	// A window is too coarse when crowdedShare of its events fall into crowdedCells adjacent cells, and the rest into as few.
	crowdedShare = 0.95
	crowdedCells = 8
)
