package tui

import (
	"bytes"
	"context"
	"encoding/base64"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
)

func (s *story) saveAs(choice, name string) string {
	path := filepath.Join(s.dir, name)
	s.press("e").types(choice).press("enter ctrl+u").types(path).press("enter")
	return path
}

func (s *story) read(path string) string {
	text, err := os.ReadFile(path)
	s.must(err)
	return string(text)
}

func TestTheExportedJSONIsThatOfHeadlessMode(t *testing.T) {
	s := onShop(t).press("/").types("pod=pay-a").press("enter enter")
	saved := s.read(s.saveAs("save evidence json", "evidence.json"))
	headless, err := core.Investigate.Run(t.Context(), s.session, core.InvestigateInput{Scope: query.Scope{Where: []string{"pod=pay-a"}}})
	s.must(err)
	want, err := op.Encode(headless)
	s.must(err)
	if s.sees("✓ Saved"); saved != string(want) {
		t.Errorf("saved\n%s\nwant\n%s", saved, want)
	}
}

func TestAnExportReplacesAFileOnlyWhenToldTo(t *testing.T) {
	s := onShop(t)
	s.saveAs("save json", "shop.log")
	if s.sees("shop.log exists").press("enter"); s.read(s.logPath()) != shopLog() {
		t.Fatal("Enter alone replaced the file")
	}
	s.saveAs("save json", "shop.log")
	if s.press("down enter"); !strings.HasPrefix(s.read(s.logPath()), `{"schemaVersion"`) {
		t.Error("the file was not replaced")
	}
	s.saveAs("save json", "no/such/folder.json")
	s.sees("✗ cannot save", "Choose a folder")
}

func TestPinsLeadTheReport(t *testing.T) {
	s := onShop(t).press("p").selects("★").press("enter j p").selects("★").press("P").sees("Pinned findings", "NEW #1, 300", "10:40:04")
	s.press("n").types("ask @team [now](x)").press("enter enter").sees("300 events").press("esc j p").misses("10:40:04")
	report := s.read(s.saveAs("save evidence markdown", "report.md"))
	_, afterTitle, _ := strings.Cut(report, "\n## ")
	for _, want := range []string{"Connection refused to <ip>:<port>", "ConnectException: refused (300 times", "at shop.Cache.open(Cache.java:12)", "`@team` `[now](x)`", "searchops investigate "} {
		if !strings.HasPrefix(afterTitle, "Pinned") || !strings.Contains(afterTitle, want) {
			t.Fatalf("no %q under the pins:\n%s", want, report)
		}
	}
	if s.press("e").types("copy evidence markdown").press("enter"); s.clipboard() != report {
		t.Errorf("copied\n%s", s.clipboard())
	}
}

func TestQuittingAsksOnlyWhilePinsWouldBeLost(t *testing.T) {
	s := onShop(t).press("? q").misses("Keys").press("p q").sees("lose 1 pin").press("enter")
	if s.saveAs("save markdown", "report.md"); s.quit {
		t.Fatal("the console ended")
	}
	s.send(keyMsg("q")).until("the end", func() bool { return s.quit })
}

func TestCopying(t *testing.T) {
	s := onShop(t)
	for _, c := range []struct{ keys, want string }{
		{"C", "00000000000000000000000000abc258"},
		{"Y", "searchops investigate " + s.logPath()},
		{"z enter y", "2026-03-10T10:40:00.020Z  error  pay-a  Connection refused to 10.0.0.1:6379"},
		{"Y", "searchops logs " + s.logPath() + " --level warn --pattern 'Connection refused to <ip>:<port>"},
		{"t Y", "searchops context " + s.logPath() + " --trace-id 00000000000000000000000000abc258"},
	} {
		if s.press(c.keys).sees("✓ Copied"); !strings.HasPrefix(s.clipboard(), c.want) {
			t.Errorf("%s copied %q, want %q", c.keys, s.clipboard(), c.want)
		}
	}
}

func TestTheClipboardGoesThroughTheTerminal(t *testing.T) {
	t.Setenv("SSH_CONNECTION", "remote")
	t.Setenv("TMUX", "")
	var terminal bytes.Buffer
	if err := copyThrough(&terminal)(context.Background(), "trace"); err != nil {
		t.Fatal(err)
	}
	if want := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte("trace")) + "\a"; terminal.String() != want {
		t.Errorf("the terminal got %q", terminal.String())
	}
}

func reopened(t *testing.T, from *story) *story {
	text := from.read(from.saveAs("save json", "package.json"))
	saved, err := core.ReadPackage("package.json", strings.NewReader(text))
	from.must(err)
	s := newStory(t, "")
	return s.open(Options{Package: saved, Input: core.InputOf(s.session, saved)})
}

func TestASavedPackageOpensWithoutItsSource(t *testing.T) {
	s := reopened(t, onShop(t)).sees("shop.log (saved)", "480 events", "version=2.0", "▲ onset 10:40:00")
	s.press("enter").sees("Connection refused to 10.0.0.1:6379").press("esc t").sees("Accepted order 5600").press("esc")
	s.press("/").sees("cannot be reached").press("r").sees("480 events").press("5 enter")
	if !strings.HasPrefix(s.clipboard(), "searchops ") {
		t.Errorf("a suggestion copied %q", s.clipboard())
	}
}

func TestAPackageThatMakesNoSenseStillOpens(t *testing.T) {
	saved, err := core.ReadPackage("odd.json", strings.NewReader(`{"schemaVersion":1,
		"summary":{"source":"\u001b[2J","onset":"0001-01-02T00:00:00Z","otherEvents":-4,
			"timeline":{"start":"2026-03-10T10:00:00Z","stepMs":1,"histogramStepMs":9000000000000000000,"counts":[-1,0,9000000000000000000]}},
		"evidence":[{"pattern":"<","trend":"odd","count":-1,"histogram":[1,-2,3],"traceIds":[""],"sharedFields":[{"share":1e300}]}],
		"leads":[{"kind":"\u001b[2J a kind of its own","chart":{"stepMs":-1,"lines":[{"values":[1e308,-1]},{}]},"impact":{},"after":{},"related":[{}]},
			{"until":"0001-01-01T00:00:00Z","unit":"ms","observed":1e300,"next":{"tool":"searchops_logs","args":[]},"chart":{}}],"marks":[{"kind":"restart"}],
		"quiet":[{"histogram":[1]}],"correlations":[{"events":9}],"stateChanges":[{}],"suggestedNextQueries":[{"tool":"none"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	s := newStory(t, "").open(Options{Package: saved}).sees("(saved)")
	for _, pane := range []string{"1", "1 j", "2", "2 j", "3", "4", "5", "6"} {
		s.press(pane).fits().press("enter").fits().press("esc").sees("Patterns")
	}
}

func TestASavedPackageLeadsOnWhereItsSourceIsKnown(t *testing.T) {
	reopened(t, onDemo(t, "outage")).sees("(saved)").press("r").misses("(saved)").press("enter").sees("Lines", "oldest first").press("esc 6 enter").sees("Diff", "3.8.0")
}

func TestASecretThatWasTypedIsNotHandedOn(t *testing.T) {
	s := newStory(t, "").withLog(hostileLog()).open(Options{})
	s.press("/").types("-db_password=hunter2").press("enter").sees("db_password=[redacted]").misses("hunter2")
	s.press("p P n").types("try api_key=hunter2").press("enter esc")
	for _, keys := range []string{"Y", "e down down enter"} {
		if copied := s.press(keys).clipboard(); strings.Contains(copied, "hunter2") || !strings.Contains(copied, "'-db_password=[redacted]'") {
			t.Errorf("%s copied %s", keys, copied)
		}
	}
}

func TestAPackageWithoutTimesIsNotGivenTheDefaultSourcesWindow(t *testing.T) {
	saved := &investigate.Package{Summary: investigate.Summary{Source: "app.log"}}
	s := newStory(t, "[sources.prod]\nurl = \"http://127.0.0.1\"")
	s.open(Options{Package: saved, Input: core.InputOf(s.session, saved)}).sees("app.log (saved)").misses("15m", "UTC")
}

func TestASavedPackageKeepsPinsAndNotes(t *testing.T) {
	s := onShop(t).press("1 p t p esc 3 p 2 p P n").types("rolled back at 11:02").press("enter a").types("ask the cache team").press("enter")
	s = reopened(t, s).resize(80, 24).fits().sees("★ rolled back at 11:02 · Connection refused", "P 5 pins")
	s.press("P").sees("lead", "trace", "pattern", "ask the cache team").moveTo("line").press("enter").sees("region", "eu west", "at shop.Cache.open")
	if s.send(keyMsg("q")).until("the end", func() bool { return s.quit }); s.app.Overlay != nil {
		t.Error("pins that the package holds would not be lost")
	}

	s.quit = false
	s.press("esc g p")
	again := reopened(t, s).evidence().Pins
	if len(again) != 4 || again[0].Kind != "event" || again[0].Event.Fields["pod"].Text != "pay-a" || again[3].Text != "ask the cache team" {
		t.Errorf("saved again without the first, the pins are %+v", again)
	}
}
