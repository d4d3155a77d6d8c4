package world

import (
	"context"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/config"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// AddStateChanges adds how the source's related endpoints differ now from
// their last snapshots before the onset. Whatever goes wrong is a warning.
func AddStateChanges(ctx context.Context, s *session.Session, src *session.Source, evidence *investigate.Package) {
	endpoints := src.Config.Endpoints
	if evidence.Summary.Onset == nil || len(endpoints) == 0 && !src.IsDemo() {
		return
	}
	w, err := observatoryOf(ctx, s, src)
	if err != nil {
		evidence.Warnings = append(evidence.Warnings, fault.Warn(stateUnavailable, "No state was compared: %v.", err))
		return
	}
	if src.IsDemo() {
		endpoints = w.List()[0].List()
	}
	diffs, failures := make([]*Diff, len(endpoints)), make([]error, len(endpoints))
	var group sync.WaitGroup
	for i, endpoint := range endpoints {
		group.Go(func() {
			defer op.Contain(&failures[i])
			diffs[i], failures[i] = w.since(ctx, endpoint, *evidence.Summary.Onset)
		})
	}
	group.Wait()
	for i, endpoint := range endpoints {
		switch {
		case failures[i] != nil:
			evidence.Warnings = append(evidence.Warnings, fault.Warn(stateUnavailable, "The state of %s was not compared: %v.", endpoint, failures[i]))
		case diffs[i] == nil:
			evidence.Warnings = append(evidence.Warnings, fault.Warn("no_earlier_snapshot",
				"%s has no snapshot from before the onset to compare with. `searchops world snapshot %s %s --every 1m` keeps them.", endpoint, endpoint.Source.ID, endpoint.ID))
		default:
			addDiff(evidence, diffs[i])
		}
	}
}

const stateUnavailable = "state_unavailable"

// since gives nil when there is no snapshot, with the default parameters, from before the time.
func (w *observatory) since(ctx context.Context, endpoint *config.Endpoint, onset time.Time) (*Diff, error) {
	params, err := Params(endpoint, nil)
	if err != nil {
		return nil, err
	}
	before, err := w.store.Latest(ctx, Selection{Source: endpoint.Source.ID, Endpoint: endpoint.ID, Params: params, Before: onset})
	if before == nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, relatedTimeout)
	defer cancel()
	after, err := w.reread(ctx, before)
	if err != nil && ctx.Err() != nil {
		return nil, fault.New(fault.RequestTimeout, "it did not answer within %s", relatedTimeout)
	} else if err != nil {
		return nil, err
	}
	return Compare(before, after)
}

func addDiff(evidence *investigate.Package, diff *Diff) {
	shown := diff.Changes[:min(len(diff.Changes), maxStateChanges)]
	for _, change := range shown {
		before, after := change.Texts()
		evidence.StateChanges = append(evidence.StateChanges, investigate.StateChange{
			Source: diff.Source, Endpoint: diff.Endpoint, Field: change.Path, Before: before, After: after, SnapshotAt: diff.Before.ObservedAt,
		})
	}
	for _, warning := range diff.Warnings {
		evidence.Warnings = append(evidence.Warnings, fault.Warn(warning.Code, "%s/%s: %s", diff.Source, diff.Endpoint, warning.Message))
	}
	if more := diff.Total - len(shown); more > 0 {
		evidence.Warnings = append(evidence.Warnings, fault.Warn("state_changes_cut",
			"%s/%s has %s. `searchops world diff %s %s` lists them.", diff.Source, diff.Endpoint, doc.Counted(int64(more), "more change"), diff.Before.ID, FreshRead))
	}
}
