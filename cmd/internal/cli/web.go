package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/websearch"
)

func addKeyPrompt(c *operation) {
	c.run = func(ctx context.Context, s *session.Session, _ json.RawMessage) error {
		secret, err := c.app.readSecret(ctx, "Tavily API key")
		if err != nil {
			return err
		}
		return c.app.answer(ctx, func(ctx context.Context) (op.Result, error) {
			return websearch.KeysAddOp.Run(ctx, s, websearch.KeyAddInput{Secret: secret})
		})
	}
}

// addConfirmation asks before a key is replaced or removed. Whatever the
// answer, the operation runs: it refuses what is not confirmed, and audits that.
func addConfirmation(c *operation, entry *op.Op[websearch.KeyChangeInput, *websearch.KeysResult], verb string) {
	c.run = func(ctx context.Context, s *session.Session, args json.RawMessage) error {
		input, err := entry.Decode(args)
		if err != nil {
			return err
		}
		if key, refusal := websearch.ChangeableKey(s, input.Name); refusal == nil {
			input.Confirmed = input.Confirmed || c.app.confirm(ctx, strings.TrimSpace(verb+" "+key.Ref+" "+key.Label))
			if input.Confirmed && entry == websearch.KeysReplaceOp {
				if input.Secret, err = c.app.readSecret(ctx, "New Tavily API key"); err != nil {
					return err
				}
			}
		}
		return c.app.answer(ctx, func(ctx context.Context) (op.Result, error) { return entry.Run(ctx, s, input) })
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
