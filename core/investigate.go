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
	Summary: "Say what broke, when it started, what is new, what the failures share and which requests were hit",
	Details: "Start here. Counts every event at warn or worse by pattern, compares with the period before, finds lines that went quiet, follows telling traces and suggests next queries. It gives evidence and never a cause. A cluster defaults to the last 15 minutes.",
	Examples: []string{
		"searchops investigate app.log",
		"searchops investigate --source prod --service payment-api --from 1h",
		"kubectl logs deploy/api | searchops investigate --format markdown",
		"searchops investigate --from 30m --baseline-from now-1d-30m --baseline-to now-1d",
	},
}

// InvestigateInput asks for an evidence package.
type InvestigateInput struct {
	query.Scope
	BaselineFrom string `json:"baselineFrom,omitempty" max:"64" help:"Start of a normal period to compare with, instead of the one before the window"`
	BaselineTo   string `json:"baselineTo,omitempty" max:"64" help:"End of that period"`
	MaxEvidence  int    `json:"maxEvidence,omitempty" default:"12" min:"1" max:"200" help:"Patterns to show"`
	// Preview, if set, gets the package as it stands after each early stage.
	Preview func(*investigate.Package) `json:"-"`
}

func runInvestigation(ctx context.Context, s *session.Session, in InvestigateInput) (*investigate.Package, error) {
	t, err := resolve(s, in.Scope, session.InvestigateWindow)
	if err != nil {
		return nil, err
	}
	request := investigate.Request{
		Source: t.source.Name, Query: t.anyLevel, Level: t.level, MaxEvidence: in.MaxEvidence,
		Filters: investigate.Filters{Service: in.Service, Query: in.Query, Where: slices.Clone(in.Where), Pattern: in.Pattern},
		Suggest: suggester{s, t, in.Scope}.suggest,
	}
	if in.Level == "" {
		request.Level, request.LevelIsDefault = logs.Warn, true
	}
	if request.Baseline, err = givenBaseline(t, in); err != nil {
		return nil, err
	}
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
	if world.AddStateChanges(ctx, s, t.source, evidence); fault.Is(ctx.Err(), fault.Interrupted) {
		return nil, ctx.Err()
	}
	if in.MaxEvidence <= investigate.DefaultEvidence {
		redact.Value(evidence) // before measuring, as a mask can be longer than its secret
		evidence.Fit(packageBudget)
	}
	return evidence, nil
}

func givenBaseline(t *target, in InvestigateInput) (*logs.Range, error) {
	const prefix = "baseline-"
	baseline, err := t.clock.Range(prefix, in.BaselineFrom, in.BaselineTo)
	switch {
	case err != nil || baseline.Open():
		return nil, err
	case !baseline.Bounded():
		return nil, fault.Invalid("a baseline needs both ends").WithHint("Give baselineFrom (--baseline-from) and baselineTo (--baseline-to), or neither.")
	case t.Traits().NeedsRange:
		baseline, err = t.clock.Bound(prefix, baseline, 0)
	}
	return &baseline, err
}
