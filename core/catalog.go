// Package core holds the operations on logs, a file each, and the catalog of all operations.
package core

import (
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/core/world"
)

// Catalog lists every operation, in the order in which help and the manual show them.
func Catalog() []op.Operation {
	return []op.Operation{
		Investigate, Patterns, Slots, Logs, Context, Services, Aggregate, Compare, Query,
		Sources, Status, Indices, Mapping,
		world.SourcesOp, world.StatusOp, world.ReadOp, world.SnapshotOp, world.HistoryOp, world.ShowOp, world.DiffOp, world.PruneOp,
		websearch.SearchOp, websearch.KeysListOp, websearch.KeysAddOp, websearch.KeysReplaceOp, websearch.KeysRemoveOp, websearch.KeysTestOp,
		MutesList, MutesAdd, MutesRemove, ViewsList, ViewsAdd, ViewsRemove,
		CredentialsSet, CredentialsList, CredentialsRemove, Doctor,
	}
}
