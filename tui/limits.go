package tui

import "time"

// How much the console asks for and keeps.
const (
	firstPageLines = 200
	laterPageLines = 500
	// maxLines bounds a list of lines. Following drops the oldest tenth when it is reached.
	maxLines = 200_000
	// maxEventChars keeps whole all but the longest stack traces.
	maxEventChars = 50_000
	// maxRowBytes is as much of a message as one row of a list can be panned over.
	maxRowBytes   = 2000
	excerptEvents = 40
	aroundLines   = 100
	traceLines    = 125
	reachSeconds  = 3600

	maxGroups      = 200
	maxSlotValues  = 100
	maxPatterns    = 1000
	maxIndices     = 500
	maxFields      = 5000
	maxCompletions = 8
	maxServiceInks = 1000
	maxSnapshots   = 100
	maxHistory     = 100
)

// The console's pace.
const (
	framesPerSecond = 120
	spareThreads    = 2
	spinEvery       = 100 * time.Millisecond
	restFor         = 120 * time.Millisecond
	noticeFor       = 4 * time.Second
	// liveEvery is the least pause between two live refreshes. A slow source gets
	// liveRest times as long as it took to answer.
	liveEvery = 3 * time.Second
	liveRest  = 4
	// lateEvents is how long after its time an event may reach a source and still count as just come.
	lateEvents = time.Minute
	// followEvery is how often arriving lines reach the screen.
	followEvery  = 50 * time.Millisecond
	finishWithin = time.Second
	copyDeadline = 2 * time.Second
)

// The sizes at which layouts change.
const (
	minWidth, minHeight = 40, 10
	wideScreen          = 120
	tallBody            = 34
)
