package core_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/world"
)

func TestAnInvestigationComparesRelatedEndpoints(t *testing.T) {
	var version atomic.Value
	var broken atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case broken.Load() && r.URL.Path == "/dead":
			http.Error(w, "down", http.StatusInternalServerError)
		case broken.Load() && r.URL.Path == "/silent":
			<-r.Context().Done()
		default:
			fmt.Fprintf(w, `{"version":%q}`, version.Load())
		}
	}))
	defer server.Close()
	var lines strings.Builder
	if err := demo.Write(&lines, "outage"); err != nil {
		t.Fatal(err)
	}
	text := fmt.Sprintf("[sources.app]\npaths = [%q]\nrelated = ['d/current', 'd/dead', 'd/silent', 'd/unwatched']\n[world.sources.d]\nbase_url = %q\n", writeLog(t, lines.String()), server.URL)
	for _, id := range []string{"current", "dead", "silent", "unwatched"} {
		text += fmt.Sprintf("endpoints.%s = { path = '/%[1]s', fields.version = '/version', query.env.default = 'prod' }\n", id)
	}
	configuration, err := config.Parse([]byte(text), "config.toml", t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	s := sessionOf(t, configuration)
	snapshot := func(minute int, running, endpoint string, params op.Values) time.Time {
		version.Store(running)
		s.Now = func() time.Time { return time.Date(2026, 5, 14, 14, minute, 0, 0, time.UTC) }
		return run(t, world.SnapshotOp, s, world.ReadInput{Source: "d", Endpoint: endpoint, Params: params}).ObservedAt
	}
	snapshot(0, "2.13.4", "current", nil)
	snapshot(0, "1", "dead", nil)
	snapshot(0, "1", "silent", nil)
	last := snapshot(10, "2.13.5", "current", nil)
	snapshot(15, "3.0.0", "current", op.Values{"env": "staging"})
	snapshot(40, "2.14.0", "current", nil)
	broken.Store(true)

	evidence := run(t, core.Investigate, s, core.InvestigateInput{})
	want := []investigate.StateChange{{Source: "d", Endpoint: "current", Field: "version", Before: "2.13.5", After: "2.14.0", SnapshotAt: last}}
	if diff := cmp.Diff(want, evidence.StateChanges); diff != "" || !evidence.Summary.Complete {
		t.Error(evidence.Summary.Complete, diff)
	}
	for _, words := range []string{"d/dead was not compared", "d/silent was not compared: it did not answer", "d/unwatched has no snapshot"} {
		if !slices.ContainsFunc(evidence.Warnings, func(w fault.Warning) bool { return strings.Contains(w.Message, words) }) {
			t.Errorf("no %q in %v", words, evidence.Warnings)
		}
	}
}

func TestTheDemoHasAWorldOfItsOwn(t *testing.T) {
	data, temp := t.TempDir(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	s := sessionOf(t, config.Empty(data))
	if err := s.UseDemo("outage"); err != nil {
		t.Fatal(err)
	}
	changes := run(t, core.Investigate, s, core.InvestigateInput{}).StateChanges
	if !slices.ContainsFunc(changes, func(c investigate.StateChange) bool { return c.Field == "version" && c.Before != c.After }) {
		t.Errorf("no new version in %v", changes)
	}
	newest := run(t, world.HistoryOp, s, world.HistoryInput{}).Snapshots[0]
	if diff := run(t, world.DiffOp, s, world.DiffInput{Before: newest.Previous, After: world.FreshRead}); diff.Total != len(changes) || !newest.Changed {
		t.Errorf("%+v", diff)
	}
	s.Close()
	for _, dir := range []string{data, temp} {
		if left, _ := os.ReadDir(dir); len(left) > 0 {
			t.Errorf("%v is left in %s", left, dir)
		}
	}
}
