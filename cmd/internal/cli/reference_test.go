package cli

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
)

var update = flag.Bool("update", false, "rewrite the generated pages")

func TestGeneratedPagesAreCurrent(t *testing.T) {
	for name, want := range map[string]string{"commands.md": commandsPage(), "package.schema.json": packageSchema(t)} {
		path := filepath.Join("..", "..", "..", "docs", name)
		if *update {
			if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		got, err := os.ReadFile(path)
		if diff := cmp.Diff(want, strings.ReplaceAll(string(got), "\r\n", "\n")); err != nil || diff != "" {
			t.Errorf("docs/%s is out of date (%v); run: go test ./cmd/internal/cli -update\n%s", name, err, diff)
		}
	}
}

func TestEveryExampleParses(t *testing.T) {
	for _, command := range runnable((&app{}).root()) {
		if command.Example == "" {
			t.Errorf("%s has no example", command.CommandPath())
		}
		for line := range strings.Lines(command.Example) {
			_, words, _ := strings.Cut(line, "searchops")
			found, rest, err := (&app{}).root().Find(strings.Fields(words))
			if err == nil {
				// Quoted values were split at their spaces, so only long flags are told from them.
				for _, word := range rest {
					if name, isFlag := strings.CutPrefix(word, "--"); isFlag && found.Flag(name) == nil {
						err = fmt.Errorf("there is no flag %s", word)
					}
				}
			}
			if err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
	}
}

func packageSchema(t *testing.T) string {
	schema, err := op.ResultSchema(core.Investigate)
	if err != nil {
		t.Fatal(err)
	}
	schema.Schema, schema.Title = "https://json-schema.org/draft/2020-12/schema", "searchops evidence package"
	text, err := json.MarshalIndent(schema, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(text) + "\n"
}

// runnable lists the commands that do work, in the order of the help.
func runnable(command *cobra.Command) []*cobra.Command {
	var all []*cobra.Command
	if !command.HasSubCommands() || !command.HasParent() {
		all = append(all, command)
	}
	for _, child := range command.Commands() {
		all = append(all, runnable(child)...)
	}
	return all
}

func commandsPage() string {
	root := (&app{}).root()
	var scope []string
	for _, param := range (&op.Op[query.Scope, op.Result]{}).Params() {
		scope = append(scope, param.Flag)
	}
	place := []string{"url", "auth", "ca-file", "tls-server-name", "profile"}
	scope = append(scope, place...)
	inScope := func(f *pflag.Flag) bool { return slices.Contains(scope, f.Name) }

	var page strings.Builder
	page.WriteString("# Commands and tools\n\n<!-- Generated from the operations by: go test ./cmd/internal/cli -update -->\n\n" +
		"[Usage](usage.md) explains scopes, output and exit statuses. A parameter is a flag's name over MCP.\n\n## Flags of every command\n\n")
	page.WriteString(flagTable(root.PersistentFlags(), nil, func(*pflag.Flag) bool { return true }))
	page.WriteString("## Scope\n\n" + flagTable(root.Flags(), core.Investigate, inScope))
	for _, command := range runnable(root) {
		entry := operationOf(command)
		page.WriteString("## " + command.CommandPath() + "\n\n" + escape(command.Long) + "\n\n")
		page.WriteString("```sh\n" + strings.ReplaceAll("\n"+command.Example, "\n  ", "\n")[1:] + "\n```\n\n")
		facts := []string{"Usage: `" + strings.TrimSuffix(command.UseLine(), " [flags]") + "`."}
		if entry != nil && entry.Describe().Tool != "" {
			facts = append(facts, "Tool: `"+entry.Describe().Tool+"`.")
		}
		scoped := command.Flags().Lookup("where") != nil
		if scoped {
			facts = append(facts, "Takes the [scope](#scope).")
		}
		placed := !scoped && command.Flags().Lookup("url") != nil
		if placed {
			facts = append(facts, "Takes files, or `--url` with its [flags](#scope).")
		}
		page.WriteString(strings.Join(facts, " ") + "\n\n")
		page.WriteString(flagTable(command.LocalNonPersistentFlags(), entry, func(f *pflag.Flag) bool {
			return (!scoped || !inScope(f)) && (!placed || !slices.Contains(place, f.Name))
		}))
	}
	return strings.TrimSpace(page.String()) + "\n"
}

func operationOf(command *cobra.Command) op.Operation {
	for _, entry := range core.Catalog() {
		if "searchops "+entry.Describe().Path == command.CommandPath() {
			return entry
		}
	}
	return nil
}

func flagTable(flags *pflag.FlagSet, entry op.Operation, wanted func(*pflag.Flag) bool) string {
	parameters := map[string]string{}
	var rows strings.Builder
	if entry != nil {
		for _, param := range entry.Params() {
			if entry.Describe().Tool != "" {
				parameters[param.Flag] = "`" + param.Name + "`"
			}
			if param.Arg != "" {
				fmt.Fprintf(&rows, "| `%s` | %s | %s |\n", param.Arg, parameters[param.Flag], escape(param.Usage()))
			}
		}
	}
	flags.VisitAll(func(f *pflag.Flag) {
		if _, usage := pflag.UnquoteUsage(f); wanted(f) {
			fmt.Fprintf(&rows, "| `--%s` | %s | %s |\n", f.Name, parameters[f.Name], escape(usage))
		}
	})
	if rows.Len() == 0 {
		return ""
	}
	return "| Flag | Parameter | Meaning |\n| --- | --- | --- |\n" + rows.String() + "\n"
}

func escape(text string) string {
	return strings.NewReplacer("|", `\|`, "*", `\*`, "<", `\<`, "$", `\$`).Replace(text)
}
