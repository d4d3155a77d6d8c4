// Command searchops is an incident console for OpenSearch and log files.
package main

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/searchops-dev/searchops/cmd/internal/cli"
	"github.com/searchops-dev/searchops/cmd/internal/providers"
	"github.com/searchops-dev/searchops/cmd/internal/termguard"
)

// version is set by the release build.
var version string

func main() { os.Exit(run()) }

func run() int {
	termguard.Restore()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	program := cli.Program{Version: buildVersion(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Connect: providers.Connect}
	return program.Run(ctx, os.Args[1:])
}

// buildVersion falls back on what the Go toolchain took from the module or the repository.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}
