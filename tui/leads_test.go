package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
)

// slowPackage is a package with three leads, as a slow release would give it.
func slowPackage() *investigate.Package {
	at := func(minutes int) time.Time { return shopOpens.Add(time.Duration(minutes) * time.Minute) }
	onset, over := at(20), at(45)
	release := investigate.Mark{Kind: investigate.MarkRelease, At: at(19), Service: "pay", Instance: "pay-a", From: "1.9", To: "2.0"}
	p50, p95 := slices.Repeat([]float64{9}, 60), slices.Repeat([]float64{30}, 60)
	copy(p95[20:45], slices.Repeat([]float64{1800}, 25))
	return &investigate.Package{
		SchemaVersion: investigate.SchemaVersion,
		Summary: investigate.Summary{Source: "shop.log", From: at(0), To: at(60), Complete: true, Onset: &onset,
			Baseline: &investigate.Baseline{Range: logs.Range{From: at(-60), To: at(0)}, Origin: investigate.Previous},
			Examined: investigate.Examined{Counts: true, Durations: []string{"lines"}, Requests: 900, Missing: []string{"There are no spans."}}},
		Marks: []investigate.Mark{release, {Kind: investigate.MarkRestart, At: at(50), Service: "cart"}},
		Leads: []investigate.Lead{{
			Kind: investigate.KindSlow, Service: "pay", Title: "GET /baskets/<num> takes 1.3 s, usually 9 ms", Since: onset, Until: &over,
			Observed: 1310, Usual: 9, Unit: investigate.UnitMs, After: &release, SeenIn: []string{"gateway"}, TraceIDs: []string{"slow-request"},
			SharedFields: []investigate.SharedField{{Field: "pod", Value: "pay-a", Share: 1}},
			Impact:       &investigate.Impact{Requests: 196, Share: 0.49, Routes: []string{"POST /orders"}},
			Related:      []investigate.Related{{Kind: investigate.KindError, Service: "gateway", Title: "Upstream timed out after <duration>", Since: at(21)}},
			Sample:       &investigate.Sample{ID: "shop.log:7", Time: onset, Message: "Checked basket 5300"},
			Chart: &investigate.Chart{Start: at(0), StepMs: 60_000, Unit: investigate.UnitMs,
				Lines: []investigate.ChartLine{{Name: "p50", Values: p50}, {Name: "p95", Values: p95}}},
			Next: &investigate.Suggestion{Tool: core.Logs.Tool, Args: []byte(`{"service":"pay","where":["pod=pay-a"],"query":"basket"}`)},
		}, {
			Kind: investigate.KindError, Service: "mail", Since: at(30), Observed: 12, Unit: investigate.UnitEvents,
			Title:  "Could not hand the order confirmation to the relay after <num> attempts with backoff: certificate has expired",
			Sample: &investigate.Sample{ID: "shop.log:9", Time: at(30), Message: "Could not hand over", Error: "x509: not valid after May"},
			Chart:  &investigate.Chart{Start: at(0), StepMs: 1_800_000, Unit: investigate.UnitEvents, Lines: []investigate.ChartLine{{Name: "events", Values: []float64{0, 12}}}},
		}, {Kind: investigate.KindQuiet, Service: "audit", Title: "Stopped logging", Since: at(40)}},
	}
}

// onPackage opens a saved package at 80×24, with the shop's log as its source.
func onPackage(t testing.TB, saved *investigate.Package) *story {
	s := newStory(t, "").withLog(shopLog())
	return s.open(Options{Package: saved, Input: core.InputOf(s.session, saved)}).resize(80, 24).fits()
}

func TestTheFirstLeadIsToldInFullOnASmallScreen(t *testing.T) {
	onPackage(t, slowPackage()).selects("SLOW").sees(
		"pay  GET /baskets/<num> takes 1.3 s, usually 9 ms", "10:20:00–10:45:00, over", "pod=pay-a",
		"after release 1.9 → 2.0 of pay-a at 10:19:00", "hit 196 requests (49%) on POST /orders", "seen in gateway",
		"↳ gateway  Upstream timed out", "certificate has expired", "Stopped logging",
		"Patterns", "Traces", "Suggested queries")
}

func TestTheTimelineAndThePanesFollowTheLead(t *testing.T) {
	s := onPackage(t, slowPackage()).sees("■ p50", "■ p95", "peak 1.8 s", "▲ onset 10:20:00", "▼ over 10:45:00", "↻ 1 restart", "Δ 1 release", "slow-request", "Checked basket 5300")
	s.press("j").sees("■ events of this lead", "peak 12 in 30m", "▲ since 10:30:00", "since 10:30:00, not over").misses("p95", "▼", "slow-request")
	s.press("4").sees("Could not hand over: x509", "12 events, usually 0").press("enter").sees("› Event 10:30:00", "x509: not valid after May")
}

func TestEnterOnALeadListsItsEvents(t *testing.T) {
	s := onPackage(t, slowPackage()).press("enter").sees("› GET /baskets", "300 events", "Checked basket 5897").misses("Receipt")
	s.press("esc").selects("SLOW").misses("filter pod=").press("G enter").sees("This lead names no events")
}

func TestAClickSelectsALeadByAnyOfItsRows(t *testing.T) {
	onPackage(t, slowPackage()).click("certificate has expired").selects("ERROR").click("Stopped logging").selects("QUIET")
}

func TestNoLeadSaysHowMuchThatMeans(t *testing.T) {
	saved := slowPackage()
	saved.Leads, saved.Summary.Onset = []investigate.Lead{}, nil
	onPackage(t, saved).sees("Nothing changed against Mar 10 09:00–10:00 UTC", "counts over time, durations in lines, 900 requests", "Not examined  There are no spans.")
	saved.Recovered = []investigate.Related{{Service: "pay", Title: "Connection refused", Since: shopOpens}}
	onPackage(t, saved).sees("Nothing got worse", "Recovered     pay  Connection refused · at 10:00:00")
	saved.Summary.Complete = false
	onPackage(t, saved).sees("Nothing changed in what could be read")
	saved.Summary.Examined = investigate.Examined{}
	onPackage(t, saved).sees("Nothing could be compared").misses("Nothing changed")
	saved.Leads = nil
	onPackage(t, saved).sees("a version without leads").misses("Nothing changed", "Nothing could")
}

func TestTheCauseIsShownWhereverTheMessageIs(t *testing.T) {
	log := logLine(0, "error", "pay", "Charge failed", "error", "card network is down", "trace_id", "abcdef0123456789")
	s := newStory(t, "").withLog(log).open(Options{}).press("a")
	const whole = "Charge failed: card network is down"
	s.selects(whole).press("enter").sees(whole).press("t").sees(whole).press("c").selects(whole)
}

func TestARelatedChangeLeadsToItsLines(t *testing.T) {
	newStory(t, "").withLog(shopLog()).open(Options{}).sees("↳ pay").press("space").sees("600 events").selects("Receipt 5599 sent")
}

func TestTheEndOfATracebackIsShownWithoutScrolling(t *testing.T) {
	traceback := "Traceback (most recent call last):\n" + strings.Repeat("  File \"app.py\", line 7, in price\n    total()\n", 20) + "KeyError: 'rate'"
	s := newStory(t, "").withLog(logLine(0, "error", "pay", "Order failed", "stack_trace", traceback)).open(Options{}).resize(80, 24)
	s.press("a").selects("Order failed  ↵ KeyError: 'rate'").press("enter").sees("KeyError: 'rate'")
}

func TestTheOtherPanesFoldBeforeALeadIsCut(t *testing.T) {
	saved := slowPackage()
	saved.Leads[0].Title = strings.Repeat("a very long message ", 25) + "and its cause"
	onPackage(t, saved).sees("its cause", "seen in gateway", "Patterns", "Traces", "Suggested queries")
}
