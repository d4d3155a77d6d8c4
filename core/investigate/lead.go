package investigate

import (
	"time"

	"github.com/searchops-dev/searchops/core/logs"
)

// Lead is one thing that changed, told once. It states what was observed and is not a diagnosis.
type Lead struct {
	Rank int  `json:"rank"`
	Kind Kind `json:"kind"`
	// Service is where the change is first or deepest seen.
	Service string `json:"service"`
	// Title is one line that stands alone beside Kind and Service.
	Title string `json:"title"`
	// Level is that of the lead's events, where they share one.
	Level logs.Level `json:"level,omitempty"`
	Since time.Time  `json:"since"`
	// Until is set once the change has stopped.
	Until *time.Time `json:"until"`
	// Observed is the measure from Since to Until, and Usual what the baseline would have it be.
	Observed     float64       `json:"observed"`
	Usual        float64       `json:"usual"`
	Unit         Unit          `json:"unit"`
	Accuracy     logs.Accuracy `json:"accuracy"`
	SharedFields []SharedField `json:"sharedFields"`
	// Impact is nil when the events name no request.
	Impact *Impact `json:"impact"`
	// SeenIn lists the other services whose changes belong to this lead.
	SeenIn []string `json:"seenIn"`
	// Related holds the chief changes that were folded into this lead.
	Related []Related `json:"related"`
	// After is the mark that came just before, if any.
	After      *Mark    `json:"after"`
	PatternIDs []string `json:"patternIds"`
	TraceIDs   []string `json:"traceIds"`
	// Sample is an event of the lead; for a quiet one, the last before it stopped. It is nil for spans.
	Sample *Sample `json:"sample"`
	// Chart is the lead's own measure over time.
	Chart *Chart `json:"chart,omitempty"`
	// Next lists the lead's events, or follows one of its requests where it has only spans.
	Next *Suggestion `json:"next,omitempty"`
}

// Kind says what sort of thing changed.
type Kind string

// The kinds of lead.
const (
	// KindError: a problem is new or rose.
	KindError Kind = "error"
	// KindSlow: a duration rose, for all requests or for a few.
	KindSlow Kind = "slow"
	// KindSurge: events that are no problem rose far beyond the traffic.
	KindSurge Kind = "surge"
	// KindQuiet: a line, an instance or a service stopped.
	KindQuiet Kind = "quiet"
	// KindDetour: requests take a turn, or end at a point, that they did not before.
	KindDetour Kind = "detour"
	// KindRestart: an instance crashes or starts again and again.
	KindRestart Kind = "restart"
)

// Unit is the unit of a lead's measure.
type Unit string

// The units.
const (
	UnitEvents Unit = "events"
	UnitMs     Unit = "ms"
	// UnitShare is a share of requests, from 0 to 1.
	UnitShare Unit = "share"
)

// Impact says which requests a lead hit.
type Impact struct {
	Requests int64 `json:"requests"`
	// Share is their part of the service's requests from Since to Until.
	Share float64 `json:"share"`
	// Routes has the one that was hit most first.
	Routes []string `json:"routes"`
}

// Related is a change that is part of a lead, or one that is over.
type Related struct {
	Kind      Kind      `json:"kind"`
	Service   string    `json:"service"`
	Title     string    `json:"title"`
	Count     int64     `json:"count"`
	Since     time.Time `json:"since"`
	PatternID string    `json:"patternId,omitempty"`
}

// Mark is a moment on the timeline that is no lead by itself.
type Mark struct {
	Kind     MarkKind  `json:"kind"`
	At       time.Time `json:"at"`
	Service  string    `json:"service,omitempty"`
	Instance string    `json:"instance,omitempty"`
	// From and To are the versions of a release. A restart has To if it states its version.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
}

// MarkKind says what happened at a Mark.
type MarkKind string

// The kinds of mark.
const (
	MarkRestart MarkKind = "restart"
	MarkRelease MarkKind = "release"
)

// Chart is one or more measures over the window.
type Chart struct {
	// Start is where the first point begins.
	Start  time.Time   `json:"start"`
	StepMs int64       `json:"stepMs"`
	Unit   Unit        `json:"unit"`
	Lines  []ChartLine `json:"lines"`
}

// ChartLine is one measure, such as "p50", "p95" or "events". A step with nothing to measure is 0.
type ChartLine struct {
	Name   string    `json:"name"`
	Values []float64 `json:"values"`
}

// Examined says which signals the data allowed, so that no lead is never mistaken for no problem.
type Examined struct {
	// Counts is set when events could be compared over time.
	Counts bool `json:"counts"`
	// Durations lists where durations were found: "lines", "spans", or "gaps" between the lines of a request.
	Durations []string `json:"durations"`
	// Requests and Spans count those that were followed.
	Requests int `json:"requests"`
	Spans    int `json:"spans"`
	// Missing says, a sentence each, what could not be looked at.
	Missing []string `json:"missing"`
}

// Muted counts the rows that the user has muted and the package leaves out.
// Their events are among Summary.OtherEvents.
type Muted struct {
	Patterns int   `json:"patterns"`
	Events   int64 `json:"events"`
}

// Pin is something that a person kept, with their note, to hand it over.
type Pin struct {
	// Kind is "lead", "pattern", "event", "trace" or "note".
	Kind    string    `json:"kind"`
	Text    string    `json:"text"`
	Note    string    `json:"note,omitempty"`
	Time    time.Time `json:"timestamp,omitzero"`
	Service string    `json:"service,omitempty"`
	// ID is that of the pattern, event or trace.
	ID string `json:"id,omitempty"`
	// Event is the whole of a pinned event.
	Event *logs.Event `json:"event,omitempty"`
}
