package tui

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
)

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
		trial, err := core.TrySource(ctx, session, draft, secret)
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
