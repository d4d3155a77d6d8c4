package cli

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core"
)

const helpWidth = 100

// operation is the command of one entry in the catalog.
type operation struct {
	*cobra.Command
	app *app
	op  core.Operation
	// run calls the operation and prints its result. An extension may wrap it.
	run func(ctx context.Context, session *core.Session, args json.RawMessage) error
}

// extend adds what only a command line has to an operation's command.
func extend(c *operation) {
	switch c.op {
	case core.Logs:
		addFollow(c)
	case core.Patterns:
		addAssign(c)
	case core.CredentialsSet:
		addSecretPrompt(c)
	case core.WorldSnapshot:
		addEvery(c)
	case core.WebKeysAdd:
		addKeyPrompt(c)
	case core.WebKeysReplace:
		addConfirmation(c, core.WebKeysReplace, "Replace")
	case core.WebKeysRemove:
		addConfirmation(c, core.WebKeysRemove, "Remove")
	}
}

func (a *app) operationCommand(op core.Operation) *cobra.Command {
	about := op.Describe()
	words := strings.Fields(about.Path)
	c := &operation{app: a, op: op, Command: &cobra.Command{
		Use: words[len(words)-1], Short: about.Summary, Example: examples(about.Examples...),
		Long: ansi.Wordwrap(strings.TrimSpace(about.Summary+".\n\n"+about.Details), helpWidth, ""),
	}}
	c.run = func(ctx context.Context, session *core.Session, args json.RawMessage) error {
		return a.answer(ctx, func(ctx context.Context) (core.Result, error) { return op.Call(ctx, session, args) })
	}
	input := a.bindInput(c.Command, op)
	c.RunE = func(_ *cobra.Command, words []string) error {
		session, args, err := input.read(words)
		if err != nil {
			return err
		}
		return c.run(c.Context(), session, args)
	}
	extend(c)
	return c.Command
}

// answer makes a call under a progress bar and prints its result.
func (a *app) answer(ctx context.Context, call func(context.Context) (core.Result, error)) error {
	ctx, stop := a.showProgress(ctx)
	result, err := call(ctx)
	stop()
	if err != nil {
		return err
	}
	return a.print(result)
}
