package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core"
)

func addKeyPrompt(c *operation) {
	c.run = func(ctx context.Context, session *core.Session, _ json.RawMessage) error {
		secret, err := c.app.readSecret(ctx, "Tavily API key")
		if err != nil {
			return err
		}
		return c.app.answer(ctx, func(ctx context.Context) (core.Result, error) {
			return core.WebKeysAdd.Run(ctx, session, core.WebKeyAddInput{Secret: secret})
		})
	}
}

// addConfirmation asks before a key is replaced or removed. Whatever the
// answer, the operation runs: it refuses what is not confirmed, and audits that.
func addConfirmation(c *operation, op *core.Op[core.WebKeyChangeInput, *core.WebKeysResult], verb string) {
	c.run = func(ctx context.Context, session *core.Session, args json.RawMessage) error {
		input, err := op.Decode(args)
		if err != nil {
			return err
		}
		if key, refusal := session.ChangeableKey(input.Name); refusal == nil {
			input.Confirmed = input.Confirmed || c.app.confirm(ctx, strings.TrimSpace(verb+" "+key.Ref+" "+key.Label))
			if input.Confirmed && op == core.WebKeysReplace {
				if input.Secret, err = c.app.readSecret(ctx, "New Tavily API key"); err != nil {
					return err
				}
			}
		}
		return c.app.answer(ctx, func(ctx context.Context) (core.Result, error) { return op.Run(ctx, session, input) })
	}
}

// confirm is true only when a person at a terminal says yes.
func (a *app) confirm(ctx context.Context, question string) bool {
	if !isTerminal(a.Stdin) {
		return false
	}
	fmt.Fprint(a.Stderr, question+"? [y/N] ")
	line, _ := await(ctx, func() ([]byte, error) { return bufio.NewReader(a.Stdin).ReadBytes('\n') }) // no answer is a no
	answer := strings.ToLower(strings.TrimSpace(string(line)))
	return answer == "y" || answer == "yes"
}
