package cli

import (
	"slices"

	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/cmd/internal/mcpserver"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/session"
)

func (a *app) mcpCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "mcp", GroupID: setupGroup, Args: cobra.ArbitraryArgs,
		Short: "Serve the tools to an agent over MCP, on standard input and output",
		Long: "Serve the tools to an agent over the Model Context Protocol, on standard input and output.\n\n" +
			"The agent picks among the configured sources. Files, --url or --source set its default one.",
		Example: examples("searchops mcp", "searchops mcp /var/log/app", "searchops mcp --source demo"),
	}
	choice := a.bindLogsChoice(command)
	command.RunE = func(_ *cobra.Command, files []string) error {
		a.stdoutIsTaken = true
		if slices.Contains(files, session.StreamPath) {
			return fault.New(fault.InvalidParameter, "standard input carries the protocol and cannot hold logs").WithHint("Save the logs to a file and name that.")
		}
		s, err := a.openSession()
		if err != nil {
			return err
		}
		if _, err := choice.apply(s, files); err != nil {
			return err
		}
		return mcpserver.Serve(command.Context(), s, a.Version, a.Stdin, a.Stdout)
	}
	return command
}
