// Package tasks runs parts of a call side by side. It is errgroup with one
// addition: a panic in a part fails the call, where it would end the process and
// with it a console or an MCP server.
package tasks

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/searchops-dev/searchops/core/fault"
)

// Group waits for its tasks and keeps the first failure. The zero value is ready.
type Group struct {
	plain      errgroup.Group
	cancelling *errgroup.Group
}

// WithContext returns a group, and a context that ends at its first failure.
func WithContext(ctx context.Context) (*Group, context.Context) {
	group, ctx := errgroup.WithContext(ctx)
	return &Group{cancelling: group}, ctx
}

func (g *Group) inner() *errgroup.Group { return cmp.Or(g.cancelling, &g.plain) }

// SetLimit bounds the tasks that run at once; Go waits for a free place.
func (g *Group) SetLimit(n int) { g.inner().SetLimit(n) }

// Go starts a task.
func (g *Group) Go(task func() error) { g.inner().Go(func() error { return Run(task) }) }

// Wait gives the first failure once every task has ended.
func (g *Group) Wait() error { return g.inner().Wait() }

// Each is a loop over items that all cores share, for work that only computes. As in a
// plain loop, a panic in it is one of the calling goroutine.
func Each[T any](items []T, do func(i int, item T)) {
	const turn = 64 // enough items to pay for handing them out
	var running sync.WaitGroup
	var failure atomic.Pointer[any]
	var next atomic.Int64
	for range min(runtime.GOMAXPROCS(0), len(items)/turn+1) {
		running.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					failure.Store(&cause)
				}
			}()
			for from := 0; from < len(items); {
				from = int(next.Add(turn)) - turn
				for i := from; i < min(from+turn, len(items)); i++ {
					do(i, items[i])
				}
			}
		})
	}
	running.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Run runs a task here, and gives a panic in it as its failure.
func Run(task func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fault.FromPanic(cause)
		}
	}()
	return task()
}
