package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/tui/screen"
)

func TestTheFilterBarCompletesFieldsAndValues(t *testing.T) {
	s := onShop(t).press("/").types("po").press("tab").sees("› pod=", "pay-b", "200 events")
	s.press("tab tab").sees("› pod=pay-a").types("reg").press("tab tab").sees(`region="eu west"`)
	s.types("refused").sees("where pod=pay-a · where region=eu west · text has refused")
	s.press("enter").sees("100 events").press("/").sees(`› pod=pay-a region="eu west" refused`)
}

func TestTheFilterBarRemembersAcrossRunsButNoSecret(t *testing.T) {
	s := onShop(t)
	for _, text := range []string{"coupon", "db_password=hunter2", "refused"} {
		s.press("/ ctrl+u").types(text).press("enter")
	}
	s.open(Options{}).press("/").types("draft").press("up").sees("› refused").press("up up").sees("› coupon").press("down down").sees("› draft")
	saved, err := os.ReadFile(filepath.Join(s.dir, "data", "history.json"))
	if err != nil || strings.Contains(string(saved), "hunter2") {
		t.Errorf("history holds %s, %v", saved, err)
	}
}

func TestZoomingAndShiftingAreRetracedByEsc(t *testing.T) {
	s := onShop(t).press("z").sees("10:36–10:46 UTC", "120 events").press("]").sees("10:41–10:51 UTC")
	s.press("Z").sees("10:31–11:01 UTC").press("esc esc").sees("10:36–10:46 UTC")
	s.press("[ [").sees("10:26–10:36 UTC", "nothing new or rising").press("z").sees("No onset")
	s.press("u u u").sees("480 events").press("u").sees("The scope was not changed")
}

func TestTimePresetsOfAFileEndWithItsLastEvent(t *testing.T) {
	s := onShop(t).press("T").types("last 5m").press("enter").sees("90 events")
	s.press("T").types("2026-03-10T10:00:00Z..2026-03-10T10:10:00Z").press("enter").sees("10:00–10:10 UTC", "30 events")
	s.press("T").types("own").press("enter").sees("2026-03-10T10:00:00Z .. 2026-03-10T10:10:00Z").press("esc")
	s.press("T").types("2h").sees("▌2h").press("esc")
	s.press("T enter").sees("480 events")
}

func TestPickingAStretchOfTheTimeline(t *testing.T) {
	s := onShop(t).press("v").sees("set the start").press("enter L L enter")
	byKeys := s.app.Page().Scope.Window
	if onset := shopOpens.Add(40 * 60e9); !byKeys.Contains(onset.Add(20e6)) || byKeys.Length().Minutes() < 10 || byKeys.Length().Minutes() > 11 {
		t.Fatalf("21 of 118 columns from the onset gave %v", byKeys)
	}
	x, y := s.press("esc").find("▲ onset")
	s.mouse(tea.MouseButtonLeft, tea.MouseActionPress, x, y).mouse(tea.MouseButtonLeft, tea.MouseActionMotion, x+5, y).
		mouse(tea.MouseButtonLeft, tea.MouseActionRelease, x+20, y)
	if dragged := s.app.Page().Scope.Window; dragged != byKeys {
		t.Errorf("dragging gave %v, and the keys %v", dragged, byKeys)
	}
}

func TestPickingTheServiceAndTheLevel(t *testing.T) {
	s := onShop(t).press("s").sees("gateway", "900 lines").types("cart").press("enter").sees("service=cart", "180 events")
	s.press("s").types("all").press("enter L").types("error").press("enter").sees("error+", "300 events").misses("QUIET")
	s.press("L").types("all").press("enter").sees("all levels", "2,880 events")
}

func TestSwitchingTheSource(t *testing.T) {
	onShop(t).press("S").types("silent").press("enter").sees("demo-silent", "notifier").
		press("S").types("shop").press("enter").sees("shop.log", "480 events")
}

func TestAPickerSaysWhenItsListIsCut(t *testing.T) {
	var log strings.Builder
	for i := range screen.MaxGroups + 1 {
		log.WriteString(logLine(0, "error", fmt.Sprintf("shard-%03d", i), "Disk is full"))
	}
	s := newStory(t, "").withLog(log.String()).open(Options{}).resize(80, 24).press("s").sees("only 200; type any other in full")
	s.types("shard-200").press("enter").sees("service=shard-200", "1 event")
}

func TestTheHistoryOfTheReleasedVersionIsKeptWhole(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	released, path := s.read("testdata/released-history.json"), filepath.Join(s.dir, "data", "history.json")
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(released), 0o600))
	s.open(Options{}).press("/ up").sees("› région≠eu -retry").press("up").sees(`› service=seats "timed out"`)
	s.press("ctrl+u").types("coupon").press("enter T").types("own").press("enter up").sees("› 2026-05-14T14:20:00Z .. 2026-05-14T14:30:00Z")
	if want := strings.Replace(released, `-retry"`, `-retry","coupon"`, 1); s.read(path) != want {
		t.Errorf("the history is now %s", s.read(path))
	}
}

func TestTheFilterBarTakesDQL(t *testing.T) {
	s := onShop(t).press("/").types("pod:pay-a or service:cart").sees("DQL pod:pay-a or service:cart").press("enter").sees("280 events")
	s.press("/").sees("› pod:pay-a or service:cart").press("ctrl+u").types("not pod:").press("tab").sees(`› not pod:"pay-b"`).press("enter").sees("280 events")
	s.press("/ ctrl+u").types("coupon or refused").sees("text has coupon or refused", "ctrl+q reads it as DQL").press("ctrl+q enter").sees("480 events")
	s.press("/").sees("DQL coupon or refused").types("and (").sees("a value is missing").press("enter").sees("Filter", "a value is missing")
	s.press("esc x").misses("coupon or")
}

func TestWordsThatLookLikeDQLStayWords(t *testing.T) {
	s := onShop(t).press("/").types("pod:pay-a").press("ctrl+q").sees("text has pod:pay-a").press("enter /").sees("text has pod:pay-a")
	s.press("ctrl+u").types("pod:(a or").sees("text has").misses("where")
}

func TestPickingTheBaseline(t *testing.T) {
	log := shopLog()
	s := newStory(t, "").withLog(strings.ReplaceAll(log, "2026-03-10", "2026-03-09") + log)
	s.open(Options{Input: core.InvestigateInput{Scope: query.Scope{From: "2026-03-10T10:00:00Z"}}}).resize(160, 40)
	s.press("@").types("yesterday").press("enter").sees("vs yesterday", "Nothing changed against Mar 9 10:00").press("Y")
	if !strings.Contains(s.clipboard(), "--baseline yesterday") {
		t.Errorf("copied %s", s.clipboard())
	}
	s.press("B").types("service").press("enter").sees("Baseline").press("esc u").misses("vs yesterday")
}

func TestLocalTime(t *testing.T) {
	s := onShop(t).press("U").sees("15:30–16:29 IST", "▲ onset 16:10:00", "since 16:10:00", "╵15:40").misses("10:40")
	s.press("enter").selects("16:10:00.020").press("enter").sees("2026-03-10 16:10:00.020 IST").press("U").sees("2026-03-10 10:40:00.020 UTC")
}
