package core

import (
	"context"
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// Sources lists the log sources.
var Sources = op.New(op.About{
	Path: "sources", Tool: "searchops_sources", ReadsLogs: true,
	Summary:  "List the log sources and saved views",
	Details:  "Contacts none of them.",
	Examples: []string{"searchops sources"},
}, listSources)

// SourcesResult lists sources by name.
type SourcesResult struct {
	// DefaultSource is the source of a call that names none.
	DefaultSource string       `json:"defaultSource"`
	Sources       []SourceInfo `json:"sources"`
	// Views names the saved views.
	Views    []string        `json:"views,omitempty"`
	Warnings []fault.Warning `json:"warnings,omitempty"`

	configPath string
}

// SourceInfo describes a source.
type SourceInfo struct {
	Name        string   `json:"name"`
	Description string   `json:"description,omitempty"`
	Provider    string   `json:"provider"`
	URL         string   `json:"url,omitempty"`
	Paths       []string `json:"paths,omitempty"`
	// Command is the program of a source that is one. Its arguments are not shown, as they may hold a secret.
	Command string `json:"command,omitempty"`
	Index   string `json:"index,omitempty"`
	Auth    string `json:"auth,omitempty"`
	// Credentials is none, configured, missing, or aws where the AWS SDK finds them.
	Credentials string `json:"credentials"`
	Profile     string `json:"profile,omitempty"`
	Default     bool   `json:"default"`
}

func listSources(_ context.Context, s *session.Session, _ struct{}) (*SourcesResult, error) {
	result := &SourcesResult{DefaultSource: s.DefaultSource(), Sources: []SourceInfo{}, configPath: s.Config().Path}
	for _, name := range s.SourceNames() {
		src, err := s.Source(name)
		if err != nil {
			return nil, err
		}
		c := src.Config
		info := SourceInfo{
			Name: name, Description: c.Description, Provider: c.Provider, URL: c.URL, Paths: firstFew(c.Paths), Index: c.Index,
			Auth: c.Auth, Credentials: c.CredentialState(), Profile: c.Profile, Default: name == result.DefaultSource,
		}
		if len(c.Command) > 0 {
			info.Command = c.Command[0]
		}
		result.Sources = append(result.Sources, info)
	}
	views, err := s.Views().All()
	if err != nil {
		result.Warnings = append(result.Warnings, fault.Warn("views_unreadable", "No view is listed, because %v. %s", err, fault.From(err).Hint))
	}
	for _, view := range views {
		result.Views = append(result.Views, view.Name)
	}
	return result, nil
}

// firstFew copies the start of a list of names, and counts the rest.
func firstFew(names []string) []string {
	few := slices.Clone(names[:min(len(names), maxListedNames)])
	if len(few) < len(names) {
		few = append(few, "and "+doc.Count(int64(len(names)-len(few)))+" more")
	}
	return few
}

// Document lists the sources, with the default one marked.
func (r *SourcesResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Sources))
	for i, s := range r.Sources {
		if s.Default {
			s.Name += " (default)"
		}
		rows[i] = []string{s.Name, s.URL + s.Command + strings.Join(s.Paths, " "), s.Index, s.Auth, s.Credentials, s.Profile, s.Description}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(rows)), "source"))
	d.Table([]doc.Column{
		{Name: "Name"}, {Name: "Where"}, {Name: "Index"}, {Name: "Auth"},
		{Name: "Credentials", Tones: map[string]doc.Tone{"missing": doc.Bad}}, {Name: "Profile"}, {Name: "Description"},
	}, rows)
	if len(rows) == 0 {
		d.Line(doc.Plain, "Run searchops to connect a cluster, or add a source to "+r.configPath+".")
	}
	d.Facts([2]string{"Views", strings.Join(r.Views, ", ")})
	d.Warnings(r.Warnings)
	return d
}
