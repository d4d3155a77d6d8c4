package tui

import (
	"strings"
	"testing"
	"time"
)

func TestFromPatternToLinesToEventToTraceAndBack(t *testing.T) {
	s := onShop(t).press("enter").sees("Overview › Connection refused", "300 events", "200 of 300 loaded")
	s.press("j j").selects("10:40:08.020").press("enter").
		sees("› Event 10:40:08.020", "java.net.ConnectException: refused", "at shop.Cache.open", "pod", "pay-b")
	s.press("t").sees("› Trace 00000000…", "3 events", "2 services", "Accepted order 5602", "━━✗").selects("+20ms")
	s.press("esc").sees("Fields").press("esc").selects("10:40:08.020").press("esc").selects("NEW #1").misses("Overview ›")
}

func TestLinesLoadAsOneScrolls(t *testing.T) {
	onShop(t).press("enter G G").selects("10:59:56.020").sees("300 of 300").misses("loaded").
		press("o").sees("newest first", "1 of 200").selects("10:59:56.020")
}

func TestSteppingThroughEventsMovesTheList(t *testing.T) {
	onShop(t).press("enter enter n n N").sees("Event 10:40:04.020").press("esc").selects("10:40:04.020")
}

func TestTheLinesAroundAnEvent(t *testing.T) {
	s := onShop(t).press("c").sees("Around 10:40:00.020", "service=pay", "Receipt 5599 sent").selects("this ►").misses("Accepted order")
	s.press("o").sees("Accepted order 5600").misses("service=pay").selects("this ►")
}

func TestTheValuesOfEachSlot(t *testing.T) {
	s := onShop(t).press("V").sees("10.0.0.1 75% · 10.0.0.2 25%", "6379 100%")
	s.press("enter j").selects("10.0.0.2").press("enter").sees("75 events").selects("10.0.0.2:6379")
}

func TestAFilterFromAFieldHoldsOnEveryScreen(t *testing.T) {
	s := onShop(t).press("enter enter").moveTo("pod").sees("Common values", "67%")
	s.press("+").sees("pod=pay-a", "100 events").misses("› Event")
	s.press("esc").sees("pod=pay-a", "100 events").misses("Coupon")
	s.press("A").sees("pod=pay-a", "600 events").press("esc")
	s.press("enter enter").moveTo("pod").press("-").sees("pod!=pay-a", "200 events").misses("pod=pay-a")
	s.press("esc x").sees("480 events")
}

func TestBreakingDownByAField(t *testing.T) {
	s := onShop(t).press("enter enter").moveTo("pod").press("b").sees("By pod", "300 events").selects("pay-b").selects("200")
	var part float64
	for _, count := range s.app.Page().Timeline.Part {
		part += count
	}
	if part != 200 {
		t.Errorf("the timeline marks %v events of pay-b", part)
	}
	s.press("j enter").sees("100 events", "pod=pay-a").press("esc").selects("pay-a").misses("pod=pay-a")
	s.press("b").types("vers").press("enter").sees("By version").selects("2.0")
	s.press("#").types("card").press("enter").types("pod").press("enter").sees("cardinality of pod: 2")
}

func TestFollowingShowsEachLineOnceAndLeavesTheSelectionAlone(t *testing.T) {
	s := onShop(t).press("a f").awaits("200 events").sees("following")
	s.appendLog(logLine(time.Hour, "error", "pay", "The first to arrive"))
	s.awaits("201 events").selects("The first to arrive").press("k")
	reading := s.selection()
	s.appendLog(logLine(time.Hour, "info", "pay", "Below the level") + logLine(time.Hour, "error", "pay", "The second to arrive"))
	s.awaits("202 events").selects(reading).press("G").selects("The second to arrive").misses("Below the level")
	s.press("f").misses("LIVE").sees("The second to arrive")
}

func TestLogTextStaysText(t *testing.T) {
	s := newStory(t, "").withLog(hostileLog()).open(Options{}).fits().sees("[red]", "支付服务")
	for range s.app.Page().Focused().Count {
		s.fits().press("enter").fits().press("enter").fits().press("y esc esc j")
		if strings.ContainsAny(s.clipboard(), "\x1b\a\r") {
			t.Errorf("the clipboard got %q", s.clipboard())
		}
	}
	s.press("a").sees("first line ↵ second line").misses("hunter2")
}

func TestLinesWrittenSinceTheOverviewAreNotPutInItsWindow(t *testing.T) {
	s := onShop(t).moveTo("Coupon")
	s.appendLog(logLine(3*time.Hour, "warn", "cart", "Coupon 1 has expired"))
	s.press("enter").sees("181 events", "from Mar 10 10:00:00 UTC", "12:30").misses("10:00–10:59")
	s.press("esc").sees("10:00–10:59", "480 events")
}
