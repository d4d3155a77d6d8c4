package tui

import (
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core/demo"
)

func TestTheFirstScreenAnswersTheFiveQuestions(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {200, 60}} {
		newStory(t, "").withLog(shopLog()).open(Options{}).resize(size[0], size[1]).fits().selects("ERROR").sees(
			"Connection refused to <ip>", "ConnectException", // what broke
			"▲ onset 10:40:00", "not over", // when
			"NEW #1", "QUIET", // what is new
			"version=2.0",                       // what the failures share
			"hit 300 requests", "gateway → pay", // which requests were hit
			"Patterns", "Traces", "Suggested queries", "480 events",
		)
	}
}

func TestTheDemoShowsWhatWasDeployed(t *testing.T) {
	onDemo(t, "outage").resize(80, 24).sees("version 3.7.2 → 3.8.0", "State changes").
		resize(200, 60).sees("version 3.7.2 → 3.8.0  deploys/current")
}

func TestASilentFailureComesFirst(t *testing.T) {
	s := onDemo(t, "silent").selects("notifier").selects("Tickets for booking").misses("NEW")
	s.press("2").moveTo("Tickets for booking").press("enter").sees("newest first", "all levels", "service=notifier").selects("14:24:")
}

func TestPanesFollowTheSelectedPattern(t *testing.T) {
	s := onShop(t).sees("100% here", "Connection refused to 10.0.0.1:6379").misses("of other patterns")
	s.moveTo("Coupon").sees("Coupon 100 has expired", "of other patterns").misses("100% here")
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
	s.press("2 G enter").misses("more patterns").press("Y")
	if rows := s.app.Page().Focused().Count; rows != 14 || !strings.Contains(s.clipboard(), "--max-evidence 200") {
		t.Errorf("%d rows, by %s", rows, s.clipboard())
	}
}

func TestEverySuggestionRuns(t *testing.T) {
	for _, scenario := range scenarios() {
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
	s.timePasses().sees("880 events").selects("Coupon")
	s.moveTo("Journal is corrupt").selects("●").press("f").misses("LIVE")
	s.appendLog(logLine(61*time.Minute, "error", "ledger", "One more"))
	s.timePasses().sees("880 events").press("r").sees("881 events")
}

func TestTheTourLeadsThroughEveryScenario(t *testing.T) {
	for _, scenario := range scenarios() {
		s := newStory(t, "")
		s.must(s.session.UseDemo(scenario))
		s.open(Options{Tour: true}).resize(80, 24).sees("Patterns", "Traces", "Suggested queries")
		for i, step := range tourSteps() {
			s.sees("Tour " + string(rune('1'+i)))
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
	s := newStory(t, "").withLog(variedLog()).open(Options{}).resize(80, 24).press("2 f").moveTo("broker").timePasses().misses("appeared")
	s.appendLog(logLine(14*time.Second, "warn", "mail", "Outbox is full"))
	s.timePasses().sees("1 pattern just appeared").selects("broker").press("g").selects("●").selects("Outbox is full")
}

func TestATallScreenShowsThePatternsLatestLines(t *testing.T) {
	s := onShop(t).misses("latest lines").resize(200, 60).fits().sees("latest lines", "10:59:56.020  Connection refused to 10.0.0.2:6379")
	s.moveTo("QUIET").sees("10:39:56.020  Receipt 5599 sent").misses("10:59:56.020")
	s.send(keyMsg("k")).press("enter esc").sees("10:59:56.020  Connection refused")
}

func TestNothingIsDrawnWhereALineWasSilent(t *testing.T) {
	s := onDemo(t, "silent").resize(200, 60).press("2 g")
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

func scenarios() (names []string) {
	for _, scenario := range demo.Scenarios {
		names = append(names, scenario.Name)
	}
	return names
}

// calmLog is an hour in which one service logs a line every four seconds.
func calmLog() string {
	var log strings.Builder
	for i := range 900 {
		log.WriteString(logLine(time.Duration(i)*4*time.Second, "warn", "cart", []string{"Coupon has expired", "Basket is large"}[i%3/2]))
	}
	return log.String()
}

func (s *story) ledgerBreaks() *story {
	for i := range 200 {
		s.appendLog(logLine(time.Hour+time.Duration(i)*50*time.Millisecond, "fatal", "ledger", "Journal is corrupt"))
	}
	return s.timePasses()
}

func TestLiveModeGoesToANewFirstLeadUnlessTheUserHasMoved(t *testing.T) {
	watching := func() *story {
		return newStory(t, "").withLog(calmLog()).open(Options{}).resize(80, 24).sees("Nothing changed").press("f")
	}
	watching().ledgerBreaks().sees("New first lead in ledger").selects("ERROR").selects("Journal is corrupt")
	watching().press("j").selects("Basket").ledgerBreaks().sees("New first lead in ledger").selects("Basket")
}
