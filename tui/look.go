package tui

import (
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/themes"
	"github.com/searchops-dev/searchops/tui/widget"
)

// look is the theme in use.
type look struct {
	// dir holds the user's own themes.
	dir     string
	name    string
	palette *widget.Palette
}

func (a *app) useTheme(name string) error {
	theme, err := themes.Load(name, a.look.dir)
	if err != nil {
		return err
	}
	a.look.name, a.look.palette = theme.Name, widget.NewPalette(theme.Roles, a.colours)
	return nil
}

// defaultTheme suits the terminal: sixteen colours cannot keep a palette's shades apart.
func (a *app) defaultTheme() string {
	if a.colours == termenv.ANSI {
		return themes.Terminal
	}
	return themes.Default
}

// pickTheme shows each theme as it is selected.
func (a *app) pickTheme() {
	before := a.look
	use := func(name string) func() {
		return func() {
			if err := a.useTheme(name); err != nil {
				a.look = before
				a.complain(err)
				return
			}
			a.tell(`To keep it, set theme = "` + name + `" in ` + a.session.Config().Path)
		}
	}
	var choices []widget.Choice
	for _, name := range themes.Names(a.look.dir) {
		note := "cannot be read"
		if theme, err := themes.Load(name, a.look.dir); err == nil {
			note = theme.Description
		}
		choices = append(choices, widget.Choice{Label: name, Note: note, Pick: use(name)})
	}
	p := a.pick("Theme", choices)
	p.Select(before.name)
	p.cancelled = func() { a.look = before }
	p.preview = func(name string) {
		if name != a.look.name {
			_ = a.useTheme(name) // choosing it says what is wrong
		}
	}
}
