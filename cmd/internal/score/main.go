// Score measures a built searchops against labelled data, which is not part of the repository.
//
//	score grouping BINARY FILE...     Loghub's *_structured.csv, or lines of "label<TAB>message"
//	score leads BINARY FOLDER...      a folder for each case, with logs/ and truth.json
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
)

func main() {
	scorers := map[string]func(ctx context.Context, binary string, paths []string) error{"grouping": scoreGrouping, "leads": scoreLeads}
	if len(os.Args) < 4 || scorers[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: score grouping BINARY FILE... | score leads BINARY FOLDER...")
		os.Exit(2)
	}
	if err := scorers[os.Args[1]](context.Background(), os.Args[2], os.Args[3:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// searchops prepares a run of the program without the user's settings, mutes and time zone.
func searchops(ctx context.Context, binary string, args ...string) (command *exec.Cmd, cleanUp func(), err error) {
	home, err := os.MkdirTemp("", "score")
	if err != nil {
		return nil, nil, err
	}
	command = exec.CommandContext(ctx, binary, args...)
	command.Env = append(os.Environ(), "TZ=UTC", "SEARCHOPS_CONFIG=", "XDG_CONFIG_HOME="+home, "XDG_DATA_HOME="+home)
	return command, func() { os.RemoveAll(home) }, nil
}

// output runs a command, and puts what it said into the error if it fails.
func output(command *exec.Cmd) ([]byte, error) {
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		return nil, fmt.Errorf("%w: %s%s", err, out, exit.Stderr)
	}
	return out, err
}
