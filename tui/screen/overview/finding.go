package overview

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

// finding is a row of the Patterns pane: a pattern, something that went quiet,
// or the events of the patterns that were muted or left out.
type finding struct {
	evidence *investigate.Evidence
	quiet    *investigate.Quiet
	rest     int64
	// muted is set for the row of the muted patterns, whose events rest counts.
	muted bool
}

func (f finding) isRest() bool { return f.rest > 0 || f.muted }

// id stays the same across refreshes.
func (f finding) id() string {
	switch {
	case f.evidence != nil:
		return f.evidence.ID
	case f.quiet != nil:
		return "quiet " + f.quiet.ID + " " + f.quiet.Service
	}
	return ""
}

func (f finding) isNoise() bool {
	return f.evidence != nil && (f.evidence.Trend == investigate.Steady || f.evidence.Trend == investigate.Falling)
}

func (f finding) service() string {
	switch {
	case f.quiet != nil:
		return f.quiet.Service
	case f.evidence != nil && len(f.evidence.Services) > 0:
		return f.evidence.Services[0]
	}
	return ""
}

// moreServices marks a pattern that other services log too.
func (f finding) moreServices() string {
	if f.evidence != nil && len(f.evidence.Services) > 1 {
		return "+"
	}
	return ""
}

func (f finding) began() time.Time {
	if f.quiet != nil {
		return f.quiet.Since
	}
	return f.evidence.FirstSeen
}

func (f finding) size() int64 {
	if f.quiet != nil {
		return f.quiet.Count
	}
	return f.evidence.Count
}

func (f finding) count() string {
	switch {
	case f.quiet != nil:
		return doc.Compact(f.quiet.Count) + "/" + doc.Compact(f.quiet.Expected)
	case f.evidence != nil:
		return show.Count(f.evidence.Count, f.evidence.Accuracy)
	}
	return doc.Count(f.rest)
}

func (f finding) ink() widget.Style {
	switch {
	case f.quiet != nil:
		return widget.Quiet | widget.Bold
	case f.evidence == nil, f.isNoise():
		return widget.Muted
	case f.evidence.Trend == investigate.New:
		return widget.Error | widget.Bold
	case f.evidence.Trend == investigate.Rising:
		return widget.Warning | widget.Bold
	}
	return widget.Accent
}

// trend numbers the new patterns in the order in which they appeared.
func (f finding) trend() string {
	switch e := f.evidence; {
	case f.quiet != nil:
		return "QUIET"
	case f.muted:
		return "muted"
	case e == nil:
		return ""
	case e.Trend == investigate.New && e.Order > 0:
		return "NEW #" + strconv.Itoa(e.Order)
	case e.Trend == investigate.New:
		return "NEW"
	case e.Trend == investigate.Rising && e.Factor > 0:
		return "↑ " + doc.Factor(e.Factor)
	case e.Trend == investigate.Falling && e.Factor > 0:
		return "↓ " + doc.Factor(e.Factor)
	}
	return string(f.evidence.Trend)
}

type findingOrder struct {
	name    string
	compare func(a, b finding) int
}

// findingOrders break their ties by the package's own ranking.
func findingOrders() []findingOrder {
	tier := func(f finding) int {
		switch {
		case f.quiet != nil:
			return 1
		case f.isNoise():
			return 2
		}
		return 0
	}
	return []findingOrder{
		{"surprise", func(a, b finding) int { return cmp.Compare(tier(a), tier(b)) }},
		{"count", func(a, b finding) int { return cmp.Compare(b.size(), a.size()) }},
		{"first event", func(a, b finding) int { return a.began().Compare(b.began()) }},
		{"service", func(a, b finding) int { return cmp.Compare(a.service(), b.service()) }},
	}
}

func (f finding) belongsTo(l *investigate.Lead) bool {
	switch {
	case f.evidence != nil:
		return slices.Contains(l.PatternIDs, f.evidence.ID)
	case f.quiet != nil:
		return l.Kind == investigate.KindQuiet && f.quiet.Service == l.Service && (f.quiet.WholeService || slices.Contains(l.PatternIDs, f.quiet.ID))
	}
	return false
}

// sampleEvent is as much of an event as a package keeps.
func sampleEvent(s investigate.Sample, level logs.Level, service string) *logs.Event {
	return &logs.Event{ID: s.ID, Index: s.Index, Time: s.Time, Level: level, Service: service, Message: s.Message, Error: s.Error, Stack: s.Stack}
}
