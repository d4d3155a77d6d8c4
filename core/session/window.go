package session

import (
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/query"
)

// InvestigateWindow is how far back an investigation looks in a source that needs a range.
const InvestigateWindow = 15 * time.Minute

// Window is what a scope's times come to at present, without asking its source.
// An end that is open or cannot be read is zero.
func (s *Session) Window(scope query.Scope) logs.Range {
	src, provider, err := s.Provider(scope.Source)
	if err != nil {
		return logs.Range{}
	}
	window, err := s.Clock(src).Window(scope, provider.Traits(), InvestigateWindow)
	if err != nil {
		return logs.Range{}
	}
	return window
}

// Clock fixes the present for one call on a source.
func (s *Session) Clock(src *Source) query.Clock {
	return query.Clock{Now: s.Now().UTC().Truncate(time.Millisecond), Zone: src.Config.Location}
}
