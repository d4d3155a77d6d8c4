package config

import (
	"cmp"
	"maps"
	"path/filepath"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/parse"
	"github.com/searchops-dev/searchops/core/safehttp"
)

// The values of provider.
const (
	ProviderOpenSearch = "opensearch"
	ProviderFiles      = "files"
	ProviderCommand    = "command"
)

// Source is a place that holds logs.
type Source struct {
	Name        string   `toml:"-"`
	Description string   `toml:"description,omitempty"`
	Provider    string   `toml:"provider,omitempty"`
	URL         string   `toml:"url,omitempty"`
	Index       string   `toml:"index,omitempty"`
	Paths       []string `toml:"paths,omitempty"`
	// Command is a program and its arguments, which prints the logs of a window.
	Command []string `toml:"command,omitempty"`
	Connection
	// Fields holds the roles that the profile named by Profile binds.
	Profile string       `toml:"profile,omitempty"`
	Fields  logs.Profile `toml:"-"`
	// Location is Timezone, for timestamps that state none. It is nil when unset.
	Timezone string         `toml:"timezone,omitempty"`
	Location *time.Location `toml:"-"`
	// DateOrder is for files whose dates can be read in two ways.
	DateOrder parse.DateOrder `toml:"date_order,omitempty"`
	// InputFormat is the one layout to read lines with; empty to detect it. The user's own layouts are in FormatsDir.
	InputFormat string `toml:"input_format,omitempty"`
	FormatsDir  string `toml:"-"`
	// Endpoints holds the world endpoints that Related names.
	Related   []string    `toml:"related,omitempty"`
	Endpoints []*Endpoint `toml:"-"`
}

// Profile names the fields of a schema that detection would get wrong.
type Profile struct {
	Timestamp string `toml:"timestamp_field"`
	Message   string `toml:"message_field"`
	Service   string `toml:"service_field"`
	Level     string `toml:"level_field"`
	TraceID   string `toml:"trace_id_field"`
	Error     string `toml:"error_field"`
	Stack     string `toml:"stack_field"`
	Instance  string `toml:"instance_field"`
	Version   string `toml:"version_field"`
	Route     string `toml:"route_field"`
	Status    string `toml:"status_field"`
	SpanID    string `toml:"span_id_field"`
	Duration  string `toml:"duration_field"`
}

// Roles returns the roles that the profile binds.
func (p Profile) Roles() logs.Profile {
	roles := logs.Profile{
		logs.RoleTimestamp: p.Timestamp, logs.RoleMessage: p.Message, logs.RoleService: p.Service,
		logs.RoleLevel: p.Level, logs.RoleTraceID: p.TraceID, logs.RoleError: p.Error, logs.RoleStack: p.Stack,
		logs.RoleInstance: p.Instance, logs.RoleVersion: p.Version, logs.RoleRoute: p.Route, logs.RoleStatus: p.Status,
		logs.RoleSpanID: p.SpanID, logs.RoleDuration: p.Duration,
	}
	maps.DeleteFunc(roles, func(_ logs.Role, field string) bool { return field == "" })
	return roles
}

// Client returns a new HTTP client for a cluster.
func (s *Source) Client() (*safehttp.Client, error) { return safehttp.New(s.Options(s.URL)) }

// AdHoc returns the source for --url, named after its host.
func AdHoc(url string, access Access) (*Source, error) {
	base, err := safehttp.ParseBase(url, false)
	if err != nil {
		return nil, err
	}
	c, err := access.connection(url)
	if err != nil {
		return nil, err
	}
	return &Source{Name: base.Host, Provider: ProviderOpenSearch, URL: base.String(), Connection: c}, nil
}

func (s *Source) settle(name string, config *Config, check *checker) {
	s.Name = name
	check.text("", name, maxNameRunes)
	if name == "" || name != strings.TrimSpace(name) {
		check.refuse("", "has a name that is empty or has outer spaces", "Name it like [sources.prod].")
	}
	check.text("description", s.Description, maxDescriptionRunes)
	s.settleProvider(config, check)
	if profile, ok := config.Profiles[s.Profile]; ok {
		s.Fields = profile.Roles()
	} else if s.Profile != "" {
		check.refuse("profile", "names no profile", choices("profiles", sortedKeys(config.Profiles)))
	}
	if s.Timezone != "" {
		var known bool
		if s.Location, known = ParseZone(s.Timezone); !known {
			check.refuse("timezone", "is not a known zone", ZoneHint)
		}
	}
	if !s.DateOrder.Valid() {
		check.refuse("date_order", "is not a known order", parse.DateOrderHint)
	}
	s.settleRelated(config, check)
}

// settleProvider checks the one key that says where the logs are.
func (s *Source) settleProvider(config *Config, check *checker) {
	const either = `A source has one of url = "https://…", paths = ["/var/log/app/*.log"] and command = ["journalctl", "--since=@{from_epoch}"].`
	switch {
	case s.URL != "" && len(s.Paths) > 0:
		check.refuse("", "has both url and paths", either)
	case len(s.Command) > 0 && (s.URL != "" || len(s.Paths) > 0):
		check.refuse("command", "is set together with url or paths", either)
	case len(s.Command) > 0:
		s.Provider = cmp.Or(s.Provider, ProviderCommand)
	case len(s.Paths) > 0:
		s.Provider = cmp.Or(s.Provider, ProviderFiles)
	}
	s.Provider = cmp.Or(s.Provider, ProviderOpenSearch)
	check.oneOf("provider", s.Provider, ProviderOpenSearch, ProviderFiles, ProviderCommand)
	folder := filepath.Dir(config.Path)
	switch {
	case s.Provider == ProviderOpenSearch:
		s.Connection.settle(owner{s.Name, "url", s.URL, "SEARCHOPS", "TOKEN", logTimeout, logBytes}, config, check)
	case s.Provider == ProviderFiles && len(s.Paths) == 0:
		check.refuse("paths", "is missing", either)
	case s.Provider == ProviderCommand && (len(s.Command) == 0 || s.Command[0] == ""):
		check.refuse("command", "is missing", either)
	case s.Provider == ProviderCommand && strings.Contains(s.Command[0], "/"):
		s.Command[0] = absolute(s.Command[0], folder)
	}
	for i, path := range s.Paths {
		if path == "" {
			check.refuse("paths", "holds an empty path", either)
		}
		s.Paths[i] = absolute(path, folder)
	}
}

func (s *Source) settleRelated(config *Config, check *checker) {
	check.atMost("related", len(s.Related), maxRelated, "endpoints")
	var names []string
	known := map[string]*Endpoint{}
	for _, source := range config.World.List() {
		for _, endpoint := range source.List() {
			names = append(names, endpoint.String())
			known[endpoint.String()] = endpoint
		}
	}
	seen := map[*Endpoint]bool{}
	for _, name := range s.Related {
		endpoint := known[strings.Replace(name, ".", "/", 1)]
		if endpoint == nil {
			check.refuse("related", "names an unknown world endpoint", choices("endpoints", names))
			return
		}
		for _, param := range sortedKeys(endpoint.Query) {
			if endpoint.Query[param].Required && endpoint.Query[param].Default == nil {
				check.refuse("related", "names "+name+", which needs a value for "+param, "Give that parameter a default.")
			}
		}
		if !seen[endpoint] {
			seen[endpoint], s.Endpoints = true, append(s.Endpoints, endpoint)
		}
	}
}
