package tui

import (
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/themes"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/widget"
)

// theme is the theme in use.
type theme struct {
	// dir holds the user's own themes.
	dir     string
	name    string
	palette *widget.Palette
}

func (a *app) useTheme(name string) error {
	theme, err := themes.Load(name, a.theme.dir)
	if err != nil {
		return err
	}
	a.theme.name, a.theme.palette = theme.Name, widget.NewPalette(theme.Roles, a.Colours)
	return nil
}

// defaultTheme suits the terminal: sixteen colours cannot keep a palette's shades apart.
func (a *app) defaultTheme() string {
	if a.Colours == termenv.ANSI {
		return themes.Terminal
	}
	return themes.Default
}

// pickTheme shows each theme as it is selected.
func (a *app) pickTheme() {
	before := a.theme
	use := func(name string) func() {
		return func() {
			if err := a.useTheme(name); err != nil {
				a.theme = before
				a.Complain(err)
				return
			}
			a.Tell(`To keep it, set theme = "` + name + `" in ` + a.Session.Config().Path)
		}
	}
	var choices []widget.Choice
	for _, name := range themes.Names(a.theme.dir) {
		note := "cannot be read"
		if theme, err := themes.Load(name, a.theme.dir); err == nil {
			note = theme.Description
		}
		choices = append(choices, widget.Choice{Label: name, Note: note, Pick: use(name)})
	}
	p := dialog.Pick(a.Context, "Theme", choices)
	p.Select(before.name)
	p.Cancelled = func() { a.theme = before }
	p.Preview = func(name string) {
		if name != a.theme.name {
			_ = a.useTheme(name) // choosing it says what is wrong
		}
	}
}
