package logs

import (
	"context"

	"github.com/searchops-dev/searchops/core/pattern"
)

// CensusRequest asks for every event of a window, and of a baseline, by pattern.
type CensusRequest struct {
	// Query selects events at every level. Its range is the window, which only
	// files accept with an open end.
	Query
	// Baseline is a bounded period to count as well; nil for none. It may lie
	// anywhere, even across the window.
	Baseline *Range
	// Level picks the events for Census.Patterns: that level and worse, or every
	// event when empty.
	Level Level
	// Background asks for the patterns of the remaining events too.
	Background bool
	// Sample asks for Census.Sample.
	Sample bool
}

// Census accounts for every event: the tallies of Patterns and Unassigned add
// up to the number of events at the requested level. Templates are mined from
// both periods together. The same data gives the same Census.
type Census struct {
	Coverage
	// Patterns holds the patterns with events in either period, by template text.
	Patterns []*Pattern
	// Unassigned counts the events at the requested level that a budget left
	// without a pattern.
	Unassigned Periods
	// Background holds the patterns of the events below the requested level or
	// without one. Rare ones may be missing, and a provider may count them less
	// exactly; each says how.
	Background []*Pattern
	// Traffic counts the query's events at every level, by service name.
	Traffic []ServiceTally
	// Sample is nil unless it was asked for.
	Sample *Sample
	// Scanned is the number of events that were read, not just counted by a server.
	Scanned int64
	// Cost is what a census of a cluster sent and received; nil for files.
	Cost *Cost
	// Describe looks closer at some of Patterns that have events in the window,
	// and answers in their order. It is the costly part, so callers ask only for
	// what they show. Without profiles it fills First alone.
	Describe func(ctx context.Context, patterns []*Pattern, profiles bool) ([]Description, error)
	// Rare, unless nil, gives all the window's events of a pattern in a service, oldest first and with their
	// fields, at far less cost than a search. It gives none for a pattern that has too many to remember.
	Rare func(ctx context.Context, p *Pattern, service string) ([]Event, error)
}

// Cost is the load that a census put on a server, beside its budget.
type Cost struct {
	Requests      int   `json:"requests"`
	RequestBudget int   `json:"requestBudget"`
	Bytes         int64 `json:"bytes"`
	ByteBudget    int64 `json:"byteBudget"`
}

// Accuracy says how far a count can be trusted.
type Accuracy string

// The accuracies, best first.
const (
	// Exact: each event was read, or the server matched whole messages. Never wrong.
	Exact Accuracy = "exact"
	// Matched: the server counted by words, and look-alikes were probed for.
	Matched Accuracy = "matched"
	// Estimated: a budget ran out.
	Estimated Accuracy = "estimated"
)

// Pattern is the events that match one template.
type Pattern struct {
	Template *pattern.Template
	// Level is the worst level among the events.
	Level    Level
	Accuracy Accuracy
	// Services splits the events by service name and level, in that order. Events that name no service count under "".
	Services []ServiceTally
}

// Total adds up the pattern's services.
func (p *Pattern) Total() Periods {
	var total Periods
	for i := range p.Services {
		total.Merge(&p.Services[i].Periods)
	}
	return total
}

// ServiceTally counts events of one service: in a pattern at one level, in traffic at all.
type ServiceTally struct {
	Service string
	// Level is empty in traffic.
	Level Level
	Periods
}

// Periods counts events in the window and in the baseline.
type Periods struct{ Window, Baseline Tally }

// Merge adds other's events.
func (p *Periods) Merge(other *Periods) {
	p.Window.Merge(&other.Window)
	p.Baseline.Merge(&other.Baseline)
}

// Description is a closer look at a pattern's events in the window.
type Description struct {
	// First is the earliest event.
	First Event
	// Examples are a few more events, picked evenly and repeatably.
	Examples []Event
	// Inside profiles the pattern's events in its busiest service, and Outside
	// that service's other events, at every level.
	Inside, Outside FieldProfile
}

// FieldProfile counts the common values of fields in some events or in an even
// sample of them. The fields that play a role are left out.
type FieldProfile struct {
	// Events is the number of events examined.
	Events int64
	// Values counts them by field, then by value. Rare values may be missing,
	// but Outside lacks none that is common in Inside unless its count is zero.
	Values map[string]map[string]int64
}
