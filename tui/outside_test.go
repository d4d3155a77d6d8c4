package tui

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

// outside stands in for a status API and for the web search service.
type outside struct {
	configuration string

	mutex   sync.Mutex
	release string
	queries []string
	refuses bool
}

const goodKey, badKey = "tvly-0123456789abcdef-a1b2", "tvly-0123456789abcdef-dead"

func outsideWorld(t testing.TB) *outside {
	o := &outside{release: `{"version":"1.9","canary":true}`}
	server := httptest.NewServer(o)
	t.Cleanup(server.Close)
	o.configuration = fmt.Sprintf(`
[world.sources.deploys]
base_url = %[1]q
[world.sources.deploys.endpoints.current]
path = "/current"
fields = { release = "/release" }
[world.sources.deploys.endpoints.regional]
path = "/current"
fields = { region = "/region" }
query = { region = { type = "enum", values = ["eu", "us"], required = true } }
[web]
enabled = true
base_url = %[1]q
key_refs = ["SEARCHOPS_TEST_WEB_KEY"]
`, server.URL)
	return o
}

func (o *outside) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	w.Header().Set("Content-Type", "application/json")
	switch {
	case r.URL.Path == "/current":
		fmt.Fprintf(w, `{"release":%s,"region":%q}`, o.release, r.URL.Query().Get("region"))
	case strings.Contains(r.Header.Get("Authorization"), badKey):
		http.Error(w, `{"detail":{"error":"invalid key"}}`, http.StatusUnauthorized)
	case o.refuses:
		http.Error(w, `{"detail":{"error":"the query is not allowed"}}`, http.StatusBadRequest)
	case r.URL.Path == "/usage":
		fmt.Fprint(w, `{"key":{"usage":1,"limit":100},"account":{"plan_usage":1,"plan_limit":100}}`)
	default:
		var search struct{ Query string }
		_ = json.NewDecoder(r.Body).Decode(&search)
		o.queries = append(o.queries, search.Query)
		fmt.Fprint(w, `{"answer":"Nothing listens.","results":[{"title":"Why \u001b[2Jrefused","url":"https://example.com/refused","content":"Check the port.","score":0.9}]}`)
	}
}

func (o *outside) with(change func()) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	change()
}

func (o *outside) searched() (queries []string) {
	o.with(func() { queries = slices.Clone(o.queries) })
	return queries
}

func withOutside(t *testing.T) (*story, *outside) {
	o := outsideWorld(t)
	return newStory(t, o.configuration).withLog(shopLog()).open(Options{}), o
}

func TestReadingSnapshottingAndComparingAnEndpoint(t *testing.T) {
	s, o := withOutside(t)
	s.press("W").selects("deploys/current").press("o").sees("Reading", "1.9").press("esc")
	s.press("enter").sees("No snapshot yet").press("n").sees("✓ Stored", "the first", "No snapshot comes before")
	o.with(func() { o.release = `{"version":"2.0","pool":4}` })
	s.press("d").sees("+ now", `"1.9" → "2.0"`).press("d n g").selects("Δ changed").sees(`"1.9" → "2.0"`, "+  release", "−  release").misses("+ now")
	s.press("n g").selects("the same").sees("✓ Nothing differs").press("G space g").sees("◆ marked", `"1.9" → "2.0"`)
	s.press("G enter").sees("Snapshot", "canary").press("esc esc H").sees("1 of 2 endpoints answered")
}

func TestAnEndpointAsksForItsParameters(t *testing.T) {
	s, _ := withOutside(t)
	s.press("W j o").sees("◉ eu", "○ us").press("right enter").sees("Reading", "region  us")
}

func TestAStateChangeLeadsToItsDiff(t *testing.T) {
	onDemo(t, "outage").resize(80, 24).press("6 enter").sees("deploys/current", "+ now", "3.7.2 → 3.8.0").selects("14:20:00")
}

func TestWebSearchExistsOnlyWhenEnabled(t *testing.T) {
	onShop(t).press("w").misses("Search the web").press(":").types("web").sees("Nothing matches")
}

func TestAWebSearchIsProposedWithoutValuesAndSentOnlyOnEnter(t *testing.T) {
	s, o := withOutside(t)
	s.press("enter w").sees("› Connection refused", "off this machine").press("esc w").types(" redis")
	if sent := o.searched(); len(sent) > 0 {
		t.Fatalf("%q was sent early", sent)
	}
	s.press("enter").sees("Why refused", "Check the port.", "untrusted", "Nothing listens.", "without a key").fits()
	if sent := o.searched(); len(sent) != 1 || !strings.HasSuffix(sent[0], " redis") || strings.ContainsAny(sent[0], "<0") {
		t.Errorf("sent %q", sent)
	}
	o.with(func() { o.refuses = true })
	s.press("r").sees("Showing the last good data", "Why refused").press("w enter").sees("✗", "r try again").misses("No page was found")
}

func TestManagingWebKeys(t *testing.T) {
	t.Setenv("SEARCHOPS_TEST_WEB_KEY", "tvly-0123456789abcdef-envy")
	s, _ := withOutside(t)
	s.press("ctrl+k").selects("…envy").press("d").sees("✗", "environment")
	s.press("n").types(badKey).sees("••••").misses("tvly").press("enter").sees("✓ Added …dead")
	s.moveTo("…dead").press("enter").selects("revoked").selects("✗")
	s.press("R").sees("Replace …dead").press("down enter").types(goodKey).press("enter T").selects("…a1b2").selects("✓").misses("tvly")
	s.press("d enter").selects("…a1b2").press("d down enter").sees("✓ Removed", "1 key")
}
