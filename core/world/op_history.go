package world

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
)

// HistoryOp lists snapshots.
var HistoryOp = op.New(op.About{
	Path: "world history", Tool: "worldsense_history", Offered: configured, Timeout: storeTimeout,
	Summary:  "List stored snapshots, newest first",
	Details:  "Marks each one that differs from the one before it. For the next page, pass nextBefore as before.",
	Examples: []string{"searchops world history", "searchops world history deploys current --after 2h"},
}, listSnapshots)

// PruneOp deletes snapshots.
var PruneOp = op.New(op.About{
	Path: "world prune", Timeout: storeTimeout, Stores: true,
	Summary:  "Delete the snapshots from before a time",
	Details:  "Nothing else deletes a snapshot, unless retention_days is set under [world].",
	Examples: []string{"searchops world prune --before 90d", "searchops world prune deploys current --before 2026-01-01"},
}, pruneSnapshots)

// Series narrows the snapshots to a source or an endpoint.
type Series struct {
	Source   string `json:"source,omitempty" arg:"SOURCE" max:"64" help:"Id of one world source, instead of all"`
	Endpoint string `json:"endpoint,omitempty" arg:"ENDPOINT" max:"64" help:"Id of one endpoint, instead of all"`
}

// HistoryInput selects snapshots.
type HistoryInput struct {
	Series
	After  string `json:"after,omitempty" max:"64" help:"Only from this time on, such as 2h or an ISO time"`
	Before string `json:"before,omitempty" max:"64" help:"Only from before this time"`
	Limit  int    `json:"limit,omitempty" default:"20" min:"1" max:"100" shrink:"true" help:"Snapshots to list"`
}

// HistoryResult is one page of snapshots.
type HistoryResult struct {
	Total      int     `json:"total"`
	Returned   int     `json:"returned"`
	Truncated  bool    `json:"truncated"`
	NextBefore string  `json:"nextBefore,omitempty"`
	Snapshots  []Entry `json:"snapshots"`
}

// PruneInput selects snapshots to delete.
type PruneInput struct {
	Series
	Before string `json:"before" max:"64" help:"Delete what is from before this time, such as 90d or an ISO time"`
}

// PruneResult counts what was deleted.
type PruneResult struct {
	Deleted int64     `json:"deleted"`
	Before  time.Time `json:"before"`
}

func listSnapshots(ctx context.Context, s *session.Session, in HistoryInput) (*HistoryResult, error) {
	store, selection, err := selectSnapshots(ctx, s, in.Series, in.After, in.Before)
	if err != nil {
		return nil, err
	}
	entries, total, err := store.History(ctx, selection, in.Limit)
	result := &HistoryResult{Total: total, Returned: len(entries), Truncated: total > len(entries), Snapshots: entries}
	if result.Truncated && len(entries) > 0 {
		result.NextBefore = query.FormatTime(entries[len(entries)-1].ObservedAt)
	}
	return result, err
}

func pruneSnapshots(ctx context.Context, s *session.Session, in PruneInput) (*PruneResult, error) {
	store, selection, err := selectSnapshots(ctx, s, in.Series, "", in.Before)
	if err != nil {
		return nil, err
	}
	if selection.Before.IsZero() {
		return nil, fault.Invalid("before is required").WithHint("Give a time such as 90d; now deletes them all.")
	}
	deleted, err := store.Delete(ctx, selection)
	return &PruneResult{Deleted: deleted, Before: selection.Before}, err
}

func selectSnapshots(ctx context.Context, s *session.Session, series Series, after, before string) (store Store, selection Selection, err error) {
	w, err := openObservatory(ctx, s)
	if err != nil {
		return store, selection, err
	}
	selection = Selection{Source: series.Source, Endpoint: series.Endpoint}
	// A source may be gone from the configuration and still have snapshots; a name with neither is a mistake.
	if unknown := w.knows(series); unknown != nil {
		if stored, err := w.store.Latest(ctx, selection); stored == nil {
			return store, selection, cmp.Or(err, unknown)
		}
	}
	c := query.Clock{Now: s.Now(), Zone: cmp.Or(s.Zone, time.Local)}
	if selection.After, err = c.Time("after", after); err != nil {
		return store, selection, err
	}
	if selection.Before, err = c.Time("before", before); err == nil && !selection.Before.IsZero() && !selection.After.Before(selection.Before) {
		err = fault.Invalid("after (%s) is not earlier than before (%s)", query.FormatTime(selection.After), query.FormatTime(selection.Before)).
			WithHint("A length of time such as 2h means that long ago.")
	}
	return w.store, selection, err
}

func (w *observatory) knows(series Series) (err error) {
	if series.Endpoint != "" {
		_, err = w.Endpoint(series.Source, series.Endpoint)
	} else {
		_, err = w.selected(series.Source)
	}
	return err
}

// Document lists the snapshots.
func (r *HistoryResult) Document() *doc.Doc {
	rows := make([][]string, len(r.Snapshots))
	for i, entry := range r.Snapshots {
		var params []string
		for _, name := range slices.Sorted(maps.Keys(entry.Params)) {
			params = append(params, name+"="+entry.Params[name])
		}
		content := "same"
		if entry.Previous == "" {
			content = "first"
		} else if entry.Changed {
			content = Changed
		}
		rows[i] = []string{entry.ID, doc.Time(entry.ObservedAt), entry.Source + "/" + entry.Endpoint, content, strings.Join(params, " ")}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(r.Total), "snapshot"))
	tones := map[string]doc.Tone{Changed: doc.Alert, "same": doc.Faint}
	d.Table([]doc.Column{{Name: "Id"}, {Name: "Observed"}, {Name: "Endpoint"}, {Name: "Content", Tones: tones}, {Name: "Parameters"}}, rows)
	if r.Truncated {
		d.Line(doc.Faint, fmt.Sprintf("These are the newest %d. For the next: --before %s", r.Returned, r.NextBefore))
	}
	return d
}

// Document states the count.
func (r *PruneResult) Document() *doc.Doc {
	d := &doc.Doc{}
	d.Title("Deleted " + doc.Counted(r.Deleted, "snapshot") + " from before " + doc.Time(r.Before))
	return d
}
