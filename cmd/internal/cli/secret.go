package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"golang.org/x/term"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/credential"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

func addSecretPrompt(c *operation) {
	c.run = func(ctx context.Context, s *session.Session, args json.RawMessage) error {
		input, err := core.CredentialsSet.Decode(args)
		if err != nil {
			return err
		}
		if err := credential.CheckRef(input.Ref); err != nil {
			return err
		}
		if input.Secret, err = c.app.readSecret(ctx, "Secret for "+input.Ref); err != nil {
			return err
		}
		return c.app.answer(ctx, func(ctx context.Context) (op.Result, error) { return core.CredentialsSet.Run(ctx, s, input) })
	}
}

// readSecret takes a secret from a prompt without echo, or from a pipe. It is
// never an argument, which other users and the shell's history would see.
func (a *app) readSecret(ctx context.Context, prompt string) (string, error) {
	read := func() ([]byte, error) {
		return io.ReadAll(io.LimitReader(core.DecodeText(a.Stdin), 2*credential.MaxSecretBytes))
	}
	fd := int(a.Stdin.Fd())
	if state, err := term.GetState(fd); err == nil {
		fmt.Fprint(a.Stderr, prompt+": ")
		read = func() ([]byte, error) { return term.ReadPassword(fd) }
		defer func() {
			_ = term.Restore(fd, state) // an interrupted read leaves echo off
			fmt.Fprintln(a.Stderr)
		}()
	}
	secret, err := await(ctx, read)
	if err != nil && ctx.Err() == nil {
		return "", fault.FromFile("standard input", err)
	}
	return string(secret), err
}

// await makes a read from standard input, which cannot be cancelled, give way to an interrupt.
func await[T any](ctx context.Context, read func() (T, error)) (none T, _ error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}
