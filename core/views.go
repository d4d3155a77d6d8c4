package core

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/prefs"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// ViewsAdd saves a scope.
var ViewsAdd = op.New(op.About{
	Path: "views add", ReadsLogs: true, Setup: true, Stores: true,
	Summary: "Save a scope under a name, to open with --view",
	Details: "Times are kept as they are written, so --from 1h is always the last hour.",
	Examples: []string{
		"searchops views add checkout --source prod --service checkout --service payment-api --from 1h",
		"searchops views add slow /var/log/app --dql 'durationMs > 500'",
	},
}, addView)

// ViewsRemove deletes a view.
var ViewsRemove = op.New(op.About{
	Path: "views remove", Setup: true, Stores: true,
	Summary:  "Delete a saved view",
	Examples: []string{"searchops views remove checkout"},
}, func(ctx context.Context, s *session.Session, in ViewName) (*ViewsResult, error) {
	if err := s.Views().Remove(ctx, in.Name); err != nil {
		return nil, err
	}
	return listViews(s, "Removed "+in.Name)
})

// ViewsList lists the views.
var ViewsList = op.New(op.About{
	Path: "views list", Setup: true,
	Summary:  "List the saved views",
	Examples: []string{"searchops views list"},
}, func(_ context.Context, s *session.Session, _ struct{}) (*ViewsResult, error) { return listViews(s, "") })

// ViewName names a view.
type ViewName struct {
	Name string `json:"name" arg:"NAME" max:"100" help:"The view's name"`
}

// ViewInput is a scope to save.
type ViewInput struct {
	Name string `json:"name" arg:"NAME" max:"100" help:"The view's name"`
	query.Scope
	query.BaselineChoice
	Replace bool `json:"replace,omitempty" help:"Overwrite a view of that name"`
}

// ViewsResult lists the views as they stand after the call.
type ViewsResult struct {
	// Done says what the call changed.
	Done  string       `json:"done,omitempty"`
	Views []prefs.View `json:"views"`
}

func addView(ctx context.Context, s *session.Session, in ViewInput) (*ViewsResult, error) {
	if in.Name != strings.TrimSpace(in.Name) || strings.ContainsFunc(in.Name, unicode.IsControl) {
		return nil, fault.Invalid("a view's name has no outer spaces and no control characters").WithHint("Choose one such as checkout-errors.")
	}
	if _, err := in.Filter(); err != nil {
		return nil, err
	}
	clock := query.Clock{Now: s.Now(), Zone: time.Local}
	if _, err := clock.Range("", in.From, in.To); err != nil {
		return nil, err
	}
	if _, err := baselineEnds(clock, in.BaselineChoice); err != nil {
		return nil, err
	}
	if slices.ContainsFunc(append([]string{in.Service, in.Query, in.DQL, in.Pattern}, in.Where...), func(text string) bool { return redact.Text(text) != text }) {
		return nil, fault.Invalid("the scope holds a secret, which is never stored").WithHint("Take it out of the search.")
	}
	view, err := s.NewView(in.Name, in.Scope)
	if err != nil {
		return nil, err
	}
	if in.Baseline != "" && in.From == "" && !s.Traits(in.Source).NeedsRange && view.Scope.Source+strings.Join(view.Paths, "") != "" {
		return nil, needsStart(in.Baseline)
	}
	view.BaselineChoice = in.BaselineChoice
	if err := s.Views().Add(ctx, view, in.Replace); err != nil {
		return nil, err
	}
	return listViews(s, "Saved "+in.Name)
}

func listViews(s *session.Session, done string) (*ViewsResult, error) {
	views, err := s.Views().All()
	return &ViewsResult{Done: done, Views: views}, err
}

// Document lists each view with the flags that it stands for.
func (r *ViewsResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Views))
	for i, view := range r.Views {
		rows[i] = []string{view.Name, strings.TrimSpace(view.URL + " " + strings.Join(view.Paths, " ")), strings.TrimSpace(op.Flags(view.Scope) + " " + op.Flags(view.BaselineChoice))}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(len(rows)), "view"))
	d.Line(doc.Good, r.Done)
	d.Table([]doc.Column{{Name: "Name"}, {Name: "Logs"}, {Name: "Scope"}}, rows)
	return d
}
