package screen

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui/show"
)

// Scope selects the events of every screen that shares it. A screen that is
// about other events, such as a suggestion's, works on a branch.
type Scope struct {
	ScopeState
	Earlier []ScopeState
	// versions is the last version given out.
	versions int
}

// ScopeState is a scope at one moment, which an undo brings back.
type ScopeState struct {
	query.Scope
	query.BaselineChoice
	// Version tells a screen that what it shows is no longer the scope's.
	Version int
	// Traits are those of the source.
	logs.Traits
	// OwnIndex is the one that the source's configuration names.
	OwnIndex string
	// Saved is set when there is only a package, and no source to ask.
	Saved bool

	// Window is what the times came to when they were first read, and the index
	// and the level are those that the source chose.
	Window                   logs.Range
	ChosenIndex, ChosenLevel string
	Onset                    time.Time
	// Stale is set while window is only there to be shown, until it is read again.
	Stale bool
}

// NewScope returns a scope with nothing to undo.
func (ui *Context) NewScope(of query.Scope) *Scope {
	s := &Scope{ScopeState: ScopeState{Scope: of, Version: 1}, versions: 1}
	if s.Traits = ui.Session.Traits(of.Source); s.NeedsRange && of.From+of.To == "" {
		s.From = query.FormatDuration(session.InvestigateWindow) // stated, as lists default to a longer one
	}
	if configured := ui.Session.Config().Sources[of.Source]; configured != nil {
		s.OwnIndex = configured.Index
	}
	return s
}

// EmptyScope is the scope of a screen that has no source.
func EmptyScope() *Scope { return &Scope{ScopeState: ScopeState{Version: 1}, versions: 1} }

// LacksIndex reports whether an index has to be picked before the source is asked.
func (s *Scope) LacksIndex() bool { return s.NeedsIndex && s.Index+s.OwnIndex == "" }

// Branch returns a scope of its own, at first like this one but for a change.
func (s *Scope) Branch(change func(*query.Scope)) *Scope {
	b := &Scope{ScopeState: s.ScopeState, versions: s.Version}
	b.Scope = s.Pinned()
	b.apply(change)
	b.ChosenLevel = ""
	return b
}

// Copy is a branch with no change.
func (s *Scope) Copy() *Scope { return s.Branch(func(*query.Scope) {}) }

// Place is a branch with no filter and no times, for what is not about the scope's events.
func (s *Scope) Place() *Scope {
	return s.Branch(func(in *query.Scope) { *in = query.Scope{Source: in.Source, Index: in.Index} })
}

// Change edits the scope so that it can be undone.
func (s *Scope) Change(edit func(*query.Scope)) {
	before := s.ScopeState
	if s.apply(edit); !reflect.DeepEqual(before.Scope, s.Scope) {
		s.Earlier = append(s.Earlier, before)
		s.bump()
	}
}

// SetBaseline changes the baseline so that it can be undone. A period that is
// counted back from the window needs the window to have a start.
func (s *Scope) SetBaseline(name string) {
	s.Earlier = append(s.Earlier, s.ScopeState)
	s.BaselineChoice = query.BaselineChoice{Baseline: name}
	if name != "" && s.From == "" {
		s.From = query.FormatTime(s.Window.From)
	}
	s.bump()
}

// AnyLevel is a branch with every level, unless the user chose one.
func (s *Scope) AnyLevel() *Scope { return s.Branch(func(in *query.Scope) { in.Level = s.Level }) }

func (s *Scope) apply(edit func(*query.Scope)) {
	before, filters := s.Scope, s.Filters()
	s.Where = slices.Clone(s.Where)
	edit(&s.Scope)
	// The open ends of a file's window lie at its matches, so they move when a filter goes.
	widened := slices.ContainsFunc(filters, func(filter string) bool { return !slices.Contains(s.Filters(), filter) })
	if s.From != before.From || s.To != before.To || widened && !s.NeedsRange && (s.From == "" || s.To == "") {
		s.Window = logs.Range{}
	}
}

func (s *Scope) bump() {
	s.versions++
	s.Version = s.versions
}

// Undo takes back the last change. Earlier must not be empty.
func (s *Scope) Undo() {
	last := len(s.Earlier) - 1
	s.ScopeState, s.Earlier = s.Earlier[last], s.Earlier[:last]
}

// renew has the times read again, and every screen reloaded.
func (s *Scope) renew() {
	s.Stale = true
	s.bump()
}

// resolve keeps what the times came to, so that later screens count the same events.
func (s *Scope) resolve(index string, window logs.Range) {
	s.ChosenIndex = index
	if s.Stale || window.Bounded() || !s.Window.Bounded() {
		s.Window, s.Stale = window, false
	}
}

// Pinned is the scope with absolute times. An open end of a file stays open, as
// any bound would leave out the events that have no time.
func (s *Scope) Pinned() query.Scope {
	pinned := s.Scope
	pinned.Level = cmp.Or(s.Level, s.ChosenLevel)
	if s.Stale {
		return pinned
	}
	if (s.NeedsRange || s.From != "") && !s.Window.From.IsZero() {
		pinned.From = query.FormatTime(s.Window.From)
	}
	if (s.NeedsRange || s.To != "") && !s.Window.To.IsZero() {
		pinned.To = query.FormatTime(s.Window.To)
	}
	return pinned
}

// Least is the mildest level in the scope, and "" if it has all.
func (s *Scope) Least() logs.Level { return logs.ParseLevel(cmp.Or(s.Level, s.ChosenLevel)) }

// Filters lists what narrows the scope, beyond its level and times.
func (s *Scope) Filters() []string { return Filters(s.Scope) }

// Filters lists what narrows a scope, beyond its level and times.
func Filters(s query.Scope) []string {
	var filters []string
	if s.Service != "" {
		filters = append(filters, "service="+s.Service)
	}
	filters = append(filters, s.Where...)
	if s.DQL != "" {
		filters = append(filters, s.DQL)
	}
	if s.Query != "" {
		filters = append(filters, s.Query)
	}
	if s.Pattern != "" {
		filters = append(filters, "pattern: "+show.Brief(s.Pattern, 28))
	}
	return filters
}

// EndingNow keeps the length of a cluster's window and the start of a file's.
func (s *Scope) EndingNow(in *query.Scope) {
	if s.NeedsRange && s.Window.Bounded() {
		in.From = query.FormatDuration(max(s.Window.Length().Round(time.Second), time.Minute))
	}
	in.To = ""
}
