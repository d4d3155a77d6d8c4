package widget

import (
	"io"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/themes"
)

// Style is one ink, joined by | with any attributes. It names roles and no
// colours, so a change of theme needs no new layout.
type Style uint16

// The inks.
const (
	Text Style = iota
	Muted
	Border
	Accent
	Error
	Warning
	Success
	Quiet
	Slot
	firstSeries

	seriesInks = 6
	inks       = firstSeries + seriesInks
	inkBits    = 0x1f
)

// The attributes.
const (
	Bold Style = 1 << (5 + iota)
	Underline
	// Badge swaps the ink and the background.
	Badge
	// Surface and Selected are backgrounds. Text that is printed over one keeps it.
	Surface
	Selected
	// shade is the background of a chart's cell that two series share.
	shade
	// warm makes that background the colour of Warning instead of Border.
	warm

	backgrounds = Surface | Selected
)

// Series is the ink of the nth of several things that need telling apart.
func Series(n int) Style { return firstSeries + Style(n%seriesInks) }

// Of returns text in this style.
func (s Style) Of(text string) Span { return Span{Text: text, Style: s} }

// Palette holds the escape sequences of a theme. Styling each span through Lip
// Gloss would take most of a frame's time, so it is asked once for each role.
type Palette struct {
	inks                                             [inks]string
	background, surface, selection, shade, warmShade string
	bold, underline, reverse                         string
}

// NewPalette prepares a theme for a terminal. Without colour it still uses
// bold, faint and reversed text, which NO_COLOR allows.
func NewPalette(roles themes.Roles, profile termenv.Profile) *Palette {
	if profile == termenv.Ascii {
		roles, profile = themes.Roles{Series: []string{""}}, termenv.ANSI
	}
	renderer := lipgloss.NewRenderer(io.Discard)
	renderer.SetColorProfile(profile)
	plain := renderer.NewStyle()
	paper := func(colour string) string { return opening(plain.Background(lipgloss.Color(colour))) }
	p := &Palette{
		background: paper(roles.Background), surface: paper(roles.Surface), selection: paper(roles.Selection), shade: paper(roles.Border), warmShade: paper(roles.Warning),
		bold: opening(plain.Bold(true)), underline: opening(plain.Underline(true)), reverse: opening(plain.Reverse(true)),
	}
	colours := []string{roles.Text, roles.Muted, roles.Border, roles.Accent, roles.Error, roles.Warning, roles.Success, roles.Quiet, roles.Slot}
	for i := range seriesInks {
		colours = append(colours, roles.Series[i%len(roles.Series)])
	}
	for i, colour := range colours {
		dim := colour == "" && (Style(i) == Muted || Style(i) == Border)
		p.inks[i] = opening(plain.Foreground(lipgloss.Color(colour)).Faint(dim))
	}
	return p
}

// opening is the sequence with which a style begins.
func opening(style lipgloss.Style) string {
	sequence, _, _ := strings.Cut(style.Render("x"), "x")
	return sequence
}

const reset = "\x1b[0m"

func (p *Palette) write(out *strings.Builder, style Style) {
	paper := p.background
	switch {
	case style&warm != 0 && p.shade != "":
		paper = p.warmShade
	case style&shade != 0:
		paper = p.shade
	case style&Selected != 0 && p.selection == "":
		// Reversed inks would make a patchwork of the row.
		style = style&^inkBits | Badge
	case style&Selected != 0:
		paper = p.selection
	case style&Surface != 0 && p.surface != "":
		paper = p.surface
	}
	out.WriteString(reset)
	out.WriteString(paper)
	out.WriteString(p.inks[style&inkBits])
	if style&Bold != 0 {
		out.WriteString(p.bold)
	}
	if style&Underline != 0 {
		out.WriteString(p.underline)
	}
	if style&Badge != 0 {
		out.WriteString(p.reverse)
	}
}
