package tui

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
)

func TestTheMouseSelectsOpensScrollsAndGoesBack(t *testing.T) {
	s := onShop(t).click("Coupon <num>").selects("Coupon").click("Coupon <num>").sees("180 events")
	x, y := s.find("Coupon 100")
	s.mouse(tea.MouseButtonWheelDown, tea.MouseActionPress, x, y).selects("Coupon 115")
	s.click("Overview").sees("Patterns").click("? help").sees("Keys").click("esc back")
	s.click("T time").click("Last 5m").click("Last 5m").sees("90 events")
}

func TestThePaletteReachesEveryActionThatCanRun(t *testing.T) {
	s := onShop(t)
	bindings := screen.Flatten(s.app.groups())
	s.press(":")
	for _, b := range bindings {
		s.press("ctrl+u").types(b.Help)
		choice, found := s.app.Overlay.(*dialog.Picker).Selected()
		if offered, want := found && choice.Label == b.Help, b.Reason() == "" && !b.Takes(":"); offered != want {
			t.Errorf("%q: offered is %v", b.Help, offered)
		}
	}
	s.press("ctrl+u").types("mapping").press("enter").sees("Roles", "✓ detected")
}

func TestNoTwoSharedActionsHaveOneKey(t *testing.T) {
	s := newStory(t, "[web]\nenabled = true").withLog(shopLog()).open(Options{})
	var taken []string
	for _, b := range screen.Flatten(s.app.groups()) {
		for key := range strings.FieldsSeq(b.Keys) {
			if _, named := keyTypes()[key]; slices.Contains(taken, key) || !named && len(key) > 1 {
				t.Errorf("%s: %q is taken, or no key", b.Help, key)
			}
			taken = append(taken, key)
		}
	}
}

func TestFastTypingAndPastingMeanWhatWasMeant(t *testing.T) {
	s := onShop(t).press("enter").types("jjj").selects("10:40:12")
	s.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("j"), Alt: true}).idle().selects("QUIET") // Esc, then j at once
	s.send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("has\nexpired"), Paste: true}).types(" q").sees("Filter", "› has expired q")
	s.press("backspace backspace enter").sees("180 events")
	if s.quit {
		t.Fatal("text ended the console")
	}
	s.send(keyMsg("ctrl+c")).until("the end", func() bool { return s.quit })
}

func TestTheToolsOnFiles(t *testing.T) {
	s := onShop(t).press("H").sees("shop.log answers").press("D").sees("Files", "shop.log").press("Q").sees("needs a cluster")
	s.press("M").sees("traceId", "trace_id").press("/").types("vers").press("enter").sees("1 field").selects("version")
	s.press("enter").sees("By version", "(no value)").press(":").types("doctor").press("enter").sees("Doctor", "ok")
	s.press("A").sees("all levels", "2,880 events").moveTo("Receipt").press("enter").sees("600 events")
}

func TestThemesSwitchWhileRunning(t *testing.T) {
	s := newStory(t, `theme = "light"`).withLog(shopLog())
	s.must(os.Mkdir(filepath.Join(s.dir, "themes"), 0o700))
	s.must(os.WriteFile(filepath.Join(s.dir, "themes", "mine.toml"), []byte("[roles]\nbackground = \"#ff00ff\""), 0o600))
	s.must(os.WriteFile(filepath.Join(s.dir, "themes", "typo.toml"), []byte("[roles]\npaper = \"1\""), 0o600))
	const mine = "48;2;255;0;255"
	light := s.open(Options{}).app.View()
	if !strings.Contains(s.press("ctrl+t").types("mine").app.View(), mine) {
		t.Error("the selected theme is not shown")
	}
	if s.press("esc").app.View() != light {
		t.Error("Esc did not bring the theme back")
	}
	s.press("ctrl+t").types("typo").press("enter").sees("unknown key roles.paper")
	if !strings.Contains(s.press("ctrl+t").types("mine").press("enter j").app.View(), mine) {
		t.Error("the chosen theme was not kept")
	}
	if _, err := newApp(t.Context(), s.session, Options{Theme: "nope"}, screen.Host{}); !fault.Is(err, fault.ConfigurationInvalid) {
		t.Errorf("an unknown theme gave %v", err)
	}
}

func TestWithoutColourNothingIsLost(t *testing.T) {
	t.Setenv("NO_COLOR", "1")
	t.Setenv("COLORTERM", "truecolor")
	s := onShop(t)
	if s.app.Colours = terminalColours(); s.app.Colours != termenv.Ascii {
		t.Fatal("NO_COLOR was not heeded")
	}
	s.must(s.app.useTheme("dark"))
	frame := s.app.View()
	for _, sequence := range regexp.MustCompile(`\x1b\[[0-9;]*m`).FindAllString(frame, -1) {
		if strings.Trim(sequence, "\x1b[m;01247") != "" || regexp.MustCompile(`\d\d`).MatchString(sequence) {
			t.Fatalf("%q is a colour", sequence)
		}
	}
	if _, y := s.sees("▌NEW #1", "ERROR", "QUIET", "▲ onset").find("▌NEW #1"); !strings.Contains(strings.Split(frame, "\n")[y], "\x1b[7m") {
		t.Error("the selected row is not reversed")
	}
}

func TestHelpExplainsTheSigns(t *testing.T) {
	onShop(t).resize(80, 24).press("?").sees("NEW #2", "the second to appear", "QUIET 0/63")
}

func TestATraceIsLookedUpByItsID(t *testing.T) {
	onShop(t).moveTo("Coupon").press("t").sees("i looks one up").press("i").types("00000000000000000000000000abc001").press("enter").
		sees("3 events · 2 services · lasted 20ms", "Accepted order 5001")
}
