// Package session holds what operations run on: the configuration, the sources
// that are in use and the user's stores.
package session

import (
	"cmp"
	"context"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/query"
)

// Connect builds the provider of a source, whose Location is always set.
type Connect func(*config.Source, Stream) (logs.Provider, error)

// Stream is what the path StreamPath stands for in a source of files.
type Stream struct {
	Name   string
	Reader io.Reader
	// Impatient answers from what has arrived instead of waiting for the end.
	Impatient bool
}

// StreamPath names standard input among files.
const StreamPath = "-"

// Session is what operations run in: the configuration and the sources in use.
// Set its fields before the first call; after that it is safe for concurrent use.
type Session struct {
	// Now is the clock that relative times count from.
	Now func() time.Time
	// Zone, if set, overrides that of each source for times which state none.
	Zone *time.Location
	// DateOrder, if set, overrides that of each source.
	DateOrder parse.DateOrder
	// InputFormat, if set, overrides that of each source.
	InputFormat string
	// Stdin is read by a source that names StreamPath.
	Stdin Stream
	// Flags go into every command line that the session writes.
	Flags []string
	// Budget, if set, is the most bytes of JSON that a result may have.
	Budget int

	connect Connect

	mu       sync.Mutex
	config   *config.Config
	sources  map[string]*Source
	selected string
	retired  []*Source
}

// New returns a session that has not yet touched any source.
func New(configuration *config.Config, connect Connect) *Session {
	return &Session{Now: time.Now, connect: connect, config: configuration, sources: map[string]*Source{}, selected: configuration.DefaultSource}
}

// Config is the configuration as it stands. It must not be changed.
func (s *Session) Config() *config.Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

// DefaultSource is the source of a call that names none; empty if there is none.
func (s *Session) DefaultSource() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.selected
}

// SourceNames lists the configured sources and those in use, in order.
func (s *Session) SourceNames() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	names := s.config.SourceNames()
	for name, src := range s.sources {
		if name == s.selected || src.members == nil && !strings.HasPrefix(name, viewPrefix) {
			names = append(names, name)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

// Traits says what a source, or the default one for "", needs from its callers.
// One that cannot be opened has none, and the call that uses it reports why.
func (s *Session) Traits(name string) logs.Traits {
	_, provider, err := s.Provider(name)
	if err != nil {
		return logs.Traits{}
	}
	return provider.Traits()
}

// Use makes a source the default one.
func (s *Session) Use(name string) error {
	src, err := s.Source(name)
	if err == nil {
		s.adopt(src)
	}
	return err
}

// adopt makes a source the default one.
func (s *Session) adopt(src *Source) {
	s.register(src)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.selected = src.Name
}

// register puts a source in place of any other of its name.
func (s *Session) register(src *Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if old := s.sources[src.Name]; old != nil && old != src {
		s.retired = append(s.retired, old) // a call may still be reading it
	}
	s.sources[src.Name] = src
}

// Source finds a source by name, or the default one for "". Several names, as
// query.JoinNames writes them, give a source that reads them all.
func (s *Session) Source(name string) (*Source, error) {
	s.mu.Lock()
	name = cmp.Or(name, s.selected)
	known := s.sources[name]
	s.mu.Unlock()
	// A view may have been saved again since it was last used.
	if known != nil && !strings.Contains(name, viewPrefix) {
		return known, nil
	}
	src, err := s.build(name)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if known = s.sources[src.Name]; known != nil && slices.Equal(known.Words, src.Words) {
		return known, nil
	} else if known != nil {
		s.retired = append(s.retired, known)
	}
	s.sources[src.Name] = src
	return src, nil
}

// build makes the source of a name, without connecting to it.
func (s *Session) build(name string) (*Source, error) {
	configuration, names := s.Config(), query.SplitNames(name)
	configured, err := configuration.Source(name)
	switch scenario, isDemo := demoScenario(name); {
	case err == nil:
		return s.newSource(configured, "--source", configured.Name), nil
	case isDemo:
		return s.demoSource(name, scenario), nil
	case len(names) > 0 && names[0] != name:
		return s.several(names)
	case strings.HasPrefix(name, viewPrefix):
		return s.viewSource(name)
	case len(configuration.Sources) > 0:
		return nil, err
	}
	complaint := "no logs were named or piped in"
	if name != "" {
		complaint = "there is no source " + strconv.Quote(fault.Echo(name))
	}
	return nil, fault.New(fault.SourceNotFound, "%s, and the configuration has no sources", complaint).
		WithHint("Name files, give --url, or add a source to %s. To look around first, run searchops demo.", configuration.Path)
}

// Provider connects to a source by name, or to the default one for "".
func (s *Session) Provider(name string) (*Source, logs.Provider, error) {
	src, err := s.Source(name)
	if err != nil {
		return nil, nil, err
	}
	provider, err := src.Provider()
	return src, provider, err
}

// AddSource saves a source in the user's configuration, and its secret, if it
// has one, in the credential store. It becomes the session's default source.
func (s *Session) AddSource(ctx context.Context, draft config.Source, secret string) error {
	updated, err := s.Config().AddSource(ctx, draft)
	if err != nil {
		return err
	}
	s.mu.Lock()
	s.config = updated
	s.mu.Unlock()
	added := updated.Sources[draft.Name]
	s.adopt(s.newSource(added, "--source", draft.Name))
	secrets := added.Secrets()
	if secret == "" || len(secrets) == 0 {
		return nil
	}
	return updated.Credentials().Set(ctx, secrets[len(secrets)-1].Ref, secret)
}

// With returns a new session on another configuration, which builds its providers as this one does.
func (s *Session) With(configuration *config.Config) *Session { return New(configuration, s.connect) }

// Close releases every source. The session must be idle.
func (s *Session) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, src := range slices.AppendSeq(s.retired, maps.Values(s.sources)) {
		src.close()
	}
}
