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
	// maxUnseen is how many steady patterns rank above the others because the baseline lacks them.
	maxUnseen        = 3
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

// What the later stages may read.
const (
	maxProfiled     = 12
	maxTraceEvents  = 500
	maxRefineEvents = 500
	refineBuckets   = 200
	// traceReach is how far from a failure the rest of its trace is looked for.
	traceReach = 10 * time.Minute
)

// The tests for change. Evidence is measured in nats: a surprise of s is about
// as likely by chance as exp(-s).
const (
	// falseAlarms is the chance allowed, over all patterns of a calm window,
	// that one is found to rise; and again that one is found to fall.
	falseAlarms = 0.001
	// falseAlarmsInIncident is that chance for the rises that go with an onset.
	falseAlarmsInIncident = 0.1
	// minFactor is how many times its usual rate a pattern must reach, or lose.
	minFactor = 2
	// trackedFactor replaces it for the fall of a line that tracks the load closely.
	trackedFactor = 1.5
	// A stretch of n cells must outdo every other as long by beyondExtreme + beyondBlip/√n.
	beyondExtreme = 1.5
	beyondBlip    = 3
	// loadSlack is the power of a change in load that a pattern may follow it by.
	loadSlack = 1.25
	// beyondPause is how many times longer than a pattern's pauses its absence must be to count.
	beyondPause = 3
	// silentFactor is how many times its usual rate a service must lose to be silent.
	silentFactor = 10
	// sureSurprise is the evidence that a change was under way by a certain time.
	sureSurprise = 8
	// fewestToRise and fewestToFall are the events without which no test can succeed.
	fewestToRise = 3
	fewestToFall = 8
	// fewestAsTraffic is the number of events that can stand for a service's load.
	fewestAsTraffic = 20
	// fewestBlocks is the number of parts of a baseline that a variance needs.
	fewestBlocks = 6
	// fewestBursts is the number of bursts that tell how large a pattern's bursts get.
	fewestBursts = 8
	// burstyDispersion is the dispersion above which a pattern comes in bursts.
	burstyDispersion = 2
	// steadiestDispersion is the least that a line which ticks like a clock is trusted to have.
	steadiestDispersion = 0.25
	// sparseEvents is the count below which a variance that chance explains is discounted.
	sparseEvents = 100
	// usualBurst is the number of lines that one mishap is assumed to log.
	usualBurst = 4
	// gapEvents is the number of events that must be missing from a gap in the data.
	gapEvents = 15
	// The least share of a log that must precede a rise, or a fall, found without a baseline.
	leadInToRise = 0.05
	leadInToFall = 0.2
	// ampleLeadIn is enough before a rise, however long the log.
	ampleLeadIn = time.Minute
	// shortBaseline is the share of the window below which absence from the baseline says little.
	shortBaseline = 0.1
	// surgeFactor is how many times its usual rate a service must log for that to be noted.
	surgeFactor = 3
	// troubledShare is the share of problems among all events that is noted even if it is steady.
	troubledShare = 0.2
	// lookBack is how many times longer a window is suggested when nothing changed in it.
	lookBack = 4
	// A window is too coarse when crowdedShare of at least fewestCrowded events
	// fall into crowdedCells adjacent cells, and the rest into as few.
	crowdedShare  = 0.95
	fewestCrowded = 100
	crowdedCells  = 8
	// mostWhenRare is the count up to which a pattern is also tested together with the other rare ones.
	mostWhenRare = 20
	// forerunnerChance is the greatest chance that a pattern opens an incident by coincidence.
	forerunnerChance = 0.1
	// startUpShare is the part of a log in which lines that never recur are start-up chatter.
	startUpShare = 0.15
)

// The test of a line against a companion that it kept step with.
const (
	maxPartners = 100
	pairBlocks  = 16
	// pairSurprise is the evidence that two lines keep step, beyond the number of pairs tried.
	pairSurprise = 7
	// tightestPair is the least variance that a pair is trusted to have, where independent lines have 1.
	tightestPair = 0.1
	// otherServiceWeight discounts a companion in another service.
	otherServiceWeight = 0.15
	// leastSwing is the variance that a line needs over time to be seen following another.
	leastSwing = 0.3
	// pairFactor is how many times its count a line must have been expected, with fewestMissing lacking.
	pairFactor    = 1.3
	fewestMissing = 3
)

// The values that a pattern's events share.
const (
	minShare       = 0.6
	minShareGap    = 0.3
	sharedSurprise = 6
)
