// Package config loads and checks the configuration. What it returns has its
// defaults filled in and its paths made absolute. Its errors name keys, and
// never values that could be secrets.
package config

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// Config is the whole configuration.
type Config struct {
	// Path is the file that was looked for, and Found whether it exists.
	Path  string `toml:"-"`
	Found bool   `toml:"-"`
	// DataDir holds credentials, snapshots and key states. It may not exist yet.
	DataDir string `toml:"-"`

	// DefaultSource is the only source when there is just one.
	DefaultSource     string             `toml:"default_source"`
	Theme             string             `toml:"theme"`
	AllowInsecureHTTP bool               `toml:"allow_insecure_http"`
	Sources           map[string]*Source `toml:"sources"`
	Profiles          map[string]Profile `toml:"profiles"`
	World             World              `toml:"world"`
	Web               Web                `toml:"web"`
}

// Load reads the named file, else $SEARCHOPS_CONFIG, else the default file.
// Only the default file may be missing, which gives an empty configuration.
func Load(named string) (*Config, error) {
	named = cmp.Or(named, os.Getenv("SEARCHOPS_CONFIG"))
	path := filepath.Join(baseDir("XDG_CONFIG_HOME", ".config"), "searchops", "config.toml")
	if named != "" {
		workDir, _ := os.Getwd()
		path = absolute(named, workDir)
	}
	content, err := read(path)
	switch {
	case err == nil:
		return Parse(content, path, DataDir())
	case named == "" && errors.Is(err, fs.ErrNotExist):
		empty := Empty(DataDir())
		empty.Path = path
		return empty, nil
	}
	return nil, fault.New(fault.ConfigurationInvalid, "cannot read the configuration: %v", err).
		WithHint("Check the path in --config or SEARCHOPS_CONFIG; without them searchops reads searchops/config.toml under ~/.config.")
}

func read(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, errors.New(path + " is too large to be one")
	}
	return content, err
}

// Empty returns the configuration of an empty file.
func Empty(dataDir string) *Config {
	empty := &Config{DataDir: dataDir}
	empty.settle(&checker{})
	return empty
}

// Parse reads content as the file at path, against whose folder it resolves paths.
func Parse(content []byte, path, dataDir string) (*Config, error) {
	c := &Config{Path: path, Found: true, DataDir: dataDir}
	check := &checker{file: path}
	if decode(content, c, check); check.failure == nil {
		c.settle(check)
	}
	if check.failure != nil {
		return nil, check.failure
	}
	return c, nil
}

// settle checks every setting and fills in the defaults.
func (c *Config) settle(check *checker) {
	c.World.settle(c, check.at("world"))
	c.Web.settle(c, check.at("web"))
	check.atMost("sources", len(c.Sources), maxSources, "sources")
	for _, name := range c.SourceNames() {
		c.Sources[name].settle(name, c, check.at("sources", name))
	}
	if names := c.SourceNames(); c.DefaultSource == "" && len(names) == 1 {
		c.DefaultSource = names[0]
	} else if c.DefaultSource != "" && c.Sources[c.DefaultSource] == nil {
		check.refuse("default_source", "names no source", choices("sources", names))
	}
}

// SourceNames lists the log sources in order.
func (c *Config) SourceNames() []string { return sortedKeys(c.Sources) }

// Source returns a log source by name, or the default one for "".
func (c *Config) Source(name string) (*Source, error) {
	if source := c.Sources[cmp.Or(name, c.DefaultSource)]; source != nil {
		return source, nil
	}
	switch {
	case len(c.Sources) == 0:
		return nil, fault.New(fault.SourceNotFound, "no log source is configured").
			WithHint("Name log files, pass --url, or add a [sources.NAME] table to %s.", c.Path)
	case name == "":
		return nil, fault.New(fault.SourceNotFound, "there are several sources and no default_source").
			WithHint("%s", choices("sources", c.SourceNames()))
	}
	return nil, fault.New(fault.SourceNotFound, "there is no source %q", name).WithHint("%s", choices("sources", c.SourceNames()))
}

// FormatsDir is the folder of the user's own log formats, beside the file. It is empty when no file was looked for.
func (c *Config) FormatsDir() string {
	if c.Path == "" {
		return ""
	}
	return filepath.Join(filepath.Dir(c.Path), "formats")
}

// Credentials returns the owner-only credential store.
func (c *Config) Credentials() *credential.Store { return credential.NewStore(c.DataDir) }

// RegisterSecrets makes redaction hide the passwords and tokens of all sources,
// also those that no request has used yet. It runs no command.
func (c *Config) RegisterSecrets() {
	register := func(connection *Connection) {
		if secrets := connection.secrets; len(secrets) > 0 {
			value, _, _ := c.Credentials().Lookup(secrets[len(secrets)-1].Ref) // what cannot be read cannot be hidden
			redact.Register(value)
		}
	}
	for _, source := range c.Sources {
		register(&source.Connection)
	}
	for _, source := range c.World.Sources {
		register(&source.Connection)
	}
}

// DataDir is searchops under $XDG_DATA_HOME or ~/.local/share.
func DataDir() string { return filepath.Join(baseDir("XDG_DATA_HOME", ".local/share"), "searchops") }

// noHome stands for the home of an account that has none, so that the current
// folder is never used in its place.
const noHome = "/nonexistent"

// baseDir ignores a relative path in the variable, as the XDG rules say.
func baseDir(variable, belowHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	return filepath.Join(home(), belowHome)
}

func home() string {
	if dir, _ := os.UserHomeDir(); filepath.IsAbs(dir) {
		return dir
	}
	return noHome
}

// absolute expands ~ and resolves a relative path against dir.
func absolute(path, dir string) string {
	switch {
	case path == "" || filepath.IsAbs(path):
		return path
	case path == "~" || strings.HasPrefix(path, "~/"):
		return filepath.Join(home(), path[1:])
	}
	return filepath.Join(dir, path)
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
