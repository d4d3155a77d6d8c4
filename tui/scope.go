package tui

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/widget"
)

// scope selects the events of every screen that shares it. A screen that is
// about other events, such as a suggestion's, works on a branch.
type scope struct {
	scopeState
	earlier []scopeState
	// versions is the last version given out.
	versions int
}

type scopeState struct {
	core.Scope
	// version tells a screen that what it shows is no longer the scope's.
	version int
	// cluster is set for a source that reads a missing end of the window as a relative one.
	cluster bool
	// ownIndex is the one that the source's configuration names.
	ownIndex string
	// saved is set when there is only a package, and no source to ask.
	saved bool

	// window is what the times came to when they were first read, and the index
	// and the level are those that the source chose.
	window       logs.Range
	index, level string
	onset        time.Time
	// stale is set while window is only there to be shown, until it is read again.
	stale bool
}

// defaultClusterWindow is that of investigate. It is stated because lists have a longer one.
const defaultClusterWindow = "15m"

func (a *app) newScope(of core.Scope) *scope {
	s := &scope{scopeState: scopeState{Scope: of, version: 1}, versions: 1}
	if s.cluster = a.session.IsCluster(of.Source); s.cluster && of.From+of.To == "" {
		s.From = defaultClusterWindow
	}
	if configured := a.session.Config().Sources[of.Source]; configured != nil {
		s.ownIndex = configured.Index
	}
	return s
}

func (s *scope) lacksIndex() bool { return s.cluster && s.Index+s.ownIndex == "" }

// branch returns a scope of its own, at first like this one but for a change.
func (s *scope) branch(change func(*core.Scope)) *scope {
	b := &scope{scopeState: s.scopeState, versions: s.version}
	b.Scope = s.pinned()
	b.apply(change)
	b.level = ""
	return b
}

// copy is a branch with no change.
func (s *scope) copy() *scope { return s.branch(func(*core.Scope) {}) }

// place is a branch with no filter and no times, for what is not about the scope's events.
func (s *scope) place() *scope {
	return s.branch(func(in *core.Scope) { *in = core.Scope{Source: in.Source, Index: in.Index} })
}

// change edits the scope so that it can be undone.
func (s *scope) change(edit func(*core.Scope)) {
	before := s.scopeState
	if s.apply(edit); !reflect.DeepEqual(before.Scope, s.Scope) {
		s.earlier = append(s.earlier, before)
		s.bump()
	}
}

func (s *scope) apply(edit func(*core.Scope)) {
	before, filters := s.Scope, s.filters()
	s.Where = slices.Clone(s.Where)
	edit(&s.Scope)
	// The open ends of a file's window lie at its matches, so they move when a filter goes.
	widened := slices.ContainsFunc(filters, func(filter string) bool { return !slices.Contains(s.filters(), filter) })
	if s.From != before.From || s.To != before.To || widened && !s.cluster && (s.From == "" || s.To == "") {
		s.window = logs.Range{}
	}
}

func (s *scope) bump() {
	s.versions++
	s.version = s.versions
}

func (s *scope) undo() {
	last := len(s.earlier) - 1
	s.scopeState, s.earlier = s.earlier[last], s.earlier[:last]
}

// renew has the times read again, and every screen reloaded.
func (s *scope) renew() {
	s.stale = true
	s.bump()
}

// resolve keeps what the times came to, so that later screens count the same events.
func (s *scope) resolve(index string, window logs.Range) {
	s.index = index
	if s.stale || window.Bounded() || !s.window.Bounded() {
		s.window, s.stale = window, false
	}
}

// pinned is the scope with absolute times. An open end of a file stays open, as
// any bound would leave out the events that have no time.
func (s *scope) pinned() core.Scope {
	pinned := s.Scope
	pinned.Level = cmp.Or(s.Level, s.level)
	if s.stale {
		return pinned
	}
	if (s.cluster || s.From != "") && !s.window.From.IsZero() {
		pinned.From = core.FormatTime(s.window.From)
	}
	if (s.cluster || s.To != "") && !s.window.To.IsZero() {
		pinned.To = core.FormatTime(s.window.To)
	}
	return pinned
}

// least is the mildest level in the scope, and "" if it has all.
func (s *scope) least() logs.Level { return logs.ParseLevel(cmp.Or(s.Level, s.level)) }

// filters lists what narrows the scope, beyond its level and times.
func (s *scope) filters() []string {
	var filters []string
	if s.Service != "" {
		filters = append(filters, "service="+s.Service)
	}
	filters = append(filters, s.Where...)
	if s.Query != "" {
		filters = append(filters, s.Query)
	}
	if s.Pattern != "" {
		filters = append(filters, "pattern: "+brief(s.Pattern, 28))
	}
	return filters
}

// describeScope writes the scope for the header, with names cut to a width.
func (p *page) describeScope(cells int) line {
	s := p.scope
	place := widget.Join(widget.Muted.Of(" › "), line{strong(brief(s.Source, cells))}, line{plain(brief(cmp.Or(s.Index, s.index, s.ownIndex), cells))})
	if s.saved || p.answer.handed {
		place = append(place, muted(" (saved)"))
	}
	if !p.scoped {
		return place
	}
	level := muted("all levels")
	if least := s.least(); least != "" {
		level = levelStyle(least).Of(string(least) + "+")
	}
	if p.shown == 0 && s.Level+s.level == "" {
		level = muted("") // the answer will say which level was taken
	}
	window, times := s.window, ""
	if !window.Bounded() {
		window = p.app.session.Window(s.Scope)
	}
	switch {
	case p.answer.endless:
	case window.Bounded():
		times = rangeText(window)
	case !window.From.IsZero():
		times = "from " + clock(window.From, dayAndTime)
	case !window.To.IsZero():
		times = "until " + clock(window.To, dayAndTime)
	case s.From != "" || s.To != "":
		times = s.From + ".." + s.To // as typed, for the failure is about it
	}
	return widget.Join(widget.Gap(2), place, line{level}, line{plain(times)})
}

// owner is the nearest screen that follows a scope. Changes go to its scope, and
// lead back to it.
func (a *app) owner() *page { return a.stack[a.ownerDepth()-1].base() }

func (a *app) ownerDepth() int {
	depth := len(a.stack)
	for depth > 1 && !a.stack[depth-1].base().scoped {
		depth--
	}
	return depth
}

func (a *app) changeScope(edit func(*core.Scope)) {
	a.popTo(a.ownerDepth())
	p := a.page()
	p.scope.change(edit)
	p.live = p.live && p.scope.To == ""
}

func (a *app) lacksSource() string {
	switch p := a.owner(); {
	case p.scope.saved:
		return "This needs the package's source, which cannot be reached from here."
	case !p.scoped:
		return "Open a source first."
	}
	return ""
}

func (a *app) lacksCluster() string {
	return cmp.Or(a.lacksSource(), unless(a.owner().scope.cluster, "This needs a cluster, and the source is files."))
}

func (a *app) scopeBindings() []binding {
	return []binding{
		{keys: "/", help: "Filter by words and fields", label: labelIf(a.page().scoped, "filter"), leads: true, run: a.promptFilter, lacks: a.lacksSource},
		{keys: "T", help: "Time: presets, or a range of your own", label: labelIf(a.page().scoped, "time"), run: a.pickTime, lacks: a.lacksSource},
		{keys: "x", help: "Clear the filters", run: a.clearFilters,
			lacks: func() string {
				return cmp.Or(a.lacksSource(), unless(len(a.owner().scope.filters()) > 0, "No filter is set."))
			}},
		{keys: "u", help: "Undo the last change of scope", run: func() { a.popTo(a.ownerDepth()); a.page().scope.undo() },
			lacks: func() string { return unless(len(a.owner().scope.earlier) > 0, "The scope was not changed.") }},
		{keys: "s", help: "Pick the service", run: a.pickService, lacks: a.lacksSource},
		{keys: "L", help: "Pick the level", run: a.pickLevel, lacks: a.lacksSource},
		{keys: "I", help: "Pick the index", run: a.pickIndex, lacks: a.lacksCluster},
		{keys: "S", help: "Pick the source, or add one", run: a.pickSource},
	}
}

func (a *app) clearFilters() {
	a.changeScope(func(s *core.Scope) { s.Service, s.Query, s.Where, s.Pattern = "", "", nil, "" })
}
