package sources

import (
	"cmp"
	"context"
	"net/url"
	"strings"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/tui/dialog"
	"github.com/searchops-dev/searchops/tui/screen"
	"github.com/searchops-dev/searchops/tui/screen/scoping"
	"github.com/searchops-dev/searchops/tui/widget"
)

// connect asks for a cluster, tests it, and only then writes the configuration.
func connect(ui *screen.Context) {
	address := dialog.TextField("URL", "https://search.example.com:9200", "HTTPS, unless the cluster is on this machine.")
	name := dialog.TextField("Name", "taken from the URL", "What --source will call it.")
	index := dialog.TextField("Index", "picked from a list, next", "An index, alias, data stream or wildcard, such as logs-*.")
	auth := &dialog.Field{Label: "Login", Help: "← and → choose.", Options: []string{config.AuthNone, config.AuthBasic, config.AuthBearer, config.AuthAPIKey, config.AuthSigV4}}
	user := dialog.TextField("User", "", "An account that may only read is enough.")
	const kept = "Kept in the owner-only credential store, never in the configuration."
	password, token := dialog.SecretField("Password", kept), dialog.SecretField("Token", kept)
	region := dialog.TextField("Region", "eu-west-1", "The AWS credentials come from the usual places.")
	user.Hidden = func() bool { return auth.Value() != config.AuthBasic }
	password.Hidden = user.Hidden
	token.Hidden = func() bool { return auth.Value() != config.AuthBearer && auth.Value() != config.AuthAPIKey }
	region.Hidden = func() bool { return auth.Value() != config.AuthSigV4 }

	f := dialog.NewForm(ui, "Add a source", "test and save", address, name, index, auth, user, password, token, region)
	f.Submit = func() {
		draft := config.Source{
			Name: cmp.Or(name.Value(), nameFrom(address.Value())), URL: address.Value(), Index: index.Value(),
			Connection: config.Connection{Auth: auth.Value(), Username: user.Value(), AWSRegion: region.Value()},
		}
		addSource(ui, f, draft, password.Value()+token.Value(), index)
	}
}

// addSource saves a cluster that answers. It first has an index picked if the draft
// names none, and offers the cluster's spans if the index leaves them out.
func addSource(ui *screen.Context, f *dialog.Form, draft config.Source, secret string, index *dialog.Field) {
	session, listing := ui.Session, draft
	listing.Index = ""
	screen.Ask(ui, &f.Request, func(ctx context.Context, _ func(screen.Reply)) (*core.Trial, error) {
		trial, err := core.TrySource(ctx, session, listing, secret)
		if fault.Is(err, fault.PermissionDenied) && draft.Index != "" {
			return &core.Trial{}, nil // an account may be held to its own indices, which are tried next
		}
		return trial, err
	}, func(trial *core.Trial) {
		back := func() { ui.Overlay = f }
		use := func(name string) {
			scoping.OfferSpans(ui, trial.Indices, name, back, func(name string) {
				back()
				draft.Index = name
				index.Input.Set(name)
				saveSource(ui, f, draft, secret)
			})
		}
		if draft.Index == "" {
			scoping.PickAmong(ui, trial.Indices, use).Cancelled = back
		} else {
			use(draft.Index)
		}
	})
}

func saveSource(ui *screen.Context, f *dialog.Form, draft config.Source, secret string) {
	session := ui.Session
	screen.Ask(ui, &f.Request, func(ctx context.Context, _ func(screen.Reply)) (struct{}, error) {
		if _, err := core.TrySource(ctx, session, draft, secret); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, session.AddSource(ctx, draft, secret)
	}, func(struct{}) {
		f.Close()
		Investigate(ui, core.InvestigateInput{})
		ui.Confirm("Connected, and saved in " + session.Config().Path)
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

type line = widget.Line
