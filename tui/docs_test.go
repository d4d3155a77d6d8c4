package tui

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
)

var update = flag.Bool("update", false, "rewrite the key tables in docs/console.md")

func TestTheManualListsEveryKey(t *testing.T) {
	const path, marker = "../docs/console.md", "<!-- The rest is generated from the bindings by: go test ./tui -run Manual -update -->\n"
	s := newStory(t, "[web]\nenabled = true").withLog(shopLog()).open(Options{})
	current := s.read(path)
	prose, _, found := strings.Cut(current, marker)
	if !found {
		t.Fatalf("%s lacks the line %s", path, marker)
	}
	want := prose + marker + keyTables(s.app)
	if *update {
		s.must(os.WriteFile(path, []byte(want), 0o600))
	} else if diff := cmp.Diff(current, want); diff != "" {
		t.Errorf("docs/console.md is out of date; run: go test ./tui -run Manual -update\n%s", diff)
	}
}

func keyTables(a *app) string {
	in := a.page().scope
	var own []group
	for _, s := range []screen{
		a.top(), a.newLines(in, ""), a.newEvent(in, logs.Event{}), a.newAround(logs.Event{}), a.newTrace(in, traceRef{}),
		a.newSlots(in, ""), a.newBreakdown(in, "", core.AggregateInput{}), a.newCensus(in), a.newMapping(), a.newIndices(),
		a.newQuery(""), a.newPinboard(), a.newEndpoints(), a.newSnapshots("", ""), a.newWeb(""), a.newWebKeys(),
	} {
		own = append(own, group{s.base().kind, s.bindings()})
	}
	overlays := []group{
		{"A list", a.pick("", nil).bindings()},
		{"A text bar", a.prompt("", "", nil).bindings()},
		{"A form", a.fill("", "").bindings()},
		{"The timeline", (&spanPicker{}).bindings()},
	}
	var out strings.Builder
	write := func(heading, first string, groups []group) {
		fmt.Fprintf(&out, "\n### %s\n\n| %s | Keys | Action |\n|---|---|---|\n", heading, first)
		for _, g := range groups {
			for _, b := range g.bindings {
				keys := "palette"
				if b.keys != "" {
					keys = "`" + strings.Join(b.spelt(), "` `") + "`"
				}
				fmt.Fprintf(&out, "| %s | %s | %s |\n", g.name, keys, b.help)
				g.name = ""
			}
		}
	}
	write("On every screen", "Group", a.sharedGroups())
	write("On one screen", "Screen", own)
	write("While choosing or typing", "In", overlays)
	return out.String()
}
