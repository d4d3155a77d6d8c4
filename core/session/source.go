package session

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Source is a place that holds logs. It connects on first use.
type Source struct {
	Name   string
	Config *config.Source
	// Words name the source on a command line.
	Words []string
	// AdHoc is set for files and URLs, whose name means nothing to another process.
	AdHoc bool

	open func() (logs.Provider, error)
	// unconfigured is set for files and URLs, also those of a view.
	unconfigured bool
	// access is how a URL that is not configured was asked to be reached.
	access config.Access
	// members is set for several sources that are read as one.
	members []*Source
	// demo is set for a built-in incident.
	demo *demoWorld

	mu       sync.Mutex
	provider logs.Provider
}

func (s *Session) newSource(configured *config.Source, words ...string) *Source {
	settled := *configured
	settled.Location = cmp.Or(s.Zone, configured.Location, time.Local)
	settled.DateOrder = cmp.Or(s.DateOrder, configured.DateOrder)
	settled.InputFormat, settled.FormatsDir = cmp.Or(s.InputFormat, configured.InputFormat), s.Config().FormatsDir()
	return &Source{Name: settled.Name, Config: &settled, Words: words, open: func() (logs.Provider, error) {
		return s.connect(&settled, s.Stdin)
	}}
}

// Provider connects on first use. It tries again after a failure, as a missing file may appear.
func (src *Source) Provider() (logs.Provider, error) {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.provider == nil {
		provider, err := src.open()
		if err != nil {
			return nil, err
		}
		src.provider = provider
	}
	return src.provider, nil
}

func (src *Source) close() {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.provider != nil {
		_ = src.provider.Close() // nothing was written that could be lost
	}
	if src.demo != nil {
		src.demo.close()
	}
}

// Index is the named index or else the source's own. For files it selects by
// name. On a cluster no index never means all of them, which would load a whole cluster by accident.
func (src *Source) Index(named string) (string, error) {
	named = strings.TrimSpace(named)
	for _, member := range src.members {
		// A member that cannot be opened makes the result partial, and does not fail the call.
		if _, err := member.Index(named); fault.Is(err, fault.InvalidParameter) {
			return "", err
		}
	}
	provider, err := src.Provider()
	if err != nil || !provider.Traits().NeedsIndex {
		return named, err
	}
	index := cmp.Or(named, src.Config.Index)
	if index == "" {
		return "", fault.Invalid("no index was named, and the source %q has none of its own", src.Name).
			WithHint("Give an index, such as --index 'logs-*'; the indices command lists them.")
	}
	return index, nil
}
