package tui

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/query"
)

var unreachable = fault.New(fault.ConnectionFailed, "the source went away").WithHint("Check the network.")

func TestLoadingNeverBlocksAndEscCancels(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	release := s.gate.hold("Census")
	s.launch(Options{}).sees("esc cancel", "Patterns", "Traces", "Suggested queries").fits()
	s.send(keyMsg("?")).sees("Keys").send(keyMsg("esc")).send(keyMsg("esc")).idle().sees("Cancelled", "r try again")
	release()
	s.press("r").sees("480 events")
}

func TestPatternsShowBeforeTheTracesAreFollowed(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	release := s.gate.hold("Search")
	s.launch(Options{}).awaits("NEW #1").misses("gateway → pay")
	s.send(keyMsg("e")).sees("no finished answer").send(keyMsg("2")).send(keyMsg("j"))
	release()
	s.idle().sees("gateway → pay").selects("QUIET")
}

func TestAFirstFailureSaysHowToFixIt(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	s.gate.fail(unreachable)
	s.open(Options{}).sees("✗ the source went away", "Check the network.", "r try again · S another source").misses("0 events")
	s.gate.fail(nil)
	s.press("r").sees("480 events").misses("✗ the")
}

func TestALaterFailureKeepsTheLastGoodData(t *testing.T) {
	s := onShop(t)
	s.gate.fail(unreachable)
	s.press("r").sees("Showing the last good data", "r try again", "the source went away", "Connection refused to <ip>:<port>")
	s.press("/").types("coupon").press("enter").sees("Showing the data of the earlier scope", "u undo", "not loaded").misses("480 events")
	s.press("e").sees("Save the evidence of the earlier scope").press("esc")
	s.gate.fail(nil)
	s.press("r").sees("180 events").misses("Showing")
}

func TestAPageThatFailedIsAskedForAgain(t *testing.T) {
	s := onShop(t).press("enter")
	s.gate.fail(unreachable)
	reading := s.press("G").sees("the source went away", "200 of 300 loaded").selection()
	s.gate.fail(nil)
	s.press("r").sees("200 of 300 ").misses("loaded").selects(reading)
}

func TestEscTakesBackAChangeThatIsStillLoading(t *testing.T) {
	s := onShop(t)
	defer s.gate.hold("Census")()
	s.send(keyMsg("z")).sees("10:36–10:46").send(keyMsg("esc")).idle().sees("10:00–10:59", "480 events")
}

func TestOnlyTheLatestAnswerIsShown(t *testing.T) {
	s := onShop(t)
	release := s.gate.hold("Census")
	s.send(keyMsg("z")).send(keyMsg("]")).send(keyMsg("]"))
	release()
	s.idle().sees("10:46–10:56 UTC", "180 events")
}

func TestABadTimeCanBeUndone(t *testing.T) {
	onShop(t).press("T").types("teatime").press("enter").sees(`"teatime" is not a time`, "u undo").
		press("u").sees("480 events").misses("teatime")
}

func TestEmptyIsNotFailed(t *testing.T) {
	onShop(t).press("T").types("2026-03-11T00:00:00Z..2026-03-11T00:10:00Z").press("enter").
		sees("∅ No event matches", "0 events", "2026-03-10T10:59:56", "J jump there").misses("✗").
		press("J").sees("Mar 10 10:50–11:00 UTC", "180 events").
		press("T").types("2026-03-09T00:00:00Z..2026-03-09T00:10:00Z").press("enter J").sees("Mar 10 10:00–10:10 UTC", "30 events")
}

func TestAPartialAnswerSaysWhatIsMissing(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	broken := filepath.Join(s.dir, "cut.log.gz")
	s.must(os.WriteFile(broken, []byte("\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03\x4b"), 0o600))
	s.must(s.session.UseFiles([]string{s.logPath(), broken}, ""))
	s.open(Options{}).resize(80, 24).sees("PARTIAL", "! read all", "Connection refused").press("!").sees("Warnings", "cut.log.gz")
}

func TestATinyScreenSaysSoAndRecovers(t *testing.T) {
	onShop(t).press("enter j").resize(20, 6).sees("Too small").fits().resize(0, 0).resize(80, 24).selects("10:40:04").fits()
}

func TestAnEmptyScopeSaysWhatKeepsEventsOut(t *testing.T) {
	s := newStory(t, "").withLog(logLine(0, "info", "api", "All is well")).open(Options{}).resize(80, 24)
	s.sees("No event at warn or worse", "L lower the level").press("L").types("all").press("enter").sees("All is well")
	s.press("/").types("nothing").press("enter").sees("x clear the filters · u undo").misses("lower the level")
}

func TestTheHeaderShowsTheWindowWhileItLoads(t *testing.T) {
	s := newStory(t, "").withLog(shopLog())
	defer s.gate.hold("Census")()
	window := query.Scope{From: "2026-03-10T10:00:00Z", To: "2026-03-10T11:00:00Z"}
	s.launch(Options{Input: core.InvestigateInput{Scope: window}}).send(tea.WindowSizeMsg{Width: 80, Height: 24}).sees("shop.log  Mar 10 10:00–11:00 UTC")
}

func TestTheHeaderDropsATotalRatherThanCutIt(t *testing.T) {
	s := newStory(t, "").withLog("ERROR no time here\n").open(Options{}).sees("! warnings").misses("Shape", "Since")
	for width := 60; width < 100; width++ {
		if header := s.resize(width, 24).rows()[0]; strings.Contains(header, "…") {
			t.Fatalf("the header is %q", header)
		}
	}
}

func TestAClusterWithoutAnIndexAsksForOne(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	defer server.Close()
	s := newStory(t, fmt.Sprintf("[sources.prod]\nurl = %q", server.URL)).open(Options{}).resize(80, 24)
	s.sees("401 Unauthorized", "The server wants a login").press("esc").sees("Which index holds the logs?", "I pick one").misses("--index")
	s.press("I").types("logs-*").press("enter").sees("401 Unauthorized", "u undo · I another index")
}

func TestWhatAPipeDroppedIsSaidOnTheFirstScreen(t *testing.T) {
	saved := slowPackage()
	saved.Summary.Complete, saved.Warnings = false, []fault.Warning{fault.Warn("input_open", "stdin is still open."),
		fault.Warn("input_dropped", "Only the newest 256 MiB of stdin are kept, so its first 1,204,771 lines were dropped.")}
	onPackage(t, saved).sees("PARTIAL", "1,204,771", "were dropped", "Suggested queries")
}

func TestAGapWhileFollowingIsShown(t *testing.T) {
	s := onShop(t).press("a f").awaits("200 events")
	s.must(os.WriteFile(s.logPath(), []byte(logLine(time.Hour, "error", "pay", "After the truncation")), 0o600))
	s.awaits("After the truncation").awaits("was truncated").sees("PARTIAL")
}
