package investigate

import (
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/pattern"
)

// Request asks for an investigation.
type Request struct {
	// Source is the name to show for the provider.
	Source string
	// Query holds the window and the scope's filters, without the level. Only
	// files accept a window with an open end.
	logs.Query
	// Filters describes the query's filter to the reader of the package.
	Filters Filters
	// Level picks the events to report: that level and worse, or all when empty.
	Level logs.Level
	// LevelIsDefault lets logs that state no level be investigated as a whole.
	LevelIsDefault bool
	// Baseline is a bounded period to compare with; nil to have one chosen.
	Baseline *logs.Range
	// Live rounds up the length of a chosen baseline, if the window has no end, so that it seldom moves.
	Live bool
	// MaxEvidence is the number of patterns to show; 0 for DefaultEvidence.
	MaxEvidence int
	// Muted, if set, says which patterns to leave out of the evidence, unless they are part of a lead.
	Muted func(*pattern.Template) bool
	// Suggest turns a step into a query that carries the rest of the scope.
	// Without it there are no suggestions.
	Suggest func(Step) Suggestion
	// Preview, if set, gets a copy of the package once the patterns are known
	// and again once their details are.
	Preview func(*Package)
}

// StepKind names the operation that a Step runs.
type StepKind string

// The kinds of step.
const (
	StepLogs        StepKind = "logs"
	StepContext     StepKind = "context"
	StepAggregate   StepKind = "aggregate"
	StepInvestigate StepKind = "investigate"
)

// Step is a next query. What it leaves empty comes from the request's scope,
// except for Range and Level. A StepContext has only a TraceID and a Range, and
// follows the trace outside the scope's filters.
type Step struct {
	Title string
	Kind  StepKind
	// Range is absolute, and open only when no event has a time.
	Range logs.Range
	// Level is the mildest level wanted; empty for every event.
	Level    logs.Level
	Service  string
	Template string
	// Field and Value narrow the step to field=value.
	Field, Value string
	// Where holds more conditions, written as for --where.
	Where   []string
	TraceID string
	// OldestFirst is the order of a StepLogs.
	OldestFirst bool
	// GroupBy, a field or a role, and Interval shape a StepAggregate.
	GroupBy  string
	Interval time.Duration
}
