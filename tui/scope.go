package tui

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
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

func (a *app) newScope(of core.Scope) *scope {
	s := &scope{scopeState: scopeState{Scope: of, version: 1}, versions: 1}
	if s.cluster = a.session.Traits(of.Source).NeedsRange; s.cluster && of.From+of.To == "" {
		s.From = core.FormatSpan(core.InvestigateWindow) // stated, as lists default to a longer one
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
