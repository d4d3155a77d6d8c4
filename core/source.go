package core

import (
	"cmp"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/logs"
)

// source is a place that holds logs. It connects on first use.
type source struct {
	name   string
	config *config.Source
	// words name the source on a command line.
	words []string
	// adHoc is set for files and URLs, whose name means nothing to another process.
	adHoc bool
	open  func() (logs.Provider, error)
	// stage is set for a demo.
	stage *stage

	mu       sync.Mutex
	provider logs.Provider
}

func (s *Session) newSource(configured *config.Source, words ...string) *source {
	settled := *configured
	settled.Location = cmp.Or(s.Zone, configured.Location, time.Local)
	settled.DateOrder = cmp.Or(s.DateOrder, configured.DateOrder)
	return &source{name: settled.Name, config: &settled, words: words, open: func() (logs.Provider, error) {
		return s.connect(&settled, s.Stdin)
	}}
}

func (src *source) isCluster() bool { return src.config.Provider != config.ProviderFiles }

// connect tries again after a failure, as a missing file may appear.
func (src *source) connect() (logs.Provider, error) {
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

func (src *source) close() {
	src.mu.Lock()
	defer src.mu.Unlock()
	if src.provider != nil {
		_ = src.provider.Close() // nothing was written that could be lost
	}
	if src.stage != nil {
		src.stage.close()
	}
}

// index is the named index or else the source's own. Files have none. No index
// never means all of them, which would load a whole cluster by accident.
func (src *source) index(named string) (string, error) {
	if !src.isCluster() {
		return "", nil
	}
	index := cmp.Or(strings.TrimSpace(named), src.config.Index)
	if index == "" {
		return "", invalid("no index was named, and the source %q has none of its own", src.name).
			WithHint("Give an index, such as --index 'logs-*'; the indices command lists them.")
	}
	return index, nil
}
