package tui

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/opensearch/opensearchtest"
)

func TestOnACluster(t *testing.T) {
	index := opensearchtest.Load(t, opensearchtest.Dynamic, []byte(shopLog()))
	spans := opensearchtest.Load(t, opensearchtest.Dynamic, []byte(`{"traceId":"00000000000000000000000000abc258","spanId":"00000000000000a1","parentSpanId":"",`+
		`"name":"POST /orders","kind":"SPAN_KIND_SERVER","serviceName":"gateway","startTime":"2026-03-10T10:40:00Z","endTime":"2026-03-10T10:40:00.025Z","durationInNanos":25000000}`+"\n"))
	open := func(t *testing.T, in query.Scope) *story {
		s := newStory(t, fmt.Sprintf("[sources.prod]\nurl = %q", opensearchtest.URL(t)))
		s.session.Now = shopCloses
		return s.open(Options{Input: core.InvestigateInput{Scope: in}}).resize(160, 40)
	}

	t.Run("from the index to a suggestion", func(t *testing.T) {
		s := open(t, query.Scope{From: "1h"}).sees("Index", "type to narrow").types(index).press("enter")
		s.sees("This cluster has spans").types("only the logs").press("enter").sees("480 events", "▲ onset 10:40:00", "version=2.0")
		s.press("enter").sees("300 events").press("enter t").sees("Accepted order 5600").press("c").selects("this ►")
		s.press("esc esc esc V").sees("10.0.0.1 75%").press("esc esc 5 enter")
		if p := s.app.Page(); p.Request.Failure != nil || p.Panes[0].Count == 0 {
			t.Errorf("the suggestion shows:\n%s", s.screen())
		}
	})
	t.Run("a relative window is read once", func(t *testing.T) {
		s := open(t, query.Scope{Index: index}).sees("10:45–11:00 UTC", "270 events")
		s.session.Now = func() time.Time { return shopCloses().Add(5 * time.Minute) }
		s.press("a").sees("270 events").press("Y r").sees("10:50–11:05 UTC", "180 events").press("esc").sees("180 events")
		if !strings.Contains(s.clipboard(), "--from 2026-03-10T10:45:00Z --to 2026-03-10T11:00:00Z") {
			t.Errorf("copied %s", s.clipboard())
		}
	})
	t.Run("live mode keeps the window's length and ends it now", func(t *testing.T) {
		s := open(t, query.Scope{Index: index, From: "2026-03-10T10:00:00Z", To: "2026-03-10T10:10:00Z"}).sees("30 events")
		s.press("f").sees("● LIVE", "10:50–11:00 UTC", "180 events").press("2").moveTo("Coupon")
		s.session.Now = func() time.Time { return shopCloses().Add(time.Minute) }
		s.timePasses().sees("10:51–11:01 UTC", "162 events").selects("Coupon").press("[").misses("LIVE")
	})
	t.Run("tools", func(t *testing.T) {
		s := open(t, query.Scope{Index: index, From: "1h"}).press("H").sees("prod answers", "Health")
		s.press("D /").types(index).press("enter").selects("2,880").press("enter Q")
		s.types(`{"query":{"term":{"pod.keyword":"pay-a"}},"aggs":{"versions":{"terms":{"field":"version.keyword"}}}}`).press("enter")
		s.sees("100 hits", `"doc_count": 100`).press("j").sees(`"pod": "pay-a"`)
		s.press("enter ctrl+u").types(`{"script":{"script":"1"}}`).press("enter").sees("✗", "script")
	})
	t.Run("patterns show while the cluster counts", func(t *testing.T) {
		s := newStory(t, fmt.Sprintf("[sources.prod]\nurl = %q\nindex = %q", opensearchtest.URL(t), index))
		s.session.Now = shopCloses
		release := s.gate.hold("Census")
		s.launch(Options{}).awaits("Connection refused to <ip>:<port>").sees("counts and trends follow").send(keyMsg("enter")).sees("Nothing is selected")
		release()
		s.idle().sees("270 events").misses("counts and trends follow")
	})
	t.Run("first run", func(t *testing.T) { connectsAtFirstRun(t, index, spans) })
}

func connectsAtFirstRun(t *testing.T, index, spans string) {
	const password = "correct-horse-battery"
	proxy := opensearchtest.NewProxy(t, func(_ int, w http.ResponseWriter, r *http.Request, server http.Handler) {
		if user, given, _ := r.BasicAuth(); user != "reader" || given != password {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		server.ServeHTTP(w, r)
	})
	s := newStory(t, "")
	s.session.Now = shopCloses
	s.open(Options{}).moveTo("Add a source").press("enter").types(proxy.URL).press("tab").types("prod").press("tab")
	s.press("tab right tab").types("reader").press("tab").types("wrong-password").misses("wrong-password").press("enter").sees("✗", "Add a source")
	if _, err := os.Stat(s.session.Config().Path); err == nil {
		t.Fatal("a source that did not answer was saved")
	}
	s.press("ctrl+u").types(password).press("enter").sees("Index", "type to narrow").press("esc").sees("Add a source")
	s.press("enter").types(index).sees("2,880 documents").press("enter").sees("This cluster has spans")
	s.types(spans).press("enter").sees("✓ Connected", "prod", "270 events")
	s.press("i").types("00000000000000000000000000abc258").press("enter").sees("gateway POST /orders", "Connection refused")
	if saved := s.read(filepath.Join(s.dir, "config.toml")); !strings.Contains(saved, proxy.URL) || !strings.Contains(saved, index+","+spans) || strings.Contains(saved, password) {
		t.Errorf("the configuration is\n%s", saved)
	}
}
