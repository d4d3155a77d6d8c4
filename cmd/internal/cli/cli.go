// Package cli is the command line. Its commands and flags come from the catalog
// of operations; what is written here is only what a terminal adds to them.
package cli

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/session"
)

// Program is what the command line runs with.
type Program struct {
	Version        string
	Stdin          *os.File
	Stdout, Stderr io.Writer
	Connect        session.Connect
}

// app is one run of the program.
type app struct {
	Program
	configPath, timezone, dateOrder, inputFormat, format string
	json                                                 bool
	// session is nil until a command asks for it.
	session *session.Session
	// status is the exit status of a command that printed its result.
	status int
	// stdoutIsTaken is set while standard output carries a protocol.
	stdoutIsTaken bool
}

// Run runs a command line and gives its exit status.
func (p Program) Run(ctx context.Context, args []string) int {
	a := &app{Program: p}
	root := a.root()
	root.SetArgs(append([]string{}, args...))
	err := root.ExecuteContext(ctx)
	if a.session != nil {
		a.session.Close()
	}
	if err == nil {
		return a.status
	}
	if ctx.Err() != nil {
		err = ctx.Err() // whatever broke, it broke because of the interrupt
	}
	return a.fail(op.Failure(err), args)
}

// The groups of commands in the help.
const (
	logsGroup   = "logs"
	beyondGroup = "beyond"
	setupGroup  = "setup"
)

// families describes the first words that several operations share.
var families = map[string]string{
	"world":       "Observe JSON status APIs, and compare snapshots of them",
	"web":         "Search the web, and manage its API keys",
	"web keys":    "Manage the pool of web search keys",
	"mutes":       "Keep chronic patterns out of the lists",
	"views":       "Save scopes under names, to open with --view",
	"credentials": "Manage the owner-only store of secrets",
}

func (a *app) root() *cobra.Command {
	cobra.EnableCommandSorting = false
	root := a.consoleCommand()
	root.Version, root.SilenceErrors, root.SilenceUsage = a.Version, true, true
	root.SetVersionTemplate("searchops {{.Version}}\n")
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)
	root.SetFlagErrorFunc(usageError)

	flags := root.PersistentFlags()
	flags.StringVar(&a.configPath, "config", "", "Configuration `file` (default $SEARCHOPS_CONFIG, else searchops/config.toml in the user's config folder)")
	flags.StringVar(&a.timezone, "timezone", "", "The `zone` of times that state none, such as UTC, Europe/Berlin or +05:30 (default local)")
	flags.StringVar(&a.dateOrder, "date-order", "", "The `order` of dates such as 03/04/2026 in a file that does not show it: dmy, mdy or ymd")
	flags.StringVar(&a.inputFormat, "input-format", "", "Read lines with the log format of this `name`, in place of detecting one")
	flags.StringVar(&a.format, "format", "", "Output `format`: json, text or markdown (default text on a terminal, json on a pipe)")
	flags.BoolVar(&a.json, "json", false, "Short for --format json")
	completeWith(root, "format", func() []string { return formats })
	completeWith(root, "input-format", a.formatNames)
	root.PersistentPreRunE = func(*cobra.Command, []string) error { return a.settleFormat() }

	root.AddGroup(&cobra.Group{ID: logsGroup, Title: "Logs:"}, &cobra.Group{ID: beyondGroup, Title: "Beyond logs:"}, &cobra.Group{ID: setupGroup, Title: "Set-up:"})
	root.SetHelpCommandGroupID(setupGroup)
	root.SetCompletionCommandGroupID(setupGroup)
	root.AddCommand(a.demoCommand(), a.openCommand())
	for _, entry := range core.Catalog() {
		place(root, entry.Describe(), a.operationCommand(entry))
	}
	root.AddCommand(a.mcpCommand())
	refuseRepeats(root)
	return root
}

// place hangs an operation's command under the words of its path.
func place(root *cobra.Command, about *op.About, command *cobra.Command) {
	words, parent := strings.Fields(about.Path), root
	for i := range words[:len(words)-1] {
		family, _, _ := root.Find(words[:i+1])
		if family == parent {
			family = &cobra.Command{Use: words[i], Short: families[strings.Join(words[:i+1], " ")], Args: cobra.ArbitraryArgs, RunE: needSubcommand}
			parent.AddCommand(family)
		}
		parent = family
	}
	parent.AddCommand(command)
	for command.Parent() != root {
		command = command.Parent()
	}
	switch {
	case words[0] == "world" || words[0] == "web":
		command.GroupID = beyondGroup
	case about.Setup:
		command.GroupID = setupGroup
	default:
		command.GroupID = logsGroup
	}
}

func needSubcommand(family *cobra.Command, args []string) error {
	if len(args) == 0 {
		return family.Help()
	}
	var names []string
	for _, command := range family.Commands() {
		names = append(names, command.Name())
	}
	return fault.New(fault.InvalidParameter, "%s has no command %q", family.CommandPath(), args[0]).WithHint("Its commands are: %s.", strings.Join(names, ", "))
}

func usageError(command *cobra.Command, err error) error {
	return fault.New(fault.InvalidParameter, "%v", err).WithHint("See %s --help.", command.CommandPath())
}

// usage makes a check of the positional arguments fail as a usage error.
func usage(check cobra.PositionalArgs) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if err := check(command, args); err != nil {
			return usageError(command, err)
		}
		return nil
	}
}

func examples(lines ...string) string {
	if len(lines) == 0 {
		return ""
	}
	return "  " + strings.Join(lines, "\n  ")
}
