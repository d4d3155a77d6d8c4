package tui

import (
	"context"
	"slices"
	"sync"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/tui/widget"
)

// host is what the console needs from the world outside its model.
type host struct {
	// send delivers a message from another goroutine.
	send func(tea.Msg)
	// timer delivers a message after a pause.
	timer     func(time.Duration, tea.Msg) tea.Cmd
	clipboard func(ctx context.Context, text string) error
	colours   termenv.Profile
	// rest is how long the selection stays on a row before more is asked about it.
	rest time.Duration
}

// app is the root model. It routes input, and lays out the screen on top of its stack.
type app struct {
	host
	ctx     context.Context
	session *core.Session

	stack    []screen
	overlay  overlay
	chrome   chrome
	look     look
	tour     tour
	pins     pins
	services serviceInks
	schema   schema
	history  histories

	// pending counts the calls that have yet to answer.
	pending  int
	commands []tea.Cmd
	// working is held for reading by every call that runs, and for writing at the end.
	working sync.RWMutex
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
		a.queue(tea.EnableMouseCellMotion)
	case reply:
		msg()
	}
	return a, a.settle()
}

// View implements tea.Model.
func (a *app) View() string {
	c := widget.NewCanvas(a.chrome.screen.W, a.chrome.screen.H)
	if c.W < minWidth || c.H < minHeight {
		c.PrintCentered(c.Rect, line{muted("Too small for the console. Enlarge the window, or press q.")}.Wrap(c.W, 0))
		return c.Render(a.look.palette)
	}
	a.top().draw(c)
	a.chrome.draw(c)
	if a.overlay != nil {
		a.overlay.draw(c)
	}
	return c.Render(a.look.palette)
}

// settle readies the model for View, and hands over the commands that were queued.
func (a *app) settle() tea.Cmd {
	a.arrange()
	commands := a.commands
	a.commands = nil
	return tea.Batch(commands...)
}

func (a *app) arrange() {
	top := a.top()
	if top.base().due() {
		top.load()
	}
	a.tour.advance(a)
	body := a.placeChrome()
	top.layout(body)
	top.base().maximize(body)
	if a.overlay != nil {
		a.overlay.place(body)
	}
	a.fillChrome()
}

// keystrokes undoes what a terminal does to fast typing: letters arrive as one
// message, and a key right after Esc as that key with Alt.
func (a *app) keystrokes(msg tea.KeyMsg) []tea.KeyMsg {
	editing := a.overlay != nil && slices.Contains([]string{"alt+b", "alt+f", "alt+d", "alt+left", "alt+right", "alt+backspace"}, msg.String())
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
	a.chrome.notice, a.chrome.complaint = nil, nil
	switch {
	case key.Type == tea.KeyCtrlC:
		a.quit()
	case a.overlay == nil && key.Paste && a.lacksSource() == "":
		// What is pasted from an alert is something to look for.
		a.promptFilter()
		a.overlay.typed(key)
	case a.overlay == nil:
		a.press(name, flatten(a.groups()))
	case !a.press(name, a.overlay.bindings()):
		a.overlay.typed(key)
	}
}

func (a *app) quit() { a.queue(tea.Quit) }

func (a *app) queue(command tea.Cmd) { a.commands = append(a.commands, command) }

// after runs then on the model once a pause is over.
func (a *app) after(pause time.Duration, then func()) { a.queue(a.timer(pause, reply(then))) }

func (a *app) top() screen { return a.stack[len(a.stack)-1] }

func (a *app) page() *page { return a.top().base() }

// on reports whether the top screen is of this type.
func on[S screen](a *app) bool {
	_, is := a.top().(S)
	return is
}

func (a *app) push(s screen) { a.stack = append(a.stack, s) }

// popTo leaves this many screens on the stack.
func (a *app) popTo(depth int) {
	for len(a.stack) > depth {
		a.top().leave()
		a.stack = a.stack[:len(a.stack)-1]
	}
}

// restart replaces every screen with this one.
func (a *app) restart(s screen) {
	a.popTo(0)
	a.push(s)
}

// visit shows a tool, in place of an open one of its kind.
func (a *app) visit(s screen) {
	if at := slices.IndexFunc(a.stack, func(open screen) bool { return open.base().kind == s.base().kind }); at > 0 {
		a.popTo(at)
	}
	a.push(s)
}

// back undoes the latest of: maximizing, a request, a step down, a change of scope.
func (a *app) back() {
	p := a.page()
	switch {
	case p.maximized:
		p.maximized = false
	case p.request.running() && p.outdated() && len(p.scope.earlier) > 0:
		p.scope.undo()
	case len(a.stack) > 1:
		a.popTo(len(a.stack) - 1)
	case p.request.running():
		p.cancel()
	case len(p.scope.earlier) > 0:
		p.scope.undo()
	}
}
