package screen

import (
	"time"
)

// How much the console asks for and keeps.
const (
	ReachSeconds = 3600

	MaxGroups  = 200
	MaxIndices = 500
	MaxFields  = 5000
)

// The console's pace.
const (
	spinEvery    = 100 * time.Millisecond
	noticeFor    = 4 * time.Second
	finishWithin = time.Second
)

// The sizes at which layouts change.
const (
	WideScreen = 120
	TallBody   = 34
)
