// Package process is the program as the system runs it: signals, streams and the exit status. It stands
// apart from package main because Go cannot link tests with -cover beside a default.pgo.
package process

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
	"github.com/searchops-dev/searchops/core/parse"
)

// Main runs the command line and exits. The version is empty but in a release.
func Main(version string) { os.Exit(run(version)) }

func run(version string) int {
	termguard.Restore()
	tuneCollector()
	go parse.Prepare() // while the command line is read
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second signal ends the program at once
	program := cli.Program{Version: buildVersion(version), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Connect: providers.Connect}
	return program.Run(ctx, os.Args[1:])
}

// tuneCollector collects seldom while the heap is small, and often as it nears
// what the program promises to stay under. The usual variables overrule it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(400)
		debug.SetMemoryLimit(160 << 20)
	}
}

// buildVersion falls back on what the Go toolchain took from the module or the repository.
func buildVersion(version string) string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return version
}
