package config

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/searchops-dev/searchops/core/fault"
)

// World lists the status APIs that may be observed.
type World struct {
	// DBPath is the snapshot database; a relative one is below the data folder.
	DBPath string `toml:"db_path"`
	// RetentionDays deletes older snapshots; 0 keeps them all.
	RetentionDays int                     `toml:"retention_days"`
	Sources       map[string]*WorldSource `toml:"sources"`
}

// WorldSource is one status API.
type WorldSource struct {
	ID          string `toml:"-"`
	Name        string `toml:"name"`
	Description string `toml:"description"`
	BaseURL     string `toml:"base_url"`
	Connection
	Endpoints map[string]*Endpoint `toml:"endpoints"`
}

// Endpoint is one document of a status API.
type Endpoint struct {
	ID          string            `toml:"-"`
	Source      *WorldSource      `toml:"-"`
	Description string            `toml:"description"`
	Path        string            `toml:"path"`
	Query       map[string]*Param `toml:"query"`
	Fields      map[string]Field  `toml:"fields"`
}

// Field picks a value out of a document by JSON Pointer.
type Field struct {
	Pointer  string
	Required bool
}

// UnmarshalTOML reads a pointer, or a table of pointer and required.
func (f *Field) UnmarshalTOML(value any) error {
	table, isTable := value.(map[string]any)
	if !isTable {
		table = map[string]any{"pointer": value}
	}
	for key, value := range table {
		var ok bool
		switch key {
		case "pointer":
			f.Pointer, ok = value.(string)
		case "required":
			f.Required, ok = value.(bool)
		}
		if !ok {
			return errors.New("a field is a JSON Pointer in quotes, or a table with only the keys pointer and required")
		}
	}
	return nil
}

// String is source/endpoint.
func (e *Endpoint) String() string { return e.Source.ID + "/" + e.ID }

// URL is the endpoint's path below its source's base URL.
func (e *Endpoint) URL() string {
	return strings.TrimRight(strings.TrimSpace(e.Source.BaseURL), "/") + e.Path
}

// List returns the sources by id.
func (w *World) List() []*WorldSource { return sortedValues(w.Sources) }

// List returns the endpoints by id.
func (s *WorldSource) List() []*Endpoint { return sortedValues(s.Endpoints) }

// Source returns a source by id.
func (w *World) Source(id string) (*WorldSource, error) {
	if source := w.Sources[id]; source != nil {
		return source, nil
	}
	hint := choices("world sources", sortedKeys(w.Sources))
	if len(w.Sources) == 0 {
		hint += " Add a [world.sources.NAME] table; config.example.toml shows how."
	}
	return nil, fault.New(fault.SourceNotFound, "there is no world source %q", id).WithHint("%s", hint)
}

// Endpoint returns an endpoint by its source's id and its own.
func (w *World) Endpoint(sourceID, id string) (*Endpoint, error) {
	source, err := w.Source(sourceID)
	if err != nil {
		return nil, err
	}
	if endpoint := source.Endpoints[id]; endpoint != nil {
		return endpoint, nil
	}
	return nil, fault.New(fault.EndpointNotFound, "%s has no endpoint %q", sourceID, id).
		WithHint("%s", choices("endpoints", sortedKeys(source.Endpoints)))
}

func (w *World) settle(config *Config, check *checker) {
	w.DBPath = absolute(cmp.Or(w.DBPath, "world.db"), config.DataDir)
	retentionDays.settle(check, "retention_days", &w.RetentionDays)
	check.atMost("sources", len(w.Sources), maxSources, "sources")
	for _, id := range sortedKeys(w.Sources) {
		source, check := w.Sources[id], check.at("sources", id)
		source.ID = id
		check.id(id, "_-")
		check.text("name", source.Name, maxNameRunes)
		check.text("description", source.Description, maxDescriptionRunes)
		source.settle(owner{id, "base_url", source.BaseURL, "WORLDSENSE", "APIKEY", worldTimeout, worldBytes}, config, check)
		if len(source.Endpoints) == 0 {
			check.refuse("", "has no endpoints", "Add [world.sources."+id+".endpoints.NAME] with a path and fields.")
		}
		check.atMost("endpoints", len(source.Endpoints), maxEndpoints, "endpoints")
		for _, id := range sortedKeys(source.Endpoints) {
			endpoint := source.Endpoints[id]
			endpoint.ID, endpoint.Source = id, source
			endpoint.settle(check.at("endpoints", id))
		}
	}
}

func (e *Endpoint) settle(check *checker) {
	check.id(e.ID, "_-")
	check.text("description", e.Description, maxDescriptionRunes)
	check.atMost("path", len(e.Path), maxPathBytes, "bytes")
	if !confined(e.Path) {
		check.refuse("path", "is not a plain path", `Write it like "/v1/status": a leading slash, and no //, .., ?, #, backslash or {template}. Parameters go under query.`)
	}
	check.atMost("query", len(e.Query), maxParams, "parameters")
	for _, name := range sortedKeys(e.Query) {
		e.Query[name].settle(name, check.at("query", name))
	}
	if len(e.Fields) == 0 {
		check.refuse("fields", "is missing", `Name what to read, as in fields = { version = "/release/version" }.`)
	}
	check.atMost("fields", len(e.Fields), maxFields, "fields")
	for _, alias := range sortedKeys(e.Fields) {
		pointer, check := e.Fields[alias].Pointer, check.at("fields", alias)
		check.id(alias, "_-.")
		check.text("", pointer, maxPathBytes)
		if !strings.HasPrefix(pointer, "/") || strings.Count(pointer, "~") != strings.Count(pointer, "~0")+strings.Count(pointer, "~1") {
			check.refuse("", "is not a JSON Pointer below the root", `Write it like "/release/version", with ~1 for a slash in a key and ~0 for a tilde.`)
		}
	}
}

// confined reports whether a path stays below the base, also once a proxy has decoded it.
func confined(path string) bool {
	decoded, err := url.PathUnescape(path)
	return err == nil && strings.HasPrefix(path, "/") && !strings.Contains(decoded, "//") &&
		!strings.ContainsAny(decoded, `?#\{}`) && !strings.ContainsFunc(decoded, unicode.IsControl) &&
		!slices.ContainsFunc(strings.Split(decoded, "/"), func(segment string) bool { return segment == "." || strings.HasPrefix(segment, "..") })
}

func (c *checker) id(id, punctuation string) {
	if !identifier(id, punctuation) {
		c.refuse("", "has an invalid name", "Use up to 64 ASCII letters, digits and any of "+punctuation+", starting with a letter or digit.")
	}
}

func identifier(id, punctuation string) bool {
	for i, r := range id {
		if alnum := r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)); !alnum && (i == 0 || !strings.ContainsRune(punctuation, r)) {
			return false
		}
	}
	return id != "" && len(id) <= maxIDBytes
}

func sortedValues[V any](m map[string]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range sortedKeys(m) {
		values = append(values, m[key])
	}
	return values
}
