package session

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/core/query"
)

// Mutes is the user's store of muted patterns.
func (s *Session) Mutes() prefs.Mutes { return prefs.MutesIn(s.Config().DataDir) }

// Views is the user's store of saved views.
func (s *Session) Views() prefs.Views { return prefs.ViewsIn(s.Config().DataDir) }

// MuteKeys are the names under which a source's mutes are stored. They mean
// the same in any folder and at any later time.
func (src *Source) MuteKeys() []string {
	var keys []string
	for _, member := range src.Members() {
		switch {
		case !member.unconfigured:
			keys = append(keys, member.Name)
		case member.Config.URL != "":
			keys = append(keys, member.Config.URL)
		default:
			keys = append(keys, pathWords(member.Config.Paths)...)
		}
	}
	return keys
}

// MuteAliases are MuteKeys and each file by itself, so that a mute holds however the files are named.
func (src *Source) MuteAliases() []string {
	keys := src.MuteKeys()
	for _, member := range src.Members() {
		if member.unconfigured {
			keys = append(keys, absolutePaths(member.Config.Paths)...)
		}
	}
	return keys
}

// viewPrefix starts the name of the source that holds a view's own files or URL.
const viewPrefix = "view:"

// NewView describes a scope so that it can be opened again from any folder.
// Standard input cannot be, so a view of it names no logs.
func (s *Session) NewView(name string, scope query.Scope) (prefs.View, error) {
	view := prefs.View{Name: name, Scope: scope}
	src, err := s.Source(scope.Source)
	if err != nil && scope.Source == "" {
		return view, nil // it will apply to whichever logs are named with it
	} else if err != nil {
		return view, err
	}
	if err := src.Check(); err != nil {
		return view, err
	}
	var configured []string
	for _, member := range src.Members() {
		switch {
		case !member.unconfigured:
			configured = append(configured, member.Name)
		case member.Config.URL != "":
			view.URL, view.Profile = member.Config.URL, member.Config.Profile
			view.Auth, view.CAFile, view.TLSServerName = member.access.Auth, member.access.CAFile, member.access.TLSServerName
		case !slices.Contains(member.Config.Paths, StreamPath):
			view.Paths, view.Profile = append(view.Paths, pathWords(member.Config.Paths)...), member.Config.Profile
		}
	}
	if len(view.Paths) > 0 || view.URL != "" {
		view.DateOrder, view.InputFormat = string(s.DateOrder), s.InputFormat
		if s.Zone != nil {
			view.Timezone = s.Zone.String()
		}
	}
	view.Scope.Source = query.JoinNames(configured...)
	return view, nil
}

// Scoped is an input that embeds a query.Scope, or the scope itself.
type Scoped interface{ Scoped() *query.Scope }

// OpenView works the view that an input names, if any, into its scope and its baseline.
func (s *Session) OpenView(input Scoped) error {
	scope := input.Scoped()
	if scope.View == "" {
		return nil
	}
	view, err := s.Views().Get(scope.View)
	if err != nil {
		return err
	}
	if comparing, ok := input.(interface{ DefaultBaseline(query.BaselineChoice) }); ok {
		comparing.DefaultBaseline(view.BaselineChoice)
	}
	if len(view.Paths) > 0 || view.URL != "" {
		view.Scope.Source = query.JoinNames(append(query.SplitNames(view.Scope.Source), viewPrefix+view.Name)...)
	}
	*scope = scope.Over(view.Scope)
	return nil
}

// viewSource reads the files or the URL of a view, as it is stored at present.
func (s *Session) viewSource(name string) (*Source, error) {
	view, err := s.Views().Get(strings.TrimPrefix(name, viewPrefix))
	if err != nil {
		return nil, err
	}
	access := config.Access{Auth: view.Auth, CAFile: view.CAFile, TLSServerName: view.TLSServerName}
	sources, err := s.unconfigured(Choice{Paths: view.Paths, URL: view.URL, Access: access, Profile: view.Profile})
	if err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, fault.New(fault.SourceNotFound, "the view %q has no files or URL of its own", view.Name).WithHint("Give it as view (--view).")
	}
	for _, src := range sources {
		if err := s.readAsSaved(src, view); err != nil {
			return nil, err
		}
	}
	combined := combine(sources)
	combined.Name, combined.AdHoc = name, false
	return combined, nil
}

// readAsSaved gives a source that has not connected yet the settings of a view, unless the session has its own.
func (s *Session) readAsSaved(src *Source, view prefs.View) error {
	if view.Timezone != "" && s.Zone == nil {
		var known bool
		if src.Config.Location, known = config.ParseZone(view.Timezone); !known {
			return fault.Invalid("the view %q has the unknown zone %q", view.Name, fault.Echo(view.Timezone)).WithHint(config.ZoneHint)
		}
		src.Words = append(src.Words, "--timezone", view.Timezone)
	}
	if view.DateOrder != "" && s.DateOrder == "" {
		src.Config.DateOrder, src.Words = parse.DateOrder(view.DateOrder), append(src.Words, "--date-order", view.DateOrder)
	}
	if view.InputFormat != "" && s.InputFormat == "" {
		src.Config.InputFormat, src.Words = view.InputFormat, append(src.Words, "--input-format", view.InputFormat)
	}
	return nil
}
