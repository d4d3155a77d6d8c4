package tui

import (
	"strings"
	"testing"
	"time"
)

func TestTheFirstScreenAnswersTheFiveQuestions(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 60}} {
		onShop(t).resize(size[0], size[1]).fits().sees(
			"Connection refused to <ip>:<port>", // what broke
			"▲ onset 10:40:00",                  // when
			"NEW #1", "QUIET", "steady",         // what is new
			"version=2.0",   // what the failures share
			"gateway → pay", // which requests were hit
			"Patterns", "Traces", "Suggested queries", "480 events",
		)
	}
}

func TestTheDemoShowsWhatWasDeployed(t *testing.T) {
	onDemo(t, "outage").resize(80, 24).sees("version 3.7.2 → 3.8.0", "State changes").
		resize(200, 60).sees("version 3.7.2 → 3.8.0  deploys/current")
}

func TestASilentFailureComesFirst(t *testing.T) {
	s := onDemo(t, "silent").selects("QUIET").selects("Tickets for booking").misses("NEW")
	s.press("enter").sees("newest first", "all levels", "service=notifier").selects("14:24:")
}

func TestPanesFollowTheSelectedPattern(t *testing.T) {
	s := onShop(t).sees("version=2.0", "Connection refused to 10.0.0.1:6379").misses("of other patterns")
	s.moveTo("Coupon").sees("Coupon 100 has expired", "of other patterns").misses("version=2.0")
	s.moveTo("QUIET").sees("expected", "service  pay")
}

func TestSortingAndHidingNoiseKeepTheSelection(t *testing.T) {
	s := onShop(t).moveTo("QUIET").press("o").sees("by count").selects("QUIET")
	s.press("k").selects("Coupon").press("j o").sees("by first event").selects("QUIET").press("g").selects("Coupon").moveTo("QUIET")
	s.press("n").sees("1 hidden").misses("steady  ").selects("QUIET").press("n").sees("steady  ")
}

func TestAPaneFillsTheScreenUntilEsc(t *testing.T) {
	onShop(t).press("4 m").sees("Detail", "java.net.ConnectException").misses("Suggested queries").fits().
		press("esc").sees("Suggested queries")
}

func TestThePatternsThatWereLeftOutAreOneKeyAway(t *testing.T) {
	s := newStory(t, "").withLog(variedLog()).open(Options{}).resize(200, 60).sees("14 patterns", "in 2 more patterns")
	s.press("G enter").misses("more patterns").press("Y")
	if rows := s.app.Page().Focused().Count; rows != 14 || !strings.Contains(s.clipboard(), "--max-evidence 200") {
		t.Errorf("%d rows, by %s", rows, s.clipboard())
	}
}

func TestEverySuggestionRuns(t *testing.T) {
	for _, scenario := range []string{"outage", "silent"} {
		s := onDemo(t, scenario).press("5")
		suggestions := s.evidence().Suggestions
		if len(suggestions) == 0 {
			t.Fatal("no suggestions")
		}
		for _, suggestion := range suggestions {
			p := s.press("enter").app.Page()
			if p.Crumb != suggestion.Title || p.Request.Failure != nil || p.Panes[0].Count == 0 {
				t.Errorf("%s shows:\n%s", suggestion.Command, s.screen())
			}
			s.press("esc j")
		}
		s.sees("warn+").misses("service=")
	}
}

func TestLiveModeFlagsNewPatternsAndKeepsTheSelection(t *testing.T) {
	s := onShop(t).moveTo("Coupon").press("f").sees("● LIVE").timePasses().misses("appeared")
	for i := range 400 {
		s.appendLog(logLine(time.Hour+time.Duration(i)*time.Millisecond, "fatal", "ledger", "Journal is corrupt"))
	}
	s.timePasses().sees("880 events", "1 pattern just appeared").selects("Coupon")
	s.moveTo("Journal is corrupt").selects("●").press("f").misses("LIVE")
	s.appendLog(logLine(61*time.Minute, "error", "ledger", "One more"))
	s.timePasses().sees("880 events").press("r").sees("881 events")
}

func TestTheTourLeadsThroughBothScenarios(t *testing.T) {
	for _, scenario := range []string{"outage", "silent"} {
		s := newStory(t, "")
		s.must(s.session.UseDemo(scenario))
		s.open(Options{Tour: true}).resize(80, 24).sees("Patterns", "Traces", "Suggested queries")
		for i, step := range tourSteps() {
			if s.app.tour.step == i+1 {
				s.sees("Tour " + string(rune('1'+i)))
			}
			for presses := 0; s.app.tour.step == i+1; presses++ {
				if s.press(step.key); step.key == "5" {
					s.press("enter")
				}
				if presses > 4 {
					t.Fatalf("%s: the step does not end:\n%s", scenario, s.screen())
				}
			}
		}
		s.press("esc").misses("Tour ")
	}
}

func TestLiveModeFlagsAPatternThatRanksLast(t *testing.T) {
	s := newStory(t, "").withLog(variedLog()).open(Options{}).resize(80, 24).press("f").timePasses().misses("appeared")
	reading := s.selection()
	s.appendLog(logLine(14*time.Second, "warn", "mail", "Outbox is full"))
	s.timePasses().sees("1 pattern just appeared", "Outbox is full").selects(reading[strings.LastIndex(reading, "  "):])
}

func TestATallScreenShowsThePatternsLatestLines(t *testing.T) {
	s := onShop(t).misses("latest lines").resize(200, 60).fits().sees("latest lines", "10:59:56.020  Connection refused to 10.0.0.2:6379")
	s.moveTo("QUIET").sees("10:39:56.020  Receipt 5599 sent").misses("10:59:56.020")
	s.send(keyMsg("k")).press("enter esc").sees("10:59:56.020  Connection refused")
}

func TestNothingIsDrawnWhereALineWasSilent(t *testing.T) {
	s := onDemo(t, "silent").resize(200, 60)
	timeline, quiet := s.app.Page().Timeline, s.evidence().Quiet[0]
	step := timeline.To.Sub(timeline.From) / time.Duration(len(timeline.Whole))
	for i, count := range timeline.Whole {
		if start := timeline.From.Add(step * time.Duration(i)); (count == 0) != !start.Before(quiet.Since) {
			t.Errorf("%v lines at %s, and quiet since %s", count, start, quiet.Since)
		}
	}
}

func TestOneServiceTakesNoColumnOfANarrowScreen(t *testing.T) {
	s := newStory(t, "").withLog(logLine(0, "error", "api", "Disk is full")).open(Options{})
	if s.selects("api").resize(80, 24); strings.Contains(s.selection(), "api") {
		t.Errorf("the row is %q", s.selection())
	}
}

func TestTheSelectedLineIsNotMarkedAsTheOnset(t *testing.T) {
	onShop(t).moveTo("Coupon").press("enter").sees("^ 10:00:01").misses("▲")
}

func TestAPatternOfSeveralServicesSaysSo(t *testing.T) {
	log := logLine(0, "error", "api", "Disk is full") + logLine(time.Second, "error", "web", "Disk is full")
	newStory(t, "").withLog(log).open(Options{}).resize(80, 24).selects("api+")
}
