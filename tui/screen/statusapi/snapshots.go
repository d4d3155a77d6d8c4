package statusapi

import (
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/world"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/report"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const maxSnapshots = 100

// snapshots lists an endpoint's history above a diff of the selected snapshot:
// against the one before it, a marked one, or a fresh read.
type snapshots struct {
	screen.Page
	series  world.Series
	entries []world.Entry
	// wanted is the time of the snapshot to select at first.
	wanted time.Time
	// against is the id of the marked snapshot, world.FreshRead, or "" for the one before.
	against string

	comparing screen.Request
	compared  world.DiffInput
	diff      *world.Diff

	list, changes widget.Pane
}

func newSnapshots(ui *screen.Context, source, endpoint string) *snapshots {
	s := &snapshots{series: world.Series{Source: source, Endpoint: endpoint}}
	s.list.Title, s.changes.Title = "Snapshots", "Diff"
	s.Page = ui.NewPage("History", ui.Owner().Scope.Place(), &s.list, &s.changes)
	s.Crumb = source + "/" + endpoint
	return s
}

// OpenChange shows, in an endpoint's history, the comparison that found a state change.
func OpenChange(ui *screen.Context, change investigate.StateChange) {
	s := newSnapshots(ui, change.Source, change.Endpoint)
	s.wanted, s.against = change.SnapshotAt, world.FreshRead
	ui.Push(s)
}

func (s *snapshots) Leave() {
	s.Page.Leave()
	s.comparing.Stop()
}

func (s *snapshots) Load() {
	screen.Fetch(&s.Page, world.HistoryOp, world.HistoryInput{Series: s.series, Limit: maxSnapshots}, func(result *world.HistoryResult) {
		s.entries, s.compared = result.Snapshots, world.DiffInput{}
		s.Answer.Totals, s.list.Note = []string{doc.Counted(int64(result.Total), "snapshot")}, nil
		if result.Truncated {
			s.list.Note = line{show.Muted("the newest " + doc.Count(int64(result.Returned)))}
		}
		if at := slices.IndexFunc(s.entries, func(e world.Entry) bool { return e.ObservedAt.Equal(s.wanted) }); at >= 0 {
			s.list.Cursor, s.wanted = at, time.Time{}
		}
	})
}

// compare asks for the diff that the selection calls for, unless it is on its way.
func (s *snapshots) compare() {
	var pair world.DiffInput
	e, _ := widget.Chosen(&s.list, s.entries)
	switch marked := slices.IndexFunc(s.entries, func(e world.Entry) bool { return e.ID == s.against }); {
	case s.against == world.FreshRead || marked >= 0 && marked < s.list.Cursor:
		pair = world.DiffInput{Before: e.ID, After: s.against}
	case marked > s.list.Cursor:
		pair = world.DiffInput{Before: s.against, After: e.ID}
	default:
		pair = world.DiffInput{Before: e.Previous, After: e.ID}
	}
	if pair == s.compared {
		return
	}
	s.comparing.Stop()
	if s.compared, s.diff = pair, nil; pair.Before != "" {
		screen.RunOnRest(s.UI, &s.comparing, world.DiffOp, pair, func(diff *world.Diff) {
			s.diff, s.Answer.Warnings = diff, diff.Warnings
			s.Answer.Partial = diff.Truncated
			s.Answer.Result, s.Answer.Name, s.Answer.Command = diff, world.DiffOp.Path, world.DiffOp.Command(s.UI.Session, pair)
		})
	}
}

func (s *snapshots) Layout(body widget.Rect) {
	s.compare()
	columns := widget.Columns{
		{Title: "Observed", Width: len(time.DateTime)},
		{Title: "Content", Width: 9},
		{Title: "Id", Width: widget.Widest(s.entries, 30, func(e world.Entry) string { return e.ID })},
		{Width: widget.Rest},
	}
	s.list.Header, s.list.Count = columns.Header(), len(s.entries)
	s.list.Blank = s.Blank("No snapshot yet: n takes one")
	s.list.Row = func(i int) line {
		e := s.entries[i]
		content := show.Muted("the same")
		switch {
		case e.Previous == "":
			content = show.Muted("the first")
		case e.Changed:
			content = (widget.Warning | widget.Bold).Of("Δ changed")
		}
		var notes []line
		if e.ID == s.against {
			notes = append(notes, line{widget.Accent.Of("◆ marked")})
		}
		for _, name := range slices.Sorted(maps.Keys(e.Params)) {
			notes = append(notes, line{show.Muted(name + "=" + e.Params[name])})
		}
		return columns.Row(line{show.Plain(s.UI.Clock.At(e.ObservedAt, time.DateTime))}, line{content}, line{show.Muted(e.ID)}, show.Dotted(notes...))
	}
	s.list.Place(body.CutTop(widget.Clamp(len(s.entries)+3, 5, body.H*2/5)))
	s.fillDiff(body.W - widget.Padding)
	s.changes.Place(body)
}

func (s *snapshots) fillDiff(cells int) {
	p := &s.changes
	p.Count, p.Note, p.Blank = 0, nil, nil
	switch {
	case s.comparing.Running():
		p.Blank = []line{s.UI.Activity(&s.comparing)}
	case s.comparing.Failure != nil:
		p.Blank = append(show.Failure(s.comparing.Failure), nil, show.KeyHint("r", "try again"))
	case s.diff == nil && len(s.entries) > 0:
		p.Blank = []line{{show.Muted("No snapshot comes before this one.")}, nil, show.KeyHint("d", "compare it with a fresh read")}
	case s.diff != nil:
		after := s.UI.Clock.At(s.diff.After.ObservedAt, time.DateTime)
		if s.compared.After == world.FreshRead {
			after = "now"
		}
		p.Note = line{widget.Error.Of("− " + s.UI.Clock.At(s.diff.Before.ObservedAt, time.DateTime)), widget.Success.Of("  + " + after)}
		p.Blank = []line{{widget.Success.Of("✓ Nothing differs")}}
		if !s.diff.Same {
			p.Blank = []line{{widget.Warning.Of("They differ in a part that was cut")}}
		}
		changes := s.diff.Changes
		columns := widget.Columns{
			{Width: 1},
			{Width: widget.Widest(changes, cells/3, func(c world.Change) string { return c.Path })},
			{Width: widget.Rest},
		}
		p.Count = len(changes)
		p.Row = func(i int) line {
			sign, values := diffCells(changes[i])
			return columns.Row(line{sign}, line{show.Plain(changes[i].Path)}, values)
		}
	}
}

func diffCells(change world.Change) (sign widget.Span, values line) {
	before, after := change.Texts()
	switch change.Kind {
	case world.Added:
		return widget.Success.Of("+"), line{show.Styled(widget.Success, after)}
	case world.Removed:
		return widget.Error.Of("−"), line{show.Styled(widget.Error, before)}
	}
	return widget.Warning.Of("~"), line{show.Styled(widget.Error, before), show.Muted(" → "), show.Styled(widget.Success|widget.Bold, after)}
}

func (s *snapshots) Selected() screen.Subject {
	if s.Focused() == &s.changes && s.diff != nil {
		if change, ok := widget.Chosen(&s.changes, s.diff.Changes); ok {
			sign, values := diffCells(change)
			return screen.Subject{Kind: "state change", Text: sign.Text + " " + change.Path + " " + values.String(), Note: s.Crumb}
		}
	}
	e, _ := widget.Chosen(&s.list, s.entries)
	return screen.Subject{Kind: "snapshot", Text: e.ID, Note: s.Crumb + " at " + s.UI.Clock.At(e.ObservedAt, show.FullTime)}
}

func (s *snapshots) Bindings() []screen.Binding {
	ui := s.UI
	e, ok := widget.Chosen(&s.list, s.entries)
	selected := func() string { return screen.Unless(ok, "Nothing is selected.") }
	toggle := func(against string) func() {
		return func() {
			if s.against == against {
				against = ""
			}
			s.against = against
		}
	}
	return []screen.Binding{
		{Keys: "enter", Help: "Show the snapshot", Label: "show", Lacks: selected,
			Run: func() { ui.Push(report.Of(ui, "Snapshot", world.ShowOp, world.ShowInput{ID: e.ID})) }},
		{Keys: "d", Help: "Compare with a fresh read, or with the snapshot before", Label: "vs now", Run: toggle(world.FreshRead), Lacks: selected},
		{Keys: "space", Help: "Mark the snapshot to compare the others with", Label: "mark", Run: toggle(e.ID), Lacks: selected},
		{Keys: "n", Help: "Take a snapshot", Label: "snapshot", Run: func() { s.withEndpoint(func(e endpoint) { takeSnapshot(ui, e, s.Load) }) }},
		{Keys: "o", Help: "Read the endpoint now", Label: "read", Run: func() { s.withEndpoint(func(e endpoint) { readEndpoint(ui, e) }) }},
	}
}

func (s *snapshots) withEndpoint(then func(endpoint)) {
	screen.Run(s.UI, &s.Request, world.SourcesOp, world.SourcesInput{Source: s.series.Source}, func(result *world.SourcesResult) {
		for _, e := range endpointsOf(result) {
			if e.ID == s.series.Endpoint {
				then(e)
			}
		}
	})
}
