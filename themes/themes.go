// Package themes holds the console's palettes and reads a user's own. A theme
// is data: it names some colours and gives one to each role.
package themes

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/searchops-dev/searchops/core/fault"
)

// Default is the theme in use when none is named, and the one that a user's
// theme extends unless it names another.
const Default = "dark"

// Terminal is the theme made of the terminal's own sixteen colours.
const Terminal = "terminal"

const extension = ".toml"

//go:embed *.toml
var builtIn embed.FS

// Theme is a colour for each role.
type Theme struct {
	Name        string `toml:"-"`
	Description string `toml:"description"`
	Roles       Roles  `toml:"roles"`
}

// Roles holds colours as "#rrggbb", as an ANSI number from 0 to 255, or as ""
// for the terminal's default.
type Roles struct {
	Background string `toml:"background"`
	// Surface lies behind the header and the footer.
	Surface string `toml:"surface"`
	// Selection lies behind the selected row; without it the row is reversed.
	Selection string `toml:"selection"`
	Text      string `toml:"text"`
	Muted     string `toml:"muted"`
	Border    string `toml:"border"`
	Accent    string `toml:"accent"`
	Error     string `toml:"error"`
	Warning   string `toml:"warning"`
	Success   string `toml:"success"`
	// Quiet marks the patterns that stopped.
	Quiet string `toml:"quiet"`
	// Slot marks the parts of a message that vary.
	Slot string `toml:"slot"`
	// Series tells services apart.
	Series []string `toml:"series"`
}

func (r *Roles) colours() []*string {
	all := []*string{
		&r.Background, &r.Surface, &r.Selection, &r.Text, &r.Muted, &r.Border,
		&r.Accent, &r.Error, &r.Warning, &r.Success, &r.Quiet, &r.Slot,
	}
	for i := range r.Series {
		all = append(all, &r.Series[i])
	}
	return all
}

// file is a theme as it is written.
type file struct {
	Theme
	Extends string            `toml:"extends"`
	Palette map[string]string `toml:"palette"`
}

// Names lists the built-in themes and those in dir, which need not exist.
func Names(dir string) []string {
	names, _ := fs.Glob(builtIn, "*"+extension) // the pattern is well-formed
	if dir != "" {
		own, _ := fs.Glob(os.DirFS(dir), "*"+extension)
		names = append(names, own...)
	}
	for i, name := range names {
		names[i] = strings.TrimSuffix(name, extension)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Load reads a theme by the path of its file, or by name from dir or else from
// the built-in ones.
func Load(name, dir string) (*Theme, error) {
	if name == "" {
		name = Default
	}
	path := name
	if !strings.HasSuffix(name, extension) {
		if dir == "" {
			return loadBuiltIn(name, dir)
		}
		path = filepath.Join(dir, name+extension)
	}
	text, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && path != name:
		return loadBuiltIn(name, dir)
	case err != nil:
		return nil, refuse(name, "%v", err)
	}
	return loadOwn(name, string(text))
}

func loadBuiltIn(name, dir string) (*Theme, error) {
	text, err := builtIn.ReadFile(name + extension)
	if err != nil {
		return nil, fault.New(fault.ConfigurationInvalid, "there is no theme %q", name).
			WithHint("Name a .toml file or one of: %s.", strings.Join(Names(dir), ", "))
	}
	return decode(name, string(text), Roles{})
}

func loadOwn(name, text string) (*Theme, error) {
	head := file{Extends: Default}
	if _, err := toml.Decode(text, &head); err != nil {
		return nil, refuse(name, "%v", err)
	}
	base, err := loadBuiltIn(head.Extends, "")
	if err != nil {
		return nil, err
	}
	return decode(name, text, base.Roles)
}

func decode(name, text string, base Roles) (*Theme, error) {
	theme := file{Theme: Theme{Name: name, Roles: base}}
	meta, err := toml.Decode(text, &theme)
	if err != nil {
		return nil, refuse(name, "%v", err)
	}
	if unknown := meta.Undecoded(); len(unknown) > 0 {
		return nil, refuse(name, "unknown key %s", unknown[0])
	}
	if len(theme.Roles.Series) == 0 {
		return nil, refuse(name, "roles.series needs at least one colour")
	}
	for _, colour := range theme.Roles.colours() {
		if named, ok := theme.Palette[*colour]; ok {
			*colour = named
		}
		if !isColour(*colour) {
			return nil, refuse(name, "%q is neither a colour nor a name in [palette]", *colour)
		}
	}
	return &theme.Theme, nil
}

func isColour(text string) bool {
	if hex, ok := strings.CutPrefix(text, "#"); ok {
		_, err := strconv.ParseUint(hex, 16, 24)
		return err == nil && len(hex) == 6
	}
	_, err := strconv.ParseUint(text, 10, 8)
	return err == nil || text == ""
}

func refuse(name, format string, args ...any) error {
	return fault.New(fault.ConfigurationInvalid, "theme %s: "+format, append([]any{name}, args...)...).
		WithHint(`Under [roles], give each role "#rrggbb", an ANSI number in quotes or a name from [palette]; docs/console.md has an example.`)
}
