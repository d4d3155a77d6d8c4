package core

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// Compare says what sets some events apart from others.
var Compare = op.New(op.About{
	Path: "compare", Tool: "searchops_compare", ReadsLogs: true, Timeout: investigateTimeout,
	Summary: "Say what sets slow events apart from fast, failed from served, or now from before",
	Details: "Ranks field values and patterns. level, query, where, dql and pattern select the events, and the others are the rest of the service and window. With select, selectFrom or selectTo, the others are the rest of the whole scope. With a baseline, they are the same events then.",
	Examples: []string{
		"searchops compare /var/log/app --dql 'durationMs > 500'",
		"searchops compare --service checkout --where 'route=POST /pay' --select 'status >= 500'",
		"searchops compare --level warn --from 15m --baseline yesterday",
		"searchops compare app.log --select-from 10:15 --select-to 10:20",
	},
}, compare)

// CompareInput selects events within a scope.
type CompareInput struct {
	query.Scope
	Select     string `json:"select,omitempty" max:"8192" help:"DQL that selects within the scope"`
	SelectFrom string `json:"selectFrom,omitempty" max:"64" help:"Start of a selected stretch"`
	SelectTo   string `json:"selectTo,omitempty" max:"64" help:"End of that stretch"`
	query.BaselineChoice
	Limit int `json:"limit,omitempty" default:"10" min:"1" max:"100" shrink:"true" help:"Rows of each list"`
}

// DefaultBaseline takes a saved view's baseline only if nothing but the view is asked for.
// Otherwise it would turn "slow against fast" into "slow now against slow then".
func (in *CompareInput) DefaultBaseline(saved query.BaselineChoice) {
	if in.Select+in.SelectFrom+in.SelectTo+in.Level+in.Query+in.DQL+in.Pattern == "" && len(in.Where) == 0 {
		in.BaselineChoice.DefaultBaseline(saved)
	}
}

// The values of CompareResult.Against.
const (
	AgainstRest     = "rest"
	AgainstBaseline = "baseline"
)

// CompareResult lists differences that are beyond chance, those that best tell the two groups apart first.
type CompareResult struct {
	Against   string      `json:"against"`
	Selection CompareSide `json:"selection"`
	Others    CompareSide `json:"others"`
	// Accuracy is exact when every event of both groups was examined, and else estimated.
	Accuracy logs.Accuracy `json:"accuracy"`
	// Values and Patterns are more common in the selection, the widest gap first.
	// Rarer holds those of both kinds that are less so, where only time divides the groups.
	Values   []Difference `json:"values"`
	Patterns []Difference `json:"patterns"`
	Rarer    []Difference `json:"rarer"`
	// Truncated is set when a list was cut at the limit.
	Truncated bool `json:"truncated"`
	Reading
}

// CompareSide is one of the two groups of events.
type CompareSide struct {
	logs.Range
	Total int64 `json:"total"`
	// Examined is the size of the even sample that the shares come from.
	Examined int64 `json:"examined"`
	// Having names the fields that all the events have, as the selection asks for a range of them.
	Having []string `json:"having,omitempty"`
}

// Difference is either a field's value or a pattern, with its share of each group.
type Difference struct {
	Field     string `json:"field,omitempty"`
	Value     string `json:"value,omitempty"`
	Pattern   string `json:"pattern,omitempty"`
	PatternID string `json:"patternId,omitempty"`
	// Share is that of the selection, and BackgroundShare that of the others.
	Share           float64 `json:"share"`
	BackgroundShare float64 `json:"backgroundShare"`
}

// comparison is the two groups as queries.
type comparison struct {
	against   string
	selection logs.Query
	// others is the events of all these queries, which do not overlap.
	others      []logs.Query
	othersRange logs.Range
	// selector is the filter that divides the two; nil where only time does.
	selector logs.Filter
}

func compare(ctx context.Context, s *session.Session, in CompareInput) (*CompareResult, error) {
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	c, err := planComparison(ctx, t, in)
	if err != nil {
		return nil, err
	}
	selected, err := t.sample(ctx, c.selection)
	if err != nil {
		return nil, err
	}
	result := &CompareResult{
		Against: c.against, Accuracy: logs.Exact, Values: []Difference{}, Patterns: []Difference{}, Rarer: []Difference{},
		Selection: CompareSide{Range: c.selection.Range, Total: selected.total, Examined: int64(len(selected.events))},
		Others:    CompareSide{Range: c.othersRange, Having: rangeFields(c.selector)},
	}
	t.anyLevel.Filter, t.level = c.selection.Filter, ""
	window := t.anyLevel.Range
	t.anyLevel.Range = c.selection.Range // an empty selection is explained by its own stretch
	result.Reading = t.reading(ctx, selected.coverage, selected.total)
	result.Range = window
	others, err := t.sample(ctx, c.others...)
	if err != nil {
		return nil, err
	}
	result.cover(others.coverage)
	result.Others.Total, result.Others.Examined = others.total, int64(len(others.events))
	if result.Selection.Examined < selected.total || result.Others.Examined < others.total {
		result.Accuracy = logs.Estimated
	}
	if selected.total > 0 && others.total == 0 {
		result.Warn(fault.Warn("nothing_to_compare", "There are no other events to compare with. Narrow the selection, or choose a baseline that has data."))
	}
	result.contrast(selected.events, others.events, c.selector, in.Limit)
	// The pattern that selects the events is no finding.
	result.Patterns = slices.DeleteFunc(result.Patterns, func(row Difference) bool { return c.selector != nil && row.Pattern == in.Pattern })
	return result, nil
}

func planComparison(ctx context.Context, t *target, in CompareInput) (*comparison, error) {
	selector, err := query.ParseDQL("select", in.Select)
	if err != nil {
		return nil, err
	}
	selector = t.withoutTwins(ctx, selector)
	stretch, err := t.clock.Range("select-", in.SelectFrom, in.SelectTo)
	if err != nil {
		return nil, err
	}
	whole := t.query()
	c := &comparison{against: AgainstRest, selection: whole.With(selector), othersRange: whole.Range}
	if c.selection.Range, err = within(whole.Range, stretch); err != nil {
		return nil, err
	}
	byBaseline := in.HasBaseline()
	if !byBaseline && selector == nil && stretch.Open() {
		if whole.Filter, selector, err = splitScope(in.Scope); err != nil {
			return nil, err
		}
		selector = t.withoutTwins(ctx, selector)
		if selector == nil && whole.Range.From.IsZero() {
			return nil, fault.Invalid("nothing is selected to compare").WithHint("Select events, as with --dql 'durationMs > 500' or --level error, or give --from to compare with the time before it.")
		}
		if selector == nil {
			in.Baseline, byBaseline = BaselinePrevious, true
		}
	}
	if !byBaseline {
		c.selector, c.others = selector, rest(whole, c.selection.Range, selector)
		return c, nil
	}
	selected := *t
	selected.anyLevel.Range = c.selection.Range
	period, err := selected.baseline(ctx, in.BaselineChoice)
	if err != nil {
		return nil, err
	}
	c.against, c.othersRange, c.others = AgainstBaseline, *period, []logs.Query{c.selection.During(*period)}
	return c, nil
}

// splitScope divides a scope's filters into those that say where to look and those that select.
func splitScope(scope query.Scope) (place, selector logs.Filter, err error) {
	if place, err = (&query.Scope{Service: scope.Service}).Filter(); err != nil {
		return nil, nil, err
	}
	scope.Service = ""
	selector, err = scope.Filter()
	if level := logs.ParseLevel(scope.Level); level != "" {
		selector = logs.And(selector, logs.MinLevel{Level: level})
	}
	return place, selector, err
}

// within gives the part of a window that a stretch covers.
func within(window, stretch logs.Range) (logs.Range, error) {
	part := window
	if stretch.From.After(part.From) {
		part.From = stretch.From
	}
	if !stretch.To.IsZero() && (part.To.IsZero() || stretch.To.Before(part.To)) {
		part.To = stretch.To
	}
	if part.Bounded() && !part.From.Before(part.To) {
		return part, fault.Invalid("the selected stretch lies outside the window (%s)", rangeWords(window)).WithHint("Widen from and to, or move selectFrom and selectTo.")
	}
	return part, nil
}

// rest gives the events of a scope that are not selected. Slow events are told
// from fast ones and not from lines without a duration, so the rest keeps to
// events that have the fields of which the selector asks for a range.
func rest(whole logs.Query, stretch logs.Range, selector logs.Filter) (parts []logs.Query) {
	for _, field := range rangeFields(selector) {
		whole = whole.With(logs.Exists{Field: field})
	}
	if selector != nil {
		parts = append(parts, whole.During(stretch).With(logs.Not{Filter: selector}))
	}
	if !stretch.From.Equal(whole.Range.From) {
		parts = append(parts, whole.During(logs.Range{From: whole.Range.From, To: stretch.From}))
	}
	if !stretch.To.Equal(whole.Range.To) {
		parts = append(parts, whole.During(logs.Range{From: stretch.To, To: whole.Range.To}))
	}
	return parts
}

// rangeFields lists the fields that every event which passes the filter has a range of.
func rangeFields(filter logs.Filter) (fields []string) {
	conditions, _ := logs.And(filter).(logs.All)
	for _, condition := range conditions {
		if compared, ok := condition.(logs.Compare); ok && !slices.Contains(fields, compared.Field) {
			fields = append(fields, compared.Field)
		}
	}
	return fields
}
