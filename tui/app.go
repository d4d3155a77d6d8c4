package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
	"github.com/searchops-dev/searchops/tui/show"
	"github.com/searchops-dev/searchops/tui/widget"
)

const minWidth, minHeight = 40, 10

// app is the root model. It routes input, and lays out the screen on top of its stack.
type app struct {
	*screen.Context
	chrome chrome
	theme  theme
	tour   tour
}

// Init implements tea.Model.
func (a *app) Init() tea.Cmd { return a.settle() }

// Update implements tea.Model.
func (a *app) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		a.chrome.screen = widget.Rect{W: msg.Width, H: msg.Height}
	case tea.KeyMsg:
		for _, key := range a.keystrokes(msg) {
			a.key(key)
			a.arrange()
		}
	case tea.MouseMsg:
		a.mouse(msg)
	case tea.ResumeMsg:
		a.Queue(tea.EnableMouseCellMotion)
	case screen.Reply:
		msg()
	}
	return a, a.settle()
}

// View implements tea.Model.
func (a *app) View() string {
	c := widget.NewCanvas(a.chrome.screen.W, a.chrome.screen.H)
	if c.W < minWidth || c.H < minHeight {
		c.PrintCentered(c.Rect, line{show.Muted("Too small for the console. Enlarge the window, or press q.")}.Wrap(c.W, 0))
		return c.Render(a.theme.palette)
	}
	a.Top().Draw(c)
	a.chrome.draw(c, a.Notice)
	if a.Overlay != nil {
		a.Overlay.Draw(c)
	}
	return c.Render(a.theme.palette)
}

// settle readies the model for View, and hands over the commands that were queued.
func (a *app) settle() tea.Cmd {
	a.arrange()
	return a.Flush()
}

func (a *app) arrange() {
	top := a.Top()
	if top.Base().Due() {
		top.Load()
	}
	a.tour.advance(a)
	body := a.placeChrome()
	top.Layout(body)
	top.Base().Maximize(body)
	if a.Overlay != nil {
		a.Overlay.Place(body)
	}
	a.fillChrome()
}

// keystrokes undoes what a terminal does to fast typing: letters arrive as one
// message, and a key right after Esc as that key with Alt.
func (a *app) keystrokes(msg tea.KeyMsg) []tea.KeyMsg {
	editing := a.Overlay != nil && slices.Contains([]string{"alt+b", "alt+f", "alt+d", "alt+left", "alt+right", "alt+backspace"}, msg.String())
	if msg.Paste || editing {
		return []tea.KeyMsg{msg}
	}
	var keys []tea.KeyMsg
	if msg.Alt {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyEsc})
	}
	if msg.Type != tea.KeyRunes {
		return append(keys, tea.KeyMsg{Type: msg.Type, Runes: msg.Runes})
	}
	for _, r := range msg.Runes {
		keys = append(keys, tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{r}})
	}
	return keys
}

func (a *app) key(key tea.KeyMsg) {
	name := key.String()
	if key.Type == tea.KeySpace {
		name = "space"
	}
	a.Notice, a.Complaint = nil, nil
	switch {
	case key.Type == tea.KeyCtrlC:
		a.Quit()
	case a.Overlay == nil && key.Paste && a.LacksSource() == "":
		// What is pasted from an alert is something to look for.
		scoping.PromptFilter(a.Context)
		a.Overlay.Typed(key)
	case a.Overlay == nil:
		a.Press(name, screen.Flatten(a.groups()))
	case !a.Press(name, a.Overlay.Bindings()):
		a.Overlay.Typed(key)
	}
}

// on reports whether the top screen is of this type.
func on[S screen.Screen](ui *screen.Context) bool {
	_, is := ui.Top().(S)
	return is
}

type line = widget.Line
