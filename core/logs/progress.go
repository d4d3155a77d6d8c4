package logs

import "context"

// Progress says how far a long call has come.
type Progress struct {
	// Stage is a few words, such as "reading files".
	Stage string
	// Done counts towards Total, in any unit. Total is 0 when unknown.
	Done, Total int64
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
