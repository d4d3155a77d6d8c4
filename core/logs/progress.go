package logs

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
)

// Progress says how far a long call has come.
type Progress struct {
	// Stage is a few words, such as "reading files".
	Stage string
	// Done counts towards Total, in any unit. Total is 0 when unknown.
	Done, Total int64
}

// Share is the part that is done, from 0 to 1; 0 when the total is unknown.
func (p Progress) Share() float64 {
	if p.Total <= 0 {
		return 0
	}
	return min(1, float64(p.Done)/float64(p.Total))
}

type progressKey struct{}

// WithProgress returns a context whose calls report to listen. It may be called
// from several goroutines at once and must return quickly.
func WithProgress(ctx context.Context, listen func(Progress)) context.Context {
	return context.WithValue(ctx, progressKey{}, listen)
}

// Report tells the context's listener, if it has one.
func Report(ctx context.Context, progress Progress) {
	if listen, ok := ctx.Value(progressKey{}).(func(Progress)); ok {
		listen(progress)
	}
}

type warningKey struct{}

// WithWarnings returns a context whose calls of Follow, which has no result to
// hold them, give their warnings to listen. It may be called from several goroutines.
func WithWarnings(ctx context.Context, listen func(fault.Warning)) context.Context {
	return context.WithValue(ctx, warningKey{}, listen)
}

// ReportWarning tells the context's listener, if it has one.
func ReportWarning(ctx context.Context, warning fault.Warning) {
	if listen, ok := ctx.Value(warningKey{}).(func(fault.Warning)); ok {
		listen(warning)
	}
}

// SampleProgress returns a context whose latest report goes to show once per
// interval, from one goroutine, so a quick call shows none. Once stop returns,
// show is no longer running.
func SampleProgress(ctx context.Context, interval time.Duration, show func(Progress)) (_ context.Context, stop func()) {
	var latest atomic.Pointer[Progress]
	var sampling sync.WaitGroup
	running, cancel := context.WithCancel(ctx)
	sampling.Go(func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-running.Done():
				return
			case <-ticks:
				if progress := latest.Load(); progress != nil {
					show(*progress)
				}
			}
		}
	})
	return WithProgress(ctx, func(progress Progress) { latest.Store(&progress) }), func() {
		cancel()
		sampling.Wait()
	}
}
