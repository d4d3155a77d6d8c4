package tui

import (
	"cmp"
	"context"
	"net/url"
	"os"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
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
		in.saved, in.cluster, in.Source = true, false, saved.Summary.Source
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
	if len(a.stack) > 0 && a.stack[0].base().scope.cluster && a.session.IsCluster("") {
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

// connect asks for a cluster, tests it, and only then writes the configuration.
func (a *app) connect() {
	address := textField("URL", "https://search.example.com:9200", "HTTPS, unless the cluster is on this machine.")
	name := textField("Name", "taken from the URL", "What --source will call it.")
	index := textField("Index", "picked from a list, next", "An index, alias, data stream or wildcard, such as logs-*.")
	auth := &field{label: "Login", help: "← and → choose.", options: []string{config.AuthNone, config.AuthBasic, config.AuthBearer, config.AuthAPIKey, config.AuthSigV4}}
	user := textField("User", "", "An account that may only read is enough.")
	const kept = "Kept in the owner-only credential store, never in the configuration."
	password, token := secretField("Password", kept), secretField("Token", kept)
	region := textField("Region", "eu-west-1", "The AWS credentials come from the usual places.")
	user.hidden = func() bool { return auth.value() != config.AuthBasic }
	password.hidden = user.hidden
	token.hidden = func() bool { return auth.value() != config.AuthBearer && auth.value() != config.AuthAPIKey }
	region.hidden = func() bool { return auth.value() != config.AuthSigV4 }

	f := a.fill("Add a source", "test and save", address, name, index, auth, user, password, token, region)
	f.submit = func() {
		draft := config.Source{
			Name: cmp.Or(name.value(), nameFrom(address.value())), URL: address.value(), Index: index.value(),
			Connection: config.Connection{Auth: auth.value(), Username: user.value(), AWSRegion: region.value()},
		}
		a.addSource(f, draft, password.value()+token.value(), index)
	}
}

// addSource saves a cluster that answers. One without an index is not saved before one is picked.
func (a *app) addSource(f *form, draft config.Source, secret string, index *field) {
	session := a.session
	ask(a, &f.request, func(ctx context.Context, _ func(reply)) (*core.Trial, error) {
		trial, err := session.TrySource(ctx, draft, secret)
		if err != nil || draft.Index == "" {
			return trial, err
		}
		return trial, session.AddSource(ctx, draft, secret)
	}, func(trial *core.Trial) {
		if draft.Index == "" {
			a.pickAmong(trial.Indices, func(name string) {
				index.input.Set(name)
				a.overlay = f
				f.submit()
			}).cancelled = func() { a.overlay = f }
			return
		}
		f.close()
		a.investigate(core.InvestigateInput{})
		a.confirm("Connected, and saved in " + session.Config().Path)
	})
}

// nameFrom is the first label of a URL's host, or "main" for an address.
func nameFrom(address string) string {
	if parsed, err := url.Parse(address); err == nil {
		if label, _, _ := strings.Cut(parsed.Hostname(), "."); label != "" && label[0] > '9' && !strings.Contains(label, ":") {
			return label
		}
	}
	return "main"
}
