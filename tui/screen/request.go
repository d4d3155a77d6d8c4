package screen

import (
	"context"
	"sync/atomic"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
)

// Reply is the one message of the console's own: work to do on the model,
// sent by a command that may not touch it.
type Reply func()

// Request is a slot for one call at a time. A new call cancels the one before,
// whose replies are then dropped.
type Request struct {
	current *call
	// Failure is that of the last call, until the next one starts.
	Failure *fault.Error
	Took    time.Duration
}

type call struct {
	cancel   context.CancelFunc
	started  time.Time
	progress atomic.Pointer[logs.Progress]
}

// Running reports whether a call has yet to answer.
func (r *Request) Running() bool { return r.current != nil }

// Stop abandons the call, and forgets a failure.
func (r *Request) Stop() {
	if r.Running() {
		r.current.cancel()
	}
	r.current, r.Failure = nil, nil
}

// Work runs off the model. It may call early to update the model before it ends.
type Work[T any] func(ctx context.Context, early func(Reply)) (T, error)

// Ask starts a call that ends by itself, and hands done its answer. A failure
// is left in the request.
func Ask[T any](ui *Context, r *Request, run Work[T], done func(T)) {
	ui.Pending++
	ui.spin()
	Start(ui, r, run, done, func() { ui.Pending-- })
}

// Start is ask for a call that may never end, which the console does not wait for.
func Start[T any](ui *Context, r *Request, run Work[T], done func(T), ended func()) {
	r.Stop()
	ctx, cancel := context.WithCancel(ui.ctx)
	this := &call{cancel: cancel, started: time.Now()}
	r.current = this
	ctx = logs.WithProgress(ctx, func(progress logs.Progress) { this.progress.Store(&progress) })
	send := ui.Send
	early := func(update Reply) {
		send(Reply(func() {
			if r.current == this {
				update()
			}
		}))
	}
	ui.Queue(func() tea.Msg {
		defer cancel()
		if !ui.working.TryRLock() {
			return nil
		}
		defer ui.working.RUnlock()
		answer, err := run(ctx, early)
		return Reply(func() {
			ended()
			if r.current != this {
				return
			}
			r.current, r.Took = nil, time.Since(this.started)
			if err != nil {
				r.Failure = op.Failure(err)
				return
			}
			done(answer)
		})
	})
}

// Run asks an operation.
func Run[I any, O op.Result](ui *Context, r *Request, operation *op.Op[I, O], input I, done func(O)) {
	session := ui.Session
	Ask(ui, r, func(ctx context.Context, _ func(Reply)) (O, error) { return operation.Run(ctx, session, input) }, done)
}

// RunOnRest is run for what follows the selection: it waits a moment first, so
// that scrolling past rows puts no load on a cluster.
func RunOnRest[I any, O op.Result](ui *Context, r *Request, operation *op.Op[I, O], input I, done func(O)) {
	session, rest := ui.Session, ui.Rest
	Ask(ui, r, func(ctx context.Context, _ func(Reply)) (none O, err error) {
		select {
		case <-time.After(rest):
			return operation.Run(ctx, session, input)
		case <-ctx.Done():
			return none, ctx.Err()
		}
	}, done)
}

// Attempt does something on the side, and reports its failure in the banner.
func Attempt[T any](ui *Context, do func(context.Context) (T, error), done func(T)) {
	Ask(ui, &Request{}, func(ctx context.Context, early func(Reply)) (T, error) {
		answer, err := do(ctx)
		if err != nil {
			early(func() { ui.Complain(err) })
		}
		return answer, err
	}, done)
}

// Do runs an operation on the side, and reports its failure in the banner.
func Do[I any, O op.Result](ui *Context, operation *op.Op[I, O], input I, done func(O)) {
	session := ui.Session
	Attempt(ui, func(ctx context.Context) (O, error) { return operation.Run(ctx, session, input) }, done)
}
