package tui

import (
	"context"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// reply is the one message of the console's own: work to do on the model,
// sent by a command that may not touch it.
type reply func()

// request is a slot for one call at a time. A new call cancels the one before,
// whose replies are then dropped.
type request struct {
	current *call
	// failure is that of the last call, until the next one starts.
	failure *fault.Error
	took    time.Duration
}

type call struct {
	cancel   context.CancelFunc
	started  time.Time
	progress atomic.Pointer[logs.Progress]
}

func (r *request) running() bool { return r.current != nil }

// stop abandons the call, and forgets a failure.
func (r *request) stop() {
	if r.running() {
		r.current.cancel()
	}
	r.current, r.failure = nil, nil
}

// work runs off the model. It may call early to update the model before it ends.
type work[T any] func(ctx context.Context, early func(reply)) (T, error)

// ask starts a call that ends by itself, and hands done its answer. A failure
// is left in the request.
func ask[T any](a *app, r *request, run work[T], done func(T)) {
	a.pending++
	a.spin()
	start(a, r, run, done, func() { a.pending-- })
}

// start is ask for a call that may never end, which the console does not wait for.
func start[T any](a *app, r *request, run work[T], done func(T), ended func()) {
	r.stop()
	ctx, cancel := context.WithCancel(a.ctx)
	this := &call{cancel: cancel, started: time.Now()}
	r.current = this
	ctx = logs.WithProgress(ctx, func(progress logs.Progress) { this.progress.Store(&progress) })
	send := a.send
	early := func(update reply) {
		send(reply(func() {
			if r.current == this {
				update()
			}
		}))
	}
	a.queue(func() tea.Msg {
		defer cancel()
		if !a.working.TryRLock() {
			return nil
		}
		defer a.working.RUnlock()
		answer, err := run(ctx, early)
		return reply(func() {
			ended()
			if r.current != this {
				return
			}
			r.current, r.took = nil, time.Since(this.started)
			if err != nil {
				r.failure = core.Failure(err)
				return
			}
			done(answer)
		})
	})
}

// run asks an operation.
func run[I any, O core.Result](a *app, r *request, op *core.Op[I, O], input I, done func(O)) {
	session := a.session
	ask(a, r, func(ctx context.Context, _ func(reply)) (O, error) { return op.Run(ctx, session, input) }, done)
}

// runOnRest is run for what follows the selection: it waits a moment first, so
// that scrolling past rows puts no load on a cluster.
func runOnRest[I any, O core.Result](a *app, r *request, op *core.Op[I, O], input I, done func(O)) {
	session, rest := a.session, a.rest
	ask(a, r, func(ctx context.Context, _ func(reply)) (none O, err error) {
		select {
		case <-time.After(rest):
			return op.Run(ctx, session, input)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}, done)
}

// attempt does something on the side, and reports its failure in the banner.
func attempt[T any](a *app, do func(context.Context) (T, error), done func(T)) {
	ask(a, &request{}, func(ctx context.Context, early func(reply)) (T, error) {
		answer, err := do(ctx)
		if err != nil {
			early(func() { a.complain(err) })
		}
		return answer, err
	}, done)
}
