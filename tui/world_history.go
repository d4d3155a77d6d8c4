package tui

import (
	"maps"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/world"
	"github.com/searchops-dev/searchops/tui/widget"
)

// snapshots lists an endpoint's history above a diff of the selected snapshot:
// against the one before it, a marked one, or a fresh read.
type snapshots struct {
	page
	series  core.WorldSeries
	entries []world.Entry
	// wanted is the time of the snapshot to select at first.
	wanted time.Time
	// against is the id of the marked snapshot, core.FreshRead, or "" for the one before.
	against string

	comparing request
	compared  core.WorldDiffInput
	diff      *world.Diff

	list, changes widget.Pane
}

func (a *app) newSnapshots(source, endpoint string) *snapshots {
	s := &snapshots{series: core.WorldSeries{Source: source, Endpoint: endpoint}}
	s.list.Title, s.changes.Title = "Snapshots", "Diff"
	s.page = a.newPage("History", a.owner().scope.place(), &s.list, &s.changes)
	s.crumb = source + "/" + endpoint
	return s
}

func (s *snapshots) leave() {
	s.page.leave()
	s.comparing.stop()
}

func (s *snapshots) load() {
	fetch(&s.page, core.WorldHistory, core.WorldHistoryInput{Series: s.series, Limit: maxSnapshots}, func(result *core.WorldHistoryResult) {
		s.entries, s.compared = result.Snapshots, core.WorldDiffInput{}
		s.answer.totals, s.list.Note = []string{doc.Counted(int64(result.Total), "snapshot")}, nil
		if result.Truncated {
			s.list.Note = line{muted("the newest " + doc.Count(int64(result.Returned)))}
		}
		if at := slices.IndexFunc(s.entries, func(e world.Entry) bool { return e.ObservedAt.Equal(s.wanted) }); at >= 0 {
			s.list.Cursor, s.wanted = at, time.Time{}
		}
	})
}

// compare asks for the diff that the selection calls for, unless it is on its way.
func (s *snapshots) compare() {
	var pair core.WorldDiffInput
	e, _ := chosen(&s.list, s.entries)
	switch marked := slices.IndexFunc(s.entries, func(e world.Entry) bool { return e.ID == s.against }); {
	case s.against == core.FreshRead || marked >= 0 && marked < s.list.Cursor:
		pair = core.WorldDiffInput{Before: e.ID, After: s.against}
	case marked > s.list.Cursor:
		pair = core.WorldDiffInput{Before: s.against, After: e.ID}
	default:
		pair = core.WorldDiffInput{Before: e.Previous, After: e.ID}
	}
	if pair == s.compared {
		return
	}
	s.comparing.stop()
	if s.compared, s.diff = pair, nil; pair.Before != "" {
		runOnRest(s.app, &s.comparing, core.WorldDiff, pair, func(diff *world.Diff) {
			s.diff, s.answer.warnings = diff, diff.Warnings
			s.answer.partial = diff.Truncated
			s.answer.result, s.answer.name, s.answer.command = diff, core.WorldDiff.Path, core.WorldDiff.Command(s.app.session, pair)
		})
	}
}

func (s *snapshots) layout(body widget.Rect) {
	s.compare()
	columns := widget.Columns{
		{Title: "Observed", Width: len(time.DateTime)},
		{Title: "Content", Width: 9},
		{Title: "Id", Width: widget.Widest(s.entries, 30, func(e world.Entry) string { return e.ID })},
		{Width: widget.Rest},
	}
	s.list.Header, s.list.Count = columns.Header(), len(s.entries)
	s.list.Blank = s.blank("No snapshot yet: n takes one")
	s.list.Row = func(i int) line {
		e := s.entries[i]
		content := muted("the same")
		switch {
		case e.Previous == "":
			content = muted("the first")
		case e.Changed:
			content = (widget.Warning | widget.Bold).Of("Δ changed")
		}
		var notes []line
		if e.ID == s.against {
			notes = append(notes, line{widget.Accent.Of("◆ marked")})
		}
		for _, name := range slices.Sorted(maps.Keys(e.Params)) {
			notes = append(notes, line{muted(name + "=" + e.Params[name])})
		}
		return columns.Row(line{plain(clock(e.ObservedAt, time.DateTime))}, line{content}, line{muted(e.ID)}, dotted(notes...))
	}
	s.list.Place(body.CutTop(widget.Clamp(len(s.entries)+3, 5, body.H*2/5)))
	s.fillDiff(body.W - widget.Padding)
	s.changes.Place(body)
}

func (s *snapshots) fillDiff(cells int) {
	p := &s.changes
	p.Count, p.Note, p.Blank = 0, nil, nil
	switch {
	case s.comparing.running():
		p.Blank = []line{s.app.activity(&s.comparing)}
	case s.comparing.failure != nil:
		p.Blank = append(failureLines(s.comparing.failure), nil, keyHint("r", "try again"))
	case s.diff == nil && len(s.entries) > 0:
		p.Blank = []line{{muted("No snapshot comes before this one.")}, nil, keyHint("d", "compare it with a fresh read")}
	case s.diff != nil:
		after := clock(s.diff.After.ObservedAt, time.DateTime)
		if s.compared.After == core.FreshRead {
			after = "now"
		}
		p.Note = line{widget.Error.Of("− " + clock(s.diff.Before.ObservedAt, time.DateTime)), widget.Success.Of("  + " + after)}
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
			return columns.Row(line{sign}, line{plain(changes[i].Path)}, values)
		}
	}
}

func diffCells(change world.Change) (sign widget.Span, values line) {
	before, after := change.Texts()
	switch change.Kind {
	case world.Added:
		return widget.Success.Of("+"), line{styled(widget.Success, after)}
	case world.Removed:
		return widget.Error.Of("−"), line{styled(widget.Error, before)}
	}
	return widget.Warning.Of("~"), line{styled(widget.Error, before), muted(" → "), styled(widget.Success|widget.Bold, after)}
}

func (s *snapshots) selected() subject {
	if s.focused() == &s.changes && s.diff != nil {
		if change, ok := chosen(&s.changes, s.diff.Changes); ok {
			sign, values := diffCells(change)
			return subject{kind: "state change", text: sign.Text + " " + change.Path + " " + values.String(), note: s.crumb}
		}
	}
	e, _ := chosen(&s.list, s.entries)
	return subject{kind: "snapshot", text: e.ID, note: s.crumb + " at " + clock(e.ObservedAt, fullTime)}
}

func (s *snapshots) bindings() []binding {
	a := s.app
	e, ok := chosen(&s.list, s.entries)
	selected := func() string { return unless(ok, "Nothing is selected.") }
	toggle := func(against string) func() {
		return func() {
			if s.against == against {
				against = ""
			}
			s.against = against
		}
	}
	return []binding{
		{keys: "enter", help: "Show the snapshot", label: "show", lacks: selected,
			run: func() { a.push(reportOn(a, "Snapshot", core.WorldShow, core.WorldShowInput{ID: e.ID})) }},
		{keys: "d", help: "Compare with a fresh read, or with the snapshot before", label: "vs now", run: toggle(core.FreshRead), lacks: selected},
		{keys: "space", help: "Mark the snapshot to compare the others with", label: "mark", run: toggle(e.ID), lacks: selected},
		{keys: "n", help: "Take a snapshot", label: "snapshot", run: func() { s.withEndpoint(func(e endpoint) { a.takeSnapshot(e, s.load) }) }},
		{keys: "o", help: "Read the endpoint now", label: "read", run: func() { s.withEndpoint(a.readEndpoint) }},
	}
}

func (s *snapshots) withEndpoint(then func(endpoint)) {
	run(s.app, &s.request, core.WorldSources, core.WorldSourcesInput{Source: s.series.Source}, func(result *core.WorldSourcesResult) {
		for _, e := range endpointsOf(result) {
			if e.ID == s.series.Endpoint {
				then(e)
			}
		}
	})
}
