package tui

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logfile"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/widget"
)

// story plays a user at the real model, over the real pipeline. After each step
// it waits until the console is idle. Timers fire only when the story says so.
type story struct {
	testing.TB
	app      *app
	session  *session.Session
	dir      string
	messages chan tea.Msg
	commands sync.WaitGroup
	timers   []tea.Msg
	quit     bool
	// gate stands between the console and every source.
	gate *gate

	mutex  sync.Mutex
	copied string
}

// patience bounds a wait, so that a story that would hang fails with its screen.
const patience = 20 * time.Second

// newStory has a session with this configuration, and no console yet.
func newStory(t testing.TB, configuration string) *story {
	s := &story{TB: t, dir: t.TempDir(), messages: make(chan tea.Msg, 64), gate: &gate{}}
	loaded, err := config.Parse([]byte(configuration), filepath.Join(s.dir, "config.toml"), filepath.Join(s.dir, "data"))
	if err != nil {
		t.Fatal(err)
	}
	s.session = session.New(loaded, func(source *config.Source, stream session.Stream) (logs.Provider, error) {
		if source.Provider != config.ProviderFiles {
			return connectCluster(source, s.gate)
		}
		files, err := logfile.New(logfile.Options{
			Paths: source.Paths, Zone: time.UTC, Stdin: stream.Reader, StdinName: stream.Name, Impatient: stream.Impatient,
		})
		if err != nil {
			return nil, err
		}
		return gated{files, s.gate}, nil
	})
	t.Cleanup(s.session.Close)
	return s
}

// onDemo opens the console on a built-in incident.
func onDemo(t testing.TB, scenario string) *story {
	s := newStory(t, "")
	s.must(s.session.UseDemo(scenario))
	return s.open(Options{})
}

// onShop opens the console on the file that shopLog writes, and goes to its patterns.
func onShop(t testing.TB) *story {
	return newStory(t, "").withLog(shopLog()).open(Options{}).press("2")
}

func (s *story) withLog(text string) *story {
	s.must(os.WriteFile(s.logPath(), []byte(text), 0o600))
	s.must(s.session.UseFiles([]string{s.logPath()}, ""))
	return s
}

func (s *story) logPath() string { return filepath.Join(s.dir, "shop.log") }

func (s *story) appendLog(text string) {
	file, err := os.OpenFile(s.logPath(), os.O_APPEND|os.O_WRONLY, 0)
	s.must(err)
	_, err = file.WriteString(text)
	s.must(err)
	s.must(file.Close())
}

func (s *story) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *story) open(options Options) *story { return s.launch(options).idle() }

// launch starts the console at 120×36 and does not wait for it.
func (s *story) launch(options Options) *story {
	ctx, cancel := context.WithCancel(context.Background())
	var err error
	s.app, err = newApp(ctx, s.session, options, screen.Host{
		Send: func(msg tea.Msg) {
			select {
			case s.messages <- msg:
			case <-ctx.Done():
			}
		},
		Timer: func(_ time.Duration, msg tea.Msg) tea.Cmd {
			s.timers = append(s.timers, msg)
			return nil
		},
		Clipboard: func(_ context.Context, text string) error {
			s.mutex.Lock()
			defer s.mutex.Unlock()
			s.copied = text
			return nil
		},
		Colours: termenv.TrueColor,
		Local:   time.FixedZone("IST", 19800),
	})
	s.must(err)
	s.Cleanup(func() {
		cancel()
		s.commands.Wait()
	})
	s.run(s.app.Init())
	return s.send(tea.WindowSizeMsg{Width: 120, Height: 36})
}

func (s *story) run(command tea.Cmd) {
	if command == nil {
		return
	}
	send := s.app.Send
	s.commands.Go(func() {
		switch msg := command().(type) {
		case tea.BatchMsg:
			for _, each := range msg {
				s.run(each)
			}
		default:
			send(msg)
		}
	})
}

// send delivers a message and does not wait.
func (s *story) send(msg tea.Msg) *story {
	if _, quit := msg.(tea.QuitMsg); quit {
		s.quit = true
		return s
	}
	_, command := s.app.Update(msg)
	s.run(command)
	return s
}

func (s *story) until(what string, holds func() bool) *story {
	s.Helper()
	deadline := time.NewTimer(patience)
	defer deadline.Stop()
	for !holds() {
		select {
		case msg := <-s.messages:
			s.send(msg)
		case <-deadline.C:
			s.Fatalf("waited in vain for %s:\n%s", what, s.screen())
		}
	}
	return s
}

func (s *story) idle() *story {
	s.Helper()
	return s.until("the console to be idle", func() bool { return s.app.Pending == 0 })
}

// awaits waits for text that no key press brings, such as a followed line.
func (s *story) awaits(text string) *story {
	s.Helper()
	return s.until(text, func() bool { return strings.Contains(s.screen(), text) })
}

// timePasses fires every timer that is set.
func (s *story) timePasses() *story {
	due := s.timers
	s.timers = nil
	for _, msg := range due {
		s.send(msg)
	}
	return s.idle()
}

var keyTypes = sync.OnceValue(func() map[string]tea.KeyType {
	types := map[string]tea.KeyType{"space": tea.KeySpace}
	for t := tea.KeyF20; t <= tea.KeyBackspace; t++ {
		if t != tea.KeyRunes {
			types[t.String()] = t
		}
	}
	return types
})

func keyMsg(name string) tea.KeyMsg {
	if t, named := keyTypes()[name]; named {
		return tea.KeyMsg{Type: t, Runes: map[bool][]rune{true: {' '}}[t == tea.KeySpace]}
	}
	return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(name)}
}

// press takes keys separated by spaces.
func (s *story) press(keys string) *story {
	s.Helper()
	for name := range strings.FieldsSeq(keys) {
		s.send(keyMsg(name)).idle()
	}
	return s
}

func (s *story) types(text string) *story {
	s.Helper()
	return s.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(text)}).idle()
}

func (s *story) resize(width, height int) *story {
	return s.send(tea.WindowSizeMsg{Width: width, Height: height}).idle()
}

func (s *story) mouse(button tea.MouseButton, action tea.MouseAction, x, y int) *story {
	return s.send(tea.MouseMsg{Button: button, Action: action, X: x, Y: y}).idle()
}

// click presses the left button on the first cell of some text.
func (s *story) click(text string) *story {
	s.Helper()
	x, y := s.find(text)
	return s.mouse(tea.MouseButtonLeft, tea.MouseActionPress, x, y)
}

func (s *story) find(text string) (x, y int) {
	s.Helper()
	for y, row := range s.rows() {
		if before, _, found := strings.Cut(row, text); found {
			return ansi.StringWidth(before), y
		}
	}
	s.Fatalf("%q is not on the screen:\n%s", text, s.screen())
	return 0, 0
}

// moveTo goes down the focused pane to the first row that has the text.
func (s *story) moveTo(text string) *story {
	s.Helper()
	s.press("g")
	for range s.app.Page().Focused().Count {
		if strings.Contains(s.selection(), text) {
			return s
		}
		s.press("j")
	}
	s.Fatalf("no row has %q:\n%s", text, s.screen())
	return s
}

func (s *story) screen() string { return ansi.Strip(s.app.View()) }

func (s *story) rows() []string { return strings.Split(s.screen(), "\n") }

func (s *story) selection() string {
	if pane := s.app.Page().Focused(); pane.Count > 0 {
		return widget.Join(widget.Gap(1), pane.Item(pane.Cursor)...).String()
	}
	return ""
}

func (s *story) clipboard() string {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.copied
}

func (s *story) sees(texts ...string) *story {
	s.Helper()
	for _, text := range texts {
		s.find(text)
	}
	return s
}

func (s *story) misses(texts ...string) *story {
	s.Helper()
	screen := s.screen()
	if at := slices.IndexFunc(texts, func(text string) bool { return strings.Contains(screen, text) }); at >= 0 {
		s.Fatalf("%q should not be on the screen:\n%s", texts[at], screen)
	}
	return s
}

func (s *story) selects(text string) *story {
	s.Helper()
	if !strings.Contains(s.selection(), text) {
		s.Fatalf("the selection is %q, not %q:\n%s", s.selection(), text, s.screen())
	}
	return s
}

// fits checks that a frame is exactly the size of the screen and holds no control but its styles.
func (s *story) fits() *story {
	s.Helper()
	size := s.app.chrome.screen
	frame := s.app.View()
	if strings.Count(frame, "\x1b") != strings.Count(frame, "\x1b[") || strings.ContainsAny(frame, "\a\b\r\t\x00\u009b\u202e") {
		s.Fatalf("the frame holds a control:\n%q", frame)
	}
	rows := strings.Split(frame, "\n")
	if len(rows) != max(size.H, 1) {
		s.Fatalf("%d rows on a screen of %d", len(rows), size.H)
	}
	for y, row := range rows {
		if width := ansi.StringWidth(row); width != size.W && size.H > 0 {
			s.Fatalf("row %d has %d cells on a screen of %d:\n%s", y, width, size.W, s.screen())
		}
	}
	return s
}

// evidence is the package that the first screen shows.
func (s *story) evidence() *investigate.Package {
	return s.app.Stack[0].Base().Answer.Result.(*investigate.Package)
}
