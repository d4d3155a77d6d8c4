package tui

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/counts"
	"github.com/searchops-dev/searchops/tui/screen/events"
	"github.com/searchops-dev/searchops/tui/screen/habits"
	"github.com/searchops-dev/searchops/tui/screen/sources"
)

var update = flag.Bool("update", false, "rewrite the key tables in docs/console.md")

func TestTheManualListsEveryKey(t *testing.T) {
	const path, marker = "../docs/console.md", "<!-- The rest is generated from the bindings by: go test ./tui -run Manual -update -->\n"
	s, _ := withOutside(t)
	current := s.read(path)
	prose, _, found := strings.Cut(current, marker)
	if !found {
		t.Fatalf("%s lacks the line %s", path, marker)
	}
	want := prose + marker + keyTables(s)
	if *update {
		s.must(os.WriteFile(path, []byte(want), 0o600))
	} else if diff := cmp.Diff(current, want); diff != "" {
		t.Errorf("docs/console.md is out of date; run: go test ./tui -run Manual -update\n%s", diff)
	}
}

// keyTables visits each screen and dialog, and writes down its keys.
func keyTables(s *story) string {
	a, in := s.app, s.app.Page().Scope
	shared := a.sharedGroups()
	own := []screen.Group{a.groups()[0]}
	for _, open := range []func(){
		func() { a.Push(events.NewLines(a.Context, in, "")) },
		func() { a.Push(events.NewEvent(a.Context, in, logs.Event{})) },
		func() { a.Push(events.NewAround(a.Context, logs.Event{})) },
		func() { s.press("t") },
		func() { a.Push(counts.NewSlots(a.Context, in, "")) },
		func() { s.press("B enter") },
		func() { s.press("d") },
		func() { s.press("R") },
		func() { s.press("A") },
		func() { a.Push(habits.NewMutes(a.Context)) },
		func() { s.press("M") },
		func() { s.press("D") },
		func() { sources.PromptQuery(a.Context); s.press("enter") },
		func() { s.press("P") },
		func() { s.press("W") },
		func() { s.press("W enter") },
		func() { s.press("w").types("refused").press("enter") },
		func() { s.press("ctrl+k") },
	} {
		open()
		own = append(own, a.groups()[0])
		a.PopTo(1)
	}
	own = slices.Insert(own, 5, screen.Group{Name: "Trace with spans", Bindings: onSpans(s).opensSlowRequest().app.Top().Bindings()})
	var overlays []screen.Group
	for _, dialog := range [][2]string{{"A list", ":"}, {"A text bar", "/"}, {"A form", "ctrl+k n"}, {"The timeline", "v"}} {
		overlays = append(overlays, screen.Group{Name: dialog[0], Bindings: s.press(dialog[1]).app.Overlay.Bindings()})
		s.press("esc").app.PopTo(1)
	}
	var out strings.Builder
	write := func(heading, first string, groups []screen.Group) {
		fmt.Fprintf(&out, "\n### %s\n\n| %s | Keys | Action |\n|---|---|---|\n", heading, first)
		for _, g := range groups {
			for _, b := range g.Bindings {
				keys := "palette"
				if b.Keys != "" {
					keys = "`" + strings.Join(b.Spelt(), "` `") + "`"
				}
				fmt.Fprintf(&out, "| %s | %s | %s |\n", g.Name, keys, b.Help)
				g.Name = ""
			}
		}
	}
	write("On every screen", "Group", shared)
	write("On one screen", "Screen", own)
	write("While choosing or typing", "In", overlays)
	return out.String()
}
