package tui

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// slowLog is twenty minutes with a request each second, to one of two hosts. In the
// second half, those to cart-2 take over a second.
func slowLog() string {
	var log strings.Builder
	for i := range 1200 {
		host, ms := []string{"cart-1", "cart-2"}[i%2], 8+i%5
		if i >= 600 && host == "cart-2" {
			ms = 1000 + i
		}
		fmt.Fprintf(&log, `{"timestamp":%q,"level":"info","service":"cart","message":"request completed","host":%q,"zone":"z%d","duration_ms":%d}`+"\n",
			shopOpens.Add(time.Duration(i)*time.Second).Format(time.RFC3339), host, i%3, ms)
	}
	return log.String()
}

func onSlowCart(t testing.TB) *story {
	return newStory(t, "").withLog(slowLog()).open(Options{}).resize(80, 24)
}

func TestOneKeySaysWhatSetsASlowLeadApart(t *testing.T) {
	s := onSlowCart(t).selects("SLOW").sees("■ p95").press("d").fits().selects("host=cart-2").selects("100%").misses("zone=")
	s.press("enter").sees("cart-2", "300 events").selects("1.6 s")
}

func TestTheSlowestEventsAreComparedWithTheFaster(t *testing.T) {
	s := onSlowCart(t).press("O").sees("slowest first", "Took").selects("2.2 s")
	s.press("d").sees("durationMs >= 1959", "121 events").selects("host=cart-2")
	s.press("esc O").sees("newest first")
}

func TestAStretchOfTheTimelineIsComparedWithTheRest(t *testing.T) {
	s := onShop(t).press("v d").sees("–the end", "the rest", "version=2.0", "Receipt <num> sent")
	s.moveTo("version=2.0").press("+").sees("filter  version=2.0", "300 events")
	s.press("u v enter H H H d").sees("10:24:").misses("the end")
}

func TestPercentilesAreChartedInPlaceOfCounts(t *testing.T) {
	s := onSlowCart(t).press("%").types("host").press("enter").selects("cart-2").selects("2.1 s").sees("■ p95 of cart-2", "peak 2.2 s")
	s.press("j").sees("■ p95 of cart-1", "peak 12 ms")
	s.press("#").types("count").press("enter").sees("all values").misses("p95")
}

func TestListsTakeColumnsAndWrap(t *testing.T) {
	s := onShop(t).resize(80, 24).press("enter |").types("region").press("enter").sees("region").selects("eu west")
	s.press("enter").moveTo("version").press("| esc").selects("2.0").misses("6379")
	s.press(`\`).fits().selects("6379").press("j j").selects("10:40:08").press("G").fits().press("| enter").sees("no longer show region").selects("region=eu west")
}

func TestMuting(t *testing.T) {
	s := onShop(t).moveTo("Coupon").press("N").sees("✓ Muted", "480 events").misses("Coupon <num>").selects("muted").selects("180").selects("in 1 muted pattern")
	s.open(Options{}).press("N").sees("a lead cannot be muted").press("2 g N").selects("NEW #1")
	s.moveTo("muted").press("enter").moveTo("Coupon").press("N").misses("Coupon").press("esc").sees("Coupon <num>").misses("muted pattern")
}

func TestSavedViews(t *testing.T) {
	s := onShop(t).press("/").types("pod=pay-a").press("enter F enter").types("pod a").press("enter").sees("✓ Saved")
	s.press("x F").types("save").press("enter").types("pod a").press("enter").sees("pod a exists").press("enter")
	s.press("S").types("silent").press("enter :").types("view: pod").sees("pod=pay-a").press("enter").sees("100 events", "pod=pay-a")
	s.press("F").types("remove").press("enter down enter F").misses("View: pod a")
}

func TestADamagedStoreOfViewsLeavesThePaletteWorking(t *testing.T) {
	s := onShop(t)
	s.must(os.MkdirAll(filepath.Join(s.dir, "data"), 0o700))
	s.must(os.WriteFile(filepath.Join(s.dir, "data", "views.json"), []byte("{"), 0o600))
	s.press(":").sees("views.json").types("mapping").press("enter").sees("Roles")
}

func TestAListShowsWhatAStructuredLineKeepsBesideItsMessage(t *testing.T) {
	log := logLine(0, "warn", "cart", "request completed", "method", "POST", "path", "/api/login", "status", "401", "client", "203.0.113.9")
	newStory(t, "").withLog(log).open(Options{}).press("a").selects("request completed  POST /api/login 401  client=203.0.113.9").misses("path=")
}

func TestReadingAFurtherSource(t *testing.T) {
	s := newStory(t, "[sources.mail]\nprovider = \"files\"\npaths = [\"mail.log\"]").withLog(shopLog())
	s.must(os.WriteFile(filepath.Join(s.dir, "mail.log"), []byte(logLine(time.Second/2, "error", "mail", "Outbox is full")), 0o600))
	s.open(Options{}).press("& enter").sees("481 events").press("a").sees("Source", "shop.log").selects("mail").selects("Outbox is full")
}

func TestAViewKeepsItsBaseline(t *testing.T) {
	s := onShop(t).press("@").types("yesterday").press("enter").resize(160, 40).sees("vs yesterday")
	s.press("F enter").types("daily").press("enter u").misses("vs yesterday")
	s.press(":").types("view: daily").press("enter").sees("vs yesterday")
}

func TestSplittingABreakdownByASecondField(t *testing.T) {
	var log string
	for i, pair := range [][2]string{{"a", "eu"}, {"a", "eu"}, {"a", "us"}, {"b", "us"}} {
		log += logLine(time.Duration(i)*time.Second, "error", "cart", "Call failed", "pod", pair[0], "zone", pair[1])
	}
	s := newStory(t, "").withLog(log).open(Options{}).press("B").types("pod").press("enter space").types("zone").press("enter")
	s.sees("pod / zone", "· eu").press("down down").selects("· us").press("enter").sees("pod=a", "zone=us", "1 event")
	s.press("esc space").misses("· eu")
}

func TestTheFilterBarKnowsTheExplicitNameOfARole(t *testing.T) {
	onShop(t).press("/").types("role.status=502").sees("where role.status=502")
}
