package mcpserver

import (
	"context"
	"slices"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
)

// queue lets the operations that hold a whole window in memory run one at a
// time. Each uses every core, so running them together gains nothing, and near
// the memory limit the garbage collector makes it cost many times more.
type queue chan struct{}

func newQueue() queue { return make(queue, 1) }

var queued = []op.Operation{core.Investigate, core.Patterns, core.Compare, core.Services}

// enter waits for the operation's turn. Lighter ones pass at once.
func (q queue) enter(ctx context.Context, operation op.Operation) (leave func(), err error) {
	if !slices.Contains(queued, operation) {
		return func() {}, nil
	}
	if len(q) > 0 {
		logs.Report(ctx, logs.Progress{Stage: "waiting for an earlier call"})
	}
	select {
	case q <- struct{}{}:
		return func() { <-q }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}
