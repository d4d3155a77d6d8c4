package logfile

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
)

// Command is the provider for a program that prints the logs of a time range and
// exits. Its output is read as a file is, and events outside the range are dropped.
type Command struct {
	args               []string
	options            Options
	timeout, pollEvery time.Duration
	maxBytes           int64
	// life ends when the provider is closed.
	life context.Context
	stop context.CancelFunc

	// turn lets one call run the command at a time, so that the others can use its output.
	turn chan struct{}
	// recent is the latest outputs, newest first. The turn guards it.
	recent  []*sharedOutput
	closing sync.WaitGroup
}

// sharedOutput is closed a moment after its last user is done.
type sharedOutput struct {
	*output
	users sync.WaitGroup
}

var _ interface {
	logs.Provider
	logs.Streamer
	logs.SpanReader
} = (*Command)(nil)

// NewCommand runs nothing yet. Of the options, Paths and Stdin are not used, and StdinName names the output.
func NewCommand(args []string, options Options) (*Command, error) {
	if err := CheckCommand(args); err != nil {
		return nil, err
	}
	options.StdinName = cmp.Or(options.StdinName, "command")
	c := &Command{args: slices.Clone(args), options: options, timeout: commandTimeout, pollEvery: commandPollEvery, maxBytes: maxCommandBytes, turn: make(chan struct{}, 1)}
	c.life, c.stop = context.WithCancel(context.Background())
	return c, nil
}

// Traits implements logs.Provider.
func (c *Command) Traits() logs.Traits { return logs.Traits{NeedsRange: true, Remote: true} }

// Close ends the command if it is running, and removes what it printed.
func (c *Command) Close() error {
	c.stop()
	c.turn <- struct{}{}
	defer func() { <-c.turn }()
	for _, out := range c.recent {
		out.Close()
	}
	c.recent = nil
	c.closing.Wait()
	return nil
}

// covers reports whether an output can stand for a run now. One that reached the
// present also stands for later times, but only for the calls that follow at once.
func (o *output) covers(wanted logs.Range) bool {
	age := time.Since(o.finished)
	return age < outputKept && slices.ContainsFunc(o.ranges, func(r logs.Range) bool {
		if wanted.From.Before(r.From) {
			return false
		}
		return !wanted.To.After(r.To) && !wanted.To.After(o.started) || age < outputFresh && r.To.After(o.started.Add(-outputFresh))
	})
}

// answer calls read with an output for the ranges: a recent one, or that of a new run.
func answer[T any](ctx context.Context, c *Command, read func(*output) (T, error), ranges ...logs.Range) (none T, err error) {
	if slices.ContainsFunc(ranges, func(r logs.Range) bool { return !r.Bounded() }) {
		return none, fault.Invalid("a source that is a command needs a time range with both ends").WithHint("Give --from and --to.")
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.life, cancel)()
	out, err := c.outputFor(ctx, ranges)
	if err != nil {
		return none, err
	}
	defer out.users.Done()
	return read(out.output)
}

func (c *Command) outputFor(ctx context.Context, ranges []logs.Range) (*sharedOutput, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	for _, out := range c.recent {
		if !slices.ContainsFunc(ranges, func(r logs.Range) bool { return !out.covers(r) }) {
			out.users.Add(1)
			return out, nil
		}
	}
	fresh, err := c.run(ctx, c.runsFor(ranges))
	if err != nil {
		return nil, err
	}
	if c.recent = slices.Insert(c.recent, 0, &sharedOutput{output: fresh}); len(c.recent) > outputsKept {
		oldest := c.recent[outputsKept]
		c.recent = c.recent[:outputsKept]
		c.closing.Go(func() {
			oldest.users.Wait()
			select {
			case <-time.After(describeWithin):
			case <-c.life.Done():
			}
			oldest.Close()
		})
	}
	c.recent[0].users.Add(1)
	return c.recent[0], nil
}

// runsFor reads a window and its baseline in one run, unless they lie far apart and the command can be told where to stop.
func (c *Command) runsFor(ranges []logs.Range) []logs.Range {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b logs.Range) int { return a.From.Compare(b.From) })
	first, last := ranges[0], ranges[len(ranges)-1]
	stops := slices.ContainsFunc(placeholder.FindAllString(strings.Join(c.args, " "), -1), func(name string) bool { return strings.HasPrefix(name, "{to") })
	if stops && last.From.Sub(first.To) > max(time.Minute, last.Length()) {
		return ranges
	}
	if last.To.After(first.To) {
		first.To = last.To
	}
	return []logs.Range{first}
}

// Search implements logs.Provider.
func (c *Command) Search(ctx context.Context, search logs.Search) (*logs.Page, error) {
	return answer(ctx, c, func(o *output) (*logs.Page, error) { return o.Search(ctx, search) }, search.Range)
}

// Aggregate implements logs.Provider.
func (c *Command) Aggregate(ctx context.Context, request logs.Aggregation) (*logs.Aggregated, error) {
	return answer(ctx, c, func(o *output) (*logs.Aggregated, error) { return o.Aggregate(ctx, request) }, request.Range)
}

// Census implements logs.Provider.
func (c *Command) Census(ctx context.Context, request logs.CensusRequest) (*logs.Census, error) {
	return answer(ctx, c, func(o *output) (*logs.Census, error) { return o.Census(ctx, request) }, request.Range, *cmp.Or(request.Baseline, &request.Range))
}

// Spans implements logs.SpanReader.
func (c *Command) Spans(ctx context.Context, search logs.SpanSearch) (*logs.SpanPage, error) {
	return answer(ctx, c, func(o *output) (*logs.SpanPage, error) { return o.Spans(ctx, search) }, search.Range)
}

// Messages implements logs.Streamer.
func (c *Command) Messages(ctx context.Context, query logs.Query, digest func([]byte) []byte, visit func([]byte) error) (logs.Coverage, error) {
	return answer(ctx, c, func(o *output) (logs.Coverage, error) { return o.Messages(ctx, query, digest, visit) }, query.Range)
}

func lately() logs.Range {
	now := time.Now()
	return logs.Range{From: now.Add(-commandLookBack), To: now}
}

// Schema lists the fields of the last few minutes.
func (c *Command) Schema(ctx context.Context, index string) (*logs.Schema, error) {
	return answer(ctx, c, func(o *output) (*logs.Schema, error) { return o.Schema(ctx, index) }, lately())
}

// Status runs the command for the last few minutes, and counts what it prints.
func (c *Command) Status(ctx context.Context) (*logs.Status, error) {
	return answer(ctx, c, func(o *output) (*logs.Status, error) { return o.Status(ctx) }, lately())
}

// Indices lists the one output.
func (c *Command) Indices(ctx context.Context, pattern string) ([]logs.Index, error) {
	if !selects(pattern, c.options.StdinName) {
		return []logs.Index{}, ctx.Err()
	}
	return []logs.Index{{Name: c.options.StdinName, Kind: "command"}}, ctx.Err()
}
