package core

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// Logs lists events.
var Logs = op.New(op.About{
	Path: "logs", Tool: "searchops_logs", ReadsLogs: true, Timeout: callTimeout,
	Summary: "List events, the newest, oldest or slowest first",
	Details: "Gives the true total and a cursor. A cluster defaults to the last hour.",
	Examples: []string{
		"searchops logs --service payment-api --level error --from 15m",
		"searchops logs app.log --pattern 'Connection refused to <ip>:<port>'",
		`searchops logs --query '"timed out" -healthcheck' --where host.name=web-3 --fields service.version`,
		"searchops logs app.log --dql 'status:(502 or 503) and not route:*health*' --order slowest",
		"searchops logs --level warn --follow",
	},
}, listLogs)

// The values of LogsInput.Order.
const (
	NewestFirst = "newest"
	OldestFirst = "oldest"
	// SlowestFirst leaves out the events that state no duration.
	SlowestFirst = "slowest"
)

// LogsInput asks for a page of events.
type LogsInput struct {
	query.Scope
	Limit  int    `json:"limit,omitempty" default:"50" min:"1" max:"500" shrink:"true" help:"Events on a page"`
	Order  string `json:"order,omitempty" default:"newest" enum:"newest,oldest,slowest" help:"Which come first"`
	Cursor string `json:"cursor,omitempty" max:"8192" help:"nextCursor of the page before"`
	Detail
}

// LogsResult is a page of events.
type LogsResult struct {
	// Total counts the matches on all pages.
	Total    int64 `json:"total"`
	Returned int   `json:"returned"`
	// Truncated is set when more pages follow.
	Truncated  bool         `json:"truncated"`
	NextCursor string       `json:"nextCursor" redact:"-"`
	Order      string       `json:"order"`
	Events     []logs.Event `json:"events"`
	Reading
}

func listLogs(ctx context.Context, s *session.Session, in LogsInput) (*LogsResult, error) {
	position, err := resume(&in)
	if err != nil {
		return nil, err
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return nil, err
	}
	search := logs.Search{
		Query: t.query(), Limit: in.Limit, OldestFirst: in.Order == OldestFirst, Cursor: position, WithFields: len(in.Fields) > 0,
	}
	if in.Order == SlowestFirst {
		search.LargestOf = string(logs.RoleDuration)
		t = t.narrowed(logs.Exists{Field: search.LargestOf}) // so that an empty answer is not blamed on the window
	}
	page, err := t.Search(ctx, search)
	if err != nil {
		return nil, err
	}
	result := &LogsResult{
		Total: page.Total, Returned: len(page.Events), Truncated: page.NextCursor != "", Order: in.Order,
		Events: append([]logs.Event{}, page.Events...), Reading: t.reading(ctx, page.Coverage, page.Total),
	}
	if result.Truncated {
		result.NextCursor = cursorAt(in, t.anyLevel.Range, page.NextCursor)
	}
	if in.Order == SlowestFirst && page.Total == 0 {
		result.Warn(fault.Warn("no_durations", "No event in this scope states a duration. If a field holds one, name it as duration_field in a profile."))
	}
	result.Warn(in.trim(result.Events)...)
	return result, nil
}

// Document lists the events with time running down the page, as a log does, or else the slowest on top.
func (r *LogsResult) Document() *doc.Doc {
	title := someOf(r.Returned, r.Total, "event")
	events := slices.Clone(r.Events)
	if r.Order == NewestFirst {
		slices.Reverse(events)
	}
	return r.document(title, func(d *doc.Doc) {
		eventTable(d, events, "")
		if r.Truncated {
			d.Line(doc.Faint, "For "+map[string]string{NewestFirst: "earlier", OldestFirst: "later", SlowestFirst: "faster"}[r.Order]+" events, add:")
			d.Code("--cursor " + r.NextCursor)
		}
	})
}

// Follow hands emit the newest events that Logs would list, oldest first, and
// then each later one once, until the context ends, emit fails or a pipe closes.
func Follow(ctx context.Context, s *session.Session, in LogsInput, emit func([]logs.Event) error) (err error) {
	defer op.Contain(&err)
	if err := op.Settle(s, &in); err != nil {
		return err
	}
	if in.To != "" || in.Cursor != "" || in.Order == SlowestFirst {
		return fault.Invalid("following has no end, no pages and no order but time").WithHint("Leave out --to, --cursor and --order.")
	}
	t, err := resolve(ctx, s, in.Scope, defaultWindow)
	if err != nil {
		return err
	}
	return t.Follow(ctx, t.query().During(logs.Range{From: t.anyLevel.Range.From}), in.Limit, func(events []logs.Event) error {
		in.trim(events) // a cut shows in the text itself
		redact.Value(&events)
		return emit(events)
	})
}
