package core

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/world"
)

// Investigate gathers the evidence package.
var Investigate = op.New(aboutInvestigate, runInvestigation)

// aboutInvestigate stands apart because an investigation can suggest another.
var aboutInvestigate = op.About{
	Path: "investigate", Tool: "searchops_investigate", ReadsLogs: true, Timeout: investigateTimeout,
	Summary: "Say where to look first: what broke, slowed, surged or stopped, and since when",
	Details: "Start here. Gives ranked leads with their evidence, against the period before, and next queries. A cluster defaults to the last 15 minutes.",
	Examples: []string{
		"searchops investigate app.log",
		"searchops investigate --source prod --service payment-api --from 1h",
		"kubectl logs deploy/api | searchops investigate --format markdown",
		"searchops investigate --from 30m --baseline yesterday",
	},
}

// InvestigateInput asks for an evidence package.
type InvestigateInput struct {
	query.Scope
	query.BaselineChoice
	ShowMuted   bool `json:"showMuted,omitempty" help:"List muted patterns too"`
	MaxEvidence int  `json:"maxEvidence,omitempty" default:"12" min:"1" max:"200" help:"Patterns to show"`
	// Live says that the call will be repeated as the logs grow.
	Live bool `json:"-"`
	// Preview, if set, gets the package as it stands after each early stage.
	Preview func(*investigate.Package) `json:"-"`
}

func runInvestigation(ctx context.Context, s *session.Session, in InvestigateInput) (*investigate.Package, error) {
	t, err := resolve(ctx, s, in.Scope, session.InvestigateWindow)
	if err != nil {
		return nil, err
	}
	if in.Live {
		t.holdStill()
	}
	request := investigate.Request{
		Source: t.source.Name, Query: t.anyLevel, Level: t.level, MaxEvidence: in.MaxEvidence, Live: t.live,
		Filters: investigate.Filters{Service: in.Service, Query: in.Query, Where: slices.Clone(in.Where), DQL: in.DQL, Pattern: in.Pattern},
		Suggest: suggester{s, t, in.Scope}.suggest,
	}
	if in.Level == "" {
		request.Level, request.LevelIsDefault = logs.Warn, true
	}
	if in.Baseline == BaselinePrevious {
		in.Baseline = "" // an investigation takes that one by itself, and knows what to do when it is empty
	}
	if request.Baseline, err = t.baseline(ctx, in.BaselineChoice); err != nil {
		return nil, err
	}
	var warnings []fault.Warning
	request.Muted, warnings = mutedIn(s, t.source, in.ShowMuted)
	if in.Preview != nil {
		request.Preview = func(partial *investigate.Package) {
			redact.Value(partial)
			in.Preview(partial)
		}
	}
	evidence, err := investigate.Run(ctx, t.Provider, request)
	if err != nil {
		return nil, err
	}
	if evidence.Summary.TotalMatches == 0 {
		warnings = append(warnings, t.offerDQL(ctx)...)
	}
	evidence.Warnings = append(evidence.Warnings, warnings...)
	world.AddStateChanges(ctx, s, t.source, evidence)
	if fault.Is(ctx.Err(), fault.Interrupted) {
		return nil, ctx.Err()
	}
	if in.MaxEvidence <= investigate.DefaultEvidence {
		redact.Value(evidence) // before measuring, as a mask can be longer than its secret
		evidence.Fit(packageBudget)
	}
	return evidence, nil
}
