package session

import (
	"slices"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/multi"
	"github.com/searchops-dev/searchops/core/query"
)

// providerSeveral is the provider of a source that is made of others.
const providerSeveral = "several"

// Members are the sources that are read as this one; for most, just itself.
func (src *Source) Members() []*Source {
	if src.members == nil {
		return []*Source{src}
	}
	return src.members
}

// Check opens the files and URLs among the members, so that nothing is stored for a path that was mistyped.
func (src *Source) Check() error {
	for _, member := range src.Members() {
		if !member.unconfigured {
			continue
		}
		if _, err := member.Provider(); err != nil {
			return err
		}
	}
	return nil
}

// several reads the sources of these names as one.
func (s *Session) several(names []string) (*Source, error) {
	sources := make([]*Source, len(names))
	for i, name := range names {
		var err error
		if sources[i], err = s.Source(name); err != nil {
			return nil, err
		}
	}
	return combine(sources), nil
}

// combine reads sources as one. Times without a zone in a call are read in that of the first.
func combine(sources []*Source) *Source {
	if len(sources) == 1 {
		return sources[0]
	}
	combined := &Source{Config: &config.Source{Provider: providerSeveral, Location: sources[0].Config.Location}}
	var names []string
	for _, src := range sources {
		names, combined.Words = append(names, src.Name), append(combined.Words, src.Words...)
		combined.AdHoc = combined.AdHoc || src.AdHoc
		combined.members = append(combined.members, src.Members()...)
		for _, endpoint := range src.Config.Endpoints {
			if !slices.Contains(combined.Config.Endpoints, endpoint) {
				combined.Config.Endpoints = append(combined.Config.Endpoints, endpoint)
			}
		}
	}
	combined.Name = query.JoinNames(names...)
	combined.Config.Name = combined.Name
	combined.open = func() (logs.Provider, error) {
		members := make([]multi.Member, len(combined.members))
		for i, member := range combined.members {
			members[i].Name = member.Name
			if members[i].Provider, members[i].Err = member.Provider(); members[i].Err == nil && members[i].Provider.Traits().NeedsIndex {
				members[i].Index = member.Config.Index
			}
		}
		return multi.New(members), nil
	}
	return combined
}
