package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/parse"
)

// completeWith offers values for a flag, and never file names.
func completeWith(command *cobra.Command, flag string, choices func() []string) {
	// This fails only for a flag that does not exist or already has its choices.
	_ = command.RegisterFlagCompletionFunc(flag, func(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return choices(), cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
	})
}

// choices lists the values of a parameter that are known without asking a server.
func (a *app) choices(entry op.Operation, param op.Param) func() []string {
	if param.Name == "source" && entry.Describe().ReadsLogs {
		return a.sourceNames
	}
	if param.Name == "view" {
		return a.viewNames
	}
	return func() []string { return param.Enum }
}

func (a *app) viewNames() (names []string) {
	s, err := a.openSession()
	if err != nil {
		return nil
	}
	views, _ := s.Views().All() // a completion has nowhere to report to
	for _, view := range views {
		names = append(names, view.Name)
	}
	return names
}

func (a *app) sourceNames() []string {
	s, err := a.openSession()
	if err != nil {
		return nil
	}
	return s.SourceNames()
}

func (a *app) formatNames() []string {
	s, err := a.openSession()
	if err != nil {
		return nil
	}
	formats, _ := parse.LoadFormats(os.DirFS(s.Config().FormatsDir())) // a completion has nowhere to report to
	return formats.Names()
}
