// Package sources holds the screens that choose, add and inspect a source.
package sources

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/overview"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
	"github.com/searchops-dev/searchops/tui/widget"
)

// Investigate starts afresh on a source, by default the session's. A cluster
// that has no index of its own asks for one.
func Investigate(ui *screen.Context, input core.InvestigateInput) {
	input.Source = cmp.Or(input.Source, ui.Session.DefaultSource())
	in := ui.NewScope(input.Scope)
	ui.Restart(overview.New(ui, in, input))
	if in.LacksIndex() {
		scoping.PickIndex(ui)
	}
}

// OpenPackage starts afresh on a saved package.
func OpenPackage(ui *screen.Context, saved *investigate.Package, input core.InvestigateInput) {
	in := ui.NewScope(input.Scope)
	if input.Source == "" || ui.Session.Use(input.Source) != nil {
		in.ScopeState = screen.ScopeState{Scope: input.Scope, Version: in.Version, Saved: true}
		in.Source = saved.Summary.Source
	}
	o := overview.New(ui, in, input)
	o.Saved = saved
	ui.Pins.Restore(saved.Pins, in)
	ui.Restart(o)
}

// use switches to the source that adopt makes the session's default one.
func use(ui *screen.Context, adopt func() error) {
	if err := adopt(); err != nil {
		ui.Complain(err)
		return
	}
	var input core.InvestigateInput
	if len(ui.Stack) > 0 && ui.Stack[0].Base().Scope.NeedsRange && ui.Session.Traits("").NeedsRange {
		// From one cluster to another, the window is still the incident's.
		was := ui.Stack[0].Base().Scope
		input.From, input.To = was.From, was.To
	}
	Investigate(ui, input)
}

// sourceChoices lists the sources at hand, and then the ways to get another.
func sourceChoices(ui *screen.Context) []widget.Choice {
	var choices []widget.Choice
	for _, name := range ui.Session.SourceNames() {
		note := "in use"
		if configured := ui.Session.Config().Sources[name]; configured != nil {
			note = sourceNote(configured)
		}
		choices = append(choices, widget.Choice{Label: doc.OneLine(name), Note: note, Pick: func() { use(ui, func() error { return ui.Session.Use(name) }) }})
	}
	for i, scenario := range demo.Scenarios {
		open := func() { use(ui, func() error { return ui.Session.UseDemo(scenario.Name) }) }
		if i == 0 {
			choices = append(choices, widget.Choice{Label: "Demo with a tour", Note: "learn the console in two minutes", Pick: func() { open(); ui.StartTour() }})
		}
		choices = append(choices, widget.Choice{Label: "Demo: " + scenario.Name, Note: scenario.Summary, Pick: open})
	}
	return append(choices,
		widget.Choice{Label: "Open a file", Note: "JSON lines or plain text; a folder or a glob too", Pick: func() {
			promptFile(ui, func(path string) { use(ui, func() error { return ui.Session.UseFiles([]string{path}, "") }) })
		}},
		widget.Choice{Label: "Add a source", Note: "connect to an OpenSearch cluster", Pick: func() { connect(ui) }},
	)
}

// Bindings switch to another source, or read one more.
func Bindings(ui *screen.Context) []screen.Binding {
	pick := func() { dialog.Pick(ui, "Source", sourceChoices(ui)).Select(ui.Owner().Scope.Source) }
	return []screen.Binding{
		{Keys: "S", Help: "Pick the source, or add one", Run: pick},
		{Keys: "&", Help: "Read another source or file together with this one", Run: func() { pickFurther(ui) }, Lacks: ui.LacksSource},
	}
}

// pickFurther offers the sources that are not being read, and keeps the first screen's scope.
func pickFurther(ui *screen.Context) {
	scope := ui.Stack[0].Base().Scope.Scope
	inUse := query.SplitNames(scope.Source)
	join := func(choice session.Choice) {
		if err := ui.Session.Choose(choice); err != nil {
			ui.Complain(err)
			return
		}
		scope.Source = ""
		Investigate(ui, core.InvestigateInput{Scope: scope})
	}
	var choices []widget.Choice
	for _, name := range ui.Session.SourceNames() {
		if configured := ui.Session.Config().Sources[name]; configured != nil && !slices.Contains(inUse, name) {
			choices = append(choices, dialog.Named(name, sourceNote(configured), func(name string) {
				join(session.Choice{Sources: query.JoinNames(append(inUse, name)...)})
			}))
		}
	}
	dialog.Pick(ui, "Read together with "+doc.OneLine(scope.Source), append(choices, widget.Choice{Label: "A file, a folder or a glob", Pick: func() {
		promptFile(ui, func(path string) {
			join(session.Choice{Sources: query.JoinNames(inUse...), Paths: []string{path}})
		})
	}}))
}

func sourceNote(configured *config.Source) string {
	return cmp.Or(configured.Description, configured.URL, strings.Join(configured.Paths, " "))
}

// promptFile stays open while the path leads nowhere.
func promptFile(ui *screen.Context, open func(path string)) {
	p := dialog.NewPrompt(ui, "Open a file, a folder or a glob", "", nil)
	p.Input.Placeholder, p.History, p.Complete = "/var/log/app/*.log", "path", dialog.CompletePath
	p.Submit = func(text string) {
		// A file that is dropped on a terminal arrives in quotes.
		path := dialog.ExpandHome(strings.Trim(text, ` "'`))
		if _, err := os.Stat(path); err != nil && !strings.ContainsAny(path, "*?[") {
			ui.Overlay = p
			ui.Complain(fault.FromFile(path, err))
			return
		}
		open(path)
	}
}
