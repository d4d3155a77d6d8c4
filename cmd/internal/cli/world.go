package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"time"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/world"
)

// shortestInterval keeps a slip such as 1ms from flooding a status API.
const shortestInterval = 100 * time.Millisecond

func addEvery(c *operation) {
	every := c.Flags().Duration("every", 0, "Repeat at this `interval`, such as 30s or 5m, until interrupted; JSON is one snapshot a line")
	count := c.Flags().Uint("count", 0, "With --every, stop after this `number` of tries")
	once := c.run
	c.run = func(ctx context.Context, s *session.Session, args json.RawMessage) error {
		switch {
		case !c.Flags().Changed("every") && *count == 0:
			return once(ctx, s, args)
		case *every < shortestInterval:
			return fault.New(fault.InvalidParameter, "repeating needs --every with at least %s", shortestInterval).WithHint("Give an interval such as --every 1m.")
		case c.app.format == formatMarkdown:
			return fault.New(fault.InvalidParameter, "--every prints a stream of lines, which has no Markdown form").WithHint("Leave out --format.")
		}
		input, err := world.SnapshotOp.Decode(args)
		if err != nil {
			return err
		}
		return c.app.keepSnapshots(ctx, s, input, *every, *count)
	}
}

// keepSnapshots outlasts an endpoint that is down, as that is when it is
// needed. It stops at what the next try cannot mend.
func (a *app) keepSnapshots(ctx context.Context, s *session.Session, input world.ReadInput, every time.Duration, count uint) error {
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	var previous *world.Observation
	for try := uint(1); ; try++ {
		observation, err := world.SnapshotOp.Run(ctx, s, input)
		if err == nil {
			err, previous = a.printSnapshot(observation, previous), observation
		} else if failure := op.Failure(err); ctx.Err() == nil && !mistaken(failure.Code, try) {
			err = a.printMiss(failure, s.Now())
		}
		if err != nil || try == count {
			return err
		}
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// mistaken reports a fault in the call, or in the set-up before anything has worked.
func mistaken(code fault.Code, try uint) bool {
	return code.ExitStatus() == fault.InvalidParameter.ExitStatus() || try == 1 && (code == fault.CredentialUnavailable || code == fault.StorageFailed)
}

func (a *app) printSnapshot(observation, previous *world.Observation) error {
	if a.wantsJSON() {
		return a.printJSON(observation)
	}
	terminal := terminalOf(a.Stdout)
	content := "first"
	if previous != nil && previous.ContentHash == observation.ContentHash {
		content = terminal.Paint(doc.Faint, "same")
	} else if previous != nil {
		content = terminal.Paint(doc.Alert, world.Changed)
	}
	_, err := fmt.Fprintf(a.Stdout, "%s  %s  %s\n", doc.Time(observation.ObservedAt), observation.ID, content)
	return outputFailure(err)
}

// printMiss reports a try that failed, and makes it the exit status.
func (a *app) printMiss(failure *fault.Error, at time.Time) error {
	if a.status = failure.Code.ExitStatus(); a.wantsJSON() {
		return a.printJSON(fault.Envelope{Error: failure})
	}
	a.note(doc.Bad, doc.Time(at)+"  "+failure.Message)
	return nil
}
