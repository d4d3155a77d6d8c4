package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/core/world"
)

const helpWidth = 100

// operation is the command of one entry in the catalog.
type operation struct {
	*cobra.Command
	app   *app
	entry op.Operation
	// run calls the operation and prints its result. An extension may wrap it.
	run func(ctx context.Context, s *session.Session, args json.RawMessage) error
}

// extend adds what only a command line has to an operation's command.
func extend(c *operation) {
	switch c.entry {
	case core.Logs:
		addFollow(c)
	case core.Patterns:
		addAssign(c)
	case core.CredentialsSet:
		addSecretPrompt(c)
	case world.SnapshotOp:
		addEvery(c)
	case websearch.KeysAddOp:
		addKeyPrompt(c)
	case websearch.KeysReplaceOp:
		addConfirmation(c, websearch.KeysReplaceOp, "Replace")
	case websearch.KeysRemoveOp:
		addConfirmation(c, websearch.KeysRemoveOp, "Remove")
	}
}

func (a *app) operationCommand(entry op.Operation) *cobra.Command {
	about := entry.Describe()
	words := strings.Fields(about.Path)
	c := &operation{app: a, entry: entry, Command: &cobra.Command{
		Use: words[len(words)-1], Short: about.Summary, Example: examples(about.Examples...),
		Long: ansi.Wordwrap(strings.TrimSpace(about.Summary+".\n\n"+about.Details), helpWidth, ""),
	}}
	c.run = func(ctx context.Context, s *session.Session, args json.RawMessage) error {
		return a.answer(ctx, func(ctx context.Context) (op.Result, error) { return entry.Call(ctx, s, args) })
	}
	input := a.bindInput(c.Command, entry)
	c.RunE = func(_ *cobra.Command, words []string) error {
		s, args, err := input.read(words)
		if err != nil {
			return err
		}
		return c.run(c.Context(), s, args)
	}
	extend(c)
	return c.Command
}

// answer makes a call under a progress bar and prints its result.
func (a *app) answer(ctx context.Context, call func(context.Context) (op.Result, error)) error {
	ctx, stop := a.showProgress(ctx)
	result, err := call(ctx)
	stop()
	if err != nil {
		return err
	}
	return a.print(result)
}
