package core

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/world"
)

// WorldHistory lists snapshots.
var WorldHistory = &Op[WorldHistoryInput, *WorldHistoryResult]{
	About: About{
		Path: "world history", Tool: "worldsense_history", Timeout: callTimeout,
		Summary:  "List stored snapshots, newest first",
		Details:  "Marks each one that differs from the one before it. For the next page, pass nextBefore as before.",
		Examples: []string{"searchops world history", "searchops world history deploys current --after 2h"},
	},
	run: listSnapshots,
}

// WorldPrune deletes snapshots.
var WorldPrune = &Op[WorldPruneInput, *WorldPruneResult]{
	About: About{
		Path: "world prune", Timeout: callTimeout, Stores: true,
		Summary:  "Delete the snapshots from before a time",
		Details:  "Nothing else deletes a snapshot, unless retention_days is set under [world].",
		Examples: []string{"searchops world prune --before 90d", "searchops world prune deploys current --before 2026-01-01"},
	},
	run: pruneSnapshots,
}

// WorldSeries narrows the snapshots to a source or an endpoint.
type WorldSeries struct {
	Source   string `json:"source,omitempty" arg:"SOURCE" max:"64" help:"Id of one world source, instead of all"`
	Endpoint string `json:"endpoint,omitempty" arg:"ENDPOINT" max:"64" help:"Id of one endpoint, instead of all"`
}

// WorldHistoryInput selects snapshots.
type WorldHistoryInput struct {
	WorldSeries
	After  string `json:"after,omitempty" max:"64" help:"Only from this time on, such as 2h or an ISO time"`
	Before string `json:"before,omitempty" max:"64" help:"Only from before this time"`
	Limit  int    `json:"limit,omitempty" default:"20" min:"1" max:"100" shrink:"true" help:"Snapshots to list"`
}

// WorldHistoryResult is one page of snapshots.
type WorldHistoryResult struct {
	Total      int           `json:"total"`
	Returned   int           `json:"returned"`
	Truncated  bool          `json:"truncated"`
	NextBefore string        `json:"nextBefore,omitempty"`
	Snapshots  []world.Entry `json:"snapshots"`
}

// WorldPruneInput selects snapshots to delete.
type WorldPruneInput struct {
	WorldSeries
	Before string `json:"before" max:"64" help:"Delete what is from before this time, such as 90d or an ISO time"`
}

// WorldPruneResult counts what was deleted.
type WorldPruneResult struct {
	Deleted int64     `json:"deleted"`
	Before  time.Time `json:"before"`
}

func listSnapshots(ctx context.Context, s *Session, in WorldHistoryInput) (*WorldHistoryResult, error) {
	store, selection, err := s.selectSnapshots(ctx, in.WorldSeries, in.After, in.Before)
	if err != nil {
		return nil, err
	}
	entries, total, err := store.History(ctx, selection, in.Limit)
	result := &WorldHistoryResult{Total: total, Returned: len(entries), Truncated: total > len(entries), Snapshots: entries}
	if result.Truncated && len(entries) > 0 {
		result.NextBefore = FormatTime(entries[len(entries)-1].ObservedAt)
	}
	return result, err
}

func pruneSnapshots(ctx context.Context, s *Session, in WorldPruneInput) (*WorldPruneResult, error) {
	store, selection, err := s.selectSnapshots(ctx, in.WorldSeries, "", in.Before)
	if err != nil {
		return nil, err
	}
	if selection.Before.IsZero() {
		return nil, invalid("before is required").WithHint("Give a time such as 90d; now deletes them all.")
	}
	deleted, err := store.Delete(ctx, selection)
	return &WorldPruneResult{Deleted: deleted, Before: selection.Before}, err
}

func (s *Session) selectSnapshots(ctx context.Context, series WorldSeries, after, before string) (store world.Store, selection world.Selection, err error) {
	w, err := s.observatory(ctx)
	if err != nil {
		return store, selection, err
	}
	selection = world.Selection{Source: series.Source, Endpoint: series.Endpoint}
	// A source may be gone from the configuration and still have snapshots; a name with neither is a mistake.
	if unknown := w.knows(series); unknown != nil {
		if stored, err := w.store.Latest(ctx, selection); stored == nil {
			return store, selection, cmp.Or(err, unknown)
		}
	}
	c := clock{now: s.Now(), zone: cmp.Or(s.Zone, time.Local)}
	if selection.After, err = c.read("after", after); err != nil {
		return store, selection, err
	}
	if selection.Before, err = c.read("before", before); err == nil && !selection.Before.IsZero() && !selection.After.Before(selection.Before) {
		err = invalid("after (%s) is not earlier than before (%s)", FormatTime(selection.After), FormatTime(selection.Before)).
			WithHint("A span such as 2h means that long ago.")
	}
	return w.store, selection, err
}

func (w *observatory) knows(series WorldSeries) (err error) {
	if series.Endpoint != "" {
		_, err = w.Endpoint(series.Source, series.Endpoint)
	} else {
		_, err = w.selected(series.Source)
	}
	return err
}

// Document lists the snapshots.
func (r *WorldHistoryResult) Document() *doc.Doc {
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
			content = world.Changed
		}
		rows[i] = []string{entry.ID, doc.Time(entry.ObservedAt), entry.Source + "/" + entry.Endpoint, content, strings.Join(params, " ")}
	}
	d := &doc.Doc{}
	d.Title(doc.Counted(int64(r.Total), "snapshot"))
	tones := map[string]doc.Tone{world.Changed: doc.Alert, "same": doc.Faint}
	d.Table([]doc.Column{{Name: "Id"}, {Name: "Observed"}, {Name: "Endpoint"}, {Name: "Content", Tones: tones}, {Name: "Parameters"}}, rows)
	if r.Truncated {
		d.Line(doc.Faint, fmt.Sprintf("These are the newest %d. For the next: --before %s", r.Returned, r.NextBefore))
	}
	return d
}

// Document states the count.
func (r *WorldPruneResult) Document() *doc.Doc {
	d := &doc.Doc{}
	d.Title("Deleted " + doc.Counted(r.Deleted, "snapshot") + " from before " + doc.Time(r.Before))
	return d
}
