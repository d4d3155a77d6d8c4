package credential

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/redact"
)

// Secret says where to get one secret. It is safe for concurrent use.
type Secret struct {
	Store *Store
	Ref   string
	// Command, if given, is run without a shell in place of looking Ref up,
	// and its first line of output is the secret.
	Command []string

	mu      sync.Mutex
	printed string
	expires time.Time
}

// Name says, for messages, where the secret is expected.
func (s *Secret) Name() string {
	if len(s.Command) > 0 {
		return "the output of " + s.Command[0]
	}
	return s.Ref
}

// Origin says where the secret would come from, without running a command.
func (s *Secret) Origin() Origin {
	if len(s.Command) > 0 {
		return FromCommand
	}
	_, origin, _ := s.Store.Lookup(s.Ref)
	return origin
}

// Value returns the secret and registers it with package redact.
func (s *Secret) Value(ctx context.Context) (string, error) {
	value, err := s.Unregistered(ctx)
	redact.Register(value)
	return value, err
}

// Unregistered is Value for a user name, which must stay readable in logs.
func (s *Secret) Unregistered(ctx context.Context) (string, error) {
	if len(s.Command) > 0 {
		return s.run(ctx)
	}
	value, origin, err := s.Store.Lookup(s.Ref)
	if err != nil || origin != "" {
		return value, err
	}
	missing := fault.New(fault.CredentialUnavailable, "the credential %s is not set", s.Ref)
	if s.Store == nil {
		return "", missing.WithHint("Export %s.", s.Ref)
	}
	return "", missing.WithHint("Run `searchops credentials set %s`, or export it.", s.Ref)
}

// Forget makes the next use run the command again, after a server refused its output.
func (s *Secret) Forget() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expires = time.Time{}
}

func (s *Secret) run(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Now().Before(s.expires) {
		return s.printed, nil
	}
	limited, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	// Standard error is dropped: it may repeat the secret.
	var out cappedOutput
	command := exec.CommandContext(limited, s.Command[0], s.Command[1:]...)
	command.Stdout, command.WaitDelay = &out, time.Second
	err := command.Run()
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	const hint = "Run the command by hand: it must print the secret on its first line and exit with 0."
	// An agent that the command leaves behind may keep the pipe open.
	if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fault.New(fault.CredentialUnavailable, "the credential command %s failed: %v", s.Command[0], err).WithHint(hint)
	}
	line, _, _ := strings.Cut(string(out), "\n")
	if s.printed, err = Clean(line); err != nil {
		return "", fault.New(fault.CredentialUnavailable, "%s %v", s.Name(), err).WithHint(hint)
	}
	s.expires = time.Now().Add(commandReuse)
	return s.printed, nil
}

// cappedOutput keeps enough to tell that a line is too long.
type cappedOutput []byte

func (o *cappedOutput) Write(p []byte) (int, error) {
	*o = append(*o, p[:min(len(p), 2*MaxSecretBytes-len(*o))]...)
	return len(p), nil
}
