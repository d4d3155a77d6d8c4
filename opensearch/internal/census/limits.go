package census

const (
	// readLimit bounds the events that a census reads in bulk.
	readLimit           = 400_000
	backgroundReadLimit = 30_000
	// minScaled is how many events of an even sample it takes to estimate a count from.
	minScaled = 20

	// maxBuckets is what one request aims to stay below; the server's default limit is 65,535.
	maxBuckets = 50_000
	// Traffic is first counted for fewServices in fine steps, and only if there
	// are more for maxServices in coarser ones.
	fewServices = 150
	maxServices = 2000

	// maxTrafficRead events are read where the server cannot split traffic by service.
	maxTrafficRead = 20_000
	trafficPage    = 5000

	// A description rests on about insideSample and outsideSample events, and on
	// fewer where all descriptions together would pass maxProfiled.
	insideSample  = 48
	outsideSample = 96
	maxProfiled   = 4000
	// wideShare of that is tried when the documents are too wide for one reply.
	wideShare = 0.2
	// maxOversample bounds how much more of a service is drawn to have enough beside its largest pattern.
	maxOversample = 4
	// minTeeth stretches of time must hold a stratum's events for it to be drawn from a comb.
	minTeeth = 8
	// maxStrataClauses stays below the server's default limit of 1,024.
	maxStrataClauses = 900
	examples         = 5
	// tiesPerPattern is how many events are expected to share a pattern's first instant.
	tiesPerPattern = 4
)
