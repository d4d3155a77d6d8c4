package core

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/websearch"
)

// CredentialsSet stores a secret.
var CredentialsSet = op.New(op.About{
	Path: "credentials set", Setup: true, Stores: true,
	Summary: "Store a secret under a reference",
	Details: "The secret is read from a prompt or from standard input, never from an argument. A variable of the same name in the environment takes precedence.",
	Examples: []string{
		"searchops credentials set SEARCHOPS_PASSWORD_prod",
		"pass show search/prod | searchops credentials set SEARCHOPS_TOKEN_prod",
	},
}, func(ctx context.Context, s *session.Session, in CredentialInput) (*CredentialsResult, error) {
	if err := s.Config().Credentials().Set(ctx, in.Ref, in.Secret); err != nil {
		return nil, err
	}
	return listCredentials(s.Config(), "Stored "+in.Ref)
})

// CredentialsList lists references.
var CredentialsList = op.New(op.About{
	Path: "credentials list", Setup: true,
	Summary:  "List the stored references and those that the configuration needs",
	Details:  "Says where each is found, and never shows a secret.",
	Examples: []string{"searchops credentials list"},
}, func(_ context.Context, s *session.Session, _ struct{}) (*CredentialsResult, error) {
	return listCredentials(s.Config(), "")
})

// CredentialsRemove deletes a secret.
var CredentialsRemove = op.New(op.About{
	Path: "credentials remove", Setup: true, Stores: true,
	Summary:  "Delete a stored secret",
	Examples: []string{"searchops credentials remove SEARCHOPS_PASSWORD_prod"},
}, func(ctx context.Context, s *session.Session, in CredentialInput) (*CredentialsResult, error) {
	if err := s.Config().Credentials().Remove(ctx, in.Ref); err != nil {
		return nil, err
	}
	return listCredentials(s.Config(), "Removed "+in.Ref)
})

// CredentialInput names a reference.
type CredentialInput struct {
	Ref string `json:"ref" arg:"REF" help:"The reference, such as SEARCHOPS_PASSWORD_prod"`
	// Secret is what CredentialsSet stores. It is no parameter, so it is never an argument.
	Secret string `json:"-"`
}

// CredentialsResult lists references as they stand after the call.
type CredentialsResult struct {
	// Done says what the call changed.
	Done string `json:"done,omitempty"`
	// Store is the file that holds the stored secrets.
	Store      string      `json:"store"`
	References []Reference `json:"references"`
}

// Reference is the name of a secret.
type Reference struct {
	Ref string `json:"ref"`
	// Origin is environment, store or missing.
	Origin string   `json:"origin"`
	UsedBy []string `json:"usedBy"`
}

const (
	missingCredential = "missing"
	worldUser         = "world source "
	webUser           = "web search"
)

func listCredentials(configuration *config.Config, done string) (*CredentialsResult, error) {
	store := configuration.Credentials()
	stored, err := store.List()
	if err != nil {
		return nil, err
	}
	users := referenceUsers(configuration, stored)
	result := &CredentialsResult{Done: done, Store: store.Path(), References: []Reference{}}
	for _, ref := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(stored, maps.Keys(users))))) {
		_, origin, err := store.Lookup(ref)
		if err != nil {
			return nil, err
		}
		if origin == "" {
			origin = missingCredential
		}
		result.References = append(result.References, Reference{Ref: ref, Origin: string(origin), UsedBy: append([]string{}, users[ref]...)})
	}
	return result, nil
}

// referenceUsers names, for each reference, the parts of the configuration that need it.
func referenceUsers(configuration *config.Config, stored []string) map[string][]string {
	users := map[string][]string{}
	note := func(user string, secrets []*credential.Secret) {
		for _, secret := range secrets {
			if len(secret.Command) == 0 {
				users[secret.Ref] = append(users[secret.Ref], user)
			}
		}
	}
	for _, name := range configuration.SourceNames() {
		note("source "+name, configuration.Sources[name].Secrets())
	}
	for _, source := range configuration.World.List() {
		note(worldUser+source.ID, source.Secrets())
	}
	for _, ref := range slices.Concat(configuration.Web.KeyRefs, stored) {
		isKey := slices.Contains(configuration.Web.KeyRefs, ref) || strings.HasPrefix(ref, websearch.AddedPrefix)
		if isKey && !slices.Contains(users[ref], webUser) {
			users[ref] = append(users[ref], webUser)
		}
	}
	return users
}

// Document lists the references.
func (r *CredentialsResult) Document() *doc.Doc {
	rows := make([][]string, len(r.References))
	for i, reference := range r.References {
		rows[i] = []string{reference.Ref, reference.Origin, strings.Join(reference.UsedBy, ", ")}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(rows)), "reference"))
	d.Line(doc.Good, r.Done)
	d.Facts([2]string{"Store", r.Store})
	d.Table([]doc.Column{{Name: "Reference"}, {Name: "Found in", Tones: map[string]doc.Tone{missingCredential: doc.Bad}}, {Name: "Used by"}}, rows)
	return d
}
