package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"io"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/logs"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/redact"
	"github.com/searchops-dev/searchops/core/session"
)

// divert adds a flag that makes a command run stream in place of its operation.
func divert[I any, O op.Result](c *operation, entry *op.Op[I, O], flag, shorthand, help string, stream func(context.Context, *session.Session, I) error) {
	chosen, plain := c.Flags().BoolP(flag, shorthand, false, help), c.run
	c.run = func(ctx context.Context, s *session.Session, args json.RawMessage) error {
		if !*chosen {
			return plain(ctx, s, args)
		}
		if c.app.format == formatMarkdown {
			return fault.New(fault.InvalidParameter, "--%s prints a stream of lines, which has no Markdown form", flag).WithHint("Leave out --format.")
		}
		input, err := entry.Decode(args)
		if err != nil {
			return err
		}
		return stream(ctx, s, input)
	}
}

func addFollow(c *operation) {
	const help = "Print the newest events and then each new one until interrupted; JSON is one event a line"
	divert(c, core.Logs, "follow", "f", help, func(ctx context.Context, s *session.Session, input core.LogsInput) error {
		asJSON, terminal := c.app.wantsJSON(), terminalOf(c.app.Stdout)
		ctx = logs.WithWarnings(ctx, func(warning fault.Warning) { c.app.note(doc.Alert, redact.Text(warning.Message)) })
		var batch bytes.Buffer
		return core.Follow(ctx, s, input, func(events []logs.Event) error {
			for _, event := range events {
				if !asJSON {
					batch.WriteString(core.EventLine(terminal, event) + "\n")
					continue
				}
				line, err := op.Encode(event)
				if err != nil {
					return err
				}
				batch.Write(line)
			}
			_, err := batch.WriteTo(c.app.Stdout)
			return outputFailure(err)
		})
	})
}

func addAssign(c *operation) {
	const help = `Print one line of JSON for each event, in input order: {"patternId","pattern"}`
	divert(c, core.Patterns, "assign", "", help, func(ctx context.Context, s *session.Session, input core.PatternsInput) error {
		ctx, stop := c.app.showProgress(ctx)
		warnings, err := core.Assign(ctx, s, input.Scope, resultWriter{c.app.Stdout, stop})
		stop()
		for _, warning := range warnings {
			c.app.note(doc.Alert, warning.Message)
		}
		return err
	})
}

// resultWriter takes the progress bar away before it writes.
type resultWriter struct {
	out          io.Writer
	stopProgress func()
}

func (w resultWriter) Write(text []byte) (int, error) {
	w.stopProgress()
	n, err := w.out.Write(text)
	return n, outputFailure(err)
}
