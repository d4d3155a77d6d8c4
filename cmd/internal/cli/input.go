package cli

import (
	"encoding/json"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/searchops-dev/searchops/core"
	"github.com/searchops-dev/searchops/core/fault"
)

// maxJSONFile stops the reading of a file that no parameter would accept anyway.
const maxJSONFile = 1 << 20

// input turns the flags and the words of a command into an operation's arguments.
type input struct {
	app     *app
	command *cobra.Command
	params  []core.Param
	// logs is nil for an operation that reads none.
	logs *logsChoice
}

func (a *app) bindInput(command *cobra.Command, op core.Operation) *input {
	in := &input{app: a, command: command, params: op.Params()}
	flags := command.Flags()
	flags.SortFlags = false
	for _, param := range in.params {
		switch {
		case param.Arg != "" && param.Required:
			command.Use += " " + param.Arg
		case param.Arg != "":
			command.Use += " [" + param.Arg + "]"
		default:
			addFlag(flags, param)
			completeWith(command, param.Flag, a.choices(op, param))
		}
	}
	if op.Describe().ReadsLogs {
		in.logs = a.bindLogsChoice(command)
	} else {
		command.ValidArgsFunction = cobra.NoFileCompletions
	}
	command.Args = cobra.ArbitraryArgs
	return in
}

func addFlag(flags *pflag.FlagSet, param core.Param) {
	switch param.Kind {
	case core.KindInt:
		flags.Int(param.Flag, 0, param.Usage())
	case core.KindBool:
		flags.Bool(param.Flag, false, param.Usage())
	case core.KindList:
		flags.StringArray(param.Flag, nil, param.Usage()+"; repeatable")
	case core.KindValues:
		flags.StringArray(param.Flag, nil, param.Usage()+"; repeatable `NAME=VALUE`")
	case core.KindJSON:
		flags.String(param.Flag, "", param.Usage()+"; `JSON`, or @FILE")
	case core.KindText:
		flags.String(param.Flag, "", param.Usage())
	}
}

// read gives the session, set on the logs that the words name, and the arguments.
func (in *input) read(words []string) (*core.Session, json.RawMessage, error) {
	args, files, err := in.arguments(words)
	if err != nil {
		return nil, nil, err
	}
	session, err := in.app.openSession()
	if err == nil && in.logs != nil {
		err = in.logs.apply(session, files)
	}
	return session, args, err
}

// arguments also gives the words that no parameter took.
func (in *input) arguments(words []string) (_ json.RawMessage, files []string, err error) {
	args := map[string]json.RawMessage{}
	for _, param := range in.params {
		var texts []string
		switch flag := in.command.Flags().Lookup(param.Flag); {
		case param.Arg != "" && len(words) > 0:
			taken := 1
			if param.Kind == core.KindList {
				taken = len(words)
			}
			texts, words = words[:taken], words[taken:]
		case param.Arg != "" || !flag.Changed:
			continue
		default:
			texts = flagTexts(flag)
		}
		if args[param.Name], err = encodeArgument(param, texts); err != nil {
			return nil, nil, err
		}
	}
	if len(words) > 0 && in.logs == nil {
		return nil, nil, fault.New(fault.InvalidParameter, "%s was given more words than it takes", in.command.CommandPath()).
			WithHint("Usage: %s. Put quotes around a value that has spaces.", in.command.UseLine())
	}
	encoded, err := json.Marshal(args)
	return encoded, words, err
}

func flagTexts(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

func encodeArgument(param core.Param, texts []string) (json.RawMessage, error) {
	switch param.Kind {
	case core.KindList:
		return json.Marshal(texts)
	case core.KindValues:
		return encodeValues(param, texts)
	case core.KindJSON:
		return readJSON(param, texts[0])
	case core.KindInt:
		if n, err := strconv.Atoi(texts[0]); err == nil {
			return json.Marshal(n)
		}
	case core.KindBool:
		return json.RawMessage(texts[0]), nil
	case core.KindText:
	}
	return json.Marshal(texts[0])
}

func encodeValues(param core.Param, pairs []string) (json.RawMessage, error) {
	if slices.ContainsFunc(pairs, func(pair string) bool { return !strings.Contains(pair, "=") }) {
		return nil, fault.New(fault.InvalidParameter, "--%s takes NAME=VALUE", param.Flag).WithHint("Repeat the flag for each name.")
	}
	values := core.Values{}
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	return json.Marshal(values)
}

func readJSON(param core.Param, text string) (json.RawMessage, error) {
	content := []byte(text)
	if path, named := strings.CutPrefix(text, "@"); named {
		file, err := openFile(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if content, err = io.ReadAll(io.LimitReader(core.DecodeText(file), maxJSONFile)); err != nil {
			return nil, fault.FromFile(path, err)
		}
	}
	var value json.RawMessage
	if err := json.Unmarshal(content, &value); err != nil {
		return nil, fault.New(fault.InvalidParameter, "--%s is not JSON: %v", param.Flag, err).
			WithHint("Put the JSON in single quotes, or in a file of up to %d bytes that you name as @FILE.", param.Max)
	}
	return value, nil
}

func openFile(path string) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.FromFile(path, err)
	}
	return file, nil
}
