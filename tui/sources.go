package tui

import (
	"cmp"
	"os"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/tui/widget"
)

// investigate starts afresh on a source, by default the session's. A cluster
// that has no index of its own asks for one.
func (a *app) investigate(input core.InvestigateInput) {
	input.Source = cmp.Or(input.Source, a.session.DefaultSource())
	in := a.newScope(input.Scope)
	a.restart(a.newOverview(in, input))
	if in.lacksIndex() {
		a.pickIndex()
	}
}

func (a *app) openPackage(saved *investigate.Package, input core.InvestigateInput) {
	in := a.newScope(input.Scope)
	if input.Source == "" || a.session.Use(input.Source) != nil {
		in.scopeState = scopeState{Scope: input.Scope, version: in.version, saved: true}
		in.Source = saved.Summary.Source
	}
	o := a.newOverview(in, input)
	o.handed = saved
	a.restart(o)
}

// use switches to the source that adopt makes the session's default one.
func (a *app) use(adopt func() error) {
	if err := adopt(); err != nil {
		a.complain(err)
		return
	}
	var input core.InvestigateInput
	if len(a.stack) > 0 && a.stack[0].base().scope.cluster && a.session.Traits("").NeedsRange {
		// From one cluster to another, the window is still the incident's.
		was := a.stack[0].base().scope
		input.From, input.To = was.From, was.To
	}
	a.investigate(input)
}

// sourceChoices lists the sources at hand, and then the ways to get another.
func (a *app) sourceChoices() []widget.Choice {
	var choices []widget.Choice
	for _, name := range a.session.SourceNames() {
		note := "in use"
		if configured := a.session.Config().Sources[name]; configured != nil {
			note = cmp.Or(configured.Description, configured.URL, strings.Join(configured.Paths, " "))
		}
		choices = append(choices, widget.Choice{Label: doc.OneLine(name), Note: note, Pick: func() { a.use(func() error { return a.session.Use(name) }) }})
	}
	for i, scenario := range demo.Scenarios {
		open := func() { a.use(func() error { return a.session.UseDemo(scenario.Name) }) }
		if i == 0 {
			choices = append(choices, widget.Choice{Label: "Demo with a tour", Note: "learn the console in two minutes", Pick: func() { open(); a.tour.step = 1 }})
		}
		choices = append(choices, widget.Choice{Label: "Demo: " + scenario.Name, Note: scenario.Summary, Pick: open})
	}
	return append(choices,
		widget.Choice{Label: "Open a file", Note: "JSON lines or plain text; a folder or a glob too", Pick: a.promptFile},
		widget.Choice{Label: "Add a source", Note: "connect to an OpenSearch cluster", Pick: a.connect},
	)
}

func (a *app) pickSource() { a.pick("Source", a.sourceChoices()).Select(a.owner().scope.Source) }

// promptFile stays open while the path leads nowhere.
func (a *app) promptFile() {
	p := a.prompt("Open a file, a folder or a glob", "", nil)
	p.input.Placeholder, p.history, p.complete = "/var/log/app/*.log", "path", completePath
	p.submit = func(text string) {
		// A file that is dropped on a terminal arrives in quotes.
		path := expandHome(strings.Trim(text, ` "'`))
		if _, err := os.Stat(path); err != nil && !strings.ContainsAny(path, "*?[") {
			a.overlay = p
			a.complain(fault.FromFile(path, err))
			return
		}
		a.use(func() error { return a.session.UseFiles([]string{path}, "") })
	}
}
