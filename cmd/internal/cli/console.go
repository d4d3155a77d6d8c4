package cli

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/demo"
	"github.com/searchops-dev/searchops/core/investigate"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/tui"
)

// consoleCommand is the root: the console, or an investigation where there is no terminal.
func (a *app) consoleCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "searchops",
		Short: "An incident console for OpenSearch and log files",
		Long: "searchops says where to look first: what broke, slowed, surged or stopped, since when, and which\n" +
			"requests were hit. On a terminal it opens the console; on a pipe it prints the same evidence as JSON.",
		Example: examples(
			"searchops demo",
			"searchops app.log",
			"kubectl logs deploy/api | searchops",
			"searchops --url https://search.example.com:9200 --index 'logs-*' --from 1h",
			"searchops investigate --service payment-api --json",
		),
	}
	input, theme := a.bindInput(root, core.Investigate), themeFlag(root)
	root.RunE = func(_ *cobra.Command, words []string) error {
		if err := mistypedCommand(root, words); err != nil {
			return err
		}
		s, args, err := input.read(words)
		if err != nil {
			return err
		}
		return a.investigate(root.Context(), s, args, tui.Options{Theme: *theme})
	}
	return root
}

func themeFlag(command *cobra.Command) *string {
	return command.Flags().String("theme", "", "The console's theme, by name or as a TOML file")
}

func (a *app) wantsConsole() bool {
	return a.format == "" && isTerminal(a.Stdout) && os.Getenv("TERM") != "dumb"
}

// investigate shows an investigation in the console, or prints it.
func (a *app) investigate(ctx context.Context, s *session.Session, args json.RawMessage, options tui.Options) (err error) {
	if options.Input, err = core.Investigate.Decode(args); err != nil {
		return err
	}
	if a.wantsConsole() {
		if err := s.OpenView(&options.Input); err != nil {
			return err
		}
		s.Stdin.Impatient = !readsRedirectedFile(a.Stdin, s) // a pipe may be one that never ends
		return tui.Run(ctx, s, options)
	}
	return a.answer(ctx, func(ctx context.Context) (op.Result, error) {
		return core.Investigate.Run(ctx, s, options.Input)
	})
}

// readsRedirectedFile reports whether the logs come from a file on standard input, which is sure to end.
func readsRedirectedFile(stdin *os.File, s *session.Session) bool {
	info, err := stdin.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	src, err := s.Source("")
	return err == nil && slices.ContainsFunc(src.Members(), func(member *session.Source) bool {
		return slices.Contains(member.Config.Paths, session.StreamPath)
	})
}

func (a *app) demoCommand() *cobra.Command {
	var scenarios []string
	for _, scenario := range demo.Scenarios {
		scenarios = append(scenarios, scenario.Name)
	}
	command := &cobra.Command{
		Use: "demo [" + strings.Join(scenarios, "|") + "]", GroupID: logsGroup, Args: usage(cobra.MaximumNArgs(1)), ValidArgs: scenarios,
		Short: "Investigate a built-in incident",
		Long: "Investigate a built-in incident, generated on the spot and read like any log file.\n\n" +
			"Every other command reaches the same logs with --source demo.",
		Example: examples("searchops demo", "searchops demo --tour", "searchops demo silent", "searchops demo --json"),
	}
	tour, theme := command.Flags().Bool("tour", false, "Start with the guided tour"), themeFlag(command)
	command.RunE = func(_ *cobra.Command, words []string) error {
		s, err := a.openSession()
		if err != nil {
			return err
		}
		if err := s.UseDemo(append(words, scenarios[0])[0]); err != nil {
			return err
		}
		return a.investigate(command.Context(), s, nil, tui.Options{Tour: *tour, Theme: *theme})
	}
	return command
}

func (a *app) openCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "open PACKAGE.json", GroupID: logsGroup, Args: usage(cobra.MinimumNArgs(1)),
		Short: "Show a saved evidence package",
		Long: "Show a saved evidence package, such as one that an agent hands over. With --format it is printed instead.\n\n" +
			"Drilling down needs the logs: a configured source of the package's name, or files, --url or --source.",
		Example: examples("searchops open incident.json", "searchops open incident.json --format markdown"),
	}
	choice, theme := a.bindLogsChoice(command), themeFlag(command)
	command.RunE = func(_ *cobra.Command, words []string) error {
		var saved io.Reader = a.Stdin
		if words[0] != session.StreamPath {
			file, err := openFile(words[0])
			if err != nil {
				return err
			}
			defer file.Close()
			saved = file
		}
		evidence, err := await(command.Context(), func() (*investigate.Package, error) { return core.ReadPackage(words[0], saved) })
		if err != nil {
			return err
		}
		if !a.wantsConsole() {
			return a.print(evidence)
		}
		s, err := a.openSession()
		if err != nil {
			return err
		}
		named, err := choice.apply(s, words[1:])
		if err != nil {
			return err
		}
		input := core.InputOf(s, evidence)
		if named {
			input.Source = s.DefaultSource()
		}
		return tui.Run(command.Context(), s, tui.Options{Input: input, Package: evidence, Theme: *theme})
	}
	return command
}
