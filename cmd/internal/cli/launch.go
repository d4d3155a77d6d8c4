package cli

import (
	"context"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/investigate"
)

type consoleOptions struct {
	Input   core.InvestigateInput
	Package *investigate.Package
	Tour    bool
	Theme   string
}

func runConsole(context.Context, *core.Session, consoleOptions) error {
	return fault.New(fault.Unsupported, "this build has no console").WithHint("Add --format text.")
}
