package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
)

// TestRandomUse presses what any screen offers, at any size, without always
// waiting for answers. SEARCHOPS_TEST_SEEDS asks for a longer run.
func TestRandomUse(t *testing.T) {
	seeds, _ := strconv.Atoi(os.Getenv("SEARCHOPS_TEST_SEEDS"))
	starts := []func(*story){
		func(s *story) { s.withLog(shopLog()).open(Options{Tour: true}) },
		func(s *story) { s.withLog(hostileLog()).open(Options{}) },
		func(s *story) { s.withLog("no time\nand no level\n").launch(Options{}) },
		func(s *story) { s.open(Options{}) },
		func(s *story) { s.withLog(orderSpans()).open(Options{}).opensSlowRequest() },
		func(s *story) { s.open(Options{Package: onShop(s).evidence()}) },
	}
	for seed := range max(seeds, len(starts)) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := newStory(t, outsideWorld(t).configuration)
			t.Chdir(s.dir) // exports land here
			starts[seed%len(starts)](s)
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			for range 350 {
				if s.randomStep(random); random.IntN(4) > 0 {
					s.idle()
				}
				s.fits()
			}
		})
	}
}

func (s *story) randomStep(random *rand.Rand) {
	size := s.app.chrome.screen
	switch roll := random.IntN(100); {
	case roll < 2:
		s.send(tea.WindowSizeMsg{Width: random.IntN(50), Height: random.IntN(14)})
	case roll < 9:
		s.send(tea.WindowSizeMsg{Width: minWidth + random.IntN(140), Height: minHeight + random.IntN(40)})
	case roll < 19:
		buttons := []tea.MouseButton{tea.MouseButtonLeft, tea.MouseButtonLeft, tea.MouseButtonWheelDown, tea.MouseButtonWheelUp}
		s.send(tea.MouseMsg{X: random.IntN(size.W + 2), Y: random.IntN(size.H + 2), Button: buttons[random.IntN(4)], Action: tea.MouseAction(random.IntN(3))})
	case roll < 21:
		s.timePasses()
	case roll < 23:
		s.gate.fail([]error{unreachable, nil, nil, nil}[random.IntN(4)])
	case roll < 28 && !s.fillsInASource():
		s.send(tea.KeyMsg{Type: tea.KeyRunes, Paste: true, Runes: []rune([]string{"pod=", "宽 👨‍👩‍👧", `"`, "15m", "e", "\x1b[2J"}[random.IntN(6)])})
	case roll < 48:
		s.send(keyMsg([]string{"enter", "enter", "down", "down", "esc"}[random.IntN(5)]))
	default:
		bindings := screen.Flatten(s.app.groups())
		if s.app.Overlay != nil {
			bindings = s.app.Overlay.Bindings()
		}
		if keys := strings.Fields(bindings[random.IntN(len(bindings))].Keys); len(keys) > 0 {
			s.send(keyMsg(keys[0]))
		}
	}
	// A completed path could lead out of the story's folder.
	if p, ok := s.app.Overlay.(*dialog.Prompt); ok && slices.ContainsFunc([]string{"/", "~"}, func(root string) bool { return strings.HasPrefix(p.Input.Value(), root) }) {
		s.send(keyMsg("ctrl+u"))
	}
}

// fillsInASource reports the form into which random text must not go, as it could name a host.
func (s *story) fillsInASource() bool {
	f, ok := s.app.Overlay.(*dialog.Form)
	return ok && f.Title == "Add a source"
}
