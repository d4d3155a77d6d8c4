package parse

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/ncruces/go-strftime"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

//go:embed formats/*.toml
var builtinFiles embed.FS

// Formats is a set of format definitions. The nil set holds the built-in ones.
type Formats struct {
	definitions []*definition
	// templates holds those of all text formats, in the order in which they are tried.
	templates []*template
	// forced is the name that Only was given.
	forced string
}

// definitionFile is a format as a TOML file defines it; docs/formats.md explains each key.
type definitionFile struct {
	Name          string
	Description   string
	Lines         []string
	Blocks        []string
	Requires      []string
	Fields        map[logs.Role]string
	Message       string
	Level         string
	Levels        map[string]string
	DurationUnit  string `toml:"duration_unit"`
	TimeFormat    string `toml:"time_format"`
	UTC           bool   `toml:"utc"`
	RepeatsHeader bool   `toml:"repeats_header"`
	Samples       []sample
}

// definition is a format that is ready for use.
type definition struct {
	file          definitionFile
	lines, blocks []*template
	message       *template
	level         uint8
	levels        map[string]uint8
	unit          time.Duration
	// timeLayout has timeWords words, and every time in it has timeMarks.
	timeLayout string
	timeWords  int
	timeMarks  charSet
}

// The names of the formats that need no definition.
const (
	jsonFormat    = "json"
	logfmtFormat  = "logfmt"
	syslogFormat  = "syslog"
	guessedFormat = "text"
)

var builtin = sync.OnceValue(func() *Formats {
	folder, _ := fs.Sub(builtinFiles, "formats")
	definitions, err := readDefinitions(folder)
	if err != nil {
		panic(err) // a test loads them
	}
	return newFormats(definitions)
})

// Prepare reads the built-in formats, which takes some milliseconds, so that the first parser need not.
func Prepare() { builtin() }

func newFormats(definitions []*definition) *Formats {
	f := &Formats{definitions: definitions}
	for _, d := range definitions {
		f.templates = append(f.templates, d.lines...)
	}
	return f
}

func (f *Formats) orBuiltin() *Formats {
	if f == nil {
		return builtin()
	}
	return f
}

// LoadFormats adds the *.toml files of a folder, which need not exist, to the built-in formats.
// They are tried first, and replace those of the same name. Each must read its own samples.
func LoadFormats(folder fs.FS) (*Formats, error) {
	own, err := readDefinitions(folder)
	if err != nil || len(own) == 0 {
		return nil, err
	}
	all := slices.Clone(own)
	for _, d := range builtin().definitions {
		if !slices.ContainsFunc(own, func(o *definition) bool { return o.file.Name == d.file.Name }) {
			all = append(all, d)
		}
	}
	for _, d := range own {
		if err := d.check(newFormats([]*definition{d})); err != nil {
			return nil, badDefinition(d.file.Name, err)
		}
	}
	return newFormats(all), nil
}

func badDefinition(name string, err error) error {
	return fault.Invalid("the log format %s in the formats folder is not valid: %v", name, err).
		WithHint("Correct the file or remove it. docs/formats.md describes its keys.")
}

func readDefinitions(folder fs.FS) (definitions []*definition, err error) {
	names, _ := fs.Glob(folder, "*.toml") // the pattern is valid
	for _, name := range names {
		data, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, badDefinition(name, err)
		}
		var file struct{ Format []definitionFile }
		meta, err := toml.Decode(strings.TrimPrefix(string(data), "\uFEFF"), &file)
		if unknown := meta.Undecoded(); err == nil && len(unknown) > 0 {
			err = fmt.Errorf("the key %s is unknown; each format starts with [[format]]", unknown[0])
		}
		for i := 0; err == nil && i < len(file.Format); i++ {
			d := &definition{file: file.Format[i]}
			if err = d.compile(); slices.ContainsFunc(definitions, func(o *definition) bool { return o.file.Name == d.file.Name }) {
				err = fmt.Errorf("the name %q is taken", d.file.Name)
			}
			definitions = append(definitions, d)
		}
		if err != nil {
			return nil, badDefinition(name, err)
		}
	}
	return definitions, nil
}

func (d *definition) compile() (err error) {
	file := &d.file
	switch {
	case file.Name == "":
		return errors.New("a format has no name")
	case (len(file.Lines) == 0) == (len(file.Requires) == 0):
		return fmt.Errorf("%s needs either lines, for text, or requires, for JSON and logfmt", file.Name)
	case len(file.Samples) == 0:
		return fmt.Errorf("%s has no samples", file.Name)
	}
	if err := d.compileSettings(); err != nil {
		return err
	}
	compile := func(texts ...string) (templates []*template) {
		for _, text := range texts {
			t, failure := compileTemplate(text, d)
			if templates = append(templates, t); failure != nil {
				err = fmt.Errorf("in %q, %w", text, failure)
			}
		}
		return templates
	}
	if d.lines, d.blocks = compile(file.Lines...), compile(file.Blocks...); file.Message != "" {
		d.message = compile(file.Message)[0]
	}
	return err
}

func (d *definition) compileSettings() (err error) {
	file := &d.file
	for _, name := range slices.Sorted(maps.Keys(file.Fields)) {
		if _, known := roleNamed(name); !known {
			return fmt.Errorf("fields.%s is not a role", name)
		}
	}
	d.level, d.levels = uint8(logs.ParseLevel(file.Level).Rank()), map[string]uint8{}
	for _, word := range slices.Sorted(maps.Keys(file.Levels)) {
		if d.levels[word] = uint8(logs.ParseLevel(file.Levels[word]).Rank()); d.levels[word] == 0 {
			return fmt.Errorf("%q is not a level", file.Levels[word])
		}
	}
	if d.level == 0 && file.Level != "" {
		return fmt.Errorf("%q is not a level", file.Level)
	}
	if d.unit = unitNamed([]byte(file.DurationUnit)); d.unit == 0 && file.DurationUnit != "" {
		return errors.New("duration_unit is none of ns, us, ms and s")
	}
	if file.TimeFormat != "" {
		if d.timeLayout, err = strftime.Layout(file.TimeFormat); err != nil {
			return fmt.Errorf("time_format: %w", err)
		}
		d.timeWords, d.timeMarks = len(strings.Fields(d.timeLayout)), charsOf(strings.Map(onlyMarks, d.timeLayout))
	}
	return nil
}

// Names lists the formats that Only accepts, in alphabetical order.
func (f *Formats) Names() []string {
	names := []string{jsonFormat, logfmtFormat, syslogFormat, w3cFormat, guessedFormat}
	for _, d := range f.orBuiltin().definitions {
		names = append(names, d.file.Name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Only gives the set in which the named format is the only one. An empty name leaves the set as it is.
func (f *Formats) Only(name string) (*Formats, error) {
	if name == "" {
		return f, nil
	}
	if !slices.Contains(f.Names(), name) {
		return nil, fault.Invalid("%s is not a known log format", fault.Echo(name)).WithHint("The formats are %s.", strings.Join(f.Names(), ", "))
	}
	only := newFormats(slices.DeleteFunc(slices.Clone(f.orBuiltin().definitions), func(d *definition) bool { return d.file.Name != name }))
	only.forced = name
	return only, nil
}

// forRecord finds the format of a JSON or logfmt record by its fields.
func (f *Formats) forRecord(paths []string) *definition {
	for _, d := range f.definitions {
		if !d.isText() && !slices.ContainsFunc(d.file.Requires, func(path string) bool { return !slices.Contains(paths, path) }) {
			return d
		}
	}
	return nil
}

func (d *definition) isText() bool { return d != nil && len(d.lines) > 0 }

// fieldFor gives the field that the format names for a role. An empty one means that no field plays it.
func (d *definition) fieldFor(role role) (path string, listed bool) {
	if d != nil {
		path, listed = d.file.Fields[roles[role].name]
	}
	return path, listed
}

func (d *definition) levelOf(text []byte) uint8 {
	if d == nil || len(d.levels) == 0 {
		return 0
	}
	return d.levels[string(text)]
}

// readsTime reports whether the format has its own way to write a time.
func (d *definition) readsTime() bool { return d.timeLayout != "" || d.file.UTC }
