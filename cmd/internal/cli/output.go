package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/searchops-dev/searchops/core/doc"
	"github.com/searchops-dev/searchops/core/fault"
	"github.com/searchops-dev/searchops/core/op"
)

const (
	formatJSON     = "json"
	formatText     = "text"
	formatMarkdown = "markdown"
)

var formats = []string{formatJSON, formatText, formatMarkdown}

// settleFormat leaves format empty unless the user chose one.
func (a *app) settleFormat() error {
	chosen := strings.ToLower(a.format)
	if chosen == "md" {
		chosen = formatMarkdown
	}
	a.format = ""
	switch {
	case chosen != "" && !slices.Contains(formats, chosen):
		return fault.New(fault.InvalidParameter, "there is no format %q", chosen).WithHint("The formats are: %s.", strings.Join(formats, ", "))
	case a.json && chosen != "" && chosen != formatJSON:
		return fault.New(fault.InvalidParameter, "--json and --format %s ask for different output", chosen).WithHint("Give one of them.")
	case a.json:
		chosen = formatJSON
	}
	a.format = chosen
	return nil
}

func (a *app) wantsJSON() bool {
	return a.format == formatJSON || a.format == "" && !isTerminal(a.Stdout)
}

func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func terminalOf(stream io.Writer) doc.Terminal {
	file, ok := stream.(*os.File)
	if !ok {
		return doc.Terminal{}
	}
	width, _, err := term.GetSize(int(file.Fd()))
	return doc.Terminal{Width: width, Color: err == nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

// print writes a result in the chosen format.
func (a *app) print(result op.Result) (err error) {
	if verdict, ok := result.(interface{ ExitStatus() int }); ok {
		a.status = verdict.ExitStatus()
	}
	switch {
	case a.wantsJSON():
		return a.printJSON(result)
	case a.format == formatMarkdown:
		_, err = io.WriteString(a.Stdout, result.Document().Markdown())
	default:
		_, err = io.WriteString(a.Stdout, result.Document().Text(terminalOf(a.Stdout)))
	}
	return outputFailure(err)
}

func (a *app) printJSON(value any) error {
	encoded, err := op.Encode(value)
	if err != nil {
		return err
	}
	_, err = a.Stdout.Write(encoded)
	return outputFailure(err)
}

func outputFailure(err error) error {
	if err == nil {
		return nil
	}
	return fault.New(fault.StorageFailed, "cannot write the result: %v", err).WithHint("Check where the output is redirected to.")
}

// note tells the person at the terminal something that is not the result.
func (a *app) note(tone doc.Tone, text string) {
	fmt.Fprintln(a.Stderr, terminalOf(a.Stderr).Paint(tone, doc.OneLine(text)))
}

// fail reports a failure and gives the exit status. JSON goes where the result
// would have; a person who pipes that elsewhere still gets to read the message.
func (a *app) fail(failure *fault.Error, args []string) int {
	// A bad flag ends parsing before the flags after it are seen.
	for i, arg := range args {
		if value, ok := strings.CutPrefix(arg, "--format="); ok {
			a.format = value
		} else if arg == "--format" && i+1 < len(args) {
			a.format = args[i+1]
		} else if arg == "--json" {
			a.format = formatJSON
		}
	}
	if a.format = strings.ToLower(a.format); !slices.Contains(formats, a.format) {
		a.format = ""
	}
	written := !a.stdoutIsTaken && a.wantsJSON() && a.printJSON(fault.Envelope{Error: failure}) == nil
	if !written || isTerminal(a.Stderr) && !isTerminal(a.Stdout) {
		a.note(doc.Bad, "searchops: "+failure.Message)
		if failure.Hint != "" {
			a.note(doc.Plain, failure.Hint)
		}
	}
	return failure.Code.ExitStatus()
}
